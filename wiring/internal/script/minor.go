package script

import (
	"cmp"
	"slices"

	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring"
)

// minors describes the checks in the edited files, for a comparison with another tree.
func (a *analysis) minors() scope.Minors {
	all := scope.Minors{Functions: map[string]scope.Refuser{}, Idle: map[string]scope.Position{}, Screens: map[string]bool{}}
	if len(a.request.Edited) == 0 {
		return all
	}
	sited := map[*syntax.Node]bool{}
	for _, p := range a.placed {
		sited[p.code.Expr] = true
	}
	methods := a.methodsCalled()
	for _, f := range a.funcs {
		// A function that is hung on an object may run wherever a method of its name is called.
		runs := a.reachable[f] && !a.isOnlyWrapped(f) || f.Node != nil && f.Node.Parent.Is(syntax.Assign) && f.Node.Parent.X.Is(syntax.Attr) && methods[f.Node.Parent.X.Text]
		if f.Module.Browser {
			continue
		}
		if !runs && f.Node != nil {
			all.Idle[a.nameOf(f)] = scope.Position{File: f.Module.File, Line: f.Node.Line()}
			all.Screens[a.nameOf(f)] = a.turnsAway(f)
		}
		// A plug-in's methods are called through its base class, by code that picks it at run time.
		if (runs || f.Class != nil && f.Class.Node.Y != nil) && slices.Contains(a.request.Edited, f.Module.File) {
			a.checksIn(f)
			all.Functions[f.Module.File+" "+a.nameOf(f)] = a.refuserOf(f, sited)
		}
	}
	return all
}

// isOnlyWrapped tells an inner function that nothing names, and whose decorators only wrap it.
func (a *analysis) isOnlyWrapped(f *syntax.Func) bool {
	keeps := func(decorator *syntax.Node) bool {
		wrapper := a.functionNamed(decorator)
		return wrapper == nil || a.wrapperIn(wrapper) == nil || len(wrapper.Body.List) > 2
	}
	return f.Node != nil && f.Class == nil && f.Outer.Node != nil && len(f.Node.List) > 0 && !slices.ContainsFunc(f.Node.List, keeps) && !mentionsName(f.Outer.Body, f.Name)
}

// turnsAway tells a function that is named as a check, and sends some requests elsewhere, or serves none.
func (a *analysis) turnsAway(f *syntax.Func) bool {
	return wordsOf(f.Name).starts(checkVerbs) && f.Body.Has(func(gate *syntax.Node) bool {
		return gate.Kind == syntax.If && a.leaves(gate.Y.List) &&
			(a.onRequest(gate.X, 2) && (gate.Y.Has(isRedirect) || a.denialIn(gate.Y) != nil) || gate.Y.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Number && n.Text == "503" }))
	})
}

// methodsCalled gives the names that live code calls on a field of some object.
func (a *analysis) methodsCalled() map[string]bool {
	names := map[string]bool{}
	for _, f := range a.funcs {
		if !a.reachable[f] {
			continue
		}
		for call := range f.Body.All() {
			if call.Kind == syntax.Call && call.X.Is(syntax.Attr) && call.X.X.Is(syntax.Attr) {
				names[call.X.Text] = true
			}
		}
	}
	return names
}

func (a *analysis) refuserOf(f *syntax.Func, sited map[*syntax.Node]bool) scope.Refuser {
	whole := cmp.Or(f.Node, f.Body)
	r := scope.Refuser{Outline: scope.Outline{File: f.Module.File, Conditions: conditionsIn(f)}, First: whole.Line(), Last: f.Module.Line(whole.End), Name: a.nameOf(f), Source: whole.Source()}
	for n := range f.Body.All() {
		switch {
		case n.Kind == syntax.Call && a.installed(n) != "":
			a.addInstallation(&r, n)
		case f.Node == nil: // the rest of a module's own code only sets things up
		case n.Kind == syntax.Call:
			a.addQuestion(&r, n, sited[n])
		case n.Kind == syntax.If && n.Text == "":
			a.addRejection(&r, n)
			a.addBranch(&r, n)
		case n.Parent.Is(syntax.Sequence, syntax.Pair) && a.isHandedCheck(n):
			addMinor(&r, &check{guard: a.guardOf(a.functionNamed(n))}, scope.Check{Text: spelled(n)}, scope.Fate{Stops: true})
		}
	}
	if a.addMarks(&r, f, sited); f.Node != nil {
		r.Logic = append(r.Logic, a.logicOf(f))
	}
	if g := a.enclosingApplied(f); f.Node != nil && (g == nil && a.decidesAsAWhole(f) || g != nil && g.fn == f && !a.wraps(f) && !a.guardOf(f).boolean && f.Class == nil) {
		addMinor(&r, &check{guard: a.guardOf(f)}, scope.Check{Title: "the rest of " + cmp.Or(f.Name, a.nameOf(f)), Line: r.First, Ways: a.earlyPasses(f)}, scope.Fate{Stops: true})
	}
	return r
}

