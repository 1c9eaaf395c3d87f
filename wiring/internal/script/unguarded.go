package script

import (
	"fmt"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// findUnguardedRoutes reports a route with no guard at all that gets to an effect
// which another route guards.
func (a *analysis) findUnguardedRoutes() {
	guarded := map[*syntax.Func]bool{}
	for i := range a.Routes {
		for _, f := range a.handlers[&a.Routes[i]] {
			guarded[f] = guarded[f] || a.Routes[i].Internal
		}
	}
	sites := map[*syntax.Func][]*placed{}
	for _, p := range a.placed {
		for _, f := range append([]*syntax.Func{p.way.seam}, p.covers...) {
			guarded[f], sites[f] = true, append(sites[f], p)
		}
	}
	reported := map[*syntax.Func]bool{}
	for _, p := range a.placed {
		for _, effect := range a.effectsOf(p) {
			for _, w := range a.waysTo(effect, nil) {
				if p.faulty || p.guard.strength == vague || a.seams[w.seam] < dispatcher && !p.Declared && len(w.edges) > 1 || guarded[w.seam] || reported[w.seam] || a.seams[w.seam] != a.seams[p.way.seam] || len(w.edges) == 0 || len(w.edges) > 2 ||
					a.effects[effect] || wordsOf(a.nameOf(w.seam)).any(publicWords) || slices.ContainsFunc(w.edges, func(e edge) bool { return e.unsure }) {
					continue
				}
				reported[w.seam] = true
				a.reportRound(p.guard, w, fault{key: a.nameOf(w.seam),
					message: fmt.Sprintf("%s gets to %s without %s, which guards it in %s", a.nameOf(w.seam), a.nameOf(effect), p.Guard, p.Seam)})
			}
		}
	}
	a.findUnguardedTwins(guarded, reported)
	a.findLaxestCallers(sites, reported)
}

// findLaxestCallers reports a route that makes a change for whoever is signed in, with no check of its own and
// no look at who that is, where each other route that makes this change asks for a right as well.
func (a *analysis) findLaxestCallers(sites map[*syntax.Func][]*placed, reported map[*syntax.Func]bool) {
	for _, lax := range a.funcs {
		if a.seams[lax] != routed || len(sites[lax]) == 0 || reported[lax] || len(a.checksIn(lax)) > 0 || wordsOf(a.nameOf(lax)).any(publicWords) ||
			lax.Body.Has(a.namesCaller) || slices.ContainsFunc(sites[lax], func(p *placed) bool { return p.code.Expr.In != lax && isAboutRights(p.guard, p.code.Expr) }) {
			continue
		}
		for call := range lax.Body.Deep() {
			effect := a.changeMadeBy(call)
			if effect == nil || reported[lax] || !keepsRecords(effect) {
				continue
			}
			if p := a.rightAskedFor(effect, lax, sites); p != nil {
				reported[lax] = true
				a.reportRound(p.guard, way{lax, []edge{{at: call, to: effect}}}, fault{key: a.nameOf(lax),
					message: fmt.Sprintf("%s gets to %s without %s, which guards it in %s", a.nameOf(lax), a.nameOf(effect), p.Guard, p.Seam)})
			}
		}
	}
}

// asksOwner tells a site whose guard compares the caller with a record's owner.
func asksOwner(p *placed) bool {
	return p.code.Form == scriptsite.Call && p.guard.fn != nil && p.guard.fn.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.If && asksRight(n.X) })
}

// keepsRecords tells a function that changes what is stored from one that sends or runs something for any caller.
func keepsRecords(f *syntax.Func) bool {
	return !wordsOf(f.Name).any(dispatchers, vocab("send process run execute exec write publish forward")) &&
		!slices.ContainsFunc(f.Params, func(param *syntax.Node) bool { return replyWords.has(param.Text) })
}

// namesCaller tells a name for the one who asks. A user who is looked up by a route's parameter is anybody.
func (a *analysis) namesCaller(n *syntax.Node) bool {
	if !n.Is(syntax.Name, syntax.Attr) || !wordsOf(n.Text).any(identities, vocab("me auth tenant")) || isTarget(n) {
		return false
	}
	isModule := slices.ContainsFunc(a.Values.Of(n), func(v values.Value) bool { return v.Kind == values.Module })
	isCalled := n.Parent.Is(syntax.Call) && n.Parent.X == n && len(n.Parent.List) > 0 && !slices.ContainsFunc(n.Parent.List, isRequest)
	return !isModule && !isCalled && (n.Kind == syntax.Attr || a.valueAt(n) == nil)
}

func isRequest(n *syntax.Node) bool { return wordsOf(chain(n)).starts(requestWords) }

