package script

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
)

// judgeLostVerdict finds the ways in which JavaScript loses a verdict that is awaited and seems to be used.
func (a *analysis) judgeLostVerdict(c *check) bool {
	return a.Dialect.Braces && (a.judgeCaughtPromise(c) || a.judgeSettled(c) || a.judgeDroppedCallback(c) || a.judgeObjectAsTruth(c))
}

// judgeCaughtPromise finds guard().catch(handler) with a handler that lets the work go on.
func (a *analysis) judgeCaughtPromise(c *check) bool {
	method := c.expr.Parent
	if !method.Is(syntax.Attr) || method.Text != "catch" || !method.Parent.Is(syntax.Call) || len(method.Parent.List) != 1 {
		return false
	}
	var message string
	handler := method.Parent.List[0]
	switch {
	case c.guard.raises && carrier(c.expr).Parent.Is(syntax.Block) && isIdle(handler) && (!a.isLastCall(method.Parent) || saysYesAfter(c.expr)):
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

// saysYesAfter tells whether a function goes on from a guard's call to return "true", or the record that the guard was asked about.
func saysYesAfter(call *syntax.Node) bool {
	return slices.ContainsFunc(following(call.Statement()), func(s *syntax.Node) bool {
		return s.Kind == syntax.Return && (literalFact(s.X) == "=true" || s.X.Is(syntax.Name) && mentionsName(call, s.X.Text))
	})
}

// judgeSettled finds a guard that throws among the promises of Promise.allSettled, whose outcome for it nothing takes.
func (a *analysis) judgeSettled(c *check) bool {
	list := c.expr.Parent
	if !c.guard.raises || !list.Is(syntax.Sequence) || chain(list.Parent) != "Promise.allSettled" {
		return false
	}
	use := carrier(list.Parent).Parent
	if use.Is(syntax.Assign) && use.X.Is(syntax.Sequence) && !use.X.Has(func(n *syntax.Node) bool { return n.Is(syntax.Dict, syntax.Spread) }) {
		slots, i := strings.Split(strings.Trim(use.X.Source(), "[]"), ","), slices.Index(list.List, c.expr)
		if i < len(slots) && strings.TrimSpace(slots[i]) != "" {
			return false
		}
	} else if !use.Is(syntax.Block) {
		return false
	}
	return c.fail(fault{rule: evidence.VerdictIgnored, message: "Promise.allSettled catches the refusal of " + c.guard.name + ", and nothing looks at it",
		remedy: "Await the guard by itself, before the work."})
}

// promising holds the libraries' functions that answer who is calling, or whether a password fits, with a promise.
var promising = vocab(`bcrypt.compare bcryptjs.compare argon2.verify next-auth.getServerSession next-auth/next.getServerSession next-auth/jwt.getToken`)

// judgeLibraryPromise finds a condition that refuses when a library's promise is missing, which it never is.
func (a *analysis) judgeLibraryPromise(c *check) bool {
	for n := range c.expr.All() {
		if !n.Parent.Is(syntax.Not) {
			continue
		}
		call := n
		if d := a.Values.Definitions(n); n.Kind == syntax.Name && len(d) == 1 && d[0].Kind == syntax.Assign && d[0].X.Is(syntax.Name) && d[0].In == n.In {
			call = d[0].Y
		}
		if call.Is(syntax.Call) && slices.ContainsFunc(a.Values.Paths(call.X), promising.has) {
			f := fault{rule: evidence.VerdictIgnored, message: "`" + call.X.Brief() + "` is not awaited, so its verdict is never seen", remedy: "Await it."}
			if call.In.Async {
				f.fix = []evidence.Edit{insert(call, call.Start, "await ")}
			}
			return c.fail(f)
		}
	}
	return false
}

// isPromised tells whether a guard's verdict comes as a promise. A method of an object
// of unknown type does if each of the repository's methods by that name gives one.
func (a *analysis) isPromised(c *check) bool {
	if c.guard.fn != nil {
		return a.givesPromise(c.guard.fn, 2)
	}
	if slices.ContainsFunc(a.Values.Paths(c.expr.X), promising.has) {
		return true
	}
	if callee := c.expr.X; !a.Dialect.Braces || !callee.Is(syntax.Attr) || !c.guard.boolean || a.isImported(callee) || !wordsOf(callee.Text).any(subjects) {
		return false
	}
	namesakes := slices.DeleteFunc(slices.Clone(a.funcs), func(f *syntax.Func) bool { return f.Name != c.expr.Last() })
	return len(namesakes) > 0 && !slices.ContainsFunc(namesakes, func(f *syntax.Func) bool { return f.Class == nil || !a.givesPromise(f, 2) })
}

// givesPromise tells whether a function is async, is declared to give a promise, or returns one on every path.
func (a *analysis) givesPromise(f *syntax.Func, depth int) bool {
	if f.Async || a.Dialect.Braces && f.Result.Root().Last() == "Promise" {
		return true
	}
	isReturn := func(n *syntax.Node) bool { return n.Kind == syntax.Return }
	return a.Dialect.Braces && slices.ContainsFunc(f.Body.List, isReturn) &&
		!f.Body.Has(func(n *syntax.Node) bool { return isReturn(n) && !a.isPromise(n.X, depth) })
}

// isPromise tells whether an expression is a promise for certain.
func (a *analysis) isPromise(n *syntax.Node, depth int) bool {
	if !n.Is(syntax.Call) {
		return false
	}
	if edges := a.targets[n]; len(edges) > 0 {
		return depth > 0 && !slices.ContainsFunc(edges, func(e edge) bool { return e.unsure || !a.givesPromise(e.to, depth-1) })
	}
	return makesPromise(n) || n.Last() == "then" || chain(n) == "Promise.resolve" ||
		slices.ContainsFunc(a.Values.Paths(n.X), promising.has) && !takesCallback(n)
}

func makesPromise(n *syntax.Node) bool {
	return n.Is(syntax.Call) && n.Text == "new" && chain(n) == "Promise"
}

// isIdle tells whether a callback does nothing, or only logs.
func isIdle(callback *syntax.Node) bool {
	if !callback.Is(syntax.Def) {
		return wordsOf(chain(callback)).any(logWords) || callback.Last() == "noop"
	}
	return !slices.ContainsFunc(callback.Func.Body.List, func(s *syntax.Node) bool {
		return !isLog(s) && (s.Kind != syntax.Return || s.X != nil && !isLog(s.X) && literalFact(s.X) == unknown)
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

// judgeLeftCallback finds a denial that is sent from the callback of forEach, whose return leaves only that callback.
func (a *analysis) judgeLeftCallback(c *check) {
	callback := c.expr.In
	if callback.Node == nil || len(c.faults) > 0 || !a.sendsDenial(c) || slices.ContainsFunc(c.refusing, func(n *syntax.Node) bool { return a.isRaise(n) || n.Kind == syntax.Assign }) {
		return
	}
	loop := callback.Node.Parent
	if !loop.Is(syntax.Call) || loop.Last() != "forEach" || !loop.Parent.Is(syntax.Block) {
		return
	}
	var after []*syntax.Node
	for _, s := range following(loop) {
		if s.Is(syntax.If) {
			break // it may ask whether an answer has been sent
		}
		after = slices.AppendSeq(after, s.All())
	}
	if effect, weight := a.heaviest(after); weight >= changing {
		c.fail(fault{rule: evidence.RefusalContinues, remedy: "Use a for…of loop.",
			message: fmt.Sprintf("when %s refuses, only the callback of forEach ends, and the code runs on into `%s`", c.what(), a.effectName(effect))})
	}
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

// settledChecks finds the tests of a verdict in f, where f is the callback in guard().then(f).
// They are mutated as inline conditions, under the guard's name.
func (a *analysis) settledChecks(f *syntax.Func) []*check {
	then := f.Node.Parent
	if !then.Is(syntax.Call) || then.Last() != "then" || then.Arg(0, "") != f.Node || !then.X.X.Is(syntax.Call) || len(f.Params) == 0 {
		return nil
	}
	asked := a.candidates(then.X.X, false)
	if len(asked) != 1 || !asked[0].standing {
		return nil
	}
	for n := range f.Body.All() {
		gate, _ := gateOf(n)
		if n.Kind == syntax.Name && n.Text == f.Params[0].Text && gate.Is(syntax.If, syntax.Choice) {
			c := &check{guard: asked[0].guard, expr: n, standing: true, code: scriptsite.Site{Form: scriptsite.Inline, Expr: n}}
			r, ok := a.read(c, n, true, true)
			if c.readings, c.free = []reading{r}, a.walk(f, scenario{}, n); !ok || !c.free.passed {
				return nil
			}
			if a.compare(c); !a.judgeUnstopped(c) {
				a.describe(c)
			}
			return []*check{c}
		}
	}
	return nil
}

// isHandedBack tells whether a promise is left for other code to await, as in "return user && allowed(user)".
func isHandedBack(n *syntax.Node) bool {
	for n.Parent.Is(syntax.And, syntax.Or) && n.Parent.Y == n {
		n = n.Parent
	}
	return n.Parent.Is(syntax.Return, syntax.Await, syntax.Sequence, syntax.Call)
}
