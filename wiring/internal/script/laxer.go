package script

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring"
)

// findLaxerRoutes reports a second route to the same work that adds no guard of its own,
// and leaves off one of the first route's.
func (a *analysis) findLaxerRoutes() {
	twins := map[*syntax.Func][]*Route{}
	for i := range a.Routes {
		if route := &a.Routes[i]; route.Label != "" && route.Path != "" && len(a.handlers[route]) == 1 {
			work := a.workOf(a.handlers[route][0])
			twins[work] = append(twins[work], route)
		}
	}
	for _, work := range a.funcs {
		for _, lax := range twins[work] {
			for _, strict := range twins[work] {
				if g := a.leftOff(lax, strict); g != nil && !slices.ContainsFunc(a.checksIn(work), mayAskRight) {
					a.reportLaxer(lax, strict, g, work)
					break
				}
			}
		}
	}
}

// mayAskRight tells whether a handler's own check may do the job of a guard of rights.
func mayAskRight(c *check) bool {
	if c.code.Form == scriptsite.Inline && onlyAsksWho(c.expr) {
		return false
	}
	return c.code.Form == scriptsite.Inline || c.guard.strength == evident || isAboutRights(c.guard, c.expr)
}

// onlyAsksWho tells a condition that does no more than miss a user, or a field of one that is no right.
func onlyAsksWho(cond *syntax.Node) bool {
	return !NamesRight(cond) && !slices.ContainsFunc(operands(cond, syntax.Or), func(n *syntax.Node) bool {
		return n.Kind != syntax.Not || !n.X.Is(syntax.Name, syntax.Attr) || !wordsOf(chain(n.X)).any(vocab("user")) || !vocab("user id sub").has(n.X.Text)
	})
}

// workOf gives the function to which a handler leaves everything, or else the handler.
func (a *analysis) workOf(handler *syntax.Func) *syntax.Func {
	var calls []*syntax.Node
	for n := range handler.Body.All() {
		if n.Is(syntax.If, syntax.Choice, syntax.Loop, syntax.Def) && !n.Parent.Is(syntax.Def) {
			return handler
		} else if n.Kind == syntax.Call && len(a.targets[n]) > 0 && !isLog(n) {
			calls = append(calls, n)
		}
	}
	if len(calls) != 1 || len(a.targets[calls[0]]) != 1 || a.targets[calls[0]][0].unsure || !a.isAnsweredWhole(calls[0]) ||
		slices.ContainsFunc(calls[0].List, func(arg *syntax.Node) bool { return !a.isParam(arg) }) {
		return handler
	}
	return a.targets[calls[0]][0].to
}

// isAnsweredWhole tells whether a call is the last thing that a handler does, or its result is returned as it is, or as an entry.
func (a *analysis) isAnsweredWhole(call *syntax.Node) bool {
	last := call.In.Body.List[len(call.In.Body.List)-1]
	use := carrier(call).Parent
	if !use.Is(syntax.Assign) {
		return call.Statement() == last && use.Is(syntax.Return, syntax.Block)
	}
	return last.Kind == syntax.Return && last.Has(func(n *syntax.Node) bool { return isSame(n, use.X) && n.Parent.Is(syntax.Return, syntax.Pair) })
}

// leftOff gives the guard that only one of two routes of a router has, or nil. Where the laxer has no middleware of its own and the very
// same handler, any guard counts. Otherwise it must be one of rights, and the routes alike.
func (a *analysis) leftOff(lax, strict *Route) *guard {
	handler := a.handlers[lax][0]
	bare := len(lax.Before) == 0 && lax.At.Is(syntax.Call) && lax.At.Parent.Is(syntax.Block) && handler == a.handlers[strict][0]
	if lax == strict || lax.Router != strict.Router || !bare && !areAlike(lax, strict) ||
		wordsOf(lax.Path).any(publicWords, vocab("me self current shared share")) || wordsOf(handler.Name).ends(vocab("index spa static")) {
		return nil
	}
	has, wants := a.guardsAt(lax), a.guardsAt(strict)
	among := func(all []*application, one *application) bool {
		return slices.ContainsFunc(all, func(other *application) bool { return other.guard.name == one.guard.name })
	}
	if slices.ContainsFunc(has, func(one *application) bool { return !among(wants, one) }) {
		return nil
	}
	for _, one := range wants {
		if !among(has, one) && strict.holds(one) && (bare && one.guard.strength != vague || isAboutRights(one.guard, one.code.Expr)) {
			return one.guard
		}
	}
	return nil
}

// areAlike tells routes by one method, or by two that write, that are about the same records.
func areAlike(a, b *Route) bool {
	method := func(r *Route) string { return strings.Fields(r.Label)[0] }
	writes := vocab("POST PUT PATCH DELETE").has
	return (method(a) == method(b) || writes(method(a)) && writes(method(b))) &&
		len(pathParameter.FindAllString(a.Path, -1)) == len(pathParameter.FindAllString(b.Path, -1))
}

var pathParameter = regexp.MustCompile(`<[^>]*>|\{[^}]*\}|:`)

// isAboutRights tells a guard that asks for more than a signed-in user, by its name or by what it is given.
func isAboutRights(g *guard, use *syntax.Node) bool {
	name := wordsOf(lastName(g.name))
	return name.any(rightWords) || name.starts(vocab("can may has")) || use.Has(func(n *syntax.Node) bool {
		return (n.Kind == syntax.String || n.Kind == syntax.Name && n.Parent.Last() == "Depends") && wordsOf(n.Text).any(rightWords)
	})
}

// NamesRight tells whether an expression speaks of a role, a permission or the like.
func NamesRight(n *syntax.Node) bool { return wordsOf(n.Source()).any(rightWords) }

var rightWords = vocab(`admin superuser staff role roles scope scopes permission permissions owner authorize authorise`)

// guardsAt gives the guards that are applied in a route's registration, or to its router ahead of it.
func (a *analysis) guardsAt(route *Route) []*application {
	var guards []*application
	for _, applied := range a.applied {
		if route.holds(applied) || slices.ContainsFunc(a.Uses, func(use Use) bool { return use.Expr == applied.code.Expr && a.covers(use, route) }) {
			guards = append(guards, applied)
		}
	}
	return guards
}

// holds tells whether a guard is applied in the route's own registration.
func (r *Route) holds(applied *application) bool {
	at := applied.code.Expr
	return r.At.Holds(at) && at.In == r.At.In || slices.ContainsFunc(r.Before, func(m Middleware) bool { return m.Expr == at })
}

func (a *analysis) reportLaxer(lax, strict *Route, g *guard, work *syntax.Func) {
	at, seam := lax.At, a.nameOf(a.handlers[lax][0])
	if slices.ContainsFunc(a.out.Faults, func(f wiring.Fault) bool { return f.Rule == evidence.GuardBypassed && f.Seam == seam }) {
		return
	}
	goal := a.nameOf(work)
	if a.labels[work] != "" {
		goal = "its handler"
	}
	a.out.Faults = append(a.out.Faults, wiring.Fault{
		Rule: evidence.GuardBypassed, Guard: g.name, Declared: a.isDeclared(g), Seam: seam, Key: lax.Label, File: at.File(), Line: at.Line(), Hash: a.digests.of(at),
		Message: fmt.Sprintf("%s gets to %s without %s, which guards it in %s", lax.Label, goal, g.name, strict.Label),
		Remedy:  "Put the guard before this route too, or have an owner accept the exception.",
		Path:    []evidence.Step{a.step(at), {Name: a.nameOf(work), File: work.Module.File, Line: work.Node.Line()}},
	})
}
