package script

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/verify-action/mutation"
)

// startAllowance is added to a trial's limit, which is meant for the test
// itself, until the unit's real start-up time is known.
const startAllowance = 30 * time.Second

// Job is one run of tests of one unit.
type Job struct {
	Unit string
	// Tests holds the ids to run, which may be those of subtests; nil means all.
	// Done holds ids to leave out, because an earlier job has run them.
	Tests, Done []string
	// Mutant is the one to switch on; without an ID, none.
	Mutant  mutation.Mutant
	Forgery mutation.Forgery
	Plain   bool
	// Log is the file to which the job's processes append events; see event.
	Log string
}

// Runner runs the tests of one language. All its methods may be called concurrently.
type Runner interface {
	// Run does a job, honouring Plan.Skip, and gives the end of what it printed. When
	// ctx ends it kills the job's processes. An error means that no job can work.
	Run(ctx context.Context, job Job) (output string, err error)
	// Unit gives the unit of any test or subtest, or "" if it has none.
	Unit(test string) string
	// Parent gives the wiring.Test of which a result is one case, or "".
	Parent(test string) string
	// Command gives a shell line that runs the test, or given the unit's name all of
	// its tests, in the user's checkout.
	Command(unit, test string) string
	Close() error
}

type suite struct {
	plan    mutation.Plan
	mutants []mutation.Mutant
	runner  Runner
	slots   chan struct{}
	// startup holds, by unit, the longest time.Duration that a job spent outside tests.
	startup sync.Map
}

// NewSuite makes a suite of a runner for the instrumented code.
func NewSuite(plan mutation.Plan, mutants []mutation.Mutant, runner Runner) mutation.Suite {
	width := runtime.GOMAXPROCS(0)
	if plan.Serial {
		width = 1
	}
	return &suite{plan: plan, mutants: mutants, runner: runner, slots: make(chan struct{}, width)}
}

func (s *suite) Mutants() []mutation.Mutant { return s.mutants }

func (s *suite) Close() error { return s.runner.Close() }

func (s *suite) Baseline(ctx context.Context, tests []string) ([]mutation.Result, error) {
	wanted, units := s.byUnit(tests), s.plan.Units
	if tests != nil {
		units = slices.Sorted(maps.Keys(wanted))
	}
	results, errs := make([][]mutation.Result, len(units)), make([]error, len(units))
	iter.ForEachIdx(units, func(i int, unit *string) {
		results[i], errs[i] = s.runUnit(ctx, Job{Unit: *unit, Tests: wanted[*unit]}, 0)
	})
	// A unit may have found its port or its database taken by another. A cause that stays when one runs alone is no such thing.
	lasting := map[string]bool{}
	for i, unit := range units {
		cause := stallOf(results[i])
		retry := len(units) > 1 && cause != "" && len(lasting) < mostCauses && !lasting[cause]
		if (retry || slices.ContainsFunc(results[i], lostPort)) && ctx.Err() == nil {
			results[i], errs[i] = s.runUnit(ctx, Job{Unit: unit, Tests: wanted[unit]}, 0)
			if cause = stallOf(results[i]); cause != "" {
				lasting[cause] = true
			}
		}
	}
	err := cmp.Or(ctx.Err(), cmp.Or(errs...))
	if err == nil {
		err = s.checkTypes(ctx, results)
	}
	return slices.Concat(results...), err
}

// mostCauses bounds the runs that are repeated in vain.
const mostCauses = 4

// stallOf says why some of a unit's tests did not run, or gives "".
func stallOf(results []mutation.Result) string {
	if i := slices.IndexFunc(results, func(r mutation.Result) bool { return r.Status == mutation.NotRun }); i >= 0 {
		return results[i].Output
	}
	return ""
}

// lostPort is true of a test that may have failed only because another unit ran beside it.
func lostPort(result mutation.Result) bool {
	return strings.Contains(result.Output, "EADDRINUSE") || strings.Contains(strings.ToLower(result.Output), "address already in use")
}

func (s *suite) Run(ctx context.Context, trial mutation.Trial) (mutation.Result, error) {
	mutant, err := s.mutant(trial.Mutant)
	if err = cmp.Or(err, s.forget(trial.Forgery)); err != nil {
		return mutation.Result{}, err
	}
	results, err := s.runUnit(ctx, Job{Unit: s.runner.Unit(trial.Test), Tests: []string{trial.Test}, Mutant: mutant, Forgery: trial.Forgery, Plain: trial.Plain}, trial.Limit)
	if err != nil {
		return mutation.Result{}, err
	}
	return results[0], nil
}

// Together implements mutation.Ensemble.
func (s *suite) Together(ctx context.Context, unit string) ([]mutation.Result, error) {
	results, err := s.runUnit(ctx, Job{Unit: unit, Plain: true}, 0)
	for i := range results {
		results[i].Command = s.runner.Command(unit, unit)
	}
	return results, err
}

