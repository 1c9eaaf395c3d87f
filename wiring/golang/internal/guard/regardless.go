package guard

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// writesRegardless lists the changes that come before a check, and the calls that are deferred there.
func (a *analysis) writesRegardless(c *check.Check) []scope.Write {
	var found []scope.Write
	add := func(whole ast.Node, target ast.Expr, afterwards bool) {
		found = append(found, scope.Write{Text: a.Source(whole), Target: types.ExprString(target), Afterwards: afterwards, Line: a.line(whole)})
	}
	before := flow.Before(c.Node, false)
	for _, n := range c.In.Nodes {
		if !before[n] || n == c.Node || n.AST == nil || n.AST.Pos() > c.Node.AST.Pos() {
			continue
		}
		switch stmt := n.AST.(type) {
		case *ast.DeferStmt:
			for _, call := range deferredBy(stmt) {
				add(call, call.Fun, true)
			}
			continue
		case *ast.AssignStmt:
			add(stmt, stmt.Lhs[0], false)
		}
		for _, call := range a.CallsIn(n.AST) {
			if !lexicon.Reads(call.Name()) && slices.ContainsFunc(call.Targets, setsOwnField) {
				add(call.Expr, call.Expr.Fun, false)
			}
		}
	}
	return found
}

// deferredBy gives the call that a statement defers, or those that a deferred literal makes under no condition.
func deferredBy(stmt *ast.DeferStmt) []*ast.CallExpr {
	lit, ok := stmt.Call.Fun.(*ast.FuncLit)
	if !ok {
		return []*ast.CallExpr{stmt.Call}
	}
	var calls []*ast.CallExpr
	for _, s := range lit.Body.List {
		if _, branches := s.(*ast.IfStmt); branches {
			break
		}
		graph.Inspect(s, func(n ast.Node) {
			if call, ok := n.(*ast.CallExpr); ok {
				calls = append(calls, call)
			}
		})
	}
	return calls
}

// setsOwnField reports whether a method assigns to a field of its receiver.
func setsOwnField(method *graph.Func) (found bool) {
	if method.Sig.Recv() == nil {
		return false
	}
	graph.Inspect(method.Body, func(n ast.Node) {
		if assign, ok := n.(*ast.AssignStmt); ok {
			field, ok := assign.Lhs[0].(*ast.SelectorExpr)
			found = found || ok && method.Object(field.X) == method.Sig.Recv()
		}
	})
	return found
}
