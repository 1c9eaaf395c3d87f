package guard

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
	"github.com/org/verify-action/wiring/golang/internal/route"
)

// outlines describes each function in which a site's check is made, called for or applied, for a comparison with another tree.
func (a *analysis) outlines() map[string]scope.Outline {
	all := map[string]scope.Outline{}
	add := func(b *body.Body, c scope.Check, sites []*site) {
		key := b.Key() + " " + b.Sig.String() // a middleware's closures share its name
		o, begun := all[key]
		if !begun {
			o.File, _ = a.At(b.Node.Pos())
			o.Conditions = conditionsIn(b)
		}
		for _, s := range sites {
			c.Sites = append(c.Sites, s.ID)
		}
		o.Checks = append(o.Checks, c)
		all[key] = o
	}
	for _, c := range a.checks {
		sites := a.spoiled(c)
		if len(sites) == 0 || c.Fate != check.Gates || c.In.Pkg.Broken {
			continue
		}
		own := a.outlineOf(c)
		add(c.In, own, sites)
		for _, call := range c.In.Callers {
			if c.Rank != lexicon.Strong || call.Dynamic || !call.In.Live || call.In.Body == nil {
				continue
			}
			if behind := slices.Concat(own.Behind, a.errandsAfter(call)); len(behind) > 0 {
				add(a.Body(call.In), scope.Check{Text: a.Source(call.Expr) + " " + own.Text, Title: own.Title, Behind: behind, Ahead: a.shortcutsBefore(call)}, sites)
			}
		}
	}
	for _, u := range a.uses {
		if sites := a.byWhat[u]; len(sites) > 0 && len(u.Routes)+len(u.Missed) == 0 && u.In.Body != nil {
			add(a.Body(u.In), a.outlineOfUse(u), sites)
		}
	}
	return all
}

func conditionsIn(b *body.Body) []string {
	var operands []string
	for _, cond := range b.Conds {
		for _, n := range cond.Operands {
			operands = append(operands, types.ExprString(n.Expr()))
		}
	}
	return operands
}

func (a *analysis) outlineOf(c *check.Check) scope.Check {
	b := c.In
	out := scope.Check{Text: types.ExprString(c.Asking()), Title: title(c), Line: a.line(c.Pos()), Denies: c.Mark.Grade == body.Denies || c.Guard() != nil && a.Denies(c.Guard())}
	out.Unasked, out.Ahead = a.errandsAhead(c)
	out.Regardless = a.writesRegardless(c)
	for _, n := range a.Peers(c) {
		out.Peers = append(out.Peers, types.ExprString(n.Expr()))
	}
	for _, n := range c.Protected() {
		if errand, ok := a.errandAt(b, n); ok {
			out.Behind = append(out.Behind, errand)
		}
	}
	for _, e := range a.ruleWays[c] {
		if text := types.ExprString(e.Operand.Expr()); (len(a.Forwarding(b.Func)) > 0 || a.isLink(b.Func)) && !lexicon.Right(text) && !opensPublicPath(b, e) && !a.sparesReads(b, e) {
			out.Ways = append(out.Ways, scope.Way{Operand: text, When: b.Describe(e).Text, Line: a.line(e.Operand.AST)})
		}
	}
	out.Ways = append(out.Ways, a.errorsLetPass(c)...)
	return out
}

// errorsLetPass gives the kinds of error for which a guard's refusal is waived, as by "err != nil && !errors.Is(err, ErrExpired)".
func (a *analysis) errorsLetPass(c *check.Check) []scope.Way {
	if c.Call == nil || c.Rank != lexicon.Strong || c.Allow != "nil" || len(c.Refused.Decided) == 0 {
		return nil
	}
	var ways []scope.Way
	for _, n := range c.Decision().Cond.Operands {
		err, excepted := a.exceptsError(c.In, n)
		if err == nil {
			continue
		}
		retests := func(later *flow.Node) bool {
			return later.Cond != nil && later.Cond != n.Cond && slices.ContainsFunc(slices.Collect(ast.Preorder(later.AST)), func(part ast.Node) bool {
				id, ok := part.(*ast.Ident)
				return ok && c.In.Object(id) == c.In.Object(err)
			})
		}
		// The error may be tested again, as long as nothing has taken its place.
		waived := c.In.Follow(flow.Walk{From: n.Outcome(excepted), Stop: func(at *flow.Node) bool { _, sets := at.AST.(*ast.AssignStmt); return sets }})
		if c.Allowed.Reached[n.Outcome(excepted)] && !slices.ContainsFunc(waived.Order, retests) {
			ways = append(ways, scope.Way{Operand: types.ExprString(n.Expr()), When: c.In.Describe(body.Edge{Operand: n, Value: excepted}).Text, Line: a.line(n.AST)})
		}
	}
	return ways
}

