package guard

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

const bypassRemedy = "take this way round out, or have an owner accept it"

// onward follows a branch without going back to where it forked, as a loop would.
func onward(b *body.Body, e body.Edge, stop func(*flow.Node) bool) *flow.Trace {
	back := func(n *flow.Node) bool { return n.AST != nil && n.AST.Pos() <= e.Operand.AST.Pos() }
	trace := b.Follow(flow.Walk{From: e.To(), Assume: b.Implied(e), Stop: func(n *flow.Node) bool { return back(n) || stop != nil && stop(n) }})
	trace.Order = slices.DeleteFunc(trace.Order, back)
	return trace
}

// forks gives the branches that lead away from a node where the other leads to it.
func forks(b *body.Body, target *flow.Node) []body.Edge {
	before := flow.Before(target, false)
	return slices.DeleteFunc(b.Edges(), func(e body.Edge) bool {
		return e.Operand == target || !before[e.Operand] || before[e.To()] || !before[e.Other().To()] || searchesOn(e, target) || !b.Possible(e)
	})
}

// searchesOn reports whether a branch only takes another turn of a loop that
// comes before the node, and so has not gone round it.
func searchesOn(e body.Edge, target *flow.Node) bool {
	again := flow.Before(e.Operand, true)
	return again[e.To()] && !again[target]
}

// pardons gives the branches that lead on after a guard has refused, and before
// the caller is asked for something else instead.
func pardons(c *check.Check, instead func(*flow.Node) bool) []body.Edge {
	refused := c.In.Follow(flow.Walk{From: c.Node, Assume: c.Refusing, Stop: func(n *flow.Node) bool { return n != c.Node && instead(n) }})
	branch := c.Branch()
	return slices.DeleteFunc(c.In.Edges(), func(e body.Edge) bool {
		own := e.Operand.Cond == c.Decision().Cond && e.Operand != c.Decision() || slices.Contains(branch, e.Operand)
		return !own || !refused.Reached[e.Operand] || e.Operand.AST.Pos() < c.Decision().AST.Pos() || !refused.Reached[e.To()]
	})
}

// judgeConditions reports the branches on which a function gets to the effect without its check.
func (a *analysis) judgeConditions(c *check.Check, sites []*site) {
	if c.Fate == check.Escapes {
		return
	}
	b, checks := c.In, a.In(c.In.Func)
	instead := func(n *flow.Node) bool {
		return slices.ContainsFunc(checks, func(other *check.Check) bool {
			return other.Node == n && (other.Name == c.Name || other.Rank == lexicon.Strong && (!c.Allowed.Reached[n] || n.Cond == c.Node.Cond && n.Cond != nil))
		}) || !c.Allowed.Reached[n] && a.identifies(b, n)
	}
	isGoal := a.goalOf(c)
	escapes := func(e body.Edge) bool {
		trace := onward(b, e, instead)
		return slices.ContainsFunc(trace.Order, func(n *flow.Node) bool {
			return !instead(n) && isGoal(n, trace) && b.Admits(e, n) && !a.divertsRefused(c, e, n)
		})
	}
	// Inside a guard, what rests on the request is its rule, or for judgeShortcuts. But no rule asks only about nothing.
	counts := func(e body.Edge) bool {
		ownRule := a.isGuard(b.Func) && (e.Operand.Cond.Tag != nil || a.FromRequest(graph.Place{In: b.Func, Expr: e.Operand.Expr()}))
		_, listed := a.listedFor(b, e)
		ownRule = ownRule && !listed && (c.Call == nil || !b.Empties(e.Other(), c.Call.Expr.Args))
		open := !a.reported[e] && !decidesOn(checks, c, e.Operand) && escapes(e)
		if open && ownRule {
			a.ruleWays[c] = append(a.ruleWays[c], e)
		}
		return open && !ownRule
	}
	a.judgeFailure(c, sites)
	asking := c.Decision()
	if a.AllowsUnasked(c) {
		asking = c.Node
	}
	for _, e := range forks(b, asking) {
		if !isOtherCase(c, e) && counts(e) && !askedAlready(c, checks, e) && !isOtherProof(c, checks, e) && !a.nothingToCheck(c, e) && !a.takesOwn(c, e) {
			way, avoided := a.newerWay(c, e)
			a.reportBypass(b, way, fmt.Sprintf("%s gets to %s without %s", b.Name, goal(c), avoided), sites)
		}
	}
	for _, e := range pardons(c, instead) {
		if !slices.Contains(a.Peers(c), e.Operand) && !a.listsAnother(c, e) && !a.leadsToVerdict(c, e) && counts(e) && !escapes(e.Other()) && !a.readsFallback(c, e, instead) {
			a.reportBypass(b, e, fmt.Sprintf("%s goes on to %s although %s has refused", b.Name, goal(c), title(c)), sites)
		}
	}
	for _, s := range a.byWhat[c] {
		a.judgeHops(s)
	}
}

