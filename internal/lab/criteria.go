package lab

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/org/verify-action/internal/criteria"
	"github.com/org/verify-action/internal/junit"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/wiring"
)

// CriteriaObservations is what the lab saw of the tests traced to criteria. It is
// nil if the lab did not get to them.
type CriteriaObservations = *criteria.Observations

// traceCriteria runs after the analysis and before any suite is opened. It sets
// each study's extraUnits and recordChanged.
func (l *lab) traceCriteria() {
	agenda := criteria.Read(l.job.Criteria)
	if len(agenda.Items) == 0 {
		return
	}
	if l.allIsNew() {
		l.job.Hunks = l.wholeFiles()
	}
	traced := agenda.Trace(l.declaredTests()).Units()
	for _, s := range l.studies {
		s.extraUnits = where(testUnits(s.Head.Tests), func(unit string) bool { return slices.Contains(traced, unit) })
		s.recordChanged = len(s.extraUnits) > 0
	}
}

// allIsNew reports whether the whole tree stands for the change, for want of any other.
func (l *lab) allIsNew() bool { return l.job.All && l.job.Base == nil }

func (l *lab) wholeFiles() map[string][]mutation.Lines {
	const lastLine = 1 << 30
	hunks := map[string][]mutation.Lines{}
	for _, file := range l.job.Head.Files {
		hunks[file] = []mutation.Lines{{First: 1, Last: lastLine}}
	}
	return hunks
}

func (l *lab) declaredTests() criteria.Tests {
	tests := criteria.Tests{Changed: l.job.Hunks, Files: os.DirFS(l.job.Head.Dir)}
	tests.Differing = where(l.job.Changed, func(file string) bool { return !l.job.Policy.Tests.Holds(file) })
	if l.job.Base != nil {
		tests.BaseFiles = os.DirFS(l.job.Base.Dir)
	}
	for _, s := range l.studies {
		tests.Head = append(tests.Head, s.Head.Tests...)
		if s.Base != nil && !l.allIsNew() {
			tests.Base = append(tests.Base, s.Base.Tests...)
		}
	}
	tests.Head = append(tests.Head, excludedTests(l.job.Head, tests.Head)...)
	if l.job.Base != nil {
		tests.Base = append(tests.Base, excludedTests(*l.job.Base, tests.Base)...)
	} else if l.job.Unchanged && !l.allIsNew() {
		tests.Base = slices.Clone(tests.Head)
	}
	return tests
}

// tryCriteria runs last. Each head's suite is open (or has an err), and the
// base's folder is free to be altered.
func (l *lab) tryCriteria(ctx context.Context) {
	agenda := criteria.Read(l.job.Criteria)
	if len(agenda.Items) == 0 {
		l.seen.Criteria = &criteria.Observations{}
		return
	}
	b := &benches{lab: l, tests: l.declaredTests(), byUnit: map[string]*criteria.Bench{}, errs: map[string]error{}}
	b.byUnit[excludedUnit] = &criteria.Bench{Head: excludedRunner{}}
	b.overlay = sync.OnceValue(b.layTestsOverBase)
	for _, s := range l.studies {
		b.addStudy(ctx, s)
	}
	unlisted := l.seen.Failure
	if err := b.addJUnit(ctx); err != nil {
		unlisted = err.Error()
	}
	b.addProbes()
	// Tracing reads the base's own files, so it comes before any overlay.
	tracing, untested := agenda.Trace(b.tests), b.untestedValues()
	l.progress("running the tests of the criteria")
	seen := agenda.Observe(ctx, tracing, b.bench)
	seen.Untested, seen.TestFiles, seen.Unlisted = untested, b.laid, strings.Join(strings.Fields(unlisted), " ")
	l.seen.Criteria = &seen
	for _, e := range seen.Experiments {
		l.seen.Unsteady = l.seen.Unsteady || e.Outcome().Unrun
	}
}

// benches holds the bench of each unit of tests, or why it has none.
type benches struct {
	*lab
	tests  criteria.Tests
	byUnit map[string]*criteria.Bench
	errs   map[string]error
	// overlay gives the base the head's tests, once, and laid then lists their files.
	overlay func() error
	laid    []string
}

func (b *benches) bench(unit string) (*criteria.Bench, error) {
	if bench := b.byUnit[unit]; bench != nil {
		return bench, nil
	}
	if err := b.errs[unit]; err != nil {
		return nil, err
	}
	return nil, errors.New("its tests were not built")
}

func (b *benches) addStudy(ctx context.Context, s *study) {
	bench := &criteria.Bench{Head: s.head.suite, Baseline: s.head.first, Broken: s.Failures, AmongOthers: s.head.amongOthers, Old: b.oldCode()}
	if s.base != nil {
		bench.Base = sync.OnceValues(func() (criteria.Runner, error) {
			if err := b.overlay(); err != nil {
				return nil, err
			}
			s.base.code = &wiring.Map{Tests: s.Head.Tests}
			err := s.base.open(ctx, nil, s.extraUnits, nil)
			return s.base.suite, err
		})
	}
	for _, unit := range s.extraUnits {
		if b.errs[unit] = s.head.err; s.head.suite != nil {
			b.byUnit[unit] = bench
		}
	}
}

// addJUnit runs the policy's own test command, if it has one, to learn its tests.
func (b *benches) addJUnit(ctx context.Context) error {
	config := b.job.Policy.Tests.JUnit
	if len(config.Command) == 0 {
		return nil
	}
	suite := func(dir string) *junit.Suite {
		s := &junit.Suite{Dir: dir, Env: b.env, Argv: config.Argv()}
		for _, pattern := range config.Report {
			s.Reports = append(s.Reports, string(pattern))
		}
		return s
	}
	// What such a command reads is unknown, so its results are never cached.
	b.seen.Unsteady = true
	b.progress("running tests.junit")
	head := suite(b.job.Head.Dir)
	cases, err := head.Cases(ctx)
	cases = where(cases, func(c junit.Case) bool { return !b.skips(c) })
	b.tests.Head = append(b.tests.Head, junit.Locate(cases, b.tests.Files, where(b.job.Head.Files, b.isJUnitSource))...)
	b.byUnit[junit.Unit] = &criteria.Bench{Head: head, Blind: true}
	if base := b.job.Base; base != nil {
		before := junit.Locate(cases, b.tests.BaseFiles, where(base.Files, b.isJUnitSource))
		b.tests.Base = append(b.tests.Base, where(before, func(t wiring.Test) bool { return t.File != "" })...)
		onBase := suite(base.Dir)
		b.byUnit[junit.Unit].Base = func() (criteria.Runner, error) { return onBase, b.overlay() }
	}
	return err
}
