package script

import (
	"fmt"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/syntax"
)

// This file finds where a framework is told to do without a guard that stays in place.

// waived gives a fault for each condition under which a middleware is left off.
func (a *analysis) waived(use Use, g *guard) []fault {
	var found []fault
	for _, cond := range use.Unless {
		found = append(found, a.notInPlace(turn{cond, true}, g))
	}
	return found
}

// judgeStandIns finds a function that allows everything, and that production code hands to where a check calls its guard.
func (a *analysis) judgeStandIns(c *check) {
	for _, e := range a.targets[c.expr] {
		body := e.to.Body.List
		if e.unsure || len(body) != 1 || !body[0].Is(syntax.Return) || !a.isOnlyChoice(e.to.Node) {
			continue
		}
		if body[0].X.Is(syntax.Bool) && body[0].X.Text == c.guard.allow {
			c.fail(fault{
				rule: evidence.GuardBypassed, at: e.to.Node, key: "stand-in",
				message: fmt.Sprintf("`%s` allows everything, and may run in the place of %s", e.to.Node.Brief(), c.guard.name),
				remedy:  "Move it into the tests, or have an owner accept it.",
			})
		}
	}
}

// isOnlyChoice tells an argument or an option of the one call that production makes of some function.
func (a *analysis) isOnlyChoice(given *syntax.Node) bool {
	call := given.Parent
	for call.Is(syntax.Pair, syntax.Dict) {
		call = call.Parent
	}
	return isProduction(given) && len(a.targets[call]) == 1 && len(a.callers[a.targets[call][0].to]) == 1
}

// findOverrides reports the guards in whose place production code has something else run.
func (a *analysis) findOverrides() {
	for _, override := range a.Overrides {
		g := a.appliedGuard(override.X.Y)
		if g == nil || !a.reachable[override.In] || !a.isLive(override) {
			continue
		}
		a.addFaults(g, []fault{{
			rule: evidence.GuardBypassed, at: override, key: spelled(override),
			message: fmt.Sprintf("production code has `%s` run in the place of %s", override.Y.Brief(), g.name),
			remedy:  "Move the override into the tests, or have an owner accept it.",
		}}, slices.DeleteFunc(slices.Clone(a.placed), func(p *placed) bool { return !p.guard.is(g) }))
	}
}