// divertsRefused reports whether a branch for one kind of a check's error hands the request to another handler than the one behind the check, such as a page to sign in on.
func (a *analysis) divertsRefused(c *check.Check, e body.Edge, n *flow.Node) bool {
	sorts, ok := e.Operand.Expr().(*ast.CallExpr)
	if !ok || !e.Value || c.Effect() == nil || c.Holder() == nil || len(sorts.Args) == 0 || c.In.Object(sorts.Args[0]) != c.Holder() {
		return false
	}
	kept, taken := c.In.Act(c.Effect()), c.In.Act(n)
	return kept.Kind == body.Forwards && taken.Kind == body.Forwards && types.ExprString(kept.Call.Expr.Fun) != types.ExprString(taken.Call.Expr.Fun)
}

// isOtherCase reports whether a branch is another case of the switch of which an inline check is one. Its cases are one rule.
func isOtherCase(c *check.Check, e body.Edge) bool {
	return c.Call == nil && c.Node.Cond.Tag != nil && c.Node.Cond.Tag == e.Operand.Cond.Tag
}

// listsAnother reports whether a branch only compares the subject of an inline check with one more of the values that it accepts.
func (a *analysis) listsAnother(c *check.Check, e body.Edge) bool {
	own, compares := c.Node.AST.(*ast.BinaryExpr)
	other, also := e.Operand.AST.(*ast.BinaryExpr)
	if !compares || !also || !c.Inline || e.Operand.Cond != c.Node.Cond || own.Op != other.Op || types.ExprString(own.X) != types.ExprString(other.X) {
		return false
	}
	accepted, _ := c.In.Text(other.Y)
	return a.Fixed(c.In.Func, own.Y).Known() && accepted != ""
}

// newerWay gives a way round a check, and what it avoids. Where that way is the base's own check, and the call
// has been joined to its condition, it is the call that lets more through.
func (a *analysis) newerWay(c *check.Check, e body.Edge) (body.Edge, string) {
	if c.Node.Cond == e.Operand.Cond && a.Known(check.InlineName(c.In, e.Operand)) {
		return body.Edge{Operand: c.Node, Value: c.Node.Succs[0] == e.To()}, "the check " + types.ExprString(e.Operand.Expr())
	}
	return e, title(c)
}

// decidesOn reports whether an operand tests the verdict of one of some checks other than c.
func decidesOn(checks []*check.Check, c *check.Check, operand *flow.Node) bool {
	return slices.ContainsFunc(checks, func(other *check.Check) bool { return other != c && slices.Contains(other.Refused.Decided, operand) })
}

// leadsToVerdict reports whether a branch only makes sure that no error came with another guard's verdict, which is tested next.
func (a *analysis) leadsToVerdict(c *check.Check, e body.Edge) bool {
	return a.AboutFailure(c.In.Func, e.Operand.Expr()) && decidesOn(a.In(c.In.Func), c, e.To())
}