// exceptsError gives the variable that an operand asks not to hold one kind of error, and the operand's value when it does.
func (a *analysis) exceptsError(b *body.Body, n *flow.Node) (err ast.Expr, excepted bool) {
	if call := a.CallAt(n.Expr()); call != nil && call.FullName() == "errors.Is" && n.Negated {
		return call.Expr.Args[0], true
	}
	if test, ok := n.Expr().(*ast.BinaryExpr); ok && test.Op == token.NEQ && !n.Negated && body.IsError(b.Type(test.X)) && !b.Info().Types[test.Y].IsNil() {
		return test.X, false
	}
	return nil, false
}

// outlineOfUse describes a middleware that is given to a router whose routes cannot be seen. Its errands are the calls that get that router, or give it a handler.
func (a *analysis) outlineOfUse(u *route.Use) scope.Check {
	out := scope.Check{Text: types.ExprString(u.Expr), Title: u.Name, Line: a.line(u.Expr)}
	taker, _ := u.In.Above(u.Expr).(*ast.CallExpr)
	use := a.CallAt(taker)
	if use == nil || use.Receiver() == nil || !strings.HasPrefix(use.Name(), "Use") || route.IgnoresOrder(use) {
		return out
	}
	router := u.In.Object(use.Receiver())
	for _, call := range u.In.Calls {
		_, plain := u.In.Above(call.Expr).(*ast.ExprStmt)
		public := lexicon.Open(strings.TrimPrefix(strings.TrimPrefix(call.Name(), "register"), "Register"))
		callee := types.ExprString(call.Expr.Fun)
		registers := len(call.Expr.Args) == 2 && call.Receiver() != nil && u.In.Object(call.Receiver()) == router && body.IsHandler(u.In.Type(call.Expr.Args[1]))
		if registers {
			path := types.ExprString(call.Expr.Args[0])
			callee, public = callee+"("+path+")", lexicon.Open(path)
		}
		if !plain || public || router == nil || !registers && !slices.ContainsFunc(call.Expr.Args, func(arg ast.Expr) bool { return u.In.Object(arg) == router }) {
			continue
		}
		if errand := (scope.Errand{Callee: callee, Line: a.line(call.Expr)}); call.Expr.Pos() > u.Expr.Pos() {
			out.Behind = append(out.Behind, errand)
		} else {
			out.Ahead = append(out.Ahead, errand)
		}
	}
	return out
}

// shortcutsBefore gives the errands of the branches that leave a block ahead of a call in it, with no check of their own.
func (a *analysis) shortcutsBefore(call *graph.Call) []scope.Errand {
	b := a.Body(call.In)
	at := b.NodeOf(call.Expr)
	if at == nil {
		return nil
	}
	var found []scope.Errand
	for _, e := range forks(b, at) {
		stmt, isIf := e.Operand.Cond.Stmt.(*ast.IfStmt)
		if !isIf || b.Above(stmt) != block(b, at) || decidesOn(a.In(b.Func), nil, e.Operand) {
			continue
		}
		for _, n := range onward(b, e, a.asks(b, isStrong)).Order {
			errand, ok := a.errandAt(b, n)
			if !ok || !holds(stmt, n.AST) {
				continue
			}
			if errand.When = b.Describe(e).Text; b.Act(n).Kind == body.Changes {
				found = append(found, errand)
			}
			if method := b.Act(n).Call; method != nil && method.Receiver() != nil {
				errand.Callee = method.FullName()
				found = append(found, errand)
			}
		}
	}
	return found
}

// errandsAfter gives, by their full names, the methods that a function calls on the record which a helper gives it once its check has allowed.
func (a *analysis) errandsAfter(helper *graph.Call) []scope.Errand {
	b := a.Body(helper.In)
	assign, ok := b.Above(helper.Expr).(*ast.AssignStmt)
	if !ok || len(assign.Lhs) < 2 || b.Object(assign.Lhs[0]) == nil {
		return nil
	}
	var found []scope.Errand
	for _, call := range b.Calls {
		n := b.NodeOf(call.Expr)
		if n == nil || call.Receiver() == nil || b.Object(call.Receiver()) != b.Object(assign.Lhs[0]) || call.Expr.Pos() < assign.End() {
			continue
		}
		if errand, ok := a.errandAt(b, n); ok && b.Act(n).Call == call {
			found = append(found, scope.Errand{Callee: call.FullName(), Line: errand.Line})
		}
	}
	return found
}

// asks gives a test for the nodes at which a function makes a check of some kind.
func (a *analysis) asks(b *body.Body, like func(*check.Check) bool) func(*flow.Node) bool {
	return func(n *flow.Node) bool {
		return slices.ContainsFunc(a.In(b.Func), func(c *check.Check) bool { return c.Node == n && like(c) })
	}
}

func isStrong(c *check.Check) bool { return c.Rank == lexicon.Strong }

func (a *analysis) line(n ast.Node) int { return a.Fset.Position(n.Pos()).Line }

