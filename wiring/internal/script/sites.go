package script

import (
	"slices"
	"strconv"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring"
)

// placed is a site with what it was made from.
type placed struct {
	wiring.Site
	guard *guard
	code  scriptsite.Site
	way   way
	// covers holds the further handlers behind the site.
	covers []*syntax.Func
	effect *syntax.Node
	faulty bool
}

// placeAll makes a site of each check and application for each seam that reaches it.
func (a *analysis) placeAll() {
	behind := map[*syntax.Func][]*syntax.Func{}
	for _, applied := range a.applied {
		a.addFaults(applied.guard, applied.faults, a.placeApplication(applied))
		if applied.guard.fn != nil && !slices.ContainsFunc(applied.faults, isBroken) {
			for n := range a.bodyOf(applied.guard).Deep() {
				if n.Kind == syntax.Def {
					behind[n.Func] = appendNew(behind[n.Func], applied.handlers...)
				}
			}
		}
	}
	var all []pending
	// parts holds the conditions inside guards that have a way round them, which is one round that guard.
	var parts []*check
	for _, f := range a.funcs {
		if !a.reachable[f] {
			continue
		}
		if f.Module.Browser && len(a.request.Declared) == 0 {
			continue
		}
		for _, c := range a.checksIn(f) {
			switch {
			case f.Module.Browser && !a.isDeclared(c.guard):
			case slices.ContainsFunc(c.faults, isBroken) || !a.isGuardBody(c):
				all = append(all, pending{c, a.placeCheck(c, behind)})
			case len(c.faults) > 0:
				parts = append(parts, c)
			}
		}
	}
	a.addCheckFaults(all)
	for _, c := range parts {
		holder := c.expr.In
		if g := a.enclosingApplied(holder); g != nil {
			holder = g.fn
		}
		if sites := a.sitesOf(holder); len(sites) > 0 {
			a.addFaults(sites[0].guard, c.faults, sites)
		}
	}
	for _, f := range a.funcs {
		if sites := a.sitesOf(f); len(sites) > 0 {
			g := sites[0].guard
			a.addFaults(g, slices.Concat(a.switchedOff(g), a.unwrapped(g), a.selfComparedIn(g)), sites)
		}
	}
}

func isBroken(f fault) bool { return f.rule != evidence.GuardBypassed }

// enclosingApplied gives the applied guard of which f is the function or a closure, or nil.
func (a *analysis) enclosingApplied(f *syntax.Func) *guard {
	for ; f.Node != nil; f = f.Outer {
		if i := slices.IndexFunc(a.applied, func(applied *application) bool { return applied.guard.fn == f }); i >= 0 {
			return a.applied[i].guard
		}
	}
	return nil
}

func (a *analysis) sitesOf(f *syntax.Func) []*placed {
	if a.guards[f] == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(a.placed), func(p *placed) bool { return p.guard.fn != f })
}

// manySeams is the number of seams beyond which a check counts as shared by the whole
// program, and mostSeams the number beyond which even one outside a guard has a single site.
const manySeams, mostSeams = 8, 12

// waysToCheck gives the ways that get a site. A widely shared check inside a guard
// gets one, from that guard, whose own sites prove the rest of each way. One that
// neither its name nor its refusal marks as a guard is then a utility, and gets none.
func (a *analysis) waysToCheck(c *check) (ways []way, covers []*syntax.Func) {
	ways = a.waysTo(c.expr.In, a.seamsDeclaredFor(c.guard))
	switch {
	case len(ways) <= manySeams || a.isDeclared(c.guard):
		return ways, nil
	case c.guard.strength != evident && !c.guard.denies && !a.isDenied(c):
		return nil, nil
	case !a.standsAsGuard(c.expr.In) && len(ways) <= mostSeams:
		return ways, nil
	}
	for _, w := range ways {
		covers = appendNew(appendNew(covers, w.seam), a.delegatingTo(w.seam)...)
	}
	return []way{{seam: c.expr.In}}, covers
}

