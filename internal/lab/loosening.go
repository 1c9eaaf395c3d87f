package lab

import (
	"context"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/wiring"
)

// This file tells whether a test of the base fails on the head's code for want of a refusal.

// Loosening is a test of the base that a site refused there, and that it lets in on the head's code.
type Loosening struct {
	// Site is the head's, and Was the base's name for its guard.
	Site wiring.Site
	Was  string
	// Result is the test's failure on the head's code.
	mutation.Result
	// Unsure is set where the test shows nothing on the head's code, and the change has none in its place.
	Unsure bool
}

// explain looks on the base for the site whose loss would make a test fail as it has on the head's code.
// One that no longer stops that test at all is the likelier.
func (s *side) explain(ctx context.Context, failure mutation.Result, lines []lineage) (Loosening, bool) {
	control := s.alone(ctx, failure.Test, "")
	if !hasPassed(control) {
		return Loosening{}, false
	}
	for _, stillStops := range []bool{false, true} {
		for _, line := range lines {
			reached := where(line.heirs, func(heir wiring.Site) bool { _, ok := failure.Reach[heir.ID]; return ok })
			stopping := where(reached, func(heir wiring.Site) bool { return failure.Reach[heir.ID] != mutation.Reach{} })
			// Another answer to the same callers fails a test too, and perhaps in the same words.
			reworded := slices.ContainsFunc(stopping, func(heir wiring.Site) bool { return heir.Refusal != line.old.Refusal })
			if len(reached) == 0 || reworded || stillStops != (len(stopping) > 0) || !control.Reach[line.old.ID].Refused {
				continue
			}
			if s.failsAlike(ctx, line.old.ID, control, failure) {
				alike := slices.IndexFunc(reached, func(heir wiring.Site) bool { return heir.File == line.old.File && heir.Refusal == line.old.Refusal })
				return Loosening{Site: reached[max(alike, 0)], Was: line.old.Guard, Result: failure}, true
			}
		}
	}
	return Loosening{}, false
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
