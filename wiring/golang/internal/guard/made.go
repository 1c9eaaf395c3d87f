package guard

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
	"github.com/org/verify-action/wiring/golang/internal/route"
)

// judgeMade reports a handler that a function makes anew for a second route of one router, from the same arguments,
// where that route has no middleware of the first, or lacks one about rights and adds none.
func (a *analysis) judgeMade() {
	fronts := map[*graph.Call][]*route.Use{}
	var guarded []*graph.Call
	made := map[*graph.Call]*graph.Func{}
	for _, u := range a.uses {
		for _, r := range slices.Concat(u.Routes, a.lateRoutes(u)) {
			if r.Handler.Parent == nil || !u.In.Live {
				continue
			}
			for _, call := range r.Handler.Parent.Callers {
				beside := call.In == u.In && u.In.Above(u.Expr) == u.In.Above(call.Expr)
				if beside || holds(u.Expr, call.Expr) || r.Call != nil && holds(r.Call.Expr, call.Expr) {
					if fronts[call] == nil {
						guarded = append(guarded, call)
					}
					fronts[call], made[call] = append(fronts[call], u), r.Handler
				}
			}
		}
	}
	for _, strict := range guarded {
		handler := made[strict]
		if slices.ContainsFunc(a.In(handler), func(c *check.Check) bool { return c.Rank == lexicon.Strong || c.Mark.Grade == body.Denies }) {
			continue
		}
		for _, lax := range handler.Parent.Callers {
			if !a.offersAgain(lax, strict, fronts[lax]) || len(missingFrom(fronts[strict], fronts[lax])) > 0 {
				continue
			}
			for _, u := range missingFrom(fronts[lax], fronts[strict]) {
				if len(a.byWhat[u]) > 0 && !blind(u.Name) && (len(fronts[lax]) == 0 || a.asksRight(u)) {
					a.reportRoute(way{seam: handler}, u.Name, handler.Name, &graph.Ref{In: lax.In, Expr: lax.Expr})
				}
			}
		}
	}
}

// missingFrom gives the uses of others whose middleware a route's own lack.
func missingFrom(own, others []*route.Use) []*route.Use {
	return slices.DeleteFunc(slices.Clone(others), func(u *route.Use) bool {
		return slices.ContainsFunc(own, func(kept *route.Use) bool { return kept.Name == u.Name })
	})
}

// offersAgain reports whether a call makes the same handler as another, and gives it, with no more than its
// middleware, to the same router of a library, for a path that is not public.
func (a *analysis) offersAgain(lax, strict *graph.Call, fronts []*route.Use) bool {
	outer, ok := lax.In.Above(lax.Expr).(*ast.CallExpr)
	for ok && slices.ContainsFunc(fronts, func(u *route.Use) bool { return u.Expr == outer }) {
		outer, ok = lax.In.Above(outer).(*ast.CallExpr)
	}
	if !ok || len(outer.Args) == 0 || lax == strict || !lax.In.Live || a.CallAt(outer) == nil || a.Owns(a.CallAt(outer).Obj) || spelling.PublicPath(types.ExprString(outer.Args[0])) {
		return false
	}
	registration := func(made *graph.Call) route.Registration {
		return route.RegistrationOf(graph.Place{In: made.In, Expr: made.Expr})
	}
	return repeats(registration(lax), registration(strict), false, false) && slices.EqualFunc(lax.Expr.Args, strict.Expr.Args, func(x, y ast.Expr) bool {
		return types.ExprString(x) == types.ExprString(y) && lax.In.Object(x) == strict.In.Object(y)
	})
}
