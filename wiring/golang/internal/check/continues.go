package check

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// continues reports whether a written refusal is followed by what an allowed
// request does.
func (d *Finder) continues(c *Check) bool {
	for _, n := range slices.Backward(c.Branch()) {
		if !d.Writes(c.In, n) || !d.replies(c) && c.optional() {
			continue
		}
		aborted := d.Aborted(c.Branch())
		walk := c.walk(c.Refusing)
		walk.Stop = func(other *flow.Node) bool { return other == n }
		if !c.In.Follow(walk).Reached[n] {
			continue
		}
		after := c.In.Follow(flow.Walk{From: n, Stop: func(other *flow.Node) bool { return other == c.Node }})
		if slices.ContainsFunc(after.Order, func(later *flow.Node) bool {
			return later != c.Node && c.Allowed.Reached[later] && c.Refused.Reached[later] && d.proceeds(c, later, aborted) && flow.Before(later, false)[n]
		}) {
			c.Spoiler = n
			return true
		}
	}
	return false
}

// answers reports whether a statement is a refusal for sure, and not work that is
// only named like one: it replies, it makes an error, or a known guard leads to it.
func (d *Finder) answers(c *Check, n *flow.Node) bool {
	if v, ok := c.In.Object(c.Asking()).(*types.Var); ok && c.Call == nil && v.Kind() == types.ParamVar && !body.Dispatches(c.In.Func) {
		return false // the caller has decided, and this only picks the status of its page
	}
	if c.Call == nil && c.worded() && !d.FromRequest(graph.Place{In: c.In.Func, Expr: c.Expr}) {
		return false // a notice about how the program is set up
	}
	stmt, plain := n.AST.(*ast.ExprStmt)
	return !plain || d.replies(c) || body.IsError(c.In.Type(stmt.X)) || c.Call != nil && c.Rank == lexicon.Strong && c.In.Mark(n).Grade > body.Fails && !collects(c.In, stmt.X)
}

// optional reports whether a check gates work of its own, and what follows either
// outcome is open to a caller who is never checked, as after an attempt to log in.
func (c *Check) optional() bool {
	if _, protected := c.most(c.Protected()); protected < body.Works {
		return false
	}
	unchecked := c.In.Follow(flow.Walk{From: c.In.Entry, Stop: func(n *flow.Node) bool { return n == c.Node }})
	return !slices.ContainsFunc(c.Refused.Order, func(n *flow.Node) bool {
		return c.Allowed.Reached[n] && !unchecked.Reached[n] && !slices.Contains(c.Refused.Decided, n)
	})
}

// passesOutcome reports whether a statement makes a change and hands its error to a reply, as answer(w, 500, store.Delete(id)) does.
func (c *Check) passesOutcome(n *flow.Node) bool {
	act := c.In.Act(n)
	if act.Kind != body.Changes || act.Call == nil || c.In.Mark(n).Grade != body.Fails {
		return false
	}
	_, passed := c.In.Above(act.Call.Expr).(*ast.CallExpr)
	return passed && body.IsError(c.In.Type(act.Call.Expr))
}

// collects reports whether a call is given a list to add to.
func collects(b *body.Body, expr ast.Expr) bool {
	call, ok := expr.(*ast.CallExpr)
	return ok && slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
		pointer, ok := b.Type(arg).(*types.Pointer)
		if ok {
			_, ok = pointer.Elem().Underlying().(*types.Slice)
		}
		return ok
	})
}

// replies reports whether a check's refusing branch writes to the caller.
func (d *Finder) replies(c *Check) bool {
	return slices.ContainsFunc(c.Branch(), func(n *flow.Node) bool { return slices.ContainsFunc(d.CallsIn(n.AST), d.Replies) })
}

