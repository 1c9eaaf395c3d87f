package check

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// ofCase gives the check for which a label of a switch with a tag stands, or nil. A switch that denies what it does not
// list is one check, at the last label that it admits. In any other, each clause that denies is one, at its first label.
func (d *Finder) ofCase(b *body.Body, label *flow.Cond, calls []*Check) *Check {
	labels := slices.DeleteFunc(slices.Clone(b.Conds), func(other *flow.Cond) bool { return other.Tag != label.Tag })
	slices.SortFunc(labels, func(x, y *flow.Cond) int { return int(x.Expr.Pos() - y.Expr.Pos()) })
	if !d.turnsOnCaller(b, labels, calls) {
		return nil
	}
	denies := func(n *flow.Node) bool { return b.Refusal(flow.Walk{From: n}).Grade == body.Denies }
	var cases []ast.Expr
	if denies(labels[len(labels)-1].Else) {
		for _, other := range labels {
			if !denies(other.Then) {
				cases = append(cases, other.Expr)
			}
		}
		if len(cases) == 0 || cases[len(cases)-1] != label.Expr {
			return nil
		}
	} else if cases = label.Stmt.(*ast.CaseClause).List; cases[0] != label.Expr || !denies(label.Then) {
		return nil
	}
	c := d.ofOperand(b, label.Operands[0], false)
	if c != nil {
		c.Cases = cases
	}
	return c
}

// turnsOnCaller reports whether a switch asks who calls, by plain labels and with no guard's help. Most only pick
// among kinds of work, and refuse the unknown ones.
func (d *Finder) turnsOnCaller(b *body.Body, labels []*flow.Cond, calls []*Check) bool {
	asks := d.known[InlineName(b, labels[0].Operands[0])]
	for _, label := range labels {
		operand := label.Operands[0]
		if len(d.CallsIn(label.Expr)) > 0 || d.AboutFailure(b.Func, operand.Test()) ||
			slices.ContainsFunc(calls, func(c *Check) bool { return slices.Contains(c.Refused.Decided, operand) }) {
			return false
		}
		text := types.ExprString(operand.Test())
		asks = asks || lexicon.Right(text) || spelling.ComparesHolders(text)
	}
	return asks
}
