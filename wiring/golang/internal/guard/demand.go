package guard

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/org/verify-action/wiring/golang/internal/graph"
)

// constants spells the constant arguments of a call, and of the call that makes what it calls.
func constants(f *graph.Func, expr ast.Expr) []string {
	var fixed []string
	for call, ok := expr.(*ast.CallExpr); ok; call, ok = call.Fun.(*ast.CallExpr) {
		for _, arg := range call.Args {
			if f.Info().Types[arg].Value != nil {
				fixed = append(fixed, types.ExprString(arg))
			}
		}
	}
	return fixed
}

// subjects names the records that a call asks about, where its function holds others of their
// type. A check of the source of a move is then no successor of a check of its target.
func (a *analysis) subjects(call *graph.Call) []string {
	var names []string
	for _, arg := range call.Expr.Args {
		for field, ok := arg.(*ast.SelectorExpr); ok; field, ok = arg.(*ast.SelectorExpr) {
			arg = field.X
		}
		v, ok := call.In.Object(arg).(*types.Var)
		if ok && a.isRecord(v.Type()) && hasPeer(call.In, v) && !slices.Contains(names, v.Name()) {
			names = append(names, v.Name())
		}
	}
	return names
}

// isRecord reports whether a type is one of the tree's structs, or a pointer to one.
func (a *analysis) isRecord(t types.Type) bool {
	name := graph.TypeName(t)
	if name == nil || !a.Owns(name) {
		return false
	}
	_, isStruct := name.Type().Underlying().(*types.Struct)
	return isStruct
}

// hasPeer reports whether a function declares a variable of the same type under another name.
func hasPeer(f *graph.Func, v *types.Var) bool {
	for n := range ast.Preorder(f.Node) {
		if id, ok := n.(*ast.Ident); ok && id.Name != v.Name() && id.Name != "_" {
			if other, ok := f.Info().Defs[id].(*types.Var); ok && types.Identical(other.Type(), v.Type()) {
				return true
			}
		}
	}
	return false
}
