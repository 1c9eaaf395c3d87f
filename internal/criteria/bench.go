package criteria

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/mutation"
)

const (
	// maxSabotages bounds the sabotages that one test is tried against.
	maxSabotages = 40
	// A result counts once it has come twice in a row, or five times for a quick test.
	slowRepeats, quickRepeats = 2, 5
	quick                     = 250 * time.Millisecond
	// A test's first run may take firstLimit. Later ones get slowdown times its duration, plus grace.
	firstLimit = 10 * time.Minute
	slowdown   = 10
	grace      = 15 * time.Second
)

// Runner is the part of a mutation.Suite that experiments use.
type Runner interface {
	Mutants() []mutation.Mutant
	Run(context.Context, mutation.Trial) (mutation.Result, error)
}

// Bench runs experiments on the tests of one suite. It is not for concurrent use.
type Bench struct {
	Head Runner
	// Base gives the head's tests on the base's code. It is called when first
	// needed, and again for each test; it is nil if there is no base.
	Base func() (Runner, error)
	// Blind is set for a suite that cannot tell which code a test executed.
	Blind bool
	// Baseline holds the results of the tests' very first run, if there was one.
	Baseline []mutation.Result
	// Broken holds the tests that the change is known to break, if only among the others.
	Broken []mutation.Result
	// AmongOthers, if set, gives a test's steady result when its whole unit runs.
	AmongOthers func(context.Context, mutation.Result) mutation.Result
	// Old, if set, reports whether a sabotage breaks only code that the base has too.
	// To notice that tells nothing about the change.
	Old func(mutation.Mutant) bool

	first map[string]mutation.Result
}

// Experiment is what running one test showed.
type Experiment struct {
	Test string
	// Head is how the test ended on the head, and Output what it printed there.
	Head   mutation.Status
	Output string
	// Command runs the test in a checkout.
	Command string
	// Flaky is set when the test ended in two ways on the same code.
	Flaky bool
	// Dependent is set when the test fails alone and passes after the others.
	Dependent  bool
	RanChanged bool
	// Blind is set when it could not be seen which code the test executed.
	Blind bool
	// Base is how the test ended on the base's code; empty if it was not run there.
	Base mutation.Status
	// Reads is Trace.Reads.
	Reads string
	// Noticed is the sabotage that made an assertion fail, and Missed holds those
	// that the test passed under. Broke counts those that made it crash or hang,
	// and Untried those past the limit.
	Noticed        *evidence.Sabotage
	Missed         []evidence.Sabotage
	Broke, Untried int
	// Complaint is what the test printed when it told the difference.
	Complaint string
	// Stopped, if set, says why the experiment did not end.
	Stopped string
}

// Try runs a test on the head, then on the base, then against sabotages of the
// changed code that it executes, until its worth is known.
func (b *Bench) Try(ctx context.Context, trace Trace) Experiment {
	e := Experiment{Test: trace.Test, Reads: trace.Reads, Blind: b.Blind}
	if err := b.try(ctx, &e); ctx.Err() != nil {
		e.Stopped = "the time budget ended"
	} else if err != nil {
		e.Stopped = err.Error()
	}
	return e
}

// once gives a test's first run on the head.
func (b *Bench) once(ctx context.Context, test string) (mutation.Result, error) {
	if result, ran := b.first[test]; ran {
		return result, nil
	}
	result, err := b.Head.Run(ctx, mutation.Trial{Test: test, Limit: firstLimit})
	if err == nil {
		if b.first == nil {
			b.first = map[string]mutation.Result{}
		}
		b.first[test] = result
	}
	return result, err
}

// runner runs one test again and again.
type runner struct {
	*Experiment
	limit   time.Duration
	repeats int
	// baseOutput is what the test printed on the base.
	baseOutput string
}

func (b *Bench) try(ctx context.Context, e *Experiment) error {
	head, err := b.once(ctx, e.Test)
	if err != nil {
		return err
	}
	e.Head, e.Output, e.Command, e.RanChanged = head.Status, head.Output, head.Command, head.RanChanged
	r := runner{Experiment: e, limit: slowdown*head.Duration + grace, repeats: slowRepeats}
	if head.Duration < quick {
		r.repeats = quickRepeats
	}
	switch {
	case head.Status == mutation.Passed && b.failsAmongOthers(ctx, head, e):
		return nil
	case fails(head):
		// A failure is trusted only if the code fails as it was written.
		r.limit = firstLimit
		err := r.expect(ctx, b.Head, mutation.Trial{Plain: true}, head.Status, r.repeats)
		e.Dependent = err == nil && !e.Flaky && b.AmongOthers != nil && b.AmongOthers(ctx, head).Status == mutation.Passed
		// What its first run left behind may be all that fails it.
		if first, _ := mutation.Find(b.Baseline, e.Test); first.Status == mutation.Passed && !e.Dependent {
			e.Flaky = true
		}
		return err
	case head.Status != mutation.Passed || !head.RanChanged && !b.Blind:
		return nil
	}
	if err := r.expect(ctx, b.Head, mutation.Trial{}, mutation.Passed, r.repeats-1); err != nil || e.Flaky {
		return err
	}
	if err := b.onBase(ctx, &r); err != nil || e.Flaky {
		return err
	}
	if !e.toldByBase() {
		if err := b.sabotage(ctx, r, head.Sabotages); err != nil || e.Flaky || e.Noticed == nil {
			return err
		}
	}
	// A test that fails from its second or third run on has told no difference.
	return r.expect(ctx, b.Head, mutation.Trial{}, mutation.Passed, 1)
}

