package instrument

import (
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/org/verify-action/internal/gosite"
	"github.com/org/verify-action/mutation"
)

// edited is a file as a change left it.
type edited struct {
	tree   *Tree
	pkg    *packages.Package
	syntax *ast.File
	name   string
	lines  []mutation.Lines
	// declared holds the constants, variables, types and fields, of any file, that
	// are declared on changed lines. Those lines never run, so their uses count.
	declared map[types.Object]bool
}

// addChanged records the execution of changed code, and adds its sabotages.
func (t *Tree) addChanged(changed map[string][]mutation.Lines) {
	if len(changed) == 0 {
		return
	}
	var files []*edited
	declared, embedded := map[types.Object]bool{}, t.embedded()
	for _, pkg := range t.program.Packages {
		for _, syntax := range pkg.Syntax {
			path := t.program.Fset.File(syntax.Package).Name()
			if name, err := filepath.Rel(t.dir, path); err == nil && !broken(pkg) && !embedded[path] && !t.program.Helpers[pkg.PkgPath] {
				name = filepath.ToSlash(name)
				files = append(files, &edited{t, pkg, syntax, name, changed[name], declared})
				files[len(files)-1].findDeclared()
			}
		}
	}
	for _, e := range files {
		if len(e.lines) > 0 || len(declared) > 0 {
			ast.PreorderStack(e.syntax, nil, e.visit)
		}
	}
}

// embedded gives the files that the program holds as data, and would hold rewritten.
func (t *Tree) embedded() map[string]bool {
	paths := map[string]bool{}
	for _, pkg := range t.program.Packages {
		for _, path := range pkg.EmbedFiles {
			paths[path] = true
		}
	}
	return paths
}

func (e *edited) file() *file { return e.tree.file(e.pkg, e.syntax.Package) }

func (e *edited) line(pos token.Pos) int { return e.tree.program.Fset.PositionFor(pos, false).Line }

func (e *edited) overlaps(start, end token.Pos) bool {
	return slices.ContainsFunc(e.lines, func(l mutation.Lines) bool {
		return l.First <= e.line(end) && e.line(start) <= l.Last
	})
}

func (e *edited) findDeclared() {
	if len(e.lines) == 0 {
		return
	}
	ast.Inspect(e.syntax, func(node ast.Node) bool {
		var names []*ast.Ident
		switch n := node.(type) {
		case *ast.FuncDecl, *ast.FuncType, *ast.BlockStmt:
			return false
		case *ast.ValueSpec:
			names = n.Names
		case *ast.TypeSpec:
			names = []*ast.Ident{n.Name}
		case *ast.Field:
			names = n.Names
		}
		for _, name := range names {
			if object := e.pkg.TypesInfo.Defs[name]; object != nil && e.touched(node) {
				e.declared[object] = true
			}
		}
		return true
	})
}

// anyOwn reports whether a node has a part that matches, leaving out the blocks
// and the else branch below it, which are judged by themselves.
func anyOwn(node ast.Node, match func(ast.Node) bool) bool {
	found := false
	ast.Inspect(node, func(part ast.Node) bool {
		switch part.(type) {
		case nil, *ast.BlockStmt, *ast.CommentGroup:
			return false
		case *ast.IfStmt:
			if part != node {
				return false
			}
		}
		found = found || match(part)
		return !found
	})
	return found
}

// touched reports whether a node's own code is on a changed line.
func (e *edited) touched(node ast.Node) bool {
	return len(e.lines) > 0 && anyOwn(node, func(part ast.Node) bool {
		if _, ok := part.(*ast.BasicLit); ok {
			return e.overlaps(part.Pos(), part.End())
		}
		return e.overlaps(part.Pos(), part.Pos())
	})
}

// affected reports whether running a node is running changed code.
func (e *edited) affected(node ast.Node) bool {
	return e.touched(node) || len(e.declared) > 0 && anyOwn(node, func(part ast.Node) bool {
		name, _ := part.(*ast.Ident)
		return e.declared[e.pkg.TypesInfo.Uses[name]]
	})
}

func (e *edited) visit(node ast.Node, ancestors []ast.Node) bool {
	const ran = "_vp.Ran()"
	if body := bodyOf(node); body != nil {
		if e.touched(typeOf(node)) {
			e.tree.change(e.pkg, node).prepend(body, ran)
		}
		e.emptyFunction(node)
	}
	if clause, ok := node.(*ast.CaseClause); ok && slices.ContainsFunc(clause.List, func(x ast.Expr) bool { return e.affected(x) }) {
		e.tree.change(e.pkg, node).insert(clause.Colon+1, max(clause.End(), clause.Colon+1), bodyLayer, " "+ran+"; ", "")
	}
	for _, condition := range e.conditions(node, ancestors) {
		e.negate(condition, ancestors)
	}
	statement, ok := node.(ast.Stmt)
	if ok && !isClause(node) && slices.Contains(gosite.Statements(ancestors[len(ancestors)-1]), statement) && e.affected(node) {
		e.tree.change(e.pkg, node).around(node, ran+"; ", "")
		if e.touched(node) {
			e.dropStatement(statement, ancestors)
		}
	}
	return true
}
