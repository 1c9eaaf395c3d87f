package compare

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/spelling"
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
		now := m.guardNow(guard)
		lost := slices.DeleteFunc(less(m.base.Checks[guard], m.head.Checks[now]), func(check string) bool {
			return slices.ContainsFunc(m.head.Sites, func(s wiring.Site) bool {
				// The check may have become a site of its own.
				return spells(s.Guard, now, check) || s.Guard == check && partOf(s.Seam, now) && !m.isBroken(s)
			})
		})
		if len(lost) == 0 || m.gainsChecks(guard, now) {
			continue
		}
		shift, replaced := Shift{Drops: lost}, false
		for _, seam := range slices.Sorted(maps.Keys(m.after)) {
			old, had := m.before[seam][guard]
			// Each use of a library's guard may be given another function to decide for it.
			if kept, has := m.after[seam][now]; had && has && !m.ignores(old.File) && (!isLibrary(old) || slices.Contains(m.base.Names, guard) || m.Affects(kept)) {
				shift.Site, shift.Seams = atDefinition(old), append(shift.Seams, seam)
				replaced = replaced || m.gainsHelper(now) || slices.ContainsFunc(slices.Collect(maps.Keys(m.after[seam])), func(other string) bool {
					_, was := m.before[seam][other]
					return other != now && (!was && !isListed(m.base, other) || m.gainsChecks(other, other))
				})
			}
		}
		if len(shift.Seams) > 0 && !replaced && !m.ignores(shift.Site.File) && !m.Explained(shift, faults) {
			shifts = append(shifts, shift)
		}
	}
	return shifts
}

// gainsHelper reports whether a middleware asks a function that the change writes.
func (m *Maps) gainsHelper(middleware string) bool {
	return slices.ContainsFunc(m.head.Sites, func(s wiring.Site) bool {
		return partOf(s.Seam, middleware) && m.adds(s.Guard)
	})
}

// guardNow gives the head's name of a guard of the base: that of the one new
// function which has taken its place and keeps some of its checks.
func (m *Maps) guardNow(guard string) string {
	if _, kept := m.head.Checks[guard]; kept || slices.Contains(m.head.Names, guard) {
		return guard
	}
	was := m.base.Checks[guard]
	heirs := slices.DeleteFunc(m.Successors(guard), func(name string) bool {
		return slices.Contains(m.base.Names, name) || len(less(was, m.head.Checks[name])) == len(was)
	})
	if len(heirs) != 1 {
		return guard
	}
	return heirs[0]
}

var connective = regexp.MustCompile(` (and|or|&&|\|\|) `)

// gainsChecks reports whether a guard has a new reason to refuse. Old reasons
// that now count only together, as when "a or b" becomes "a and b", are none.
func (m *Maps) gainsChecks(old, now string) bool {
	was := m.base.Checks[old]
	return slices.ContainsFunc(less(m.head.Checks[now], was), func(check string) bool {
		return slices.ContainsFunc(connective.Split(check, -1), func(operand string) bool { return !quotes(was, operand) })
	})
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
	return partOf(holder(inline), guard) && strings.Contains(bare(condition(inline)), bare(check))
}

// less gives the checks that others do not hold, even with other names for their variables or a slight rewording.
func less(checks, others []string) []string {
	const slight = 3
	rest := slices.DeleteFunc(slices.Clone(others), func(other string) bool { return quotes(checks, other) })
	checks = slices.DeleteFunc(slices.Clone(checks), func(check string) bool { return quotes(others, check) })
	for _, limit := range []int{0, slight} {
		checks = slices.DeleteFunc(checks, func(check string) bool {
			i := slices.IndexFunc(rest, func(other string) bool {
				// Each "?." is a test of its own.
				return strings.Count(check, "?.") == strings.Count(other, "?.") && spelling.Distance(shape(check), shape(other)) <= limit
			})
			if i >= 0 {
				rest = slices.Delete(rest, i, i+1)
			}
			return i >= 0
		})
	}
	return checks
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
