package body

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
)

// equation says that a subject is, or is not, a constant.
type equation struct {
	subject string
	value   flow.Value
	equal   bool
}

// settledByEarlier gives the truth of an operand where the one before it leaves no choice,
// as in m == "PUT" && m == "POST", and in m != "GET" || m != "HEAD".
func (x *Index) settledByEarlier(f *graph.Func, operand ast.Expr) flow.Value {
	if !IsBool(f.Type(operand)) {
		return flow.Value{}
	}
	joined, ok := f.Above(operand).(*ast.BinaryExpr)
	if !ok || joined.Op != token.LAND && joined.Op != token.LOR || ast.Unparen(joined.Y) != operand {
		return flow.Value{}
	}
	before := ast.Unparen(joined.X)
	if chain, ok := before.(*ast.BinaryExpr); ok && chain.Op == joined.Op {
		before = ast.Unparen(chain.Y)
	}
	earlier, later := x.equationOf(f, before), x.equationOf(f, operand)
	if earlier.subject == "" || earlier.subject != later.subject || earlier.equal != (joined.Op == token.LAND) {
		return flow.Value{}
	}
	return flow.Bool(earlier.value.Same(later.value) == later.equal)
}

// settledByStore gives the truth of an "if" that compares a field with a constant, straight after it has been given one.
func (x *Index) settledByStore(f *graph.Func, cond ast.Expr) flow.Value {
	if _, compares := cond.(*ast.BinaryExpr); !compares {
		return flow.Value{}
	}
	gate, ok := f.Above(cond).(*ast.IfStmt)
	if !ok || gate.Init != nil {
		return flow.Value{}
	}
	block, ok := f.Above(gate).(*ast.BlockStmt)
	if !ok || block.List[0] == gate {
		return flow.Value{}
	}
	store, ok := block.List[slices.Index(block.List, ast.Stmt(gate))-1].(*ast.AssignStmt)
	if !ok || store.Tok != token.ASSIGN || len(store.Lhs) != 1 || f.Info().Types[store.Rhs[0]].Value == nil || x.variesByBuild(f, store.Rhs[0]) {
		return flow.Value{}
	}
	if tested := x.equationOf(f, cond); tested.subject == types.ExprString(store.Lhs[0]) {
		return flow.Bool(tested.value.Same(flow.Of(f.Info().Types[store.Rhs[0]].Value)) == tested.equal)
	}
	return flow.Value{}
}

// equationOf reads a comparison with a constant, or a local flag that is only ever given one.
func (x *Index) equationOf(f *graph.Func, expr ast.Expr) equation {
	flagged := false
	if v, ok := f.Object(expr).(*types.Var); ok && v.Kind() == types.LocalVar {
		if known := x.Var(v); len(known.Defs) == 1 && len(known.Addressed) == 0 && known.Defs[0].In == f && !known.Defs[0].Part {
			expr, flagged = ast.Unparen(known.Defs[0].Expr), true
		}
	}
	compare, ok := expr.(*ast.BinaryExpr)
	if !ok || compare.Op != token.EQL && compare.Op != token.NEQ || f.Info().Types[compare.Y].Value == nil || x.variesByBuild(f, compare) {
		return equation{}
	}
	if !x.steady(f, compare.X, flagged) {
		return equation{}
	}
	return equation{types.ExprString(compare.X), flow.Of(f.Info().Types[compare.Y].Value), compare.Op == token.EQL}
}

// steady reports whether an expression only reads variables and fields. With throughout, none of them may be set a second time.
func (x *Index) steady(f *graph.Func, expr ast.Expr, throughout bool) bool {
	v, ok := f.Object(expr).(*types.Var)
	if !ok {
		return false
	}
	if field, ok := expr.(*ast.SelectorExpr); ok {
		return (!throughout || len(x.Var(v).Defs) == 0) && x.steady(f, field.X, throughout)
	}
	once := 0
	if v.Kind() == types.LocalVar {
		once = 1
	}
	return !throughout || len(x.Var(v).Defs) <= once && len(x.Var(v).Addressed) == 0
}

// settledBySize gives the truth of a test for whether a length is below zero.
func settledBySize(f *graph.Func, expr ast.Expr) flow.Value {
	compare, ok := expr.(*ast.BinaryExpr)
	if !ok || compare.Op != token.LSS && compare.Op != token.GEQ || types.ExprString(compare.Y) != "0" {
		return flow.Value{}
	}
	if size := ast.Unparen(compare.X); lengthOf(f, size) == nil && !strings.HasSuffix(types.ExprString(size), ".Len()") {
		return flow.Value{}
	}
	return flow.Bool(compare.Op == token.GEQ)
}
