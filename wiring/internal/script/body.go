package script

import (
	"slices"

	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
)

// isGuardBody tells whether an inline check is simply what its function, a guard with
// sites of its own, consists of. In a middleware it is a site if it has an exit to lose.
func (a *analysis) isGuardBody(c *check) bool {
	f := c.expr.In
	if c.code.Form != scriptsite.Inline {
		return false
	}
	if a.enclosingApplied(f) != nil {
		return len(c.code.Exits) == 0 || len(a.checksIn(f)) > 1
	}
	return a.standsAsGuard(f) && a.seams[f] < middleware && !isCallback(f)
}

// isCallback tells whether f is written as an argument, so that no call of it can be a site.
func isCallback(f *syntax.Func) bool {
	return f.Node != nil && f.Name == "" && f.Node.Parent.Is(syntax.Call)
}

// bodyChecks spells the checks that a guard consists of and that are no sites: its
// refusing conditions, and its calls of helpers that refuse for it.
func (a *analysis) bodyChecks(g *guard) []string {
	var found []string
	for n := range a.bodyOf(g).Deep() {
		switch {
		case n.Kind == syntax.If:
			for _, cond := range a.refusingOperands(n, g) {
				if !a.isSited(cond) {
					found = appendNew(found, cond.Brief())
				}
			}
		case n.Kind == syntax.Call && carrier(n).Parent.Is(syntax.Block) && !a.isSited(n):
			if slices.ContainsFunc(a.targets[n], func(e edge) bool { return a.guardOf(e.to).denies }) {
				found = appendNew(found, n.X.Brief())
			}
		}
	}
	return found
}

// refusingOperands gives the parts of a condition in a guard of which each is enough to refuse.
func (a *analysis) refusingOperands(gate *syntax.Node, g *guard) []*syntax.Node {
	saysNo := func(s *syntax.Node) bool {
		return s.Kind == syntax.Return && s.In == g.fn && g.strength == evident && g.allow == "true" && s.X.Is(syntax.Bool) && s.X.Text == "false"
	}
	switch {
	case reportsError(gate):
		return nil
	case a.denialAt(gate, gate.Y.List) != nil || slices.ContainsFunc(gate.Y.List, saysNo):
		return operands(gate.X, syntax.Or)
	case a.refusingSide(gate) != nil:
		return operands(gate.X, syntax.And)
	}
	return nil
}

// isSited tells whether a part of a guard is a call of another guard, or an inline check with a site.
func (a *analysis) isSited(n *syntax.Node) bool {
	return slices.ContainsFunc(a.checksIn(n.In), func(c *check) bool { return n.Holds(c.expr) && !a.isGuardBody(c) })
}
