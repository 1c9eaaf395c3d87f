package lab

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/mutation"
)

// This file finds cheaply the tests that were broken before the change.

// manyRed is the number of red tests from which their unit is run whole on the base.
const manyRed = 3

// lessRedBefore sets aside the suspects that the base fails too, where a unit has so many
// that one run of it there costs less than running each again on both sides.
func (s *study) lessRedBefore(ctx context.Context, all []mutation.Result) []mutation.Result {
	if s.base == nil {
		return all
	}
	suite, can := s.base.suite.(mutation.Ensemble)
	byUnit, old := map[string][]mutation.Result{}, map[string]bool{}
	for _, r := range where(all, isRed) {
		byUnit[r.Unit] = append(byUnit[r.Unit], r)
	}
	for _, unit := range slices.Sorted(maps.Keys(byUnit)) {
		if !can || len(byUnit[unit]) < manyRed || !slices.Contains(testUnits(s.Base.Tests), unit) {
			continue
		}
		s.lab.progress("running on the base: the tests of " + unit)
		results, _ := suite.Together(ctx, unit) // an error leaves no results
		red := s.redAlike(ctx, byUnit[unit], results)
		for n, r := range red {
			if old[r.Test] = true; n < maxAlike || len(red) == maxAlike+1 {
				s.setAside(r.Test, "it is already red at the base")
			} else if n == maxAlike {
				s.Gaps = append(s.Gaps, evidence.Gap{What: fmt.Sprintf("%d more tests of %s", len(red)-n, unit), Why: "set aside: they are already red at the base"})
			}
		}
	}
	return where(all, func(r mutation.Result) bool { return !old[r.Test] })
}

// redAlike gives those of a unit's red tests that were red before, by the results of its whole run on the base. They may fail there
// only for each other's sake, and here by themselves, so each is also run alone. One such run speaks for all that fail in the same words on
// both sides, and maxRechecks runs in a row speak for the rest.
func (s *study) redAlike(ctx context.Context, red, base []mutation.Result) []mutation.Result {
	inARow, seenAlike := 0, false
	return where(red, func(r mutation.Result) bool {
		before, _ := mutation.Find(base, r.Test)
		if before.Status != r.Status || breaksCase(before, r) {
			return false
		}
		alike := s.base.complaint(before) == s.head.complaint(r)
		if alike && seenAlike || inARow == maxRechecks {
			return true
		}
		if alone, _ := s.base.suite.Run(ctx, mutation.Trial{Test: r.Test, Plain: true, Limit: rerunLimit}); !isRed(alone) { // an error leaves no status
			inARow = 0
			return false
		}
		inARow, seenAlike = inARow+1, seenAlike || alike
		return true
	})
}

// incidental matches what differs between two runs that fail alike: positions, times, addresses, ports and ids.
var incidental = regexp.MustCompile(`(:|line )\d+|\d+\.\d+|\d+ ?m?s\b|0x[[:xdigit:]]+|[[:xdigit:]-]{4,}\d[[:xdigit:]-]*`)

// complaint gives the words in which a test failed on this side.
func (s *side) complaint(r mutation.Result) string {
	return incidental.ReplaceAllString(strings.ReplaceAll(r.Output, s.tree.Dir, ""), "")
}

// lessStalledBefore sets aside the suspects that cannot start on the base either, for the same cause. Once a run of the
// original code has shown a cause there, one run of them all on the base is believed for the others.
func (s *study) lessStalledBefore(ctx context.Context, all []mutation.Result) []mutation.Result {
	if s.base == nil || s.base.suite == nil {
		return all
	}
	first, shown, runs := s.base.first, map[string]bool{}, 0
	var unasked []string
	for _, r := range all {
		if _, ran := mutation.Find(first, r.Test); !ran && r.Status == mutation.NotRun && slices.Contains(testUnits(s.Base.Tests), r.Unit) {
			unasked = append(unasked, r.Test)
		}
	}
	if len(unasked) >= manyRed {
		s.lab.progress("running on the base: the tests that cannot start")
		results, _ := s.base.suite.Baseline(ctx, unasked) // an error leaves no results
		first = slices.Concat(first, results)
	}
	return where(all, func(r mutation.Result) bool {
		if r.Status != mutation.NotRun || !slices.Contains(testUnits(s.Base.Tests), r.Unit) {
			return true
		}
		before, ran := mutation.Find(first, r.Test)
		if !ran || !shown[causeOf(r)] {
			if runs++; runs > maxRechecks {
				return true
			}
			before, _ = s.base.suite.Run(ctx, mutation.Trial{Test: r.Test, Plain: true, Limit: rerunLimit}) // an error leaves no status
		}
		if before.Status != mutation.NotRun || causeOf(before) != causeOf(r) {
			return true
		}
		shown[causeOf(r)], s.lab.seen.Unsteady = true, true
		s.setAsideRed(r)
		return false
	})
}
