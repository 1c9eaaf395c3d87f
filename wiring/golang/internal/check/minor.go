package check

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// Questions gives a check for each call that may be made for a verdict, whatever comes of that.
func (d *Finder) Questions(f *graph.Func) []*Check {
	var found []*Check
	b := d.Body(f)
	for _, call := range f.Calls {
		if n := b.NodeOf(call.Expr); n != nil && d.isQuestion(call) {
			c := d.read(&Check{In: b, Node: n, Expr: call.Expr, Call: call, Name: call.FullName(), Rank: d.rankOfCall(call)})
			if d.opensProof(call) {
				c.Rank = max(c.Rank, lexicon.Weak)
			}
			if !b.Runs[n] {
				c.Fate = Dead
			}
			found = append(found, c)
		}
	}
	return found
}

// isQuestion reports whether a function of the tree is given something to judge: it is named as a check, says only yes or no, or does nothing but fail.
func (d *Finder) isQuestion(call *graph.Call) bool {
	if call.Sig() == nil || !d.Owns(call.Obj) || len(call.Expr.Args) == 0 || MakesHandler(call.Sig()) || lexicon.Ensures(call.Name()) {
		return false
	}
	r := resultsOf(call.Sig())
	if !d.couldDecide(call) {
		// A helper that may answer the request itself says whether to go on.
		return r.count == 1 && r.flag == 0 && len(d.Forwarding(call.In)) > 0 && slices.ContainsFunc(call.Expr.Args, func(arg ast.Expr) bool { return body.IsWriter(call.In.Type(arg)) })
	}
	onlyFails := r.count == 1 && r.err == 0 && len(call.Targets) == 1 && (d.Denies(call.Targets[0]) || d.pure(call.Targets[0]))
	return d.rankOfCall(call) > lexicon.None && (r.flag >= 0 || r.err >= 0) || r.count == 1 && r.flag == 0 || onlyFails || d.opensProof(call)
}

// opensProof reports whether a function gives what a token or a signed value holds, and fails if a library refuses that.
func (d *Finder) opensProof(call *graph.Call) bool {
	return len(call.Targets) == 1 && resultsOf(call.Sig()).err >= 0 && lexicon.Extracts(call.Name()) && d.verifies(call.Targets[0])
}

// Stops reports whether a question's "no" ends its function's work as a refusal does. Where neither is named as a check, that takes an error or a reply.
func (c *Check) Stops() bool {
	leaves := c.certain > body.Unmarked || max(c.Rank, Named(c.In.Func)) > lexicon.None && slices.ContainsFunc(c.Branch(), body.IsReturn)
	_, protected := c.most(c.Protected())
	leaves = leaves || protected >= body.Changes && c.skipsRound() && lexicon.Identity(c.Call.Name())
	leaves = leaves || protected == body.Forwards && !slices.ContainsFunc(c.Refused.Order, func(n *flow.Node) bool { return c.In.Act(n).Kind == body.Forwards })
	leaves = leaves || lexicon.Entitles(c.Call.Name()) && c.filters()
	return c.Fate == Gates && leaves && !c.breaks() || c.vets() && !c.Fate.Faulty() || c.Fate == Returned && c.Rank > lexicon.None
}

// skipsRound reports whether the branch that a check decides ends in "continue".
func (c *Check) skipsRound() bool {
	if len(c.Refused.Decided) == 0 {
		return false
	}
	gate, ok := c.Decision().Cond.Stmt.(*ast.IfStmt)
	if !ok || len(gate.Body.List) == 0 {
		return false
	}
	jump, ok := gate.Body.List[len(gate.Body.List)-1].(*ast.BranchStmt)
	return ok && jump.Tok == token.CONTINUE
}

// Rejection gives a check for an "if" whose branch makes an error or sends one, and that statement. It gives
// nil for a condition that only passes on the failure of other work.
func (d *Finder) Rejection(b *body.Body, cond *flow.Cond) (*Check, *flow.Node) {
	if _, isIf := cond.Stmt.(*ast.IfStmt); !isIf {
		return nil, nil
	}
	operand := cond.Operands[len(cond.Operands)-1]
	c := &Check{In: b, Node: operand, Expr: cond.Expr, Inline: true, Name: InlineName(b, operand)}
	c = d.either(c, operandVerdict(operand, operand.Negated), operandVerdict(operand, !operand.Negated))
	branch := c.Branch()
	i := slices.IndexFunc(branch, func(n *flow.Node) bool { return b.Mark(n).Grade > body.Unmarked || body.IsReturn(n) })
	if i < 0 || c.certain == body.Unmarked || c.Mark.Grade < body.Rejects && d.AboutFailure(b.Func, cond.Expr) {
		return nil, nil
	}
	if !b.Runs[branch[i]] {
		c.Fate = Dead
	}
	return c, branch[i]
}
