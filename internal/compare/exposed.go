package compare

import (
	"cmp"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/wiring"
)

// narrowed reports whether the change moves a site into a branch that holds its effect.
func (m *Maps) narrowed(old wiring.Site) bool {
	now, kept := m.headSites[old.ID]
	if !kept || now.Closure == old.Closure {
		return false
	}
	was, _ := spanOf(old)
	is, written := spanOf(now)
	return written && is.In == was.In && is.Depth > was.Depth &&
		slices.ContainsFunc(callsIn(m.head, now.File, is.In), func(c scope.Call) bool { return is.Holds(c) && isEffect(c, now) })
}

// workWent reports whether the change deletes the effect that a site of the base stood before.
func (m *Maps) workWent(old wiring.Site) bool {
	span, written := spanOf(old)
	if !written {
		return false
	}
	before := callsIn(m.base, old.File, span.In)
	_, was := split(before, nil, nil)
	_, is := split(callsIn(m.head, old.File, span.In), nil, nil)
	for callee := range is {
		if was[callee] == 0 {
			return false // it may do that work now
		}
	}
	return slices.ContainsFunc(before, func(c scope.Call) bool { return span.Holds(c) && isEffect(c, old) && is[c.Callee] < was[c.Callee] })
}

// branchWent reports whether the change deletes a branch whole, with a site and the effect behind it, and adds no call to its function.
func (m *Maps) branchWent(old wiring.Site) bool {
	span, written := spanOf(old)
	if !written || span.Depth == 0 || old.Effect == "" {
		return false
	}
	outside, inBranch := map[string]int{}, false
	for _, c := range callsIn(m.base, old.File, span.In) {
		if span.Holds(c) {
			inBranch = inBranch || isEffect(c, old)
		} else {
			outside[lastName(c.Callee)]++
		}
	}
	now := callsIn(m.head, old.File, span.In)
	return inBranch && len(now) > 0 && !slices.ContainsFunc(now, func(c scope.Call) bool {
		outside[lastName(c.Callee)]--
		return outside[lastName(c.Callee)] < 0
	})
}

func isEffect(c scope.Call, s wiring.Site) bool { return lastName(c.Callee) == lastName(s.Effect) }

// callsNow gives a function's calls in the head. Those of a helper that the change
// adds to its file count as made where it calls that helper.
func (m *Maps) callsNow(file, function string) []scope.Call {
	calls, before, after := callsIn(m.head, file, function), callsOf(m.base, file), callsOf(m.head, file)
	for _, outer := range slices.Clone(calls) {
		inHelper := func(c scope.Call) bool { return c.In != function && lastName(c.In) == lastName(outer.Callee) }
		if slices.ContainsFunc(before, inHelper) {
			continue
		}
		for _, inner := range after {
			if inHelper(inner) {
				calls = append(calls, scope.Call{In: function, Callee: inner.Callee, At: outer.At, Line: outer.Line})
			}
		}
	}
	return calls
}

// exposed names a call that a site of the base stood before, and that nothing
// like it stands before in the head. now holds the head's sites at its seam.
func (m *Maps) exposed(old wiring.Site, now []*wiring.Site) string {
	span, written := spanOf(old)
	if !written {
		return ""
	}
	before, after := callsIn(m.base, old.File, span.In), m.callsNow(old.File, span.In)
	if span.Depth > 0 {
		before, after = append(before, returnsIn(m.base, old.File, span.In)...), append(after, returnsIn(m.head, old.File, span.In)...)
	}
	work := slices.DeleteFunc(slices.Clone(before), func(c scope.Call) bool { return !span.Holds(c) })
	same := func(s wiring.Site) bool { return s.Guard == old.Guard && (!s.Lenient || old.Lenient) }
	alike := func(s wiring.Site) bool {
		return same(s) || m.Edits(s) && m.standsIn(s, old) || slices.ContainsFunc(now, func(inner *wiring.Site) bool {
			return same(*inner) && inside(*inner, s.Guard)
		})
	}
	if slices.ContainsFunc(now, func(s *wiring.Site) bool {
		return alike(*s) && m.standsApart(*s, old, work)
	}) {
		return ""
	}
	wasBehind, wasOpen := split(before, m.base.Sites, func(s wiring.Site) bool { return s.File == old.File && s.Guard == old.Guard })
	behind, open := split(after, m.head.Sites, func(s wiring.Site) bool { return s.File == old.File && alike(s) })
	anyWork := m.narrowed(old) || !slices.ContainsFunc(work, func(c scope.Call) bool { return isEffect(c, old) })
	var effect, other string
	for _, c := range work {
		switch {
		case behind[c.Callee] >= wasBehind[c.Callee] || open[c.Callee] <= wasOpen[c.Callee]:
		case isEffect(c, old):
			return c.Callee
		case slices.ContainsFunc(m.base.Sites, func(s wiring.Site) bool { return isEffect(c, s) }):
			effect = cmp.Or(effect, c.Callee)
		default:
			other = cmp.Or(other, c.Callee)
		}
	}
	if !anyWork {
		return ""
	}
	return cmp.Or(effect, other)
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

func callsAndReturns(m *wiring.Map, file string) []scope.Call {
	if code, ok := m.Code.(scope.Program); ok {
		return code.Calls(file)
	}
	return nil
}

func callsOf(m *wiring.Map, file string) []scope.Call {
	return slices.DeleteFunc(callsAndReturns(m, file), func(c scope.Call) bool { return c.Returns })
}

// callsTo gives a file's calls of a function, by its last name.
func callsTo(m *wiring.Map, file, function string) []scope.Call {
	return slices.DeleteFunc(callsOf(m, file), func(c scope.Call) bool { return lastName(c.Callee) != lastName(function) })
}

func returnsIn(m *wiring.Map, file, function string) []scope.Call {
	return slices.DeleteFunc(callsAndReturns(m, file), func(c scope.Call) bool { return !c.Returns || c.In != function })
}

func callsIn(m *wiring.Map, file, function string) []scope.Call {
	return slices.DeleteFunc(callsOf(m, file), func(c scope.Call) bool { return c.In != function })
}
