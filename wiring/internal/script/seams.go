package script

import (
	"slices"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// seamKind says why a function is a seam. A greater kind is a surer one.
type seamKind int

const (
	noSeam seamKind = iota
	// entry is a function that only outside code calls.
	entry
	dispatcher
	middleware
	routed
)

// inert decorators hand their function to nobody.
var inert = vocab(`staticmethod classmethod property wraps cache lru_cache cached_property abstractmethod override overload contextmanager asynccontextmanager dataclass final`)

// registerRoutes finds the functions behind each route.
func (a *analysis) registerRoutes() {
	for i := range a.Routes {
		route := &a.Routes[i]
		if !isProduction(route.At) || route.View != nil {
			continue
		}
		a.handlers[route], a.registrations[route.At] = a.handlersOf(route.Handler, 0), true
		for _, f := range a.handlers[route] {
			if route.Helper {
				a.seams[f] = max(a.seams[f], middleware)
				continue
			}
			a.seams[f], a.hasRoutes = routed, true
			if f.Name == "" && a.labels[f] == "" {
				a.labels[f] = route.Label
			}
		}
	}
	a.qualifyLabels()
}

// outsideSeam names a route whose handler is a library's, or could not be followed. For any other it gives "".
func (a *analysis) outsideSeam(route *Route) string {
	switch {
	case len(a.handlers[route]) > 0 || !isProduction(route.At):
	case route.View != nil:
		return a.nameIn(route.At.In.Module, route.View.Name)
	case route.Path != "":
		return route.Label
	}
	return ""
}

// handlersOf gives the functions in a handler expression, from inside any wrappers.
func (a *analysis) handlersOf(n *syntax.Node, depth int) []*syntax.Func {
	const deepest = 6
	if inner := a.wrappedIn(n); inner != nil && depth < deepest {
		a.routedWraps[n] = true
		return a.handlersOf(inner, depth+1)
	}
	if d := a.Values.Definitions(n); len(d) == 1 && d[0].Kind == syntax.Assign && a.wrappedIn(d[0].Y) != nil && depth < deepest {
		return a.handlersOf(d[0].Y, depth+1)
	}
	var found []*syntax.Func
	for _, v := range a.Values.Callable(a.Values.Of(n)) {
		if v.Func.Module.Role == syntax.Production && !values.IsConstructor(v.Func) {
			found = appendNew(found, v.Func)
		}
	}
	return found
}

// wrappedIn gives the argument of a call that is a handler which the call wraps, or nil.
func (a *analysis) wrappedIn(call *syntax.Node) *syntax.Node {
	if !call.Is(syntax.Call) {
		return nil
	}
	callees := a.Values.Callees(call)
	if len(callees) > 0 && !slices.ContainsFunc(callees, func(v values.Value) bool { return a.wrapperIn(v.Func) != nil }) {
		return nil
	}
	for _, arg := range slices.Backward(call.List) {
		if (len(a.Values.Callable(a.Values.Of(arg))) > 0 || a.wrappedIn(arg) != nil || a.makesView(arg)) &&
			(len(callees) != 1 || !a.onlyAsks(callees[0].Func, slices.Index(call.List, arg))) {
			return arg
		}
	}
	return nil
}

// onlyAsks tells whether a function is given a predicate: all that it does with one of its parameters is to call it, and test the answer.
func (a *analysis) onlyAsks(f *syntax.Func, position int) bool {
	asked := false
	for n := range f.Body.Deep() {
		if position >= len(f.Params) || n.Text != f.Params[position].Text || !a.isParam(n) || a.Values.Variable(n).Owner != f {
			continue
		}
		if asked = n.Parent.Is(syntax.Call) && n.Parent.X == n && carrier(n.Parent).Parent.Is(syntax.Not, syntax.If); !asked {
			break
		}
	}
	return asked
}

// makesView tells whether a call gives the view of a class: by as_view, or as an instance where the class is routed.
func (a *analysis) makesView(call *syntax.Node) bool {
	return call.Is(syntax.Call) && (call.Last() == "as_view" || isConstruction(call) && slices.ContainsFunc(a.Mounts, func(m Mount) bool {
		return m.Child.Kind == values.Class && m.Child.Class.Name == call.Last() && m.At.In == call.In && m.At.Holds(call)
	}))
}

// wrapperIn gives the closure in f that calls what f was given, or nil.
func (a *analysis) wrapperIn(f *syntax.Func) *syntax.Func {
	for n := range a.behindShorthand(f).Body.Deep() {
		if n.Kind == syntax.Def && a.wraps(n.Func) && !a.setsUpRoutes(f) {
			return n.Func
		}
	}
	return nil
}

// setsUpRoutes tells a function that registers several routes, and so only uses the functions that it is given.
func (a *analysis) setsUpRoutes(f *syntax.Func) bool {
	const several = 3
	count := 0
	for _, route := range a.Routes {
		if route.At.In == f && !route.Helper {
			count++
		}
	}
	return count >= several
}

// behindShorthand gives the decorator for which f is only a short name, as with
// "return require_role('admin')(fn)", and otherwise f.
func (a *analysis) behindShorthand(f *syntax.Func) *syntax.Func {
	const deepest = 3
	for next, depth := f, 0; depth < deepest; depth++ {
		if len(next.Body.List) != 1 || next.Body.List[0].Kind != syntax.Return || !next.Body.List[0].X.Is(syntax.Call) {
			break
		}
		call := next.Body.List[0].X
		callees := a.Values.Callees(call)
		if len(callees) > 0 && values.IsConstructor(callees[0].Func) {
			callees = a.Values.Callable(a.Values.Of(call))
		}
		if len(callees) != 1 {
			break
		}
		if next = callees[0].Func; next.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Def }) && len(next.Params) > 0 {
			return next
		}
	}
	return f
}