// Screen runs tests under a mutant, those of one unit in one job and within the limit.
// A test that its job does not get to has no result.
func (s *suite) Screen(ctx context.Context, id string, tests []string, limit time.Duration) ([]mutation.Result, error) {
	mutant, err := s.mutant(id)
	if err != nil {
		return nil, err
	}
	wanted := s.byUnit(tests)
	var results []mutation.Result
	for _, unit := range slices.Sorted(maps.Keys(wanted)) {
		j, _, err := s.attempt(ctx, Job{Unit: unit, Tests: wanted[unit], Mutant: mutant}, limit)
		if err != nil {
			return results, err
		}
		results = append(results, s.results(unit, j.tests)...)
	}
	return results, nil
}

// mutant gives the mutant with an id, or for "" none.
func (s *suite) mutant(id string) (mutation.Mutant, error) {
	if i := slices.IndexFunc(s.mutants, func(m mutation.Mutant) bool { return m.ID == id }); i >= 0 {
		return s.mutants[i], nil
	} else if id != "" {
		return mutation.Mutant{}, fmt.Errorf("there is no mutant %q", id)
	}
	return mutation.Mutant{}, nil
}

func (s *suite) byUnit(tests []string) map[string][]string {
	units := map[string][]string{}
	for _, test := range tests {
		unit := s.runner.Unit(test)
		units[unit] = append(units[unit], test)
	}
	return units
}

// runUnit gives one result for each of the job's tests, or for all that the unit
// has. After a crash it runs the rest of a whole unit again.
func (s *suite) runUnit(ctx context.Context, job Job, limit time.Duration) ([]mutation.Result, error) {
	var records []*record
	for {
		j, missing, err := s.attempt(ctx, job, limit)
		if err != nil {
			return s.results(job.Unit, records), err
		}
		fresh := slices.DeleteFunc(j.tests, func(r *record) bool { return slices.Contains(job.Done, r.Test) })
		records = append(records, fresh...)
		if j.done || len(fresh) == 0 || len(job.Tests) == 1 {
			return s.complete(job, s.results(job.Unit, records), missing, j.done && j.failure == ""), nil
		}
		for _, test := range fresh {
			job.Done = append(job.Done, test.Test)
		}
	}
}

// complete picks the results that a job asked for and fills in those that are missing.
func (s *suite) complete(job Job, results []mutation.Result, missing mutation.Result, listedAll bool) []mutation.Result {
	expected := job.Tests
	if expected != nil {
		var picked []mutation.Result
		for _, id := range expected {
			if result, ok := mutation.Find(results, id); ok {
				picked = append(picked, result)
			}
		}
		results = picked
	} else if s.plan.Map != nil && (!listedAll || len(results) == 0) {
		for _, test := range s.plan.Map.Tests {
			if test.Unit == job.Unit {
				expected = append(expected, test.ID)
			}
		}
	}
	for _, id := range expected {
		if _, ok := mutation.Find(results, id); !ok {
			missing.Test, missing.Unit, missing.Command = id, job.Unit, s.runner.Command(job.Unit, id)
			results = append(results, missing)
		}
	}
	return results
}

// attempt runs a job once. It also gives the result for a test that the log lacks.
func (s *suite) attempt(ctx context.Context, job Job, limit time.Duration) (*journal, mutation.Result, error) {
	missing := mutation.Result{Status: mutation.NotRun}
	if job.Unit == "" {
		missing.Output = "no test file declares this test"
		return &journal{}, missing, nil
	}
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
		return nil, missing, ctx.Err()
	}
	limited, cancel := s.withLimit(ctx, job.Unit, limit)
	defer cancel()
	j, output, err := s.logged(limited, job)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, missing, err
	}
	unfinished := mutation.Crashed
	if limited.Err() != nil {
		unfinished, missing.Status = mutation.TimedOut, mutation.TimedOut
	}
	j.settle(unfinished, output)
	missing.Output, missing.Unloadable = cmp.Or(j.failure, output), j.failure != "" && missing.Status == mutation.NotRun
	if j.done && j.failure == "" {
		missing.Output = "the run collected no such test in " + job.Unit
	}
	return j, missing, nil
}

func (s *suite) withLimit(ctx context.Context, unit string, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit <= 0 {
		return context.WithCancel(ctx)
	}
	allowance := startAllowance
	if startup, known := s.startup.Load(unit); known {
		allowance = 3 * startup.(time.Duration)
	}
	return context.WithTimeout(ctx, limit+allowance)
}

// logged runs a job with a log of its own and reads that.
func (s *suite) logged(ctx context.Context, job Job) (*journal, string, error) {
	log, err := os.CreateTemp(s.plan.Work, "events-*.jsonl")
	if err != nil {
		return nil, "", err
	}
	job.Log = log.Name()
	started := time.Now()
	output, runErr := s.runner.Run(ctx, job)
	outside := time.Since(started)
	events, readErr := os.ReadFile(job.Log)
	if err := errors.Join(runErr, readErr, log.Close(), os.Remove(job.Log)); err != nil {
		return nil, "", err
	}
	j := readJournal(events)
	for _, test := range j.tests {
		if test.parent == "" {
			outside -= test.Duration
		}
	}
	if longest, _ := s.startup.Load(job.Unit); j.done && (longest == nil || outside > longest.(time.Duration)) {
		s.startup.Store(job.Unit, max(outside, time.Second))
	}
	return j, output, nil
}
