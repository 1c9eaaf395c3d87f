// Package graph indexes a tree's functions: who calls and who mentions whom,
// what each variable is given, and what production code can reach.
package graph

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/org/verify-action/wiring/golang/internal/load"
)

// Graph is the index of one tree.
type Graph struct {
	*load.Tree
	// Funcs is in the order of packages, then of the source.
	Funcs []*Func

	byObject map[types.Object]*Func
	byLit    map[*ast.FuncLit]*Func
	calls    map[*ast.CallExpr]*Call
	methods  map[string][]*Func
	members  map[*types.TypeName][]*Func
	vars     map[*types.Var]*Var
	roles    map[*load.Package]Role

	implementations map[*types.Func][]*Func
	packages        map[*types.Package]*load.Package
	files           map[string][]byte
}

// Func is a declared function, a function literal, or the initializer of
// package-level variables, which has neither Body nor Sig.
type Func struct {
	// Name is package.Func or package.Type.Method; see nameLiterals for literals.
	Name string
	Pkg  *load.Package
	File *ast.File
	Node ast.Node
	Body *ast.BlockStmt
	Obj  *types.Func
	Sig  *types.Signature

	Parent *Func
	Lits   []*Func
	// Calls and Refs lead out of the function, Callers and Users into it.
	Calls, Callers []*Call
	Refs, Users    []*Ref
	// Globals holds the package-level objects and the fields that it names.
	Globals []types.Object

	// Live is set when production code can reach the function, and Run when a
	// program can.
	Live, Run bool
	// Support is set for mocks and for packages that only serve tests.
	Support bool

	parents map[ast.Node]ast.Node
}

// Call is a call of a function, not a conversion.
type Call struct {
	In   *Func
	Expr *ast.CallExpr
	// Obj is the function, interface method, variable or field that is called, if any.
	Obj types.Object
	// Targets holds the tree's functions that the call may run.
	Targets []*Func
	// Dynamic is set for a call through an interface or a function value, and
	// Guessed when its Targets rest on method sets alone.
	Dynamic, Guessed bool
}

// Ref is a use of a function as a value.
type Ref struct {
	In   *Func
	Expr ast.Expr
	To   *Func
}

// Build indexes the tree.
func Build(tree *load.Tree) *Graph {
	g := &Graph{
		Tree: tree, byObject: map[types.Object]*Func{}, byLit: map[*ast.FuncLit]*Func{}, calls: map[*ast.CallExpr]*Call{},
		methods: map[string][]*Func{}, members: map[*types.TypeName][]*Func{}, vars: map[*types.Var]*Var{},
		implementations: map[*types.Func][]*Func{}, packages: byTypes(tree.Packages), files: map[string][]byte{},
	}
	g.assignRoles()
	var declared []*Func
	for _, p := range tree.Packages {
		for _, file := range p.Syntax {
			declared = append(declared, g.declare(p, file)...)
		}
	}
	for _, f := range declared {
		g.scan(f)
		nameLiterals(f)
	}
	g.resolveDynamic()
	g.markLive()
	g.link()
	return g
}

func (g *Graph) declare(p *load.Package, file *ast.File) []*Func {
	var funcs []*Func
	add := func(node ast.Node, obj types.Object) *Func {
		f := &Func{Name: Name(obj), Pkg: p, File: file, Node: node, Support: g.roles[p] == Support || isMock(file)}
		funcs, g.byObject[obj] = append(funcs, f), f
		return f
	}
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if obj, ok := p.TypesInfo.Defs[decl.Name].(*types.Func); ok && decl.Body != nil {
				f := add(decl, obj)
				f.Body, f.Obj, f.Sig = decl.Body, obj, obj.Signature()
				if owner := Receiver(obj); owner != nil {
					g.methods[obj.Name()] = append(g.methods[obj.Name()], f)
					g.members[owner] = append(g.members[owner], f)
				}
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				if spec, ok := spec.(*ast.ValueSpec); ok && decl.Tok == token.VAR && p.TypesInfo.Defs[spec.Names[0]] != nil {
					f := add(spec, p.TypesInfo.Defs[spec.Names[0]])
					for _, name := range spec.Names[1:] {
						g.byObject[p.TypesInfo.Defs[name]] = f
					}
				}
			}
		}
	}
	delete(g.byObject, nil)
	return funcs
}

