package python

import (
	"slices"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// dependsIn gives the call of Depends or Security that an expression is or holds,
// also through an alias such as CurrentUser = Annotated[User, Depends(f)].
func (r *registrar) dependsIn(n *syntax.Node, depth int) *syntax.Node {
	for part := range n.All() {
		if part.Kind == syntax.Call && (part.Last() == "Depends" || part.Last() == "Security") {
			return part
		}
	}
	if d := r.Values.Definitions(n); depth > 0 && len(d) == 1 && d[0].Kind == syntax.Assign {
		return r.dependsIn(d[0].Y, depth-1)
	}
	return nil
}

// dependency describes the dependency in an expression, and notes that dependency's own.
func (r *registrar) dependency(n *syntax.Node) (script.Middleware, bool) {
	call := r.dependsIn(n, 3)
	if call == nil || call.Arg(0, "dependency") == nil {
		return script.Middleware{}, false
	}
	m := script.Middleware{Expr: n, Value: call.Arg(0, "dependency"), Style: styleDependency, Injected: true}
	if n.Holds(call) {
		m.Expr = call
	}
	for _, v := range r.Values.Callable(r.Values.Of(m.Value)) {
		if script.NamesRight(m.Value) && v.Func.Body.Has(func(n *syntax.Node) bool {
			return n.Is(syntax.If, syntax.Raise) || n.Kind == syntax.Call && n.Parent.Is(syntax.Block)
		}) {
			m.Style = styleRight
		}
		if !r.helpers[v.Func] && !values.IsConstructor(v.Func) {
			r.helpers[v.Func] = true
			before := r.dependenciesOf(v.Func)
			r.Routes = append(r.Routes, script.Route{At: v.Func.Node, Handler: v.Func.Node, Before: before, Helper: true})
		}
	}
	return m, true
}

// dependenciesOf gives the dependencies among a function's parameters. Those of
// the framework itself are left out: they only fetch what the function then checks.
func (r *registrar) dependenciesOf(f *syntax.Func) []script.Middleware {
	var found []script.Middleware
	for _, param := range f.Params {
		for _, n := range []*syntax.Node{param.Y, param.Z} {
			if m, ok := r.dependency(n); ok && !r.isOutside(m.Value) {
				m.Discards = !slices.ContainsFunc(slices.Collect(f.Body.Deep()), func(use *syntax.Node) bool { return use.Kind == syntax.Name && use.Text == param.Text })
				found = append(found, m)
			}
		}
	}
	return found
}

// classDependencies gives the dependencies among the attributes of a controller and of its bases,
// which a decorator such as fastapi-utils' cbv solves for each of its routes.
func (r *registrar) classDependencies(class *syntax.Class) []script.Middleware {
	if class == nil || len(class.Node.List) == 0 {
		return nil
	}
	var found []script.Middleware
	seen := map[string]bool{}
	for _, ancestor := range r.Values.Lineage(class) {
		for _, member := range ancestor.Node.Z.List {
			if member.Kind != syntax.Assign || seen[member.X.Text] {
				continue
			}
			seen[member.X.Text] = true
			if m, ok := r.dependency(member.Y); ok && member.Z != nil && !r.isOutside(m.Value) {
				found = append(found, m)
			}
		}
	}
	return found
}

// listedDependencies gives those in a call's "dependencies" argument.
func (r *registrar) listedDependencies(call *syntax.Node) []script.Middleware {
	var found []script.Middleware
	for _, item := range r.itemsOf(call.Arg(-1, "dependencies")) {
		if m, ok := r.dependency(item); ok {
			m.Discards = true
			found = append(found, m)
		}
	}
	return found
}

// itemsOf gives the items of the lists that an expression may stand for.
func (r *registrar) itemsOf(n *syntax.Node) []*syntax.Node {
	var items []*syntax.Node
	for _, v := range r.Values.Of(n) {
		if v.Kind == values.Object && v.At.Kind == syntax.Sequence {
			items = append(items, v.At.List...)
		}
	}
	return items
}
