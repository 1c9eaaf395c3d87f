package script

import (
	"slices"
	"sync"

	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
)

// This file lists the conditions under which a check cannot refuse, for a function's outline.

// waysOf gives the conditions under which a check is not asked or cannot refuse, and its work runs.
func (a *analysis) waysOf(c *check) []scope.Way {
	var turns []turn
	remembered := sync.OnceValue(func() trace { return a.walkRemembering(c.expr.In, c.expr) })
	for _, work := range c.protected {
		for _, way := range c.free.before[work] {
			if way.cond != nil && !a.leadsToOther(way, c) && !a.isNothingToCheck(way, c) && !a.isOtherAction(way, c, work) && a.weightOf(work) >= min(c.weight, changing) &&
				remembered().after[work] && slices.Contains(remembered().before[work], way) {
				turns = appendNew(turns, simpleTurns(way)...)
			}
		}
	}
	turns = slices.Concat(turns, a.roundsSkipped(c), a.earlyAnswers(c), a.earlyTokens(c), a.answersAhead(c))
	for _, r := range c.readings {
		// What must hold beside a refusal, for it to stop anything.
		if gate, _ := gateOf(r.test); gate.Is(syntax.If) {
			turns = appendNew(turns, waysBeside(r.test, r.refuse)...)
		}
	}
	return a.asWays(slices.DeleteFunc(turns, func(t turn) bool {
		return a.isAlternative(t, c) || sparesLookInto(t, c)
	}))
}

// waysBeside gives the turns of the other operands by which a condition's refusing truth stops nothing.
func waysBeside(test *syntax.Node, refuse bool) (turns []turn) {
	whole, same := wholeCondition(test)
	refuses, joint := same == refuse, syntax.Or
	if refuses {
		joint = syntax.And
	}
	if needed := operands(whole, joint); len(needed) > 1 {
		for _, operand := range needed {
			if !operand.Holds(test) || test.Kind != syntax.Name {
				turns = appendNew(turns, simpleTurns(turn{operand, !refuses})...)
			}
		}
	}
	if name := testOfName(whole, mostNames); name != nil {
		turns = appendNew(turns, waysBeside(name, refuses)...)
	}
	return turns
}

// roundsSkipped gives the turns on which a round of a loop takes its item as the check's own work does, and ends ahead of the check.
func (a *analysis) roundsSkipped(c *check) []turn {
	var turns []turn
	body := c.expr.Statement().Parent
	if !body.Is(syntax.Block) || !body.Parent.Is(syntax.Loop) {
		return nil
	}
	for _, gate := range body.List {
		repeats := func(n *syntax.Node) bool {
			return n.Kind == syntax.Call && n.Parent == gate.Y && !isLog(n) && slices.ContainsFunc(c.protected, func(work *syntax.Node) bool {
				return work.Kind == syntax.Call && body.Holds(work) && isSame(work.X, n.X)
			})
		}
		if gate.Kind == syntax.If && gate.End < c.expr.Start && a.leaves(gate.Y.List) && gate.Y.Has(repeats) {
			turns = append(turns, simpleTurns(turn{gate.X, true})...)
		}
	}
	return turns
}

// earlyAnswers gives the turns on which a function returns, ahead of an inline check or one that raises, the record that the check looks at and
// keeps back. A condition on that record is a rule of its own.
func (a *analysis) earlyAnswers(c *check) []turn {
	var turns []turn
	block := c.expr.Statement().Parent
	if c.code.Form != scriptsite.Inline && !c.guard.raises || !block.Is(syntax.Block) || a.standsAsGuard(c.expr.In) && a.guardOf(c.expr.In).boolean {
		return nil
	}
	isRecord := func(n *syntax.Node) bool {
		return n.Kind == syntax.Name && !requestWords.has(n.Text) && !isAboutCaller(n) && a.ownVariable(n) != nil && !a.isParam(n) && mentionsName(c.expr, n.Text)
	}
	givesRecord := func(exit *syntax.Node) bool {
		return exit.Kind == syntax.Return && a.denialIn(exit) == nil && !exit.Has(isRedirect) && exit.Has(isRecord)
	}
	for _, gate := range block.List {
		if gate.Kind == syntax.If && gate.End < c.expr.Start && !gate.X.Has(isRecord) && slices.ContainsFunc(gate.Y.List, givesRecord) && slices.ContainsFunc(c.protected, givesRecord) {
			turns = append(turns, simpleTurns(turn{gate.X, true})...)
		}
	}
	return turns
}

