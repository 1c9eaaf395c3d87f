package script

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
)

// judgeUnstopped finds a refusal after which the work goes on.
func (a *analysis) judgeUnstopped(c *check) bool {
	if !a.isSure(c) && !a.isAnswered(c) || a.handsVerdictOn(c) || picksPartOfResult(c) || a.advisesOnSetUp(c) {
		return false
	}
	if dropped := a.droppedRefusal(c); dropped != nil {
		return c.fail(fault{rule: evidence.RefusalContinues, message: fmt.Sprintf("when %s refuses, `%s` is built and dropped, and the work goes on", c.what(), dropped.Brief()),
			remedy: "Raise or return it.", fix: a.withExit(dropped)})
	}
	if a.undoesItself(c) {
		return c.fail(fault{rule: evidence.VerdictIgnored, message: "the refusal of " + c.what() + " is caught and swallowed",
			remedy: "Let the error through, or leave the function in the handler.", fix: a.withRethrow(c)})
	}
	effect, weight := a.heaviest(slices.DeleteFunc(slices.Clone(c.unprotected), func(n *syntax.Node) bool { return n.Start < c.expr.End || inFinally(n) }))
	goesOn := !c.escapes && (c.denial() != nil || len(c.readings) < 2) && !slices.ContainsFunc(c.refusing, func(n *syntax.Node) bool { return n.Is(syntax.Return, syntax.Jump) || a.keepsRefusal(n) })
	if last := a.lastDenial(c); !goesOn && last != nil && weight >= changing {
		c.effect = effect
		return c.fail(fault{rule: evidence.RefusalContinues, at: last, remedy: "Return it.", fix: []evidence.Edit{insert(last, last.Start, "return ")},
			message: fmt.Sprintf("when %s refuses, `%s` is not returned, and the code runs on into `%s`", c.what(), last.Brief(), a.effectName(effect))})
	}
	if second := a.secondAnswer(c); goesOn && weight < plain && second != nil {
		c.effect = second
		return c.fail(fault{rule: evidence.RefusalContinues, message: fmt.Sprintf("when %s refuses, the code runs on into `%s`", c.what(), a.effectName(second)),
			remedy: "End the refusing branch with a return.", fix: a.withReturn(c)})
	}
	if !goesOn || c.weight >= plain || weight < plain && (weight == trivial || c.weight > trivial || a.seams[c.expr.In] < dispatcher && !a.standsAsGuard(c.expr.In)) {
		return a.judgeSwallowedError(c)
	}
	if (weight < plain || weight == plain && !a.isNamed(c.guard) && a.seams[c.expr.In] < dispatcher) && slices.ContainsFunc(c.protected, a.keepsRefusal) {
		return false // success is noted in a variable, and the caller is told
	}
	c.effect = effect
	name := a.effectName(effect)
	switch {
	case len(c.readings) == 0 && (a.isOptional(c) || a.isWholeWork(c)):
		return false
	case len(c.readings) == 0 || slices.ContainsFunc(c.refusing, a.isRaise):
		return c.fail(fault{rule: evidence.VerdictIgnored, message: fmt.Sprintf("the refusal of %s is caught and swallowed, and `%s` runs anyway", c.what(), name),
			remedy: "Let the error through, or leave the function in the handler.", fix: a.withRethrow(c)})
	case len(c.refusing) == 0 && len(c.protected) == 0 && a.fixedOutcome(c) != nil:
		way := a.fixedOutcome(c)
		return c.fail(fault{rule: evidence.VerdictIgnored, message: fmt.Sprintf("the verdict of %s changes nothing: `%s` is always %t", c.what(), way.cond.Brief(), way.value),
			remedy: "Remove the constant from the condition.", fix: a.withoutConstant(*way)})
	case len(c.refusing) == 0 && len(c.protected) > 0, weight < plain && c.denial() == nil, !a.meansToRefuse(c),
		weight < changing && c.denial() == nil && a.seams[c.expr.In] < dispatcher && c.guard.strength != evident:
		return false
	}
	return c.fail(fault{rule: evidence.RefusalContinues, message: fmt.Sprintf("when %s refuses, the code runs on into `%s`", c.what(), name),
		remedy: "End the refusing branch with a return.", fix: a.withReturn(c)})
}

