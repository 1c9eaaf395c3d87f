package script

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// application is one place where a guard is applied as a decorator, a wrapper or a middleware.
type application struct {
	guard *guard
	code  scriptsite.Site
	// handlers holds the functions behind the guard. With shared set they have one
	// site between them, whose seam is the function that applies the guard.
	handlers []*syntax.Func
	shared   bool
	// missed holds the handlers that were registered too early to be behind it.
	missed []*syntax.Func
	// followed is set when routes that the analysis cannot see may be behind it.
	followed bool
	faults   []fault
}

// deciders are the methods by which a middleware class decides.
var deciders = strings.Fields(`dispatch __call__ process_request process_view has_permission has_object_permission authenticate canActivate use`)

// appliedGuard gives the guard that an expression stands for as a middleware, or nil.
func (a *analysis) appliedGuard(n *syntax.Node) *guard {
	for n.Is(syntax.Call) && !isConstruction(n) {
		n = n.X
	}
	if d := a.Values.Definitions(n); len(d) == 1 && d[0].Kind == syntax.Assign && d[0].Y.Is(syntax.Call) && len(a.targets[d[0].Y]) > 0 && !isConstruction(d[0].Y) {
		n = d[0].Y.X
	}
	for _, v := range a.Values.Unwrapped(a.Values.Of(n)) {
		var g *guard
		switch v.Kind {
		case values.Function:
			g = a.guardOf(v.Func)
		case values.Class, values.Instance:
			g = a.classGuard(v.Class)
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

func isOutsideMiddleware(path string) bool {
	w := wordsOf(lastName(path))
	return !w.any(vocab("exempt any not optional error errorhandler handler loader mark mixin")) && strengthOf("", lastName(path)) == evident ||
		w.ends(vocab("auth bearer basic jwt expressjwt csrf csurf")) || w.any(vocab("required")) && w.any(subjects) ||
		slices.Equal(w, words{"user", "passes", "test"}) || w.any(subjects) && w.starts(vocab("api"))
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
	for n := range a.bodyOf(g).Deep() {
		if n.Kind != syntax.Def {
			continue
		}
		if a.guardOf(n.Func).denies || slices.ContainsFunc(a.checksIn(n.Func), func(c *check) bool { return a.isSure(c) || a.isDenied(c) }) {
			return true
		}
		if a.Dialect.Braces && a.delegatesRefusal(g, n.Func) {
			return true
		}
		// A decorator with a guard's name needs only a way out before its handler.
		if g.strength == evident && a.wraps(n.Func) && n.Func.Body.Has(func(s *syntax.Node) bool { return s.Kind == syntax.If && a.leaves(s.Y.List) && a.isBail(s.Y.List) }) {
			return true
		}
	}
	return slices.ContainsFunc(a.Routes, func(r Route) bool {
		return r.Helper && r.Handler == g.fn.Node && g.strength == evident && len(r.Before) > 0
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

func (a *analysis) middlewareGuard(m Middleware) *application {
	value := m.Value
	if value == nil {
		value = m.Expr
	}
	g := a.appliedGuard(value)
	if g == nil && a.isUnresolved(value) && strengthOf("", value.Text) == evident {
		g = &guard{name: chain(value), strength: evident} // a plug-in has put it there
	}
	if g == nil || !isProduction(m.Expr) {
		return nil
	}
	applied := &application{guard: g, code: scriptsite.Site{Form: scriptsite.Use, Expr: m.Expr, Style: m.Style, Guard: g.fn, Data: g.returns && !g.boolean}}
	if g.fn != nil && a.wrapperIn(g.fn) == nil {
		a.seams[g.fn] = max(a.seams[g.fn], middleware)
	}
	if m.Discards && g.boolean && !g.raises && len(a.callers[g.fn]) == 0 {
		applied.faults = append(applied.faults, fault{rule: evidence.VerdictIgnored, at: m.Expr,
			message: g.name + " returns its verdict, and the framework discards it here", remedy: "Make it raise when it refuses."})
	}
	return applied
}

// findApplications finds where guards are applied.
func (a *analysis) findApplications() {
	for i := range a.Routes {
		route := &a.Routes[i]
		for _, m := range route.Before {
			if applied := a.middlewareGuard(m); applied != nil && len(a.handlers[route]) > 0 {
				applied.handlers = a.handlers[route]
				applied.shared = len(applied.handlers) > 1
				a.apply(applied)
			}
		}
		for _, m := range route.After {
			if applied := a.middlewareGuard(m); applied != nil && len(a.handlers[route]) > 0 {
				applied.missed, applied.shared = a.handlers[route], true
				a.judgeMissed(applied)
				a.apply(applied)
			}
		}
	}
	for _, mount := range a.Mounts {
		for _, m := range mount.Before {
			a.applyToRouter(Use{Middleware: m, Router: mount.Child})
		}
	}
	for _, use := range a.Uses {
		a.applyToRouter(use)
	}
	for _, f := range a.funcs {
		for n := range f.Body.All() {
			if n.Is(syntax.Def, syntax.ClassDef) {
				a.applyDecorators(n)
			} else if inner := a.wrappedIn(n); inner != nil && !n.Parent.Is(syntax.Def, syntax.ClassDef) {
				a.applyWrapper(n, inner)
			}
		}
	}
}

// apply adds an application, or its handlers to the one that is already at its place.
func (a *analysis) apply(applied *application) {
	if !a.isLive(applied.code.Expr) && a.reachable[applied.code.Expr.In] {
		applied.faults = []fault{{rule: evidence.GuardDead, at: applied.code.Expr, remedy: "Remove the constant condition or the exit before it.",
			message: applied.guard.name + " is never applied: this code does not run"}}
	}
	for _, other := range a.applied {
		if other.code.Expr == applied.code.Expr && other.guard.name == applied.guard.name {
			other.handlers = appendNew(slices.Clone(other.handlers), applied.handlers...)
			other.shared = other.shared || len(other.handlers) > 1
			return
		}
	}
	a.applied = append(a.applied, applied)
}

func (a *analysis) applyDecorators(def *syntax.Node) {
	for i, decorator := range def.List {
		g := a.appliedGuard(decorator)
		if g != nil && g.fn == nil && def.Kind == syntax.Def && a.standsAsGuard(def.Func) {
			continue // a library is given its callback, as by @auth.verify_token
		}
		if g == nil || a.isRegistration(decorator) || g.fn != nil && a.wrapperIn(g.fn) == nil && g.fn.Name != "__call__" {
			continue
		}
		applied := &application{guard: g, code: scriptsite.Site{Form: scriptsite.Wrap, Expr: decorator, Guard: g.fn}, shared: def.Kind == syntax.ClassDef}
		if def.Kind == syntax.Def {
			applied.handlers = []*syntax.Func{def.Func}
		} else {
			applied.handlers = slices.DeleteFunc(values.Methods(def.Class), func(f *syntax.Func) bool { return a.seams[f] != routed })
		}
		if j := slices.IndexFunc(def.List[i:], a.isRegistration); j > 0 {
			route := def.List[i+j]
			applied.faults = []fault{{rule: evidence.GuardLate, at: decorator, fix: swapped(decorator, route),
				message: fmt.Sprintf("@%s stands above @%s, so the route is registered without it", decorator.Brief(), route.Brief()),
				remedy:  "Put the route's decorator first, and the guard below it."}}
		}
		a.apply(applied)
	}
}

func (a *analysis) isRegistration(n *syntax.Node) bool {
	return slices.ContainsFunc(a.Routes, func(r Route) bool { return r.At == n }) || slices.ContainsFunc(a.Uses, func(u Use) bool { return u.Expr == n }) ||
		n.Parent.Is(syntax.Def) && a.registers(n)
}

// registers tells whether a decorator of the repository keeps the function that it is given in a table.
func (a *analysis) registers(decorator *syntax.Node) bool {
	return slices.ContainsFunc(a.Values.Callable(a.Values.Of(decorator)), func(v values.Value) bool {
		return a.wrapperIn(v.Func) == nil && v.Func.Body.Has(func(n *syntax.Node) bool {
			return n.Kind == syntax.Assign && n.X.Is(syntax.Index) && a.isParam(n.Y) && a.Values.Variable(n.Y).Owner == v.Func && !a.isParam(n.X.Root())
		})
	})
}

func (a *analysis) applyWrapper(call, inner *syntax.Node) {
	g := a.appliedGuard(call)
	// A library that is given a strategy's name and a function takes that for a callback.
	if g == nil || g.fn == nil && a.Dialect.Braces && call.Arg(0, "").Is(syntax.String) || a.passesOn(call.Parent) || slices.ContainsFunc(a.applied, func(other *application) bool { return other.code.Expr.Holds(call) }) {
		return
	}
	applied := &application{guard: g, handlers: a.handlersOf(inner, 0), code: scriptsite.Site{Form: scriptsite.Wrap, Expr: call, Next: inner, Guard: g.fn}}
	for i := range a.Routes {
		if a.Routes[i].At.Holds(call) && len(a.handlers[&a.Routes[i]]) > 0 {
			applied.handlers = appendNew(applied.handlers, a.handlers[&a.Routes[i]]...)
		}
	}
	if g.fn == nil && isConstruction(call) && !a.routedWraps[call] {
		return // a client's credentials, such as HTTPBasicAuth(name, password)
	}
	// The line of a shorthand is no site: each use of the shorthand is.
	if call.Parent.Is(syntax.Return) && a.isParam(inner) && a.behindShorthand(call.In) != call.In {
		return
	}
	applied.shared = len(applied.handlers) != 1
	bare := !a.routedWraps[call] && !applied.shared && a.seams[applied.handlers[0]] == routed && call.Parent.Is(syntax.Assign) && call.Parent.X.Is(syntax.Name)
	if g.fn != nil && call.Parent.Is(syntax.Block) && a.guardOf(g.fn).returns || bare {
		applied.faults = []fault{{rule: evidence.VerdictIgnored, at: call, remedy: "Register what " + g.name + " returns, not the bare handler.",
			message: "the guarded handler that " + g.name + " returns is not used"}}
	}
	a.apply(applied)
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
