package script

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring"
)

// declaration is a wiring.Declaration whose guard this project holds.
type declaration struct {
	guard *guard
	seams []*syntax.Func
	// globbed holds what the globs among its seams match, seams or not.
	globbed []*syntax.Func
	effects []*syntax.Func
}

func (a *analysis) readPolicy() {
	if a.out.Resolved == nil {
		a.out.Resolved = map[string]string{}
	}
	for _, name := range a.request.Known {
		if strings.Contains(name, ": ") {
			a.namedOutside[name] = true
		} else {
			a.nameGuard(name)
		}
	}
	guards := make([][]*syntax.Func, len(a.request.Declared))
	for i, d := range a.request.Declared {
		guards[i] = a.nameGuard(d.Guard)
		for _, f := range guards[i] {
			a.declared[f] = true
		}
		for _, f := range a.resolveName(d.Effect) {
			a.effects[f] = true
		}
	}
	for i, d := range a.request.Declared {
		a.declare(d, guards[i])
	}
}

// nameGuard marks what a name means as a guard.
func (a *analysis) nameGuard(name string) []*syntax.Func {
	found := a.lookUp(name)
	for _, f := range found {
		a.named[f] = true
	}
	if len(found) == 0 && a.isOutsideName(name) {
		a.namedOutside[name] = true
	}
	return found
}

func (a *analysis) resolveName(spelled string) []*syntax.Func {
	if spelled == "" {
		return nil
	}
	found := a.lookUp(spelled)
	if len(found) > 0 {
		a.out.Resolved[spelled] = a.nameOf(found[0])
	}
	return found
}

func (a *analysis) declare(from wiring.Declaration, funcs []*syntax.Func) {
	d := declaration{effects: a.resolveName(from.Effect)}
	for _, spelled := range from.Seams {
		if found := a.resolveName(spelled); strings.ContainsAny(spelled, "*?[") && (len(found) != 1 || a.nameOf(found[0]) != spelled) {
			d.globbed = append(d.globbed, found...)
		} else {
			d.seams = append(d.seams, found...)
		}
	}
	for _, f := range d.seams {
		a.declaredSeams[f] = true
	}
	if a.namedOutside[from.Guard] {
		d.guard, a.out.Resolved[from.Guard] = &guard{name: from.Guard}, from.Guard
		a.declarations = append(a.declarations, d)
	}
	for _, f := range funcs {
		if d.guard = a.guardOf(f); f.Class != nil && f.Class.Name == lastName(from.Guard) {
			d.guard = a.classGuard(f.Class)
		}
		a.out.Resolved[from.Guard] = d.guard.name
		a.declarations = append(a.declarations, d)
	}
}

// settleSeamGlobs keeps, of what a glob matches, the surest kind of seam: helpers beside the handlers need no guard.
func (a *analysis) settleSeamGlobs() {
	for i := range a.declarations {
		d, surest := &a.declarations[i], entry
		for _, f := range d.globbed {
			if a.seams[f] != middleware {
				surest = max(surest, a.seams[f])
			}
		}
		for _, f := range d.globbed {
			if a.seams[f] == surest && f != d.guard.fn {
				d.seams = appendNew(slices.Clone(d.seams), f)
			}
		}
	}
}

func (d declaration) means(g *guard) bool {
	return g.name == d.guard.name || g.fn != nil && g.fn == d.guard.fn
}

func (a *analysis) isDeclared(g *guard) bool {
	return slices.ContainsFunc(a.declarations, func(d declaration) bool { return d.means(g) })
}

func (a *analysis) seamsDeclaredFor(g *guard) map[*syntax.Func]bool {
	seams := map[*syntax.Func]bool{}
	for _, d := range a.declarations {
		for _, f := range d.seams {
			if d.means(g) {
				seams[f] = true
			}
		}
	}
	return seams
}

func (a *analysis) mustReach(seam *syntax.Func, g *guard) bool { return a.seamsDeclaredFor(g)[seam] }

