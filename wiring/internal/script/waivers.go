package script

import (
	"fmt"
	"slices"

	"github.com/org/verify-action/evidence"
)

// This file finds where a framework is told to do without a guard that stays in place.

// waived gives a fault for each condition under which a middleware is left off.
func (a *analysis) waived(use Use, g *guard) []fault {
	var found []fault
	for _, cond := range use.Unless {
		f := a.bypass("", "", turn{cond, true})
		f.at, f.onRequest = cond, false // it is the view's own rule, so only its coming counts
		f.message = fmt.Sprintf("when `%s`, anyone is let in without %s", cond.Brief(), g.name)
		found = append(found, f)
	}
	return found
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
