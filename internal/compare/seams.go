package compare

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
)

// Shift is a guard that has left some seams, or come to them.
type Shift struct {
	// Site is one of the sites that went (as the base has it) or came.
	Site  wiring.Site
	Seams []string
	// Exposes names the calls that have lost the check, where the seams keep the guard elsewhere.
	Exposes []string
	// Drops names the checks that have left the body of a guard which stays.
	Drops []string
}

// coverage gives, by seam and then by guard, a site of that guard at that seam.
type coverage map[string]map[string]wiring.Site

// seamsOf gives a site's own seam, and those that it covers.
func seamsOf(s wiring.Site) []string { return append([]string{s.Seam}, s.Covers...) }

func cover(m *wiring.Map) coverage {
	c := coverage{}
	add := func(seam string) map[string]wiring.Site {
		if c[seam] == nil {
			c[seam] = map[string]wiring.Site{}
		}
		return c[seam]
	}
	for _, seam := range m.Seams {
		add(seam)
	}
	for _, s := range slices.Backward(m.Sites) {
		for _, seam := range seamsOf(s) {
			add(seam)[s.Guard] = s
		}
	}
	delete(c, "")
	return c
}

// bySeam gives every site at each seam, under the name that it is given.
func bySeam(m *wiring.Map, name func(seam string) string) map[string][]*wiring.Site {
	sites := map[string][]*wiring.Site{}
	for i, s := range m.Sites {
		for _, seam := range seamsOf(s) {
			sites[name(seam)] = append(sites[name(seam)], &m.Sites[i])
		}
	}
	return sites
}

// only gives the guards of a that b lacks.
func only(a, b map[string]wiring.Site) map[string]wiring.Site {
	rest := maps.Clone(a)
	maps.DeleteFunc(rest, func(guard string, _ wiring.Site) bool { _, both := b[guard]; return both })
	return rest
}

// partOf reports whether a name is that of the function, or of one nested in it.
func partOf(name, function string) bool { return strings.HasPrefix(name+".", function+".") }

// inside reports whether the site lies within another guard, on its way from the seam.
func inside(s wiring.Site, guard string) bool { return s.Guard != guard && leadsThrough(s, guard) }

func leadsThrough(s wiring.Site, function string) bool {
	return slices.ContainsFunc(s.Path, func(step evidence.Step) bool { return partOf(step.Name, function) })
}

// outermost drops the guards that lie within another of them.
func outermost(sites map[string]wiring.Site) []wiring.Site {
	guards := slices.Sorted(maps.Keys(sites))
	var outer []wiring.Site
	for _, name := range guards {
		if !slices.ContainsFunc(guards, func(other string) bool { return inside(sites[name], other) }) {
			outer = append(outer, sites[name])
		}
	}
	return outer
}

func (m *Maps) faulty(guard string) bool {
	return slices.ContainsFunc(m.head.Faults, func(f wiring.Fault) bool {
		return f.Guard == guard && Fault{Fault: f}.Disables()
	})
}

func (m *Maps) isBroken(s wiring.Site) bool {
	return slices.ContainsFunc(m.head.Faults, func(f wiring.Fault) bool { return Fault{Fault: f}.Disables() && slices.Contains(f.Sites, s.ID) })
}

// Activated gives the guards that the base had, and that now run at seams of the
// base where they did not. It needs the maps' Code.
func (m *Maps) Activated() []Shift {
	if len(m.base.Unjudged) > 0 {
		return nil // where the base's guards ran is not known
	}
	before, after := m.before, m.after
	var shifts []Shift
	for _, seam := range slices.Sorted(maps.Keys(after)) {
		if before[seam] == nil || len(only(before[seam], after[seam])) > 0 {
			continue
		}
		for _, s := range outermost(only(after[seam], before[seam])) {
			if slices.Contains(m.base.Names, s.Guard) && !lookUp.MatchString(lastName(s.Guard)) && !m.faulty(s.Guard) && !m.isBroken(s) && !m.askedBefore(s, seam) && !m.onlyFronts(s, seam) {
				shifts = addShift(shifts, s, seam)
			}
		}
	}
	return shifts
}

// lookUp matches a function that finds a record. It is a guard only where a caller refuses on that, so a new call of it turns nothing on.
var lookUp = regexp.MustCompile(`^([gG]et|[fF]ind)\w*(By[A-Z]|_by_)`)

// onlyFronts reports whether a seam is a middleware's own, and a site there stands for the handlers behind it.
func (m *Maps) onlyFronts(s wiring.Site, seam string) bool {
	_, written := spanOf(s)
	return s.Fronts && s.Seam == seam || !written && len(handlers(m.head, []string{seam})) == 0
}

// askedBefore reports whether a guard stands where the base had it too, though under another seam or as no site:
// within one of the base's guards, or in the seam's own body.
func (m *Maps) askedBefore(s wiring.Site, seam string) bool {
	if _, written := spanOf(s); written && m.baseSites[s.ID].ID != "" {
		return true // it only counts for more seams, as one in doubt does
	}
	if len(s.Path) < 2 {
		return false
	}
	caller := s.Path[len(s.Path)-2].Name
	_, guarded := m.before[seam][caller]
	return (guarded || caller == seam || caller == s.Seam && len(s.Covers) == 0) && wordsIn(sourceOf(m.base, caller))[lastName(s.Guard)] > 0
}

func addShift(shifts []Shift, s wiring.Site, seam string) []Shift {
	i := slices.IndexFunc(shifts, func(shift Shift) bool { return shift.Site.Guard == s.Guard })
	if i < 0 {
		return append(shifts, Shift{Site: s, Seams: []string{seam}})
	}
	shifts[i].Seams = slices.Compact(append(shifts[i].Seams, seam))
	return shifts
}

// Successors gives the guards that have come to the seams which this guard of
// the base has left.
func (m *Maps) Successors(guard string) []string {
	before, after := m.before, m.after
	var names []string
	for seam, guards := range before {
		if _, had := guards[guard]; had {
			for _, s := range outermost(only(after[seam], guards)) {
				names = append(names, s.Guard)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

var dotted = regexp.MustCompile(`[\pL\pN_$/-]+(\.[\pL\pN_$/-]+)+`)

// unqualified leaves the modules and classes out of the names of a tree's functions in a text.
func unqualified(code *wiring.Map, text string) string {
	return dotted.ReplaceAllStringFunc(text, func(name string) string {
		if _, found := slices.BinarySearch(code.Names, name); found {
			return lastName(name)
		}
		return name
	})
}
