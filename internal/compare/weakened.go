package compare

import (
	"maps"
	"slices"

	"github.com/org/verify-action/wiring"
)

// Weakened gives the guards that keep their sites but lose checks from their
// bodies, where nothing comes to them or their seams that may do those checks' job.
func (m *Maps) Weakened() []Shift {
	if len(m.NewProblems()) > 0 {
		return nil
	}
	var shifts []Shift
	faulty := m.newlyFaulty()
	for _, guard := range slices.Sorted(maps.Keys(m.base.Checks)) {
		lost := less(m.base.Checks[guard], m.head.Checks[guard])
		if faulty[guard] || m.gainsChecks(guard) || len(lost) == 0 {
			continue
		}
		shift, replaced := Shift{Drops: lost}, false
		for _, seam := range slices.Sorted(maps.Keys(m.after)) {
			old, had := m.before[seam][guard]
			if _, has := m.after[seam][guard]; had && has && !m.ignores(old.File) {
				shift.Site, shift.Seams = atDefinition(old), append(shift.Seams, seam)
				replaced = replaced || len(only(m.after[seam], m.before[seam])) > 0 ||
					slices.ContainsFunc(slices.Collect(maps.Keys(m.after[seam])), m.gainsChecks)
			}
		}
		if len(shift.Seams) > 0 && !replaced && !m.ignores(shift.Site.File) {
			shifts = append(shifts, shift)
		}
	}
	return shifts
}

func (m *Maps) gainsChecks(guard string) bool {
	return len(less(m.head.Checks[guard], m.base.Checks[guard])) > 0
}

func less(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(some, s) })
}

// atDefinition gives a site the position of its guard, where the tree holds that.
func atDefinition(s wiring.Site) wiring.Site {
	if n := len(s.Path); n > 0 && s.Path[n-1].File != "" {
		s.File, s.Line = s.Path[n-1].File, s.Path[n-1].Line
	}
	return s
}
