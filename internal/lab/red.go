package lab

import (
	"context"
	"fmt"
	"time"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/mutation"
)

const (
	// maxRechecks bounds how many red tests are run again, one by one.
	maxRechecks = 25
	// rerunLimit is the time for one test that is run with no instrumentation.
	rerunLimit = 5 * time.Minute
)

func isRed(r mutation.Result) bool {
	return r.Status == mutation.Failed || r.Status == mutation.Crashed || r.Status == mutation.TimedOut
}

// stillRed gives the baseline's red tests that the change may be to blame for:
// those that fail with no instrumentation too. It sets the others aside.
func (s *study) stillRed(ctx context.Context, baseline []mutation.Result) []mutation.Result {
	var red []mutation.Result
	for n, r := range where(baseline, isRed) {
		switch {
		case s.base == nil:
			s.setAside(r.Test, fmt.Sprintf("it does not pass with no mutant (%s)", r.Status))
			continue
		case n == maxRechecks || ctx.Err() != nil:
			s.Gaps = append(s.Gaps, evidence.Gap{
				What: "the tests that fail, from " + r.Test + " on", Counts: true,
				Why: "there were too many, or too little time, to tell whether the change is to blame; mend them or list them under tests.skip",
			})
			return red
		}
		s.lab.progress("running again: " + r.Test)
		again, err := s.head.suite.Run(ctx, mutation.Trial{Test: r.Test, Plain: true, Limit: rerunLimit})
		if err == nil && again.Status == mutation.Passed {
			s.setAside(r.Test, "it failed once, then passed alone with no instrumentation: it may be flaky")
			s.lab.seen.Unsteady = true
			continue
		}
		if err == nil && isRed(again) {
			r.Status, r.Output = again.Status, again.Output
		}
		red = append(red, r)
	}
	return red
}

// blame counts a red test against the change, unless the base fails it too.
func (s *study) blame(ctx context.Context, r mutation.Result) {
	if s.base.suite != nil {
		old, err := s.base.suite.Run(ctx, mutation.Trial{Test: r.Test, Plain: true, Limit: rerunLimit})
		if err == nil && isRed(old) {
			s.setAside(r.Test, "it is already red at the base")
			return
		}
	}
	r.Reach, r.Reads = nil, nil
	s.Failures = append(s.Failures, r)
	s.lab.seen.Unsteady = true
}

func (s *study) setAside(test, why string) {
	s.Gaps = append(s.Gaps, evidence.Gap{What: "test " + test, Why: "set aside: " + why})
}