// scan records what one function does, and scans its literals.
func (g *Graph) scan(f *Func) {
	g.Funcs = append(g.Funcs, f)
	g.noteParams(f)
	called := map[ast.Node]bool{}
	named := map[types.Object]bool{}
	selector := map[*ast.Ident]ast.Expr{}
	ast.Inspect(f.Node, func(n ast.Node) bool {
		g.noteDefs(f, n)
		switch n := n.(type) {
		case *ast.FieldList:
			return false
		case *ast.FuncLit:
			if n != f.Node {
				g.scanLiteral(f, n, called[n])
				return false
			}
		case *ast.CallExpr:
			called[calledExpr(f.Info(), n)] = true
			g.noteCall(f, n)
		case *ast.SelectorExpr:
			selector[n.Sel] = n
		case *ast.Ident:
			expr := selector[n]
			if expr == nil {
				expr = n
			}
			obj := origin(f.Info().Uses[n])
			g.noteUse(f, expr, obj, called[expr])
			if obj != nil && obj.Pkg() != nil && !named[obj] && (obj.Parent() == nil || obj.Parent() == obj.Pkg().Scope()) {
				named[obj], f.Globals = true, append(f.Globals, obj)
			}
		}
		return true
	})
}

func (g *Graph) scanLiteral(parent *Func, lit *ast.FuncLit, called bool) {
	sig, ok := parent.Info().TypeOf(lit).(*types.Signature)
	if !ok {
		return
	}
	f := &Func{Pkg: parent.Pkg, File: parent.File, Node: lit, Body: lit.Body, Sig: sig, Parent: parent, Support: parent.Support}
	g.byLit[lit], parent.Lits = f, append(parent.Lits, f)
	if !called {
		parent.Refs = append(parent.Refs, &Ref{parent, lit, f})
	}
	g.scan(f)
}

func (g *Graph) noteCall(f *Func, expr *ast.CallExpr) {
	if kind := f.Info().Types[expr.Fun]; kind.IsType() || kind.IsBuiltin() {
		return
	}
	call := &Call{In: f, Expr: expr, Obj: origin(typeutil.Callee(f.Info(), expr))}
	if call.Obj == nil {
		call.Obj = f.Object(expr.Fun)
	}
	if fn := typeutil.StaticCallee(f.Info(), expr); fn == nil {
		call.Dynamic = true
	} else if target := g.byObject[fn.Origin()]; target != nil {
		call.Targets = []*Func{target}
	}
	g.calls[expr], f.Calls = call, append(f.Calls, call)
}

func (g *Graph) noteUse(f *Func, expr ast.Expr, obj types.Object, called bool) {
	switch obj := obj.(type) {
	case *types.Func:
		if to := g.byObject[obj]; to != nil && !called {
			f.Refs = append(f.Refs, &Ref{f, expr, to})
		}
	case *types.Var:
		if _, basic := obj.Type().Underlying().(*types.Basic); !basic {
			v := g.Var(obj)
			v.Uses = append(v.Uses, Place{f, expr})
		}
	}
}

// link records each call and use with its target. Mocks call nothing.
func (g *Graph) link() {
	for _, f := range g.Funcs {
		if f.Support {
			continue
		}
		for _, call := range f.Calls {
			if _, named := call.Obj.(*types.Func); f.Live && call.Dynamic && !named {
				// Only code that never runs can have put such a function into the variable.
				call.Targets = slices.DeleteFunc(slices.Clone(call.Targets), func(target *Func) bool { return !target.Live })
			}
			for _, target := range call.Targets {
				target.Callers = append(target.Callers, call)
			}
		}
		for _, ref := range f.Refs {
			ref.To.Users = append(ref.To.Users, ref)
		}
	}
}

// calledExpr gives the expression that names what a call runs, less type arguments.
func calledExpr(info *types.Info, call *ast.CallExpr) ast.Expr {
	fun := ast.Unparen(call.Fun)
	switch indexed := fun.(type) {
	case *ast.IndexListExpr:
		return indexed.X
	case *ast.IndexExpr:
		if info.Types[indexed.Index].IsType() {
			return indexed.X
		}
	}
	return fun
}

func origin(obj types.Object) types.Object {
	switch obj := obj.(type) {
	case *types.Func:
		return obj.Origin()
	case *types.Var:
		return obj.Origin()
	}
	return obj
}

// Of gives the function that an object declares, or a variable's initializer, or nil.
func (g *Graph) Of(obj types.Object) *Func { return g.byObject[origin(obj)] }

// CallAt gives the call that an expression is, or nil.
func (g *Graph) CallAt(expr ast.Expr) *Call {
	call, _ := ast.Unparen(expr).(*ast.CallExpr)
	return g.calls[call]
}

// FuncAt gives the tree's function that an expression of f names or is, or nil.
func (g *Graph) FuncAt(f *Func, expr ast.Expr) *Func {
	if lit, ok := ast.Unparen(expr).(*ast.FuncLit); ok {
		return g.byLit[lit]
	}
	if obj, ok := f.Object(expr).(*types.Func); ok {
		return g.Of(obj)
	}
	return nil
}

// Methods gives the methods that the tree declares on a type or a pointer to it.
func (g *Graph) Methods(t types.Type) []*Func { return g.members[TypeName(t)] }