// findSeams adds the seams that no framework names, and works out which functions can run.
func (a *analysis) findSeams() {
	programs := a.imports(a.programs()...)
	for _, f := range a.funcs {
		if f.Node != nil {
			a.seams[f] = max(a.seams[f], a.seamKindOf(f))
			a.serves = a.serves || a.seams[f] == routed || a.seams[f] == dispatcher
		}
	}
	unloaded := a.findUnloaded()
	a.markReachable(slices.DeleteFunc(slices.Clone(a.funcs), func(f *syntax.Func) bool { return unloaded[f.Module] || !a.isRoot(f, programs[f.Module]) }))
	lent := a.lentToLibraries()
	for _, f := range a.funcs {
		if f.Node == nil || a.seams[f] != noSeam {
			continue
		}
		called := slices.ContainsFunc(a.callers[f], func(e edge) bool {
			return e.at.In.Node != nil && e.at.In != f && !e.unsure && a.reachable[e.at.In] && !e.leavesPage()
		})
		if !called && f.Name == "" && f.Outer.Node != nil && f.Node.Parent.Is(syntax.Call, syntax.Pair) {
			a.connect(edge{at: f.Node, to: f})
		} else if (!called || a.offered[f]) && !a.standsAsGuard(f) || !called && (a.isHandedOn(f) || lent[f]) || a.isFrameworkHook(f) || a.declaredSeams[f] {
			a.seams[f] = entry
		}
	}
}

// lentToLibraries gives the functions that live code hands to the constructor of a library's class, which is then what calls them.
func (a *analysis) lentToLibraries() map[*syntax.Func]bool {
	lent := map[*syntax.Func]bool{}
	for call, edges := range a.targets {
		builds := isConstruction(call) || call.X.Root().Is(syntax.Super)
		if len(edges) > 0 || !builds || !a.reachable[call.In] || vocab("Depends Security").has(call.Last()) {
			continue
		}
		for _, arg := range call.List {
			if arg.Kind == syntax.Pair {
				arg = arg.Y
			}
			if f := a.functionNamed(arg); f != nil && arg.Is(syntax.Name, syntax.Attr) && !a.declared[f] && a.wrapperIn(f) == nil {
				lent[f] = true
			}
		}
	}
	return lent
}

// isFrameworkHook tells whether f is a method that only a library's base class calls, as it does a form's validators.
func (a *analysis) isFrameworkHook(f *syntax.Func) bool {
	return f.Class != nil && a.reachable[f] && len(a.callers[f]) == 0 && !a.declared[f] && a.hasFramework(f.Class)
}

// isRoot tells whether code outside the repository may run f.
func (a *analysis) isRoot(f *syntax.Func, inProgram bool) bool {
	switch {
	case f.Node == nil || a.seams[f] == routed || a.declaredSeams[f] || a.isHandedOn(f) || a.buildsApp(f):
		return true
	case f.Outer.Node == nil && a.isFrontDoor(f):
		return true
	case !a.offered[f] && (inProgram || f.Outer.Node != nil || !isPublic(f) || wordsOf(f.Name).any(retired)):
		return false
	case a.wraps(f) || a.wrapperIn(f) != nil:
		return a.offered[f] || !a.serves || a.guardOf(f).strength == unnamed && wordsOf(f.Name).any(toolVerbs, dispatchers) && !isDjangoMiddleware(f)
	}
	return !a.standsAsGuard(f)
}

