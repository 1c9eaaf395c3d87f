package golang_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/wiring"
)

func TestEveryFormOfSite(t *testing.T) {
	t.Parallel()
	f := load(t, "forms.txtar")
	suite := f.open(t)
	baseline, err := suite.Baseline(t.Context(), nil)
	must(t, err)
	for _, r := range baseline {
		if r.Status != mutation.Passed {
			t.Fatalf("%s: %s with no mutant\n%s", r.Test, r.Status, r.Output)
		}
	}
	for _, proof := range mutation.NewProver(suite, baseline, false).Prove(t.Context(), f.plan.Sites, func(int, int) {}) {
		var outcomes []string
		for _, m := range proof.Mutants {
			outcomes = append(outcomes, string(m.Outcome))
		}
		if got := string(proof.Status) + ":" + strings.Join(outcomes, ","); got != f.want[proof.Site] {
			t.Errorf("%s: got %s, want %s\n%+v", proof.Site, got, f.want[proof.Site], proof)
		}
	}
}

func TestATrialWithNoTimeToBuildHasNoStatus(t *testing.T) {
	t.Parallel()
	suite := load(t, "runs.txtar").open(t)
	ctx, stop := context.WithCancel(t.Context())
	stop()
	if r, err := suite.Run(ctx, mutation.Trial{Test: "example.com/runs/gate.TestAny", Plain: true}); err == nil || r.Status != "" {
		t.Errorf("got status %q and error %v", r.Status, err)
	}
}

func flatten(results []mutation.Result, into map[string]mutation.Result) map[string]mutation.Result {
	for _, r := range results {
		into[strings.TrimPrefix(r.Test, "example.com/runs/")] = r
		flatten(r.Subtests, into)
	}
	return into
}

