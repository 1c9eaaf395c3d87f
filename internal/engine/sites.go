package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/compare"
	"github.com/org/verify-action/internal/phrase"
	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/wiring"
)

// guard gives the report's entry for a guard, and adds it if need be.
func (k *check) guard(name string, declared bool) *evidence.Guard {
	i := slices.IndexFunc(k.report.Guards, func(g evidence.Guard) bool { return g.Name == name })
	if i < 0 {
		i, k.report.Guards = len(k.report.Guards), append(k.report.Guards, evidence.Guard{Name: name})
	}
	g := &k.report.Guards[i]
	g.Declared = g.Declared || declared
	return g
}

// reportSites lists the judged sites with what the tests showed of them. It reports whether they left one unproven.
func (s *study) reportSites() (wanting bool) {
	disabled := s.maps.SitesWith(compare.Fault.Disables)
	broken := s.maps.SitesWith(func(f compare.Fault) bool { return f.Disables() || f.New || s.job.All })
	judged := map[string]bool{}
	for _, id := range s.Judged {
		judged[id] = true
	}
	var weak, bypassed weaknesses
	unproven := map[string]bool{}
	for _, site := range s.Head.Sites {
		if !judged[site.ID] {
			continue
		}
		entry := evidence.Site{
			File: site.File, Line: site.Line, Seam: site.Seam, Effect: site.Effect, Path: site.Path,
			Status: evidence.SiteInconclusive,
		}
		if s.Proofs[site.ID].ReachedBy == "" {
			entry.Unknown = site.Unsure
		}
		if !disabled[site.ID] && !s.job.Static {
			proof := s.Proofs[site.ID]
			ids := s.reportProof(site, proof, &entry)
			wanting = wanting || entry.Status != evidence.SiteProven
			if rule := weakness(entry.Status); rule != "" {
				since := s.ageOf(site, proof)
				into := map[bool]*weaknesses{false: &weak, true: &bypassed}[broken[site.ID]]
				into.add(rule, since, site, proof, ids)
				unproven[site.Guard] = unproven[site.Guard] || since != older
			}
		}
		if broken[site.ID] {
			entry.Status = evidence.SiteBroken
		}
		g := s.guard(site.Guard, site.Declared)
		g.Sites = append(g.Sites, entry)
	}
	for _, w := range weak {
		s.addFinding(w.finding())
	}
	// A bypassed site has its finding. Accepting that must not pass it off as proven.
	for _, w := range bypassed {
		f := w.finding()
		s.addGap(evidence.Gap{
			ID: evidence.Digest("gap", f.ID, f.Hash), What: f.Guard + ", where it is not bypassed", File: f.File, Line: f.Line,
			Why: f.Message + "; " + f.Remedy, Counts: f.New || s.job.All,
		})
	}
	for guard, isNew := range s.faulty {
		unproven[guard] = unproven[guard] || isNew
	}
	s.reportPresenceTests(unproven)
	return wanting
}

// reportProof fills in the entry, and gives the ids of the evidence behind it.
func (s *study) reportProof(site wiring.Site, proof mutation.Proof, entry *evidence.Site) []string {
	reproduce := proc.Quote("verify", "check", "--all", "--site", fmt.Sprintf("%s:%d", site.File, site.Line))
	ids := []string{s.addEvidence(evidence.Evidence{
		Kind: evidence.CallPath, Claim: site.Seam + " leads to " + site.Guard, File: site.File, Line: site.Line,
		Command: "verify guards", Reproduce: "verify guards",
	})}
	for _, m := range proof.Mutants {
		entry.Mutants = append(entry.Mutants, m.Mutant)
		if m.Test != "" {
			ids = append(ids, s.addEvidence(evidence.Evidence{
				Kind: evidence.MutantRun, File: site.File, Line: site.Line,
				Claim: fmt.Sprintf("the %s mutant of %s at %s: %s (%s)", m.Kind, site.Guard, site.Seam, m.Outcome, m.Test),
				Test:  m.Test, Command: m.Command, Reproduce: reproduce, Output: m.Output,
			}))
		}
	}
	if proof.Status != "" {
		entry.Status = proof.Status
	}
	if entry.Status == evidence.SiteInconclusive {
		if proof.Why == "" {
			proof.Why = "its tests did not run"
		}
		s.addGap(evidence.Gap{
			ID: evidence.Digest("gap", site.ID, site.Hash), What: site.Guard + " at " + site.Seam,
			Why: proof.Why, File: site.File, Line: site.Line, Counts: true,
		})
	}
	return ids
}

func weakness(status evidence.SiteStatus) evidence.Rule {
	return map[evidence.SiteStatus]evidence.Rule{
		evidence.SiteWeak: evidence.MutantSurvived, evidence.SiteUnreached: evidence.GuardUnreached,
	}[status]
}

// ageOf tells whether the site's weakness is the change's doing.
func (s *study) ageOf(site wiring.Site, proof mutation.Proof) age {
	if s.job.Unchanged {
		return older
	}
	if s.job.All || s.maps.Edits(site) {
		return introduced
	}
	was, _ := s.maps.BaseSite(site)
	old := s.BaseProofs[was.ID]
	before := survivors(old)
	survivesAnew := func(kind evidence.MutantKind) bool { return !slices.Contains(before, kind) }
	switch {
	case old.Status == "" || old.Status == evidence.SiteInconclusive:
		return undated
	case old.Status == evidence.SiteUnreached,
		old.Status == evidence.SiteWeak && proof.Status == evidence.SiteWeak && !slices.ContainsFunc(survivors(proof), survivesAnew):
		return older
	}
	return introduced
}

func survivors(proof mutation.Proof) []evidence.MutantKind {
	var kinds []evidence.MutantKind
	for _, m := range proof.Mutants {
		if m.Outcome == evidence.Survived {
			kinds = append(kinds, m.Kind)
		}
	}
	return kinds
}

// reportPresenceTests names the tests that only look for an unproven guard in
// source text. unproven says, by guard, whether its finding is new.
func (s *study) reportPresenceTests(unproven map[string]bool) {
	changed, _ := s.maps.ChangedTests()
	for _, test := range s.Head.Tests {
		edited := slices.ContainsFunc(changed, func(t wiring.Test) bool { return t.ID == test.ID })
		s.reportPresenceTest(test, edited, unproven)
		for _, sub := range test.Subtests {
			s.reportPresenceTest(sub, false, unproven)
		}
	}
}

func (s *study) reportPresenceTest(test wiring.Test, isNew bool, unproven map[string]bool) {
	var guards []string
	for _, guard := range test.Inspects {
		if guardIsNew, ok := unproven[guard]; ok {
			guards, isNew = append(guards, guard), isNew || guardIsNew
		}
	}
	if len(guards) == 0 || s.Policy.Ignores(test.File) {
		return
	}
	s.addFinding(evidence.Finding{
		ID: evidence.Digest(string(evidence.PresenceOnlyTest), test.ID), Hash: test.Hash,
		Rule: evidence.PresenceOnlyTest, File: test.File, Line: test.Line, New: isNew, Guard: guards[0],
		Message: fmt.Sprintf("%s looks for %s in source text, so it passes whether or not the guard runs", test.Name, phrase.Some(guards)),
		Remedy:  "replace it with a test that calls the seam with input that " + strings.Join(guards, " or ") + " refuses, and asserts the refusal",
	})
}