// readsFallback reports whether a branch tests the error left by what a refused caller was asked for instead.
func (a *analysis) readsFallback(c *check.Check, e body.Edge, instead func(*flow.Node) bool) bool {
	before := flow.Before(e.Operand, false)
	return a.AboutFailure(c.In.Func, e.Operand.Expr()) && slices.ContainsFunc(c.Branch(), func(n *flow.Node) bool { return before[n] && instead(n) })
}

// askedAlready reports whether a branch rests on a flag that is only set on the way through another call of the same guard.
func askedAlready(c *check.Check, checks []*check.Check, e body.Edge) bool {
	unasked := c.In.Follow(flow.Walk{From: c.In.Entry, Stop: func(n *flow.Node) bool {
		return slices.ContainsFunc(checks, func(other *check.Check) bool { return other.Node == n && other.Name == c.Name })
	}})
	_, flag := e.Operand.AST.(*ast.Ident)
	return flag && unasked.Reached[e.Operand] && !unasked.Reached[e.To()]
}

// isOtherProof reports whether a branch is only for those whom another guard lets in, and a check is asked of those whom that does not.
func isOtherProof(c *check.Check, checks []*check.Check, e body.Edge) bool {
	return slices.ContainsFunc(checks, func(other *check.Check) bool {
		return other != c && other.Call != nil && other.Rank == lexicon.Strong && other.Decision().Cond == e.Operand.Cond &&
			other.Refused.Reached[c.Node] && !other.Refused.Reached[e.Operand]
	})
}

// identifies reports whether a statement hands something to one of the tree's
// functions that is named for a credential, and keeps its error.
func (a *analysis) identifies(b *body.Body, n *flow.Node) bool {
	assign, ok := n.AST.(*ast.AssignStmt)
	if !ok || len(assign.Lhs) < 2 {
		return false
	}
	call, last := a.CallAt(assign.Rhs[0]), assign.Lhs[len(assign.Lhs)-1]
	return call != nil && len(call.Targets) > 0 && len(call.Expr.Args) > 0 && !body.IsBlank(last) && body.IsError(b.Type(last)) &&
		lexicon.Credential(types.ExprString(call.Expr.Fun))
}

// goalOf gives a test for the statements that do what a check is there to protect.
func (a *analysis) goalOf(c *check.Check) func(*flow.Node, *flow.Trace) bool {
	b, declared, effect, protected := c.In, a.declaredAt(c), c.Effect(), c.Protected()
	// Work that is named as a refusal is, such as the rejection of a draft, is no effect, but shows that the function is no mere check.
	idle := effect == nil && !slices.ContainsFunc(protected, func(n *flow.Node) bool { return b.Act(n).Kind == body.Changes })
	passesOn := a.isGuard(b.Func) || c.Fate == check.Returned || idle && (c.Rank == lexicon.Strong || len(declared) > 0 || check.Named(b.Func) > lexicon.None)
	destroyed := a.destroyedWithin(b, effect)
	return func(n *flow.Node, trace *flow.Trace) bool {
		switch {
		case n.AST != nil && slices.ContainsFunc(a.CallsIn(n.AST), func(call *graph.Call) bool { return destroyed[call.Obj] }):
			return true
		case a.runsEffect(n, declared), (passesOn || givesSubject(c, n)) && a.Grants(b, n, trace):
			return true
		case effect != nil:
			return n == effect || a.sameAct(b.Act(effect), b.Act(n))
		case a.isLink(b.Func):
			return body.IsReturn(n) && !a.Aborted(trace.Order)
		}
		return len(trace.Returned[n]) > 0 && slices.Contains(protected, n)
	}
}

// givesSubject reports whether a statement returns a record of the kind that a check asks about, and keeps back.
func givesSubject(c *check.Check, n *flow.Node) bool {
	ret, ok := n.AST.(*ast.ReturnStmt)
	if !ok || len(ret.Results) < 2 || c.Call == nil || c.Rank < lexicon.Strong {
		return false
	}
	kind := graph.TypeName(c.In.Type(ret.Results[0]))
	return kind != nil && slices.ContainsFunc(c.Call.Expr.Args, func(arg ast.Expr) bool { return graph.TypeName(c.In.Type(arg)) == kind })
}

