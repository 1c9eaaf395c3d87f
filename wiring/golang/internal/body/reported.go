package body

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/org/verify-action/wiring/golang/internal/graph"
)

// reportedError gives the error that a call is given, if that call is true just when there is one, as in
// "if sendError(w, err) { return }". Otherwise it gives nil.
func (x *Index) reportedError(expr *ast.CallExpr) ast.Expr {
	call := x.CallAt(expr)
	if call == nil || call.Dynamic || len(call.Targets) != 1 {
		return nil
	}
	f := call.Targets[0]
	if f.Body == nil || len(f.Body.List) < 2 || f.Sig.Results().Len() != 1 || !IsBool(f.Sig.Results().At(0).Type()) {
		return nil
	}
	gate, ok := f.Body.List[0].(*ast.IfStmt)
	if !ok || gate.Init != nil || len(gate.Body.List) == 0 {
		return nil
	}
	for i := range min(f.Sig.Params().Len(), len(expr.Args)) {
		param, test := f.Sig.Params().At(i), types.ExprString(gate.Cond)
		if failed := test == param.Name()+" != nil"; IsError(param.Type()) && (failed || test == param.Name()+" == nil") && answersBy(f, gate, failed) {
			return expr.Args[i]
		}
	}
	return nil
}

// answersBy reports whether a predicate gives one truth whenever it takes a branch, and the other whenever it does not.
func answersBy(f *graph.Func, gate *ast.IfStmt, taken bool) bool {
	_, leaves := gate.Body.List[len(gate.Body.List)-1].(*ast.ReturnStmt)
	return leaves && !slices.ContainsFunc(f.Returns(), func(ret *ast.ReturnStmt) bool {
		want := "false"
		if inside := gate.Body.Pos() < ret.Pos() && ret.End() < gate.Body.End(); inside == taken {
			want = "true"
		}
		return len(ret.Results) != 1 || types.ExprString(ret.Results[0]) != want
	})
}
