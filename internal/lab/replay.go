package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/compare"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/wiring"
)

// This file runs the tests that a change edits or deletes, as the base has them, on the head's code.

// replay is what one language has to run again.
type replay struct {
	*study
	tests []wiring.Test
	lines []lineage
}

// lineage is a site of the base, with the head's version of it, or where that is not known every site that may be.
type lineage struct {
	old   wiring.Site
	heirs []wiring.Site
	kept  bool
}

// planReplays picks the work, and puts the base's test files aside: the criteria lay the head's over them.
// It gives the step that does the work. That spoils both trees, so it must come last.
func (l *lab) planReplays() func(context.Context) {
	var replays []replay
	for _, s := range l.studies {
		if r := s.planReplay(); len(r.tests) > 0 {
			replays = append(replays, r)
		}
	}
	if len(replays) == 0 {
		return func(context.Context) {}
	}
	files := where(l.job.Changed, l.onlyServesTests)
	kept := Tree{Dir: filepath.Join(l.job.Work, "base-tests"), Files: l.job.Base.Files}
	err := errors.Join(os.RemoveAll(kept.Dir), os.MkdirAll(kept.Dir, 0o700), lay(*l.job.Base, kept.Dir, files))
	return func(ctx context.Context) {
		l.close()
		if err == nil {
			err = errors.Join(lay(kept, l.job.Base.Dir, files), lay(kept, l.job.Head.Dir, files))
		}
		for _, r := range replays {
			if err != nil {
				r.leave("their files could not be put back: "+err.Error(), true)
			} else if failure := r.run(ctx); failure != nil || ctx.Err() != nil {
				r.leave(cmp.Or(context.Cause(ctx), failure).Error(), true)
			}
		}
	}
}

func (s *study) planReplay() replay {
	r := replay{study: s}
	if s.base == nil || s.lab.job.All || len(s.maps.NewProblems()) > 0 {
		return r
	}
	_, lost := s.maps.ChangedTests()
	lost = append(lost, s.unsettledTests()...)
	if len(lost) == 0 {
		return r
	}
	now, fresh := map[string]wiring.Site{}, []wiring.Site{}
	for _, site := range s.sound() {
		if old, had := s.maps.BaseSite(site); had {
			now[old.ID] = site
		} else {
			fresh = append(fresh, site)
		}
	}
	var units []string
	for _, old := range s.formerSites {
		site, kept := now[old.ID]
		line := lineage{old, fresh, kept}
		if kept {
			line.heirs = where([]wiring.Site{site}, s.maps.Affects)
		}
		if len(line.heirs) > 0 && anyIn(lost, old) && compare.ControlsAccess(old) {
			r.lines, units = append(r.lines, line), append(units, old.Units...)
		}
	}
	r.tests = where(lost, func(t wiring.Test) bool { return slices.Contains(units, t.Unit) })
	return r
}

// onlyServesTests reports whether a file holds tests or what they use, and lies on the way to no site.
func (l *lab) onlyServesTests(file string) bool {
	declares := func(t wiring.Test) bool { return t.File == file }
	guards := func(site wiring.Site) bool {
		return site.File == file || slices.ContainsFunc(site.Path, func(step evidence.Step) bool { return step.File == file })
	}
	serves := l.job.Policy.Tests.Holds(file)
	for _, s := range l.studies {
		if slices.ContainsFunc(s.Head.Sites, guards) {
			return false
		}
		serves = serves || slices.ContainsFunc(s.baseTests(), declares) || slices.ContainsFunc(s.Head.Tests, declares)
	}
	return serves && filepath.IsLocal(file)
}

func (r replay) leave(why string, counts bool) {
	r.Gaps = append(r.Gaps, evidence.Gap{
		What: fmt.Sprintf("whether the edited %s tests would still see their refusals as the base has them", r.Language), Why: why, Counts: counts,
	})
}

// run looks for the refusals that the change takes away together with their tests.
func (r replay) run(ctx context.Context) error {
	var before, after []wiring.Site
	seen := map[string]bool{}
	for _, line := range r.lines {
		before = append(before, line.old)
		for _, heir := range line.heirs {
			if !seen[heir.ID] {
				after, seen[heir.ID] = append(after, heir), true
			}
		}
	}
	results, failed, err := r.runOnHead(ctx, after)
	if err != nil || !slices.ContainsFunc(r.tests, func(t wiring.Test) bool { return !isSettled(results, t.ID) }) {
		return err
	}
	code := *r.Base
	code.Sites = r.formerSites
	base := &side{study: r.study, name: "base", tree: r.base.tree, code: &code}
	defer base.close()
	if err := base.open(ctx, before, testUnits(r.tests), nil); err != nil {
		return err
	}
	for _, failure := range failed {
		if loosening, found := base.explain(ctx, failure, r.lines); found {
			r.Loosened = append(r.Loosened, loosening)
		}
	}
	onBase, err := base.baseline(ctx, testIDs(r.tests))
	if err == nil {
		r.countWitnesses(onBase, results)
	}
	return err
}

// runOnHead runs the base's tests on the head's code. failed has the innermost of them that, run alone, get to one of some sites and fail.
func (r replay) runOnHead(ctx context.Context, sites []wiring.Site) (results, failed []mutation.Result, err error) {
	code := *r.Head
	code.Tests = r.Base.Tests
	mixed := &side{study: r.study, name: "head", tree: r.head.tree, code: &code}
	defer mixed.close()
	if err := mixed.open(ctx, sites, testUnits(r.tests), nil); err != nil {
		return nil, nil, err
	}
	// An old test may wait for ever for what the change has renamed.
	limited, cancel := context.WithTimeout(ctx, r.patience())
	defer cancel()
	results, _ = mixed.baseline(limited, testIDs(r.tests)) // what did not run is not settled
	suspects := where(innermostFailures(results), func(result mutation.Result) bool { return len(result.Reach) > 0 })
	for _, suspect := range suspects[:min(len(suspects), maxRechecks)] {
		if alone := mixed.alone(ctx, suspect.Test, ""); alone.Status == mutation.Failed {
			alone.Output = strings.ReplaceAll(alone.Output, r.head.tree.Dir, "")
			failed = append(failed, alone)
		}
	}
	return results, failed, nil
}

// patience is the time for the old tests: some for a start, and twice what the head's own took to build and run.
func (r replay) patience() time.Duration { return 15*time.Second + 2*r.firstRun }

func innermostFailures(results []mutation.Result) (failed []mutation.Result) {
	for _, r := range results {
		if below := innermostFailures(r.Subtests); len(below) > 0 {
			failed = append(failed, below...)
		} else if r.Status == mutation.Failed {
			failed = append(failed, r)
		}
	}
	return failed
}
