package script

import (
	"fmt"
	"slices"

	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
)

// judgeSwitches finds the conditions under which a check is left out where no effect is
// there to show it: a setting, or something unrelated to the check that the caller sends.
func (a *analysis) judgeSwitches(c *check) {
	if !a.standsAsGuard(c.expr.In) && !a.isSure(c) && !a.isDenied(c) {
		return
	}
	for n := c.expr.Statement(); n.Parent != nil; n = n.Parent {
		gate := n.Parent
		if gate.Kind != syntax.If || gate.Y != n || gate.Z != nil || a.readsData(gate.X, 2) || a.denialOf(following(gate)) != nil {
			continue
		}
		way := turn{gate.X, false}
		if a.onRequest(gate.X, 2) && (!isSent(gate.X) || !a.callerChooses(way, c) || a.isAlternative(way, c)) || a.walkRemembering(c.expr.In, c.expr).neverTakes(way) {
			continue
		}
		f := a.bypass("", "", way)
		f.at, f.message = gate.X, fmt.Sprintf("when `%s`, %s allows without %s", a.conditionText(way), a.nameOf(c.expr.In), c.what())
		f.onRequest = false // with no effect in sight, only its coming counts
		c.fail(f)
	}
}

// judgeOpenBranches finds a branch that does a check's work with no check before it, where
// a guard in yet another branch makes the turn away from the check look harmless.
func (a *analysis) judgeOpenBranches(c *check) {
	if c.weight < changing || c.effect.Kind != syntax.Call || isScratch(c.effect) {
		return
	}
	for _, n := range without(c.free.before, nil) {
		way := turnTo(n, c.expr)
		if n == c.effect || way.cond == nil || !a.sameEffect(n, c.effect) || a.hasOwnCopy(n, c) || !slices.ContainsFunc(c.free.before[n], func(t turn) bool {
			return t.cond != nil && t != way && a.isAlternative(t, c)
		}) {
			continue
		}
		if !n.In.Body.Has(func(s *syntax.Node) bool {
			return s.Start < n.Start && s.Start > c.expr.End && (a.asksOther(s, c) || s.Kind == syntax.If && a.refusingSide(s) != nil) && !s.Holds(n) && precedes(s, n)
		}) && !a.isAlternative(way, c) {
			f := a.bypass(c.what(), a.effectName(n), way)
			f.onRequest = false // each branch may have rules of its own, so only its coming counts
			c.fail(f)
		}
	}
}

// isSent tells whether a condition reads a part of the request that the caller is free to write.
func isSent(cond *syntax.Node) bool {
	return wordsOf(cond.Source()).any(vocab("header headers query cookie cookies"))
}

// judgeOperands finds the operands that switch an inline check off: a flag, or something that the caller sends.
func (a *analysis) judgeOperands(c *check) {
	if c.code.Form != scriptsite.Inline || len(c.readings) == 0 {
		return
	}
	refuse, joint := c.readings[0].refuse, syntax.Or
	if refuse {
		joint = syntax.And
	}
	parts := operands(c.expr, joint)
	switches := slices.DeleteFunc(slices.Clone(parts), func(n *syntax.Node) bool { return !a.isSwitch(turn{n, !refuse}, c) })
	if len(switches) == len(parts) {
		return
	}
	for _, n := range switches {
		way := turn{n, !refuse}
		f := a.bypass("", "", way)
		f.message = fmt.Sprintf("when `%s`, %s never refuses", a.conditionText(way), c.what())
		f.onRequest = false // it is a part of the rule as written, so only its coming counts
		c.fail(f)
	}
}

func (a *analysis) isSwitch(way turn, c *check) bool {
	said := wordsOf(way.cond.Source())
	if !a.onRequest(way.cond, 2) {
		return said.any(flagWords) && !a.readsData(way.cond, 2)
	}
	return isSent(way.cond) && said.any(flagWords, vocab("internal trusted")) && a.callerChooses(way, c)
}

// isWayIn tells whether a condition reads a flag, or holds when a caller sends something that proves nothing.
func isWayIn(cond *syntax.Node) bool {
	said := wordsOf(cond.Source())
	sent := isSent(cond) || said.starts(requestWords) && said.any(vocab("args"))
	isThere := cond.Is(syntax.Attr, syntax.Index) || cond.Is(syntax.Call) && cond.Last() == "get"
	return said.any(flagWords) || sent && (said.any(vocab("internal trusted")) || isThere && !said.any(subjects))
}

// switchedOff finds the early exits and the handlers by which a flag makes a guard allow everything.
func (a *analysis) switchedOff(g *guard) []fault {
	var found []fault
	for n := range a.bodyOf(g).Deep() {
		if n.Kind == syntax.Catch && !slices.ContainsFunc(a.checksIn(n.In), func(c *check) bool { return n.Parent.X.Holds(c.expr) }) {
			found = append(found, a.handlerSwitches(n, g.name)...)
		}
	}
	for _, s := range g.fn.Body.List {
		if s.Kind != syntax.If || len(s.Y.List) == 0 || !isWayIn(s.X) || len(following(s)) == 0 || a.refusingSide(s) != nil {
			continue
		}
		exit := s.Y.List[len(s.Y.List)-1]
		allows := exit.Kind == syntax.Return && (exit.X.Is(syntax.Bool) && exit.X.Text == g.allow ||
			(exit.X == nil || exit.X.Is(syntax.Null)) && (g.allow == "null" || g.raises))
		if value, known := decide(s.X, a.constant); allows && (!known || value) {
			f := a.bypass("", "", turn{s.X, true})
			f.at, f.onRequest = s.X, false
			f.message = fmt.Sprintf("when `%s`, %s allows without checking", s.X.Brief(), g.name)
			found = append(found, f)
		}
	}
	return found
}
