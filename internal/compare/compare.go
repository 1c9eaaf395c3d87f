// Package compare tells, from the static maps of a base and a head, what a
// change did to the guards. It does no I/O.
package compare

import (
	"slices"
	"sync"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
)

// Maps is one language's code before and after a change.
type Maps struct {
	head, base *wiring.Map
	based      bool
	ignores    func(file string) bool
	headSites  map[string]wiring.Site
	// baseSites holds the base's version of each site of the head, by the head's id.
	baseSites map[string]wiring.Site
	// before and after are by the head's name of each seam.
	before, after coverage
	// renamed gives the head's name of each seam that the change renames.
	renamed map[string]string
	// upheld remembers the answers of upholds.
	upheld map[string]bool
	// twins gives the new short name of each function that the change only renames. It needs the maps' Code.
	twins func() map[string]string
}

// New compares two maps. With a nil base, everything is new. ignores tells the
// files that the policy leaves unjudged.
func New(head, base *wiring.Map, ignores func(file string) bool) *Maps {
	based := base != nil
	if !based {
		base = &wiring.Map{}
	}
	m := &Maps{
		head: head, base: base, based: based, ignores: ignores,
		headSites: byID(head.Sites), baseSites: byID(base.Sites), before: cover(base), after: cover(head), upheld: map[string]bool{},
	}
	m.twins = sync.OnceValue(m.findTwins)
	m.followSeams()
	m.followSites()
	return m
}

func byID(sites []wiring.Site) map[string]wiring.Site {
	index := make(map[string]wiring.Site, len(sites))
	for _, s := range sites {
		index[s.ID] = s
	}
	return index
}

// BaseSite gives the base's version of a site of the head.
func (m *Maps) BaseSite(s wiring.Site) (wiring.Site, bool) {
	old, ok := m.baseSites[s.ID]
	return old, ok
}

// isNew reports whether the base has no version of a site of the head.
func (m *Maps) isNew(s wiring.Site) bool {
	_, had := m.baseSites[s.ID]
	return !had
}

// Edits reports whether the change adds the site, or edits it or its guard.
func (m *Maps) Edits(s wiring.Site) bool {
	old, ok := m.BaseSite(s)
	return !ok || old.Hash != s.Hash
}

// adds reports whether the head has a function that the base lacks.
func (m *Maps) adds(function string) bool {
	return slices.Contains(m.head.Names, function) && !slices.Contains(m.base.Names, function)
}

// AddsSeam reports whether the change adds a site with its seam, and that seam is no mere part of an older one in its file.
func (m *Maps) AddsSeam(s wiring.Site) bool {
	if !m.isNew(s) || !m.based || len(m.base.Seams) == 0 || len(s.Path) == 0 {
		return false
	}
	return !slices.ContainsFunc(seamsOf(s), func(seam string) bool { return m.before[seam] != nil }) &&
		len(callsTo(m.head, s.Path[0].File, s.Seam)) == 0
}

// Affects reports whether the change touches any code that the site rests on.
func (m *Maps) Affects(s wiring.Site) bool {
	old := m.baseSites[s.ID]
	renamed := old.ID != s.ID && (old.Guard == s.Guard || !sameCode(old.Guard, s.Guard))
	return m.Edits(s) || renamed || old.Closure != s.Closure
}

// InDoubt gives the guards that both trees are to be analysed as known for: those that have
// lost a site or what a site protects, and the conditions that appear at a seam with such a
// loss. These may have been there all along, too slight to count beside the guard. A guard
// that was renamed is given by both its names.
func (m *Maps) InDoubt() []string {
	var guards []string
	seams := map[string]bool{}
	for _, s := range m.base.Sites {
		if now, kept := m.headSites[s.ID]; !kept || s.Effect != "" && now.Effect != s.Effect {
			guards, seams[s.Seam] = append(guards, s.Guard), seams[s.Seam] || !kept
		}
	}
	for _, s := range m.head.Sites {
		if m.isNew(s) && seams[s.Seam] && condition(s.Guard) != "" {
			guards = append(guards, s.Guard)
		}
	}
	for _, f := range m.head.Faults {
		// The base may have left it unused too, while it looked less like a guard.
		if f.Rule == evidence.GuardUnwired && slices.Contains(m.base.Names, f.Guard) && m.inBase(f) < 0 {
			guards = append(guards, f.Guard)
		}
	}
	guards = slices.Compact(slices.Sorted(slices.Values(guards)))
	return slices.Compact(slices.Sorted(slices.Values(append(guards, m.heirs(guards)...))))
}

// ChangedTests gives the tests that the change adds or edits, as the head has
// them, and those that it edits or deletes, as the base has them.
func (m *Maps) ChangedTests() (head, base []wiring.Test) {
	return testsNotIn(m.head.Tests, m.base.Tests), testsNotIn(m.base.Tests, m.head.Tests)
}

// ChangedSpecs gives the subtests by which a suite differs from its version among others. whole is set where more than those differ.
func ChangedSpecs(suite wiring.Test, others []wiring.Test) (specs []wiring.Test, whole bool) {
	i := slices.IndexFunc(others, func(t wiring.Test) bool { return t.ID == suite.ID })
	if i < 0 || suite.Frame == "" || suite.Frame != others[i].Frame || suite.Hash == others[i].Hash {
		return nil, true
	}
	return testsNotIn(suite.Subtests, others[i].Subtests), false
}

func testsNotIn(tests, others []wiring.Test) []wiring.Test {
	same := map[[2]string]bool{}
	for _, t := range others {
		same[[2]string{t.ID, t.Hash}] = true
	}
	return slices.DeleteFunc(slices.Clone(tests), func(t wiring.Test) bool { return same[[2]string{t.ID, t.Hash}] })
}

// NewProblems gives the head's compile errors that the base does not have, outside ignored files.
func (m *Maps) NewProblems() []wiring.Problem {
	return slices.DeleteFunc(slices.Clone(m.head.Problems), func(p wiring.Problem) bool {
		return m.ignores(p.File) || slices.ContainsFunc(m.base.Problems, func(old wiring.Problem) bool {
			return old.File == p.File && old.Message == p.Message
		})
	})
}
