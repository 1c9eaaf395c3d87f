package script

import (
	"fmt"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/syntax"
)

// judgeLostVerdict finds the ways in which JavaScript loses a verdict that is awaited and seems to be used.
func (a *analysis) judgeLostVerdict(c *check) bool {
	return a.Dialect.Braces && (a.judgeCaughtPromise(c) || a.judgeDroppedCallback(c) || a.judgeObjectAsTruth(c))
}

// judgeCaughtPromise finds guard().catch(handler) with a handler that lets the work go on.
func (a *analysis) judgeCaughtPromise(c *check) bool {
	method := c.expr.Parent
	if !method.Is(syntax.Attr) || method.Text != "catch" || !method.Parent.Is(syntax.Call) || len(method.Parent.List) != 1 {
		return false
	}
	handler, message := method.Parent.List[0], ""
	switch {
	case c.guard.raises && carrier(c.expr).Parent.Is(syntax.Block) && isIdle(handler) && !a.isLastCall(method.Parent):
		message = "the refusal of %s is caught and swallowed"
	case c.guard.boolean && handler.Is(syntax.Def) && handler.Func.Body.Has(func(n *syntax.Node) bool {
		return n.Kind == syntax.Return && n.Parent == handler.Func.Body && n.X.Is(syntax.Bool) && n.X.Text == c.guard.allow
	}):
		message = "an error in %s is swallowed, and counts as if it had allowed"
	default:
		return false
	}
	return c.fail(fault{rule: evidence.VerdictIgnored, message: fmt.Sprintf(message, c.guard.name), remedy: "Let the error through, or refuse in the handler.",
		fix: []evidence.Edit{replace(c.expr, c.expr.End, method.Parent.End, "")}})
}

// isIdle tells whether a callback does nothing, or only logs.
func isIdle(callback *syntax.Node) bool {
	if !callback.Is(syntax.Def) {
		return wordsOf(chain(callback)).any(logWords) || callback.Last() == "noop"
	}
	return !slices.ContainsFunc(callback.Func.Body.List, func(s *syntax.Node) bool {
		return !isLog(s) && !(s.Kind == syntax.Return && (s.X == nil || isLog(s.X) || literalFact(s.X) != unknown))
	})
}

// judgeDroppedCallback finds a guard that throws in an async callback of forEach, which waits for nothing.
func (a *analysis) judgeDroppedCallback(c *check) bool {
	callback := c.expr.In
	loop := callback.Node.Parent
	if !c.guard.raises || !callback.Async || !loop.Is(syntax.Call) || loop.Last() != "forEach" || isCaught(c.expr, nil) || !a.isLastCall(c.expr) || a.isLastCall(loop) {
		return false
	}
	return c.fail(fault{rule: evidence.VerdictIgnored, message: "forEach does not wait for its callback, so the work goes on before " + c.guard.name + " has refused",
		remedy: "Use a for…of loop, or await Promise.all."})
}

// judgeObjectAsTruth finds a test of a result that is an object whether the guard allows or refuses.
func (a *analysis) judgeObjectAsTruth(c *check) bool {
	f := c.guard.fn
	if f == nil || c.guard.raises || len(c.free.tests) == 0 || !a.leaves(f.Body.List) || f.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Return && !isObject(n.X) }) {
		return false
	}
	if slices.ContainsFunc(c.free.tests, func(test *syntax.Node) bool { return test.Kind != syntax.Name && withoutAwait(test) != c.expr }) ||
		slices.ContainsFunc(c.free.uses, func(use *syntax.Node) bool { return !slices.Contains(c.free.tests, use) }) || carrier(c.expr).Parent.X.Is(syntax.Dict) {
		return false
	}
	return c.fail(fault{rule: evidence.VerdictIgnored, message: c.guard.name + " gives an object when it refuses too, so a test of the result itself always passes",
		remedy: "Test the field that holds the verdict."})
}

func isObject(n *syntax.Node) bool {
	return n.Is(syntax.Dict) || n.Is(syntax.Choice) && isObject(n.Y) && isObject(n.Z)
}