func (a *analysis) placeCheck(c *check, behind map[*syntax.Func][]*syntax.Func) []*placed {
	var sites []*placed
	ways, covers := a.waysToCheck(c)
	for _, w := range ways {
		p := a.place(c.guard, c.code, w)
		p.code.Seam, p.covers, p.effect = w.seam, slices.Concat(covers, behind[w.seam], a.delegatingTo(w.seam)), c.effect
		if c.unsure {
			p.Unsure = "the call `" + c.expr.X.Brief() + "` could not be resolved"
		}
		if c.effect != nil && c.effect.Kind == syntax.Call {
			p.Effect = a.effectName(c.effect)
		}
		if denial := c.denial(); denial != nil {
			p.Refusal = denial.Brief()
		}
		sites = append(sites, p)
		if len(c.faults) == 0 && len(c.readings) == 0 && c.guard.raises {
			a.addFaults(c.guard, a.swallowedOn(w, c), []*placed{p})
		}
	}
	return sites
}

// swallowedOn finds a caller on the way that catches a guard's refusal and carries on.
func (a *analysis) swallowedOn(w way, c *check) []fault {
	for _, e := range slices.Backward(w.edges) {
		if !c.escapes || a.standsAsGuard(e.to) || e.at.Kind != syntax.Call {
			return nil
		}
		if isCaught(e.at, c.guard.names) {
			outer := &check{guard: c.guard, expr: e.at, standing: c.standing, unsure: c.unsure || c.weight >= plain}
			a.compare(outer)
			a.judgeUnstopped(outer)
			return outer.faults
		}
	}
	return nil
}

func (a *analysis) placeApplication(applied *application) []*placed {
	at := applied.code.Expr
	if !a.reachable[at.In] || at.In.Module.Browser && !a.isDeclared(applied.guard) {
		return nil
	}
	if applied.shared {
		p := a.place(applied.guard, applied.code, way{seam: at.In})
		if applied.label != "" {
			p.Seam, p.ID = applied.label, a.digests.id(p.Guard, applied.label, p.Seam)
		}
		p.Covers = slices.DeleteFunc(slices.Clone(applied.unseen), func(seam string) bool { return seam == p.Seam })
		if p.covers = applied.handlers; slices.ContainsFunc(applied.faults, isBroken) {
			p.covers = slices.Concat(applied.handlers, applied.missed)
		}
		p.Fronts = p.Seam == a.nameOf(at.In) && len(p.covers)+len(p.Covers) > 0
		return []*placed{p}
	}
	var sites []*placed
	handler := applied.handlers[0]
	for _, w := range a.waysTo(handler, a.seamsDeclaredFor(applied.guard)) {
		p := a.place(applied.guard, applied.code, w)
		if at.Parent.Is(syntax.Def) {
			p.covers = a.delegatingTo(w.seam)
		}
		if w.seam != handler {
			p.code.Seam = w.seam
		}
		p.Path[len(p.Path)-2].Name = a.nameOf(handler)
		sites = append(sites, p)
	}
	return sites
}

func (a *analysis) place(g *guard, code scriptsite.Site, w way) *placed {
	at := code.Expr
	p := &placed{guard: g, code: code, way: w}
	p.Guard, p.Declared, p.Seam = g.name, a.isDeclared(g), a.nameOf(w.seam)
	p.File, p.Line, p.Demand, p.Opted = at.File(), at.Line(), a.demand(at), a.optedChecks(g, at)
	for n := at; n != nil && w.seam == at.In; n = n.Parent {
		if n.Kind == syntax.ClassDef {
			p.Seam = a.nameIn(at.In.Module, n.Class.Name)
		}
	}
	for _, e := range w.edges {
		p.Path = append(p.Path, a.step(e.at))
		if e.unsure && p.Unsure == "" {
			p.Unsure = "the call `" + e.at.X.Brief() + "` could not be resolved"
		}
	}
	p.Path = append(p.Path, a.step(at), evidence.Step{Name: g.name})
	if g.fn != nil {
		p.Path[len(p.Path)-1] = evidence.Step{Name: g.name, File: g.fn.Module.File, Line: g.fn.Node.Line()}
		p.Refusal = a.ownRefusal(a.behindShorthand(g.fn))
	}
	p.ID = a.digests.id(g.name, p.Seam, a.nameOf(at.In))
	a.placed = append(a.placed, p)
	return p
}

