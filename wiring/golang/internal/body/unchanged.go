package body

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
)

// whileUnchanged gives the nodes after an edge at which an expression still has the value that it had there.
func (b *Body) whileUnchanged(e Edge, expr ast.Expr) []*flow.Node {
	var reads []*types.Var
	graph.Inspect(expr, func(n ast.Node) {
		if id, ok := n.(*ast.Ident); ok {
			if v, ok := b.Object(id).(*types.Var); ok {
				reads = append(reads, v)
			}
		}
	})
	if slices.ContainsFunc(reads, b.aliased) {
		return nil
	}
	_, plain := expr.(*ast.Ident)
	after := func(n *flow.Node) *flow.Trace {
		return b.Follow(flow.Walk{From: n, Stop: func(n *flow.Node) bool { return n == e.Operand }})
	}
	nodes, stale := after(e.To()).Order, flow.Set{e.Operand: true}
	for _, n := range nodes {
		if !stale[n] && (b.assigns(n, reads) || !plain && b.lends(n, reads) || b.setsBelow(n, reads)) {
			for later := range after(n).Reached {
				stale[later] = true
			}
		}
	}
	return slices.DeleteFunc(nodes, func(n *flow.Node) bool { return stale[n] })
}

// aliased reports whether a closure sets a variable, or the function keeps its address.
func (b *Body) aliased(v *types.Var) bool {
	known := b.index.Var(v)
	return slices.ContainsFunc(known.Defs, func(def graph.Def) bool { return def.In.Parent == b.Func && !v.IsField() }) ||
		slices.ContainsFunc(known.Addressed, func(at graph.Place) bool {
			_, passed := at.In.Above(at.Expr).(*ast.CallExpr)
			return at.In == b.Func && !passed
		})
}

// assigns reports whether a node sets one of some variables and fields, or takes its address.
func (b *Body) assigns(n *flow.Node, vars []*types.Var) (found bool) {
	graph.Inspect(n.AST, func(syntax ast.Node) {
		expr, _ := syntax.(ast.Expr)
		if v, ok := b.Object(expr).(*types.Var); !ok || !slices.Contains(vars, v) {
			return
		}
		switch above := b.Above(expr).(type) {
		case *ast.AssignStmt:
			found = found || slices.Contains(above.Lhs, expr)
		case *ast.UnaryExpr:
			found = found || above.Op == token.AND
		case *ast.IncDecStmt, *ast.RangeStmt, *ast.ValueSpec:
			found = true
		}
	})
	return found
}

// lends reports whether a node hands a pointer, a map or an interface among some variables to a call that may fill it in.
func (b *Body) lends(n *flow.Node, vars []*types.Var) (found bool) {
	graph.Inspect(n.AST, func(syntax ast.Node) {
		call, ok := syntax.(*ast.CallExpr)
		if !ok || lengthOf(b.Func, call) != nil || b.index.CallAt(call) != nil && Observes(b.index.CallAt(call)) {
			return
		}
		found = found || slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
			v, ok := b.Object(arg).(*types.Var)
			return ok && slices.Contains(vars, v) && isNillable(b.Type(arg)) && !IsRequest(v.Type())
		})
	})
	return found
}

// setsBelow reports whether a function that a node leads to sets a field or a package's variable among some.
func (b *Body) setsBelow(n *flow.Node, vars []*types.Var) bool {
	setters := map[*graph.Func]bool{}
	for _, v := range vars {
		for _, def := range b.index.Var(v).Defs {
			if v.IsField() || v.Kind() == types.PackageVar {
				setters[def.In.Top()] = true
			}
		}
	}
	if len(setters) == 0 {
		return false
	}
	seen := map[*graph.Func]bool{}
	for queue := b.index.CallsIn(n.AST); len(queue) > 0; queue = queue[1:] {
		for _, f := range queue[0].Targets {
			if setters[f.Top()] {
				return true
			} else if !seen[f] {
				seen[f], queue = true, append(queue, f.Calls...)
			}
		}
	}
	return false
}
