package instrument

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/packages"

	"github.com/org/verify-action/internal/gosite"
)

// bodyOf gives nil for anything but a function with a body.
func bodyOf(function ast.Node) *ast.BlockStmt {
	switch f := function.(type) {
	case *ast.FuncDecl:
		return f.Body
	case *ast.FuncLit:
		return f.Body
	}
	return nil
}

func typeOf(function ast.Node) *ast.FuncType {
	if f, ok := function.(*ast.FuncDecl); ok {
		return f.Type
	}
	return function.(*ast.FuncLit).Type
}

func nameOf(function ast.Node) string {
	if declared, ok := function.(*ast.FuncDecl); ok {
		return declared.Name.Name
	}
	return "the function literal"
}

// builtin names the built-in function that is called, if one is.
func builtin(pkg *packages.Package, call *ast.CallExpr) string {
	name, _ := ast.Unparen(call.Fun).(*ast.Ident)
	if b, ok := pkg.TypesInfo.Uses[name].(*types.Builtin); ok {
		return b.Name()
	}
	return ""
}

// ancestors lists the nodes around node, from the file inwards.
func (f *file) ancestors(node ast.Node) []ast.Node {
	path, _ := astutil.PathEnclosingInterval(f.syntax, node.Pos(), node.End())
	path = path[slices.Index(path, node)+1:]
	slices.Reverse(path)
	return path
}

// enclosing gives the innermost function among ancestors, or nil.
func enclosing(ancestors []ast.Node) ast.Node {
	for _, node := range slices.Backward(ancestors) {
		if bodyOf(node) != nil {
			return node
		}
	}
	return nil
}

func isClause(node ast.Node) bool {
	switch node.(type) {
	case *ast.CaseClause, *ast.CommClause:
		return true
	}
	return false
}

// terminal reports whether a function with results may rest on this statement
// to end, so that making it conditional would leave a return missing.
func terminal(statement ast.Stmt, ancestors []ast.Node) bool {
	var child ast.Node = statement
	for _, parent := range slices.Backward(ancestors) {
		if bodyOf(parent) != nil {
			return typeOf(parent).Results.NumFields() > 0
		}
		switch parent.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			return false
		}
		if list := gosite.Statements(parent); len(list) > 0 && !isClause(child) && child != list[len(list)-1] {
			return false
		}
		child = parent
	}
	return false
}

func signatureOf(t types.Type) *types.Signature {
	if t == nil {
		return nil
	}
	sig, _ := t.Underlying().(*types.Signature)
	return sig
}

// plainBool reports whether t is bool itself, or an untyped condition.
func plainBool(t types.Type) bool {
	basic, ok := types.Unalias(t).(*types.Basic)
	return ok && basic.Info()&types.IsBoolean != 0
}