// rightAskedFor gives a site that asks for a right before an effect, if every route but one that calls it has such a site.
func (a *analysis) rightAskedFor(effect, except *syntax.Func, sites map[*syntax.Func][]*placed) *placed {
	var found *placed
	least := 0
	for _, e := range a.callers[effect] {
		route := e.at.In
		if isWithin(route, except) {
			continue
		}
		asked := sites[route]
		if a.seams[route] != routed {
			// A helper of routes may make the check itself.
			asked = slices.DeleteFunc(slices.Clone(a.placed), func(p *placed) bool { return p.code.Expr.In != route || p.code.Expr.Start > e.at.Start })
		}
		i := slices.IndexFunc(asked, func(p *placed) bool { return !p.faulty && (isAboutRights(p.guard, p.code.Expr) || asksOwner(p)) })
		if i < 0 && a.seams[route] != routed {
			continue
		} else if i < 0 {
			return nil
		}
		// The shortest route says best what the effect itself needs.
		if size := len(route.Node.Source()); found == nil || size < least {
			found, least = asked[i], size
		}
	}
	return found
}

// findUnguardedTwins reports a route with no guard at all that makes the very change which another
// in its class makes behind an applied guard, where that call cannot be followed.
func (a *analysis) findUnguardedTwins(guarded, reported map[*syntax.Func]bool) {
	deeds := func(f *syntax.Func) []*syntax.Node {
		return slices.DeleteFunc(slices.Collect(f.Body.All()), func(n *syntax.Node) bool {
			return n.Kind != syntax.Call || !wordsOf(n.Last()).starts(changeWords) || a.weightOf(n) != changing
		})
	}
	for _, p := range a.placed {
		strict := p.way.seam
		if p.faulty || p.guard.strength == vague || p.code.Form != scriptsite.Wrap || a.seams[strict] != routed || strict.Class == nil {
			continue
		}
		for _, lax := range values.Methods(strict.Class) {
			if a.seams[lax] != routed || guarded[lax] || reported[lax] {
				continue
			}
			for _, call := range deeds(lax) {
				if !reported[lax] && slices.ContainsFunc(deeds(strict), func(other *syntax.Node) bool { return isSame(call, other) }) {
					reported[lax] = true
					a.reportRound(p.guard, way{lax, []edge{{at: call}}}, fault{key: a.nameOf(lax),
						message: fmt.Sprintf("%s gets to `%s` without %s, which guards it in %s", a.nameOf(lax), call.X.Brief(), p.Guard, p.Seam)})
				}
			}
		}
	}
}

// effectsOf gives the functions of the repository that change something behind a site.
func (a *analysis) effectsOf(p *placed) []*syntax.Func {
	calls := []*syntax.Node{p.effect}
	if p.effect == nil && p.way.seam.Node != nil && len(p.covers) == 0 {
		calls = slices.Collect(p.way.seam.Body.All())
	}
	var found []*syntax.Func
	for _, call := range calls {
		// What a subclass asks before it calls its base's method, it asks for itself.
		if effect := a.changeMadeBy(call); effect != nil && !call.Root().Is(syntax.Super) {
			found = appendNew(found, effect)
		}
	}
	return found
}

// changeMadeBy gives the function of the repository that a call surely runs, if that is named for a change.
func (a *analysis) changeMadeBy(call *syntax.Node) *syntax.Func {
	edges := a.targets[call]
	if len(edges) != 1 || edges[0].unsure || a.weightOf(call) != changing || !wordsOf(edges[0].to.Name).any(changeWords) || wordsOf(edges[0].to.Name).ends(requestWords) {
		return nil
	}
	return edges[0].to
}

// reportRound reports a way from a seam to an effect that passes no site of the guard.
func (a *analysis) reportRound(g *guard, w way, f fault) {
	at := w.edges[0].at
	reported := wiring.Fault{
		Rule: evidence.GuardBypassed, Guard: g.name, Declared: a.isDeclared(g), Seam: a.nameOf(w.seam), Key: f.key, OnRequest: f.onRequest,
		File: at.File(), Line: at.Line(), Hash: a.digests.of(at.Statement()), Message: f.message,
		Remedy: "Run the guard on that path too, or have an owner accept the exception.",
	}
	if f.rule != "" {
		reported.Rule, reported.Remedy = f.rule, f.remedy
	}
	for _, e := range w.edges {
		reported.Path = append(reported.Path, a.step(e.at))
	}
	if last := w.edges[len(w.edges)-1].to; last != nil {
		reported.Path = append(reported.Path, evidence.Step{Name: a.nameOf(last), File: last.Module.File, Line: last.Node.Line()})
	}
	for _, p := range a.placed {
		if p.Guard == g.name && p.way.seam == w.seam {
			reported.Sites = append(reported.Sites, p.ID)
		}
	}
	a.out.Faults = append(a.out.Faults, reported)
}
