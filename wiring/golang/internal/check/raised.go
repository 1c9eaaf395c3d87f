package check

import (
	"go/ast"
	"slices"

	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
)

// raised reports whether a guard's error is handed to a helper that panics or exits on one, as in must(err).
func (d *Finder) raised(c *Check) bool {
	return c.Allow == "nil" && (d.raises(c.In, c.Expr) || slices.ContainsFunc(c.Refused.Reads, func(id *ast.Ident) bool { return d.raises(c.In, id) }))
}

// raises reports whether an error is an argument of a helper that can end the request only when it is not nil.
func (d *Finder) raises(b *body.Body, err ast.Expr) bool {
	expr, _ := b.Above(err).(*ast.CallExpr)
	call := d.CallAt(expr)
	if _, plain := b.Above(expr).(*ast.ExprStmt); call == nil || !plain || call.Dynamic || len(call.Targets) != 1 || !body.IsError(b.Type(err)) {
		return false
	}
	helper, i := d.Body(call.Targets[0]), slices.Index(expr.Args, err)
	if i < 0 || i >= helper.Sig.Params().Len() {
		return false
	}
	endsWith := func(value flow.Value) bool {
		assume := map[ast.Expr][]flow.Value{}
		graph.Inspect(helper.Body, func(n ast.Node) {
			if id, ok := n.(*ast.Ident); ok && helper.Object(id) == helper.Sig.Params().At(i) {
				assume[id] = []flow.Value{value}
			}
		})
		return slices.ContainsFunc(helper.Follow(flow.Walk{From: helper.Entry, Assume: assume}).Order, func(n *flow.Node) bool {
			return n.Succs[0] == helper.Exit && !body.IsReturn(n)
		})
	}
	return endsWith(flow.Nil().Other()) && !endsWith(flow.Nil())
}
