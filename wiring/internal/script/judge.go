package script

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// fault is a wiring.Fault before it has its sites and its seam.
type fault struct {
	rule            evidence.Rule
	at              *syntax.Node
	key             string
	message, remedy string
	onRequest       bool
	fix             []evidence.Edit
}

func (c *check) fail(f fault) bool {
	if f.at == nil {
		f.at = c.expr
	}
	c.faults = append(c.faults, f)
	return true
}

// what names a check in a sentence.
func (c *check) what() string {
	if c.code.Form == scriptsite.Inline {
		return "the check `" + c.expr.Brief() + "`"
	}
	return c.guard.name
}

func (a *analysis) judgeDead(c *check) bool {
	f := fault{rule: evidence.GuardDead, message: c.what() + " never runs: it comes after an exit",
		remedy: "Move it before the exit, or remove the exit."}
	if len(c.free.blocked) > 0 {
		way := c.free.blocked[0]
		f.message = fmt.Sprintf("%s never runs: `%s` is always %t", c.what(), way.cond.Brief(), way.value)
		f.remedy, f.fix = "Remove the constant condition.", a.withoutConstant(way)
		if way.cond == c.expr {
			f.message = fmt.Sprintf("%s never refuses: it is always %t", c.what(), way.value)
		}
	} else if c.expr.In.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.If && n.End < c.expr.Start && a.isConstantGate(n) }) {
		f.message = c.what() + " never runs: it comes after an exit that is always taken"
	}
	return c.fail(f)
}

func (a *analysis) isConstantGate(gate *syntax.Node) bool {
	_, known := decide(gate.X, a.constant)
	return known
}

// judgeUnawaited finds an async guard whose result is used, or dropped, before it exists.
func (a *analysis) judgeUnawaited(c *check) bool {
	g := c.guard
	if g.fn == nil || !g.fn.Async || c.code.Await != nil || isHandedBack(c.expr) || c.code.Among && a.isParam(c.expr.X) || a.isGivenContinuation(c.expr) {
		return false
	}
	use := c.expr.Parent
	switch {
	case use.Is(syntax.Assign) && use.X.Is(syntax.Name):
		if slices.ContainsFunc(c.free.uses, func(n *syntax.Node) bool { return n.Parent.Is(syntax.Await) }) ||
			len(c.free.tests) == 0 && len(c.free.uses) > 0 {
			return false
		}
	case !use.Is(syntax.Block, syntax.If, syntax.Not, syntax.And, syntax.Or, syntax.Compare):
		return false
	}
	f := fault{rule: evidence.VerdictIgnored, message: g.name + " is not awaited, so its verdict is never seen", remedy: "Await it."}
	if c.expr.In.Async {
		f.fix = []evidence.Edit{insert(c.expr, c.expr.Start, "await ")}
	} else {
		f.remedy = "Make " + a.nameOf(c.expr.In) + " async and await it."
	}
	return c.fail(f)
}

// judgeUnread finds a verdict that nothing reads.
func (a *analysis) judgeUnread(c *check) bool {
	g, use := c.guard, carrier(c.expr).Parent
	if !a.isSure(c) || !g.returns || g.works && (!g.boolean || !g.relays) || g.allow == "" && g.strength != evident || a.wraps(c.expr.In) && a.isLastCall(c.expr) {
		return false
	}
	switch {
	case isDecoy(c.expr), !a.refusesByResultAlone(c), !a.isNamed(g) && wordsOf(c.expr.In.Name).starts(vocab("log print describe")) && !wordsOf(c.expr.In.Name).any(vocab("in out")):
		return false
	case use.Is(syntax.Block):
		return c.fail(fault{rule: evidence.VerdictIgnored, message: "the verdict of " + g.name + " is discarded",
			remedy: "Test the verdict, and stop when it refuses.", fix: a.withVerdictTested(c)})
	case !use.Is(syntax.Assign) || !use.X.Is(syntax.Name, syntax.Sequence, syntax.Dict) || !a.isLocal(use.X), use.Text != "", use.Parent.Is(syntax.If, syntax.Not, syntax.And, syntax.Or, syntax.Compare):
		return false
	case use.X.Has(func(n *syntax.Node) bool { return n.Is(syntax.Attr, syntax.Index) }):
		return false
	case slices.ContainsFunc(c.free.uses, func(n *syntax.Node) bool { return !isLog(n.Statement()) }):
		return false
	}
	f := fault{rule: evidence.VerdictIgnored, message: "the verdict of " + g.name + " is stored and never tested",
		remedy: "Test the verdict, and stop when it refuses.", fix: a.withVerdictTested(c)}
	if d := a.Values.Definitions(use.X); slices.ContainsFunc(d, func(other *syntax.Node) bool { return other.Start > use.Start }) {
		f.message, f.fix = "the verdict of "+g.name+" is overwritten before it is tested", nil
		f.remedy = "Test the verdict before `" + use.X.Brief() + "` is set again."
	}
	return c.fail(f)
}

