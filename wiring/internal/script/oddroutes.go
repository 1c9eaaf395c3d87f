package script

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring"
)

// leastNeighbours is how many routes it takes to show what is usual in a file.
const leastNeighbours = 3

// findOddRoutes reports the only route of a file that writes without a denial which all the others have, and has none in its place.
func (a *analysis) findOddRoutes() {
	denials := map[*syntax.Func][]*placed{}
	for _, p := range a.placed {
		if p.guard.strength == evident || p.guard.denies || denialCodes.has(p.Refusal) {
			for _, f := range append([]*syntax.Func{p.way.seam}, p.covers...) {
				denials[f] = append(denials[f], p)
			}
		}
	}
	writers := map[*syntax.Module][]*syntax.Func{}
	for i, route := range a.Routes {
		if writes(route) {
			writers[route.At.In.Module] = appendNew(writers[route.At.In.Module], a.handlers[&a.Routes[i]]...)
		}
	}
	for _, m := range a.Values.Modules {
		for _, odd := range writers[m] {
			if usual := usualGuard(odd, writers[m], denials); usual != nil && a.isOpenWork(odd) {
				a.out.Faults = append(a.out.Faults, wiring.Fault{
					Rule: evidence.GuardBypassed, Guard: usual.Guard, Seam: a.nameOf(odd), Key: a.nameOf(odd), File: odd.Module.File, Line: odd.Node.Line(), Hash: a.digests.of(odd.Node),
					Message: fmt.Sprintf("%s goes without %s, which guards all %d other routes of its file that write", a.nameOf(odd), usual.Guard, len(writers[m])-1),
					Remedy:  "Run the guard on that route too, or have an owner accept the exception.",
				})
			}
		}
	}
}

func writes(route Route) bool {
	return !route.Internal && !route.Helper && route.At.Is(syntax.Call) && vocab("post put patch delete").has(strings.ToLower(route.At.Last()))
}

// usualGuard gives a site of a guard that all of some routes have but one, if the others have every guard of that one too.
func usualGuard(odd *syntax.Func, routes []*syntax.Func, denials map[*syntax.Func][]*placed) *placed {
	others := slices.DeleteFunc(slices.Clone(routes), func(f *syntax.Func) bool { return f == odd })
	has := func(f *syntax.Func, p *placed) bool {
		return slices.ContainsFunc(denials[f], func(own *placed) bool { return own.Guard == p.Guard })
	}
	allHave := func(p *placed) bool {
		return !slices.ContainsFunc(others, func(f *syntax.Func) bool { return !has(f, p) })
	}
	if len(others) < leastNeighbours || slices.ContainsFunc(denials[odd], func(p *placed) bool { return !allHave(p) }) {
		return nil
	}
	for _, p := range denials[others[0]] {
		if !has(odd, p) && allHave(p) {
			return p
		}
	}
	return nil
}

// isOpenWork tells whether a handler does some work, is not named as one for everybody, and has no finding yet.
func (a *analysis) isOpenWork(f *syntax.Func) bool {
	return f.Node != nil && a.reachable[f] && !wordsOf(a.nameOf(f)).any(publicWords, vocab("search query preview")) &&
		f.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Call && a.weightOf(n) >= plain }) &&
		!slices.ContainsFunc(a.out.Faults, func(fault wiring.Fault) bool { return fault.Seam == a.nameOf(f) })
}
