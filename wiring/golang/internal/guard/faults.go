package guard

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/digest"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/load"
	"github.com/org/verify-action/wiring/golang/internal/repair"
)

// isSound reports whether all that does not compile is a program that asks and applies
// no guard itself. A missing embedded file harms no types.
func (a *analysis) isSound() bool {
	guarded := map[*load.Package]bool{}
	for _, c := range a.checks {
		guarded[c.In.Pkg] = true
	}
	for _, u := range a.uses {
		guarded[u.In.Pkg] = true
	}
	return !slices.ContainsFunc(a.Packages, func(p *load.Package) bool {
		return p.Broken && a.Role(p) != graph.Support && (p.Name != "main" || guarded[p])
	})
}

// unjudged gives the files of the packages that do not compile.
func (a *analysis) unjudged() []string {
	var files []string
	for _, p := range a.Packages {
		if !p.Broken {
			continue
		}
		for _, file := range p.GoFiles {
			files = append(files, a.Rel(file))
		}
	}
	return sorted(files)
}

// judge applies the static rules to the packages that compile. Each place gets the most specific that holds.
func (a *analysis) judge() {
	declaredFirst := slices.SortedStableFunc(slices.Values(a.checks), func(x, y *check.Check) int {
		return min(len(a.declaredAt(y)), 1) - min(len(a.declaredAt(x)), 1)
	})
	for _, c := range declaredFirst {
		if sites := a.spoiled(c); len(sites) > 0 && !c.In.Pkg.Broken && !a.judgeFate(c, sites) && !a.judgeOrder(c, sites) && !a.judgeWays(c) {
			a.judgeConditions(c, sites)
			a.judgeStandIns(c, sites)
		}
	}
	for _, u := range a.uses {
		if sites := a.byWhat[u]; len(sites) > 0 && !u.In.Pkg.Broken {
			a.judgeUse(u, sites)
		}
	}
	for _, f := range a.Funcs {
		if !f.Pkg.Broken {
			a.judgeShortcuts(f)
			a.judgeUnaborted(f)
		}
	}
	// Code that does not compile may hold the very call or middleware that these would miss.
	if a.isSound() {
		a.judgeUnwired()
		a.judgeRoutes()
		a.judgeBareRouters()
	}
}

// spoiled gives the sites that a fault of a check spoils: its own, or for a part
// of a guard, that guard's.
func (a *analysis) spoiled(c *check.Check) []*site {
	if own := a.byWhat[c]; len(own) > 0 {
		return own
	}
	if !c.In.Live || !a.belongsToGuard(c) && a.req.Discover {
		return nil
	}
	return a.sitesOf(c.In.Func)
}

// sitesOf gives the sites at which a guard's function, or a middleware's gate, is the guard.
func (a *analysis) sitesOf(f *graph.Func) []*site {
	var sites []*site
	for _, c := range slices.Concat(a.asked[f], a.shared[f]) {
		sites = append(sites, a.byWhat[c]...)
	}
	for _, u := range a.applied[f] {
		sites = append(sites, a.byWhat[u]...)
	}
	return sites
}

// withNested adds the sites that cannot be proven while these are broken: those
// of the guards around them, and those inside their guard at the same seam.
func (a *analysis) withNested(sites []*site) []*site {
	all := slices.Clone(sites)
	for i := 0; i < len(all); i++ {
		for _, outer := range a.sitesOf(all[i].in()) {
			if !slices.Contains(all, outer) {
				all = append(all, outer)
			}
		}
	}
	for _, s := range sites {
		all = append(all, a.below[s.syntax()]...)
	}
	return all
}

// report records a fault at some sites. The first of them names its guard and,
// except for a bypass, which is the same at every seam, its seam.
func (a *analysis) report(f wiring.Fault, at ast.Node, sites []*site) {
	if len(sites) > 0 {
		first := sites[0]
		if f.Rule != evidence.GuardBypassed {
			sites, f.Seam = a.withNested(sites), first.Seam
		}
		f.Guard, f.Declared, f.Path = first.Guard, slices.ContainsFunc(sites, a.restsOnPolicy), first.Path
	}
	for _, s := range sites {
		f.Sites = append(f.Sites, s.ID)
	}
	f.Sites = sorted(f.Sites)
	if at != nil {
		f.File, f.Line = a.At(at.Pos())
	}
	same := string(f.Rule) + " " + f.Guard + " " + f.Seam + " " + f.Key
	a.keys[same]++
	f.Key += fmt.Sprint("#", a.keys[same])
	a.faults = append(a.faults, f)
}

func (a *analysis) restsOnPolicy(s *site) bool {
	if s.use != nil {
		return len(a.declaredBy(s.use)) > 0
	}
	return s.Declared || len(a.declaredAt(s.check)) > 0
}

// title names a check in a message.
func title(c *check.Check) string {
	if len(c.Cases) > 0 {
		return "the switch on " + types.ExprString(c.Node.Cond.Tag)
	} else if c.Call == nil {
		return "the check " + types.ExprString(c.Asking())
	}
	return c.Name
}

// goal names what a check protects, for a message.
func goal(c *check.Check) string {
	if effect := c.Effect(); effect != nil && c.In.Act(effect).Kind > body.Replies && c.In.Act(effect).Call != nil && c.In.Act(effect).Call.FullName() != c.Name {
		return effectName(c.In.Act(effect))
	}
	if results := c.In.Sig.Results(); results.Len() > 0 && !body.Dispatches(c.In.Func) {
		return "its successful return"
	}
	return "the rest of " + c.In.Name
}

