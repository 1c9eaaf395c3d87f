package script

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// deciders are the methods by which a middleware class decides.
var deciders = strings.Fields(`dispatch __call__ process_request process_view has_permission has_object_permission authenticate canActivate use`)

// appliedGuard gives the guard that an expression stands for as a middleware, or nil.
func (a *analysis) appliedGuard(n *syntax.Node) *guard {
	if n.Is(syntax.Choice) {
		return cmp.Or(a.appliedGuard(n.Y), a.appliedGuard(n.Z))
	}
	if n.Is(syntax.Call) && n.Last() == "method_decorator" && n.Arg(0, "decorator") != nil {
		n = n.Arg(0, "decorator")
	}
	for n.Is(syntax.Call) && !isConstruction(n) || n.Is(syntax.Attr) && n.Text == "bind" {
		n = n.X
	}
	if d := a.Values.Definitions(n); len(d) == 1 && d[0].Kind == syntax.Assign && d[0].Y.Is(syntax.Call) && len(a.targets[d[0].Y]) > 0 && !isConstruction(d[0].Y) {
		n = d[0].Y.X
	}
	for _, v := range a.Values.Unwrapped(a.Values.Of(n)) {
		var g *guard
		switch v.Kind {
		case values.Function:
			if made := a.libraryGuardFrom(v.Func); made != nil {
				return made
			}
			g = a.guardOf(v.Func)
		case values.Class, values.Instance:
			if swallowsRefusal(v.Class) && !a.declared[a.decider(v.Class)] {
				continue
			}
			if g = a.classGuard(v.Class); g == nil && slices.ContainsFunc(a.Values.OutsideBases(v.Class), isOutsideMiddleware) {
				return &guard{name: a.nameIn(v.Class.Node.In.Module, v.Class.Name), strength: evident} // a library's class decides for it
			}
		case values.Outside:
			if name := strings.ReplaceAll(v.Path, "()", ""); isOutsideMiddleware(name) || a.namedOutside[name] {
				return &guard{name: name, strength: evident}
			}
		}
		if g != nil && g.fn.Module.Role == syntax.Production && a.canRefuse(g) {
			return g
		}
	}
	return nil
}

// swallowsRefusal tells a Passport guard of NestJS whose own handleRequest lets the request on whether or not there is a user.
func swallowsRefusal(class *syntax.Class) bool {
	methods := values.Methods(class)
	return slices.ContainsFunc(methods, func(f *syntax.Func) bool {
		return f.Name == "handleRequest" && !f.Body.Has(func(n *syntax.Node) bool { return n.Is(syntax.Raise, syntax.Call) })
	}) && !slices.ContainsFunc(methods, func(f *syntax.Func) bool { return f.Name == "canActivate" && branches(f) })
}

// libraryGuardFrom gives the middleware of a library that a function does nothing but set up and return, or nil.
func (a *analysis) libraryGuardFrom(f *syntax.Func) *guard {
	if len(f.Body.List) != 1 || f.Body.List[0].Kind != syntax.Return || a.declared[f] {
		return nil
	}
	call := f.Body.List[0].X
	if !call.Is(syntax.Call) || len(a.Values.Callees(call)) > 0 || slices.ContainsFunc(call.List, a.isParam) && slices.ContainsFunc(f.Params, func(param *syntax.Node) bool {
		return requestWords.has(param.Text)
	}) {
		return nil
	}
	return a.appliedGuard(call)
}

// waivers mark what takes a guard off, as login_not_required does.
var waivers = vocab(`exempt not`)

// describers are the libraries whose decorators only document a guard, as ApiBearerAuth does.
var describers = vocab(`swagger openapi spectacular yasg flasgger`)

func isOutsideMiddleware(path string) bool {
	w := wordsOf(lastName(path))
	if w.any(waivers) || wordsOf(path).any(describers) || lastName(path) == "requires_csrf_token" {
		return false
	}
	if strings.HasSuffix(path, "Permission.require") {
		return true // Flask-Principal
	}
	return !w.any(vocab("any optional error errorhandler handler loader mark mixin")) && strengthOf("", lastName(path)) == evident ||
		w.ends(vocab("auth bearer basic jwt expressjwt csrf csurf")) || w.any(vocab("required")) && w.any(subjects) ||
		slices.Equal(w[:min(len(w), 3)], words{"user", "passes", "test"}) || w.any(subjects) && w.starts(vocab("api"))
}

func (a *analysis) decider(class *syntax.Class) *syntax.Func {
	for _, name := range deciders {
		for _, v := range a.Values.Member(values.Value{Kind: values.Instance, Class: class}, name) {
			if v.Kind == values.Function {
				return v.Func
			}
		}
	}
	return nil
}

func (a *analysis) classGuard(class *syntax.Class) *guard {
	method := a.decider(class)
	if method == nil {
		return nil
	}
	g := *a.guardOf(method)
	g.name, g.strength = a.nameIn(class.Node.In.Module, class.Name), max(g.strength, strengthOf("", class.Name))
	return &g
}

// bodyOf gives the Def that holds what a middleware does.
func (a *analysis) bodyOf(g *guard) *syntax.Node {
	if a.wrapperIn(g.fn) != nil {
		return a.behindShorthand(g.fn).Node
	}
	return g.fn.Node
}

