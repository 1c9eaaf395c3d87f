package instrument

import (
	"go/ast"
	"go/token"
	"go/types"
	"strconv"

	"golang.org/x/tools/go/packages"

	"github.com/org/verify-action/mutation"
)

// change is a set of insertions into one file that stand or fall together.
// Inserted text calls the probe package _vp.
type change struct {
	file    *file
	edits   []edit
	decls   string   // appended to the file
	imports []string // paths, each under the name that alias gives
	mutants []*mutation.Mutant
	// dependents cannot work without this change.
	dependents []*change
	dropped    bool
}

// layer orders edits of the same span, from the outside in.
type layer int

const (
	resultLayer layer = iota
	bodyLayer
	statementLayer
	caseLayer
	matchLayer
	expressionLayer
)

// edit puts text before and after a span of bytes.
type edit struct {
	start, end    int
	layer         layer
	before, after string
	owner         *change
}

// change starts a change to the file that holds node.
func (t *Tree) change(pkg *packages.Package, node ast.Node) *change {
	c := &change{file: t.file(pkg, node.Pos())}
	c.file.changes = append(c.file.changes, c)
	c.dropped = c.file.unusable != ""
	return c
}

// offer adds a mutant that the change makes.
func (t *Tree) offer(c *change, m mutation.Mutant) {
	m.NotViable = c.file.unusable
	c.mutants = append(c.mutants, &m)
	t.mutants = append(t.mutants, &m)
}

func (c *change) drop(why string) {
	c.dropped = true
	for _, m := range c.mutants {
		if m.NotViable == "" {
			m.NotViable = why
		}
	}
	for _, dependent := range c.dependents {
		dependent.drop(why)
	}
}

func (c *change) insert(start, end token.Pos, l layer, before, after string) {
	c.edits = append(c.edits, edit{c.file.offset(start), c.file.offset(end), l, before, after, c})
}

// around encloses an expression or a statement.
func (c *change) around(node ast.Node, before, after string) {
	l := expressionLayer
	if _, ok := node.(ast.Stmt); ok {
		l = statementLayer
	}
	c.insert(node.Pos(), node.End(), l, before, after)
}

// prepend puts a statement first in a block.
func (c *change) prepend(body *ast.BlockStmt, statement string) {
	c.insert(body.Lbrace+1, body.Rbrace, bodyLayer, statement+"; ", "")
}

func alias(path string) string { return "_vi" + digest(path) }

// use imports a package and gives its name.
func (c *change) use(path string) string {
	c.imports = append(c.imports, path)
	return alias(path)
}

// spell gives source for a type.
func (c *change) spell(t types.Type) string {
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg.Path() == c.file.pkg.PkgPath {
			return ""
		}
		return c.use(pkg.Path())
	})
}

// signature gives source for a function's parameters and results, and for a
// call that hands the parameters on. first, if set, replaces the first result.
func (c *change) signature(sig *types.Signature, first types.Type) (declaration, arguments string) {
	for i := range sig.Params().Len() {
		name, t := "_va"+strconv.Itoa(i), sig.Params().At(i).Type()
		if slice, ok := t.(*types.Slice); ok && sig.Variadic() && i == sig.Params().Len()-1 {
			declaration += name + " ..." + c.spell(slice.Elem())
			arguments += name + "..."
		} else {
			declaration += name + " " + c.spell(t) + ", "
			arguments += name + ", "
		}
	}
	results := ""
	for i := range sig.Results().Len() {
		t := sig.Results().At(i).Type()
		if i == 0 && first != nil {
			t = first
		}
		results += c.spell(t) + ", "
	}
	return "(" + declaration + ") (" + results + ")", "(" + arguments + ")"
}

// returning gives the keyword that hands on the results of a call of sig.
func returning(sig *types.Signature) string {
	if sig.Results().Len() == 0 {
		return ""
	}
	return "return "
}
