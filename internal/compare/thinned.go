package compare

import (
	"maps"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/wiring"
)

// Thinned gives the checks that a seam has lost although it keeps their guard
// elsewhere, as in another branch, and whose work now runs with none before it.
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
		for _, old := range asked[seam] {
			if kept := count(asks[seam], old.Guard); kept == 0 || kept >= count(asked[seam], old.Guard) || m.ignores(old.File) ||
				m.Explained(Shift{Site: *old, Seams: []string{seam}}, faults) {
				continue
			}
			if work := m.exposed(*old, asks[seam]); work != "" {
				shifts = addShift(shifts, *old, seam)
				exposes[old.Guard] = append(exposes[old.Guard], work)
			}
		}
	}
	for i, shift := range shifts {
		shifts[i].Exposes = slices.Compact(slices.Sorted(slices.Values(exposes[shift.Site.Guard])))
	}
	return shifts
}

func count(sites []*wiring.Site, guard string) (n int) {
	for _, s := range sites {
		if s.Guard == guard {
			n++
		}
	}
	return n
}

// exposed names a call that a site of the base stood before, and that nothing
// like it stands before in the head. now holds the head's sites at its seam.
func (m *Maps) exposed(old wiring.Site, now []*wiring.Site) string {
	span, written := spanOf(old)
	if !written {
		return ""
	}
	before, after := callsIn(m.base, old.File, span.In), callsIn(m.head, old.File, span.In)
	work := slices.DeleteFunc(slices.Clone(before), func(c scope.Call) bool { return !span.Holds(c) })
	alike := func(s wiring.Site) bool {
		return s.Guard == old.Guard || m.Edits(s) && m.standsIn(s, old) || slices.ContainsFunc(now, func(inner *wiring.Site) bool {
			return inner.Guard == old.Guard && inside(*inner, s.Guard)
		})
	}
	if slices.ContainsFunc(now, func(s *wiring.Site) bool { return alike(*s) && m.standsApart(*s, old, work) }) {
		return ""
	}
	wasBehind, wasOpen := split(before, m.base.Sites, func(s wiring.Site) bool { return s.File == old.File && s.Guard == old.Guard })
	behind, open := split(after, m.head.Sites, func(s wiring.Site) bool { return s.File == old.File && alike(s) })
	isEffect := func(c scope.Call) bool { return lastName(c.Callee) == lastName(old.Effect) }
	hasEffect := slices.ContainsFunc(work, isEffect)
	for _, c := range work {
		if (!hasEffect || isEffect(c)) && behind[c.Callee] < wasBehind[c.Callee] && open[c.Callee] > wasOpen[c.Callee] {
			return c.Callee
		}
	}
	return ""
}

// standsApart reports whether a site of the head may do an old site's job from outside
// that site's function: as a middleware, in a caller, in the work itself, or in a new place.
func (m *Maps) standsApart(s, old wiring.Site, work []scope.Call) bool {
	span, written := spanOf(s)
	oldSpan, _ := spanOf(old)
	if !written || m.seamNow(old.Seam) != s.Seam {
		// A handler that the seam itself calls stands before nothing else.
		calls := func(c scope.Call) bool { return lastName(c.Callee) == lastName(s.Seam) }
		return !written || slices.ContainsFunc(work, calls) || !slices.ContainsFunc(callsIn(m.head, old.File, oldSpan.In), calls)
	}
	if s.File == old.File && span.In == oldSpan.In {
		return false
	}
	was, had := m.BaseSite(s)
	behind := slices.DeleteFunc(callsIn(m.head, s.File, span.In), func(c scope.Call) bool { return !span.Holds(c) })
	return !had || passes(was, old.File, work) || passes(old, s.File, slices.DeleteFunc(callsIn(m.base, s.File, span.In), func(c scope.Call) bool {
		return !slices.ContainsFunc(behind, func(now scope.Call) bool { return now.Callee == c.Callee })
	}))
}

// passes reports whether the way to a site goes by one of these calls of a file.
func passes(s wiring.Site, file string, calls []scope.Call) bool {
	return slices.ContainsFunc(s.Path, func(step evidence.Step) bool {
		return step.File == file && slices.ContainsFunc(calls, func(c scope.Call) bool { return c.Line == step.Line })
	})
}

// split counts calls by callee: those that lie behind a chosen site, and the others.
func split(calls []scope.Call, sites []wiring.Site, chosen func(wiring.Site) bool) (behind, open map[string]int) {
	var spans []scope.Span
	for _, s := range sites {
		if chosen(s) {
			span, _ := spanOf(s)
			spans = append(spans, span)
		}
	}
	behind, open = map[string]int{}, map[string]int{}
	for _, c := range calls {
		if slices.ContainsFunc(spans, func(span scope.Span) bool { return span.Holds(c) }) {
			behind[c.Callee]++
		} else {
			open[c.Callee]++
		}
	}
	return behind, open
}

func spanOf(s wiring.Site) (scope.Span, bool) {
	if code, ok := s.Code.(scope.Site); ok {
		return code.Span()
	}
	return scope.Span{}, false
}

func callsIn(m *wiring.Map, file, function string) []scope.Call {
	code, ok := m.Code.(scope.Program)
	if !ok {
		return nil
	}
	return slices.DeleteFunc(code.Calls(file), func(c scope.Call) bool { return c.In != function })
}
