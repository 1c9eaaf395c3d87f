package script

import (
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
)

// handedAway counts, for each guard that is applied or in doubt, the places that give it to other code
// or put it in a table, and that are no site. How it is applied from there could not be followed.
func (a *analysis) handedAway() map[string]int {
	guards, sited := map[string][]string{}, map[*syntax.Node]bool{}
	for _, applied := range a.applied {
		guards[lastName(applied.guard.name)] = appendNew(guards[lastName(applied.guard.name)], applied.guard.name)
		for n := applied.code.Expr; n.Is(syntax.Call, syntax.Name, syntax.Attr); n = n.X {
			sited[n] = true
		}
	}
	for _, name := range a.request.Known {
		if !strings.Contains(name, ": ") {
			guards[lastName(name)] = appendNew(guards[lastName(name)], name)
		}
	}
	counts := map[string]int{}
	for _, f := range a.funcs {
		for n := range f.Body.All() {
			if n.Is(syntax.Name, syntax.Attr) && guards[n.Text] != nil && a.reachable[f] && !sited[n] && !isListing(n) && a.isLive(n) && a.isPutToUse(n) {
				for _, guard := range guards[n.Text] {
					counts[guard]++
				}
			}
		}
	}
	return counts
}

// isPutToUse tells whether a guard is given to a call, itself or in a table, and whether what holds it then is read.
// One that is no middleware must be waited for there.
func (a *analysis) isPutToUse(n *syntax.Node) bool {
	held := n
	if call := n.Parent; call.Is(syntax.Call) && call.X == n && len(a.targets[call]) == 1 {
		if a.wrapperIn(a.targets[call][0].to) != nil || call.Parent.Is(syntax.Sequence) && chain(call.Parent.Parent) == "Promise.all" {
			held = call // what a factory makes, or one of several promises
		}
	}
	if !held.Parent.Is(syntax.Call, syntax.Sequence, syntax.Pair) || held.Parent.X == held {
		return false
	}
	switch s := held.Statement(); {
	case s.Kind == syntax.Call:
		f := a.functionNamed(n)
		return !isLog(s) && (f == nil || a.wraps(f) || a.wrapperIn(f) != nil)
	case s.Kind != syntax.Assign:
		return s.Is(syntax.Await, syntax.Return)
	case s.X.Holds(n):
		return false // a pattern takes it out of a module
	case !s.X.Is(syntax.Name) || s.MemberOf() != nil || slices.ContainsFunc(a.Routes, func(r Route) bool { return r.At == s }):
		return true
	default:
		return slices.ContainsFunc(a.funcs, func(f *syntax.Func) bool {
			return a.reachable[f] && f.Body.Has(func(use *syntax.Node) bool {
				return use.Kind == syntax.Name && use.Text == s.X.Text && !isTarget(use) && !isListing(use) && !use.Parent.Is(syntax.Block)
			})
		})
	}
}