// decidesAsAWhole tells a guard, and a middleware that refuses or leaves that to another.
func (a *analysis) decidesAsAWhole(f *syntax.Func) bool {
	return a.strengthOfFunc(f) == evident && a.guardOf(f).returns || f.Body.Has(a.runsGuard) || a.wraps(f) && a.denialIn(f.Body) != nil
}

// isHandedCheck tells whether an entry of a list or of options names a function that a validator runs, or one from a file of guards.
func (a *analysis) isHandedCheck(entry *syntax.Node) bool {
	named := a.functionNamed(entry)
	return named != nil && (a.strengthOfFunc(entry.In) > unnamed || wordsOf(named.Module.Name).any(guardWords))
}

// servesRequest tells whether a function takes a request, or runs on behalf of a handler.
func (a *analysis) servesRequest(f *syntax.Func) bool {
	return takesRequest(f) || slices.ContainsFunc(a.waysTo(f, nil), func(w way) bool { return a.isHandler(w.seam) })
}

// isHandler tells a seam of a framework or a dispatcher, or any other that takes a request.
func (a *analysis) isHandler(f *syntax.Func) bool {
	return a.seams[f] >= dispatcher || a.seams[f] != noSeam && takesRequest(f)
}

func takesRequest(f *syntax.Func) bool {
	return slices.ContainsFunc(f.Params, func(param *syntax.Node) bool { return vocab("request req").has(param.Text) })
}

// describeMinor gives a check with the deeds that it keeps back, and those that are done by the time it is made.
func (a *analysis) describeMinor(c *check) scope.Check {
	out := scope.Check{Text: spelled(c.expr), Title: c.what(), Line: c.expr.Line(), Behind: a.deedsIn(c.protected)}
	for _, n := range without(c.free.before, nil) {
		if n.End > c.expr.Start || handles(c.expr, n) {
			continue
		}
		deed := a.deedsIn([]*syntax.Node{n})
		if out.Unasked = append(out.Unasked, deed...); (precedes(n, c.expr) || a.runsInto(n, c.expr)) && !a.informs(n, c) && !a.rollsBack(n.In) {
			out.Ahead = append(out.Ahead, deed...)
		}
	}
	return out
}

// deedsIn picks the errands, the calls that hand the work on, and those that add to what outlives the request.
func (a *analysis) deedsIn(nodes []*syntax.Node) []scope.Errand {
	found := a.errandsIn(nodes)
	for _, n := range nodes {
		adds := n.Kind == syntax.Call && wordsOf(n.Last()).starts(vocab("add append")) && n.X.Is(syntax.Attr) &&
			(n.X.X.Is(syntax.Attr) || n.Parent.Is(syntax.Await)) && !isScratch(n) && !carrier(n).Parent.Is(syntax.Block)
		handsOn := n.Kind == syntax.Call && carrier(n).Parent.Is(syntax.Block) && wordsOf(n.Last()).starts(dispatchers) && !wordsOf(n.Last()).any(refusalish, denials)
		if adds || handsOn || a.weightOf(n) == passing {
			found = append(found, scope.Errand{Callee: n.X.Brief(), Line: n.Line()})
		}
	}
	return found
}

func addMinor(r *scope.Refuser, c *check, out scope.Check, fate scope.Fate) {
	if fate.Guard = c.guard.name; len(c.faults) > 0 {
		f := c.faults[0]
		fate.Fault = wiring.Fault{Rule: f.rule, Key: f.key, Line: f.at.Line(), Message: f.message, Remedy: f.remedy, Fix: f.fix}
	}
	r.Checks, r.Fates = append(r.Checks, out), append(r.Fates, fate)
}
