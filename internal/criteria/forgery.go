package criteria

import (
	"context"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/mutation"
)

// onlyWantsAResult reports whether all that a test noticed of a sabotage is that a function's result
// went missing: it takes any wrong result, and misses the sabotage once a wrong result fills the gap.
func (r runner) onlyWantsAResult(ctx context.Context, suite Runner, m mutation.Mutant) (bool, error) {
	if m.In.ID == "" {
		return false, nil
	}
	for _, how := range []mutation.Forging{mutation.Small, mutation.Large, mutation.Fill} {
		trial := mutation.Trial{Test: r.Test, Limit: r.limit, Forgery: mutation.Forgery{How: how, Function: m.In.ID}}
		if how == mutation.Fill {
			trial.Mutant = m.ID
		}
		if result, err := suite.Run(ctx, trial); err != nil || result.Status != mutation.Passed {
			return false, err
		}
	}
	return true, nil
}

// missWrongResult puts the forgery of a sabotage's function first among what the test missed.
func (e *Experiment) missWrongResult(m mutation.Mutant) {
	wrong := evidence.Sabotage{Kind: mutation.WrongResult, File: m.File, Line: m.In.Line, Change: m.In.Name + " gives a wrong value"}
	if !slices.Contains(e.Missed, wrong) {
		e.Missed = slices.Insert(e.Missed, 0, wrong)
	}
}
