package script

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// findUnwired reports the guards that no production code can run.
func (a *analysis) findUnwired() {
	var idle []*guard
	for _, f := range a.funcs {
		if f.Node == nil || a.reachable[f] && !a.declared[f] || a.isReported(f) || f.Module.Browser && !a.declared[f] {
			continue
		}
		if a.reachable[f] {
			a.out.Gaps = append(a.out.Gaps, evidence.Gap{What: a.nameOf(f), File: f.Module.File, Line: f.Node.Line(), Counts: true,
				Why: "production code uses this guard, but no place could be found where its verdict decides anything"})
			continue
		}
		g := a.idleGuard(f)
		if g != nil && (a.named[f] || (a.isBesideDispatcher(f) || !a.offered[f] && (a.serves || f.Private || a.hasUnguardedWork())) && !a.mayRunUnseen(f)) {
			idle = append(idle, g)
		}
	}
	for _, g := range idle {
		// Of a guard that only another unwired guard calls, the outer one is the fault.
		if a.declared[g.fn] || !slices.ContainsFunc(idle, func(outer *guard) bool {
			return outer != g && a.dependsOn(outer.fn, g.fn) && !a.dependsOn(g.fn, outer.fn)
		}) {
			a.reportUnwired(g)
		}
	}
	for _, call := range a.Detached {
		name := a.Values.Paths(call.X)[0]
		a.out.Faults = append(a.out.Faults, wiring.Fault{
			Rule: evidence.GuardUnwired, Guard: name, Declared: a.namedOutside[name], File: call.File(), Line: call.Line(), Hash: a.digests.of(call),
			Message: name + " is made and never given the application, so it checks no request", Remedy: "Call its init_app.",
		})
	}
}

func (a *analysis) isBesideDispatcher(f *syntax.Func) bool {
	return f.Class != nil && slices.ContainsFunc(values.Methods(f.Class), func(m *syntax.Func) bool { return a.seams[m] == dispatcher })
}

// hasUnguardedWork tells whether a project with no framework and no entry file has a
// public function that changes something, for which an idle guard may be meant.
func (a *analysis) hasUnguardedWork() bool {
	return len(a.offered) == 0 && slices.ContainsFunc(a.funcs, func(f *syntax.Func) bool {
		return a.seams[f] == entry && a.guardOf(f).works && f.Body.Has(func(n *syntax.Node) bool { return a.weightOf(n) >= changing }) && len(a.checksIn(f)) == 0
	})
}

func (a *analysis) isReported(f *syntax.Func) bool {
	return len(a.sitesOf(f)) > 0 || slices.ContainsFunc(a.out.Faults, func(fault wiring.Fault) bool { return fault.Guard == a.nameOf(f) })
}

// idleGuard gives the guard that a function which nothing runs was meant to be, or nil.
func (a *analysis) idleGuard(f *syntax.Func) *guard {
	if f.Outer.Node != nil && !a.reachable[f.Outer] || isAbstract(f) || f.Getter || values.IsConstructor(f) || isDeprecated(f) && !a.named[f] {
		return nil
	}
	g := a.guardOf(f)
	if f.Class != nil && a.decider(f.Class) == f {
		if g = a.classGuard(f.Class); a.named[f] || g.strength == evident && a.canRefuse(g) || a.wraps(f) && a.canRefuse(g) {
			return g
		}
	}
	switch {
	case a.named[f], (a.wrapperIn(f) != nil || a.wraps(f)) && a.canRefuse(g):
		return g
	case f.Class != nil && a.overrides(f), onlySendsRequest(f), onlyShowsField(f), isGenerated(f.Module):
		return nil
	case g.strength == evident && (!g.works || g.allow != "" && (g.boolean || g.relays || wordsOf(f.Name).starts(checkVerbs))) &&
		(g.denies || g.raises || g.allow == "null" || (g.allow != "" || g.returns && wordsOf(f.Name).starts(checkVerbs)) && a.isMeantToGate(f)):
		return g
	case g.strength == vague && !g.works && a.serves && (g.allow == "null" || g.boolean || g.raises && !g.returns) && a.isTested(f) && !wordsOf(f.Module.Name).any(vocab("util utils helpers")):
		return g
	case g.denies && !g.works && (g.strength == vague || g.raises && wordsOf(f.Name).any(vocab("current"))):
		return g
	}
	return nil
}

