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
	return slices.ContainsFunc(vars, func(v *types.Var) bool {
		return (v.IsField() || v.Kind() == types.PackageVar) && slices.ContainsFunc(b.index.CallsIn(n.AST), func(call *graph.Call) bool {
			return slices.ContainsFunc(call.Targets, func(f *graph.Func) bool { return b.index.settersOf(v)[f] })
		})
	})
}

// settersOf gives the functions that set a variable, with their literals, and all that lead to one of those.
func (x *Index) settersOf(v *types.Var) map[*graph.Func]bool {
	if found, done := x.setters[v]; done {
		return found
	}
	var queue []*graph.Func
	for _, def := range x.Var(v).Defs {
		queue = append(queue, def.In.Top())
	}
	for i := 0; i < len(queue); i++ {
		queue = append(queue, queue[i].Lits...)
	}
	found := map[*graph.Func]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if f := queue[0]; !found[f] {
			found[f] = true
			for _, call := range f.Callers {
				queue = append(queue, call.In)
			}
		}
	}
	x.setters[v] = found
	return found
}
