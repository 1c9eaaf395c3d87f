package guard

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// isDeed reports whether a change of state is the work that a request asks for,
// and not the guard's own bookkeeping.
func (a *analysis) isDeed(c *check.Check, n *flow.Node) bool {
	if a.isGuard(c.In.Func) || c.Mark.Grade < body.Rejects && c.Call == nil || !a.checksRequest(c, n) {
		return false
	}
	// Where the caller goes next is a matter for after the work.
	if c.Call != nil && lexicon.VetsRedirect(c.Call.Name()) {
		return false
	}
	stranded := a.isStranded(c, n)
	// A call that does the rest of the work itself, and says whether it could, has nothing to come before.
	if !stranded && c.Call != nil && slices.ContainsFunc(c.Call.Targets, a.Changes) && !slices.ContainsFunc(c.Protected(), func(next *flow.Node) bool { return !body.IsReturn(next) }) && c.Effect() == nil {
		return false
	}
	// A refusal that does work of its own, as a rollback does, is meant to come afterwards.
	if slices.ContainsFunc(c.Branch(), func(undo *flow.Node) bool {
		return c.In.Act(undo).Kind >= body.Works && c.In.Mark(undo).Grade == body.Unmarked && !slices.ContainsFunc(a.CallsIn(undo.AST), a.Replies)
	}) {
		return false
	}
	call := c.In.Act(n).Call
	if call == nil {
		assign, assigns := n.AST.(*ast.AssignStmt)
		return c.Rank == lexicon.Strong && a.served[c.In.Func] && len(a.Forwarding(c.In.Func)) == 0 &&
			(!assigns || addsTo(assign) && a.FromRequest(graph.Place{In: c.In.Func, Expr: assign.Rhs[0]})) && !lexicon.Bookkeeping(a.Source(n.AST))
	}
	if a.checksDraft(c, call) || a.isQuestion(c, n) || readsWhatWasWritten(c, call) || spendsEntry(c, call) || decidesOn(a.In(c.In.Func), c, n) {
		return false
	}
	results := call.Sig().Results()
	canFail := results.Len() > 0 && body.IsError(results.At(results.Len()-1).Type())
	bookkeeping := lexicon.Bookkeeping(call.FullName()) && (!stranded || !lexicon.RecordState(call.FullName()))
	switch {
	case c.Rank < lexicon.Strong && (!canFail || c.Mark.Grade < body.Rejects), bookkeeping, lexicon.MakesTool(call.Name()), len(a.applied[c.In.Func]) > 0:
		return false
	case slices.ContainsFunc(a.In(c.In.Func), func(other *check.Check) bool { return other.Call == call }):
		return false
	case len(call.Targets) == 1 && (call.Receiver() == nil || results.Len() > 0 && !canFail) && !a.Changes(call.Targets[0]):
		return false
	case !a.Owns(call.Obj):
		return canFail && call.Name() != "Write"
	}
	return lexicon.Changes(call.Name()) || canFail && (stranded || strings.HasPrefix(call.Name(), "Set"))
}

// isStranded reports whether a guard in doubt stands below a call that it does not need, with only the answer left to protect.
func (a *analysis) isStranded(c *check.Check, n *flow.Node) bool {
	call := c.In.Act(n).Call
	return c.Rank == lexicon.Strong && call != nil && !lexicon.Reads(call.Name()) && body.Dispatches(c.In.Func) && a.sankBelow(c, n) &&
		!slices.ContainsFunc(c.Protected(), func(next *flow.Node) bool {
			return c.In.Act(next).Kind > body.Replies || !body.IsReturn(next) && c.In.Act(next).Kind == body.Computes
		})
}

// isErrand reports whether a stranded guard stands below one of the tree's functions that is called only for what it
// does, whatever its name: it gives an error alone, fills nothing in and is no check.
func (a *analysis) isErrand(c *check.Check, n *flow.Node) bool {
	call := c.In.Act(n).Call
	if call == nil || !a.Owns(call.Obj) || !a.isStranded(c, n) || lexicon.Bookkeeping(call.FullName()) || lexicon.Prepares(call.Name()) {
		return false
	}
	results := call.Sig().Results()
	return results.Len() == 1 && body.IsError(results.At(0).Type()) && !fillsIn(call)
}

