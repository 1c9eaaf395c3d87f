package script

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// minors describes the checks in the edited files, for a comparison with another tree.
func (a *analysis) minors() scope.Minors {
	all := scope.Minors{Functions: map[string]scope.Refuser{}, Idle: map[string]scope.Position{}}
	if len(a.request.Edited) == 0 {
		return all
	}
	sited := map[*syntax.Node]bool{}
	for _, p := range a.placed {
		sited[p.code.Expr] = true
	}
	for _, f := range a.funcs {
		switch {
		case f.Module.Browser:
		case !a.reachable[f] && f.Node != nil:
			all.Idle[a.nameOf(f)] = scope.Position{File: f.Module.File, Line: f.Node.Line()}
		case a.reachable[f] && slices.Contains(a.request.Edited, f.Module.File):
			all.Functions[f.Module.File+" "+a.nameOf(f)] = a.refuserOf(f, sited)
		}
	}
	return all
}

func (a *analysis) refuserOf(f *syntax.Func, sited map[*syntax.Node]bool) scope.Refuser {
	whole := cmp.Or(f.Node, f.Body)
	r := scope.Refuser{Outline: scope.Outline{File: f.Module.File, Conditions: conditionsIn(f)}, First: whole.Line(), Last: f.Module.Line(whole.End)}
	for n := range f.Body.All() {
		switch {
		case n.Kind == syntax.Call && a.installed(n) != "":
			a.addInstallation(&r, n)
		case n.Kind == syntax.Call:
			a.addQuestion(&r, n, sited[n])
		case n.Kind == syntax.If && n.Text == "":
			a.addRejection(&r, n)
			a.addBranch(&r, n)
		case n.Parent.Is(syntax.Sequence, syntax.Pair) && a.isHandedCheck(n):
			addMinor(&r, &check{guard: a.guardOf(a.functionNamed(n))}, scope.Check{Text: spelled(n)}, scope.Fate{Stops: true})
		}
	}
	if ways := a.earlyPasses(f); a.wraps(f) && a.enclosingApplied(f) == nil && f.Body.Has(func(n *syntax.Node) bool { return a.runsGuard(n) || a.denialIn(n) != nil }) {
		addMinor(&r, &check{guard: a.guardOf(f)}, scope.Check{Title: "the rest of " + a.nameOf(f), Line: r.First, Ways: ways}, scope.Fate{Stops: true})
	}
	return r
}

// isHandedCheck tells whether an entry of a list or of options names a function that a validator runs, or one from a file of guards.
func (a *analysis) isHandedCheck(entry *syntax.Node) bool {
	named := a.functionNamed(entry)
	return named != nil && (a.strengthOfFunc(entry.In) > unnamed || wordsOf(named.Module.Name).any(guardWords))
}

// addQuestion describes a call that may be made for a verdict, as if it were known to be a guard's. One that has a site has been judged.
func (a *analysis) addQuestion(r *scope.Refuser, call *syntax.Node, sited bool) {
	asked := a.questioned(call)
	if asked == nil {
		return
	}
	presumed := *asked
	presumed.strength, presumed.presumed = evident, true
	c := &check{guard: &presumed, expr: call, standing: true}
	gates := a.follow(c) && c.free.passed || asked.strength == evident && call.Statement().Kind == syntax.Return
	rejects := slices.ContainsFunc(c.refusing, func(s *syntax.Node) bool { return a.rejectionIn([]*syntax.Node{s}) != nil })
	// With no declared effect, only the base can tell that a minor check is late, or has a way round it.
	c.faults = slices.DeleteFunc(c.faults, func(f fault) bool { return f.rule == evidence.GuardLate || f.rule == evidence.GuardBypassed })
	// A mere predicate is a check where its "no" is answered with an error.
	named, dropped := asked.strength > unnamed, a.isDropped(c)
	out, fate := a.describeMinor(c), scope.Fate{Stops: (gates && named || rejects) && len(c.faults) == 0, Serves: true}
	if sited {
		c.faults = nil
	} else if named && fate.Stops {
		out.Ways = slices.DeleteFunc(a.waysOf(c), func(way scope.Way) bool { return testsArgument(way, call) })
		fate.Owed = a.servesRequest(call.In)
	}
	fate.Reads, fate.Drops = !dropped, dropped && !sited && (asked.fn == nil || !asked.raises) && !a.isGivenContinuation(call) && handlerOf(call, nil) == nil
	addMinor(r, c, out, fate)
}

