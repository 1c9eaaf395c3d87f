package graph

import (
	"go/ast"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/wiring/golang/internal/load"
)

// marker finds what entry points can reach. It errs towards "reached": a function
// that is mentioned counts, and so does a method of a type that is in use when an
// interface or outside code could call it.
type marker struct {
	*Graph
	types   map[*types.TypeName]bool
	invoked map[*Func]bool
	// outside holds the interfaces of dependencies, by the names of their methods.
	outside map[string][]*types.Interface
	queue   []*Func
}

func (g *Graph) markLive() {
	m := &marker{Graph: g, types: map[*types.TypeName]bool{}, invoked: map[*Func]bool{}, outside: g.outsideInterfaces()}
	m.spread(func(f *Func) bool { return g.roles[f.Pkg] == Program && startsItself(f) })
	for _, f := range g.Funcs {
		f.Run = f.Live
	}
	imported := map[*load.Package]bool{}
	for _, p := range g.Packages {
		for _, other := range p.OwnImports() {
			imported[other] = imported[other] || g.roles[p] != Support
		}
	}
	m.spread(func(f *Func) bool {
		if g.roles[f.Pkg] == Program {
			return false
		}
		return startsItself(f) && (imported[f.Pkg] || !g.onlyPlugsIn(f.Pkg)) || f.Pkg.Name != "main" && exportedAPI(f) && (!Private(f.Pkg) || !imported[f.Pkg])
	})
}

// onlyPlugsIn reports whether a package that nothing imports has no use but to register with a program of
// the tree, and no file that this build leaves out imports it either.
func (g *Graph) onlyPlugsIn(p *load.Package) bool {
	offers := slices.ContainsFunc(p.Types.Scope().Names(), func(name string) bool {
		_, function := p.Types.Scope().Lookup(name).(*types.Func)
		return function && ast.IsExported(name)
	})
	if p.Name == "main" || offers && !Private(p) ||
		!slices.ContainsFunc(p.OwnImports(), func(other *load.Package) bool { return g.roles[other] == Program }) {
		return false
	}
	return !g.Unbuilt(p, func(text []byte) bool { return imports(text, p) })
}

// startsItself reports whether f runs when its package is linked in.
func startsItself(f *Func) bool { return f.IsMain() || f.Body == nil && len(f.Calls) > 0 }

func exportedAPI(f *Func) bool {
	if spec, ok := f.Node.(*ast.ValueSpec); ok {
		return slices.ContainsFunc(spec.Names, (*ast.Ident).IsExported)
	}
	return f.Exported()
}

func (m *marker) spread(entry func(*Func) bool) {
	for _, f := range m.Funcs {
		if entry(f) {
			m.mark(f)
			if f.Obj != nil && f.Sig.Recv() != nil {
				m.useType(f.Sig.Recv().Type())
			}
		}
	}
	for len(m.queue) > 0 {
		f := m.queue[0]
		m.queue = m.queue[1:]
		m.visit(f)
	}
}

func (m *marker) mark(f *Func) {
	if f != nil && !f.Live && !f.Support {
		f.Live, m.queue = true, append(m.queue, f)
	}
}

func (m *marker) visit(f *Func) {
	for _, lit := range f.Lits {
		m.mark(lit)
	}
	if f.Sig != nil {
		for result := range f.Sig.Results().Variables() {
			m.useType(result.Type())
		}
	}
	for _, obj := range f.Globals {
		m.mark(m.Of(obj))
		m.useType(obj.Type())
		for _, method := range m.Implementations(obj) {
			m.invoked[method] = true
			if m.types[Receiver(method.Obj)] {
				m.mark(method)
			}
		}
	}
	for _, call := range f.Calls {
		if len(call.Targets) == 0 && (strings.HasPrefix(call.Name(), "Register") || path.Base(call.PkgPath()) == "kong") {
			for _, arg := range call.Expr.Args {
				m.markReflected(call.In.Type(arg))
			}
		}
		// A method promoted from an embedded type fits no interface on its own.
		if _, method := call.Obj.(*types.Func); method && call.Dynamic && !call.Guessed {
			for _, target := range call.Targets {
				if m.types[Receiver(target.Obj)] {
					m.mark(target)
				}
				m.invoked[target] = true
			}
		}
	}
}

// markReflected marks the methods that outside code may call by reflection on a service or a command.
func (m *marker) markReflected(t types.Type) {
	for _, method := range m.Methods(t) {
		if method.Exported() {
			m.mark(method)
		}
	}
}

// namesCommand matches the tag of a field that is a subcommand of kong, go-flags or go-arg.
var namesCommand = regexp.MustCompile(`\b(cmd|command):"|\bkong:"cmd|\barg:"subcommand`)

func (m *marker) useType(t types.Type) {
	if container, ok := t.(interface{ Elem() types.Type }); ok {
		m.useType(container.Elem())
		return
	}
	name := TypeName(t)
	if name == nil {
		m.useFields(t)
	}
	if name == nil || m.types[name] {
		return
	}
	m.types[name] = true
	for _, method := range m.members[name] {
		fitsType := func(wanted *types.Interface) bool { return fits(name.Type(), wanted) }
		if m.invoked[method] || slices.ContainsFunc(m.outside[method.Obj.Name()], fitsType) {
			m.mark(method)
		}
	}
	m.useFields(name.Type())
}

func (m *marker) useFields(t types.Type) {
	if fields, ok := t.Underlying().(*types.Struct); ok {
		for i, field := range slices.Collect(fields.Fields()) {
			// A decoder fills a field that has a tag, with no code that names its type.
			if _, pointer := field.Type().(*types.Pointer); !pointer || field.Embedded() || fields.Tag(i) != "" {
				m.useType(field.Type())
			}
			if namesCommand.MatchString(fields.Tag(i)) {
				m.markReflected(field.Type())
			}
		}
	}
}

func (g *Graph) outsideInterfaces() map[string][]*types.Interface {
	seen := map[*types.Package]bool{}
	for _, p := range g.Packages {
		seen[p.Types] = true
	}
	found := map[string][]*types.Interface{}
	add := func(obj types.Object) {
		if wanted, ok := obj.Type().Underlying().(*types.Interface); ok {
			for method := range wanted.Methods() {
				found[method.Name()] = append(found[method.Name()], wanted)
			}
		}
	}
	add(types.Universe.Lookup("error"))
	for _, p := range g.Packages {
		for _, imported := range p.Types.Imports() {
			if seen[imported] {
				continue
			}
			seen[imported] = true
			for _, name := range imported.Scope().Names() {
				if obj, ok := imported.Scope().Lookup(name).(*types.TypeName); ok {
					add(obj)
				}
			}
		}
	}
	return found
}
