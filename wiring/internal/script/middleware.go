package script

import (
	"fmt"
	"slices"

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
	// label names the seam of a route whose handler is out of sight.
	label string
	// unseen names the further such seams behind a middleware of their router.
	unseen []string
	// missed holds the handlers that were registered too early to be behind it.
	missed []*syntax.Func
	// followed is set when routes that the analysis cannot see may be behind it.
	followed bool
	faults   []fault
}

func (a *analysis) middlewareGuard(m Middleware) *application {
	value := m.Value
	if value == nil {
		value = m.Expr
	}
	g := a.appliedGuard(value)
	if m.Library != "" {
		g = &guard{name: m.Library, strength: evident}
	} else if g == nil && a.isUnresolved(value) && strengthOf("", value.Text) == evident {
		g = &guard{name: chain(value), strength: evident} // a plug-in has put it there
	}
	if g == nil || !isProduction(m.Expr) {
		return nil
	}
	applied := &application{guard: g, code: scriptsite.Site{Form: scriptsite.Use, Expr: m.Expr, Style: m.Style, Guard: g.fn, Data: g.returns && !g.boolean}}
	if g.fn != nil && a.wrapperIn(g.fn) == nil {
		a.seams[g.fn] = max(a.seams[g.fn], middleware)
	}
	applied.faults = append(a.uncalledMiddleware(m, value, g), a.chosenAgainst(value, g)...)
	if m.Discards && g.boolean && !g.raises && len(a.callers[g.fn]) == 0 {
		applied.faults = append(applied.faults, fault{rule: evidence.VerdictIgnored, at: m.Expr,
			message: g.name + " returns its verdict, and the framework discards it here", remedy: "Make it raise when it refuses."})
	}
	if lost := a.returnedError(g); lost != nil && m.Injected {
		applied.faults = append(applied.faults, fault{rule: evidence.VerdictIgnored, at: lost,
			message: g.name + " returns its refusal, which stops nothing in a dependency", remedy: "Raise it.",
			fix: []evidence.Edit{replace(lost, lost.Start, lost.X.Start, "raise ")}})
	}
	return applied
}

// returnedError gives the statement by which a guard that no code calls returns an HTTPException, or nil.
func (a *analysis) returnedError(g *guard) *syntax.Node {
	if g.fn == nil || len(a.callers[g.fn]) > 0 {
		return nil
	}
	for n := range g.fn.Body.All() {
		if n.Kind == syntax.Return && n.X.Is(syntax.Call) && slices.ContainsFunc(append(a.resultsOf(n.X), n.X), func(made *syntax.Node) bool { return made.Last() == "HTTPException" }) {
			return n
		}
	}
	return nil
}

// findApplications finds where guards are applied.
func (a *analysis) findApplications() {
	for i := range a.Routes {
		route := &a.Routes[i]
		for _, m := range route.Before {
			if applied := a.middlewareGuard(m); applied != nil && (len(a.handlers[route]) > 0 || a.outsideSeam(route) != "") {
				applied.handlers = a.handlers[route]
				if applied.shared = len(applied.handlers) != 1; len(applied.handlers) == 0 {
					applied.label = a.outsideSeam(route)
				}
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
	a.extendThroughMiddleware()
}

// extendThroughMiddleware puts a guard that decorates a middleware, or another guard's wrapper, before all that lies behind that.
func (a *analysis) extendThroughMiddleware() {
	for _, inner := range a.applied {
		def := inner.code.Expr.Parent
		if !def.Is(syntax.Def) || inner.code.Form != scriptsite.Wrap || a.seams[def.Func] == routed {
			continue
		}
		var further []*syntax.Func
		for _, outer := range a.applied {
			if outer != inner && outer.guard.fn != nil && isWithin(def.Func.Outer, outer.guard.fn) && a.wraps(def.Func) {
				further = append(further, outer.handlers...)
			}
		}
		for _, use := range a.Uses {
			if use.Expr.Parent == def {
				further = append(further, a.behindUse(use).handlers...)
			}
		}
		if len(further) > 0 {
			inner.handlers, inner.shared = appendNew(slices.Clone(inner.handlers), further...), true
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
			other.unseen = appendNew(slices.Clone(other.unseen), applied.unseen...)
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
		if rule := a.ruleAt(decorator); rule != nil {
			g = rule
		} else if g == nil || a.makesRule(decorator) || a.isRegistration(decorator) || g.fn != nil && a.wrapperIn(g.fn) == nil && g.fn.Name != "__call__" {
			continue
		}
		applied := &application{guard: g, code: scriptsite.Site{Form: scriptsite.Wrap, Expr: decorator, Guard: g.fn}, shared: def.Kind == syntax.ClassDef}
		applied.faults = a.uncalledDecorator(decorator, g)
		if def.Kind == syntax.Def {
			applied.handlers = []*syntax.Func{def.Func}
		} else {
			applied.handlers = slices.DeleteFunc(values.Methods(def.Class), func(f *syntax.Func) bool {
				only := decorator.Arg(1, "name")
				return a.seams[f] != routed || decorator.Last() == "method_decorator" && only.Is(syntax.String) && only.Text != "dispatch" && only.Text != f.Name
			})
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
	return slices.ContainsFunc(a.Routes, func(r Route) bool { return r.At == n && !r.Wraps }) || slices.ContainsFunc(a.Uses, func(u Use) bool { return u.Expr == n }) ||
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
	if g == nil || g.fn == nil && a.Dialect.Braces && call.Arg(0, "").Is(syntax.String) || a.passesOn(call.Parent) || slices.ContainsFunc(a.applied, func(other *application) bool {
		return other.code.Expr.Holds(call) && !other.code.Next.Holds(call)
	}) {
		return
	}
	if g.fn == nil && call.Last() == "user_passes_test" && !call.X.Is(syntax.Call) {
		return // it is given the test, and makes a decorator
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
