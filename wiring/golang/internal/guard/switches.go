package guard

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/route"
)

// judgeSwitch reports a middleware that is applied only under a condition, while
// its handlers are served either way.
func (a *analysis) judgeSwitch(u *route.Use, sites []*site) {
	if u.In.Body == nil {
		return
	}
	b := a.Body(u.In)
	for _, e := range forks(b, b.NodeOf(u.Expr)) {
		if e.Operand.Expr() == u.Flag {
			continue
		}
		trace, own := onward(b, e, nil), onward(b, e.Other(), nil)
		replaced := slices.ContainsFunc(a.uses, func(other *route.Use) bool {
			return other.In == u.In && other != u && trace.Reached[b.NodeOf(other.Expr)] && !own.Reached[b.NodeOf(other.Expr)]
		})
		if !replaced && b.Refusal(flow.Walk{From: e.To()}).Grade == body.Unmarked && a.servedWithout(u, b, e, trace) {
			a.reportBypass(b, e, fmt.Sprintf("%s leaves %s off", b.Name, u.Name), sites)
		}
	}
}

// servedWithout reports whether a walk that misses a middleware still serves what it guards.
func (a *analysis) servedWithout(u *route.Use, b *body.Body, e body.Edge, trace *flow.Trace) bool {
	var guarded []string
	if u.Next != nil {
		guarded = append(guarded, a.Source(u.Next))
	}
	for _, r := range u.Routes {
		if r.At.In != u.In && u.Next == nil {
			return !slices.ContainsFunc(trace.Order, body.IsReturn) || len(trace.Order) > 1 || b.Sig.Results().Len() == 0
		}
		guarded = append(guarded, a.Source(r.At.Expr))
	}
	found := len(guarded) == 0 || u.Next != nil && a.installed(u) && holds(e.Operand.Cond.Stmt, u.Expr)
	for _, n := range trace.Order {
		graph.Inspect(n.AST, func(syntax ast.Node) {
			if expr, ok := syntax.(ast.Expr); ok && n.AST.Pos() < b.Body.Rbrace {
				found = found || slices.Contains(guarded, a.Source(expr))
			}
		})
	}
	return found
}

// installed reports whether the handler that a middleware wraps has already been made a server's own.
func (a *analysis) installed(u *route.Use) (found bool) {
	bare := map[types.Object]bool{}
	a.Trace(graph.Place{In: u.In, Expr: u.Next}, func(f *graph.Func, expr ast.Expr) { bare[f.Object(expr)] = true })
	graph.Inspect(u.In.Body, func(n ast.Node) {
		if field, ok := n.(*ast.KeyValueExpr); ok && field.End() < u.Expr.Pos() && types.ExprString(field.Key) == "Handler" {
			found = found || u.In.Object(field.Value) != nil && bare[u.In.Object(field.Value)]
		}
	})
	return found
}
