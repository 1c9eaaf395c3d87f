package guard

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/digest"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
	"github.com/org/verify-action/wiring/golang/internal/route"
)

func (a *analysis) missingAbort(c *check.Check) *flow.Node {
	if !slices.ContainsFunc(a.applied[c.In.Func], mayBeFollowed) && !a.callsNext(c.In.Func) {
		return nil
	}
	return a.MissesAbort(c)
}

// mayBeFollowed reports whether a chain may hold a handler after a middleware. None comes after the last of a route's.
func mayBeFollowed(u *route.Use) bool {
	call, ok := u.In.Above(u.Expr).(*ast.CallExpr)
	if !ok || len(call.Args) < 2 || call.Args[len(call.Args)-1] != u.Expr {
		return true
	}
	_, statement := u.In.Above(call).(*ast.ExprStmt)
	_, path := u.In.Text(call.Args[0])
	return !statement || !path
}

// judgeOrder reports a check that is decided only after its effect.
func (a *analysis) judgeOrder(c *check.Check, sites []*site) bool {
	if c.Fate != check.Gates && c.Fate != check.Returned || c.Fetches() && a.screened(sites) && !a.asksAgain(c) {
		return false
	}
	b, early := c.In, a.earlyEffect(c)
	if c.In.Deferred() && c.Call != nil && c.Rank == lexicon.Strong && c.Effect() == nil {
		b = a.Body(c.In.Parent)
		if i := slices.IndexFunc(b.Nodes, func(n *flow.Node) bool { return b.Act(n).Kind >= body.Changes || a.runsEffect(n, a.declaredAt(c)) }); i >= 0 {
			early = b.Nodes[i]
		}
	}
	if early == nil {
		return false
	}
	what := oneLine(a.Source(early.AST))
	if act := b.Act(early); act.Call != nil {
		what = effectName(act)
	}
	a.report(wiring.Fault{
		Rule: evidence.GuardLate, Key: c.In.Top().Name, Early: what, Hash: digest.Syntax(early.AST, c.Node.AST),
		Message: fmt.Sprintf("%s has already run when %s gets to refuse", what, title(c)),
		Remedy:  "move the check, and its return, above " + what,
	}, c.Pos(), sites)
	return true
}

// asksAgain reports whether a guard in doubt is given a secret, as when a user who is signed in must repeat a password.
func (a *analysis) asksAgain(c *check.Check) bool {
	return a.Known(c.Name) && slices.ContainsFunc(c.Call.Expr.Args, func(arg ast.Expr) bool { return lexicon.Secret(types.ExprString(arg)) })
}

// screened reports whether a middleware has already let in every request that gets to some sites.
func (a *analysis) screened(sites []*site) bool {
	return !slices.ContainsFunc(sites, func(s *site) bool {
		return !slices.ContainsFunc(a.uses, func(u *route.Use) bool {
			return u.In.Live && !u.Dropped && slices.Contains(handlerNames(u.Routes), s.Seam)
		})
	})
}

