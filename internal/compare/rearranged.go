package compare

import (
	"maps"
	"slices"

	"github.com/org/verify-action/internal/logic"
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/wiring"
)

// OwedChecks gives the base's Checks, less those of the guards that the change only rearranges. It needs the maps' Code.
func (m *Maps) OwedChecks() map[string][]string {
	checks := maps.Clone(m.base.Checks)
	for _, s := range m.base.Sites {
		if at := atDefinition(s); checks[s.Guard] != nil && m.rearranges(m.base, at.File, at.Line) {
			checks[s.Guard] = m.head.Checks[s.Guard]
		}
	}
	return checks
}

// wasRearranged reports whether a site of the base has no heir only because its function is written in another way.
func (m *Maps) wasRearranged(s wiring.Site) bool {
	return m.rearranges(m.base, s.File, s.Line) && !slices.ContainsFunc(m.head.Sites, func(now wiring.Site) bool { return m.baseSites[now.ID].ID == s.ID })
}

// rearranges reports whether a line of a tree lies in a function that the change edits, and that decides just as it did, as do all within it.
func (m *Maps) rearranges(tree *wiring.Map, file string, line int) bool {
	outer, ok := functionAround(tree, file, line)
	before, after := minorsOf(m.base).Functions, minorsOf(m.head).Functions
	if !ok || before[outer].Source == after[outer].Source {
		return false
	}
	for _, functions := range []map[string]scope.Refuser{before, after} {
		for name, r := range functions {
			within := r.File == file && functions[outer].First <= r.First && r.Last <= functions[outer].Last && len(r.Logic) > 0
			if within && !slices.EqualFunc(before[name].Logic, after[name].Logic, logic.Same) {
				return false
			}
		}
	}
	return true
}

// leavesAlone reports whether the change edits neither a fault's guard nor the function that the fault lies in.
func (m *Maps) leavesAlone(f wiring.Fault) bool {
	outer, ok := functionAround(m.head, f.File, f.Line)
	return !m.Rewrites(f.Guard) && (!ok || minorsOf(m.base).Functions[outer].Source == minorsOf(m.head).Functions[outer].Source)
}

// functionAround names the outermost function that holds a line of an edited file.
func functionAround(tree *wiring.Map, file string, line int) (name string, found bool) {
	functions := minorsOf(tree).Functions
	for _, other := range slices.Sorted(maps.Keys(functions)) {
		r := functions[other]
		if r.File == file && r.First <= line && line <= r.Last && len(r.Logic) > 0 && (!found || len(r.Source) > len(functions[name].Source)) {
			name, found = other, true
		}
	}
	return name, found
}
