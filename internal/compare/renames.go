package compare

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/wiring"
)

// followSeams pairs the seams that went with those that came, by ever weaker
// signs, so that renaming a handler neither hides the loss of its guard nor makes
// its old gaps new.
func (m *Maps) followSeams() {
	m.renamed = map[string]string{}
	m.followTitles()
	went, came := missing(m.before, m.after), missing(m.after, m.before)
	pair := func(alike func(old, now string) bool) {
		for _, old := range slices.Clone(went) {
			now := spelling.Nearest(old, slices.DeleteFunc(slices.Clone(came), func(now string) bool { return !alike(old, now) }))
			if i := slices.Index(came, now); i >= 0 {
				m.renamed[old], m.before[now] = now, m.before[old]
				went, came = slices.DeleteFunc(went, func(s string) bool { return s == old }), slices.Delete(came, i, i+1)
			}
		}
	}
	pair(func(old, now string) bool {
		return ownName(old) == ownName(now) && shareSite(m.before[old], m.after[now])
	})
	pair(func(old, now string) bool {
		return strings.EqualFold(ownName(old), ownName(now)) || becameOption(old, now)
	})
	pair(func(old, now string) bool {
		return len(went) == len(came) && len(m.before[old]) > 0 && slices.Equal(hashesOf(m.before[old]), hashesOf(m.after[now]))
	})
	pair(func(old, now string) bool { return resembles(old, now) && shareSite(m.before[old], m.after[now]) })
	pair(func(old, now string) bool { return shareSite(m.before[old], m.after[now]) && len(went) == len(came) })
	// A middleware's own seam comes and goes with it, and is paired with no handler.
	went, came = handlers(m.base, went), handlers(m.head, came)
	pair(resembles)
	pair(func(old, now string) bool { return len(went) == 1 && len(came) == 1 && moduleOf(old) == moduleOf(now) })
}

// moduleOf gives the package or the module with which a seam's name starts, or "" for one that is named by its route.
func moduleOf(seam string) string {
	if module, _, qualified := strings.Cut(seam, "."); qualified && !strings.Contains(module, " ") {
		return module
	}
	return ""
}

// followTitles pairs the seams that bear the same title, whichever others have their names now.
func (m *Maps) followTitles() {
	was, is := byTitle(m.base), byTitle(m.head)
	before := maps.Clone(m.before)
	for title, now := range is {
		if old := m.base.Titles[now]; old != "" && old != title && (is[old] != "" || was[title] != "") {
			delete(m.before, now)
		}
	}
	for title, old := range was {
		if now := is[title]; now != "" && now != old {
			m.renamed[old], m.before[now] = now, before[old]
			if m.after[old] == nil {
				delete(m.before, old)
			}
		}
	}
}

// byTitle gives the seam of each title that only one bears.
func byTitle(code *wiring.Map) map[string]string {
	seams, bearers := map[string]string{}, tally(slices.Collect(maps.Values(code.Titles)))
	for seam, title := range code.Titles {
		if bearers[title] == 1 {
			seams[title] = seam
		}
	}
	return seams
}

func handlers(code *wiring.Map, seams []string) []string {
	return slices.DeleteFunc(seams, func(seam string) bool {
		return slices.ContainsFunc(code.Sites, func(s wiring.Site) bool { return partOf(seam, s.Guard) })
	})
}

func missing(from, in coverage) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(from)), func(seam string) bool { return in[seam] != nil })
}

func lastName(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// ownName is lastName, but gives a route's "handler" option the name of the function that declares it.
func ownName(name string) string {
	if strings.Count(name, ".") < 2 {
		return lastName(name)
	}
	return lastName(strings.TrimSuffix(name, ".handler"))
}

// becameOption reports whether a function such as logoutHandler has become the "handler" option in one such as logoutRoute.
func becameOption(old, now string) bool {
	return ownName(now) != lastName(now) && strings.TrimSuffix(lastName(old), "Handler") == strings.TrimSuffix(ownName(now), "Route")
}

// resembles reports whether one name holds the other, or few edits lead there.
func resembles(a, b string) bool {
	a, b = strings.ToLower(ownName(a)), strings.ToLower(ownName(b))
	short := min(len(a), len(b))
	return short > 3 && (strings.Contains(a, b) || strings.Contains(b, a)) || 3*spelling.Distance(a, b) <= short
}

func hashesOf(sites map[string]wiring.Site) []string {
	var hashes []string
	for _, s := range sites {
		hashes = append(hashes, s.Hash)
	}
	slices.Sort(hashes)
	return hashes
}

func shareSite(a, b map[string]wiring.Site) bool {
	for _, old := range a {
		for _, now := range b {
			if old.Hash == now.Hash {
				return true
			}
		}
	}
	return false
}

// seamNow gives the head's name of a seam of the base.
func (m *Maps) seamNow(seam string) string { return cmp.Or(m.renamed[seam], seam) }

// followSites finds the base's version of each site whose id has changed with
// the names around it, while its code and its seam are the same.
func (m *Maps) followSites() {
	lost := slices.DeleteFunc(slices.Clone(m.base.Sites), func(s wiring.Site) bool { _, kept := m.headSites[s.ID]; return kept })
	for _, s := range m.head.Sites {
		if !m.isNew(s) {
			continue
		}
		if i := slices.IndexFunc(lost, func(old wiring.Site) bool { return old.Hash == s.Hash && m.standsAlike(old, s) }); i >= 0 {
			m.baseSites[s.ID] = lost[i]
			lost = slices.Delete(lost, i, i+1)
		}
	}
}

// standsAlike reports whether two sites have the same seam or, as a middleware that another function now applies, share a handler.
func (m *Maps) standsAlike(old, now wiring.Site) bool {
	return m.seamNow(old.Seam) == now.Seam || (old.Fronts || now.Fronts) && slices.ContainsFunc(seamsOf(old), func(seam string) bool {
		return slices.Contains(seamsOf(now), m.seamNow(seam))
	})
}

// sameGuard reports whether a guard of the head may be this one of the base: it
// has its name, or is new while the other has gone.
func (m *Maps) sameGuard(old, now string) bool {
	uses := func(code *wiring.Map, guard string) bool {
		return slices.ContainsFunc(code.Sites, func(s wiring.Site) bool { return s.Guard == guard })
	}
	return old == now || uses(m.base, old) && !uses(m.head, old) && uses(m.head, now) && !uses(m.base, now)
}

// nowHolds reports whether a guard is a function that the change adds, and has taken a guard of the base into its body.
func (m *Maps) nowHolds(guard, old string) bool {
	return !slices.Contains(m.base.Names, guard) && slices.ContainsFunc(m.head.Sites, func(s wiring.Site) bool { return s.Guard == old && inside(s, guard) })
}
