package guard

import (
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/graph"
)

// symbol is something that a policy can name.
type symbol struct {
	name string
	// key is the name with the import path in place of the package's name.
	key string
	obj types.Object
	// fn is nil for an interface method, a variable, and a dependency's function.
	fn *graph.Func
}

// declaration is one guard of the policy, with what its names stand for.
type declaration struct {
	guard symbol
	seams []*graph.Func
	// effect has no element unless the policy names one that exists.
	effect []symbol
	// leads is filled by leadsToEffect.
	leads map[*graph.Func]bool
}

// policy holds the declarations whose guard is in this tree.
type policy struct {
	declarations []*declaration
	guards       map[types.Object]string
	resolved     map[string]string
	names        []string
}

func readPolicy(g *graph.Graph, declared []wiring.Declaration) *policy {
	p := &policy{guards: map[types.Object]string{}, resolved: map[string]string{}}
	all := symbols(g)
	for _, s := range all {
		p.names = append(p.names, s.name)
	}
	slices.Sort(p.names)
	p.names = slices.Compact(p.names)
	for _, d := range declared {
		guards, effect := p.resolve(all, d.Guard), p.resolve(all, d.Effect)
		var seams []*graph.Func
		for _, spelling := range d.Seams {
			seams = append(seams, p.resolveSeams(all, spelling, guards)...)
		}
		for _, guard := range guards {
			p.declarations = append(p.declarations, &declaration{guard: guard, seams: seams, effect: effect})
			if guard.obj != nil {
				p.guards[guard.obj] = guard.name
			}
		}
	}
	return p
}

// symbols lists the tree's functions, then the interface methods, function
// variables and dependencies' functions that they use.
func symbols(g *graph.Graph) []symbol {
	var all []symbol
	seen := map[types.Object]bool{}
	add := func(name string, obj types.Object) {
		if obj != nil && obj.Pkg() != nil && !seen[obj] {
			seen[obj] = true
			all = append(all, symbol{name, obj.Pkg().Path() + strings.TrimPrefix(name, obj.Pkg().Name()), obj, nil})
		}
	}
	for _, f := range g.Funcs {
		switch {
		case f.Support || f.Body == nil:
		case f.Obj != nil:
			seen[f.Obj], all = true, append(all, symbol{f.Name, f.Key(), f.Obj, f})
		case f.Name != f.Parent.Name && body.Dispatches(f):
			all = append(all, symbol{f.Name, f.Key(), nil, f})
		}
	}
	for _, f := range g.Funcs {
		for _, call := range f.Calls {
			if v, ok := call.Obj.(*types.Var); !ok || v.IsField() || v.Kind() == types.PackageVar {
				add(call.WrittenName(), call.Obj)
			}
		}
		for _, obj := range f.Globals {
			if _, function := obj.(*types.Func); function {
				add(graph.Name(obj), obj)
			}
		}
	}
	for _, p := range g.Packages {
		for _, name := range p.Types.Scope().Names() {
			obj := p.Types.Scope().Lookup(name)
			if _, isType := obj.(*types.TypeName); isType && types.IsInterface(obj.Type()) && !strings.HasSuffix(g.Fset.File(obj.Pos()).Name(), "_test.go") {
				for method := range obj.Type().Underlying().(*types.Interface).ExplicitMethods() {
					add(graph.Name(method), method)
				}
			}
		}
	}
	return all
}

var receiverMarks = strings.NewReplacer("(*", "", "(", "", ")", "")

// resolve gives what a name or a glob stands for. It may start with the import
// path, a part of it, the package's name or, failing those, no package at all.
func (p *policy) resolve(all []symbol, spelling string) []symbol {
	if spelling == "" {
		return nil
	}
	glob := strings.NewReplacer(`\*`, ".*", `\?`, ".", `\{`, "(", `\}`, ")", ",", "|").Replace(regexp.QuoteMeta(receiverMarks.Replace(spelling)))
	pattern, err := regexp.Compile("^(.*/)?(" + glob + ")$")
	if err != nil {
		return nil
	}
	qualified := func(s symbol) bool {
		return s.name == spelling || pattern.MatchString(s.name) || pattern.MatchString(s.key)
	}
	if strings.HasPrefix(spelling, "*") {
		qualified = func(s symbol) bool { return s.fn != nil && pattern.MatchString(s.name) }
	}
	bare := func(s symbol) bool {
		_, rest, _ := strings.Cut(s.name, ".")
		return s.fn != nil && pattern.MatchString(rest)
	}
	for _, matches := range []func(symbol) bool{qualified, bare} {
		var found []symbol
		for _, s := range all {
			if matches(s) {
				found = append(found, s)
			}
		}
		if len(found) > 0 {
			p.resolved[spelling] = found[0].name
			return found
		}
	}
	return nil
}

// resolveSeams gives the functions that a seam's name stands for. A glob takes
// the seams among its matches, or else the functions that no other match calls.
func (p *policy) resolveSeams(all []symbol, spelling string, guards []symbol) []*graph.Func {
	var matched, seams []*graph.Func
	for _, s := range p.resolve(all, spelling) {
		if s.fn != nil && !slices.Contains(guards, s) {
			matched = append(matched, s.fn)
		}
	}
	if !strings.ContainsAny(receiverMarks.Replace(spelling), "*?{") {
		return matched
	}
	for _, f := range matched {
		if returnsHandler := slices.ContainsFunc(f.Lits, func(lit *graph.Func) bool { return lit.Name == f.Name && body.Dispatches(lit) }); body.Dispatches(f) || returnsHandler {
			seams = append(seams, f)
		}
	}
	if len(seams) > 0 {
		return seams
	}
	return slices.DeleteFunc(slices.Clone(matched), func(f *graph.Func) bool {
		return !f.Live || slices.ContainsFunc(f.Callers, func(call *graph.Call) bool { return slices.Contains(matched, call.In) })
	})
}

// guardsOf gives the names of the declared guards that a call may run.
func (p *policy) guardsOf(g *graph.Graph, call *graph.Call) []string {
	var names []string
	if name := p.guards[call.Obj]; name != "" || len(p.guards) == 0 {
		return strings.Fields(name)
	}
	for _, target := range call.Targets {
		if target.Obj != nil && p.guards[target.Obj] != "" {
			names = append(names, p.guards[target.Obj])
		}
		for _, d := range p.declarations {
			made := target.Parent != nil && target.Name == d.guard.name && target.Top() == d.guard.fn
			if made || !call.Dynamic && slices.Contains(g.Implementations(d.guard.obj), target) {
				names = append(names, d.guard.name)
			}
		}
	}
	return slices.Compact(names)
}

func (p *policy) declares(guard string) bool {
	return slices.ContainsFunc(p.declarations, func(d *declaration) bool { return d.guard.name == guard })
}

// isEffect reports whether a call runs the declaration's effect itself.
func (d *declaration) isEffect(g *graph.Graph, call *graph.Call) bool {
	return slices.ContainsFunc(d.effect, func(s symbol) bool {
		return call.Obj != nil && call.Obj == s.obj || slices.Contains(call.Targets, s.fn) ||
			len(call.Targets) == 1 && slices.Contains(g.Implementations(s.obj), call.Targets[0])
	})
}