// earlyEffect gives the effect that comes before a check. Unless the policy names
// it, it is the next handler or a change of state, with none such left to protect.
func (a *analysis) earlyEffect(c *check.Check) *flow.Node {
	b, decision := c.In, c.Decision()
	before, asked := flow.Before(decision, false), flow.Before(c.Node, true)
	declared := a.declaredAt(c)
	named := slices.ContainsFunc(declared, func(d *declaration) bool { return len(d.effect) > 0 })
	guarded := func(n *flow.Node) bool {
		return slices.ContainsFunc(a.In(b.Func), func(other *check.Check) bool { return other.Decision() == n && other.Name == c.Name })
	}
	// A check of each item of a loop does not guard what comes before the loop.
	around := flow.Before(decision, true)
	looped := slices.ContainsFunc(decision.Succs, func(n *flow.Node) bool { return around[n] })
	protected := body.Quiet
	for _, n := range c.Protected() {
		// What a read changes on its way is a cache.
		if act := b.Act(n); act.Kind != body.Changes || act.Call == nil || !lexicon.Reads(act.Call.Name()) {
			protected = max(protected, act.Kind)
		}
		// A transaction does its work in a closure.
		if slices.ContainsFunc(b.Lits, func(lit *graph.Func) bool {
			return holds(n.AST, lit.Node) && a.Changes(lit)
		}) {
			protected = max(protected, body.Changes)
		}
	}
	// A check that turns nobody away, and has work of its own to keep back, is about that work.
	followsUp := c.Mark.Grade == body.Unmarked && protected >= body.Works
	for _, n := range b.Follow(flow.Walk{From: b.Entry, Stop: guarded}).Order {
		if !before[n] && (looped || !around[n]) || n == c.Node || n.AST.Pos() >= decision.AST.Pos() {
			continue
		}
		act := b.Act(n)
		final := act.Call != nil && a.refusal(c).Grade == body.Denies && (a.Owns(act.Call.Obj) && lexicon.Destroys(act.Call.Name()) || a.sankBelow(c, n))
		switch {
		case c.Presence() && act.Kind != body.Forwards, a.isLaterStep(c) && a.standsBehindAnother(c, n), a.provisions(c, n):
		case !asked[n] && !c.Allowed.Reached[n]: // it is in another branch than the call
		case a.runsEffect(n, declared):
			return n
		case named, looped && !c.Allowed.Reached[n]:
		case act.Kind == body.Forwards && n.Cond != nil: // a helper says whether it has served the request
		case act.Kind == body.Forwards && protected < body.Forwards && c.Rank == lexicon.Strong && a.checksRequest(c, n) && !followsUp &&
			(c.Call != nil || a.FromRequest(graph.Place{In: b.Func, Expr: c.Asking()}) || a.answeredBefore(c, n)):
			return n
		case act.Kind == body.Replies && protected < body.Replies && a.isAnswer(c, n), a.signsInEarly(c, n):
			return n
		case act.Kind == body.Works && c.Fate == check.Gates && a.isErrand(c, n) && !a.apart(c, n):
			return n
		case act.Kind == body.Changes && (protected < body.Changes || final) && c.Fate == check.Gates && a.isDeed(c, n) && !a.apart(c, n) && !a.tellsOutcome(c):
			if final || protected < body.Works || a.Known(c.Name) || !a.isAuthorized(b, n) {
				return n
			}
		}
	}
	return nil
}

// isLaterStep reports whether a discovered check only fetches something, or is one of the steps of a sign-in at a provider.
func (a *analysis) isLaterStep(c *check.Check) bool {
	return !a.Known(c.Name) && (c.Fetches() || lexicon.Handshake(c.In.Name))
}

// tellsOutcome reports whether a discovered guard is asked about nothing but a field that its function sets, as it does to say how its work ended.
func (a *analysis) tellsOutcome(c *check.Check) bool {
	if c.Call == nil || a.Known(c.Name) {
		return false
	}
	given := c.Call.Expr.Args
	if receiver := c.Call.Receiver(); receiver != nil {
		given = append([]ast.Expr{receiver}, given...)
	}
	if len(given) != 1 {
		return false
	}
	_, field := given[0].(*ast.SelectorExpr)
	value := assignedIn(c.In.Body)[types.ExprString(given[0])]
	return field && value != "" && !lexicon.ReadsRequest(value)
}

// provisions reports whether a statement lies in a branch by which a provider's callback gets an account ready, as for a first sign-in.
// All that it may destroy there is what that uses up.
func (a *analysis) provisions(c *check.Check, n *flow.Node) bool {
	call := c.In.Act(n).Call
	return !a.Known(c.Name) && len(a.declaredAt(c)) == 0 && lexicon.SignInCallback(c.In.Name) && !holds(block(c.In, n), c.Node.AST) &&
		(call == nil || !lexicon.Destroys(call.Name()) || lexicon.Spends(call.Name()))
}

// standsBehindAnother reports whether an earlier check that denies keeps a statement back, as the test of a sign-in's state keeps back its being spent.
func (a *analysis) standsBehindAnother(c *check.Check, n *flow.Node) bool {
	return slices.ContainsFunc(a.In(c.In.Func), func(other *check.Check) bool {
		return other != c && !other.Presence() && other.Fate == check.Gates && other.Mark.Grade == body.Denies && other.Effect() == n
	})
}

