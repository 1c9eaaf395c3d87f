package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/compare"
	"github.com/org/verify-action/internal/lab"
	"github.com/org/verify-action/internal/phrase"
	"github.com/org/verify-action/wiring"
)

func removalFinding(shift compare.Shift) evidence.Finding {
	guarded, what, remedy := phrase.Some(shift.Seams), shift.Site.Guard, "put the guard back, or have an owner accept its removal"
	if len(shift.Exposes) > 0 {
		guarded = phrase.Some(shift.Exposes) + " at " + guarded
	}
	if len(shift.Drops) > 0 {
		what, remedy = "the check of "+phrase.Some(shift.Drops)+" in "+what, "put the check back, or have an owner accept its removal"
	} else if shift.Site.Demand != "" {
		what += " for " + shift.Site.Demand
	}
	message := fmt.Sprintf("the base guards %s with %s; after the change that refusal is gone, and no other takes its place", guarded, what)
	f := shiftFinding(evidence.GuardRemoved, shift, message, remedy)
	// One guard can be lost in each of three ways, and an owner accepts each by itself.
	if len(shift.Exposes) > 0 {
		f.ID = evidence.Digest(f.ID, "call")
	} else if len(shift.Drops) > 0 {
		f.ID = evidence.Digest(f.ID, "body")
	}
	return f
}

// within reports whether the base reached the guard only by way of a removed one.
func (s *study) within(guard string, losses []compare.Shift) bool {
	removed := func(step evidence.Step) bool {
		return slices.ContainsFunc(losses, func(loss compare.Shift) bool { return loss.Site.Guard == step.Name })
	}
	return len(losses) > 0 && slices.ContainsFunc(s.Base.Sites, func(site wiring.Site) bool {
		return site.Guard == guard && slices.ContainsFunc(site.Path, removed)
	})
}

func shiftFinding(rule evidence.Rule, shift compare.Shift, message, remedy string) evidence.Finding {
	site, seams := shift.Site, strings.Join(slices.Concat(shift.Seams, shift.Exposes, shift.Drops), " ")
	return evidence.Finding{
		ID: evidence.Digest(string(rule), site.Guard), Hash: evidence.Digest(site.Hash, seams),
		Rule: rule, File: site.File, Line: site.Line, New: true, Message: message, Remedy: remedy,
		Guard: site.Guard, Seam: shift.Seams[0], Path: site.Path,
	}
}

// reportLoosened reports, once for each guard, the refusals that the change takes away together with their tests.
// A static finding, which says how it does so, is the more specific.
func (s *study) reportLoosened() {
	byGuard := map[string][]lab.Loosening{}
	for _, l := range s.Loosened {
		if !slices.ContainsFunc(s.report.Findings, func(f evidence.Finding) bool { return f.New && concerns(f, l) }) {
			byGuard[l.Site.Guard] = append(byGuard[l.Site.Guard], l)
		}
	}
	for _, guard := range slices.Sorted(maps.Keys(byGuard)) {
		var tests, seams, runs []string
		claim, outcome := " fails on this code as it does on the base without the guard", "run as it was, it is now let in"
		remedy := "restore the refusal and its test, or have an owner accept that this caller gets in, or that only the test's set-up is out of date"
		if byGuard[guard][0].Unsure {
			claim, outcome = " does not pass on this code", "as it was, it does not pass on this code, and no test of a refusal takes its place"
			remedy = "keep that test, adapted to the new code, or have an owner accept that this refusal is no longer tested"
		}
		for _, l := range byGuard[guard] {
			tests, seams = append(tests, l.Test), append(seams, l.Site.Seam)
			runs = append(runs, s.addEvidence(evidence.Evidence{
				Kind: evidence.TestRun, File: l.Site.File, Line: l.Site.Line, Test: l.Test, Command: l.Command, Reproduce: "verify check", Output: l.Output,
				Claim: "with the base's test files, " + l.Test + claim,
			}))
		}
		shift := compare.Shift{Site: byGuard[guard][0].Site, Seams: slices.Compact(slices.Sorted(slices.Values(seams)))}
		f := shiftFinding(evidence.GuardLoosened, shift,
			fmt.Sprintf("the change edits or deletes %s, which saw %s refuse at %s; %s", phrase.Some(tests), guard, phrase.Some(shift.Seams), outcome), remedy)
		f.Hash, f.Evidence = evidence.Digest(append(tests, f.Hash)...), runs
		s.addFinding(f)
	}
}

// concerns reports whether a finding is about a loosened guard, by either of its names, or about a check in the same function.
func concerns(f evidence.Finding, l lab.Loosening) bool {
	names := []string{l.Site.Guard, l.Was}
	if way := l.Site.Path; len(way) > 1 {
		names = append(names, way[len(way)-2].Name)
	}
	return slices.ContainsFunc(names, func(name string) bool {
		return f.Guard == name || strings.HasPrefix(f.Guard, name+": ") || strings.HasPrefix(f.Guard, name+".")
	})
}

func (s *study) reportActivated() {
	for _, shift := range s.Activated {
		if s.job.Covers(shift.Site.File, shift.Site.Line) {
			s.addFinding(shiftFinding(evidence.GuardActivated, shift,
				fmt.Sprintf("%s now runs at %s, where it did not before", shift.Site.Guard, phrase.Some(shift.Seams)),
				"check that the callers there can pass it"))
		}
	}
}

// reportHidden lists the guards that the change moves to where they are not judged.
func (s *study) reportHidden() {
	for _, shift := range s.maps.Hidden() {
		site := shift.Site
		s.addGap(evidence.Gap{
			ID: evidence.Digest("hidden", site.Guard, site.Hash), What: site.Guard + " at " + phrase.Some(shift.Seams), File: site.File, Line: site.Line,
			Why: "the change moves it into " + site.File + ", which the policy ignores", Counts: true,
		})
	}
}
