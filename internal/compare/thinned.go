package compare

import (
	"cmp"
	"maps"
	"slices"

	"github.com/org/verify-action/wiring"
)

// Thinned gives the checks that a seam has lost although it keeps their guard
// elsewhere, as in another branch, and whose work now runs without them.
// It needs the maps' Code.
func (m *Maps) Thinned() []Shift {
	if len(m.NewProblems()) > 0 {
		return nil
	}
	faults := m.Faults()
	var shifts []Shift
	exposes := map[string][]string{}
	asked, asks := bySeam(m.base, m.seamNow), bySeam(m.head, func(seam string) string { return seam })
	for _, seam := range slices.Sorted(maps.Keys(asks)) {
		demands := append(lostDemands(asked[seam], asks[seam]), loweredDemands(asked[seam], asks[seam])...)
		for _, old := range asked[seam] {
			kept, demanded := count(asks[seam], old.Guard), slices.Contains(demands, old)
			fewer := kept > 0 && kept < count(asked[seam], old.Guard)
			if !fewer && !demanded && !m.narrowed(*old) || m.ignores(old.File) || m.Explained(Shift{Site: *old, Seams: []string{seam}}, faults) {
				continue
			}
			if work := cmp.Or(m.exposed(*old, asks[seam]), thinnedRoute(old, seam, asked[seam], asks[seam]), m.unwrapped(old, asks[seam])); work != "" {
				shifts = addShift(shifts, *old, seam)
				exposes[old.Guard] = append(exposes[old.Guard], work)
			} else if demanded && !m.workWent(*old) {
				shifts = addShift(shifts, *old, seam)
			}
		}
	}
	for i, shift := range shifts {
		shifts[i].Exposes = slices.Compact(slices.Sorted(slices.Values(exposes[shift.Site.Guard])))
	}
	return shifts
}

// unwrapped gives the function that has lost a guard as its decorator, where its seam still calls it with nothing new on the way.
func (m *Maps) unwrapped(old *wiring.Site, now []*wiring.Site) string {
	if _, written := spanOf(*old); written || len(old.Path) < 3 {
		return ""
	}
	caller, function := old.Path[len(old.Path)-3].Name, old.Path[len(old.Path)-2].Name
	guarded := slices.ContainsFunc(now, func(s *wiring.Site) bool {
		return (m.isNew(*s) || s.Guard == old.Guard) && len(s.Path) > 1 && leadsThrough(*old, s.Path[len(s.Path)-2].Name)
	})
	if guarded || !slices.Contains(m.head.Names, function) || wordsIn(sourceOf(m.head, caller))[lastName(function)] == 0 {
		return ""
	}
	return function
}

// thinnedRoute gives a route that has lost a middleware and gained none, where its handler keeps that one on another route.
func thinnedRoute(old *wiring.Site, seam string, before, now []*wiring.Site) string {
	for _, route := range old.Routes[seam] {
		guards := func(sites []*wiring.Site) (names []string) {
			for _, s := range sites {
				if slices.Contains(s.Routes[seam], route) {
					names = append(names, s.Guard)
				}
			}
			return names
		}
		had, has := guards(before), guards(now)
		gained := slices.ContainsFunc(now, func(s *wiring.Site) bool { return count(before, s.Guard) == 0 }) ||
			slices.ContainsFunc(has, func(guard string) bool { return !slices.Contains(had, guard) })
		if len(has) > 0 && !slices.Contains(has, old.Guard) && !gained {
			return "the route " + route
		}
	}
	return ""
}

func count(sites []*wiring.Site, guard string) (n int) {
	for _, s := range sites {
		if s.Guard == guard {
			n++
		}
	}
	return n
}

// lostDemands gives the sites that asked more of a guard which the seam keeps, as a
// check for one role does beside a check for another. Anything new there may be their successor.
func lostDemands(before, now []*wiring.Site) []*wiring.Site {
	among := func(sites []*wiring.Site, s *wiring.Site) bool {
		return slices.ContainsFunc(sites, func(other *wiring.Site) bool { return other.Guard == s.Guard && other.Demand == s.Demand })
	}
	if len(now) >= len(before) || slices.ContainsFunc(now, func(s *wiring.Site) bool { return !among(before, s) }) {
		return nil
	}
	var lost []*wiring.Site
	for _, s := range before {
		kept := slices.DeleteFunc(slices.Clone(now), func(other *wiring.Site) bool { return other.Guard != s.Guard })
		if s.Demand != "" && len(kept) > 0 && !among(kept, s) && !slices.ContainsFunc(kept, func(other *wiring.Site) bool { return other.Demand == "" }) {
			lost = append(lost, s)
		}
	}
	return lost
}
