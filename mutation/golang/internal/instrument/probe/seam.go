//go:build go1.21

package probe

import (
	"context"
	"runtime"
	"runtime/pprof"
	"unsafe"
)

// A goroutine's profiler label is the only state that the goroutines it starts
// inherit. The runtime keeps these two names stable (go.dev/issue/67401).

//go:linkname label runtime/pprof.runtime_getProfLabel
func label() unsafe.Pointer

//go:linkname setLabel runtime/pprof.runtime_setProfLabel
func setLabel(unsafe.Pointer)

// seam is a seam that has been entered at least once.
type seam struct {
	function string // as the stack names it
	running  int
}

// slot is a place in the tree of frames.
type slot struct {
	parent *frame
	key    string
}

// frame is one call of a seam, or one request through a middleware. Frames are
// reused within their slot, so a goroutine that outlives the call still finds
// the same keys above it, and their number stays small.
type frame struct {
	slot
	label, outer unsafe.Pointer
	live         bool
	seam         *seam
	request      *request
}

func (f *frame) find(key string) *frame {
	for f != nil && f.key != key {
		f = f.parent
	}
	return f
}

// push labels the goroutine with a new frame. The caller holds state.mu.
func push(key string) *frame {
	outer := label()
	at := slot{state.frames[outer], key}
	if earlier := at.parent.find(key); earlier != nil && !earlier.live {
		at = earlier.slot
	}
	var f *frame
	if idle := state.idle[at]; len(idle) > 0 {
		f, state.idle[at] = idle[len(idle)-1], idle[:len(idle)-1]
		setLabel(f.label)
	} else {
		pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels("verify", key)))
		f = &frame{slot: at, label: label()}
		state.frames[f.label] = f
	}
	f.outer, f.live = outer, true
	return f
}

func (f *frame) pop() {
	state.mu.Lock()
	defer state.mu.Unlock()
	if f.seam != nil {
		f.seam.running--
	}
	f.live, f.request = false, nil
	setLabel(f.outer)
	state.idle[f.slot] = append(state.idle[f.slot], f)
}

// Visit is one call of a seam.
type Visit struct{ frame *frame }

// Enter is the first thing that a seam does. It defers Leave.
func Enter(key string) Visit {
	if state.log == nil {
		return Visit{}
	}
	state.mu.Lock()
	defer state.mu.Unlock()
	s := state.seams[key]
	if s == nil {
		var pc [1]uintptr
		runtime.Callers(2, pc[:])
		caller, _ := runtime.CallersFrames([]uintptr{pc[0]}).Next()
		s = &seam{function: caller.Function}
		state.seams[key] = s
	}
	f := push(key)
	f.seam = s
	s.running++
	return Visit{f}
}

// Leave ends the call.
func (v Visit) Leave() {
	if v.frame != nil {
		v.frame.pop()
		Watch()
	}
}

// maxLooks bounds how often a process looks for a panic, to keep tight loops fast.
const maxLooks = 50000

// Watch is deferred. It records a panic that follows what the mutant did, and
// lets it go on.
func Watch() {
	if state.acted.Load() && state.looks.Add(1) <= maxLooks && panicking() {
		record(event{kind: Panicked})
	}
}

// panicking looks only just above the deferred call, since Watch runs often.
func panicking() bool {
	var pcs [4]uintptr
	for _, pc := range pcs[:runtime.Callers(3, pcs[:])] {
		if runtime.FuncForPC(pc-1).Name() == "runtime.gopanic" {
			return true
		}
	}
	return false
}

// Recovered is given the result of recover, and gives it back.
func Recovered(value any) any {
	if value != nil && state.acted.Load() {
		record(event{kind: Panicked})
	}
	return value
}

// stack gives the names of the functions that the goroutine is in.
func stack() map[string]bool {
	const depth = 512
	pcs := make([]uintptr, depth)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs)])
	names := map[string]bool{}
	for more := true; more; {
		var f runtime.Frame
		f, more = frames.Next()
		names[f.Function] = true
	}
	return names
}
