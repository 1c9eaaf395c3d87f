package loop

import (
	"fmt"
	"slices"

	"github.com/org/verify-action/evidence"
)

// The gravity of what counts against a change, the worst first. A broken build
// hides failing tests, and those hide survivors, so mending a graver fault is a
// gain however many lesser ones it brings to light.
const (
	brokenBuild = iota
	failingTest
	unverified
	needsHuman
	unproven
	gravities
)

// faults gives the gravity of each finding and gap that counts, by its id.
func faults(r *evidence.Report) map[string]int {
	found := map[string]int{}
	for _, f := range r.Findings {
		if r.Counts(f) {
			found[f.ID] = gravity(f)
		}
	}
	for _, g := range r.NotVerified {
		if g.Counts && g.Dismissed == nil {
			found[evidence.Digest(g.What)] = unproven
		}
	}
	return found
}

func gravity(f evidence.Finding) int {
	switch {
	case f.Build:
		return brokenBuild
	case f.Rule == evidence.TestsFailed:
		return failingTest
	case f.Rule.LeadsTo() == evidence.Unverified:
		return unverified
	case f.Rule.LeadsTo() == evidence.NeedsHuman:
		return needsHuman
	}
	return unproven
}

// Fixes gives the ids of the findings that after is rid of, provided that it
// adds none as bad as the worst of them. Only such a repair may be offered.
// Both reports must be of checks that ran to their end.
func Fixes(before, after *evidence.Report) []string {
	old, now := faults(before), faults(after)
	var fixed []string
	worst := gravities
	for _, f := range before.Findings {
		grave, counted := old[f.ID]
		if _, still := now[f.ID]; counted && !still {
			fixed, worst = append(fixed, f.ID), min(worst, grave)
		}
	}
	for id, grave := range now {
		if _, had := old[id]; !had && grave <= worst {
			return nil
		}
	}
	return fixed
}

func tally(r *evidence.Report) []int {
	counts := make([]int, gravities)
	for _, grave := range faults(r) {
		counts[grave]++
	}
	return counts
}

// proofs counts the kills and the verified criteria.
func proofs(r *evidence.Report) int {
	n := len(verifiedCriteria(r))
	for _, g := range r.Guards {
		for _, s := range g.Sites {
			for _, mutant := range s.Mutants {
				if mutant.Outcome == evidence.Killed {
					n++
				}
			}
		}
	}
	return n
}

func verifiedCriteria(r *evidence.Report) map[string]bool {
	refs := map[string]bool{}
	for _, c := range r.Criteria {
		if c.Status == evidence.StatusVerified {
			refs[c.Ref()] = true
		}
	}
	return refs
}

// weigh judges the latest round by the check of its tree, and reports whether it is kept.
func (m *machine) weigh(checked *evidence.Report) bool {
	after := *checked
	after.Judge()
	round := &m.Rounds[len(m.Rounds)-1]
	describe(round, &after)
	trend := slices.Compare(tally(&after), tally(m.Report))
	gained := trend < 0 || trend == 0 && proofs(&after) > proofs(m.Report)
	switch broken := brokenCriterion(m.Report, &after); {
	case after.Stop != nil:
		round.Dropped = "its check could not be finished"
		m.halt(after.Stop.Verdict, after.Stop.Reason)
	case broken != "":
		round.Dropped = "verification got worse: it broke " + broken
	case trend > 0:
		round.Dropped = "verification got worse: " + firstAdded(m.Report, &after)
	case !gained:
		round.Dropped = m.widening()
	}
	m.Idle++
	if gained && round.Dropped == "" {
		m.Idle = 0
	}
	return round.Dropped == ""
}

func brokenCriterion(before, after *evidence.Report) string {
	verified := verifiedCriteria(before)
	for _, c := range after.Criteria {
		if c.Status == evidence.StatusFailed && verified[c.Ref()] {
			return c.Ref()
		}
	}
	return ""
}

func firstAdded(before, after *evidence.Report) string {
	old := faults(before)
	for _, f := range after.Findings {
		if _, had := old[f.ID]; !had && after.Counts(f) {
			return f.Message
		}
	}
	return "less could be verified"
}

// widening describes a latest round that more than doubles the files which the
// loop has edited, or gives "".
func (m *machine) widening() string {
	edited := map[string]bool{}
	before := 0
	for _, round := range m.Rounds {
		before = len(edited)
		for _, path := range round.Changed {
			if round.Dropped == "" {
				edited[path] = true
			}
		}
	}
	if before == 0 || len(edited) <= 2*before {
		return ""
	}
	return fmt.Sprintf("its scope widened from %d to %d files with no gain in evidence", before, len(edited))
}
