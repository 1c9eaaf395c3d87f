package lab

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/compare"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/wiring"
)

// prove runs the tests and the mutants of the sites that the change affects. It
// leaves the head's suite open for the criteria, and the base's closed.
func (s *study) prove(ctx context.Context) {
	defer s.base.close()
	s.Retested = map[string]bool{}
	sound := s.sound()
	if !s.lab.job.All && len(s.maps.NewProblems()) > 0 {
		s.head.err = errors.New("the change does not compile")
		s.Proofs = unproven(s.judged(sound), s.head.err)
		return
	}
	var changedTests, lostTests []wiring.Test
	if !s.lab.job.All {
		changedTests, lostTests = s.maps.ChangedTests()
		s.followLostTests(ctx, sound, append(lostTests, s.unsettledTests()...))
	}
	start := time.Now()
	baseline, prover, err := s.runHead(ctx, sound, changedTests)
	s.firstRun = time.Since(start)
	sites := s.judged(sound)
	if err != nil {
		s.Proofs = unproven(sites, err)
		return
	}
	if prover == nil {
		return
	}
	red := suspects(baseline)
	base := &inquiry{study: s, red: red, lostTests: lostTests}
	s.Proofs = map[string]mutation.Proof{}
	costs := prover.Costs()
	// Each lot is settled on both sides before the next, so that what is done when the budget ends is whole.
	for queue := s.inTurn(sites, costs); len(queue) > 0; {
		lot := nextLot(ctx, queue, costs)
		queue = queue[len(lot):]
		maps.Copy(s.Proofs, s.head.prove(ctx, prover, lot, len(queue)))
		queue = slices.Concat(queue, s.discredit(sites, prover.Unsteady()))
		base.ask(ctx, lot, queue)
	}
	s.listDoubles(sites)
	unsteady := prover.Unsteady()
	for _, test := range slices.Sorted(maps.Keys(unsteady)) {
		s.setAside(test, "it "+unsteady[test])
		s.lab.seen.Unsteady = true
	}
	base.open(ctx, nil)
	for _, r := range s.stillRed(ctx, s.lessStalledBefore(ctx, s.lessRedBefore(ctx, red))) {
		s.blame(ctx, r)
	}
}

// sound gives the head's sites that lie within the job, and can refuse.
func (s *study) sound() []wiring.Site {
	broken := s.maps.SitesWith(compare.Fault.Disables)
	return where(s.Head.Sites, func(site wiring.Site) bool { return !broken[site.ID] && s.lab.job.Covers(site.File, site.Line) })
}

// discredit takes back the proofs that rest on a kill by a test which has since turned out unsteady, and gives their sites.
func (s *study) discredit(sites []wiring.Site, unsteady map[string]string) []wiring.Site {
	doubted := where(sites, func(site wiring.Site) bool {
		return slices.ContainsFunc(s.Proofs[site.ID].Mutants, func(t mutation.Tried) bool { return t.Outcome == evidence.Killed && unsteady[t.Test] != "" })
	})
	for _, site := range doubted {
		delete(s.Proofs, site.ID)
	}
	return doubted
}

// listDoubles lists the guards in whose place only test doubles refuse. That proves the site, but it
// says nothing of the guard, and so counts against a change that writes or edits it, or that brings the double.
func (s *study) listDoubles(sites []wiring.Site) {
	told := map[string]bool{}
	for _, site := range sites {
		if test := s.Proofs[site.ID].DoubledIn; test != "" && !told[site.Guard] {
			told[site.Guard] = true
			s.Gaps = append(s.Gaps, evidence.Gap{
				ID: evidence.Digest("doubled", site.Guard, site.Hash), What: site.Guard + " itself, at " + site.Seam, Counts: s.maps.Rewrites(site.Guard) || s.refusedItselfBefore(site),
				Why: "only a test double refuses there, as in " + test + ", so no test shows that the guard itself stops a request there; add one in which it does",
			})
		}
	}
}

// refusedItselfBefore reports whether a test of the base was seen to have a site's own guard refuse.
func (s *study) refusedItselfBefore(site wiring.Site) bool {
	old, _ := s.maps.BaseSite(site)
	proof := s.BaseProofs[old.ID]
	return proof.RefusedIn != "" && proof.DoubledIn == ""
}

func (s *study) judged(sites []wiring.Site) []wiring.Site {
	ids := map[string]bool{}
	for _, id := range s.Judged {
		ids[id] = true
	}
	return where(sites, func(site wiring.Site) bool { return ids[site.ID] })
}

func (s *study) retest(sites []wiring.Site, reached map[string]bool) {
	for _, site := range sites {
		if reached[site.ID] {
			s.Retested[site.ID] = true
			s.Judged = append(s.Judged, site.ID)
		}
	}
	s.Judged = sortedSet(s.Judged)
}

