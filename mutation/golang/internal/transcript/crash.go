package transcript

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/org/verify-action/mutation"
)

// finish finds the tests to blame when the process ended early.
func (r *reader) finish() {
	trace := strings.Join(r.trace, "")
	_, _ = io.WriteString(&r.log.Output, trace)
	if r.log.Complete {
		return
	}
	status, culprits := mutation.Crashed, r.active()
	switch {
	case r.Killed || strings.HasPrefix(trace, "panic: test timed out"):
		status = mutation.TimedOut
	case trace != "" && len(r.falling) > 0 && (len(culprits) == 0 || strings.Contains(trace, "testing.tRunner.func1")):
		culprits = r.falling[:1] // a test that panics is reported as failed first
		if failedOnParent(trace) || r.asserted(culprits[0].Output.String()) {
			status = mutation.Failed
		}
	}
	for _, test := range culprits {
		test.say(trace)
		for t := test; t != nil; t = t.parent {
			t.Status, t.Suspect = status, len(culprits) > 1
		}
	}
}

// failedOnParent recognises the panic with which package testing answers an
// assertion that a parallel subtest made on its parent's T.
func failedOnParent(trace string) bool {
	return strings.HasPrefix(trace, "panic: test executed panic(nil) or runtime.Goexit") && strings.Contains(trace, ").FailNow(")
}

var (
	loggedAt  = regexp.MustCompile(`(?m)^\s+([^\s:]+_test\.go):(\d+): `)
	assertion = regexp.MustCompile(`^\s*(tb?\.Errorf?|assert\.\w+)\(`)
)

// asserted reports whether an assertion failed before a test panicked, as when it
// expects an error, gets nil and goes on to use it. The output of t.Error looks
// like that of t.Log, so the line that it names has to tell.
func (r *reader) asserted(output string) bool {
	for _, m := range loggedAt.FindAllStringSubmatch(output, -1) {
		source, _ := os.ReadFile(filepath.Join(r.Dir, m[1])) // it may be another package's
		lines := strings.Split(string(source), "\n")
		if n, err := strconv.Atoi(m[2]); err == nil && n > 0 && n <= len(lines) && assertion.MatchString(lines[n-1]) {
			return true
		}
	}
	return strings.Contains(output, "\tError Trace:\t") // testify's
}