// isDropped tells whether a call's result is thrown away, or put in a variable that is at most logged.
func (a *analysis) isDropped(c *check) bool {
	use := carrier(c.expr).Parent
	return use.Is(syntax.Block) || use.Is(syntax.Assign) && use.Parent.Is(syntax.Block) && use.X.Is(syntax.Name) && a.isLocal(use.X) &&
		!slices.ContainsFunc(c.free.uses, func(n *syntax.Node) bool { return !isLog(n.Statement()) })
}

// servesRequest tells whether a function is a seam of a framework or a dispatcher, runs on behalf of one, or takes a request.
func (a *analysis) servesRequest(f *syntax.Func) bool {
	return slices.ContainsFunc(f.Params, func(param *syntax.Node) bool { return vocab("request req").has(param.Text) }) ||
		slices.ContainsFunc(a.waysTo(f, nil), func(w way) bool { return a.seams[w.seam] >= dispatcher })
}

// questioned gives what a call asks, if that is named as a check, says only yes or no, or is tried for nothing but its refusal.
func (a *analysis) questioned(call *syntax.Node) *guard {
	name := wordsOf(call.Last())
	vets := name.starts(vocab("check verify validate"))
	if len(call.List) == 0 && !vets || isConstruction(call) || call.Parent.Is(syntax.Def, syntax.ClassDef, syntax.Param) || name.starts(vocab("ensure")) {
		return nil
	}
	if edges := a.targets[call]; len(edges) == 1 && !edges[0].unsure {
		g := a.guardOf(edges[0].to)
		answers := (g.boolean || name.starts(vocab("is has"))) && !g.works || g.raises && !g.works && a.refusalOnError(call) != nil
		if values.IsConstructor(g.fn) || a.wrapperIn(g.fn) != nil || g.strength == unnamed && !answers || !g.returns && !g.raises {
			return nil
		}
		return g
	}
	g, dropped := a.outsideGuard(call.X), carrier(call).Parent.Is(syntax.Block)
	if refusal := a.refusalOnError(call); dropped && refusal != nil && a.denialIn(refusal) != nil {
		return &guard{name: chain(call), strength: evident, shape: shape{raises: true}}
	}
	if g == nil || g.strength != evident && !vets || call.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Def }) {
		return nil
	}
	g.raises = g.raises || !g.boolean && dropped
	return g
}

// refusalOnError gives the rejection with which the error of a call is answered, if a try holds nothing else, or nil.
func (a *analysis) refusalOnError(call *syntax.Node) *syntax.Node {
	handler := handlerOf(call, nil)
	if handler == nil || len(handler.Parent.X.List) > 1 {
		return nil
	}
	return a.rejectionIn(handler.Z.List)
}

