package flow

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// naming is a statement that only names a part of the condition after it, as in
//
//	ok := user != nil && user.Can(right)
//	if !ok {
//
// The graph holds the operands in the name's place, and has no node for the statement.
type naming struct {
	stmt  ast.Stmt
	value ast.Expr
}

// namings finds a function's namings, by the one use that each name has.
func namings(body *ast.BlockStmt, info *types.Info) map[ast.Expr]naming {
	found := map[ast.Expr]naming{}
	ast.Inspect(body, func(n ast.Node) bool {
		var list []ast.Stmt
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.BlockStmt:
			list = n.List
		case *ast.CaseClause:
			list = n.Body
		}
		for i, stmt := range list {
			gate, ok := stmt.(*ast.IfStmt)
			if !ok {
				continue
			}
			ahead := list[:i]
			if gate.Init != nil {
				ahead = []ast.Stmt{gate.Init}
			}
			leaves := Operands(gate.Cond)
			for _, earlier := range slices.Backward(ahead) {
				name, value := defined(earlier, info)
				at := slices.IndexFunc(leaves, func(e ast.Expr) bool { id, _ := e.(*ast.Ident); return name != nil && info.Uses[id] == name })
				if at < 0 {
					break
				}
				if parts := Operands(value); len(parts) > 1 && usedOnce(body, info, name) {
					found[leaves[at]], leaves = naming{earlier, value}, append(leaves, parts...)
				}
			}
		}
		return true
	})
	return found
}

// defined gives the variable and the value of a statement such as "x := value".
func defined(stmt ast.Stmt, info *types.Info) (types.Object, ast.Expr) {
	assign, ok := stmt.(*ast.AssignStmt)
	if !ok || assign.Tok != token.DEFINE || len(assign.Lhs) != 1 {
		return nil, nil
	}
	id, _ := assign.Lhs[0].(*ast.Ident)
	return info.Defs[id], assign.Rhs[0]
}

func usedOnce(body *ast.BlockStmt, info *types.Info, v types.Object) bool {
	uses := 0
	for n := range ast.Preorder(body) {
		if id, ok := n.(*ast.Ident); ok && info.Uses[id] == v {
			uses++
		}
	}
	return uses == 1
}

// Operands gives what an expression joins by !, && and ||.
func Operands(expr ast.Expr) []ast.Expr {
	switch e := ast.Unparen(expr).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return Operands(e.X)
		}
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			return append(Operands(e.X), Operands(e.Y)...)
		}
	}
	return []ast.Expr{ast.Unparen(expr)}
}

func (g *Graph) onlyNames(stmt ast.Node) bool {
	for _, name := range g.named {
		if name.stmt == stmt {
			return true
		}
	}
	return false
}
