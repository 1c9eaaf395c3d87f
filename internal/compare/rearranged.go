package compare

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/wiring"
)

// OwedChecks gives the base's Checks, less those of the guards that the change only rearranges or renames, and those that it writes out. It needs the maps' Code.
func (m *Maps) OwedChecks() map[string][]string {
	checks, judged := maps.Clone(m.base.Checks), map[scope.Position]bool{}
	rearranged := func(s wiring.Site) bool {
		at := scope.Position{File: s.File, Line: s.Line}
		if _, known := judged[at]; !known {
			judged[at] = m.upholdsAt(m.base, at.File, at.Line) || hasRenamedTwin(m.base, m.head, at)
		}
		return judged[at]
	}
	for _, s := range m.base.Sites {
		if checks[s.Guard] != nil && rearranged(atDefinition(s)) {
			checks[s.Guard] = m.head.Checks[s.Guard]
		}
	}
	for guard, owed := range checks {
		if m.Rewrites(guard) {
			checks[guard] = slices.DeleteFunc(slices.Clone(owed), func(check string) bool {
				return m.asksWrittenOut(guard, check) || m.cameFromHelper(guard, check)
			})
		}
	}
	return checks
}

// asksWrittenOut reports whether a check only calls a helper whose body the change puts in its place.
func (m *Maps) asksWrittenOut(guard, check string) bool {
	callee := lastName(strings.TrimSuffix(callOfName.FindString(check), "("))
	return callee != "" && !quotes(m.head.Checks[guard], check) && slices.ContainsFunc(m.base.Names, func(helper string) bool {
		return lastName(helper) == callee && m.writesOut(helper, guard)
	})
}

// cameFromHelper reports whether a check was the answer of a helper, and now stands where the guard called that.
func (m *Maps) cameFromHelper(guard, check string) bool {
	for line := range strings.Lines(sourceOf(m.base, guard)) {
		for _, call := range flatCall.FindAllStringSubmatch(line, -1) {
			answers := func(helper string) bool {
				return lastName(helper) == call[1] && strings.Contains(bare(sourceOf(m.base, helper)), "return"+bare(check))
			}
			if slices.ContainsFunc(m.base.Names, answers) && !quotes(m.head.Checks[guard], check) &&
				strings.Contains(bare(shape(sourceOf(m.head, guard))), bare(shape(strings.Replace(line, call[0], check, 1)))) {
				return true
			}
		}
	}
	return false
}

var flatCall = regexp.MustCompile(`([\pL\pN_$]+)\([^()]*\)`)

// hasRenamedTwin reports whether a line of a tree lies in a function that the other tree uses too, under another name and with the same text.
func hasRenamedTwin(tree, other *wiring.Map, at scope.Position) bool {
	function, found := outermostAround(tree, at.File, at.Line)
	return found && twinOf(function, tree, other) != ""
}

func twinOf(function string, tree, other *wiring.Map) string {
	own := minorsOf(tree).Functions[function]
	for _, name := range slices.Sorted(maps.Keys(minorsOf(other).Functions)) {
		if now := minorsOf(other).Functions[name]; name != function && now.File == own.File && now.Source == strings.Replace(own.Source, lastName(function), lastName(name), 1) {
			return name
		}
	}
	return ""
}

func (m *Maps) findTwins() map[string]string {
	twins := map[string]string{}
	for _, function := range slices.Sorted(maps.Keys(minorsOf(m.base).Functions)) {
		if _, kept := minorsOf(m.head).Functions[function]; kept {
			continue
		}
		twin := twinOf(function, m.base, m.head)
		if _, had := minorsOf(m.base).Functions[twin]; twin != "" && !had {
			twins[lastName(function)] = lastName(twin)
		}
	}
	return twins
}

// wasRearranged reports whether a check of the base has no heir only because the way to it is written anew.
func (m *Maps) wasRearranged(s wiring.Site) bool {
	_, written := spanOf(s)
	return (written || condition(s.Guard) != "") && m.upholdsWay(m.base, s.Path) &&
		!slices.ContainsFunc(m.head.Sites, func(now wiring.Site) bool { return m.baseSites[now.ID].ID == s.ID })
}

// onlyRearranged reports whether a way round a check lies in a function that decides as it did, and does not rest on a default that has been flipped.
func (m *Maps) onlyRearranged(f wiring.Fault) bool {
	byDefault := func(other wiring.Fault) bool {
		return other.Guard == f.Guard && strings.HasSuffix(other.Key, " by default")
	}
	flipped := byDefault(f) && m.inBase(f) < 0 && !slices.ContainsFunc(m.base.Faults, byDefault)
	return len(f.Sites) > 0 && !flipped && (m.upholdsAt(m.head, f.File, f.Line) || m.upholdsWay(m.head, f.Path) || m.onlyRenames(f))
}

// onlyRenames reports whether a fault lies in a function that takes the place of one with the same text.
func (m *Maps) onlyRenames(f wiring.Fault) bool {
	function, _ := outermostAround(m.head, f.File, f.Line)
	_, had := minorsOf(m.base).Functions[function]
	return !had && len(minorsOf(m.base).Functions) == len(minorsOf(m.head).Functions) && hasRenamedTwin(m.head, m.base, scope.Position{File: f.File, Line: f.Line})
}

// leavesAlone reports whether the change at most rearranges a fault's guard, and does not edit the function that the fault lies in.
func (m *Maps) leavesAlone(f wiring.Fault) bool {
	outer, ok := outermostAround(m.head, f.File, f.Line)
	rearranged := func(id string) bool {
		at := atDefinition(m.headSites[id])
		return at.Guard == f.Guard && m.upholdsAt(m.head, at.File, at.Line)
	}
	return (!m.Rewrites(f.Guard) || slices.ContainsFunc(f.Sites, rearranged)) && (!ok || minorsOf(m.base).Functions[outer].Source == minorsOf(m.head).Functions[outer].Source)
}

// functionsAround names the functions that hold a line of an edited file, from the innermost out.
func functionsAround(tree *wiring.Map, file string, line int) (names []string) {
	functions := minorsOf(tree).Functions
	for name, r := range functions {
		if within(r, file, line) && len(r.Logic) > 0 {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(len(functions[a].Source)-len(functions[b].Source), cmp.Compare(a, b))
	})
	return names
}

func innermostAround(tree *wiring.Map, file string, line int) (name string, found bool) {
	if names := functionsAround(tree, file, line); len(names) > 0 {
		return names[0], true
	}
	return "", false
}

func outermostAround(tree *wiring.Map, file string, line int) (name string, found bool) {
	if names := functionsAround(tree, file, line); len(names) > 0 {
		return names[len(names)-1], true
	}
	return "", false
}
