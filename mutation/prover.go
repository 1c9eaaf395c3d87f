package mutation

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/sourcegraph/conc/pool"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
)

// Proof is what the tests showed about one site.
type Proof struct {
	Site   string
	Status evidence.SiteStatus
	// Why explains an inconclusive site.
	Why string
	// Transient is set when a test that mattered hung or could not run, so that
	// another try may settle more.
	Transient bool
	// Mutants holds those that have an outcome.
	Mutants []Tried
	// ReachedBy is a test that was seen to get to the site through its seam, and
	// RefusedIn one that also saw the guard refuse.
	ReachedBy, RefusedIn string
	// DoubledIn is RefusedIn where every refusal is that of a test double.
	DoubledIn string
	// Unstarted counts the tests that might get to the site, and could not start.
	Unstarted int
}

// Tried is a mutant with its outcome, and the run that decided it.
type Tried struct {
	evidence.Mutant
	Change  string
	Test    string
	Command string
	Output  string
}

// Prover settles sites with the tests of one baseline.
//
// A kill is the failure of a test that, run alone with no mutant, passes,
// reaches the site through its seam and sees the guard refuse. The failure must
// come again with nothing else running, and the test must pass again afterwards:
// otherwise a taken port or a flaky test would pass for a kill.
type Prover struct {
	suite    Suite
	baseline []Result
	serial   bool
	keep     func(Mutant) bool
	unaware  func(test string, site wiring.Site) bool

	// machine is held for reading by each run, and for writing by one that must be alone.
	machine sync.RWMutex
	trials  sync.Map

	mu       sync.Mutex
	controls map[string]*control
	// distrusted says why a test proves nothing.
	distrusted map[string]string
	// shaky holds the tests whose failure did not come again.
	shaky map[string]bool
}

// NewProver makes a Prover from the results of the suite's Baseline.
func NewProver(suite Suite, baseline []Result, serial bool) *Prover {
	baseline = slices.Clone(baseline)
	slices.SortFunc(baseline, func(a, b Result) int {
		return cmp.Or(cmp.Compare(a.Duration, b.Duration), cmp.Compare(a.Test, b.Test))
	})
	return &Prover{
		suite: suite, baseline: baseline, serial: serial,
		controls: map[string]*control{}, distrusted: map[string]string{}, shaky: map[string]bool{},
	}
}

// Only has Prove try just the chosen mutants. A proof then speaks of those alone.
func (p *Prover) Only(keep func(Mutant) bool) *Prover {
	p.keep = keep
	return p
}

// Unaware names the tests that cannot know of a site. That one of them is skipped raises no doubt there.
func (p *Prover) Unaware(unaware func(test string, site wiring.Site) bool) *Prover {
	p.unaware = unaware
	return p
}

// Costs gives, by site, how long the tests take that must run if all of its mutants survive.
func (p *Prover) Costs() map[string]time.Duration {
	costs, reaching := map[string]time.Duration{}, p.reaching()
	for _, m := range p.suite.Mutants() {
		for _, test := range candidates(m, reaching[m.Site]) {
			costs[m.Site] += test.Duration
		}
	}
	return costs
}

// reaching gives, by site, the tests that got there in the baseline.
func (p *Prover) reaching() map[string][]Result {
	reaching := map[string][]Result{}
	for _, r := range p.tests() {
		for id := range r.Reach {
			reaching[id] = append(reaching[id], r)
		}
	}
	return reaching
}

// tests gives the baseline's tests, each after those of its subtests that are separate: some of them may only work together.
func (p *Prover) tests() []Result {
	var all []Result
	for _, test := range p.baseline {
		all = append(append(all, slices.DeleteFunc(slices.Clone(test.Subtests), func(r Result) bool { return !r.Separate })...), test)
	}
	return all
}

// Prove gives a proof for each site, in order. When the context ends, sites that
// are not yet settled are inconclusive, for the context's cause.
func (p *Prover) Prove(ctx context.Context, sites []wiring.Site, progress func(done, total int)) []Proof {
	bySite := map[string][]*attempt{}
	for _, m := range p.suite.Mutants() {
		if p.keep == nil || p.keep(m) {
			bySite[m.Site] = append(bySite[m.Site], &attempt{mutant: m})
		}
	}
	reaching := p.reaching()
	var attempts []*attempt
	for _, s := range sites {
		for _, a := range bySite[s.ID] {
			if a.mutant.NotViable == "" {
				a.queue = candidates(a.mutant, reaching[s.ID])
				attempts = append(attempts, a)
			}
		}
	}
	p.settle(ctx, attempts, progress)
	proofs := make([]Proof, len(sites))
	p.each(len(sites), func(i int) {
		proofs[i] = p.conclude(ctx, sites[i], reaching[sites[i].ID], bySite[sites[i].ID])
	})
	return proofs
}

