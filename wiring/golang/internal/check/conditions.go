package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// Conditions spells each reason for which a guard's function refuses, less the operands
// that are placed. An error stands for the helper that gave it, if that has reasons of its own.
func (d *Finder) Conditions(f *graph.Func, placed func(*flow.Node) bool) []string {
	var texts []string
	b := d.Body(f)
	for _, reason := range d.reasons(b) {
		switch {
		case slices.ContainsFunc(b.Nodes, func(n *flow.Node) bool { return reason.Pos() < n.AST.End() && n.AST.Pos() < reason.End() && placed(n) }):
		case d.weigh(b, reason) == presence && slices.ContainsFunc(d.ParsersIn(f), d.onlyDecodes):
			// A forged token is there too.
		case d.AboutFailure(f, reason):
			texts = append(texts, d.helpersBehind(f, reason)...)
		default:
			texts = append(texts, types.ExprString(reason))
		}
	}
	for _, call := range d.ParsersIn(f) {
		if !placed(b.NodeOf(call.Expr)) && !d.onlyDecodes(call) {
			texts = append(texts, call.FullName())
		}
	}
	// The JWT libraries take this option in place of a test of the signing method.
	for _, call := range f.Calls {
		if call.Name() == "WithValidMethods" {
			texts = append(texts, types.ExprString(call.Expr))
		}
	}
	return texts
}

// reasons gives the parts of each condition that turns a caller away, or tests an error. A missing value
// counts only with a denial, where it is the caller or in a declared guard, since a plain error may be about the program itself.
func (d *Finder) reasons(b *body.Body) []ast.Expr {
	var found []ast.Expr
	for _, cond := range b.Conds {
		if _, loop := cond.Stmt.(*ast.ForStmt); loop {
			continue
		}
		yes, no := d.refusalFrom(b, cond.Then), d.refusalFrom(b, cond.Else)
		if yes == body.Unmarked && no == body.Unmarked {
			yes, no = d.refusalInRound(b, cond, cond.Then), d.refusalInRound(b, cond, cond.Else)
		}
		each := token.LOR
		if yes < no {
			each = token.LAND
		}
		for _, reason := range body.Parts(cond.Expr, each) {
			w := d.weigh(b, reason)
			telling := max(yes, no) == body.Denies || asksWho(b, reason) || slices.ContainsFunc(b.Callers, func(call *graph.Call) bool { return d.declared(call) != "" })
			if w == failure || yes != no && (w > presence || w == presence && telling || cond.Tag != nil) {
				found = append(found, reason)
			}
		}
	}
	return append(found, d.returnedReasons(b)...)
}

// asksWho reports whether an operand compares a value that is named for the caller, or is a user.
func asksWho(b *body.Body, operand ast.Expr) bool {
	compare, ok := operand.(*ast.BinaryExpr)
	return ok && b.Info().Types[compare.Y].IsNil() && (lexicon.Caller(types.ExprString(compare.X)) || isUser(b.Func, compare.X))
}

// refusalInRound grades a branch in a loop as if no later round took the other one.
// So the match that a search looks for is a reason, as a call of slices.Contains is.
func (d *Finder) refusalInRound(b *body.Body, cond *flow.Cond, n *flow.Node) body.Grade {
	trace := b.Follow(flow.Walk{From: n, Stop: func(other *flow.Node) bool { return other == cond.Operands[0] }})
	if !trace.Reached[cond.Operands[0]] || len(trace.Returned) == 0 {
		return body.Unmarked
	}
	denies := func(n *flow.Node) bool { return b.Mark(n).Grade == body.Denies }
	if slices.ContainsFunc(trace.Order, denies) && !slices.ContainsFunc(trace.Order, func(n *flow.Node) bool { return b.Act(n).Kind == body.Forwards }) && b.Sig.Results().Len() == 0 {
		return body.Denies
	}
	for ret := range trace.Returned {
		if d.refusalFrom(b, ret) == body.Unmarked {
			return body.Unmarked
		}
	}
	return body.Fails
}

// Alternatives spells the further reasons for which an inline check's condition refuses.
func (d *Finder) Alternatives(c *Check) []string {
	cond := c.Node.Cond
	if c.Call != nil || c.Expr != cond.Expr || !refusesAlone(cond, cond.Then) && !refusesAlone(cond, cond.Else) {
		return nil
	}
	var texts []string
	for _, n := range cond.Operands {
		if n != c.Node && d.weigh(c.In, n.Expr()) > presence {
			texts = append(texts, types.ExprString(n.Expr()))
		}
	}
	return texts
}

// Peers gives the other operands of an inline check's condition that compare one value with another, as "a.Owner == user" does beside "admin".
func (d *Finder) Peers(c *Check) []*flow.Node {
	if c.Call != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.Node.Cond.Operands), func(n *flow.Node) bool {
		_, compares := n.Expr().(*ast.BinaryExpr)
		return n == c.Node || !compares || d.weigh(c.In, n.Expr()) <= presence || !d.isRule(c.In, n.Expr())
	})
}

// returnedReasons gives the parts of a yes or no that a function works out as it returns,
// and the calls whose error it returns as its own.
func (d *Finder) returnedReasons(b *body.Body) []ast.Expr {
	var found []ast.Expr
	all := token.LAND
	if lexicon.RefusesWhenTrue(b.Short()) {
		all = token.LOR
	}
	for _, ret := range b.Returns() {
		for _, result := range ret.Results {
			if body.IsBool(b.Type(result)) && !d.Fixed(b.Func, result).Known() {
				found = append(found, slices.DeleteFunc(body.Parts(result, all), func(part ast.Expr) bool { return d.weigh(b, part) == presence })...)
			} else if body.IsError(b.Type(result)) && d.CallAt(result) != nil {
				found = append(found, result)
			}
		}
	}
	return found
}

// refusalFrom grades the mildest refusal after a node, where a predicate's "no" is a failure.
func (d *Finder) refusalFrom(b *body.Body, n *flow.Node) body.Grade {
	grade := b.Refusal(flow.Walk{From: n}).Grade
	flag := resultsOf(b.Sig).flag
	if grade > body.Unmarked || flag < 0 {
		return grade
	}
	trace := b.Follow(flow.Walk{From: n})
	for ret, values := range trace.Returned {
		if !values[flag].Known() || d.Grants(b, ret, trace) {
			return body.Unmarked
		}
	}
	return body.Fails
}

// helpersBehind names the functions whose errors a condition may test, and that only judge.
func (d *Finder) helpersBehind(f *graph.Func, cond ast.Expr) []string {
	var names []string
	d.Trace(graph.Place{In: f, Expr: cond}, func(_ *graph.Func, expr ast.Expr) {
		call := d.CallAt(expr)
		if call == nil || len(call.Targets) != 1 || resultsOf(call.Sig()).err < 0 || d.Changes(call.Targets[0]) ||
			slices.ContainsFunc(d.In(f), func(c *Check) bool { return c.Call == call && !c.Detail }) {
			return
		}
		helper := call.Targets[0]
		if slices.ContainsFunc(d.reasons(d.Body(helper)), func(reason ast.Expr) bool { return !d.AboutFailure(helper, reason) }) {
			names = append(names, helper.Name)
		}
	})
	return names
}
