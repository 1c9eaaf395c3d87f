package body

import (
	"go/ast"
	"go/token"

	"github.com/org/verify-action/wiring/golang/internal/flow"
)

// interrupted gives the denial that a branch is getting ready, as by an entry in an audit log, where a return passes on the
// failure of that. The caller is turned away either way.
func (b *Body) interrupted(n *flow.Node) (denial Mark) {
	if !IsReturn(n) {
		return denial
	}
	gate, ok := b.Above(b.Above(n.AST)).(*ast.IfStmt)
	if !ok || gate.Else != nil || !b.testsForError(gate.Cond) {
		return denial
	}
	branch, ok := b.Above(gate).(*ast.BlockStmt)
	if _, conditional := b.Above(b.Above(gate)).(*ast.IfStmt); !ok || !conditional {
		return denial
	}
	for _, stmt := range branch.List {
		if stmt.Pos() < gate.End() {
			continue
		}
		switch stmt.(type) {
		case *ast.ExprStmt, *ast.ReturnStmt:
			if mark := b.index.MarkIn(b.Func, stmt); mark.Grade == Denies {
				return mark
			}
		default:
			return denial
		}
	}
	return denial
}

func (b *Body) testsForError(cond ast.Expr) bool {
	test, ok := cond.(*ast.BinaryExpr)
	return ok && test.Op == token.NEQ && IsError(b.Type(test.X)) && b.Info().Types[test.Y].IsNil()
}
