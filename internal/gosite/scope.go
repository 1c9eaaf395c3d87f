package gosite

import (
	"go/ast"
	"go/printer"
	"go/types"
	"path/filepath"
	"strings"

	"github.com/org/verify-action/internal/scope"
)

// Calls implements scope.Program. A function literal counts with its declared function.
func (p *Program) Calls(file string) []scope.Call {
	var calls []scope.Call
	for _, f := range p.syntaxOf(file) {
		for _, decl := range f.Decls {
			for n := range ast.Preorder(decl) {
				if call, ok := n.(*ast.CallExpr); ok {
					calls = append(calls, scope.Call{In: nameOf(decl), Callee: types.ExprString(call.Fun), At: int(call.Pos()), Line: p.Fset.Position(call.Pos()).Line})
				}
			}
		}
	}
	return calls
}

// Outlines implements scope.Program.
func (p *Program) Outlines() map[string]scope.Outline { return p.Outlined }

// Minors implements scope.Program.
func (p *Program) Minors() scope.Minors { return p.Minor }

// Source implements scope.Program.
func (p *Program) Source(function string) string {
	var text strings.Builder
	if node := p.Funcs[function]; node == nil || printer.Fprint(&text, p.Fset, node) != nil {
		return ""
	}
	return text.String()
}

// syntaxOf gives the file that ends in this path and lies nearest to the root, if there is one.
func (p *Program) syntaxOf(file string) []*ast.File {
	var found []*ast.File
	shortest := ""
	for _, pkg := range p.Packages {
		for _, f := range pkg.Syntax {
			name := filepath.ToSlash(p.Fset.File(f.FileStart).Name())
			if strings.HasSuffix(name, "/"+file) && (found == nil || len(name) < len(shortest)) {
				found, shortest = []*ast.File{f}, name
			}
		}
	}
	return found
}

// Span implements scope.Site.
func (s *Site) Span() (span scope.Span, ok bool) {
	if s.Form != Call && s.Form != Inline || s.In.Node == nil {
		return span, false
	}
	holds := func(n ast.Node) bool { return n != nil && n.Pos() <= s.Expr.Pos() && s.Expr.End() <= n.End() }
	var loopBody ast.Node
	for _, f := range s.In.Pkg.Syntax {
		ast.Inspect(f, func(n ast.Node) bool {
			if !holds(n) {
				return false
			}
			switch n := n.(type) {
			case *ast.FuncDecl:
				span.In = nameOf(n)
			case *ast.ForStmt:
				loopBody = n.Body
			case *ast.RangeStmt:
				loopBody = n.Body
			}
			for _, statement := range Statements(n) {
				if _, isCase := statement.(*ast.CaseClause); !isCase && holds(statement) {
					if span.From, ok = int(statement.Pos()), true; n != loopBody {
						span.To, span.Depth = int(n.End()), span.Depth+1
					}
				}
			}
			return true
		})
	}
	return span, ok
}

func nameOf(decl ast.Decl) string {
	f, ok := decl.(*ast.FuncDecl)
	switch {
	case !ok:
		return ""
	case f.Recv.NumFields() == 0:
		return f.Name.Name
	}
	return types.ExprString(f.Recv.List[0].Type) + "." + f.Name.Name
}