func fails(r mutation.Result) bool {
	return r.Status == mutation.Failed || r.Status == mutation.Crashed
}

// failsAmongOthers records a failure that comes only when the test's whole unit runs.
func (b *Bench) failsAmongOthers(ctx context.Context, alone mutation.Result, e *Experiment) bool {
	if broken, _ := mutation.Find(b.Broken, alone.Test); !fails(broken) || b.AmongOthers == nil {
		return false
	}
	together := b.AmongOthers(ctx, alone)
	if fails(together) {
		e.Head, e.Output, e.Command = together.Status, together.Output, together.Command
	}
	return fails(together)
}

// expect runs a trial some times, and marks the test flaky if it ends otherwise than wanted.
func (r runner) expect(ctx context.Context, suite Runner, trial mutation.Trial, want mutation.Status, times int) error {
	trial.Test, trial.Limit = r.Test, r.limit
	for range times {
		result, err := suite.Run(ctx, trial)
		if err != nil {
			return err
		}
		if r.Flaky = result.Status != want; r.Flaky {
			break
		}
	}
	return nil
}

// contrast runs a trial on other code than the head's, and confirms a failure.
func (r runner) contrast(ctx context.Context, suite Runner, trial mutation.Trial) (mutation.Result, error) {
	trial.Test, trial.Limit = r.Test, r.limit
	result, err := suite.Run(ctx, trial)
	if err != nil || result.Status != mutation.Failed {
		return result, err
	}
	r.Complaint = result.Output
	return result, r.expect(ctx, suite, trial, mutation.Failed, r.repeats-1)
}

func (b *Bench) onBase(ctx context.Context, r *runner) (err error) {
	if b.Base == nil {
		return nil
	}
	// A base that cannot be built tells nothing, which leaves the sabotages.
	r.Base = mutation.NotRun
	if suite, failed := b.Base(); failed == nil {
		var result mutation.Result
		result, err = r.contrast(ctx, suite, mutation.Trial{Plain: true})
		r.Base, r.baseOutput = result.Status, result.Output
	}
	return err
}

func (b *Bench) sabotage(ctx context.Context, r runner, executed []string) error {
	mutants := slices.DeleteFunc(slices.Clone(b.Head.Mutants()), func(m mutation.Mutant) bool {
		// An old value may stand on a changed line, so only that counts whose key the test missed on the base.
		old := m.Kind == "drop-value" && !strings.Contains(r.baseOutput, "KeyError: '"+m.Key+"'")
		return m.NotViable != "" || !slices.Contains(executed, m.ID) || b.Old != nil && b.Old(m) || old
	})
	// An emptied function is the likeliest to be noticed.
	rank := map[evidence.MutantKind]int{"empty-function": -2, "negate-condition": -1}
	slices.SortStableFunc(mutants, func(a, b mutation.Mutant) int { return rank[a.Kind] - rank[b.Kind] })
	r.Untried = max(0, len(mutants)-maxSabotages)
	for _, m := range mutants[:len(mutants)-r.Untried] {
		result, err := r.contrast(ctx, b.Head, mutation.Trial{Mutant: m.ID})
		if err != nil {
			return err
		}
		// The base gives a result too, so to want one tells nothing about the change.
		if result.Status == mutation.Failed && r.Base == mutation.Passed && !r.Flaky {
			if lax, err := r.onlyWantsAResult(ctx, b.Head, m); err != nil {
				return err
			} else if lax {
				r.missWrongResult(m)
				continue
			}
		}
		sabotage := evidence.Sabotage{Kind: m.Kind, File: m.File, Line: m.Line, Change: m.Change}
		switch result.Status {
		case mutation.Failed:
			r.Noticed = &sabotage
			return nil
		case mutation.Passed:
			r.Missed = append(r.Missed, sabotage)
		default:
			r.Broke++
		}
	}
	return nil
}
