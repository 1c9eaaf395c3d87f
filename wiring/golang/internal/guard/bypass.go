package guard

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
	"github.com/org/verify-action/wiring/golang/internal/route"
)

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
		return slices.ContainsFunc(trace.Order, func(n *flow.Node) bool { return !instead(n) && isGoal(n, trace) && b.Admits(e, n) })
	}
	// Inside a guard, what rests on the request is its rule, or for judgeShortcuts. But no rule asks only about nothing.
	counts := func(e body.Edge) bool {
		ownRule := a.isGuard(b.Func) && (e.Operand.Cond.Tag != nil || a.FromRequest(graph.Place{In: b.Func, Expr: e.Operand.Expr()}))
		ownRule = ownRule && (c.Call == nil || !b.Empties(e.Other(), c.Call.Expr.Args))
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
		if counts(e) && !askedAlready(c, checks, e) && !a.nothingToCheck(c, e) {
			a.reportBypass(b, e, fmt.Sprintf("%s gets to %s without %s", b.Name, goal(c), title(c)), sites)
		}
	}
	for _, e := range pardons(c, instead) {
		if !slices.Contains(a.Peers(c), e.Operand) && counts(e) && !escapes(e.Other()) && !a.readsFallback(c, e, instead) {
			a.reportBypass(b, e, fmt.Sprintf("%s goes on to %s although %s has refused", b.Name, goal(c), title(c)), sites)
		}
	}
	for _, s := range a.byWhat[c] {
		a.judgeHops(s)
	}
}

