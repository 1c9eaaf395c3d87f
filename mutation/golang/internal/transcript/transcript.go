// Package transcript reads what a test binary printed under -test.v=test2json,
// with the probes' events in between.
package transcript

import (
	"bufio"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/mutation/golang/internal/instrument/probe"
)

// Log is one run of a test binary.
type Log struct {
	Tests []*Test
	// Output is the end of all that was printed.
	Output proc.Tail
	// Complete is set when the binary got to the end of its tests.
	Complete bool
	// Blurred holds the kinds of the events that came while several tests ran.
	// Each of those tests has them.
	Blurred map[string]bool
}

// Test is a test or a subtest.
type Test struct {
	Name string
	// Status is empty for a test that the end of the process cut short through no
	// known fault of its own.
	Status   mutation.Status
	Duration time.Duration
	Output   proc.Tail
	// Events holds the test's own, and those of the setup that came before it.
	Events   map[Event]bool
	Subtests []*Test
	// Suspect is set on tests that are Crashed or TimedOut only because they were
	// running when the process ended, beside another.
	Suspect bool
	// Spec is set for a spec of a Ginkgo suite.
	Spec bool

	parent *Test
}

// Event is a line from a probe.
type Event struct{ Kind, Key string }

// Options tell how the binary ran.
type Options struct {
	// OneByOne is set when it ran under -test.parallel=1.
	OneByOne bool
	// Killed is set when it was ended for taking too long.
	Killed bool
	// Dir is the folder of the tests' source.
	Dir string
	// SpecName is set when it ran under -ginkgo.v, and spells a spec's title as the name of a subtest.
	SpecName func(title string) string
}

// frameMarker starts each line of package testing's own.
const frameMarker = "\x16"

// traceLines is how much of a panic's trace is kept, so that its start stays in view.
const traceLines = 40

var framePattern = regexp.MustCompile(`^\s*(?:=== (RUN|PAUSE|CONT|NAME)|--- (PASS|FAIL|SKIP):) *(\S*)(?: \((\S+)\))?`)

type reader struct {
	Options
	log    *Log
	byName map[string]*Test
	// running is in the order in which tests last started or went on.
	running []*Test
	// speaker owns the output, and last is the test that ended last.
	speaker, last *Test
	// setup holds the events that every later test has.
	setup map[Event]bool
	acted bool
	specs specs

	// falling holds the tests that have just failed, innermost first, and trace the
	// lines since a panic. Any other frame empties them.
	falling []*Test
	trace   []string
}

// Read reads a transcript to its end.
func Read(from io.Reader, options Options) (*Log, error) {
	r := &reader{Options: options, log: &Log{Blurred: map[string]bool{}}, byName: map[string]*Test{}, setup: map[Event]bool{}}
	lines := bufio.NewReader(from)
	for {
		line, err := lines.ReadString('\n')
		r.line(line)
		if err == io.EOF {
			r.finish()
			return r.log, nil
		} else if err != nil {
			return nil, err
		}
	}
}

// line takes one line. A marker may follow output that lacked its newline.
func (r *reader) line(line string) {
	if text, event, ok := strings.Cut(line, probe.Marker); ok {
		r.print(text)
		kind, key, _ := strings.Cut(strings.TrimSpace(event), " ")
		r.event(Event{kind, key})
	} else if at := strings.LastIndex(line, frameMarker); at >= 0 {
		r.print(line[:at])
		r.frame(line[at+len(frameMarker):])
	} else {
		if r.print(line); r.SpecName != nil {
			r.specLine(line)
		}
	}
}

func (r *reader) print(text string) {
	if r.acted && strings.Contains(text, "http: panic serving") {
		r.event(Event{Kind: probe.Panicked})
	}
	if r.trace != nil || strings.HasPrefix(text, "panic: ") || strings.HasPrefix(text, "fatal error: ") {
		if len(r.trace) < traceLines {
			r.trace = append(r.trace, text)
		}
		return
	}
	_, _ = io.WriteString(&r.log.Output, text)
	r.speaker.say(text)
}