// earlyTokens gives the turns on which a function hands out, ahead of a check and with none of its own, the token that the check keeps back.
func (a *analysis) earlyTokens(c *check) []turn {
	var turns []turn
	mayProve := func(n *syntax.Node) bool {
		return n.Kind == syntax.Call || wordsOf(n.Text).any(requestWords, guardWords, subjects, vocab("current ok valid verified"))
	}
	isToken := func(n *syntax.Node) bool {
		return n.Kind == syntax.Pair && wordsOf(n.Text).ends(vocab("token jwt")) && n.Statement().Is(syntax.Return) && !isConstant(n.Y) &&
			slices.ContainsFunc(c.protected, func(kept *syntax.Node) bool {
				return kept.Is(syntax.Return) && kept.Has(func(part *syntax.Node) bool { return isSame(part, n) })
			})
	}
	for _, gate := range c.expr.In.Body.List {
		if gate.Kind == syntax.If && gate.End < c.expr.Start && gate.Y.Has(isToken) && !gate.X.Has(mayProve) && !a.isAlternative(turn{gate.X, true}, c) {
			parts := simpleTurns(turn{gate.X, true})
			turns = append(turns, parts[len(parts)-1]) // those before it only say that there is something to look at
		}
	}
	return turns
}

// answersAhead gives the turns by which a seam answers with data or work ahead of its check of who may, in a branch that has no check.
func (a *analysis) answersAhead(c *check) []turn {
	var turns []turn
	givesData := func(exit *syntax.Node) bool {
		return exit.Kind == syntax.Return && a.rejectionIn([]*syntax.Node{exit}) == nil && !exit.Has(isRedirect) && !exit.Has(isErrorValue) &&
			exit.Has(func(n *syntax.Node) bool {
				return n.Kind == syntax.Call && (a.givesData(n) && !a.runsGuard(n) && !a.passesOn(n) || n.X.Has(func(part *syntax.Node) bool { return part.Kind == syntax.Index }))
			})
	}
	if !a.isHandler(c.expr.In) || a.wraps(c.expr.In) || c.guard.strength != evident && !c.guard.denies && !a.isDenied(c) {
		return nil
	}
	for gate := range c.expr.In.Body.All() {
		// What the program's own records decide, such as that a page is public, is a rule and no way round one.
		if gate.Kind == syntax.If && gate.Y.End < c.expr.Start && (a.isAskedFor(gate.X) || !a.readsData(gate.X, 2) || givesWhatItFinds(gate)) && precedes(gate, c.expr) &&
			slices.ContainsFunc(gate.Y.List, givesData) && !slices.ContainsFunc(a.checks[gate.In], func(own *check) bool { return gate.Y.Holds(own.expr) }) {
			turns = append(turns, turn{gate.X, true})
		}
	}
	return turns
}

// givesWhatItFinds tells a branch that answers with a value for no reason but that there is one.
func givesWhatItFinds(gate *syntax.Node) bool {
	return gate.X.Is(syntax.Name, syntax.Attr) && gate.Y.Has(func(n *syntax.Node) bool {
		return n.Kind == gate.X.Kind && n.Text == gate.X.Text && isSame(n.Root(), gate.X.Root()) && n.Statement().Is(syntax.Return)
	})
}

// sparesLookInto tells whether a turn is taken for want of an object that the check would look into, as in "post && post.owner != user".
func sparesLookInto(t turn, c *check) bool {
	tested := t.cond
	if tested.Kind == syntax.Compare && tested.Y.Is(syntax.Null) {
		tested = tested.X
	}
	return !isAboutCaller(tested) && c.expr.Has(func(n *syntax.Node) bool {
		return n != tested && isSame(n, tested) && n.Parent.Is(syntax.Attr, syntax.Index, syntax.Call)
	})
}

