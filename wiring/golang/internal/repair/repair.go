// Package repair writes the mechanical repairs for faulty checks. They are
// formatted as gofmt would, and keep the file's line endings.
package repair

import (
	"bytes"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/gosite"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/load"
)

// Fixer makes repairs. A method gives no edit where it knows no safe one.
type Fixer struct {
	*check.Finder
	// Tested reports whether a package's tests use a name.
	Tested func(*load.Package, string) bool
}

// edit replaces [start, end) with lines that "\n" separates.
func (x Fixer) edit(in ast.Node, start, end token.Pos, text string) []evidence.Edit {
	data, file := x.Bytes(in), x.Fset.File(start)
	if data == nil {
		return nil
	}
	if bytes.Contains(data, []byte("\r\n")) {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
	}
	name, _ := x.At(start)
	return []evidence.Edit{{File: name, Start: file.Offset(start), End: file.Offset(end), Text: text}}
}

// line gives the indentation of the line on which a node starts, whether the node
// is the first thing there, and the end of the line on which it ends.
func (x Fixer) line(n ast.Node) (indent string, first bool, end token.Pos) {
	data, file := x.Bytes(n), x.Fset.File(n.Pos())
	if data == nil {
		return "", false, n.End()
	}
	start := file.Offset(n.Pos())
	before := string(data[bytes.LastIndexByte(data[:start], '\n')+1 : start])
	indent = before[:len(before)-len(strings.TrimLeft(before, " \t"))]
	return indent, indent == before, n.End() + token.Pos(max(0, bytes.IndexAny(data[file.Offset(n.End()):], "\r\n")))
}

// after adds lines below a statement, at its depth.
func (x Fixer) after(stmt ast.Node, lines ...string) []evidence.Edit {
	indent, first, end := x.line(stmt)
	if !first || len(lines) == 0 {
		return nil
	}
	return x.edit(stmt, end, end, "\n"+indent+strings.Join(lines, "\n"+indent))
}

// Return adds the return that a refusing branch has lost.
func (x Fixer) Return(c *check.Check) []evidence.Edit {
	b, wrote := c.In, c.Spoiler.AST
	value := wrote
	if assign, ok := wrote.(*ast.AssignStmt); ok && len(assign.Lhs) == 1 && body.IsBlank(assign.Lhs[0]) {
		value = assign.Rhs[0]
	} else if stmt, ok := wrote.(*ast.ExprStmt); ok {
		value = stmt.X
	}
	list := gosite.Statements(b.Above(wrote))
	if len(list) == 0 {
		return nil
	}
	last := list[len(list)-1]
	if expr, ok := value.(ast.Expr); ok && last == wrote && returnsError(b) && body.IsError(b.Type(expr)) {
		return x.edit(wrote, wrote.Pos(), expr.Pos(), exit(b, c, ""))
	}
	if leave := x.leave(c); leave != "" {
		return x.after(last, leave)
	}
	return nil
}

// leave gives the statement that ends a refusal which has been written.
func (x Fixer) leave(c *check.Check) string {
	if !returnsError(c.In) {
		return exit(c.In, c, "")
	}
	if c.Allow == "nil" && c.Holder() != nil {
		return exit(c.In, c, c.Holder().Name())
	}
	if body.Dispatches(c.In.Func) {
		return exit(c.In, c, "nil")
	}
	return ""
}

// Abort adds the call that stops a chain of handlers, and the return if that is missing too.
func (x Fixer) Abort(c *check.Check, wrote *flow.Node) []evidence.Edit {
	abort := c.In.Sig.Params().At(0).Name() + ".Abort()"
	if body.IsReturn(wrote) {
		indent, _, _ := x.line(wrote.AST)
		return x.edit(wrote.AST, wrote.AST.Pos(), wrote.AST.Pos(), abort+"\n"+indent)
	}
	if c.Fate == check.Continues {
		return x.after(wrote.AST, abort, "return")
	}
	return x.after(wrote.AST, abort)
}

