package lab

import (
	"slices"

	"github.com/org/verify-action/internal/phrase"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/wiring"
)

// This file stands in where an old test shows nothing on the head's code. It counts a site's witnesses: the tests that see it refuse.

// isSettled reports whether an old test's run on the head's code rules out that a site now lets it in.
func isSettled(results []mutation.Result, test string) bool {
	r, _ := mutation.Find(results, test)
	return r.Status == mutation.Passed || r.Status == mutation.Failed && len(r.Reach) == 0
}

// countWitnesses notes the sites that lose more witnesses than the replay clears and the change writes anew.
func (r replay) countWitnesses(onBase, replayed []mutation.Result) {
	written, _ := r.maps.ChangedTests()
	ids := testIDs(slices.Concat(written, r.tests))
	onHead := where(r.head.first, func(result mutation.Result) bool { return slices.Contains(ids, result.Test) })
	var unrun []string
	for _, line := range r.lines {
		heirs := where(line.heirs, func(heir wiring.Site) bool { return line.kept || heir.Seam == line.old.Seam })
		if len(heirs) == 0 || slices.ContainsFunc(r.Loosened, func(l Loosening) bool { return l.Was == line.old.Guard }) {
			continue
		}
		was := witnesses(onBase, line.old)
		open := where(was, func(test string) bool { return !isSettled(replayed, test) })
		now := where(witnesses(onHead, heirs...), func(test string) bool { return slices.Contains(open, test) || !slices.Contains(was, test) })
		for _, test := range open {
			result, _ := mutation.Find(replayed, test)
			if len(now) < len(open) && !slices.Contains(now, test) {
				result.Test = test
				r.Loosened = append(r.Loosened, Loosening{Site: heirs[0], Was: line.old.Guard, Result: result, Unsure: true})
			} else if result.Status != mutation.Failed {
				unrun = append(unrun, test)
			}
		}
	}
	if len(unrun) > 0 {
		r.leave(phrase.Some(sortedSet(unrun))+" could not be run on the changed code; the change has as many tests that see those guards refuse", false)
	}
}

// witnesses gives the innermost of the tests that pass and see one of some sites refuse.
func witnesses(results []mutation.Result, sites ...wiring.Site) (tests []string) {
	for _, r := range results {
		if below := witnesses(r.Subtests, sites...); len(below) > 0 {
			tests = append(tests, below...)
		} else if hasPassed(r) && slices.ContainsFunc(sites, func(site wiring.Site) bool { return r.Reach[site.ID].Refused }) {
			tests = append(tests, r.Test)
		}
	}
	return tests
}