// Writes reports whether a statement sends a refusal, or makes one and drops it.
func (d *Finder) Writes(b *body.Body, n *flow.Node) bool {
	if b.Mark(n).Grade == body.Unmarked || body.IsReturn(n) {
		return false
	}
	if assign, ok := n.AST.(*ast.AssignStmt); ok && !body.IsBlank(assign.Lhs[0]) {
		return slices.ContainsFunc(d.CallsIn(assign), func(call *graph.Call) bool {
			return d.Replies(call) || body.IsRequest(b.Type(assign.Lhs[0]))
		})
	}
	_, declares := n.AST.(*ast.ValueSpec)
	return !declares
}

// Aborted reports whether one of the statements stops a chain of handlers.
func (d *Finder) Aborted(nodes []*flow.Node) bool {
	return slices.ContainsFunc(nodes, func(n *flow.Node) bool { return slices.ContainsFunc(d.CallsIn(n.AST), body.Aborts) })
}

// proceeds reports whether a statement is one that a refused request must not get to.
func (d *Finder) proceeds(c *Check, n *flow.Node, aborted bool) bool {
	act := c.In.Act(n)
	if c.In.Mark(n).Grade > body.Unmarked || n.AST.Pos() < c.Node.AST.Pos() {
		return false
	}
	if act.Kind == body.Forwards && aborted {
		next, _ := d.Forwards(act.Call)
		return next != nil
	}
	if aborted {
		return act.Kind > body.Works || act.Kind == body.Replies
	}
	return act.Kind >= body.Replies || d.Grants(c.In, n, c.Refused) && (Named(c.In.Func) > lexicon.None || c.certain == body.Denies) && !d.onlyFollowsRefusals(c.In, n)
}

// onlyFollowsRefusals reports whether every way to a statement writes a refusal. What it returns then only tells that one was sent.
func (d *Finder) onlyFollowsRefusals(b *body.Body, n *flow.Node) bool {
	return !b.Follow(flow.Walk{From: b.Entry, Stop: func(other *flow.Node) bool { return other.AST != nil && d.Writes(b, other) }}).Reached[n]
}

// MissesAbort reports whether a chained handler writes its refusal and leaves
// without stopping the chain. That is a fault where it is used as a middleware.
func (d *Finder) MissesAbort(c *Check) *flow.Node {
	if !body.Chained(c.In.Sig) || c.Fate != Gates && c.Fate != Continues || d.Aborted(c.Refused.Order) || c.Call != nil && body.Aborts(c.Call) {
		return nil
	}
	for _, n := range slices.Backward(c.Branch()) {
		// Some APIs put a denial in the body of a 200.
		answers := c.Rank == lexicon.Strong && c.Call != nil && len(d.Forwarding(c.In.Func)) > 0 &&
			slices.ContainsFunc(d.CallsIn(n.AST), func(call *graph.Call) bool { return d.Replies(call) && lexicon.SendsBody(call.Name()) })
		if d.Writes(c.In, n) || answers || body.IsReturn(n) && c.Rank == lexicon.Strong && len(c.Branch()) == 1 && len(d.Forwarding(c.In.Func)) > 0 && c.In.Act(c.Node).Kind == body.Replies {
			return n
		}
	}
	return nil
}

// ofBinding gives a check for the reading of a request's input, but only where its refusal is
// written and a change of state or the next handler follows. One that works is no site, because every handler has one.
func (d *Finder) ofBinding(call *graph.Call) *Check {
	if r := resultsOf(call.Sig()); r.err < 0 || r.flag >= 0 || !body.Dispatches(call.In) ||
		!lexicon.Binds(call.Name()) && (!strings.HasPrefix(call.Name(), "Parse") || len(d.Forwarding(call.In)) == 0) {
		return nil
	}
	b := d.Body(call.In)
	c := &Check{In: b, Node: b.NodeOf(call.Expr), Expr: call.Expr, Call: call, Name: call.FullName(), Rank: lexicon.Weak}
	if c.Node == nil || !b.Runs[c.Node] {
		return nil
	}
	if c = d.read(c); c.Fate != Continues || !d.replies(c) || c.Effect() == nil || b.Act(c.Effect()).Kind < body.Changes {
		return nil
	}
	return c
}