// lastDenial gives the answer with a status of denial that ends a refusing branch with no exit, where other parts of that branch have one.
func (a *analysis) lastDenial(c *check) *syntax.Node {
	if len(c.readings) == 0 {
		return nil
	}
	gate, toFirst := gateOf(c.readings[0].test)
	if gate.Kind != syntax.If || toFirst != c.readings[0].refuse || len(gate.Y.List) == 0 {
		return nil
	}
	last := gate.Y.List[len(gate.Y.List)-1]
	if last.Kind != syntax.Call || a.isExit(last) || isLog(last) || !isReply(last) || !a.denialIn(last).Is(syntax.Number) {
		return nil
	}
	return last
}

// secondAnswer gives the call that answers a request again after its denial has been sent, or nil.
func (a *analysis) secondAnswer(c *check) *syntax.Node {
	if !a.sendsDenial(c) || slices.ContainsFunc(c.refusing, a.isExit) {
		return nil
	}
	for _, later := range following(c.readings[0].test.Statement()) {
		if call := withoutAwait(later); slices.Contains(c.unprotected, call) && a.sendsAnswer(call) {
			return call
		}
	}
	return nil
}

// undoesItself tells whether a check that refuses by raising is all that a try holds, or in a guard
// the last of it, and its handler does nothing. Whatever follows, the check then decides nothing.
func (a *analysis) undoesItself(c *check) bool {
	s := c.expr.Statement()
	handler := handlerOf(s, nil)
	if handler == nil || len(c.protected) > 0 || c.escapes {
		return false
	}
	if body := handler.Parent.X.List; (len(body) > 1 || body[0] != s) && (!a.standsAsGuard(s.In) || a.rollsBack(s.In)) {
		return false // other work raises in order to have its failure logged or undone
	}
	raises := s.Kind == syntax.If && slices.ContainsFunc(c.refusing, a.isRaise)
	return raises && !slices.ContainsFunc(c.refusing, func(n *syntax.Node) bool { return !s.Holds(n) && n.Kind != syntax.Other && !isLog(n.Statement()) })
}

// droppedRefusal gives a statement in the refusing branch that builds a refusal and does nothing with it.
func (a *analysis) droppedRefusal(c *check) *syntax.Node {
	if slices.ContainsFunc(c.refusing, a.isExit) {
		return a.droppedTwin(c)
	}
	for _, n := range c.refusing {
		if n.Parent.Is(syntax.Block) && isConstruction(n) && n.Kind != syntax.String && len(a.targets[n]) <= 1 &&
			(a.denialIn(n) != nil || slices.Contains(c.free.uses, n) || strings.HasSuffix(n.Last(), "Error")) || a.isUnsent(n) {
			return n
		}
	}
	return nil
}

// isUnsent tells a statement that ends a branch by building an exception or a redirect, and does nothing with it.
func (a *analysis) isUnsent(n *syntax.Node) bool {
	if n.Kind != syntax.Call || !n.Parent.Is(syntax.Block) || !n.Parent.Parent.Is(syntax.If) || len(following(n)) > 0 {
		return false
	}
	return isConstruction(n) && (n.Text == "new" || !a.Dialect.Braces) && strings.HasSuffix(n.Last(), "Exception") && len(a.targets[n]) == 0 || a.buildsRedirect(n)
}

func (a *analysis) buildsRedirect(n *syntax.Node) bool {
	return n.Kind == syntax.Call && slices.ContainsFunc(a.Values.Paths(n.X), redirects.has)
}

// redirects are the libraries' functions that only build a redirect.
var redirects = vocab(`flask.redirect werkzeug.utils.redirect django.shortcuts.redirect`)

// droppedTwin gives the redirect that is dropped where a condition picks between two forms of one refusal.
func (a *analysis) droppedTwin(c *check) *syntax.Node {
	gate := c.expr.Parent
	if c.code.Form != scriptsite.Inline || !gate.Is(syntax.If) || c.weight < plain {
		return nil
	}
	for _, branch := range [][]*syntax.Node{gate.Y.List, statements(gate.Z)} {
		if len(branch) == 0 {
			continue
		}
		if last := branch[len(branch)-1]; a.buildsRedirect(last) {
			return last
		}
	}
	return nil
}

