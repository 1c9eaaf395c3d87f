package mutation_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/wiring"
)

// script is a suite of one test and one site. It gives the test's nth run,
// counted apart for each mutant, so that a test can be flaky on cue. The real
// suites are tested through the built binary.
type script struct {
	kinds []evidence.MutantKind
	run   func(mutant string, n int) mutation.Result

	mutation.Suite
	mu   sync.Mutex
	runs map[string]int
}

func (s *script) Mutants() []mutation.Mutant {
	var mutants []mutation.Mutant
	for _, kind := range s.kinds {
		mutants = append(mutants, mutation.Mutant{ID: string(kind), Site: "site", Kind: kind})
	}
	return mutants
}

func (s *script) Run(_ context.Context, trial mutation.Trial) (mutation.Result, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.runs[trial.Mutant]++
	return s.run(trial.Mutant, s.runs[trial.Mutant]), nil
}

func result(status mutation.Status, reach *mutation.Reach, subtests ...mutation.Result) mutation.Result {
	r := mutation.Result{Test: "T", Unit: "u", Status: status, Subtests: subtests}
	if reach != nil {
		r.Reach = map[string]mutation.Reach{"site": *reach}
	}
	for i := range r.Subtests {
		r.Subtests[i].Test = fmt.Sprint("T/", i)
	}
	return r
}

func TestOnlyAKillProves(t *testing.T) {
	refused, allowed := &mutation.Reach{Refused: true}, &mutation.Reach{}
	pass, fail := result(mutation.Passed, refused), result(mutation.Failed, refused)
	type runs = []mutation.Result
	cases := func(top, first, second mutation.Status) runs {
		return runs{result(top, refused, result(first, allowed), result(second, refused))}
	}
	for name, c := range map[string]struct {
		// The first plain run is the baseline. The last run of each list repeats.
		plain, mutated runs
		kinds          []evidence.MutantKind
		want           string
	}{
		"kill":                 {runs{pass}, runs{fail}, nil, "proven killed:T"},
		"asserts nothing":      {runs{pass}, runs{pass}, nil, "weak survived:"},
		"happy path":           {runs{result(mutation.Passed, allowed)}, runs{fail}, nil, "weak survived:"},
		"no reach":             {runs{result(mutation.Passed, nil)}, runs{fail}, nil, "unreached unreached:"},
		"another test's reach": {runs{pass, result(mutation.Passed, nil)}, runs{fail}, nil, "unreached unreached:"},
		"skipped":              {runs{result(mutation.Skipped, nil)}, runs{fail}, nil, "inconclusive"},
		"already red":          {runs{fail}, runs{fail}, nil, "inconclusive"},
		"fails alone":          {runs{pass, fail}, runs{fail}, nil, "inconclusive"},
		"turns red":            {runs{pass, pass, fail}, runs{fail}, nil, "inconclusive"},
		"port collision":       {runs{pass}, runs{fail, pass}, nil, "weak survived:"},
		"another run's server": {runs{pass, result(mutation.Passed, nil), pass}, runs{result(mutation.Passed, nil), fail}, nil, "proven killed:T"},
		"unknown seam":         {runs{result(mutation.Passed, &mutation.Reach{Refused: true, Unsure: true})}, runs{fail}, nil, "inconclusive"},
		"crash":                {runs{pass}, runs{result(mutation.Crashed, nil)}, nil, "inconclusive crashed:"},
		"hang":                 {runs{pass}, runs{result(mutation.TimedOut, nil)}, nil, "inconclusive timed-out:"},
		"does not start":       {runs{pass}, runs{result(mutation.NotRun, nil)}, nil, "inconclusive"},
		"no error path":        {runs{pass}, runs{fail}, []evidence.MutantKind{evidence.Dead, evidence.FailOpen}, "weak killed:T survived:"},
		"no mutant":            {runs{pass}, runs{fail}, []evidence.MutantKind{}, "inconclusive"},
		"refusing case fails": {
			cases(mutation.Passed, mutation.Passed, mutation.Passed), cases(mutation.Failed, mutation.Passed, mutation.Failed), nil, "proven killed:T/1",
		},
		"happy case fails": {
			cases(mutation.Passed, mutation.Passed, mutation.Passed), cases(mutation.Failed, mutation.Failed, mutation.Passed), nil, "weak survived:",
		},
	} {
		s := &script{kinds: c.kinds, runs: map[string]int{}, run: func(mutant string, n int) mutation.Result {
			if mutant == "" {
				return c.plain[min(n, len(c.plain)-1)]
			}
			return c.mutated[min(n, len(c.mutated))-1]
		}}
		if c.kinds == nil {
			s.kinds = []evidence.MutantKind{evidence.Dead}
		}
		proof := prove(t.Context(), s, c.plain[0])
		got := []string{string(proof.Status)}
		for _, m := range proof.Mutants {
			got = append(got, string(m.Outcome)+":"+m.KilledBy)
		}
		if strings.Join(got, " ") != c.want || (proof.Why != "") != (proof.Status == evidence.SiteInconclusive) {
			t.Errorf("%s: got %v (%s), want %s", name, got, proof.Why, c.want)
		}
	}
}

func TestAnEndedBudgetProvesNothing(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	pass := result(mutation.Passed, &mutation.Reach{Refused: true})
	s := &script{kinds: []evidence.MutantKind{evidence.Dead}, runs: map[string]int{}, run: func(mutant string, _ int) mutation.Result {
		if mutant == "" {
			return pass
		}
		cancel(errors.New("out of time"))
		return result(mutation.Failed, nil)
	}}
	if proof := prove(ctx, s, pass); proof.Status != evidence.SiteInconclusive || proof.Why != "out of time" {
		t.Errorf("got %+v", proof)
	}
}

func prove(ctx context.Context, s *script, baseline mutation.Result) mutation.Proof {
	sites := []wiring.Site{{ID: "site", Units: []string{"u"}}}
	return mutation.NewProver(s, []mutation.Result{baseline}, false).Prove(ctx, sites, func(int, int) {})[0]
}
