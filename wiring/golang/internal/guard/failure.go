package guard

import (
	"fmt"
	"go/ast"
	"slices"

	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/flow"
)

// judgeFailure reports a check that lets a request through when its guard fails with an error.
func (a *analysis) judgeFailure(c *check.Check, sites []*site) {
	if c.Err < 0 || c.Inline || c.Fate != check.Gates {
		return
	}
	values := slices.Clone(c.Refusing[c.Expr])
	values[c.Index].Assumed, values[c.Err] = false, flow.Value{Const: "nil", Not: true, Assumed: true}
	if allowing := c.Allowing[c.Expr][c.Index]; a.failsWith(c, allowing) {
		values[c.Index] = flow.Value{Const: allowing.Const}
	}
	trace := c.In.Follow(flow.Walk{From: c.Node, Assume: map[ast.Expr][]flow.Value{c.Expr: values}})
	isGoal := a.goalOf(c)
	passes := func(t *flow.Trace) bool {
		return slices.ContainsFunc(t.Order, func(n *flow.Node) bool { return isGoal(n, t) })
	}
	if len(trace.Decided) == 0 || !passes(trace) {
		return
	}
	test := trace.Decided[0]
	e := body.Edge{Operand: test, Value: trace.Reached[test.Succs[0]]}
	// The way on may lead round the test of the error, and not through it.
	skips := slices.DeleteFunc(forks(c.In, test), func(skip body.Edge) bool {
		return !trace.Reached[skip.Operand] || passes(onward(c.In, e, nil)) || !passes(onward(c.In, skip, nil))
	})
	if len(skips) > 0 {
		e = skips[0]
	} else if passes(c.In.Follow(flow.Walk{From: c.Node, Assume: c.Refusing})) {
		return
	}
	if e.Operand != test && decidesOn(a.In(c.In.Func), c, e.Operand) {
		return // another guard has allowed
	}
	a.reportBypass(c.In, e, fmt.Sprintf("%s goes on to %s although %s has failed", c.In.Name, goal(c), title(c)), sites)
}

// failsWith reports whether a guard gives this yes or no beside an error.
func (a *analysis) failsWith(c *check.Check, verdict flow.Value) bool {
	guard := c.Guard()
	return guard != nil && body.IsBool(guard.Sig.Results().At(c.Index).Type()) && slices.ContainsFunc(guard.Returns(), func(ret *ast.ReturnStmt) bool {
		return len(ret.Results) > max(c.Index, c.Err) && a.Fixed(guard, ret.Results[c.Index]).Same(verdict) && !guard.Info().Types[ret.Results[c.Err]].IsNil()
	})
}