// onlySendsRequest tells a client's function for one of a server's paths.
func onlySendsRequest(f *syntax.Func) bool {
	if len(f.Body.List) != 1 || f.Body.List[0].Kind != syntax.Return {
		return false
	}
	call := withoutAwait(f.Body.List[0].X)
	return call.Is(syntax.Call) && vocab("get post put patch delete fetch").has(call.Last()) && call.Arg(0, "").Is(syntax.String) && strings.HasPrefix(call.List[0].Text, "/")
}

// onlyShowsField tells a function that is given nothing to judge, and returns some state as it is.
func onlyShowsField(f *syntax.Func) bool {
	return len(f.Params) == 0 && len(f.Body.List) == 1 && f.Body.List[0].Kind == syntax.Return && f.Body.List[0].X.Is(syntax.Attr) &&
		!f.Body.Has(func(n *syntax.Node) bool { return n.Is(syntax.Call, syntax.Self) || isRequest(n) })
}

var generatedMark = regexp.MustCompile(`(?i)^\s*(//|#|/?\*+) ?(this (file|code) (is|was) |code |@)?(auto-?|automatically )?generated\b`)

// isGenerated tells a module whose first line says that a tool wrote it. Much of such code is never used.
func isGenerated(m *syntax.Module) bool {
	return generatedMark.Match(m.Source[:min(len(m.Source), 100)])
}

// isDeprecated tells whether a function announces, whenever it is called, that it is only kept for outside code.
func isDeprecated(f *syntax.Func) bool {
	announces := func(n *syntax.Node) bool {
		return n.Has(func(part *syntax.Node) bool { return wordsOf(part.Text).any(vocab("deprecat*")) })
	}
	return slices.ContainsFunc(f.Node.List, announces) ||
		slices.ContainsFunc(lead(f.Body.List), func(s *syntax.Node) bool { return s.Kind == syntax.Call && announces(s) })
}

// isMeantToGate tells a check that nothing calls from a spare question, such as a model's is_admin.
func (a *analysis) isMeantToGate(f *syntax.Func) bool {
	w := wordsOf(f.Name)
	if w.any(vocab("if whether")) && w.ends(vocab("required needed enabled")) {
		return false
	}
	return f.Class == nil && (!w.starts(askVerbs) || w.starts(vocab("can may"))) || w.any(guardWords) || w.starts(checkVerbs) || len(a.callers[f]) > 0 || f.Class == nil && a.isTested(f)
}

func (a *analysis) isTested(f *syntax.Func) bool {
	return slices.ContainsFunc(a.Tests, func(t Test) bool { return slices.Contains(a.usage(t.Node).definitions, f.Node) })
}

// overrides tells whether a method stands in for one that reachable code may call.
func (a *analysis) overrides(f *syntax.Func) bool {
	return slices.ContainsFunc(a.Values.Lineage(f.Class)[1:], func(base *syntax.Class) bool {
		return slices.ContainsFunc(values.Methods(base), func(m *syntax.Func) bool { return m.Name == f.Name && a.offered[m] })
	})
}

func (a *analysis) dependsOn(outer, inner *syntax.Func) bool {
	return slices.Contains(a.usedBy([]*syntax.Node{outer.Node}, isProduction), inner.Node)
}

func isWithin(f, outer *syntax.Func) bool {
	return f != nil && (f == outer || isWithin(f.Outer, outer))
}

func (a *analysis) reportUnwired(g *guard) {
	f := wiring.Fault{
		Rule: evidence.GuardUnwired, Guard: g.name, Declared: a.isDeclared(g), File: g.fn.Module.File, Line: g.fn.Node.Line(),
		Hash: a.digests.of(g.fn.Node), Message: "no production code runs " + g.name,
		Remedy: "Call it from the seam that it is meant to guard, or delete it.",
	}
	for _, user := range a.funcs {
		if user.Node != nil && !isWithin(user, g.fn) && !a.reachable[user] && slices.Contains(a.usage(user.Node).definitions, g.fn.Node) {
			f.Called, f.Message = true, fmt.Sprintf("%s is used only by %s, which no production code runs", g.name, a.nameOf(user))
			f.Path = []evidence.Step{{Name: a.nameOf(user), File: user.Module.File, Line: user.Node.Line()}, {Name: g.name, File: f.File, Line: f.Line}}
			break
		}
	}
	a.out.Faults = append(a.out.Faults, f)
}
