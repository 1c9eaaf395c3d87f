package script

import (
	"slices"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// This file knows the predicates that a decorator of the repository turns into guarding decorators:
//
//	@permission_rule
//	def admin_only(): return user.is_admin
//
//	@admin_only
//	def wipe(): ...

// ruleAt gives the guard that a decorator is, if it names such a predicate, or nil.
func (a *analysis) ruleAt(decorator *syntax.Node) *guard {
	if decorator.Kind == syntax.Call {
		decorator = decorator.X
	}
	for _, v := range a.Values.Of(decorator) {
		if v.Kind == values.Function && v.Func.Node != nil && a.wrapperIn(v.Func) == nil && slices.ContainsFunc(v.Func.Node.List, a.makesRule) {
			g := *a.guardOf(v.Func)
			g.strength = evident
			return &g
		}
	}
	return nil
}

// makesRule tells a decorator that asks the function which it is given, denies, and gives back a decorator in its turn.
func (a *analysis) makesRule(decorator *syntax.Node) bool {
	return slices.ContainsFunc(a.Values.Callable(a.Values.Of(decorator)), func(maker values.Value) bool {
		if maker.Func.Node == nil || len(maker.Func.Params) != 1 {
			return false
		}
		asks, denies, decorates := false, false, false
		for n := range maker.Func.Body.Deep() {
			switch {
			case n.Kind == syntax.Def:
				denies = denies || a.guardOf(n.Func).denies
				decorates = decorates || len(n.Func.Params) == 1 && n.Func.Body.Has(func(inner *syntax.Node) bool { return inner.Kind == syntax.Def })
			case n.Kind == syntax.Call && a.isParam(n.X) && a.Values.Variable(n.X).Owner == maker.Func:
				asks = asks || carrier(n).Parent.Is(syntax.Assign, syntax.Not, syntax.If)
			}
		}
		return asks && denies && decorates
	})
}
