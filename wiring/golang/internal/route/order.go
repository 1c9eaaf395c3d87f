package route

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/wiring/golang/internal/graph"
)

// maxLift bounds the callers through which the order of two statements is sought.
const maxLift = 4

// What the known libraries make of a Use that follows a route: they leave the route
// out, they panic, or they apply it all the same.
var (
	orderedRouters   = []string{"gin-gonic/gin", "gofiber/fiber"}
	strictRouters    = []string{"go-chi/chi", "go-pkgz/routegroup"}
	unorderedRouters = []string{"gorilla/mux", "labstack/echo"}
)

// placeOnRouter sorts the routes of the router that a call of Use is made on.
func (r *Finder) placeOnRouter(u *Use, call *graph.Call) {
	receiver := graph.Place{In: call.In, Expr: call.Receiver()}
	s := r.search()
	if v := r.VarAt(receiver); v != nil {
		s.registered(v, true)
		for _, source := range r.Sources(v) {
			if alias := r.VarAt(source); alias != nil {
				s.registered(alias, true)
			}
		}
		u.Dropped = r.idle(receiver)
	}
	at := graph.Place{In: call.In, Expr: call.Expr}
	if isRouter(call.In.Type(call.Expr)) {
		s.derived(at, at)
		u.Dropped = u.Dropped && r.unused(at)
	}
	u.Mounts = append(u.Mounts, s.mounts...)
	for _, found := range s.found {
		if r.liesOutside(found, call) {
			continue
		}
		earlier := found.Call != nil && precedes(found.via, at)
		if earlier && r.ordered(call, found.Call) {
			u.Missed = append(u.Missed, found)
		} else {
			found.Doubtful = earlier && !r.Owns(call.Obj) && !IgnoresOrder(call)
			u.Routes = append(u.Routes, found)
		}
	}
	u.Panics = containsAny(call.PkgPath(), strictRouters) && slices.ContainsFunc(u.Missed, func(missed Route) bool {
		return missed.Call.Receiver() != nil && missed.Call.In.Object(missed.Call.Receiver()) == call.In.Object(call.Receiver())
	})
}

// IgnoresOrder reports whether a call of Use goes to a library that may apply it to earlier routes too.
func IgnoresOrder(use *graph.Call) bool {
	return containsAny(use.PkgPath(), unorderedRouters) && !onEchoGroup(use)
}

func onEchoGroup(use *graph.Call) bool {
	return strings.Contains(use.PkgPath(), "labstack/echo") && graph.Receiver(use.Obj) != nil && graph.Receiver(use.Obj).Name() == "Group"
}

// idle reports whether a router is a new group that gets middleware and nothing else.
func (r *Finder) idle(receiver graph.Place) bool {
	v := r.VarAt(receiver)
	obj := receiver.In.Object(receiver.Expr).(*types.Var)
	if obj.Kind() != types.LocalVar || len(v.Defs) != 1 || r.CallAt(v.Defs[0].Expr) == nil {
		return false
	}
	if name := r.CallAt(v.Defs[0].Expr).Name(); name != "Group" && name != "With" && name != "Subrouter" || strings.Contains(r.CallAt(v.Defs[0].Expr).PkgPath(), "fiber") {
		return false
	}
	return !slices.ContainsFunc(v.Uses, func(use graph.Place) bool {
		method, ok := use.In.Above(use.Expr).(*ast.SelectorExpr)
		return !blanked(use.In, use.Expr) && (!ok || method.Sel.Name != "Use")
	})
}

// ordered reports whether a router gives a route only the middleware that it has
// when the route is registered. The tree's own router does if registering reads
// a field that Use sets.
func (r *Finder) ordered(use, register *graph.Call) bool {
	if len(use.Targets) == 1 && len(register.Targets) == 1 {
		if inner, route := r.delegated(use), r.delegated(register); inner != nil && route != nil && inner.PkgPath() == route.PkgPath() {
			return r.ordered(inner, route)
		}
		return slices.ContainsFunc(use.Targets[0].Globals, func(obj types.Object) bool {
			field, ok := obj.(*types.Var)
			sets := func(def graph.Def) bool { return def.In == use.Targets[0] }
			return ok && field.IsField() && middlewareList(field.Type()) && slices.ContainsFunc(r.Var(field).Defs, sets) && reads(register.Targets[0], field, maxLift)
		})
	}
	return onEchoGroup(use) || containsAny(use.PkgPath(), orderedRouters) || containsAny(use.PkgPath(), strictRouters)
}

// delegated gives the call by which a method of the tree's router passes its job to a library's method of the same name.
func (r *Finder) delegated(call *graph.Call) *graph.Call {
	for _, inner := range call.Targets[0].Calls {
		if inner.Receiver() != nil && len(inner.Targets) == 0 && strings.EqualFold(inner.Name(), call.Name()) && !r.Owns(inner.Obj) {
			return inner
		}
	}
	return nil
}

func containsAny(path string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(path, part) })
}

func middlewareList(t types.Type) bool {
	list, ok := t.Underlying().(*types.Slice)
	return ok && middlewareType(list.Elem())
}

func reads(f *graph.Func, field types.Object, depth int) bool {
	return slices.Contains(f.Globals, field) || depth > 0 && slices.ContainsFunc(f.Calls, func(call *graph.Call) bool {
		return !call.Dynamic && len(call.Targets) == 1 && reads(call.Targets[0], field, depth-1)
	})
}

// precedes reports whether a runs before b for certain: in one function, or in
// one that is the only caller on the way to each.
func precedes(a, b graph.Place) bool {
	later := lift(b)
	for f, pos := range lift(a) {
		if other, shared := later[f]; shared && pos != other {
			return pos < other
		}
	}
	return false
}

func lift(at graph.Place) map[*graph.Func]token.Pos {
	found := map[*graph.Func]token.Pos{}
	for f, pos := at.In, at.Expr.Pos(); f != nil && len(found) < maxLift; {
		if _, again := found[f]; again {
			break
		}
		found[f] = pos
		switch {
		case f.Parent != nil:
			f, pos = f.Parent, f.Node.Pos()
		case len(f.Callers) == 1:
			f, pos = f.Callers[0].In, f.Callers[0].Expr.Pos()
		default:
			f = nil
		}
	}
	return found
}