// isAuthorized reports whether a statement stands behind a check of what its caller may do, which is then its own.
func (a *analysis) isAuthorized(b *body.Body, n *flow.Node) bool {
	return slices.ContainsFunc(a.In(b.Func), func(c *check.Check) bool {
		return c.Rank == lexicon.Strong && c.Call != nil && c.Effect() == n && lexicon.Right(c.Name)
	})
}

// sankBelow reports whether a change may have moved a check below a statement. A guard that is
// in doubt has lost what it protected at the base, whatever else it still stands before.
func (a *analysis) sankBelow(c *check.Check, n *flow.Node) bool {
	b, own := c.In, block(c.In, c.Decision())
	if !a.Known(c.Name) || own == nil || !holds(own, n.AST) {
		return false
	}
	askable := true
	a.Trace(graph.Place{In: b.Func, Expr: c.Asking()}, func(_ *graph.Func, expr ast.Expr) {
		askable = askable && (expr.End() <= n.AST.Pos() || expr.Pos() >= c.Node.AST.Pos())
	})
	return askable || block(b, n) == own && b.Act(n).Call != nil && a.Owns(b.Act(n).Call.Obj)
}

// block gives the innermost block or case that holds a node.
func block(b *body.Body, n *flow.Node) ast.Node {
	for at := n.AST; ; at = b.Above(at) {
		switch at.(type) {
		case *ast.BlockStmt, *ast.CaseClause, nil:
			return at
		}
	}
}

// apart reports whether a change under a condition of its own and a later check belong to different
// parts of a function's work: the check has one too, or only reads an answer from that earlier part.
func (a *analysis) apart(c *check.Check, change *flow.Node) bool {
	b, decision := c.In, c.Decision()
	part := branchWithout(b, change, decision)
	if part == nil {
		return false
	}
	_, answered := c.Asking().(*ast.Ident)
	graph.Inspect(c.Asking(), func(n ast.Node) {
		if id, ok := n.(*ast.Ident); ok {
			v := a.VarAt(graph.Place{In: b.Func, Expr: id})
			answered = answered || v != nil && !b.Object(id).(*types.Var).IsField() && slices.ContainsFunc(v.Defs, func(def graph.Def) bool {
				return def.Expr != nil && holds(part, def.Expr)
			})
		}
	})
	return answered || branchWithout(b, decision, change) != nil
}

// branchWithout gives the outermost branch of an if that holds one node and not the other, or nil.
func branchWithout(b *body.Body, n, other *flow.Node) (branch ast.Node) {
	for at := n.AST; at != nil && at != b.Node; at = b.Above(at) {
		_, conditional := b.Above(at).(*ast.IfStmt)
		if _, isBlock := at.(*ast.BlockStmt); isBlock && conditional && !holds(at, other.AST) {
			branch = at
		}
	}
	return branch
}

func holds(outer, inner ast.Node) bool {
	return outer.Pos() <= inner.Pos() && inner.End() <= outer.End()
}

// answeredBefore reports whether a check only reads a local variable that had its last value before a statement.
func (a *analysis) answeredBefore(c *check.Check, n *flow.Node) bool {
	id, named := c.Asking().(*ast.Ident)
	if !named {
		return false
	}
	v := a.VarAt(graph.Place{In: c.In.Func, Expr: id})
	return v != nil && len(v.Defs) > 0 && len(v.Addressed) == 0 && !slices.ContainsFunc(v.Defs, func(def graph.Def) bool {
		return def.In != c.In.Func || def.Expr != nil && def.Expr.Pos() >= n.AST.Pos()
	})
}

// checksRequest reports whether a check is about the request, and not about what a statement gave.
func (a *analysis) checksRequest(c *check.Check, n *flow.Node) bool {
	assign, ok := n.AST.(*ast.AssignStmt)
	if !ok {
		return true
	}
	uses := false
	a.Trace(graph.Place{In: c.In.Func, Expr: c.Asking()}, func(_ *graph.Func, expr ast.Expr) { uses = uses || slices.Contains(assign.Rhs, expr) })
	return !uses
}
