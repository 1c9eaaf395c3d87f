package body

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/wiring/golang/internal/flow"
)

// Implied gives what taking an edge tells about later conditions. After r.Method == "GET",
// a case of another method is not taken.
func (b *Body) Implied(e Edge) map[ast.Expr][]flow.Value {
	subject, against, equal := e.Operand.Cond.Tag, e.Operand.Expr(), e.Value
	if compare, ok := against.(*ast.BinaryExpr); ok && subject == nil && (compare.Op == token.EQL || compare.Op == token.NEQ) {
		subject, against, equal = compare.X, compare.Y, e.Value == (compare.Op == token.EQL)
	}
	root := b.rootOf(subject)
	if root == nil || b.Info().Types[against].Value == nil {
		return nil
	}
	text, value := types.ExprString(subject), flow.Of(b.Info().Types[against].Value)
	if !equal {
		value = value.Other()
	}
	implied := map[ast.Expr][]flow.Value{}
	for n := range ast.Preorder(b.Body) {
		if n.Pos() < e.Operand.AST.End() && n != subject {
			continue
		}
		if overwrites(n, text) {
			break
		}
		if expr, ok := n.(ast.Expr); ok && b.rootOf(expr) == root && types.ExprString(expr) == text {
			implied[expr] = []flow.Value{value}
		}
	}
	return implied
}

// rootOf gives the variable of an expression that is only a variable or a path of fields, or nil.
func (b *Body) rootOf(expr ast.Expr) types.Object {
	switch e := expr.(type) {
	case *ast.Ident:
		return b.Object(e)
	case *ast.SelectorExpr:
		return b.rootOf(e.X)
	}
	return nil
}

// overwrites reports whether syntax assigns to a path or to a part of it, or takes its address.
func overwrites(n ast.Node, path string) bool {
	leads := func(target ast.Expr) bool { return strings.HasPrefix(path+".", types.ExprString(target)+".") }
	switch n := n.(type) {
	case *ast.AssignStmt:
		return slices.ContainsFunc(n.Lhs, leads)
	case *ast.IncDecStmt:
		return leads(n.X)
	case *ast.UnaryExpr:
		return n.Op == token.AND && leads(n.X)
	}
	return false
}
