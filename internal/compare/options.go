package compare

import (
	"slices"

	"github.com/org/verify-action/wiring"
)

// Unopted gives the uses of a guard that stay, and whose options no longer turn on one of
// its denials, where nothing else comes to the seam. It needs the maps' Code.
func (m *Maps) Unopted() []Shift {
	if len(m.NewProblems()) > 0 {
		return nil
	}
	var shifts []Shift
	asked, asks := bySeam(m.base, m.seamNow), bySeam(m.head, func(seam string) string { return seam })
	for _, now := range m.head.Sites {
		old, had := m.BaseSite(now)
		lost := less(old.Opted, now.Opted)
		if !had || len(lost) == 0 || m.ignores(now.File) || sourceOf(m.base, old.Guard) != sourceOf(m.head, now.Guard) {
			continue
		}
		replaced := len(less(now.Opted, old.Opted)) > 0 || slices.ContainsFunc(asks[now.Seam], func(s *wiring.Site) bool {
			return count(asked[now.Seam], s.Guard) < count(asks[now.Seam], s.Guard) || s.Guard == now.Guard && len(less(lost, s.Opted)) == 0
		})
		if !replaced {
			shifts = addShift(shifts, now, now.Seam)
			i := slices.IndexFunc(shifts, func(s Shift) bool { return s.Site.Guard == now.Guard })
			shifts[i].Drops = slices.Compact(slices.Sorted(slices.Values(append(shifts[i].Drops, lost...))))
		}
	}
	return shifts
}

// optedInto reports whether a lost inline guard's condition is now part of a denial that a new option turns on.
func optedInto(lost wiring.Site, before, now map[string]wiring.Site) bool {
	for guard, s := range now {
		for _, denies := range less(s.Opted, before[guard].Opted) {
			if text := condition(lost.Guard); text != "" && wordsIn(denies).holds(wordsIn(text)) {
				return true
			}
		}
	}
	return false
}
