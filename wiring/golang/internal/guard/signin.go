package guard

import (
	"go/ast"
	"slices"

	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// issues reports whether a statement gives the caller a cookie with a credential that its function has just made,
// or puts a user into the session.
func (a *analysis) issues(b *body.Body, n *flow.Node) (made bool) {
	if holder, key := keyedWrite(b, n); holder != nil {
		text, _ := b.Text(key)
		name := graph.TypeName(b.Type(holder))
		if name != nil && lexicon.KeepsSession(name.Name()) && lexicon.SignedIn(text) {
			return true
		}
	}
	if call := b.Act(n).Call; call != nil && lexicon.SetsCookie(call.Name()) {
		a.Trace(graph.Place{In: b.Func, Expr: call.Expr}, func(_ *graph.Func, expr ast.Expr) {
			source := a.CallAt(expr)
			made = made || source != nil && lexicon.MakesCredential(source.FullName())
		})
	}
	return made
}

// keyedWrite gives the object and the key of a statement like s.Values[key] = v or s.Set(key, v), or nil.
func keyedWrite(b *body.Body, n *flow.Node) (holder, key ast.Expr) {
	if assign, ok := n.AST.(*ast.AssignStmt); ok {
		if element, ok := assign.Lhs[0].(*ast.IndexExpr); ok {
			if values, ok := element.X.(*ast.SelectorExpr); ok {
				return values.X, element.Index
			}
		}
	}
	if call := b.Act(n).Call; call != nil && len(call.Expr.Args) > 1 && (call.Name() == "Set" || call.Name() == "Put") {
		return call.Receiver(), call.Expr.Args[len(call.Expr.Args)-2]
	}
	return nil, nil
}

// signInBeforeEffect names what signs the caller in between a check and its effect, or gives "". It stands
// for the site's effect, so that a change which moves the check below either of them puts the guard in doubt.
func (a *analysis) signInBeforeEffect(c *check.Check) string {
	effect := c.Effect()
	for _, n := range c.Protected() {
		if effect != nil && n.AST.Pos() <= effect.AST.Pos() && a.issues(c.In, n) {
			if call := c.In.Act(n).Call; call != nil {
				return call.FullName()
			}
			return oneLine(a.Source(n.AST))
		}
	}
	return ""
}

// signsInEarly reports whether a change has moved a denial below the statement that signs the caller in.
// In or behind a middleware that statement only renews a session, unless a password is asked for, and a refusal may take the cookie back.
func (a *analysis) signsInEarly(c *check.Check, n *flow.Node) bool {
	return c.Rank == lexicon.Strong && c.Fate == check.Gates && c.Mark.Grade == body.Denies && len(a.Forwarding(c.In.Func)) == 0 && a.issues(c.In, n) && a.sankBelow(c, n) &&
		(!a.screened(a.byWhat[c]) || c.Call != nil && a.asksAgain(c)) &&
		!slices.ContainsFunc(c.Branch(), func(undo *flow.Node) bool {
			return slices.ContainsFunc(a.CallsIn(undo.AST), func(call *graph.Call) bool { return lexicon.KeepsSession(call.Name()) })
		})
}