// settle searches for failures side by side, confirms each alone, and goes round
// again for those that did not hold.
func (p *Prover) settle(ctx context.Context, attempts []*attempt, progress func(done, total int)) {
	for open := attempts; len(open) > 0 && ctx.Err() == nil; {
		var mu sync.Mutex
		done := len(attempts) - len(open)
		p.each(len(open), func(i int) {
			p.search(ctx, open[i])
			mu.Lock()
			defer mu.Unlock()
			done++
			progress(done, len(attempts))
		})
		steady := map[string]bool{}
		for _, a := range open {
			p.confirm(ctx, a)
		}
		for _, a := range open {
			p.recheck(ctx, a, steady)
		}
		open = nil
		for _, a := range attempts {
			if a.suspect != nil && p.distrust(a.suspect.Test, "") != "" {
				a.suspect, a.killed = nil, false
			}
			if !a.killed && len(a.queue) > 0 {
				open = append(open, a)
			}
		}
	}
}

func (p *Prover) each(n int, do func(int)) {
	workers := runtime.GOMAXPROCS(0)
	if p.serial {
		workers = 1
	}
	tasks := pool.New().WithMaxGoroutines(workers)
	for i := range n {
		tasks.Go(func() { do(i) })
	}
	tasks.Wait()
}

// run runs a trial, beside others or alone. A suite's error counts as NotRun.
func (p *Prover) run(ctx context.Context, trial Trial, alone bool) (Result, time.Duration) {
	lock := p.machine.RLocker()
	if alone {
		lock = &p.machine
	}
	lock.Lock()
	defer lock.Unlock()
	start := time.Now()
	result, err := Result{}, ctx.Err()
	if err == nil {
		result, err = p.suite.Run(ctx, trial)
	}
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		result = Result{Test: trial.Test, Status: NotRun, Output: err.Error()}
	}
	return result, time.Since(start)
}

// control is a test's run with no mutant and no other test in its process.
type control struct {
	once   sync.Once
	result Result
	// limit is the time that the test is given under a mutant.
	limit time.Duration
}

const (
	controlLimit = 2 * time.Minute
	leastLimit   = 10 * time.Second
	slowdown     = 5
)

func (p *Prover) control(ctx context.Context, test Result) *control {
	p.mu.Lock()
	c := p.controls[test.Test]
	if c == nil {
		c = &control{}
		p.controls[test.Test] = c
	}
	p.mu.Unlock()
	c.once.Do(func() {
		if test.Status != Passed {
			c.result = test
			p.distrust(test.Test, "did not pass with no mutant ("+string(test.Status)+")")
			return
		}
		trial := Trial{Test: test.Test, Limit: controlLimit + slowdown*test.Duration}
		result, took := p.run(ctx, trial, false)
		// It may have lost a port or a database to another run, or be flaky. With no
		// reach it may have been talking to that run's server.
		if !p.serial && (result.Status != Passed || len(result.Reach) == 0) {
			if result.Status != Passed {
				p.shake(test.Test)
			}
			result, took = p.run(ctx, trial, true)
		}
		if result.Status != Passed && ctx.Err() == nil {
			p.distrust(test.Test, "passed among the other tests but not alone: it is flaky, or depends on their order")
		}
		c.result, c.limit = result, leastLimit+slowdown*took
	})
	return c
}

// distrust records why a test proves nothing, unless why is empty, and gives
// the reason on record.
func (p *Prover) distrust(test, why string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if why != "" && p.distrusted[test] == "" {
		p.distrusted[test] = why
	}
	return p.distrusted[test]
}

func (p *Prover) shake(test string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.shaky[test] = true
}

// ReachedBy gives the ids of the sites that the chosen tests of the baseline get to.
func (p *Prover) ReachedBy(ctx context.Context, chosen func(test string) bool) map[string]bool {
	reached := map[string]bool{}
	for _, r := range p.tests() {
		adds := slices.ContainsFunc(slices.Collect(maps.Keys(r.Reach)), func(id string) bool { return !reached[id] })
		if !adds || !chosen(r.Test) {
			continue
		}
		if alone := p.control(ctx, r).result; alone.Status == Passed {
			r = alone
		}
		for id := range r.Reach {
			reached[id] = true
		}
	}
	return reached
}

// Unsteady says, by test, why one that passed in the baseline proved nothing.
func (p *Prover) Unsteady() map[string]string {
	unsteady := map[string]string{}
	for _, r := range p.baseline {
		if why := p.distrust(r.Test, ""); why != "" && r.Status == Passed {
			unsteady[r.Test] = why
		}
	}
	return unsteady
}