// isQuestion reports whether a statement only runs something, such as a plug-in, for an answer that is tested before the check.
func (a *analysis) isQuestion(c *check.Check, n *flow.Node) bool {
	call := c.In.Act(n).Call
	assign, ok := n.AST.(*ast.AssignStmt)
	if !ok || len(assign.Lhs) < 2 || !lexicon.Works(call.Name()) || !a.Owns(call.Obj) {
		return false
	}
	answer := c.In.Object(assign.Lhs[0])
	return answer != nil && slices.ContainsFunc(c.In.Edges(), func(e body.Edge) bool {
		subject := e.Operand.Expr()
		if compare, ok := subject.(*ast.BinaryExpr); ok && !c.In.Info().Types[compare.Y].IsNil() {
			subject = compare.X
		}
		return c.In.Object(subject) == answer && n.AST.End() <= subject.Pos() && subject.End() <= c.Node.AST.Pos()
	})
}

// readsWhatWasWritten reports whether a check is given the name of a temporary file that a call has just written.
func readsWhatWasWritten(c *check.Check, write *graph.Call) bool {
	if c.Call == nil || write.FullName() != "os.WriteFile" {
		return false
	}
	file := c.In.Object(write.Expr.Args[0])
	return file != nil && lexicon.Bookkeeping(file.Name()) && slices.ContainsFunc(c.Call.Expr.Args, func(arg ast.Expr) bool { return c.In.Object(arg) == file })
}

// spendsEntry reports whether a call deletes the entry, under a constant key, of a credential that is good for one use.
func spendsEntry(c *check.Check, call *graph.Call) bool {
	if len(call.Expr.Args) != 1 || !lexicon.Destroys(call.Name()) {
		return false
	}
	key, constant := c.In.Text(call.Expr.Args[0])
	return constant && lexicon.Spends(key)
}

// checksDraft reports whether a call changed only a local struct, about which the check then asks.
func (a *analysis) checksDraft(c *check.Check, change *graph.Call) bool {
	if c.Call == nil || c.Call.Receiver() == nil || change.Receiver() == nil {
		return false
	}
	v, ok := c.In.Object(change.Receiver()).(*types.Var)
	if !ok || v.Kind() != types.LocalVar || c.In.Object(c.Call.Receiver()) != v || len(c.Call.Expr.Args) > 0 {
		return false
	}
	_, byValue := v.Type().Underlying().(*types.Struct)
	return byValue && len(change.Targets) == 1 && a.editsReceiverOnly(change.Targets[0])
}

// editsReceiverOnly reports whether a method changes something, and all that it changes are its receiver's fields.
func (a *analysis) editsReceiverOnly(f *graph.Func) bool {
	b, edits := a.Body(f), false
	for _, n := range b.Nodes {
		if assign, ok := n.AST.(*ast.AssignStmt); ok {
			if field, ok := assign.Lhs[0].(*ast.SelectorExpr); ok && b.Object(field.X) == f.Sig.Recv() {
				edits = true
				continue
			}
		}
		if b.Act(n).Kind >= body.Changes {
			return false
		}
	}
	return edits
}

// addsTo reports whether an assignment changes an element, a list or a sum, and does not just set a field.
func addsTo(assign *ast.AssignStmt) bool {
	_, element := assign.Lhs[0].(*ast.IndexExpr)
	return element || assign.Tok != token.ASSIGN || strings.HasPrefix(types.ExprString(assign.Rhs[0]), "append(")
}

// isAnswer reports whether a statement sends the body that a handler's denial is meant to withhold.
func (a *analysis) isAnswer(c *check.Check, n *flow.Node) bool {
	b := c.In
	return c.Rank == lexicon.Strong && c.Mark.Grade == body.Denies && c.Fate == check.Gates && body.Dispatches(b.Func) && len(a.applied[b.Func]) == 0 &&
		b.Mark(n).Grade == body.Unmarked && lexicon.SendsBody(b.Act(n).Call.Name()) && block(b, n) == block(b, c.Decision()) && a.checksRequest(c, n) && n.Cond == nil
}
