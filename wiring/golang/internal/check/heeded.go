package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// mustBeHeeded reports whether dropping a call's verdict is a fault for sure.
func (d *Finder) mustBeHeeded(c *Check, known bool) bool {
	r := resultsOf(c.Call.Sig())
	if !known && d.mayBeDropped(c, r) || lexicon.Decoy(c.In.Top().Name+" "+types.ExprString(c.Expr)) {
		return false
	}
	if c.Rank == lexicon.Strong && !d.Owns(c.Call.Obj) {
		// A comparison may be run for its time alone, to hide whether a user exists.
		return !d.refusesAnyway(c)
	}
	pure := len(c.Call.Targets) > 0 && !slices.ContainsFunc(c.Call.Targets, func(f *graph.Func) bool { return !d.pure(f) })
	return known || c.Fate == Overruled && (c.Rank > lexicon.None || c.certain == body.Denies) ||
		c.Rank == lexicon.Strong && !d.refusesAnyway(c) || c.Rank == lexicon.Weak && pure && !r.hasData() && c.Effect() != nil && c.Fate != Swallowed
}

// mayBeDropped reports whether a call that neither the policy nor the base knows as a guard may be made for another end than its verdict.
func (d *Finder) mayBeDropped(c *Check, r results) bool {
	call := c.Call
	bare, checks := len(call.Expr.Args) == 0, lexicon.Checks(call.Name())
	switch {
	case call.Dynamic && lexicon.RankOf(call.Name(), "") == lexicon.None && slices.ContainsFunc(call.Targets, body.Dispatches) && !d.ScreensOnly(call):
		// It runs a handler, of which some happen to deny.
	case d.isLastErrand(c), d.leavesItToData(c, r):
	case c.Fate == Unread && r.count == 1 && types.Identical(call.Sig().Results().At(0).Type(), types.Typ[types.String]):
		// A text is made to be printed.
	case c.Fate == Unread && (c.Target() == nil || len(c.Refused.Reads) > 0) && bare && !checks:
		// It shows a fact about someone, as in Printf("admin: %t", user.IsAdmin()).
	case d.trustsToken(c) && d.orByData(c, r) != c:
		// It may be meant to read a token without believing it.
	case d.trustsToken(c) && d.parsedBefore(c):
	case c.Guard() != nil && strings.Contains(d.Source(c.Guard().Node), `"Access-Control-Allow-Origin"`) && !d.Denies(c.Guard()):
		// It tells the browser, which then does the refusing.
	case bare && c.Fate != Overruled && !d.aboutRequest(call):
	case r.hasData() && !checks && !lexicon.Primitive(c.Name) && d.keepsData(c) && !d.vouches(c):
	case c.Fate == Swallowed && r.err < 0 && !checks && d.Owns(call.Obj) && len(c.Branch()) == 0:
	default:
		return false
	}
	return true
}

// parsedBefore reports whether every caller of a function that reads a token has first handed it to a guard that parses it in the same way.
func (d *Finder) parsedBefore(c *Check) bool {
	callers := c.In.Callers
	return len(callers) > 0 && !slices.ContainsFunc(callers, func(call *graph.Call) bool {
		return !slices.ContainsFunc(call.In.Calls, func(earlier *graph.Call) bool {
			shared := func(arg ast.Expr) bool {
				given := call.In.Object(arg)
				return given != nil && !body.IsWriter(given.Type()) && slices.ContainsFunc(call.Expr.Args, func(own ast.Expr) bool { return call.In.Object(own) == given })
			}
			return earlier.Expr.End() < call.Expr.Pos() && len(earlier.Targets) == 1 && earlier.Targets[0] != c.In.Func &&
				slices.ContainsFunc(earlier.Expr.Args, shared) && d.keepsFrom(earlier, call) &&
				slices.ContainsFunc(d.all(earlier.Targets[0]), func(own *Check) bool { return own.Name == c.Name && own.Fate == Gates })
		})
	})
}