// decidesOn reports whether an operand tests the verdict of one of some checks other than c.
func decidesOn(checks []*check.Check, c *check.Check, operand *flow.Node) bool {
	return slices.ContainsFunc(checks, func(other *check.Check) bool { return other != c && slices.Contains(other.Refused.Decided, operand) })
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
	passesOn := a.isGuard(b.Func) || c.Fate == check.Returned || effect == nil && (c.Rank == lexicon.Strong || len(declared) > 0 || check.Named(b.Func) > lexicon.None)
	destroyed := a.destroyedWithin(b, effect)
	return func(n *flow.Node, trace *flow.Trace) bool {
		switch {
		case n.AST != nil && slices.ContainsFunc(a.CallsIn(n.AST), func(call *graph.Call) bool { return destroyed[call.Obj] }):
			return true
		case a.runsEffect(n, declared), passesOn && a.Grants(b, n, trace):
			return true
		case effect != nil:
			return n == effect || a.sameAct(b.Act(effect), b.Act(n))
		case body.Chained(b.Sig) && len(a.applied[b.Func]) > 0:
			return body.IsReturn(n) && !a.Aborted(trace.Order)
		}
		return len(trace.Returned[n]) > 0 && slices.Contains(protected, n)
	}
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
	if want.Kind <= body.Replies || want.Kind != got.Kind || want.Call == nil || got.Call == nil {
		return false
	}
	return want.Kind == body.Forwards ||
		want.Call.Obj == got.Call.Obj && (want.Kind == body.Changes || a.Source(want.Call.Expr) == a.Source(got.Call.Expr))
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

// isShortcut reports whether a branch of a guard switches it off, and is no part
// of its rule: it tests a flag, or a part of the request against a constant.
func (a *analysis) isShortcut(b *body.Body, e body.Edge) bool {
	at := graph.Place{In: b.Func, Expr: e.Operand.Expr()}
	if e.Operand.Cond.Tag != nil {
		return false
	}
	if !a.FromRequest(at) {
		return true
	}
	request, fixed, rule := false, false, false
	a.Trace(at, func(f *graph.Func, expr ast.Expr) {
		text, isText := f.Text(expr)
		request = request || body.IsRequest(f.Type(expr))
		fixed, rule = fixed || isText, rule || isText && lexicon.Right(text)
		call := a.CallAt(expr)
		rule = rule || call != nil && len(call.Targets) > 0
	})
	return request && fixed && !rule
}

// judgeShortcuts reports the branches on which a guard allows before it has checked anything.
func (a *analysis) judgeShortcuts(f *graph.Func) {
	if len(a.asked[f]) == 0 || len(a.sitesOf(f)) == 0 {
		return
	}
	b := a.Body(f)
	for _, e := range b.Edges() {
		taken := onward(b, e, func(n *flow.Node) bool { return n.Cond != nil })
		always := len(taken.Returned) > 0 && !slices.ContainsFunc(taken.Order, func(n *flow.Node) bool { return n.Cond != nil || body.IsReturn(n) && !a.Grants(b, n, taken) })
		passed := slices.ContainsFunc(a.In(f), func(c *check.Check) bool {
			return slices.Contains(c.Refused.Decided, e.Operand) && !c.Refused.Reached[e.To()] && c.Call != nil
		})
		if always && !passed && a.isShortcut(b, e) && a.mayGoEitherWay(b, onward(b, e.Other(), nil)) {
			a.reportBypass(b, e, f.Name+" allows without checking", a.sitesOf(f))
		}
	}
}

// mayGoEitherWay reports whether a guard still has something to decide on a walk.
func (a *analysis) mayGoEitherWay(b *body.Body, trace *flow.Trace) bool {
	grants, refuses := false, false
	for n, values := range trace.Returned {
		open := len(values) > 0 && !values[len(values)-1].Known() && b.Mark(n).Grade == body.Unmarked &&
			b.Refusal(flow.Walk{From: n}).Grade == body.Unmarked
		grants, refuses = grants || open || a.Grants(b, n, trace), refuses || !a.Grants(b, n, trace)
	}
	return grants && refuses
}

// judgeSwitch reports a middleware that is applied only under a condition, while
// its handlers are served either way.
func (a *analysis) judgeSwitch(u *route.Use, sites []*site) {
	if u.In.Body == nil {
		return
	}
	b := a.Body(u.In)
	at := b.NodeOf(u.Expr)
	for _, e := range forks(b, at) {
		trace := onward(b, e, nil)
		replaced := slices.ContainsFunc(a.uses, func(other *route.Use) bool {
			return other.In == u.In && other != u && trace.Reached[b.NodeOf(other.Expr)] && !onward(b, e.Other(), nil).Reached[b.NodeOf(other.Expr)]
		})
		if !replaced && b.Refusal(flow.Walk{From: e.To()}).Grade == body.Unmarked && a.servedWithout(u, b, trace) {
			a.reportBypass(b, e, fmt.Sprintf("%s leaves %s off", b.Name, u.Name), sites)
		}
	}
}

// servedWithout reports whether a walk that misses a middleware still serves what it guards.
func (a *analysis) servedWithout(u *route.Use, b *body.Body, trace *flow.Trace) bool {
	var guarded []string
	if u.Next != nil {
		guarded = append(guarded, a.Source(u.Next))
	}
	for _, r := range u.Routes {
		if r.At.In != u.In && u.Next == nil {
			return !slices.ContainsFunc(trace.Order, body.IsReturn) || len(trace.Order) > 1 || b.Sig.Results().Len() == 0
		}
		guarded = append(guarded, a.Source(r.At.Expr))
	}
	found := len(guarded) == 0 || u.Next != nil && a.installed(u)
	for _, n := range trace.Order {
		graph.Inspect(n.AST, func(syntax ast.Node) {
			if expr, ok := syntax.(ast.Expr); ok && n.AST.Pos() < b.Body.Rbrace {
				found = found || slices.Contains(guarded, a.Source(expr))
			}
		})
	}
	return found
}

// installed reports whether the handler that a middleware wraps has already been made a server's own.
func (a *analysis) installed(u *route.Use) (found bool) {
	bare := map[types.Object]bool{}
	a.Trace(graph.Place{In: u.In, Expr: u.Next}, func(f *graph.Func, expr ast.Expr) { bare[f.Object(expr)] = true })
	graph.Inspect(u.In.Body, func(n ast.Node) {
		if field, ok := n.(*ast.KeyValueExpr); ok && field.End() < u.Expr.Pos() && types.ExprString(field.Key) == "Handler" {
			found = found || u.In.Object(field.Value) != nil && bare[u.In.Object(field.Value)]
		}
	})
	return found
}

func (a *analysis) reportBypass(b *body.Body, e body.Edge, what string, sites []*site) {
	if a.reported[e] || opensPublicPath(b, e) {
		return
	}
	var c *check.Check
	if len(sites) > 0 && sites[0].check != nil {
		c = sites[0].check
	}
	cond := a.describeExit(b, e, c)
	f := wiring.Fault{
		Rule: evidence.GuardBypassed, Key: cond.Key, Hash: evidence.Digest(cond.Key), OnRequest: cond.OnRequest, Skips: a.skipped(b, e),
		Message: what + " when " + cond.Text, Remedy: "take this way round out, or have an owner accept it",
	}
	if cond.Default {
		f.Message += ", which is so by default"
	}
	a.report(f, e.Operand.AST, sites)
	if cond.Default {
		a.faults[len(a.faults)-1].Key += " by default"
	}
}