func TestRunningTests(t *testing.T) {
	t.Parallel()
	f := load(t, "runs.txtar")
	outside := filepath.Join(t.TempDir(), "settings")
	must(t, os.WriteFile(outside, nil, 0o644))
	f.plan.Env = append(f.plan.Env, "SETTINGS="+outside)
	f.plan.Skip = []string{`policy\.TestLeftOut$`, "TestTable/slow"}
	f.plan.Map.Tests = []wiring.Test{{Name: "TestNeverBuilt", Unit: "example.com/runs/broken"}, {Name: "TestNeverStarted", Unit: "example.com/runs/nodb"},
		{Name: "TestNeverAsked", Unit: "example.com/runs/notool"}}
	suite := f.open(t)
	baseline, err := suite.Baseline(t.Context(), nil)
	must(t, err)
	results := flatten(baseline, map[string]mutation.Result{})
	run := func(trial mutation.Trial) mutation.Result {
		t.Helper()
		trial.Test = "example.com/runs/" + trial.Test
		r, err := suite.Run(t.Context(), trial)
		must(t, err)
		return r
	}
	want := func(r mutation.Result, status mutation.Status, output string) {
		t.Helper()
		if r.Status != status || !strings.Contains(r.Output, output) {
			t.Errorf("%s: got %s with %q, want %s with %q", r.Test, r.Status, r.Output, status, output)
		}
	}

	t.Run("each test has a result", func(t *testing.T) {
		want(results["gate.TestPanics"], mutation.Crashed, "panic: on purpose")
		want(results["gate.TestExits"], mutation.Crashed, "")
		want(results["gate.TestFails"], mutation.Failed, "gate_test.go:14: wrong")
		want(results["gate.TestFailsOnItsParent/child"], mutation.Failed, "")
		want(results["gate.TestSkips"], mutation.Skipped, "no database")
		want(results["gate.TestAfterTheCrashes"], mutation.Passed, "")
		want(results["gate.TestBesideACrash"], mutation.Passed, "")
		want(results["gate.TestCrashesInParallel"], mutation.Crashed, "elsewhere")
		want(results["gate.ExampleOpen"], mutation.Passed, "")
		want(results["broken.TestNeverBuilt"], mutation.NotRun, "undefined: missing")
		want(results["nodb.TestNeverStarted"], mutation.NotRun, "DATABASE_URL is not set")
		want(results["notool.TestNeverAsked"], mutation.NotRun, "see TestMain")
		want(results["policy.TestLeftOut"], mutation.Skipped, "tests.skip")
		want(results["policy.TestTable"], mutation.Passed, "")
		want(results["v2/gate.TestSameBinaryName"], mutation.Passed, "")
		if !slices.ContainsFunc(baseline, func(r mutation.Result) bool { return slices.Equal(r.Reads, []string{outside}) }) {
			t.Errorf("no result lists %s alone as read", outside)
		}
	})

	t.Run("one test apart", func(t *testing.T) {
		want(run(mutation.Trial{Test: "gate.TestAbsent"}), mutation.NotRun, "no such test")
		want(run(mutation.Trial{Test: "gate.TestParallel/absent"}), mutation.NotRun, "no such test")
		want(run(mutation.Trial{Test: "gate.TestFails", Plain: true}), mutation.Failed, "wrong")
		want(run(mutation.Trial{Test: "broken.TestNeverBuilt", Plain: true}), mutation.NotRun, "undefined: missing")
		r := run(mutation.Trial{Test: "gate.TestParallel/a [b]/c"})
		if want(r, mutation.Passed, ""); r.Command != `go test -count=1 -run '^TestParallel$/^a_\[b\]$/^c$' ./gate` {
			t.Errorf("the command is %s", r.Command)
		}
	})

	t.Run("parallel subtests have their own reach", func(t *testing.T) {
		subtests := run(mutation.Trial{Test: "gate.TestParallel"}).Subtests
		if len(subtests) != 3 {
			t.Fatalf("got %+v", subtests)
		}
		for _, r := range subtests {
			if reach, ok := r.Reach["key@Open"]; !ok || reach.Refused != strings.HasSuffix(r.Test, "/stranger") {
				t.Errorf("%s has the reach %+v", r.Test, r.Reach)
			}
		}
	})

	mutants := map[string]mutation.Mutant{}
	for _, m := range suite.Mutants() {
		mutants[m.Change] = m
	}
	dead := mutants["key does not run and counts as having allowed"].ID

	t.Run("a mutant hangs", func(t *testing.T) {
		want(run(mutation.Trial{Test: "gate.TestWaitsForRefusal", Mutant: dead, Limit: time.Second}), mutation.TimedOut, "")
	})

	t.Run("a crash is no failure, unless an assertion failed first", func(t *testing.T) {
		want(run(mutation.Trial{Test: "gate.TestCrashThenFail", Mutant: dead}), mutation.Crashed, "nil pointer")
		want(run(mutation.Trial{Test: "gate.TestCrashThenFail/second", Mutant: dead}), mutation.Failed, "let in")
	})

	t.Run("sabotages", func(t *testing.T) {
		noticed := map[string]bool{}
		for _, test := range []string{"price.TestDiscount", "price.TestAssertsNothing"} {
			for _, id := range run(mutation.Trial{Test: test}).Sabotages {
				m := suite.Mutants()[slices.IndexFunc(suite.Mutants(), func(m mutation.Mutant) bool { return m.ID == id })]
				if run(mutation.Trial{Test: test, Mutant: id}).Status == mutation.Failed {
					noticed[test+": "+m.Change] = true
				}
			}
		}
		for _, change := range []string{
			"Discount returns at once", "`total > 100` is negated", "`off := total / 10` gives zero values",
			"`total -= off` is dropped", "`return total` returns zero values",
		} {
			if !noticed["price.TestDiscount: "+change] || noticed["price.TestAssertsNothing: "+change] {
				t.Errorf("%s: noticed are %v", change, noticed)
			}
		}
		if m, ok := mutants["Tax returns at once"]; ok {
			t.Errorf("a function with old code is emptied: %+v", m)
		}
		if m := mutants["`return money{n: total}` returns zero values"]; m.NotViable != "" {
			t.Errorf("a sabotage went with its neighbour: %+v", m)
		}
		if m := mutants["`return free(money)` returns zero values"]; !strings.Contains(m.NotViable, "does not compile") {
			t.Errorf("a hidden type's name compiled: %+v", m)
		}
		for test, ran := range map[string]bool{"TestDiscount": true, "TestLimit": true, "TestOldCode": false} {
			if r := run(mutation.Trial{Test: "price." + test}); r.RanChanged != ran {
				t.Errorf("%s: RanChanged is %t", test, r.RanChanged)
			}
		}
	})
}
