package instrument

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/gosite"
	"github.com/org/verify-action/mutation"
)

const (
	emptyFunction   evidence.MutantKind = "empty-function"
	negateCondition evidence.MutantKind = "negate-condition"
	dropStatement   evidence.MutantKind = "drop-statement"
)

// sabotage starts a change at a node inside function, and gives source for the
// condition that switches it on.
func (e *edited) sabotage(kind evidence.MutantKind, node, function ast.Node, what string) (*change, string) {
	e.tree.watch(gosite.Func{Pkg: e.pkg, Node: function})
	c := e.tree.change(e.pkg, node)
	id := e.tree.key(e.name + " " + what)
	e.tree.sabotages[id] = true
	e.tree.offer(c, mutation.Mutant{ID: id, Kind: kind, File: e.name, Line: e.line(node.Pos()), LastLine: e.line(node.End()), In: e.forgeable(function), Change: what})
	c.decls = fmt.Sprintf("var _vm%s = _vp.Mark{ID: %q}\n", id, id)
	return c, "_vm" + id + ".On()"
}

// emptyFunction applies only where the whole body is changed. Elsewhere a test
// could notice the loss of old code and be credited for the new.
func (e *edited) emptyFunction(function ast.Node) {
	body := bodyOf(function)
	if !e.rewritten(body) || len(body.List) == 1 && e.returnsZeros(body.List[0]) {
		return
	}
	c, on := e.sabotage(emptyFunction, function, function, nameOf(function)+" returns at once")
	c.prepend(body, "if "+on+" { "+e.zeroReturn(function)+" }")
}

func (e *edited) rewritten(body *ast.BlockStmt) bool {
	if len(e.lines) == 0 || len(body.List) == 0 {
		return false
	}
	for node := range ast.Preorder(body) {
		if slices.ContainsFunc(gosite.Statements(node), func(s ast.Stmt) bool { return !e.overlaps(s.Pos(), s.Pos()) }) {
			return false
		}
	}
	return true
}

func (e *edited) zeroReturn(function ast.Node) string {
	var zeros []string
	for _, result := range resultTypes(function) {
		zeros = append(zeros, e.zero(result))
	}
	return "return " + strings.Join(zeros, ", ")
}

// zero avoids naming the type where it can, since a variable may hide the name.
func (e *edited) zero(typeExpr ast.Expr) string {
	t := e.pkg.TypesInfo.TypeOf(typeExpr)
	if _, generic := t.(*types.TypeParam); !generic && t != nil {
		t = t.Underlying()
	}
	switch u := t.(type) {
	case *types.Pointer, *types.Slice, *types.Map, *types.Chan, *types.Signature, *types.Interface:
		return "nil"
	case *types.Basic:
		if u.Info()&types.IsNumeric != 0 {
			return "0"
		}
	}
	return "*new(" + e.file().oneLine(typeExpr) + ")"
}

// returnsZeros recognises a return that no sabotage would change.
func (e *edited) returnsZeros(statement ast.Stmt) bool {
	ret, ok := statement.(*ast.ReturnStmt)
	return ok && len(ret.Results) > 0 && !slices.ContainsFunc(ret.Results, func(result ast.Expr) bool {
		return !slices.Contains([]string{"nil", "false", "0", `""`}, types.ExprString(result))
	})
}

// conditions gives the changed conditions that a node holds directly. A loop's
// is left out, since negating it mostly hangs.
func (e *edited) conditions(node ast.Node, ancestors []ast.Node) []ast.Expr {
	var all []ast.Expr
	switch n := node.(type) {
	case *ast.IfStmt:
		all = []ast.Expr{n.Cond}
	case *ast.ReturnStmt:
		all = n.Results
	case *ast.CaseClause:
		if parent, ok := ancestors[len(ancestors)-2].(*ast.SwitchStmt); ok && parent.Tag == nil {
			all = n.List
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(x ast.Expr) bool {
		return !e.touched(x) || !plainBool(e.pkg.TypesInfo.TypeOf(x))
	})
}

func (e *edited) negate(condition ast.Expr, ancestors []ast.Node) {
	c, on := e.sabotage(negateCondition, condition, enclosing(ancestors), e.file().excerpt(condition)+" is negated")
	c.around(condition, "((", ") != "+on+")")
}

// dropStatement skips a statement. One that cannot be skipped, because it
// declares variables or ends its function, gives zero values instead.
func (e *edited) dropStatement(statement ast.Stmt, ancestors []ast.Node) {
	function, text := enclosing(ancestors), e.file().excerpt(statement)
	switch defined := e.defined(statement); {
	case len(defined) > 0:
		c, on := e.sabotage(dropStatement, statement, function, text+" gives zero values")
		c.around(statement, "", "; if "+on+" { _vp.Zero(&"+strings.Join(defined, "); _vp.Zero(&")+") }")
	case !droppable(statement):
	case !e.leaves(statement) || !terminal(statement, ancestors):
		c, on := e.sabotage(dropStatement, statement, function, text+" is dropped")
		c.around(statement, "if !"+on+" { ", " }")
	case !e.returnsZeros(statement) && (len(bodyOf(function).List) > 1 || !e.rewritten(bodyOf(function))):
		c, on := e.sabotage(dropStatement, statement, function, text+" returns zero values")
		c.around(statement, "if "+on+" { "+e.zeroReturn(function)+" }; ", "")
	}
}

// defined names the variables that a statement declares with a value.
func (e *edited) defined(statement ast.Stmt) []string {
	var names []string
	if assign, ok := statement.(*ast.AssignStmt); ok && assign.Tok == token.DEFINE {
		for _, left := range assign.Lhs {
			if name := types.ExprString(left); name != "_" {
				names = append(names, name)
			}
		}
	}
	return names
}

func droppable(statement ast.Stmt) bool {
	switch s := statement.(type) {
	case *ast.ExprStmt, *ast.AssignStmt, *ast.IncDecStmt, *ast.SendStmt, *ast.GoStmt, *ast.DeferStmt, *ast.ReturnStmt:
		return true
	case *ast.BranchStmt:
		return s.Tok == token.BREAK || s.Tok == token.CONTINUE
	}
	return false
}

// leaves reports whether a statement is a return or a panic.
func (e *edited) leaves(statement ast.Stmt) bool {
	if expr, ok := statement.(*ast.ExprStmt); ok {
		call, ok := expr.X.(*ast.CallExpr)
		return ok && builtin(e.pkg, call) == "panic"
	}
	_, returns := statement.(*ast.ReturnStmt)
	return returns
}
