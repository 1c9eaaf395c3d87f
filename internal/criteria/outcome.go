package criteria

import (
	"fmt"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/phrase"
	"github.com/org/verify-action/mutation"
)

// Outcome is what an experiment proves.
type Outcome struct {
	// Status is verified, shallow or failed.
	Status evidence.CriterionStatus
	// Why continues a sentence that starts with the test's name.
	Why    string
	Remedy string
	// Unrun is set when the test did not get to say anything.
	Unrun bool
}

// Outcome holds the definition of verified: the test passes on the head, executes
// changed code, and fails an assertion on the base or under a sabotage.
func (e Experiment) Outcome() Outcome {
	unrun := func(why, remedy string) Outcome { return Outcome{evidence.StatusShallow, why, remedy, true} }
	switch {
	case e.Stopped != "":
		return unrun("was not run to the end: "+e.Stopped, "Run the check again, with a larger tests.budget if time ran out.")
	case e.Flaky:
		return unrun("is flaky: it passed and failed on the same code", "Make the test give the same result on every run, and leave nothing behind that the next would meet.")
	case e.Dependent:
		return unrun("passes after the other tests, but fails alone"+gist(e.Output), "Have the test set up all that it needs, so that it passes with: "+e.Command)
	case e.Head == mutation.Failed || e.Head == mutation.Crashed:
		return Outcome{
			Status: evidence.StatusFailed, Why: "fails on the head" + gist(e.Output),
			Remedy: "Make the change meet the criterion, or correct the test. To see it fail: " + e.Command,
		}
	case e.Head == mutation.Skipped:
		return unrun("was skipped"+gist(e.Output), "Let the test run: remove the skip, or give it what it needs through the policy's tests keys.")
	case e.Head == mutation.TimedOut:
		return unrun("timed out", "Make the test end, or trace the criterion to a quicker one.")
	case e.Head != mutation.Passed:
		return unrun("did not run"+gist(e.Output), "Let the test run: check that it builds, and the policy's tests.tags and tests.skip.")
	case !e.RanChanged && !e.Blind:
		return Outcome{
			Status: evidence.StatusShallow, Why: "passes, but executes none of the changed code",
			Remedy: "Have the test call the code that this change adds or edits, and assert on the result.",
		}
	case e.Base == mutation.Failed && e.Blind:
		return Outcome{Status: evidence.StatusVerified, Why: "passes on the head and fails an assertion on the base"}
	case e.toldByBase():
		return Outcome{Status: evidence.StatusVerified, Why: "passes on the head, executes changed code and fails an assertion on the base"}
	case e.Noticed != nil:
		return Outcome{Status: evidence.StatusVerified, Why: "passes on the head and fails an assertion when changed code is sabotaged " + describe(*e.Noticed)}
	}
	return e.noticedNothing()
}

// toldByBase reports whether the test fails on the base for what the code does. One
// that reads the change must notice a sabotage instead, where there can be any.
func (e Experiment) toldByBase() bool { return e.Base == mutation.Failed && (e.Reads == "" || e.Blind) }

func (e Experiment) noticedNothing() Outcome {
	o := Outcome{Status: evidence.StatusShallow, Remedy: "Assert on what the change does, so that the test fails without it."}
	switch {
	case len(e.Missed) > 0:
		o.Why = "still passes when changed code is sabotaged " + describe(e.Missed[0])
		if more := len(e.Missed) - 1; more > 0 {
			o.Why += fmt.Sprintf(", and under %d more", more)
		}
		if e.Missed[0].Kind == mutation.WrongResult {
			o.Why = "only checks that there is a result: it " + o.Why
			o.Remedy = "Assert on the value that the changed code gives, with an input for which the change matters."
		}
	case e.Broke > 0:
		o.Why = "only crashes or hangs when changed code is sabotaged, and fails no assertion"
	case e.Blind:
		o.Why = "cannot be tried against sabotage in this language"
	default:
		o.Why = "executes no changed code that can be sabotaged"
	}
	if e.Untried > 0 {
		o.Why += fmt.Sprintf(" (%d more were not tried)", e.Untried)
	}
	switch e.Base {
	case "":
	case mutation.Passed:
		o.Why = "passes on the base too, and " + o.Why
	case mutation.Failed:
		o.Why += "; it fails on the base, but it reads " + e.Reads + ", which differs there"
		o.Remedy = "Assert on what the changed code does, not on its text or its names. Keep a test's data in testdata or fixtures."
	default:
		o.Why += "; on the base it " + ending(e.Base) + ", which tells nothing"
	}
	return o
}

func ending(s mutation.Status) string {
	switch s {
	case mutation.Passed:
		return "passes"
	case mutation.Failed:
		return "fails an assertion"
	case mutation.Crashed:
		return "crashes"
	case mutation.TimedOut:
		return "times out"
	case mutation.Skipped:
		return "is skipped"
	}
	return "does not build or start"
}

func describe(s evidence.Sabotage) string {
	return fmt.Sprintf("(%s:%d: %s)", s.File, s.Line, s.Change)
}

// gist gives the first line of a test's output that is not the runner's own, behind a colon.
func gist(output string) string {
	for line := range strings.Lines(output) {
		if line = strings.TrimSpace(line); line != "" && !strings.ContainsAny(line[:1], "=-#_") {
			return ": " + strings.TrimSuffix(phrase.Clip(line, 160), ".")
		}
	}
	return ""
}