// keepsFrom reports whether a later call of a function only runs once a predicate has said yes.
func (d *Finder) keepsFrom(predicate, later *graph.Call) bool {
	if predicate.Sig().Results().Len() != 1 || resultsOf(predicate.Sig()).flag != 0 {
		return false
	}
	b := d.Body(later.In)
	first, second := b.NodeOf(predicate.Expr), b.NodeOf(later.Expr)
	if first == second {
		both, ok := b.Above(later.Expr).(*ast.BinaryExpr)
		return ok && both.Op == token.LAND && slices.Contains(body.Parts(both.X, token.LAND), ast.Expr(predicate.Expr))
	}
	return !b.Follow(flow.Walk{From: b.Entry, Assume: map[ast.Expr][]flow.Value{predicate.Expr: {flow.Bool(false)}}}).Reached[second]
}

// isLastErrand reports whether a call is made for what it does, or for a line in the log, with nothing after it to keep back.
func (d *Finder) isLastErrand(c *Check) bool {
	if c.Effect() != nil || c.In.Sig.Results().Len() > 0 || body.Chained(c.In.Sig) {
		return false
	}
	routine := c.Fate == Swallowed && c.In.Sig.Params().Len() == 0 && !d.FromRequest(graph.Place{In: c.In.Func, Expr: c.Expr})
	return routine || isChoiceOfWork(c) || d.Replies(c.Call) || Named(c.In.Func) == lexicon.None && !body.Dispatches(c.In.Func) && c.In.Parent == nil
}

// isChoiceOfWork reports whether a call is all that one case of a switch does, as another call is in each of the others.
func isChoiceOfWork(c *Check) bool {
	clause, ok := c.In.Above(c.In.Above(c.Expr)).(*ast.CaseClause)
	if !ok {
		return false
	}
	cases := c.In.Above(clause).(*ast.BlockStmt).List
	return len(cases) > 2 && !slices.ContainsFunc(cases, func(other ast.Stmt) bool { return len(other.(*ast.CaseClause).Body) != 1 })
}

// leavesItToData reports whether a function gives its caller just the data of a guard, in which a refusal shows: it is then empty, or lists the errors.
func (d *Finder) leavesItToData(c *Check, r results) bool {
	assign, ok := c.In.Above(c.Expr).(*ast.AssignStmt)
	if !ok || r.count != 2 || c.Index != 1 || len(assign.Lhs) != 2 || len(c.Call.Targets) == 0 || c.In.Sig.Results().Len() != 1 {
		return false
	}
	data, kind := c.In.Object(assign.Lhs[0]), c.Call.Sig().Results().At(0).Type()
	for n := range c.Refused.Returned {
		if given := n.AST.(*ast.ReturnStmt).Results; data == nil || len(given) == 1 && c.In.Object(given[0]) != data {
			return false
		}
	}
	if list, ok := kind.Underlying().(*types.Slice); ok && graph.TypeName(list.Elem()) != nil && slices.Contains(lexicon.Split(graph.TypeName(list.Elem()).Name()), "error") {
		return true
	}
	return !slices.ContainsFunc(c.Call.Targets, func(f *graph.Func) bool {
		return slices.ContainsFunc(f.Returns(), func(ret *ast.ReturnStmt) bool {
			return len(ret.Results) != 2 || !d.Fixed(f, ret.Results[0]).Same(flow.Zero(kind)) && !d.Fixed(f, ret.Results[1]).Same(c.Allowing[c.Expr][1])
		})
	})
}

// vouches reports whether a call asks an auth package who calls, before a change of state.
func (d *Finder) vouches(c *Check) bool {
	return c.Guard() != nil && lexicon.GuardingMiddleware(c.Guard().Pkg.Name) && c.Effect() != nil && c.In.Act(c.Effect()).Kind == body.Changes
}

func (d *Finder) keepsData(c *Check) bool {
	assign, ok := c.In.Above(c.Expr).(*ast.AssignStmt)
	return ok && slices.ContainsFunc(assign.Lhs, func(e ast.Expr) bool { return e != c.Target() && !body.IsBlank(e) })
}

// refusesAnyway reports whether every path after the call refuses.
func (d *Finder) refusesAnyway(c *Check) bool {
	if c.In.Refusal(c.walk(c.Allowing)).Grade > body.Unmarked {
		return true
	}
	r := resultsOf(c.In.Sig)
	for _, values := range c.Allowed.Returned {
		if r.flag < 0 || !values[r.flag].Is(false) {
			return false
		}
	}
	return len(c.Allowed.Returned) > 0
}
