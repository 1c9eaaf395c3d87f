package script

import (
	"fmt"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// strangers name who stands in for a caller that has not been recognised.
var strangers = vocab(`guest anonymous anon`)

// judgeFallbacks finds a denial of an empty result that a fallback keeps from happening,
// as in "user = authenticate(token) or guest()". The fault goes to the check that it disarms.
func (a *analysis) judgeFallbacks(f *syntax.Func, checks []*check) {
	for gate := range f.Body.All() {
		tested := a.deniedIfEmpty(gate)
		if tested == nil || a.isAskedAgain(tested, gate, checks) {
			continue
		}
		source := a.valueAt(tested)
		fallback := a.fallbackIn(source, false, 2)
		i := slices.IndexFunc(checks, func(c *check) bool { return gate.X.Holds(c.expr) || source != nil && source.Holds(c.expr) })
		if fallback == nil || i < 0 || slices.ContainsFunc(checks[i].faults, isBroken) {
			continue
		}
		said := fmt.Sprintf("`%s` takes the place of a refusal by `%s`", fallback.Y.Brief(), fallback.X.Brief())
		switch {
		case a.isNeverEmpty(source, 3):
			checks[i].fail(fault{rule: evidence.VerdictIgnored, message: fmt.Sprintf("%s, so `%s` never refuses", said, gate.X.Brief()),
				remedy: "Remove the fallback, or refuse what it gives."})
		case wordsOf(chain(fallback.Y)).any(strangers):
			// It may be empty too, as where guests are switched off, so only its coming counts.
			checks[i].fail(fault{rule: evidence.GuardBypassed, key: "fallback", message: said,
				remedy: "Remove the fallback, or have an owner accept the exception."})
		}
	}
}

// deniedIfEmpty gives the expression whose emptiness is a gate's whole reason to deny, or nil.
func (a *analysis) deniedIfEmpty(gate *syntax.Node) *syntax.Node {
	if gate.Kind != syntax.If || gate.Text == "case" {
		return nil
	}
	tested, whenEmpty := withoutNot(gate.X), gate.X.Kind == syntax.Not
	if tested.Kind == syntax.Compare && tested.Y.Is(syntax.Null) {
		tested, whenEmpty = tested.X, whenEmpty != (tested.Text == "==")
	}
	if !tested.Is(syntax.Name, syntax.Attr, syntax.Call, syntax.Await, syntax.Assign, syntax.Or) {
		return nil
	}
	if denial := a.refusingSide(gate); denial == nil || gate.Y.Holds(denial) != whenEmpty {
		return nil
	}
	return tested
}

// isAskedAgain tells whether another condition or check looks at a value, and so may turn a stand-in away.
func (a *analysis) isAskedAgain(tested, gate *syntax.Node, checks []*check) bool {
	if tested.Kind == syntax.Assign {
		tested = tested.X
	}
	mentions := func(n *syntax.Node) bool { return isSame(n, tested) }
	return gate.In.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.If && n != gate && n.X.Has(mentions) }) ||
		slices.ContainsFunc(checks, func(c *check) bool { return c.expr.Start > gate.X.End && c.expr.Has(mentions) })
}

// valueAt gives the expression whose value a variable or a field holds where it is read, or nil.
func (a *analysis) valueAt(n *syntax.Node) *syntax.Node {
	switch {
	case n.Kind == syntax.Assign:
		return n.Y
	case !n.Is(syntax.Name, syntax.Attr):
		return n
	case n.Kind == syntax.Name && a.ownVariable(n) == nil:
		return nil
	}
	var last *syntax.Node
	for s := range n.In.Body.All() {
		if s.Is(syntax.Assign, syntax.Loop) && s.X.Has(func(part *syntax.Node) bool { return isSame(part, n) }) && (s.End <= n.Start || inSameLoop(s, n)) {
			last = s
		}
	}
	if !last.Is(syntax.Assign) || last.End > n.Start || last.Text != "" || !isSame(last.X, n) || !last.Parent.Is(syntax.Block) || !last.Parent.Holds(n) {
		return nil
	}
	return last.Y
}

// fallbackIn gives the Or by which a value is a guard's result or else something other, or nil.
// In a guard, any result that it looks up counts as its own.
func (a *analysis) fallbackIn(n *syntax.Node, inGuard bool, depth int) *syntax.Node {
	switch n = withoutAwait(n); {
	case n.Is(syntax.Or):
		first := withoutAwait(a.valueAt(operands(n, syntax.Or)[0]))
		if first.Is(syntax.Call) && (inGuard || slices.ContainsFunc(a.candidates(first, false), func(c *check) bool {
			return c.guard.strength == evident && c.guard.allow != "null" && c.guard.allow != "false"
		})) {
			return n
		}
	case n.Is(syntax.Call) && depth > 0:
		for _, result := range a.resultsOf(n) {
			if or := a.fallbackIn(a.valueAt(result), a.guardOf(result.In).strength == evident, depth-1); or != nil {
				return or
			}
		}
	}
	return nil
}

// resultsOf gives all that a call may return, or nil where that is not known or may be nothing.
func (a *analysis) resultsOf(call *syntax.Node) []*syntax.Node {
	edges := a.targets[call]
	if len(edges) != 1 || edges[0].unsure || len(edges[0].to.Node.List) > 0 || !a.leaves(edges[0].to.Body.List) {
		return nil
	}
	var results []*syntax.Node
	for n := range edges[0].to.Body.All() {
		if n.Kind == syntax.Yield || n.Kind == syntax.Return && n.X == nil {
			return nil
		} else if n.Kind == syntax.Return {
			results = append(results, n.X)
		}
	}
	return results
}

// isNeverEmpty tells whether an expression is true for certain.
func (a *analysis) isNeverEmpty(n *syntax.Node, depth int) bool {
	switch n = withoutAwait(n); {
	case n == nil || depth < 0:
		return false
	case n.Kind == syntax.Or:
		return a.isNeverEmpty(n.Y, depth)
	case n.Kind == syntax.Dict:
		return a.Dialect.Braces || slices.ContainsFunc(n.List, func(entry *syntax.Node) bool { return entry.Kind == syntax.Pair })
	case n.Kind == syntax.Name && a.ownVariable(n) != nil:
		return a.isNeverEmpty(a.valueAt(n), depth-1)
	case n.Kind == syntax.Name:
		return !slices.ContainsFunc(a.Values.Stores(n.Text), isProduction) && a.isNeverEmpty(a.onlyValue(n), depth-1)
	case n.Kind != syntax.Call:
		value, known := literalFact(n).truth()
		return value && known
	case n.Text == "new":
		return true
	}
	if made := a.Values.Of(n.X); len(made) == 1 && made[0].Kind == values.Class {
		has := func(method string) bool {
			return len(a.Values.Member(values.Value{Kind: values.Instance, Class: made[0].Class}, method)) > 0
		}
		return len(a.Values.OutsideBases(made[0].Class)) == 0 && !has("__bool__") && !has("__len__")
	}
	results := a.resultsOf(n)
	return len(results) > 0 && !slices.ContainsFunc(results, func(result *syntax.Node) bool { return !a.isNeverEmpty(result, depth-1) })
}