// judgeFate reports a check that never runs, or whose verdict stops nothing.
func (a *analysis) judgeFate(c *check.Check, sites []*site) bool {
	if c.Fate == check.Dead {
		a.reportDead(c.In.Func, c.Asking(), title(c), sites)
		return true
	}
	f := a.fateFault(c)
	// One missing return is one fault, however many checks lead to it.
	if f.Rule != "" && (c.Fate != check.Continues || !a.joins(cmp.Or(c.Spoiler, c.Decision()), sites)) {
		a.report(f, c.Pos(), sites)
	}
	return f.Rule != ""
}

// fateFault words how the verdict of a check that runs stops nothing. If it does stop something, the fault has no rule.
func (a *analysis) fateFault(c *check.Check) wiring.Fault {
	fixer := repair.Fixer{Finder: a.Finder, Tested: a.tests.Uses}
	f := wiring.Fault{Rule: evidence.VerdictIgnored, Key: c.In.Top().Name, Hash: a.checkHash(c), Remedy: "test the result straight after the call, and return when it refuses"}
	switch missing := a.missingAbort(c); {
	case missing != nil:
		f.Rule, f.Fix = evidence.RefusalContinues, fixer.Abort(c, missing)
		f.Message = fmt.Sprintf("when %s refuses, %s answers but does not call Abort, so the next handlers still run", title(c), c.In.Name)
		f.Remedy = abortRemedy
	case c.Fate == check.Continues && c.Index < 0:
		f.Rule, f.Remedy = evidence.RefusalContinues, "have it return a verdict, and return from "+c.In.Name+" when it refuses"
		f.Message = fmt.Sprintf("%s writes its refusal and returns nothing, so %s goes on to %s", title(c), c.In.Name, goal(c))
	case c.Fate == check.Continues:
		f.Rule, f.Fix, f.Remedy = evidence.RefusalContinues, fixer.Return(c), "return after writing the refusal"
		f.Message = fmt.Sprintf("when %s refuses, %s writes the refusal and then goes on to %s", title(c), c.In.Name, goal(c))
	case c.Fate.Faulty():
		f.Message, f.Fix = fmt.Sprintf("the verdict of %s %s, so a refusal does not stop %s", title(c), a.howIgnored(c), goal(c)), fixer.Heed(c)
	default:
		return wiring.Fault{}
	}
	return f
}

// joins adds sites to the fault that has been reported for the same cause. If there is none, the next is taken to be it.
func (a *analysis) joins(cause any, sites []*site) bool {
	i, told := a.byCause[cause]
	if !told {
		a.byCause[cause] = len(a.faults)
		return false
	}
	for _, s := range a.withNested(sites) {
		a.faults[i].Sites = sorted(append(a.faults[i].Sites, s.ID))
	}
	return true
}

func (a *analysis) howIgnored(c *check.Check) string {
	switch {
	case c.Fate == check.Discarded:
		return "is discarded"
	case c.Fate == check.Overwritten && c.Spoiler == c.Node:
		return "is overwritten by the next round of the loop"
	case c.Fate == check.Overwritten:
		return "is overwritten by " + oneLine(a.Source(c.Spoiler.AST)) + " before it is tested"
	case c.Fate == check.Overruled:
		return "makes no difference to the condition " + types.ExprString(c.Decision().Cond.Expr)
	case c.Fate == check.Swallowed:
		return "is tested and then swallowed"
	}
	return "is never tested"
}

func oneLine(text string) string {
	first, _, more := strings.Cut(text, "\n")
	if more {
		return strings.TrimSpace(first) + "…"
	}
	return first
}

// judgeWays reports the calls that never run and are a seam's only way to a check.
func (a *analysis) judgeWays(c *check.Check) bool {
	dead := 0
	for _, s := range a.byWhat[c] {
		if h := s.way.dead; h != nil {
			dead++
			owned := slices.ContainsFunc(a.In(h.In), func(outer *check.Check) bool { return outer.Pos() == h.Expr && len(a.byWhat[outer]) > 0 })
			if !owned && !a.reported[h.Expr] {
				a.reported[h.Expr] = true
				a.reportDead(h.In, h.Expr, "the only way from "+s.Seam+" to "+title(c), append([]*site{s}, a.below[h.Expr]...))
			}
		}
	}
	return dead > 0 && dead == len(a.byWhat[c])
}

func (a *analysis) reportDead(in *graph.Func, at ast.Node, what string, sites []*site) {
	if f, cond := a.deadFault(in, at, what); cond == nil || slices.ContainsFunc(sites, a.restsOnPolicy) || !a.joins(cond, sites) {
		a.report(f, at, sites)
	}
}

// deadFault words why a piece of syntax never runs, and gives the condition that sees to that, unless an exit does.
func (a *analysis) deadFault(in *graph.Func, at ast.Node, what string) (wiring.Fault, *flow.Cond) {
	f := wiring.Fault{Rule: evidence.GuardDead, Key: in.Top().Name, Hash: digest.Syntax(at)}
	b := a.Body(in)
	cond := b.Barrier(at)
	if cond != nil {
		text, outcome := types.ExprString(cond.Expr), "never true"
		if a.Fixed(in, cond.Expr).Is(true) {
			outcome = "always true"
		}
		f.Message = fmt.Sprintf("%s never runs, because the condition %s is %s", what, text, outcome)
		if cond.Expr.Pos() <= at.Pos() && at.End() <= cond.Expr.End() && !a.Settled(in, cond) {
			f.Message = fmt.Sprintf("%s never runs, because a constant decides its part of the condition %s", what, text)
		}
		f.Remedy, f.Fix = "take the constant out of the condition", repair.Fixer{Finder: a.Finder}.Revive(b, cond, at)
	} else {
		f.Message = fmt.Sprintf("%s never runs, because every path through %s leaves before it", what, in.Name)
		f.Remedy = "move it above the exit, or remove the exit"
	}
	return f, cond
}