var retired = vocab(`legacy old unused deprecated obsolete`)

// isFrontDoor tells whether a function that nothing calls must be how work comes
// in: it runs the routes of a home-made router, or it is the only dispatcher.
func (a *analysis) isFrontDoor(f *syntax.Func) bool {
	if len(a.callers[f]) > 0 || wordsOf(f.Name).any(retired) {
		return false
	}
	if a.hasRoutes {
		return f.Class != nil && slices.ContainsFunc(a.reachedFrom(f), func(to *syntax.Func) bool { return a.seams[to] == routed })
	}
	return a.seams[f] == dispatcher && !slices.ContainsFunc(a.funcs, func(other *syntax.Func) bool {
		return other != f && a.seams[other] == dispatcher && !wordsOf(other.Name).any(retired) && !slices.Contains(a.reachedFrom(f), other) && (isPublic(other) || len(a.callers[other]) > 0) &&
			(!isPublic(f) || len(a.callers[other]) > 0)
	})
}

// buildsApp tells whether f makes an application or registers routes, as a factory that a server calls does.
func (a *analysis) buildsApp(f *syntax.Func) bool {
	return slices.ContainsFunc(a.Routes, func(r Route) bool {
		return r.At.In == f && (!r.Helper || a.Dialect.Braces && isPublic(f) && f.Outer.Node == nil)
	}) ||
		slices.ContainsFunc(a.Mounts, func(m Mount) bool { return m.At.In == f }) ||
		slices.ContainsFunc(a.Uses, func(u Use) bool { return u.Router.At != nil && u.Router.At.In == f })
}

// isDjangoMiddleware tells the method of a class that only runs where the settings name it.
func isDjangoMiddleware(f *syntax.Func) bool {
	return f.Name == "__call__" && f.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Call && n.Last() == "get_response" })
}

// programs gives the modules that are started: those with routes, and in a project
// that offers nothing to others, those with a main block.
func (a *analysis) programs() []*syntax.Module {
	var found []*syntax.Module
	for _, route := range a.Routes {
		if isProduction(route.At) && !route.Helper {
			found = appendNew(found, route.At.In.Module)
		}
	}
	for _, m := range a.Values.Modules {
		if m.Main && m.Role == syntax.Production && len(a.offered) == 0 {
			found = appendNew(found, m)
		}
	}
	return found
}

// findOffered finds the functions that a package's entry file offers to other projects.
// In an application those are only methods of which it makes no use itself.
func (a *analysis) findOffered() {
	for _, m := range a.Values.Modules {
		if !m.Public || m.Role != syntax.Production {
			continue
		}
		app := a.hasRoutes && !m.Published
		for _, v := range a.Values.Exports(m) {
			if v.Kind == values.Function && isPublic(v.Func) && !app {
				a.offered[v.Func] = true
			}
			if v.Kind != values.Class {
				continue
			}
			for _, class := range a.Values.Lineage(v.Class) {
				for _, method := range values.Methods(class) {
					if !method.Private && (!app || len(a.callers[method]) == 0 && !a.standsAsGuard(method) && !a.wraps(method)) {
						a.offered[method] = true
					}
				}
			}
		}
	}
}

func isPublic(f *syntax.Func) bool { return !f.Private && (f.Class == nil || !f.Class.Private) }

func (a *analysis) seamKindOf(f *syntax.Func) seamKind {
	w := wordsOf(f.Name)
	switch {
	case a.wraps(f) && (len(a.callers[f]) == 0 || f.Outer.Node != nil || !a.standsAsGuard(f)):
		return middleware
	case a.standsAsGuard(f) || w.any(vocab("error errors exception failure get make create build register add find")):
		return noSeam
	case w.any(dispatchers) || w.starts(toolVerbs) && w.ends(toolNouns):
		return dispatcher
	}
	return noSeam
}

// isHandedOn tells whether a decorator may give f to code that calls it.
func (a *analysis) isHandedOn(f *syntax.Func) bool {
	return slices.ContainsFunc(f.Node.List, func(decorator *syntax.Node) bool {
		return !inert.has(decorator.Last()) && !slices.ContainsFunc(a.Values.Callable(a.Values.Of(decorator)), func(v values.Value) bool {
			return a.wrapperIn(v.Func) != nil
		})
	}) && f.Outer.Outer == nil
}
