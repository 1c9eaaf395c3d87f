package lab

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/compare"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/wiring"
)

// This file runs the tests that a change edits or deletes, as the base has them, on the head's code.

// Loosening is a test of the base that a site refused there, and that it lets in on the head's code.
type Loosening struct {
	// Site is the head's.
	Site wiring.Site
	// Result is the test's failure on the head's code.
	mutation.Result
}

// replay looks for the refusals that a change takes away together with their tests.
func (s *study) replay(ctx context.Context, sound []wiring.Site, lost []wiring.Test) {
	var sites, before []wiring.Site
	for _, site := range sound {
		if old, ok := s.maps.BaseSite(site); ok && s.maps.Affects(site) && anyIn(lost, old) && compare.ControlsAccess(old) {
			sites, before = append(sites, site), append(before, old)
		}
	}
	units := unitsOf(before)
	lost = where(lost, func(t wiring.Test) bool { return slices.Contains(units, t.Unit) })
	failed := s.failOnHead(ctx, sites, lost)
	defer s.base.close()
	if len(failed) == 0 || s.base.open(ctx, before, testUnits(lost), nil) != nil {
		return
	}
	for _, now := range failed {
		control := s.base.alone(ctx, now.Test, "")
		for i, site := range sites {
			if old := before[i].ID; letsIn(now, site.ID) && hasPassed(control) && control.Reach[old].Refused && s.base.failsAlike(ctx, old, control, now) {
				s.Loosened = append(s.Loosened, Loosening{site, now})
				break
			}
		}
	}
}

// letsIn reports whether a test gets to a site, and is never stopped there.
func letsIn(r mutation.Result, site string) bool {
	reach, reached := r.Reach[site]
	return reached && reach == mutation.Reach{}
}

// failOnHead gives the innermost of the base's tests that, run alone on the head's code, get past one of its sites and fail.
func (s *study) failOnHead(ctx context.Context, sites []wiring.Site, tests []wiring.Test) (failed []mutation.Result) {
	if len(tests) == 0 {
		return nil
	}
	restore, err := s.layOldTests()
	code := *s.Head
	code.Tests = s.Base.Tests
	mixed := &side{study: s, name: "head", tree: s.head.tree, code: &code}
	defer func() {
		if mixed.close(); errors.Join(err, restore()) != nil {
			s.lab.fail(errors.New("the base's tests could not be laid over the scratch copy of the head, or taken off it"))
		}
	}()
	if err != nil || mixed.open(ctx, sites, testUnits(tests), nil) != nil {
		return nil
	}
	results, _ := mixed.baseline(ctx, testIDs(tests)) // what did not run has not failed
	suspects := where(innermostFailures(results), func(r mutation.Result) bool {
		return slices.ContainsFunc(sites, func(site wiring.Site) bool { _, reached := r.Reach[site.ID]; return reached })
	})
	for _, r := range suspects[:min(len(suspects), maxRechecks)] {
		if alone := mixed.alone(ctx, r.Test, ""); alone.Status == mutation.Failed {
			alone.Output = strings.ReplaceAll(alone.Output, s.head.tree.Dir, "")
			failed = append(failed, alone)
		}
	}
	return failed
}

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

// layOldTests gives the head's folder the base's test files, until restore is called.
func (s *study) layOldTests() (restore func() error, err error) {
	job := s.lab.job
	files := where(job.Changed, func(file string) bool {
		declares := func(t wiring.Test) bool { return t.File == file }
		guards := func(site wiring.Site) bool {
			return site.File == file || slices.ContainsFunc(site.Path, func(step evidence.Step) bool { return step.File == file })
		}
		info, absent := os.Lstat(filepath.Join(job.Head.Dir, file))
		return filepath.IsLocal(file) && (absent != nil || info.Mode().IsRegular()) && !slices.ContainsFunc(s.Head.Sites, guards) &&
			(job.Policy.Tests.Holds(file) || slices.ContainsFunc(s.Base.Tests, declares) || slices.ContainsFunc(s.Head.Tests, declares))
	})
	kept := Tree{Dir: filepath.Join(job.Work, "head-tests"), Files: job.Head.Files}
	if err := errors.Join(os.RemoveAll(kept.Dir), os.MkdirAll(kept.Dir, 0o700), lay(job.Head, kept.Dir, files)); err != nil {
		return func() error { return nil }, err
	}
	return func() error { return lay(kept, job.Head.Dir, files) }, lay(*job.Base, job.Head.Dir, files)
}

// alone runs one test, under a mutant if one is named. An error leaves no status.
func (s *side) alone(ctx context.Context, test, mutant string) mutation.Result {
	r, _ := s.suite.Run(ctx, mutation.Trial{Test: test, Mutant: mutant, Limit: tryLimit})
	return r
}

// failsAlike reports whether a test fails on this side, once a site has lost its guard, just as it has failed elsewhere.
// If not, it may have stopped there for any other edit, before it came to its refusal. control is its run with the guard.
func (s *side) failsAlike(ctx context.Context, site string, control, failure mutation.Result) bool {
	// Either run may log what the other does not.
	anyway := s.complaints(control)
	covers := func(a, b []string) bool {
		return !slices.ContainsFunc(b, func(line string) bool { return !slices.Contains(a, line) && !slices.Contains(anyway, line) })
	}
	return slices.ContainsFunc(s.suite.Mutants(), func(m mutation.Mutant) bool {
		if m.Site != site || m.NotViable != "" || m.Kind != evidence.Dead && m.Kind != evidence.Ignored {
			return false
		}
		without := s.alone(ctx, failure.Test, m.ID)
		here, there := s.complaints(without), s.complaints(failure)
		return without.Status == mutation.Failed && (covers(here, there) || covers(there, here))
	})
}

// complaints gives the lines of a complaint. Go's keep their places in the test, since it prints no source.
func (s *side) complaints(r mutation.Result) []string {
	r.Output = strings.ReplaceAll(r.Output, "_test.go:", "_test.go#")
	return strings.Split(s.complaint(r), "\n")
}
