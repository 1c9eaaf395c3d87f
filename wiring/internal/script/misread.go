package script

import (
	"fmt"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// This file finds verdicts that are tested, but by a test that cannot see each refusal.

// judgeTruthAsNull finds a guard that answers yes or no, and whose answer is only compared with nothing.
func (a *analysis) judgeTruthAsNull(c *check) bool {
	f, tests := c.guard.fn, c.free.tests
	if f == nil || c.guard.raises || !c.guard.boolean || len(tests) == 0 || !a.leaves(f.Body.List) ||
		f.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Return && !isSurelyTruth(n.X) }) {
		return false
	}
	if slices.ContainsFunc(tests, func(test *syntax.Node) bool { return test.Kind != syntax.Compare || !test.Y.Is(syntax.Null) }) ||
		slices.ContainsFunc(c.free.uses, func(use *syntax.Node) bool { return !slices.Contains(tests, use.Parent) && !isLog(use.Statement()) }) {
		return false
	}
	// The variable may be empty where the guard was not asked, and the test be about that.
	if tested := tests[0].X; tested.Kind == syntax.Name && a.valueAt(tested) != carrier(c.expr) {
		return false
	}
	return c.fail(fault{rule: evidence.VerdictIgnored, remedy: "Test whether the verdict is true.",
		message: fmt.Sprintf("%s answers yes or no, so `%s` comes out the same for both", c.guard.name, tests[0].Brief())})
}

// judgePairAsTruth finds a guard that always answers with several values, which are tested as one.
func (a *analysis) judgePairAsTruth(c *check) bool {
	f, use := c.guard.fn, c.expr
	if use.Parent.Is(syntax.Await) {
		use = use.Parent
	}
	if f == nil || c.guard.raises || !a.leaves(f.Body.List) ||
		f.Body.Has(func(n *syntax.Node) bool {
			return n.Kind == syntax.Return && (!n.X.Is(syntax.Sequence) || len(n.X.List) < 2 || !isSurelyTruth(n.X.List[0]))
		}) {
		return false
	}
	isWhole := func(n *syntax.Node) bool {
		return (n == use || n.Kind == syntax.Name && a.valueAt(n) == use && use.Parent.X.Is(syntax.Name)) && (n.Parent.Is(syntax.Not) || n.Parent.Is(syntax.If) && n.Parent.X == n)
	}
	return c.expr.In.Body.Has(isWhole) && c.fail(fault{rule: evidence.VerdictIgnored, remedy: "Test the first of its values.",
		message: fmt.Sprintf("%s answers with several values, which together count as true even when it refuses", c.guard.name)})
}

func isSurelyTruth(n *syntax.Node) bool {
	return n.Is(syntax.Bool, syntax.Not, syntax.Compare) || n.Is(syntax.And, syntax.Or) && isSurelyTruth(n.X) && isSurelyTruth(n.Y)
}

// judgeLastRound finds a check of a variable that each round of a loop sets anew for its own item, and that only
// the code after the loop reads.
func (a *analysis) judgeLastRound(c *check) {
	if len(c.faults) > 0 || len(c.readings) == 0 || c.denial() == nil {
		return
	}
	name := withoutNot(c.readings[0].test)
	if name.Kind != syntax.Name || a.ownVariable(name) == nil || a.isShadowed(name) {
		return
	}
	for _, set := range a.Values.Definitions(name) {
		if !set.Is(syntax.Assign) || set.Text != "" || !set.X.Is(syntax.Name) || !set.Parent.Is(syntax.Block) || set.Y == nil {
			continue
		}
		loop := set.Parent.Parent
		if !loop.Is(syntax.Loop) || loop.X == nil || loop.End > name.Start || c.code.Form != scriptsite.Inline && !set.Holds(c.expr) ||
			loop.Has(func(n *syntax.Node) bool { return a.isExit(n) || n != set.X && isSame(n, name) }) {
			continue
		}
		if slices.ContainsFunc(values.Targets(loop.X), func(item *syntax.Node) bool { return mentionsName(set.Y, item.Text) }) {
			c.fail(fault{rule: evidence.VerdictIgnored, at: set.Y, remedy: "Test the verdict inside the loop.",
				message: fmt.Sprintf("each round of the loop overwrites `%s`, so only the last verdict is tested", name.Text)})
			return
		}
	}
}
