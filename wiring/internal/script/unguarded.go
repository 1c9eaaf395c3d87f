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
	for _, p := range a.placed {
		for _, f := range append([]*syntax.Func{p.way.seam}, p.covers...) {
			guarded[f] = true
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
		if edges := a.targets[call]; len(edges) == 1 && !edges[0].unsure && a.weightOf(call) == changing && wordsOf(edges[0].to.Name).any(changeWords) && !wordsOf(edges[0].to.Name).ends(requestWords) {
			found = appendNew(found, edges[0].to)
		}
	}
	return found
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