// followLostTests runs, on the base, the tests that the change edits or deletes:
// what they reached leaves no trace at the head.
func (s *study) followLostTests(ctx context.Context, sound []wiring.Site, lost []wiring.Test) {
	var sites []wiring.Site
	for _, site := range sound {
		if old, ok := s.maps.BaseSite(site); ok && !s.maps.Affects(site) && anyIn(lost, old) {
			sites = append(sites, old)
		}
	}
	if len(sites) == 0 {
		return
	}
	lost = where(lost, func(t wiring.Test) bool { return slices.Contains(unitsOf(sites), t.Unit) })
	var results []mutation.Result
	err := s.base.open(ctx, sites, testUnits(lost), nil)
	if err == nil {
		results, err = s.base.baseline(ctx, testIDs(lost))
	}
	reached := map[string]bool{}
	if err == nil {
		reached = s.base.prover(results).ReachedBy(ctx, changedParts(lost, s.Head.Tests, results))
	}
	// When in doubt, the site is affected.
	if err != nil || len(results) < len(testIDs(lost)) || slices.ContainsFunc(results, func(r mutation.Result) bool { return r.Status == mutation.NotRun }) {
		for _, site := range sites {
			reached[site.ID] = true
		}
	}
	s.retest(sites, reached)
}

// runHead runs the units that can reach a judged site, and those with changed
// tests, whose reach may add to the judged sites. It gives no prover when there
// is nothing to run.
func (s *study) runHead(ctx context.Context, sound []wiring.Site, changed []wiring.Test) ([]mutation.Result, *mutation.Prover, error) {
	judged := s.judged(sound)
	nearby := where(sound, func(site wiring.Site) bool { return anyIn(changed, site) })
	nearbyUnits := unitsOf(nearby)
	changed = where(changed, func(t wiring.Test) bool { return slices.Contains(nearbyUnits, t.Unit) })
	units := sortedSet(slices.Concat(unitsOf(judged), testUnits(changed), s.extraUnits, s.unitsOfRemoved()))
	sites := where(sound, func(site wiring.Site) bool { return anyIn(changed, site) || slices.Contains(s.Judged, site.ID) })
	if len(sites) == 0 && len(units) == 0 {
		return nil, nil, nil
	}
	var hunks map[string][]mutation.Lines
	if s.recordChanged {
		hunks = s.changedLines()
	}
	if err := s.head.open(ctx, sites, units, hunks); err != nil {
		s.retest(nearby, idSet(nearby))
		return nil, nil, err
	}
	baseline, err := s.head.baseline(ctx, nil)
	if err != nil {
		s.retest(nearby, idSet(nearby))
		return nil, nil, err
	}
	prover := s.head.prover(baseline).Unaware(s.olderThanSeam())
	if len(changed) > 0 {
		s.retest(nearby, prover.ReachedBy(ctx, changedParts(changed, s.baseTests(), baseline)))
	}
	if missing := where(unitsOf(s.judged(sound)), func(unit string) bool { return !slices.Contains(units, unit) }); len(missing) > 0 {
		s.extraUnits = units
		return s.runHead(ctx, sound, nil)
	}
	return baseline, prover, nil
}

// unitsOfRemoved gives the units that could reach a guard which the change
// removes: an owner who is asked about that should know if it breaks their tests.
func (s *study) unitsOfRemoved() []string {
	var removed []wiring.Site
	for _, shift := range s.maps.Removed() {
		if !shift.Site.Declared && s.lab.job.Covers(shift.Site.File, shift.Site.Line) {
			removed = append(removed, shift.Site)
		}
	}
	left := testUnits(s.Head.Tests)
	return where(unitsOf(removed), func(unit string) bool { return slices.Contains(left, unit) })
}

func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// anyIn reports whether one of the tests is in a unit that can reach the site.
func anyIn(tests []wiring.Test, site wiring.Site) bool {
	return slices.ContainsFunc(tests, func(t wiring.Test) bool { return slices.Contains(site.Units, t.Unit) })
}

func idSet(sites []wiring.Site) map[string]bool {
	ids := map[string]bool{}
	for _, site := range sites {
		ids[site.ID] = true
	}
	return ids
}

func unitsOf(sites []wiring.Site) []string {
	var units []string
	for _, site := range sites {
		units = append(units, site.Units...)
	}
	return sortedSet(units)
}

func testUnits(tests []wiring.Test) []string {
	var units []string
	for _, t := range tests {
		units = append(units, t.Unit)
	}
	return sortedSet(units)
}

func testIDs(tests []wiring.Test) []string {
	var ids []string
	for _, t := range tests {
		ids = append(ids, t.ID)
	}
	return sortedSet(ids)
}
