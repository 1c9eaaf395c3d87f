package lab

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/phrase"
	"github.com/org/verify-action/mutation"
)

const (
	// maxRechecks bounds how many red tests are run again, one by one.
	maxRechecks = 25
	// maxAlike bounds how many are listed of the units that cannot start for one cause, and of a unit's old red tests.
	maxAlike = 2
	// rerunLimit is the time for one test that is run with no instrumentation.
	rerunLimit = 5 * time.Minute
)

func isRed(r mutation.Result) bool {
	return r.Status == mutation.Failed || r.Status == mutation.Crashed || r.Status == mutation.TimedOut
}

func hasPassed(r mutation.Result) bool { return r.Status == mutation.Passed }

// suspects gives the red tests, and the first of each unit that could not start.
func suspects(baseline []mutation.Result) []mutation.Result {
	stalled := map[string]bool{}
	return where(baseline, func(r mutation.Result) bool {
		if r.Status == mutation.NotRun && !stalled[r.Unit] {
			stalled[r.Unit] = true
			return true
		}
		return isRed(r)
	})
}

// redTest is a test that does not pass on the head's original code.
type redTest struct {
	mutation.Result
	// amongOthers is set when it passes alone.
	amongOthers bool
}

// stillRed gives the suspects that the change may be to blame for:
// those that do not pass with no instrumentation either. It sets the others aside.
func (s *study) stillRed(ctx context.Context, suspects []mutation.Result) []redTest {
	var red []redTest
	for n, r := range suspects {
		switch {
		case s.base == nil:
			s.setAsideRed(r)
			s.lab.seen.Unsteady = s.lab.seen.Unsteady || r.Status == mutation.NotRun
			continue
		case n == maxRechecks || ctx.Err() != nil:
			why := "there were too many, or too little time, to tell whether the change is to blame; mend them or list them under tests.skip"
			if r.Status == mutation.NotRun {
				why += ". That one could not run: " + phrase.Ends(r.Output, 400)
			}
			s.Gaps = append(s.Gaps, evidence.Gap{What: "the tests that fail, from " + r.Test + " on", Why: why, Counts: true})
			return red
		}
		s.lab.progress("running again: " + r.Test)
		again, err := s.head.suite.Run(ctx, mutation.Trial{Test: r.Test, Plain: true, Limit: rerunLimit})
		if err == nil && again.Status == mutation.Passed {
			if together := s.head.amongOthers(ctx, r); isRed(together) {
				red = append(red, redTest{together, true})
				continue
			}
			s.setAside(r.Test, "it did not pass at first, then passed alone with no instrumentation: it may be flaky")
			s.lab.seen.Unsteady = true
			continue
		}
		if err == nil && isRed(again) {
			r.Status, r.Output = again.Status, again.Output
		}
		red = append(red, redTest{Result: r})
	}
	return red
}

// blame counts a red test against the change, unless the base fails it too. One
// that cannot start counts only if it passes on the base.
func (s *study) blame(ctx context.Context, red redTest) {
	r := red.Result
	var old mutation.Result
	if s.base.suite != nil {
		old, _ = s.base.suite.Run(ctx, mutation.Trial{Test: r.Test, Plain: true, Limit: rerunLimit}) // an error leaves no status
	}
	if red.amongOthers && old.Status == mutation.Passed {
		if old = s.base.amongOthers(ctx, r); old.Status == "" && ctx.Err() == nil {
			s.setAside(r.Test, "it fails among the other tests, and is flaky at the base")
			s.lab.seen.Unsteady = true
			return
		}
	}
	switch {
	case old.Status == "" && ctx.Err() != nil:
		s.cannotBlame(r, context.Cause(ctx).Error())
		return
	case isRed(r) && old.Unloadable && s.keepsTests(r.Unit):
		s.cannotBlame(r, "there it could not run: "+phrase.Ends(old.Output, 400))
		return
	case r.Status == mutation.NotRun && old.Status != mutation.Passed:
		s.setAsideRed(r)
		s.lab.seen.Unsteady = true
		return
	case isRed(old) && !breaksCase(old, r):
		s.setAside(r.Test, "it is already red at the base")
		return
	case isRed(r) && !red.amongOthers && len(s.Failures) == 0 && s.head.atTimes(ctx, r.Test, hasPassed):
		s.lab.seen.Unsteady = true
		if old.Status == mutation.Passed && s.base.atTimes(ctx, r.Test, isRed) {
			s.setAside(r.Test, "it fails in some runs and passes in others, at the base too: it is flaky")
			return
		}
		s.Gaps = append(s.Gaps, evidence.Gap{
			What: "test " + r.Test, Counts: true,
			Why: "it fails in some runs and passes in others, and never failed at the base: the change may have made it flaky",
		})
		return
	}
	r.Reach, r.Reads = nil, nil
	s.Failures = append(s.Failures, r)
	s.lab.seen.Unsteady = true
}

// atTimes reports whether one of a few more runs of a test ends in some way. A test that loses
// a race half the time fails twice on the head and passes on the base in one check of eight.
func (s *side) atTimes(ctx context.Context, test string, ends func(mutation.Result) bool) bool {
	const mostRuns, mostTime = 6, 20 * time.Second
	for n, start := 0, time.Now(); n < mostRuns && time.Since(start) < mostTime; n++ {
		again, err := s.suite.Run(ctx, mutation.Trial{Test: test, Plain: true, Limit: rerunLimit})
		if err != nil || ends(again) {
			return err == nil
		}
	}
	return false
}

// cannotBlame lists a red test of which the base tells nothing. The change is then not verified.
func (s *study) cannotBlame(r mutation.Result, cause string) {
	why := fmt.Sprintf("it does not pass (%s), and it is not known whether it does at the base: %s", r.Status, cause)
	s.Gaps = append(s.Gaps, evidence.Gap{What: "test " + r.Test, Why: why, Counts: true})
	s.lab.seen.Unsteady = true
}

// keepsTests reports whether the base has a unit, and the change adds or edits none of its tests.
func (s *study) keepsTests(unit string) bool {
	changed, _ := s.maps.ChangedTests()
	return slices.Contains(testUnits(s.Base.Tests), unit) && !slices.Contains(testUnits(changed), unit)
}

// breaksCase reports whether a subtest that passes on the base fails on the head.
func breaksCase(old, now mutation.Result) bool {
	return slices.ContainsFunc(now.Subtests, func(sub mutation.Result) bool {
		i := slices.IndexFunc(old.Subtests, func(r mutation.Result) bool { return r.Test == sub.Test })
		return i >= 0 && isRed(sub) && (old.Subtests[i].Status == mutation.Passed || breaksCase(old.Subtests[i], sub))
	})
}

// setAsideRed is setAside, but lists only the first few units that cannot start for one cause.
func (s *study) setAsideRed(r mutation.Result) {
	why := fmt.Sprintf("it does not pass with no mutant (%s)", r.Status)
	if r.Status == mutation.NotRun {
		why = "it could not run: " + phrase.Ends(r.Output, 400)
		cause := causeOf(r)
		if s.alike == nil {
			s.alike = map[string]int{}
		}
		if s.alike[cause]++; s.alike[cause] > maxAlike {
			return
		}
	}
	s.setAside(r.Test, why)
}

// causeOf gives the last line of what a test that could not start has printed.
func causeOf(r mutation.Result) string {
	output := strings.TrimSpace(r.Output)
	return output[strings.LastIndexByte(output, '\n')+1:]
}

func (s *study) setAside(test, why string) {
	s.Gaps = append(s.Gaps, evidence.Gap{What: "test " + test, Why: "set aside: " + why})
}
