package script

import (
	"fmt"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/syntax"
)

// judgeHandler finds the ways by which the work goes on from the handler that catches a guard's refusal.
// Code that takes a credential where there is one has that shape too, so only its coming counts.
func (a *analysis) judgeHandler(c *check) {
	handler := handlerOf(c.expr, c.guard.names)
	if handler == nil || len(c.readings) > 0 || !a.isSure(c) {
		return
	}
	if switches := a.handlerSwitches(handler, c.what()); len(switches) > 0 {
		c.faults = append(c.faults, switches...)
	} else if c.weight == passing && slices.ContainsFunc(lead(handler.Z.List), a.handsOn) && a.denialOf(handler.Z.List) == nil && !a.isOptional(c) {
		c.fail(fault{rule: evidence.GuardBypassed, key: "caught", remedy: "Refuse in the handler, or have an owner accept the exception.",
			message: fmt.Sprintf("when %s refuses, the handler of its error lets `%s` run", c.what(), a.effectName(c.effect))})
	}
}

// handlerSwitches finds the flags under which a handler that turns an error into a denial does not.
func (a *analysis) handlerSwitches(handler *syntax.Node, what string) []fault {
	var found []fault
	for _, gate := range handler.Z.List {
		if gate.Kind != syntax.If || gate.Z != nil || a.readsData(gate.X, 2) || handler.X != nil && mentionsName(gate.X, handler.X.Text) {
			continue
		}
		rest := following(gate)
		way := turn{gate.X, false}
		switch {
		case a.denialOf(gate.Y.List) != nil && (!a.leaves(rest) || slices.ContainsFunc(rest, a.handsOn)):
		case a.denialOf(rest) != nil && a.leaves(gate.Y.List) && a.denialOf(gate.Y.List) == nil && wordsOf(gate.X.Source()).any(flagWords):
			way.value = true
		default:
			continue
		}
		f := a.bypass("", "", way)
		f.at, f.onRequest = gate.X, false
		f.message = fmt.Sprintf("when `%s`, a refusal of %s is caught and the work goes on", a.conditionText(way), what)
		found = append(found, f)
	}
	return found
}

// handlerRunsOn finds a handler that sends a middleware's denial and then comes to the call that hands the request on.
func (a *analysis) handlerRunsOn(handler *syntax.Node, what string) []fault {
	list := handler.Z.List
	if len(list) == 0 || len(lead(list)) < len(list) || a.leaves(list) {
		return nil
	}
	sent, after := withoutAwait(list[len(list)-1]), lead(following(handler.Parent))
	if !sent.Is(syntax.Call) || !a.respondsBy(sent) || a.denialIn(sent) == nil || !slices.ContainsFunc(after, a.handsOn) {
		return nil
	}
	return []fault{{rule: evidence.RefusalContinues, at: sent, remedy: "End the handler with a return.",
		message: what + " sends its refusal from the handler of an error, and then hands the request on all the same"}}
}

// handsOn tells whether a statement runs what comes after a middleware.
func (a *analysis) handsOn(s *syntax.Node) bool {
	return s.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Call && a.passesOn(n) })
}