// destroyedWithin gives the functions by which the closures of a statement, such as a transaction's, destroy something.
func (a *analysis) destroyedWithin(b *body.Body, n *flow.Node) map[types.Object]bool {
	found := map[types.Object]bool{}
	for _, lit := range b.Lits {
		for _, call := range lit.Calls {
			if _, method := call.Obj.(*types.Func); method && n != nil && holds(n.AST, lit.Node) && lexicon.Destroys(call.Name()) {
				found[call.Obj] = true
			}
		}
	}
	return found
}

func (a *analysis) sameAct(want, got body.Act) bool {
	if want.Kind <= body.Replies || want.Call == nil || got.Call == nil {
		return false
	}
	if want.Call.Dynamic && got.Kind == body.Changes && !got.Call.Dynamic && len(got.Call.Targets) == 1 && slices.Contains(want.Call.Targets, got.Call.Targets[0]) {
		return true // it calls by name what the check's own way looks up
	}
	return want.Kind == got.Kind && (want.Kind == body.Forwards ||
		want.Call.Obj == got.Call.Obj && (want.Kind == body.Changes && !lexicon.Transmits(want.Call.Name()) || strings.HasPrefix(want.Call.Name(), "Dial") || a.Source(want.Call.Expr) == a.Source(got.Call.Expr)))
}

// judgeHops reports the branches above a check's own function that skip the call
// on its way and still get to the declared effect.
func (a *analysis) judgeHops(s *site) {
	declared := a.declaredAt(s.check)
	for _, h := range s.way.hops {
		if h.In.Body == nil || slices.Contains(a.carries[h.In], append(declared, nil)[0]) || len(declared) == 0 {
			continue
		}
		b := a.Body(h.In)
		for _, e := range forks(b, b.NodeOf(h.Expr)) {
			if slices.ContainsFunc(onward(b, e, nil).Order, func(n *flow.Node) bool { return a.runsEffect(n, declared) && n.AST.Pos() < h.Expr.Pos() }) {
				a.reportBypass(b, e, fmt.Sprintf("%s gets to %s without %s", b.Name, s.Effect, s.Guard), []*site{s})
			}
		}
	}
}

// reportWay is reportBypass for a condition that is no branch of its own.
func (a *analysis) reportWay(b *body.Body, cond ast.Expr, what string, sites []*site) {
	key := b.KeyOf(cond, true)
	a.report(wiring.Fault{
		Rule: evidence.GuardBypassed, Key: key, Hash: evidence.Digest(key), Message: what + " when " + types.ExprString(cond), Remedy: bypassRemedy,
	}, cond, sites)
}

func (a *analysis) reportBypass(b *body.Body, e body.Edge, what string, sites []*site) {
	if a.reported[e] || opensPublicPath(b, e) || a.sparesReads(b, e) {
		return
	}
	var c *check.Check
	if len(sites) > 0 && sites[0].check != nil {
		c = sites[0].check
	}
	cond := a.describeExit(b, e, c)
	f := wiring.Fault{
		Rule: evidence.GuardBypassed, Key: cond.Key, Hash: evidence.Digest(cond.Key), OnRequest: cond.OnRequest, Skips: a.skipped(b, e),
		Message: what + " when " + cond.Text, Remedy: bypassRemedy,
	}
	if cond.Default {
		f.Message += ", which is so by default"
	}
	if entries, listed := a.listedFor(b, e); listed {
		for _, entry := range slices.DeleteFunc(entries, isPublicPath) {
			one := f
			one.Key, one.Message = f.Key+" "+entry, fmt.Sprintf("%s, as for %q", f.Message, entry)
			a.report(one, e.Operand.AST, sites)
		}
		return
	}
	a.report(f, e.Operand.AST, sites)
	if cond.Default {
		a.faults[len(a.faults)-1].Key += " by default"
	}
}