func (a *analysis) step(at *syntax.Node) evidence.Step {
	name := a.nameOf(at.In)
	if g := a.enclosingApplied(at.In); g != nil && g.fn == at.In {
		name = g.name
	}
	return evidence.Step{Name: name, File: at.File(), Line: at.Line()}
}

func (a *analysis) ownRefusal(f *syntax.Func) string {
	for n := range f.Body.Deep() {
		if n.Kind == syntax.If && a.refusingSide(n) != nil {
			return a.refusingSide(n).Brief()
		}
	}
	return ""
}

// addFaults reports the faults of one place, which has these sites.
func (a *analysis) addFaults(g *guard, faults []fault, sites []*placed) {
	if len(sites) == 0 {
		return
	}
	for _, f := range faults {
		if i := slices.IndexFunc(a.out.Faults, func(other wiring.Fault) bool {
			return other.Rule == f.rule && other.File == f.at.File() && other.Line == f.at.Line() && other.Message == f.message
		}); i >= 0 {
			if f.rule == evidence.RefusalContinues || f.rule == evidence.GuardDead {
				blame(&a.out.Faults[i], sites)
			}
			continue
		}
		reported := wiring.Fault{
			Rule: f.rule, Guard: g.name, Declared: a.isDeclared(g), Seam: sites[0].Seam, Path: sites[0].Path,
			Key: a.nameOf(f.at.In) + " " + f.key, File: f.at.File(), Line: f.at.Line(), Hash: a.siteHash(sites[0]),
			Message: f.message, Remedy: f.remedy, OnRequest: f.onRequest, Route: f.route, Early: f.early, Skips: f.skips, Fix: f.fix,
		}
		if isBroken(f) {
			reported.Key += strconv.Itoa(a.digests.count(string(f.rule), g.name, reported.Key))
			sites = appendNew(slices.Clone(sites), a.sitesAround(f.at.In)...)
		}
		blame(&reported, sites)
		a.out.Faults = append(a.out.Faults, reported)
	}
}

// blame adds sites to those that a fault concerns.
func blame(f *wiring.Fault, sites []*placed) {
	for _, p := range sites {
		p.faulty = p.faulty || f.Rule != evidence.GuardBypassed
		f.Sites, f.Declared = appendNew(f.Sites, p.ID), f.Declared || p.Declared
	}
}

// sitesAround gives the sites of the guard whose body f is, since a fault in there
// breaks them all, unless that guard has other checks.
func (a *analysis) sitesAround(f *syntax.Func) []*placed {
	if len(a.checksIn(f)) > 1 {
		return nil
	}
	if g := a.enclosingApplied(f); g != nil {
		return a.sitesOf(g.fn)
	}
	return a.sitesOf(f)
}

// seal fills in what only a reported site needs.
func (a *analysis) seal(p *placed) {
	for _, f := range p.covers {
		if name := a.nameOf(f); name != p.Seam {
			p.Covers = append(p.Covers, name)
		}
	}
	for _, f := range a.routerOf(p) {
		p.Appliers = append(p.Appliers, a.nameOf(f))
	}
	if p.Hash = a.siteHash(p); !a.request.Glance {
		p.Closure = a.closureHash(p)
	}
	p.Units = a.unitsReaching(p.code.Expr.In.Module, p.way.seam.Module)
	p.Code = &p.code
}