// keepsRefusal tells whether a statement notes a refusal for later: in a variable, a field or a list.
func (a *analysis) keepsRefusal(n *syntax.Node) bool {
	if n.Kind == syntax.Call {
		return collectsError(n) || n.X.Is(syntax.Attr) && mutators.has(n.X.Text) && n.X.X.Is(syntax.Name, syntax.Index) && !a.isShared(n.X.X)
	}
	if n.Kind != syntax.Assign || isLog(n) {
		return false
	}
	if !n.X.Is(syntax.Name) {
		return (a.denialIn(n.Y) == nil || !isReply(n.X) && !isScratch(n.X) || wordsOf(n.X.Text).any(negatives)) && n.Text == ""
	}
	isRead := n.In.Body.Has(func(use *syntax.Node) bool { return isSame(use, n.X) && !isTarget(use) && a.readsLater(use, n) })
	return (isRead || !a.isLocal(n.X)) && (!n.Y.Is(syntax.Bool) || n.Y.Text == "false" || !wordsOf(n.X.Text).any(approvals))
}

// readsLater tells whether a use of a variable may act on what an assignment in a branch has put there. Within that
// branch, only a use that hands it to a function of the caller's does, or one under a further condition.
func (a *analysis) readsLater(use, set *syntax.Node) bool {
	s := use.Statement()
	if s.Parent == set.Parent && set.Parent.Parent.Is(syntax.If) {
		return s.Kind == syntax.If || withoutAwait(s).Kind == syntax.Call && a.isParam(withoutAwait(s).X)
	}
	value := a.valueAt(use)
	return !isLog(s) && (value == nil || value == set.Y || value.Start < set.Start || mentionsName(value, use.Text))
}

func (a *analysis) fixedOutcome(c *check) *turn {
	gate, _ := gateOf(c.readings[0].test)
	if value, known := decide(gate.X, a.constant); gate.Is(syntax.If, syntax.Choice) && known {
		return &turn{gate.X, value}
	}
	return nil
}

// meansToRefuse tells a refusal that has lost its exit from a branch that only takes note.
func (a *analysis) meansToRefuse(c *check) bool {
	askedBefore := c.expr.In.Body.Has(func(n *syntax.Node) bool {
		return n.End < c.expr.Start && n.Kind == syntax.Call && a.sameEffect(n, c.expr)
	})
	if askedBefore && len(c.refusing) > 0 && !slices.ContainsFunc(c.refusing, func(n *syntax.Node) bool { return !isLog(n.Statement()) }) {
		return false
	}
	if c.denial() != nil {
		return slices.ContainsFunc(c.refusing, func(n *syntax.Node) bool { return n.Holds(c.denial()) })
	}
	if gate, toFirst := gateOf(c.readings[0].test); gate.Kind != syntax.If || !a.isBail(c.refusing) || toFirst != c.readings[0].refuse && gate.Z == nil {
		return false
	}
	return !wordsOf(lastName(c.guard.name)).starts(askVerbs) || a.seams[c.expr.In] >= dispatcher && len(c.refusing) == 0 ||
		slices.ContainsFunc(c.refusing, func(n *syntax.Node) bool { return a.denialIn(n) != nil || isReply(n) || wordsOf(n.Last()).any(alarms) })
}

// swallows tells whether the effect runs when a guard that returns its verdict fails with an error.
func (a *analysis) swallows(c *check) bool {
	if c.code.Form != scriptsite.Call || len(c.readings) == 0 || c.weight < plain || !isCaught(c.expr, nil) {
		return false
	}
	handler := handlerOf(c.expr, nil)
	failed := a.walk(c.expr.In, scenario{raises: true}, c.expr)
	return failed.after[c.effect] && !handler.Has(func(n *syntax.Node) bool {
		return a.isExit(n) || n.Kind == syntax.Assign && literalFact(n.Y) == unknown
	}) &&
		!slices.ContainsFunc(c.refusing, func(n *syntax.Node) bool { return failed.after[n] })
}

func (a *analysis) judgeSwallowedError(c *check) bool {
	return a.isSure(c) && a.swallows(c) && c.fail(fault{rule: evidence.VerdictIgnored, remedy: "Refuse in the handler, or let the error through.",
		message: fmt.Sprintf("an error in %s is swallowed, and `%s` runs as if it had allowed", c.what(), a.effectName(c.effect)), fix: a.withRethrow(c)})
}