// say adds to the output of a test, which may be nil, and of those above it.
func (t *Test) say(text string) {
	for ; t != nil; t = t.parent {
		_, _ = io.WriteString(&t.Output, text)
	}
}

func (r *reader) frame(text string) {
	trace := strings.Join(r.trace, "")
	r.trace = nil
	r.print(strings.TrimPrefix(trace, "panic: ")) // the process lives, so it was a child's
	m := framePattern.FindStringSubmatch(text)
	if m == nil {
		r.log.Complete = r.log.Complete || slices.Contains([]string{"PASS", "FAIL"}, strings.TrimSpace(text))
		return
	}
	verb, test := m[1]+m[2], r.byName[m[3]]
	if verb == "RUN" || test == nil && m[2] != "" {
		test = r.start(m[3])
	}
	if verb != "NAME" && verb != "FAIL" {
		r.falling = nil
	}
	if r.speaker = test; test == nil {
		return
	}
	switch verb {
	case "RUN", "CONT":
		r.resume(test)
	case "PAUSE":
		r.halt(test)
	case "PASS", "FAIL", "SKIP":
		r.end(test, verb, m[4])
	}
}

// start takes two tests of one name as one, as -test.run does. A package and its
// external tests may each have one, and TestMain may run all tests twice.
func (r *reader) start(name string) *Test {
	r.log.Complete = false
	if test := r.byName[name]; test != nil {
		return test
	}
	test := &Test{Name: name, Events: maps.Clone(r.setup)}
	for _, other := range r.running {
		if strings.HasPrefix(name, other.Name+"/") && (test.parent == nil || len(other.Name) > len(test.parent.Name)) {
			test.parent = other
		}
	}
	if test.parent == nil {
		r.log.Tests = append(r.log.Tests, test)
	} else {
		test.parent.Subtests = append(test.parent.Subtests, test)
		maps.Copy(test.Events, test.parent.Events)
	}
	r.byName[name] = test
	return test
}

func (r *reader) resume(test *Test) {
	r.running = append(slices.DeleteFunc(r.running, func(t *Test) bool { return t == test }), test)
}

func (r *reader) halt(test *Test) {
	r.running = slices.DeleteFunc(r.running, func(t *Test) bool { return t == test })
}

func (r *reader) end(test *Test, verb, took string) {
	r.halt(test)
	switch {
	case verb == "FAIL" || test.Status == mutation.Failed:
		test.Status = mutation.Failed
	case verb == "PASS" || test.Status == mutation.Passed:
		test.Status = mutation.Passed
	default:
		test.Status = mutation.Skipped
	}
	test.Duration, _ = time.ParseDuration(took) // it only orders the tests
	r.last = test
	if verb == "FAIL" {
		if n := len(r.falling); n > 0 && r.falling[n-1].parent != test {
			r.falling = nil
		}
		r.falling = append(r.falling, test)
		test.say("--- FAIL: " + test.Name + "\n")
	}
}

// active gives the running tests that are not waiting for a subtest.
func (r *reader) active() []*Test {
	waiting := map[*Test]bool{}
	for _, test := range r.running {
		waiting[test.parent] = true
	}
	active := slices.DeleteFunc(slices.Clone(r.running), func(t *Test) bool { return waiting[t] })
	if r.OneByOne && len(active) > 1 {
		// A test lets the next one go on before it reports its own end.
		return active[len(active)-1:]
	}
	return active
}

func (r *reader) event(e Event) {
	r.acted = r.acted || e.Kind == probe.Acted
	active := r.active()
	if e.Kind == probe.Hot || len(r.log.Tests) == 0 {
		r.setup[e] = true
	}
	if len(active) == 0 && r.last != nil {
		active = []*Test{r.last}
	}
	if len(active) > 1 {
		r.log.Blurred[e.Kind] = true
	}
	for _, test := range active {
		test.Events[e] = true
	}
}
