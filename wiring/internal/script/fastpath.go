package script

import (
	"cmp"
	"slices"

	"github.com/org/verify-action/internal/syntax"
)

// judgeRepeatedWork finds a branch that a caller picks by a header or a parameter, and that does all
// of a check's work and leaves ahead of it. That work may be no more than an answer.
func (a *analysis) judgeRepeatedWork(c *check) {
	if !a.isSure(c) && !a.isDenied(c) {
		return
	}
	for gate := range c.expr.In.Body.All() {
		if gate.Kind != syntax.If || gate.Y.End > c.expr.Start || !a.leaves(gate.Y.List) {
			continue
		}
		way := turn{gate.X, true}
		work := cmp.Or(a.sameTargetIn(gate, c), a.bulkChangeIn(gate, c))
		if work == nil && !slices.ContainsFunc(operands(gate.X, syntax.And), a.isAskedFor) ||
			!precedes(gate, c.expr) || a.isAlternative(way, c) || a.refusingSide(gate) != nil || gate.X.Has(isAboutCaller) {
			continue
		}
		if work = cmp.Or(work, a.repeatedIn(gate.Y, c), a.sameRecordIn(gate.Y, c)); work == nil {
			continue
		}
		f := a.bypass(c.what(), a.effectName(work), way)
		f.onRequest = false // the branch may be meant, so only its coming counts
		if !slices.ContainsFunc(c.faults, func(other fault) bool { return other.key == f.key }) {
			c.fail(f)
		}
	}
}

// isAskedFor tells whether a condition, or the variable that holds it, is true for anybody who adds something to the request.
func (a *analysis) isAskedFor(cond *syntax.Node) bool {
	if cond.Kind == syntax.Name {
		cond = a.valueAt(cond)
	}
	return cond != nil && isForTheAsking(turn{cond, true})
}

func isAboutCaller(n *syntax.Node) bool {
	return n.Is(syntax.Name, syntax.Attr) && wordsOf(n.Text).any(subjects, identities, vocab("public"))
}

// repeatedIn gives the call by which a branch does what a check protects, or nil if it does less or other work.
func (a *analysis) repeatedIn(branch *syntax.Node, c *check) *syntax.Node {
	if fetch := a.fetchOf(c); fetch != nil {
		return returnedIn(branch, func(n *syntax.Node) bool { return asksLess(n, fetch) })
	}
	var work *syntax.Node
	for _, call := range c.protected {
		if call.Kind != syntax.Call || call.Parent.Is(syntax.Block) && isLog(call) {
			continue
		}
		if !branch.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Call && isSame(n.X, call.X) }) {
			return nil
		}
		if work == nil && a.givesData(call) && branch.Has(func(n *syntax.Node) bool { return isSame(n, call) }) {
			work = call
		}
	}
	return work
}

// sameRecordIn gives the look-up by which a branch answers with the very record that a check keeps back, or nil.
func (a *analysis) sameRecordIn(branch *syntax.Node, c *check) *syntax.Node {
	exit := branch.List[len(branch.List)-1]
	for _, call := range c.protected {
		if call.Kind == syntax.Call && carrier(call).Parent.Is(syntax.Assign) && wordsOf(call.Last()).starts(vocab("get find load fetch read")) && a.givesData(call) &&
			exit.Kind == syntax.Return && a.drawsOn(exit, 2, func(n *syntax.Node) bool { return branch.Holds(n) && isSame(n, call) }) {
			return call
		}
	}
	return nil
}

// sameTargetIn gives the call by which a branch that the request picks changes the very record that a test of its owner protects, or nil.
func (a *analysis) sameTargetIn(gate *syntax.Node, c *check) *syntax.Node {
	if !asksRight(c.expr) || c.weight < changing || !c.effect.Is(syntax.Call) || !c.effect.X.Is(syntax.Attr) || len(c.effect.List) == 0 || !a.onRequest(gate.X, 2) {
		return nil
	}
	for n := range gate.Y.All() {
		if onSameEntry(n, c.effect) && a.weightOf(n) >= changing && !a.sameEffect(n, c.effect) {
			return n
		}
	}
	return nil
}

// bulkChangeIn gives the call by which a branch changes at once all the records that a later loop checks one by one, or nil.
func (a *analysis) bulkChangeIn(gate *syntax.Node, c *check) *syntax.Node {
	loop := c.expr
	for loop != nil && (loop.Kind != syntax.Loop || loop.X == nil) {
		loop = loop.Parent
	}
	if loop == nil || loop.Holds(gate) || c.weight < changing {
		return nil
	}
	isAll := func(n *syntax.Node) bool { return isSame(n, loop.Y) }
	for n := range gate.Y.All() {
		if n.Kind == syntax.Call && a.weightOf(n) >= changing && (n.X.Is(syntax.Attr) && isAll(n.X.X) || slices.ContainsFunc(n.List, isAll)) {
			return n
		}
	}
	return nil
}

// givesData tells whether a call works on the program's data, and is more than a fixed answer or a redirect.
func (a *analysis) givesData(call *syntax.Node) bool {
	return !wordsOf(call.Last()).any(vocab("redirect url")) && (a.weightOf(call) >= changing || slices.ContainsFunc(call.List, func(arg *syntax.Node) bool {
		return arg.Has(func(n *syntax.Node) bool {
			return n.Kind == syntax.Name && !isConstant(n) && !requestWords.has(n.Text) && !replyWords.has(n.Text)
		})
	}))
}

// fetchOf gives the look-up whose result a guard returns, where the check returns that in turn, or nil.
func (a *analysis) fetchOf(c *check) *syntax.Node {
	if c.guard.fn == nil || !c.guard.raises || !carrier(c.expr).Parent.Is(syntax.Return) {
		return nil
	}
	return returnedIn(c.guard.fn.Body, func(n *syntax.Node) bool { return n.X.Is(syntax.Attr) && !isReply(n) })
}

// asksLess tells whether a look-up is another with some of its keywords left out.
func asksLess(call, full *syntax.Node) bool {
	return isSame(call.X, full.X) && len(call.List) < len(full.List) &&
		!slices.ContainsFunc(call.List, func(arg *syntax.Node) bool { return arg.Kind != syntax.Pair || full.Arg(-1, arg.Text) == nil })
}

// returnedIn gives a matching call whose result is returned in a block, or nil.
func returnedIn(block *syntax.Node, match func(*syntax.Node) bool) *syntax.Node {
	for n := range block.All() {
		if call := withoutAwait(n.X); n.Kind == syntax.Return && call.Is(syntax.Call) && match(call) {
			return call
		}
	}
	return nil
}
