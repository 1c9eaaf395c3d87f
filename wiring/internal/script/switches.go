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
		if gate.Kind == syntax.If && gate.Y == n && gate.Z == nil && a.asksAboutNothing(gate.X, c) {
			f := a.bypass("", "", turn{gate.X, false})
			f.at, f.onRequest = gate.X, false
			f.message = fmt.Sprintf("%s is only asked when `%s`, and so about nothing", c.what(), gate.X.Brief())
			c.fail(f)
			continue
		}
		if gate.Kind != syntax.If || gate.Y != n || gate.Z != nil || a.readsData(gate.X, 2) || a.denialOf(following(gate)) != nil {
			continue
		}
		way := turn{gate.X, false}
		if a.onRequest(gate.X, 2) && (!isForTheAsking(way) && (!isSent(gate.X) || !a.callerChooses(way, c)) || a.isAlternative(way, c)) ||
			lacksRecord(way, c) || a.walkRemembering(c.expr.In, c.expr).neverTakes(way) {
			continue
		}
		f := a.bypass("", "", way)
		f.at, f.message = gate.X, fmt.Sprintf("when `%s`, %s allows without %s", a.conditionText(way), a.nameOf(c.expr.In), c.what())
		f.onRequest = false // with no effect in sight, only its coming counts
		c.fail(f)
	}
}

// asksAboutNothing tells whether a condition holds only for want of the very value that a check is given.
func (a *analysis) asksAboutNothing(cond *syntax.Node, c *check) bool {
	absent := cond.Is(syntax.Not) || cond.Is(syntax.Compare) && cond.Text == "==" && cond.Y.Is(syntax.Null)
	return absent && cond.X.Is(syntax.Name) && c.expr.Is(syntax.Call) && slices.ContainsFunc(c.expr.List, func(arg *syntax.Node) bool {
		return isSame(arg, cond.X) && a.valueAt(arg) != nil && a.valueAt(arg) == a.valueAt(cond.X)
	})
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

// judgeShortcuts finds a branch that leaves ahead of a guard, having done a part of the
// guarded work other than the check's own effect.
func (a *analysis) judgeShortcuts(c *check) {
	if c.weight < changing || !a.isSure(c) || c.guard.strength != evident && !c.guard.denies {
		return
	}
	for _, n := range without(c.free.before, nil) {
		if n.End > c.expr.Start || len(a.targets[n]) != 1 || a.weightOf(n) != changing || !a.isDeed(n, c) || a.sameEffect(n, c.effect) ||
			!slices.ContainsFunc(c.protected, func(work *syntax.Node) bool { return a.sameEffect(n, work) }) {
			continue
		}
		way := turnTo(n, c.expr)
		if way.cond == nil || !way.value || !way.cond.Parent.Is(syntax.If) || !a.leaves(way.cond.Parent.Y.List) || a.isAlternative(way, c) || a.readsData(way.cond, 2) {
			continue
		}
		// Whatever has been checked by then may be all that this branch needs.
		if !n.In.Body.Has(func(s *syntax.Node) bool {
			return s.End < n.Start && (a.asksOther(s, c) || s.Kind == syntax.If && a.refusingSide(s) != nil)
		}) {
			f := a.bypass(c.what(), a.effectName(n), way)
			f.onRequest = false // the branch may be meant, so only its coming counts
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
	if isForTheAsking(way) && (a.isGuardBody(c) || c.expr.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Compare && asksRight(n) })) {
		return true
	}
	return isSent(way.cond) && said.any(flagWords, vocab("internal trusted")) && a.callerChooses(way, c)
}
