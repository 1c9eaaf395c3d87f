package golang

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/mutation/golang/internal/gotool"
	"github.com/org/verify-action/wiring"
)

const (
	// listLimit is the time for a binary to list its tests, which runs its TestMain.
	listLimit = 5 * time.Minute
	// maxPattern keeps a pattern of test names within every system's limit for a command line.
	maxPattern = 24 << 10
)

// batch is the tests of one package in a baseline.
type batch struct {
	pkg gotool.Package
	// names holds the tests to run; nil means all.
	names []string
	// plain runs the original code.
	plain   bool
	results []mutation.Result
	err     error
}

// Baseline runs each package's tests as soon as they are built.
func (s *suite) Baseline(ctx context.Context, tests []string) ([]mutation.Result, error) {
	batches, results := s.batches(tests)
	var packages []gotool.Package
	for _, b := range batches {
		packages = append(packages, b.pkg)
	}
	s.instrumented.Start(s.life, packages, nil)
	iter.Iterator[batch]{MaxGoroutines: max(len(batches), 1)}.ForEach(batches, func(b *batch) { b.results, b.err = s.runBatch(ctx, *b) })
	var err error
	for _, b := range batches {
		if len(batches) > 1 && cap(s.slots) > 1 && ctx.Err() == nil && slices.ContainsFunc(b.results, lostPort) {
			b.results, b.err = s.runBatch(ctx, b)
		}
		results, err = append(results, b.results...), cmp.Or(err, b.err)
	}
	return results, cmp.Or(ctx.Err(), err)
}

// lostPort is true of a test that may be red only because another package's ran beside it.
func lostPort(r mutation.Result) bool {
	return r.Status != mutation.Passed && strings.Contains(r.Output, "address already in use")
}

// batches groups tests by package. It gives results for those that have none.
func (s *suite) batches(tests []string) (batches []batch, missing []mutation.Result) {
	byPath := map[string]*batch{}
	if tests == nil {
		for _, pkg := range s.packages(s.plan.Units) {
			byPath[pkg.Path] = &batch{pkg: pkg}
		}
		for _, unit := range s.plan.Units {
			if byPath[unit] == nil {
				missing = append(missing, noSuchPackage(unit))
			}
		}
	}
	for _, id := range tests {
		pkg, name, ok := s.locate(id)
		if !ok {
			missing = append(missing, noSuchPackage(id))
			continue
		}
		byPath[pkg.Path] = cmp.Or(byPath[pkg.Path], &batch{pkg: pkg})
		byPath[pkg.Path].names = append(byPath[pkg.Path].names, name)
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		batches = append(batches, *byPath[path])
	}
	return batches, missing
}

func (s *suite) runBatch(ctx context.Context, b batch) ([]mutation.Result, error) {
	binary, err := s.builder(b.plain).Binary(ctx, b.pkg)
	if err != nil || binary == (gotool.Binary{}) && b.names == nil {
		return nil, err
	}
	if binary.Path == "" {
		return s.unrun(b, mutation.NotRun, cmp.Or(binary.Failure, "the package has no tests")), nil
	}
	release, err := s.hold(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	r := &round{suite: s, job: job{pkg: b.pkg, binary: binary.Path, plain: b.plain, skip: s.skippedSubtests(b.pkg)}, done: map[string]bool{}}
	if b.names == nil {
		err = r.runAll(ctx)
	} else {
		err = r.runNamed(ctx, b.names)
	}
	if len(r.results) > 0 {
		slices.Sort(r.reads)
		r.results[0].Reads = slices.Compact(r.reads)
	}
	return r.results, err
}

// unrun gives the same result to each test of a batch, as the source declares them.
func (s *suite) unrun(b batch, status mutation.Status, why string) []mutation.Result {
	names := b.names
	if names == nil && s.plan.Map != nil {
		for _, test := range s.plan.Map.Tests {
			if test.Unit == b.pkg.Path {
				names = append(names, test.Name)
			}
		}
	}
	if names == nil {
		names = []string{""}
	}
	var results []mutation.Result
	for _, name := range names {
		results = append(results, s.bare(b.pkg, name, status, why))
	}
	return results
}

// round runs one binary as often as it takes for each test to have a result.
type round struct {
	*suite
	job     job
	done    map[string]bool
	results []mutation.Result
	reads   []string
}

func (r *round) add(name string, result mutation.Result) {
	if !r.done[name] {
		r.done[name], r.results = true, append(r.results, result)
	}
}

// runAll lists the tests only where it must, since that runs TestMain once more.
func (r *round) runAll(ctx context.Context) error {
	if len(r.skip) == 0 {
		o, err := r.once(ctx, nil)
		if err == nil && o.Complete && o.failed && !slices.ContainsFunc(r.results, isFailure) {
			r.add(testMain, r.mainResult(r.job.pkg, o))
		}
		if err != nil || o.Complete {
			return err
		}
		if len(o.Tests) == 0 {
			r.results = r.unrun(batch{pkg: r.job.pkg}, mutation.NotRun, notStarted(o.Output.String()))
			return nil
		}
	}
	names, other, err := r.list(ctx, r.job)
	if err == nil && len(names)+len(r.results) == 0 && (other != "" || r.declaresTests()) {
		r.results = r.unrun(batch{pkg: r.job.pkg}, mutation.NotRun, notStarted(other))
	}
	return cmp.Or(err, r.runNamed(ctx, names))
}

// declaresTests reports whether the package's source has tests, which its binary must then list.
func (r *round) declaresTests() bool {
	return r.plan.Map != nil && slices.ContainsFunc(r.plan.Map.Tests, func(test wiring.Test) bool {
		return test.Unit == r.job.pkg.Path && strings.HasPrefix(test.Name, "Test")
	})
}

// runNamed runs the tests together, and after a crash the rest of them. Tests
// that shared the blame, or that keep a run from finishing any, are run alone.
func (r *round) runNamed(ctx context.Context, names []string) error {
	for _, name := range names {
		if r.skipped(r.job.pkg, name) {
			r.add(name, r.bare(r.job.pkg, name, mutation.Skipped, leftOut))
		}
	}
	for most := len(names); ; {
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return r.done[name] })
		if len(names) == 0 {
			return nil
		}
		some, before := fitting(names[:min(most, len(names))]), len(r.results)
		o, err := r.once(ctx, some)
		if err != nil {
			return err
		}
		for _, name := range some {
			if o.Complete || len(some) == 1 || len(o.Tests) == 0 {
				r.add(name, r.pick(r.job, name, o))
			}
		}
		if len(r.results) == before {
			most = 1
		}
	}
}

func fitting(names []string) []string {
	size := 0
	for i, name := range names {
		if size += len(exactly(name)) + 1; size > maxPattern && i > 0 {
			return names[:i]
		}
	}
	return names
}

// once runs the named tests, or with nil all, and keeps the results that are certain.
func (r *round) once(ctx context.Context, names []string) (outcome, error) {
	j := r.job
	for _, name := range names {
		j.run = append(j.run, exactly(name))
	}
	j.opened = r.openedFile(j.pkg)
	o, err := r.execute(ctx, j)
	r.reads = append(r.reads, r.outsideReads(j)...)
	if o.Log == nil {
		return o, err
	}
	for _, test := range o.Tests {
		cutShort := err != nil && test.Status == mutation.Crashed
		if test.Status != "" && !test.Suspect && !cutShort && (names == nil || slices.Contains(names, test.Name)) {
			result, _ := r.result(j.pkg, test)
			r.add(test.Name, result)
		}
	}
	return o, err
}