// canRefuse tells whether a middleware, with its closures, holds anything that refuses.
func (a *analysis) canRefuse(g *guard) bool {
	if a.keepsCallback(g.fn) {
		return false
	}
	if a.named[g.fn] && !a.declared[g.fn] && a.onlyPassesOn(g) {
		return false
	}
	if a.named[g.fn] || g.strength == vague && g.raises && !g.returns || g.strength == evident && !wordsOf(g.fn.Name).any(vocab("optional")) && (g.boolean || g.raises || g.relays) {
		return true
	}
	if a.defersToLibrary(g) {
		return true
	}
	for n := range a.bodyOf(g).Deep() {
		if a.borrowsGuard(n) || a.leavesToLibrary(n) {
			return true
		}
		if n.Kind != syntax.Def {
			continue
		}
		if a.guardOf(n.Func).denies || slices.ContainsFunc(a.checksIn(n.Func), func(c *check) bool { return a.isSure(c) || a.isDenied(c) }) {
			return true
		}
		if a.Dialect.Braces && a.delegatesRefusal(g, n.Func) {
			return true
		}
		if (g.strength == evident || a.wraps(n.Func) && demands(g.fn.Name)) && a.mayWithhold(n.Func) {
			return true
		}
	}
	return slices.ContainsFunc(a.Routes, func(r Route) bool {
		return r.Helper && r.Handler == g.fn.Node && g.strength == evident && len(r.Before) > 0
	})
}

// defersToLibrary tells whether a class leaves the verdict to the library's guard that it extends.
func (a *analysis) defersToLibrary(g *guard) bool {
	class := g.fn.Class
	return class != nil && !wordsOf(class.Name).any(vocab("optional")) && slices.ContainsFunc(a.Values.OutsideBases(class), isOutsideMiddleware) &&
		g.fn.Body.Has(func(n *syntax.Node) bool {
			call := withoutAwait(n.X)
			return n.Kind == syntax.Return && call.Is(syntax.Call) && call.X.Is(syntax.Attr) && call.X.X.Is(syntax.Super) &&
				call.X.Text == g.fn.Name && slices.Contains(deciders, g.fn.Name)
		})
}

// demands tells whether a wrapper is named for something that it insists on, as anonymous_user_required is.
func demands(name string) bool {
	w := wordsOf(name)
	return w.starts(vocab("require requires")) || w.ends(vocab("required only"))
}

// borrowsGuard tells whether a call runs a wrapper's handler under another guard, as "login_required(view)(*args)" does.
func (a *analysis) borrowsGuard(call *syntax.Node) bool {
	return call.Is(syntax.Call) && call.X.Is(syntax.Call) && a.passesOn(call) && isOutsideMiddleware(call.X.Last())
}

// leavesToLibrary tells whether a call hands a request, with its next handler, to a library's guard.
func (a *analysis) leavesToLibrary(call *syntax.Node) bool {
	return call.Is(syntax.Call) && len(call.List) > 1 && call.List[len(call.List)-1].Text == "next" && a.isParam(call.List[len(call.List)-1]) &&
		slices.ContainsFunc(a.Values.Paths(call.X), func(path string) bool { return isOutsideMiddleware(strings.ReplaceAll(path, "()", "")) })
}

// mayWithhold tells whether a wrapper has a way out on which it neither runs its handler nor does other work.
func (a *analysis) mayWithhold(f *syntax.Func) bool {
	passes := slices.DeleteFunc(slices.Collect(f.Body.All()), func(n *syntax.Node) bool { return n.Kind != syntax.Call || !a.passesOn(n) })
	return len(passes) > 0 && slices.ContainsFunc(without(a.walk(f, scenario{}, passes...).before, nil), func(n *syntax.Node) bool {
		return a.isExit(n) && !inHandler(n) && a.isBail([]*syntax.Node{n})
	})
}

// onlyPassesOn tells whether a middleware has been emptied: it hands the work on, and decides nothing.
func (a *analysis) onlyPassesOn(g *guard) bool {
	passes := false
	for n := range a.bodyOf(g).Deep() {
		isCall := n.Kind == syntax.Call && !n.Parent.Is(syntax.Def)
		if n.Is(syntax.If, syntax.Choice, syntax.Try, syntax.Raise, syntax.And, syntax.Or) || isCall && !a.passesOn(n) && !isLog(n) {
			return false
		}
		passes = passes || isCall && a.passesOn(n)
	}
	return passes
}

// delegatesRefusal tells whether part of a middleware hands the request to a function
// that denies. Only a guard's kind of name, on either, makes that its job.
func (a *analysis) delegatesRefusal(g *guard, part *syntax.Func) bool {
	return slices.ContainsFunc(a.callees[part], func(e edge) bool {
		named := strengthOf("", e.at.Last()) == evident || wordsOf(g.fn.Name).any(subjects, guardWords)
		return named && !wordsOf(g.fn.Name).any(vocab("optional")) && slices.ContainsFunc(a.reachedWithin(e.to, 1), func(f *syntax.Func) bool { return a.guardOf(f).denies })
	})
}

// reachedWithin gives f, its closures, and the same for what it calls up to a depth.
func (a *analysis) reachedWithin(f *syntax.Func, depth int) []*syntax.Func {
	var found []*syntax.Func
	for n := range f.Node.Deep() {
		if n.Kind == syntax.Def {
			found = append(found, n.Func)
		}
	}
	for _, e := range a.callees[f] {
		if depth > 0 {
			found = append(found, a.reachedWithin(e.to, depth-1)...)
		}
	}
	return found
}