// sitesAt gives the sites of a declared guard that a seam runs, itself or through its middleware.
func (a *analysis) sitesAt(d declaration, seam *syntax.Func) []*placed {
	fronts := []*syntax.Func{seam}
	for i := 0; i < len(fronts); i++ {
		for _, applied := range a.applied {
			if applied.guard.fn != nil && slices.Contains(applied.handlers, fronts[i]) {
				fronts = appendNew(fronts, applied.guard.fn)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(a.placed), func(p *placed) bool {
		return !d.means(p.guard) || !slices.Contains(fronts, p.way.seam) && !slices.ContainsFunc(p.covers, func(f *syntax.Func) bool { return slices.Contains(fronts, f) })
	})
}

func (a *analysis) judgeDeclarations() {
	for _, d := range a.declarations {
		for _, seam := range d.seams {
			if len(a.sitesAt(d, seam)) == 0 {
				a.reportMissing(d, seam)
			}
		}
		if len(d.effects) == 0 || d.guard.fn != nil && !a.reachable[d.guard.fn] {
			continue
		}
		for _, seam := range a.funcs {
			if a.seams[seam] != noSeam && a.seams[seam] != middleware && a.reachable[seam] && !slices.Contains(d.effects, seam) {
				a.judgeEffect(d, seam)
			}
		}
	}
}

// judgeExecutors treats the helper to which a guarded dispatcher leaves the running of a tool as if the policy named it as the effect.
func (a *analysis) judgeExecutors() {
	for _, p := range a.placed {
		seam, edges := p.way.seam, a.targets[p.effect]
		if p.Declared || p.faulty || p.guard.fn == nil || p.guard.strength != evident || a.seams[seam] != dispatcher || p.code.Expr.In != seam || len(edges) != 1 {
			continue
		}
		executor := edges[0].to
		if executor.Module != seam.Module || a.seams[executor] != noSeam || !wordsOf(executor.Name).starts(vocab("execute exec run call invoke")) {
			continue
		}
		for _, e := range a.callers[executor] {
			if other := e.at.In; other != seam && !e.unsure && a.reachable[other] && a.seams[other] != noSeam && len(a.checksIn(other)) == 0 {
				a.judgeEffect(declaration{guard: p.guard, effects: []*syntax.Func{executor}}, other)
			}
		}
	}
}

func (a *analysis) reportMissing(d declaration, seam *syntax.Func) {
	name, line := a.nameOf(seam), seam.Node.Line()
	if why := a.unknownWay(seam, d.guard.fn); why != "" {
		a.out.Gaps = append(a.out.Gaps, evidence.Gap{What: d.guard.name + " at " + name, Why: why, File: seam.Module.File, Line: line, Counts: true})
		return
	}
	a.out.Faults = append(a.out.Faults, wiring.Fault{
		Rule: evidence.GuardUnwired, Guard: d.guard.name, Declared: true, Seam: name, Key: name, File: seam.Module.File, Line: line,
		Hash: a.digests.of(seam.Node), Message: fmt.Sprintf("no path leads from %s to %s", name, d.guard.name),
		Remedy: fmt.Sprintf("Run %s in %s, before its work.", d.guard.name, name),
	})
}

// unknownWay says why it cannot be told whether a seam runs a guard, or gives "".
func (a *analysis) unknownWay(seam, guard *syntax.Func) string {
	if !a.reachable[guard] {
		return ""
	}
	reached := a.reachedFrom(seam)
	if slices.Contains(reached, guard) {
		return "the seam calls this guard, but no place could be found where its verdict decides anything"
	}
	for _, f := range reached {
		for n := range f.Body.All() {
			if len(a.callers[guard]) == 0 && n.Kind == syntax.Call && len(a.Values.Of(n.X)) == 0 && a.enclosingApplied(guard) == nil &&
				(!n.X.Is(syntax.Attr) || n.X.X.Is(syntax.Self)) {
				return fmt.Sprintf("the call `%s` at %s:%d could not be resolved", n.X.Brief(), n.File(), n.Line())
			}
		}
	}
	return ""
}

// judgeEffect looks for a way from one seam to a declared effect that passes no site of the guard.
func (a *analysis) judgeEffect(d declaration, seam *syntax.Func) {
	// A dispatcher to which the seam hands some of its work stands before nothing else that the seam does.
	sites := slices.DeleteFunc(a.sitesAt(d, seam), func(p *placed) bool { return slices.Contains(a.delegatingTo(p.way.seam), seam) && !a.wraps(p.way.seam) })
	known := slices.ContainsFunc(a.out.Faults, func(f wiring.Fault) bool {
		return f.Guard == d.guard.name && (f.Seam == a.nameOf(seam) || slices.ContainsFunc(sites, func(p *placed) bool { return slices.Contains(f.Sites, p.ID) }))
	})
	if known || slices.ContainsFunc(sites, func(p *placed) bool { return p.way.seam != seam || p.code.Seam == nil }) || a.isOnlyBehindSeams(seam) {
		return
	}
	edges, round := a.unguardedWay(d, seam, sites, map[*syntax.Func]bool{})
	if edges == nil {
		return
	}
	effect := a.nameOf(edges[len(edges)-1].to)
	f := fault{key: a.nameOf(seam), onRequest: true, message: fmt.Sprintf("%s gets to %s without %s", a.nameOf(seam), effect, d.guard.name)}
	if round.cond != nil {
		f = a.bypass(d.guard.name, effect, round)
	} else if len(sites) > 0 {
		f.rule, f.remedy = evidence.GuardLate, "Move the check before `"+effect+"`."
		f.message = fmt.Sprintf("%s runs before %s, so a refusal comes too late", effect, d.guard.name)
	}
	a.reportRound(d.guard, way{seam, edges}, f)
}

// isOnlyBehindSeams tells whether a seam is judged with the functions that call it.
func (a *analysis) isOnlyBehindSeams(seam *syntax.Func) bool {
	return !a.declaredSeams[seam] && a.seams[seam] != routed && slices.ContainsFunc(a.callers[seam], func(e edge) bool { return e.at.In.Node != nil && !e.unsure })
}

// unguardedWay gives the calls by which f gets to an effect before any site, and the turn that leads there.
func (a *analysis) unguardedWay(d declaration, f *syntax.Func, sites []*placed, seen map[*syntax.Func]bool) ([]edge, turn) {
	seen[f] = true
	var passing []*syntax.Node
	for _, e := range a.callees[f] {
		leadsTo := a.reachedFrom(e.to)
		if slices.Contains(leadsTo, d.guard.fn) && !slices.ContainsFunc(d.effects, func(effect *syntax.Func) bool { return slices.Contains(leadsTo, effect) }) {
			passing = append(passing, e.at)
		}
	}
	for _, p := range a.placed {
		if d.means(p.guard) && p.code.Expr.Parent.Is(syntax.Def) && p.code.Expr.Parent.Func == f {
			return nil, turn{}
		} else if d.means(p.guard) && p.code.Expr.In == f {
			passing = append(passing, p.code.Expr)
		}
	}
	before := a.walkRemembering(f, passing...).before
	for _, e := range a.callees[f] {
		ways, runs := before[e.at]
		if !runs || e.unsure || seen[e.to] || len(passing) > 0 && ways[0].cond == nil && len(ways) == 1 && e.at.Start > passing[0].End {
			continue
		}
		rest, round := []edge{}, turn{}
		if !slices.Contains(d.effects, e.to) {
			rest, round = a.unguardedWay(d, e.to, sites, seen)
		}
		if rest == nil {
			continue
		}
		if i := slices.IndexFunc(ways, func(t turn) bool { return t.cond != nil }); i >= 0 {
			round = ways[i]
		} else if round.cond == nil && len(sites) > 0 {
			round = turnTo(e.at, firstOr(passing))
		}
		return append([]edge{e}, rest...), round
	}
	return nil, turn{}
}

func firstOr(nodes []*syntax.Node) *syntax.Node {
	if len(nodes) == 0 {
		return nil
	}
	return nodes[0]
}