// earlyPasses gives the conditions under which a middleware hands a request on at once, or a guard allows, with more still to decide.
func (a *analysis) earlyPasses(f *syntax.Func) []scope.Way {
	var turns []turn
	decides := func(s *syntax.Node) bool {
		return a.denialIn(s) != nil || s.Has(func(n *syntax.Node) bool {
			return a.runsGuard(n) || n.Kind == syntax.Return && (a.saysNo(n, a.guardOf(f)) || n.X != nil && a.relayed(n.X) != nil) && !a.wraps(f)
		})
	}
	for _, gate := range f.Body.List {
		if gate.Kind != syntax.If || !a.leaves(gate.Y.List) || gate.X.Has(func(n *syntax.Node) bool { return a.asksOther(n, &check{}) }) || a.readsData(gate.X, 2) {
			continue
		}
		if (slices.ContainsFunc(lead(gate.Y.List), a.handsOn) || a.allowsAsAtTheEnd(gate) || a.endsHook(gate)) && slices.ContainsFunc(following(gate), decides) {
			turns = append(turns, simpleTurns(turn{gate.X, true})...)
		}
	}
	return a.asWays(turns)
}

// endsHook tells whether a branch only returns nothing, for what a caller sends, from a hook that lets requests pass that way.
func (a *analysis) endsHook(gate *syntax.Node) bool {
	exit := gate.Y.List[0]
	return a.enclosingApplied(gate.In) != nil && !a.wraps(gate.In) && exit.Kind == syntax.Return && (exit.X == nil || exit.X.Is(syntax.Null)) && a.onRequest(gate.X, 2)
}

// allowsAsAtTheEnd tells whether a branch gives the fixed "yes" with which its guard ends, or which it leaves to
// another in the end, for a reason other than that there is nothing to judge.
func (a *analysis) allowsAsAtTheEnd(gate *syntax.Node) bool {
	exit, last := gate.Y.List[len(gate.Y.List)-1], gate.In.Body.List[len(gate.In.Body.List)-1]
	if exit.Kind != syntax.Return || last.Kind != syntax.Return || exit.X == nil || last.X == nil {
		return false
	}
	if !isSame(exit.X, last.X) && (!exit.X.Is(syntax.Bool) || exit.X.Text != a.guardOf(gate.In).allow || a.relayed(last.X) == nil) {
		return false
	}
	return exit.X.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Bool }) && !a.saysNo(exit, a.guardOf(gate.In)) && a.onRequest(gate.X, 2) &&
		!slices.ContainsFunc(simpleTurns(turn{gate.X, true}), func(t turn) bool {
			return !t.value || t.cond.Kind == syntax.Compare && t.cond.Y.Is(syntax.Null, syntax.Number)
		})
}

// runsGuard tells a call by which a middleware leaves the request, and what comes next, to another that guards.
func (a *analysis) runsGuard(call *syntax.Node) bool {
	return call.Kind == syntax.Call && len(call.List) > 1 && continuations.has(call.List[len(call.List)-1].Text) && a.appliedGuard(call.X) != nil
}

// asWays leaves out the turns that only say who else may, and those for a public path.
func (a *analysis) asWays(turns []turn) []scope.Way {
	var ways []scope.Way
	for _, t := range turns {
		if !asksRight(t.cond) && !wordsOf(t.cond.Source()).any(rightWords) && !opensPublicPath(t) {
			ways = append(ways, scope.Way{Operand: spelled(t.cond), When: a.conditionText(t), With: neededWith(t), Line: t.cond.Line()})
		}
	}
	return ways
}

// neededWith spells the operands that must go the same way as one, for their condition to do so.
func neededWith(t turn) (others []string) {
	joint := syntax.Or
	if t.value {
		joint = syntax.And
	}
	whole := t.cond
	for whole.Parent.Is(joint) {
		whole = whole.Parent
	}
	for _, operand := range operands(whole, joint) {
		if operand != t.cond {
			others = append(others, spelled(withoutNot(operand)))
		}
	}
	return others
}
