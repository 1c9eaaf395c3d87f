package mutation

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/org/verify-action/evidence"
)

const (
	// maxTimeouts is how many tests may hang under one mutant before it is given up.
	maxTimeouts = 2
	// shakyPasses is how often a test must pass in a row once it has given cause for doubt.
	shakyPasses = 5
)

// attempt is the search for a test that kills one mutant.
type attempt struct {
	mutant Mutant
	// queue holds the tests yet to try, fastest first.
	queue []Result
	// suspect is a run that failed, from test. It is a kill once killed is set.
	suspect *Result
	test    Result
	killed  bool
	// missed holds the runs that passed although the mutant mattered to them, and
	// spoiled those that ended in no pass and no failure.
	missed, spoiled []Result
	timeouts        int
	screened        bool
	// doubt says why a test that might have killed the mutant could not be used.
	doubt string
}

// matters reports whether the mutant changes what a test with this reach sees.
func (m Mutant) matters(reach map[string]Reach) bool {
	if m.Kind == evidence.FailOpen {
		return reach[m.Site].Erred
	}
	return reach[m.Site].stopped()
}

func candidates(m Mutant, reaching []Result) []Result {
	return slices.DeleteFunc(slices.Clone(reaching), func(r Result) bool { return !m.matters(r.Reach) })
}

// search tries tests until one fails or none is left.
func (p *Prover) search(ctx context.Context, a *attempt) {
	for a.suspect == nil && len(a.queue) > 0 {
		if len(a.missed) > 0 && !a.screened && len(a.queue) > 1 {
			p.screen(ctx, a)
			continue
		}
		a.test = a.queue[0]
		c := p.control(ctx, a.test)
		var result Result
		why := p.distrust(a.test.Test, "")
		if why == "" && a.mutant.matters(c.result.Reach) {
			result = p.mutated(ctx, a.trial(c), beside)
			if !p.serial && a.disturbed(result) {
				result = p.mutated(ctx, a.trial(c), retried)
			}
		}
		if ctx.Err() != nil {
			return
		}
		a.queue = a.queue[1:]
		if why != "" {
			a.doubt = a.test.Test + " " + why
		} else if result.Status != "" {
			a.record(c, result)
		}
	}
}

// screener is a Suite whose runs are dear, and which can run several tests under one mutant.
type screener interface {
	Screen(ctx context.Context, mutant string, tests []string, limit time.Duration) ([]Result, error)
}

// screen runs the rest of a mutant's tests together, and takes those that pass off
// its queue. It can only rule a kill out: the others are still tried one by one.
func (p *Prover) screen(ctx context.Context, a *attempt) {
	a.screened = true
	suite, can := p.suite.(screener)
	if !can {
		return
	}
	var tests []string
	limit := leastLimit
	for _, r := range a.queue {
		tests, limit = append(tests, r.Test), limit+slowdown*r.Duration
	}
	p.machine.RLock()
	results, _ := suite.Screen(ctx, a.mutant.ID, tests, limit) // what it could not run stays in the queue
	p.machine.RUnlock()
	a.queue = slices.DeleteFunc(a.queue, func(test Result) bool {
		return test.Status == Passed && slices.ContainsFunc(results, func(r Result) bool {
			_, reached := r.Reach[a.mutant.Site]
			return r.Test == test.Test && r.Status == Passed && reached
		})
	})
}

// disturbed reports whether a result may be the doing of another run beside it.
// A failure is confirmed alone in any case.
func (a *attempt) disturbed(r Result) bool {
	_, reached := r.Reach[a.mutant.Site]
	return r.Status != Failed && r.Status != TimedOut && (r.Status != Passed || !reached)
}

// stage is one of the runs that a test may get under a mutant.
type stage int

const (
	beside stage = iota
	retried
	confirming
)

type stagedTrial struct {
	Trial
	stage stage
}

// mutated runs a trial once for each stage: the sites of one middleware share their mutants.
func (p *Prover) mutated(ctx context.Context, trial Trial, s stage) Result {
	run, _ := p.trials.LoadOrStore(stagedTrial{trial, s}, sync.OnceValue(func() Result {
		result, _ := p.run(ctx, trial, s != beside)
		return result
	}))
	return run.(func() Result)()
}

func (a *attempt) trial(c *control) Trial {
	return Trial{Test: a.test.Test, Mutant: a.mutant.ID, Limit: c.limit}
}

func (a *attempt) record(c *control, result Result) {
	result.Test = a.test.Test
	switch {
	case result.Status == Passed || result.Status == Failed && a.killer(c.result, result) == "":
		a.missed = append(a.missed, result)
	case result.Status == Failed && c.result.Reach[a.mutant.Site].Unsure:
		a.doubt = a.test.Test + " fails under a mutant, but whether it comes through the seam could not be told"
	case result.Status == Failed:
		a.suspect = &result
	default:
		a.spoiled = append(a.spoiled, result)
		if result.Status != TimedOut {
			// Another case may have crashed before the one that would have failed.
			a.queue = append(candidates(a.mutant, c.result.Subtests), a.queue...)
		} else if a.timeouts++; a.timeouts == maxTimeouts {
			a.queue = nil
		}
	}
}

// killer names the innermost failed test that saw the guard refuse. It gives ""
// when only subtests failed in which the guard allowed: a mutant can break those
// without their noticing anything about refusal.
func (a *attempt) killer(control, mutated Result) string {
	told, failedBelow := false, false
	for _, before := range control.Subtests {
		i := slices.IndexFunc(mutated.Subtests, func(r Result) bool { return r.Test == before.Test })
		failed := i >= 0 && mutated.Subtests[i].Status == Failed
		failedBelow = failedBelow || failed
		if !a.mutant.matters(before.Reach) {
			continue
		}
		told = true
		if failed {
			if name := a.killer(before, mutated.Subtests[i]); name != "" {
				return name
			}
		}
	}
	if told && failedBelow {
		return ""
	}
	return control.Test
}

// confirm runs a suspect again with nothing else running.
func (p *Prover) confirm(ctx context.Context, a *attempt) {
	if a.suspect == nil {
		return
	}
	c := p.control(ctx, a.test)
	result := p.mutated(ctx, a.trial(c), confirming)
	a.suspect = nil
	if ctx.Err() != nil {
		a.queue = append(a.queue, a.test)
		return
	}
	if a.record(c, result); a.suspect == nil {
		p.shake(a.test.Test)
	}
}

// recheck makes a confirmed suspect a kill if its test still passes with no
// mutant. steady holds the tests for which that has just been seen.
func (p *Prover) recheck(ctx context.Context, a *attempt, steady map[string]bool) {
	if a.suspect == nil {
		return
	}
	name, passes := a.test.Test, 1
	if p.shaky[name] {
		passes = shakyPasses
	}
	for n := 0; n < passes && !steady[name] && p.distrust(name, "") == ""; n++ {
		result, _ := p.run(ctx, Trial{Test: name, Limit: p.control(ctx, a.test).limit}, true)
		if ctx.Err() != nil {
			a.suspect, a.queue = nil, append(a.queue, a.test)
			return
		}
		if result.Status != Passed {
			p.distrust(name, "is flaky: it both passed and failed with no mutant")
		}
	}
	if why := p.distrust(name, ""); why != "" {
		a.doubt = name + " " + why
		return
	}
	steady[name], a.killed = true, true
}

// stopped reports whether the site was given a refusal, by its guard or by a double.
func (r Reach) stopped() bool { return r.Refused || r.Doubled }
