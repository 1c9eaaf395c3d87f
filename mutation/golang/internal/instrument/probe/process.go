//go:build go1.21

// Package probe is the run-time half of the instrumenter. A copy of it is laid
// over each module under test, and the rewritten code calls it to switch mutants
// and to record what happens. It uses the standard library only, as of Go 1.21.
//
// Events are appended to the file that also takes the test binary's output, so
// their place among the tests' own lines tells which tests were running.
package probe

import (
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"
)

// An event is one line: Marker, one of the kinds below, a space and a key.
const (
	Marker = "\x17verify "

	// Reached, Refused and Erred have a site as their key. Unsure goes before them
	// when the call may not have come through the site's seam.
	Reached = "reached"
	Refused = "refused"
	Erred   = "erred"
	Unsure  = "unsure-"
	// Doubled is like Refused, for a call in which the site's guard did not run.
	Doubled = "doubled"
	// Executed has a Mark's id as its key. After Hot, that mark reports no more.
	Executed = "executed"
	Hot      = "hot"
	// Acted says that the mutant changed something, Panicked that a panic followed.
	Acted    = "acted"
	Panicked = "panicked"
)

// process is what one running program knows about its run.
type process struct {
	log    *os.File // nil outside a run
	mutant string
	acted  atomic.Bool
	looks  atomic.Int64
	// forged is the id of the function whose results are replaced, and forging says how.
	forged, forging string

	mu      sync.Mutex
	end     int64          // the log's size after the last event
	written map[event]bool // since the log last grew by other output
	seams   map[string]*seam
	guards  map[string]int // how often each has run
	frames  map[unsafe.Pointer]*frame
	idle    map[slot][]*frame
}

type event struct {
	kind, key string
	unsure    bool
}

// The link name gives the copies of this package in several modules one state.
//
//go:linkname state verifyprobe.state
var state process

// Describe gives the text by which Attach learns about a run.
func Describe(mutant, forgery, log string) string { return mutant + "\n" + forgery + "\n" + log }

// Attach joins the run that the environment variable describes. A child whose
// environment was cleared finds its run in the folder runs, which holds one
// description for each running test process, named by the process id.
func Attach(variable, runs string) {
	if state.log != nil {
		return
	}
	run := os.Getenv(variable)
	if run == "" {
		run = ancestorsRun(runs)
	}
	mutant, rest, _ := strings.Cut(run, "\n")
	forgery, path, _ := strings.Cut(rest, "\n")
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return
	}
	state.log, state.mutant = log, mutant
	state.forging, state.forged, _ = strings.Cut(forgery, " ")
	state.written = map[event]bool{}
	state.seams = map[string]*seam{}
	state.guards = map[string]int{}
	state.frames = map[unsafe.Pointer]*frame{}
	state.idle = map[slot][]*frame{}
}

func ancestorsRun(runs string) string {
	for pid := os.Getppid(); pid > 1; pid = parentOf(pid) {
		if run, err := os.ReadFile(filepath.Join(runs, strconv.Itoa(pid))); err == nil {
			return string(run)
		}
	}
	if all, _ := os.ReadDir(runs); len(all) == 1 {
		run, _ := os.ReadFile(filepath.Join(runs, all[0].Name())) // the run may just have ended
		return string(run)
	}
	return ""
}

// parentOf gives 0 where the system does not tell.
func parentOf(pid int) int {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) < 2 {
		return 0
	}
	parent, _ := strconv.Atoi(fields[1])
	return parent
}

// record writes an event, unless no test can have started since it was last written.
func record(e event) {
	state.mu.Lock()
	defer state.mu.Unlock()
	if end, _ := state.log.Seek(0, io.SeekEnd); end != state.end {
		state.end = end
		clear(state.written)
	}
	if state.written[e] {
		return
	}
	state.written[e] = true
	kind := e.kind
	if e.unsure {
		kind = Unsure + kind
	}
	n, _ := state.log.WriteString(Marker + kind + " " + e.key + "\n") // a full disk fails the run anyway
	state.end += int64(n)
}

func act() {
	state.acted.Store(true)
	record(event{kind: Acted})
}