// errandsAhead gives all errands that run with a check unasked, and those of them that it does not need, that no
// refusal undoes and that lie in no branch with a check of its own.
func (a *analysis) errandsAhead(c *check.Check) (all, found []scope.Errand) {
	b := c.In
	unasked := b.Follow(flow.Walk{From: b.Entry, Stop: a.asks(b, func(other *check.Check) bool { return other.Name == c.Name })})
	before := ranBefore(c)
	for _, n := range unasked.Order {
		errand, ok := a.errandAt(b, n)
		if !ok {
			continue
		}
		switch all = append(all, errand); {
		case before[n]:
			if a.checksRequest(c, n) && (!rollsBack(b.Func) || a.commitsBetween(b, n, before)) {
				found = append(found, errand)
			}
		default:
			ways := forks(b, c.Node)
			if i := slices.IndexFunc(ways, func(e body.Edge) bool {
				return !opensPublicPath(b, e) && !a.nothingToCheck(c, e) && !decidesOn(a.In(b.Func), c, e.Operand) &&
					onward(b, e, a.asks(b, isStrong)).Reached[n]
			}); i >= 0 {
				errand.When = b.Describe(ways[i]).Text
				found = append(found, errand)
			}
		}
	}
	return all, found
}

// ranBefore gives the nodes that lead to a check in the same round, and those of the loops that have ended by then.
func ranBefore(c *check.Check) flow.Set {
	before := flow.Before(c.Node, false)
	after := c.In.Follow(flow.Walk{From: c.Node}).Reached
	for n := range flow.Before(c.Node, true) {
		before[n] = before[n] || !after[n]
	}
	return before
}

// commitsBetween reports whether one of some nodes commits a transaction after a statement of it.
func (a *analysis) commitsBetween(b *body.Body, work *flow.Node, nodes map[*flow.Node]bool) bool {
	return slices.ContainsFunc(b.Calls, func(call *graph.Call) bool {
		return call.Name() == "Commit" && call.Expr.Pos() > work.AST.End() && nodes[b.NodeOf(call.Expr)]
	})
}

// rollsBack reports whether a function works in a transaction, which its error undoes.
func rollsBack(f *graph.Func) bool {
	return f != nil && (slices.ContainsFunc(f.Calls, func(call *graph.Call) bool { return lexicon.Transacts(call.Name()) }) || rollsBack(f.Parent))
}

// errandAt reads a statement as a call that is made for what it does, with success still ahead: it changes
// something, or it gives no data. Chores, checks and what fills in a local value are none.
func (a *analysis) errandAt(b *body.Body, n *flow.Node) (errand scope.Errand, ok bool) {
	act := b.Act(n)
	if written := writtenBy(b, n); act.Call == nil && act.Kind == body.Changes && written != "" {
		return scope.Errand{Callee: written, Stores: true, Line: a.line(n.AST)}, !lexicon.Bookkeeping(written) && b.Refusal(flow.Walk{From: n}).Grade == body.Unmarked
	}
	if act.Call == nil || act.Kind != body.Works && act.Kind != body.Changes || act.Call.Sig() == nil {
		return errand, false
	}
	call, results := act.Call, act.Call.Sig().Results()
	canFail := results.Len() > 0 && body.IsError(results.At(results.Len()-1).Type())
	yields := results.Len() > 1 || results.Len() == 1 && !canFail
	receiver, _ := b.Object(call.Receiver()).(*types.Var)
	switch name := call.Name(); {
	case lexicon.Chore(name), lexicon.Prepares(name), lexicon.Reads(name), lexicon.MakesTool(name), lexicon.Validates(call.WrittenName()) && act.Kind == body.Works, lexicon.Bookkeeping(types.ExprString(call.Expr.Fun)):
		return errand, false
	case yields && (act.Kind != body.Changes || !canFail), !canFail && (!a.Owns(call.Obj) || receiver != nil && receiver.Kind() == types.LocalVar):
		return errand, false
	case act.Kind == body.Works && fillsIn(call), slices.ContainsFunc(a.In(b.Func), func(c *check.Check) bool { return c.Call == call }):
		return errand, false
	}
	return scope.Errand{Callee: types.ExprString(call.Expr.Fun), Text: a.Source(call.Expr), Changes: act.Kind == body.Changes, Line: a.line(call.Expr)},
		b.Mark(n).Grade == body.Unmarked && b.Refusal(flow.Walk{From: n}).Grade == body.Unmarked
}

// writtenBy spells a statement that stores an entry of a map or deletes one, or gives "". Under a constant key there is only a setting.
func writtenBy(b *body.Body, n *flow.Node) string {
	switch stmt := n.AST.(type) {
	case *ast.AssignStmt:
		if entry, ok := stmt.Lhs[0].(*ast.IndexExpr); ok && stmt.Tok == token.ASSIGN && b.Info().Types[entry.Index].Value == nil {
			return types.ExprString(stmt.Lhs[0]) + " ="
		}
	case *ast.ExprStmt:
		return types.ExprString(stmt.X)
	}
	return ""
}

// fillsIn reports whether a call is given an address to write to.
func fillsIn(call *graph.Call) bool {
	return slices.ContainsFunc(call.Expr.Args, func(arg ast.Expr) bool {
		address, ok := arg.(*ast.UnaryExpr)
		return ok && address.Op == token.AND
	})
}