// testsArgument tells whether a way round a call rests on a variable that the call is given, other than a request.
func testsArgument(way scope.Way, call *syntax.Node) bool {
	operand := strings.FieldsFunc(way.Operand, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.ContainsFunc(call.List, func(arg *syntax.Node) bool {
		return arg.Has(func(n *syntax.Node) bool {
			return n.Is(syntax.Name, syntax.Attr) && !n.Parent.Is(syntax.Attr) && !requestWords.has(n.Text) && slices.Contains(operand, n.Text)
		})
	})
}

// addRejection describes an "if" of which a branch answers with an error.
func (a *analysis) addRejection(r *scope.Refuser, gate *syntax.Node) {
	refuse, answer := true, a.rejectionIn(gate.Y.List)
	if answer == nil && gate.Z.Is(syntax.Block) {
		refuse, answer = false, a.rejectionIn(gate.Z.List)
	}
	g := &guard{name: a.inlineName(gate), presumed: true}
	if answer == nil && gate.Z == nil && len(following(gate)) > 0 && !slices.ContainsFunc(gate.Y.List, func(s *syntax.Node) bool { return !isLog(s) && s.Kind != syntax.Other }) {
		c := &check{guard: g, expr: gate.X}
		c.fail(fault{rule: evidence.RefusalContinues, message: "when `" + gate.X.Brief() + "`, the request is no longer refused, and the work goes on", remedy: "Refuse it again."})
		addMinor(r, c, scope.Check{}, scope.Fate{Logs: true})
	}
	if answer == nil || inHandler(gate) || reportsError(gate) {
		return
	}
	c := &check{guard: g, expr: gate.X, code: scriptsite.Site{Form: scriptsite.Inline, Expr: gate.X}, readings: []reading{{gate.X, refuse, answer}}}
	if c.free = a.walk(gate.In, scenario{}, gate.X); !c.free.passed || a.neverRefuses(c) {
		a.judgeDead(c)
	} else {
		a.compare(c)
		if !a.judgeUnstopped(c) {
			a.judgeLostExit(c, answer.Statement())
		}
	}
	out := a.describeMinor(c)
	// A change may reword the condition, or drop the "return" or the "raise" before the answer.
	said := answer.Statement()
	if said.Is(syntax.Return, syntax.Raise) {
		said = said.X
	}
	out.Text = spelled(cmp.Or(said, answer))
	addMinor(r, c, out, scope.Fate{Stops: len(c.faults) == 0 && len(c.protected) > 0, Serves: said.Has(blamesRequest) || a.denialIn(said) != nil || a.servesRequest(gate.In)})
}

// addBranch describes an "if" with no "else" that speaks of refusing, and that some code follows.
func (a *analysis) addBranch(r *scope.Refuser, gate *syntax.Node) {
	list := gate.Y.List
	if gate.Z != nil || len(list) == 0 || len(following(gate)) == 0 || inHandler(gate) || reportsError(gate) {
		return
	}
	branch := scope.Branch{Guard: a.inlineName(gate), Condition: gate.X.Brief(), Line: gate.Line(), Leaves: a.isExit(list[len(list)-1])}
	if branch.Leaves {
		list = list[:len(list)-1]
	}
	for _, s := range list {
		branch.Text += spelled(s) + "\n"
	}
	if spelling.Refuses(branch.Text) {
		r.Branches = append(r.Branches, branch)
	}
}

// judgeLostExit finds an error that is sent at the end of a branch, from where the code runs on into what an allowed request does.
func (a *analysis) judgeLostExit(c *check, said *syntax.Node) {
	if call := withoutAwait(said); !a.sendsAnswer(call) || a.leaves(following(said)) {
		return
	}
	later := slices.DeleteFunc(slices.Clone(c.unprotected), func(n *syntax.Node) bool { return n.Start < said.End || inFinally(n) })
	if effect, weight := a.heaviest(later); weight >= plain {
		c.fail(fault{rule: evidence.RefusalContinues, at: said, remedy: "End the refusing branch with a return.",
			message: fmt.Sprintf("when %s refuses, the code runs on into `%s`", c.what(), a.effectName(effect))})
	}
}

// rejectionIn gives the status, the error or a validator's "no" with which some statements refuse outside any branch of theirs, or nil.
func (a *analysis) rejectionIn(list []*syntax.Node) *syntax.Node {
	for _, s := range list {
		if s.Is(syntax.If, syntax.Loop, syntax.Try, syntax.Block, syntax.Def, syntax.ClassDef) {
			continue
		}
		if denial := a.denialIn(s); denial != nil && !isLog(s) && !a.isGuardCall(denial) {
			return denial
		}
		for n := range s.All() {
			makesError := n.Is(syntax.Name, syntax.Attr) && n.Parent.Is(syntax.Call) && n.Parent.X == n && isConstruction(n.Parent) && wordsOf(n.Text).ends(vocab("error exception"))
			if (blamesRequest(n) || makesError) && !isLog(s) {
				return n
			}
		}
		if s.Kind == syntax.Return && a.strengthOfFunc(s.In) > unnamed && a.saysNo(s, a.guardOf(s.In)) {
			return s
		}
	}
	return nil
}

// describeMinor gives a check with the deeds that it keeps back, and those that are done by the time it is made.
func (a *analysis) describeMinor(c *check) scope.Check {
	out := scope.Check{Text: spelled(c.expr), Title: c.what(), Line: c.expr.Line(), Behind: a.deedsIn(c.protected)}
	for _, n := range without(c.free.before, nil) {
		if n.End > c.expr.Start || handles(c.expr, n) {
			continue
		}
		deed := a.deedsIn([]*syntax.Node{n})
		if out.Unasked = append(out.Unasked, deed...); (precedes(n, c.expr) || a.runsInto(n, c.expr)) && !a.informs(n, c) && !rollsBack(n.In) {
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
		if adds || a.weightOf(n) == passing {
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
