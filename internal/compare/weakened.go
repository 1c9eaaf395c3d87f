package compare

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/wiring"
)

// Weakened gives the guards that keep their sites but lose checks from their
// bodies, where nothing comes to them or their seams that may do those checks' job.
func (m *Maps) Weakened() []Shift {
	if len(m.NewProblems()) > 0 {
		return nil
	}
	var shifts []Shift
	faults := m.Faults()
	for _, guard := range slices.Sorted(maps.Keys(m.base.Checks)) {
		lost := slices.DeleteFunc(less(m.base.Checks[guard], m.head.Checks[guard]), func(check string) bool {
			return slices.ContainsFunc(m.head.Sites, func(s wiring.Site) bool { return spells(s.Guard, guard, check) })
		})
		if m.gainsChecks(guard) || len(lost) == 0 {
			continue
		}
		shift, replaced := Shift{Drops: lost}, false
		for _, seam := range slices.Sorted(maps.Keys(m.after)) {
			old, had := m.before[seam][guard]
			if _, has := m.after[seam][guard]; had && has && !m.ignores(old.File) {
				shift.Site, shift.Seams = atDefinition(old), append(shift.Seams, seam)
				replaced = replaced || slices.ContainsFunc(slices.Collect(maps.Keys(m.after[seam])), func(other string) bool {
					_, was := m.before[seam][other]
					return !was && !isListed(m.base, other) || m.gainsChecks(other)
				})
			}
		}
		if len(shift.Seams) > 0 && !replaced && !m.ignores(shift.Site.File) && !m.Explained(shift, faults) {
			shifts = append(shifts, shift)
		}
	}
	return shifts
}

func (m *Maps) gainsChecks(guard string) bool {
	return len(less(m.head.Checks[guard], m.base.Checks[guard])) > 0
}

// isListed reports whether an inline guard is among the Checks of the guard that holds it.
// A guard's only condition may be a site, and one of several not.
func isListed(code *wiring.Map, inline string) bool {
	for guard, checks := range code.Checks {
		if slices.ContainsFunc(checks, func(check string) bool { return spells(inline, guard, check) }) {
			return true
		}
	}
	return false
}

// spells reports whether an inline guard is this check in the body of a guard.
func spells(inline, guard, check string) bool {
	holder, text, _ := strings.Cut(inline, ": ")
	return partOf(holder, guard) && strings.Contains(text, check)
}

// less gives the checks that others do not hold, even with other names for their variables.
func less(checks, others []string) []string {
	shapes := map[string]int{}
	for _, other := range others {
		if !slices.Contains(checks, other) {
			shapes[shape(other)]++
		}
	}
	return slices.DeleteFunc(slices.Clone(checks), func(check string) bool {
		if slices.Contains(others, check) {
			return true
		}
		shapes[shape(check)]--
		return shapes[shape(check)] >= 0
	})
}

var tokens = regexp.MustCompile(`"[^"]*"|'[^']*'|\.?[\pL_$][\pL\pN_$]*\(?`)

// shape blanks the variables of a check, and keeps its texts, fields and calls.
func shape(check string) string {
	return tokens.ReplaceAllStringFunc(check, func(token string) string {
		if strings.ContainsAny(token, `"'.(`) {
			return token
		}
		return "_"
	})
}

// atDefinition gives a site the position of its guard, where the tree holds that.
func atDefinition(s wiring.Site) wiring.Site {
	if n := len(s.Path); n > 0 && s.Path[n-1].File != "" {
		s.File, s.Line = s.Path[n-1].File, s.Path[n-1].Line
	}
	return s
}
