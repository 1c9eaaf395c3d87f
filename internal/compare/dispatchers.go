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
	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/wiring"
)

// This file looks at the project's own code that leads to guards: its dispatchers, routers and chains of middleware.

// shortcut finds a dispatcher that has come to make by itself the change which one of its handlers only makes behind a denial.
func (r revision) shortcut() (wiring.Fault, bool) {
	if r.was.Source == "" || r.was.Source == r.is.Source || r.gainsNearby() {
		return wiring.Fault{}, false
	}
	if slices.ContainsFunc(r.is.Conditions, func(test string) bool { return spelling.AboutAccess(test) && !slices.Contains(r.was.Conditions, test) }) {
		return wiring.Fault{}, false // the new branch may be for those who have a right
	}
	had := callsWithin(r.base, r.was)
	for _, call := range callsWithin(r.head, r.is) {
		same := func(callee string) bool { return logic.SameMethod(callee, call.Callee) }
		if slices.ContainsFunc(had, func(old scope.Call) bool { return same(old.Callee) }) {
			continue
		}
		// The same store may well be given another entry, but hardly be wiped for another reason.
		repeats := func(e scope.Errand) bool {
			return same(e.Callee) && (destroys.MatchString(e.Callee) || strings.Contains(bare(r.is.Source), bare(call.Callee+strings.TrimPrefix(e.Text, e.Callee))))
		}
		if site, found := r.keptBelow(repeats); found {
			return wiring.Fault{
				Rule: evidence.GuardBypassed, Guard: site.Guard, Key: "shortcut " + call.Callee, File: r.is.File, Line: call.Line,
				Message: fmt.Sprintf("%s now calls `%s` itself, which its handler only does behind %s", r.name(), call.Callee, site.Guard),
				Remedy:  "leave that to the handler, or have an owner accept it",
			}, true
		}
	}
	return wiring.Fault{}, false
}

var destroys = regexp.MustCompile(`(?i)(^|\.)(delete|remove|destroy|purge|drop|wipe)\w*$`)

func callsWithin(code *wiring.Map, function scope.Refuser) []scope.Call {
	return slices.DeleteFunc(callsOf(code, function.File), func(c scope.Call) bool { return !within(function, function.File, c.Line) })
}

// keptBelow finds an old denial that keeps a change back in another function, to which this one dispatches.
func (r revision) keptBelow(chosen func(scope.Errand) bool) (wiring.Site, bool) {
	outlines := outlinesOf(r.head)
	for _, function := range slices.Sorted(maps.Keys(outlines)) {
		for _, c := range outlines[function].Checks {
			keeps := slices.ContainsFunc(c.Behind, func(e scope.Errand) bool { return e.Changes && chosen(e) })
			for _, id := range c.Sites {
				if site := r.headSites[id]; c.Denies && keeps && site.Seam == r.name() && !r.isNew(site) && !within(r.is, site.File, site.Line) {
					return site, true
				}
			}
		}
	}
	return wiring.Site{}, false
}

var (
	// choice matches a condition on what a caller sends or on the environment.
	choice = regexp.MustCompile(`(\bif\b|&&|\band\b).*(\b(r|req|request|c|ctx)\.((?i:headers?|cookies?|query|args|URL\.Query)\b|(?i:url|url\.path|path) *[!=]==? *["']/)|` +
		`\bos\.(?i:getenv|environ)\b|\bprocess\.env\b)`)
	// turning matches code that leaves, dispatches or picks among middleware.
	turning = regexp.MustCompile(`\b(return|continue|break)\b|\b(ServeHTTP|next|filter|slice|splice|shift)\(`)
)

// choicesIn counts the conditions of that kind in a function that change its course, on their own line or in the block below it.
func choicesIn(source string) (count int) {
	lines := strings.Split(source, "\n")
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	for i, line := range lines {
		end := i + 1
		for end < len(lines) && indent(lines[end]) > indent(line) {
			end++
		}
		if choice.MatchString(line) && slices.ContainsFunc(lines[i:end], turning.MatchString) {
			count++
		}
	}
	return count
}

// Rerouted gives the middleware whose router or chain has come to decide by a request's own words, or by the environment.
// No test need take that way, and whether the middleware lies on it is not known. It needs the maps' Code.
func (m *Maps) Rerouted() []Shift {
	var shifts []Shift
	for _, s := range m.head.Sites {
		old, had := m.BaseSite(s)
		if had && !m.ignores(s.File) && m.Affects(s) && slices.ContainsFunc(s.Appliers, func(function string) bool {
			return slices.Contains(old.Appliers, function) && choicesIn(sourceOf(m.head, function)) > choicesIn(sourceOf(m.base, function))
		}) {
			shifts = addShift(shifts, s, s.Seam)
		}
	}
	return Distinct(shifts)
}
