// Package compare tells, from the static maps of a base and a head, what a
// change did to the guards. It does no I/O.
package compare

import (
	"regexp"
	"slices"
	"strings"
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

// Fault is a fault of the head that is to be reported.
type Fault struct {
	wiring.Fault
	// New is false when the base has it too, in code that the change leaves alone.
	New bool
}

// Faults gives the head's faults, less the bypasses that are probably meant.
func (m *Maps) Faults() []Fault {
	var faults []Fault
	for _, f := range m.head.Faults {
		// Where no rule was applied to the base, only its sites can tell what is new.
		unjudged := slices.Contains(m.base.Unjudged, f.File) || len(f.Sites) == 0 && len(m.base.Unjudged) > 0 && !f.Introduced
		i := m.inBase(f)
		edited := slices.ContainsFunc(f.Sites, func(id string) bool {
			// An unwired guard shares its helpers with guards that run, and an edit of those says nothing of it.
			return m.Edits(m.headSites[id]) && (f.Rule != evidence.GuardUnwired || m.headSites[id].Guard == f.Guard)
		})
		introduced := i < 0 && (!unjudged || len(f.Sites) == 0 && !m.wasIdle(f) || slices.ContainsFunc(f.Sites, func(id string) bool { return m.Affects(m.headSites[id]) }))
		if f.Rule == evidence.GuardBypassed && !f.Declared && !m.bypassCounts(f, introduced && (!unjudged || edited), edited) {
			continue
		}
		faults = append(faults, Fault{f, introduced || edited || i >= 0 && m.base.Faults[i].Hash != f.Hash})
	}
	return faults
}

// wasIdle reports whether the base had an unwired guard's function too, and no site of it.
func (m *Maps) wasIdle(f wiring.Fault) bool {
	return f.Rule == evidence.GuardUnwired && slices.Contains(m.base.Names, f.Guard) &&
		!slices.ContainsFunc(m.base.Sites, func(s wiring.Site) bool { return leadsThrough(s, f.Guard) })
}

// inBase gives the index of the base's version of a fault, or -1.
func (m *Maps) inBase(f wiring.Fault) int {
	return slices.IndexFunc(m.base.Faults, func(old wiring.Fault) bool {
		return old.Rule == f.Rule && (m.sameGuard(old.Guard, f.Guard) || f.Rule == evidence.GuardBypassed && (m.nowHolds(f.Guard, old.Guard) || m.isOwnWay(old, f))) && m.sameSeam(old, f) &&
			(sameKey(old.Key, f.Key) || m.moved(old, f) || old.Seam != f.Seam && f.Rule != evidence.GuardBypassed && old.Hash == f.Hash)
	})
}

// isOwnWay reports whether a setting that took a guard round its helper now takes it round its own checks.
func (m *Maps) isOwnWay(old, now wiring.Fault) bool {
	return !old.OnRequest && !now.OnRequest && sameKey(old.Key, now.Key) && strings.HasPrefix(old.Message, now.Guard+" ") && strings.HasPrefix(now.Message, now.Guard+" ")
}

// emptiness gives one spelling to the tests of whether a text or a list is empty.
var emptiness = strings.NewReplacer("len ", "", " <= 0", " == 0", " < 1", " == 0", ` == ""`, " == 0", " > 0", " ! = 0", " >= 1", " ! = 0", ` ! = ""`, " ! = 0")

// sameKey reports whether a fault's key is what it was, or has only ceased to hold by default.
func sameKey(old, now string) bool {
	old, now = emptiness.Replace(old), emptiness.Replace(now)
	return sameCode(old, now) || sameCode(old, now+" by default")
}

// Undoubted gives the head's faults, less those that the base has too and that an analysis with no
// known guards did not find. That a guard is in doubt elsewhere is no reason to raise those.
func (m *Maps) Undoubted(discovered []wiring.Fault) []wiring.Fault {
	return slices.DeleteFunc(slices.Clone(m.head.Faults), func(f wiring.Fault) bool {
		same := func(other wiring.Fault) bool {
			return other.Rule == f.Rule && other.File == f.File && other.Line == f.Line
		}
		return !f.Declared && !slices.ContainsFunc(discovered, same) && m.inBase(f) >= 0
	})
}

// moved reports whether a bypass has only gone into another function, such as a helper or a
// transaction's callback, or with its function into another module or class.
func (m *Maps) moved(old, now wiring.Fault) bool {
	alike := plain(unqualified(m.base, old.Message)) == plain(unqualified(m.head, now.Message))
	if function, _, _ := strings.Cut(now.Message, " "); !now.OnRequest && (m.adds(function) || m.adds(now.Guard) || m.turnsOnItem(now)) {
		// A new helper may know the same setting by a shorter path, and a new loop the same record by another name.
		alike = alike || setting(old.Message) != "" && setting(old.Message) == setting(now.Message)
	}
	return now.Rule == evidence.GuardBypassed && alike && !slices.ContainsFunc(m.head.Faults, func(f wiring.Fault) bool {
		return f.Rule == old.Rule && f.Guard == old.Guard && f.Key == old.Key
	})
}

var loopVariable = regexp.MustCompile(`\bfor \(?(?:const |let |_, )?(\w+) (?:in|of|:= range) `)

// turnsOnItem reports whether a way round a check reads the item of a loop in the check's function.
func (m *Maps) turnsOnItem(way wiring.Fault) bool {
	return len(way.Path) > 1 && slices.ContainsFunc(loopVariable.FindAllStringSubmatch(sourceOf(m.head, way.Path[len(way.Path)-2].Name), -1), func(loop []string) bool {
		return slices.Contains(holderOfField.FindAllString(way.Message, -1), loop[1]+".")
	})
}

var holderOfField = regexp.MustCompile(`[\pL_$][\pL\pN_$]*(\([^()]*\))?\.`)

// setting gives the condition in a bypass's message, without the holders of its fields.
func setting(message string) string {
	_, when, _ := strings.Cut(message, " when ")
	if quoted, first := strings.CutPrefix(message, "when `"); first {
		when, _, _ = strings.Cut(quoted, "`, ")
	}
	return strings.ToLower(holderOfField.ReplaceAllString(when, ""))
}

// sameSeam reports whether two faults share a seam. A fault within a guard names only the first of many.
func (m *Maps) sameSeam(old, now wiring.Fault) bool {
	return m.seamNow(old.Seam) == now.Seam || slices.ContainsFunc(now.Sites, func(id string) bool {
		was, had := m.baseSites[id]
		return had && slices.Contains(old.Sites, was.ID)
	})
}

// bypassCounts decides for a discovered guard: the change must have opened a way
// round a guard that was there, or have touched a site that a request can get round.
func (m *Maps) bypassCounts(f wiring.Fault, introduced, edited bool) bool {
	if !m.based {
		return false
	}
	wasThere := slices.ContainsFunc(m.base.Sites, func(old wiring.Site) bool {
		return len(f.Sites) == 0 && old.Guard == f.Guard || slices.ContainsFunc(f.Sites, func(id string) bool {
			return m.baseSites[id].ID == old.ID || m.seamNow(old.Seam) == m.headSites[id].Seam && m.sameGuard(old.Guard, f.Guard)
		})
	})
	return introduced && (wasThere || f.Introduced) || edited && f.OnRequest
}

// Disables reports whether the fault keeps its sites from ever refusing, so that
// there is nothing to prove. A guard with a way round it still can.
func (f Fault) Disables() bool { return f.Rule != evidence.GuardBypassed }

// SitesWith gives the ids of the sites that have a chosen fault.
func (m *Maps) SitesWith(chosen func(Fault) bool) map[string]bool {
	ids := map[string]bool{}
	for _, f := range m.Faults() {
		for _, id := range f.Sites {
			ids[id] = ids[id] || chosen(f)
		}
	}
	return ids
}