// isDecoy tells whether a guard runs only to take its time: on a value and itself,
// or on a dummy password for a user who does not exist.
func isDecoy(call *syntax.Node) bool {
	return len(call.List) == 2 && call.List[0].Source() == call.List[1].Source() ||
		wordsOf(call.In.Name+" "+call.Source()).any(vocab("dummy fake decoy"))
}

func (a *analysis) isLastCall(call *syntax.Node) bool {
	return !call.In.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Call && n.Start >= call.End })
}

// isLocal tells whether the walk sees every use of the variables in a pattern.
func (a *analysis) isLocal(pattern *syntax.Node) bool {
	return !slices.ContainsFunc(values.Targets(pattern), func(name *syntax.Node) bool {
		v := a.Values.Variable(name)
		if v == nil || v.Owner != name.In {
			return true
		}
		for n := range name.In.Body.Deep() {
			if n.Kind == syntax.Name && n.Text == name.Text && (n.In != name.In || !isTarget(n) && inSameLoop(n, name) && n.Start < name.Start) {
				return true
			}
		}
		return false
	})
}

func inSameLoop(n, other *syntax.Node) bool {
	for ; n != nil; n = n.Parent {
		if n.Kind == syntax.Loop && n.Holds(other) {
			return true
		}
	}
	return false
}

// judgeUnstopped finds a refusal after which the work goes on.
func (a *analysis) judgeUnstopped(c *check) bool {
	if !a.isSure(c) && !a.isAnswered(c) || a.handsVerdictOn(c) {
		return false
	}
	if dropped := a.droppedRefusal(c); dropped != nil {
		return c.fail(fault{rule: evidence.RefusalContinues, message: fmt.Sprintf("when %s refuses, `%s` is built and dropped, and the work goes on", c.what(), dropped.Brief()),
			remedy: "Raise or return it.", fix: a.withExit(dropped)})
	}
	effect, weight := a.heaviest(slices.DeleteFunc(slices.Clone(c.unprotected), func(n *syntax.Node) bool { return n.Start < c.expr.End || inFinally(n) }))
	goesOn := !c.refused.escapes && (c.denial() != nil || len(c.readings) < 2) && !slices.ContainsFunc(c.refusing, func(n *syntax.Node) bool { return n.Is(syntax.Return, syntax.Jump) || a.keepsRefusal(n) })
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

func inFinally(n *syntax.Node) bool {
	for ; n.Parent != nil; n = n.Parent {
		if n.Parent.Kind == syntax.Try && n.Parent.Z == n {
			return true
		}
	}
	return false
}

// droppedRefusal gives a statement in the refusing branch that builds a refusal and does nothing with it.
func (a *analysis) droppedRefusal(c *check) *syntax.Node {
	if slices.ContainsFunc(c.refusing, a.isExit) {
		return nil
	}
	for _, n := range c.refusing {
		if n.Parent.Is(syntax.Block) && isConstruction(n) && n.Kind != syntax.String && len(a.targets[n]) <= 1 &&
			(a.denialIn(n) != nil || slices.Contains(c.free.uses, n) || strings.HasSuffix(n.Last(), "Error")) {
			return n
		}
	}
	return nil
}

// keepsRefusal tells whether a statement notes a refusal for later: in a variable, a field or a list.
func (a *analysis) keepsRefusal(n *syntax.Node) bool {
	if n.Kind == syntax.Call {
		return collectsError(n) || n.X.Is(syntax.Attr) && mutators.has(n.X.Text) && n.X.X.Is(syntax.Name) && !a.isShared(n.X.X)
	}
	if n.Kind != syntax.Assign || isLog(n) {
		return false
	}
	if !n.X.Is(syntax.Name) {
		return (a.denialIn(n.Y) == nil || !isReply(n.X) && !isScratch(n.X) || wordsOf(n.X.Text).any(negatives)) && n.Text == ""
	}
	isRead := n.In.Body.Has(func(use *syntax.Node) bool { return use.Kind == syntax.Name && use.Text == n.X.Text && !isTarget(use) })
	return (isRead || !a.isLocal(n.X)) && (!n.Y.Is(syntax.Bool) || n.Y.Text == "false" || !wordsOf(n.X.Text).any(approvals))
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
