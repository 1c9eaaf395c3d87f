package compare

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/logic"
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/wiring"
)

// This file looks at the project's own code that leads to guards: its dispatchers, routers and chains of middleware.

// shortcut finds a dispatcher that has come to make by itself the change which one of its handlers only makes behind a denial.
func (r revision) shortcut() (wiring.Fault, bool) {
	if r.was.Source == "" || r.was.Source == r.is.Source || r.mayReplace() {
		return wiring.Fault{}, false
	}
	had := callsWithin(r.base, r.was)
	for _, call := range callsWithin(r.head, r.is) {
		same := func(callee string) bool { return logic.SameMethod(callee, call.Callee) }
		if slices.ContainsFunc(had, func(old scope.Call) bool { return same(old.Callee) }) {
			continue
		}
		if site, found := r.keptBelow(same); found {
			return wiring.Fault{
				Rule: evidence.GuardBypassed, Guard: site.Guard, Key: "shortcut " + call.Callee, File: r.is.File, Line: call.Line,
				Message: fmt.Sprintf("%s now calls `%s` itself, which its handler only does behind %s", r.name(), call.Callee, site.Guard),
				Remedy:  "leave that to the handler, or have an owner accept it",
			}, true
		}
	}
	return wiring.Fault{}, false
}

func callsWithin(code *wiring.Map, function scope.Refuser) []scope.Call {
	return slices.DeleteFunc(callsOf(code, function.File), func(c scope.Call) bool { return !within(function, function.File, c.Line) })
}

// keptBelow finds an old denial that keeps a change back in another function, to which this one dispatches.
func (r revision) keptBelow(isCallee func(string) bool) (wiring.Site, bool) {
	outlines := outlinesOf(r.head)
	for _, function := range slices.Sorted(maps.Keys(outlines)) {
		for _, c := range outlines[function].Checks {
			keeps := slices.ContainsFunc(c.Behind, func(e scope.Errand) bool { return e.Changes && isCallee(e.Callee) })
			for _, id := range c.Sites {
				if site := r.headSites[id]; c.Denies && keeps && site.Seam == r.name() && !r.isNew(site) && !within(r.is, site.File, site.Line) {
					return site, true
				}
			}
		}
	}
	return wiring.Site{}, false
}

// choice matches a condition on what a caller sends or on the environment, from the place where it is read.
var choice = regexp.MustCompile(`(?m)(?:\bif\b|&&|\band\b).*?(\b(?:r|req|request|c|ctx)\.(?:(?i:headers?|cookies?|query|args|URL\.Query)\b|(?i:url|url\.path|path) *[!=]==? *["']/)|` +
	`\bos\.(?i:getenv|environ)\b|\bprocess\.env\b)`)

// Rerouted gives the middleware whose router or chain has come to decide by a request's own words, or by the environment.
// No test need take that way, and whether the middleware lies on it is not known. It needs the maps' Code.
func (m *Maps) Rerouted() []Shift {
	choices := func(code *wiring.Map, function string) wording {
		var found []string
		for _, match := range choice.FindAllStringSubmatch(sourceOf(code, function), -1) {
			found = append(found, strings.ToLower(match[1]))
		}
		return tally(found)
	}
	var shifts []Shift
	for _, s := range m.head.Sites {
		old, had := m.BaseSite(s)
		if had && !m.ignores(s.File) && m.Affects(s) && slices.ContainsFunc(s.Appliers, func(function string) bool {
			return slices.Contains(old.Appliers, function) && !choices(m.base, function).holds(choices(m.head, function))
		}) {
			shifts = addShift(shifts, s, s.Seam)
		}
	}
	return Distinct(shifts)
}
