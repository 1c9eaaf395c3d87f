package graph

import (
	"bytes"
	"go/ast"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/org/verify-action/wiring/golang/internal/load"
)

// Owns reports whether the tree declares an object.
func (g *Graph) Owns(obj types.Object) bool { return obj != nil && g.packages[obj.Pkg()] != nil }

// Declaration gives the file that declares a constant, a field or a type of the
// tree, and the syntax around its name. Both are nil for outside code.
func (g *Graph) Declaration(obj types.Object) (*ast.File, ast.Node) {
	p := g.packages[obj.Pkg()]
	if p == nil {
		return nil, nil
	}
	i := slices.IndexFunc(p.Syntax, func(f *ast.File) bool { return f.FileStart <= obj.Pos() && obj.Pos() < f.FileEnd })
	if i < 0 {
		return nil, nil
	}
	path, _ := astutil.PathEnclosingInterval(p.Syntax[i], obj.Pos(), obj.Pos()+1)
	return p.Syntax[i], path[min(1, len(path)-1)]
}

// Elsewhere reports whether a file that this build leaves out may use a name of the tree.
func (g *Graph) Elsewhere(obj types.Object) bool {
	return slices.ContainsFunc(g.packages[obj.Pkg()].Excluded, func(name string) bool {
		return !strings.HasSuffix(name, "_test.go") && bytes.Contains(g.read(name), []byte(obj.Name()))
	})
}

// Unbuilt reports whether a file that this build leaves out, of a package or of one that imports it, has some text.
func (g *Graph) Unbuilt(p *load.Package, has func(text []byte) bool) bool {
	return slices.ContainsFunc(g.Tree.Unbuilt, func(file string) bool {
		return (filepath.Dir(file) == p.Dir || imports(g.read(file), p)) && has(g.read(file))
	})
}

func imports(text []byte, p *load.Package) bool {
	return bytes.Contains(text, []byte(strconv.Quote(p.PkgPath)))
}

func (g *Graph) read(name string) []byte {
	data, known := g.files[name]
	if !known {
		data, _ = os.ReadFile(name) // a file that has gone holds nothing
		g.files[name] = data
	}
	return data
}

// Bytes gives the content of the file that holds a node, or nothing if it has
// changed since it was parsed.
func (g *Graph) Bytes(n ast.Node) []byte {
	file := g.Fset.File(n.Pos())
	if data := g.read(file.Name()); len(data) == file.Size() {
		return data
	}
	return nil
}

// Source gives a node's text as it is written.
func (g *Graph) Source(n ast.Node) string {
	data, file := g.Bytes(n), g.Fset.File(n.Pos())
	if data == nil {
		return ""
	}
	return string(data[file.Offset(n.Pos()):file.Offset(n.End())])
}

func byTypes(all []*load.Package) map[*types.Package]*load.Package {
	found := map[*types.Package]*load.Package{}
	for _, p := range all {
		found[p.Types] = p
	}
	return found
}

// FullName names what a call runs as a policy would: its one target, or else
// the function, interface method, field or variable that is called.
func (c *Call) FullName() string {
	if len(c.Targets) == 1 && !c.Guessed && (c.Targets[0].Obj != nil || c.Obj == nil) {
		return c.Targets[0].Name
	}
	return c.WrittenName()
}

// WrittenName names the function, interface method, field or variable that is called.
func (c *Call) WrittenName() string {
	v, ok := c.Obj.(*types.Var)
	switch {
	case c.Obj == nil:
		return c.In.Top().Name + "." + types.ExprString(c.Expr.Fun)
	case !ok || v.Kind() == types.PackageVar:
		return Name(c.Obj)
	case v.IsField() && c.Receiver() != nil && TypeName(c.In.Type(c.Receiver())) != nil:
		return Name(TypeName(c.In.Type(c.Receiver()))) + "." + v.Name()
	}
	return c.In.Top().Name + "." + v.Name()
}
