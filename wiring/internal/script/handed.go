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

// isPutToUse tells whether a value is given to a call, itself or in a table, and whether what holds it then is read.
func (a *analysis) isPutToUse(n *syntax.Node) bool {
	held := n
	if n.Parent.Is(syntax.Call) && n.Parent.X == n && len(a.targets[n.Parent]) == 1 && a.wrapperIn(a.targets[n.Parent][0].to) != nil {
		held = n.Parent // what a factory makes
	}
	if !held.Parent.Is(syntax.Call, syntax.Sequence, syntax.Pair) || held.Parent.X == held {
		return false
	}
	s := held.Statement()
	if s.Kind != syntax.Assign || !s.X.Is(syntax.Name) {
		return s.Is(syntax.Call, syntax.Return) && !isLog(s)
	}
	return slices.ContainsFunc(a.funcs, func(f *syntax.Func) bool {
		return a.reachable[f] && f.Body.Has(func(use *syntax.Node) bool {
			return use.Kind == syntax.Name && use.Text == s.X.Text && !isTarget(use) && !isListing(use) && !use.Parent.Is(syntax.Block)
		})
	})
}
