package mutation_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/wiring"
)

// dear is a suite that can run tests together. All of them see the guard refuse, and only killer notices the mutant.
type dear struct {
	mutation.Suite
	killer string
	alone  []string
}

func (*dear) Mutants() []mutation.Mutant {
	return []mutation.Mutant{{ID: "m", Site: "site", Kind: evidence.Dead}}
}

func (s *dear) result(test, mutant string) mutation.Result {
	r := result(mutation.Passed, &mutation.Reach{Refused: true})
	if r.Test = test; test == s.killer && mutant != "" {
		r.Status = mutation.Failed
	}
	return r
}

func (s *dear) Run(_ context.Context, trial mutation.Trial) (mutation.Result, error) {
	s.alone = append(s.alone, trial.Test)
	return s.result(trial.Test, trial.Mutant), nil
}

func (s *dear) Screen(_ context.Context, mutant string, tests []string, _ time.Duration) (results []mutation.Result, _ error) {
	for _, test := range tests {
		results = append(results, s.result(test, mutant))
	}
	return results, nil
}

func TestOnlyTestsThatFailTogetherAreRunAlone(t *testing.T) {
	for killer, want := range map[string]string{"": "weak [T0]", "T7": "proven [T0 T7]"} {
		suite := &dear{killer: killer}
		var baseline []mutation.Result
		for i := range 9 {
			baseline = append(baseline, suite.result(fmt.Sprint("T", i), ""))
		}
		proofs := mutation.NewProver(suite, baseline, true).Prove(t.Context(), []wiring.Site{{ID: "site"}}, func(int, int) {})
		if got := fmt.Sprint(proofs[0].Status, " ", slices.Compact(slices.Sorted(slices.Values(suite.alone)))); got != want {
			t.Errorf("killer %q: got %s, want %s", killer, got, want)
		}
	}
}