// Revive takes the constant out of a condition that keeps a piece of syntax from running.
func (x Fixer) Revive(b *body.Body, cond *flow.Cond, dead ast.Node) []evidence.Edit {
	i := slices.IndexFunc(cond.Operands, func(n *flow.Node) bool { return x.Fixed(b.Func, n.Expr()).Known() })
	if i < 0 || cond.Tag != nil {
		return nil
	}
	constant := cond.Operands[i].Expr()
	if flipped := x.flip(b, constant); flipped != nil {
		return flipped
	}
	if compare, ok := constant.(*ast.BinaryExpr); ok && b.Info().Types[compare.Y].IsNil() {
		return nil
	}
	for {
		switch above := b.Above(constant).(type) {
		case *ast.UnaryExpr:
			constant = above
			continue
		case *ast.BinaryExpr:
			if ast.Unparen(above.X) == constant {
				return x.edit(above, above.Pos(), above.Y.Pos(), "")
			}
			return x.edit(above, above.X.End(), above.End(), "")
		case *ast.IfStmt:
			return x.unwrap(b, above, dead)
		}
		return nil
	}
}

// flip turns round the literal that a named constant or flag is declared with.
func (x Fixer) flip(b *body.Body, expr ast.Expr) []evidence.Edit {
	obj := b.Object(expr)
	if !x.Owns(obj) {
		return nil
	}
	var value ast.Expr
	switch _, declaration := x.Declaration(obj); declaration := declaration.(type) {
	case *ast.ValueSpec:
		if len(declaration.Values) == 1 {
			value = declaration.Values[0]
		}
	case *ast.AssignStmt:
		if len(declaration.Lhs) == 1 {
			value = declaration.Rhs[0]
		}
	}
	opposite := map[string]string{"true": "false", "false": "true"}
	if id, ok := value.(*ast.Ident); ok && opposite[id.Name] != "" {
		return x.edit(id, id.Pos(), id.End(), opposite[id.Name])
	}
	return nil
}

// unwrap replaces an if whose condition is constant: by its body where that is
// what never runs, and by nothing where its body always leaves.
func (x Fixer) unwrap(b *body.Body, stmt *ast.IfStmt, dead ast.Node) []evidence.Edit {
	indent, first, end := x.line(stmt)
	if stmt.Init != nil || stmt.Else != nil || !first || len(stmt.Body.List) == 0 {
		return nil
	}
	if dead.Pos() > stmt.End() {
		data := x.Bytes(stmt)[x.Fset.File(end).Offset(end):]
		return x.edit(stmt, stmt.Pos(), end+token.Pos(len(data)-len(bytes.TrimLeft(data, " \t\r\n"))), "")
	}
	inner := x.Source(stmt.Body)
	if strings.Contains(inner, "`") || declaresTwice(b, stmt.Body) {
		return x.edit(stmt, stmt.Pos(), stmt.Body.Pos(), "")
	}
	inner = strings.TrimSpace(inner[1 : len(inner)-1])
	return x.edit(stmt, stmt.Pos(), stmt.End(), strings.ReplaceAll(inner, "\n"+indent+"\t", "\n"+indent))
}

// declaresTwice reports whether a block declares a name that the code around it uses.
func declaresTwice(b *body.Body, block *ast.BlockStmt) bool {
	scope := b.Info().Scopes[block]
	return scope != nil && slices.ContainsFunc(scope.Names(), func(name string) bool {
		return slices.ContainsFunc(enclosing(scope), func(outer *types.Scope) bool { return outer.Lookup(name) != nil })
	})
}

func enclosing(scope *types.Scope) []*types.Scope {
	var scopes []*types.Scope
	for scope = scope.Parent(); scope != nil; scope = scope.Parent() {
		scopes = append(scopes, scope)
	}
	return scopes
}
