package check

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// trustsToken reports whether a call gives a token even when it refuses it, and the token's own Valid flag goes unread.
// Only the error can then tell a forged token from a good one: a test for nil cannot.
func (d *Finder) trustsToken(c *Check) bool {
	assign, ok := c.In.Above(c.Expr).(*ast.AssignStmt)
	if !ok || len(assign.Lhs) != 2 || !d.givesRefusedToken(c.Call, map[*graph.Func]bool{}) {
		return false
	}
	token, ok := c.In.Object(assign.Lhs[0]).(*types.Var)
	return ok && d.staysUnvetted(token)
}

// believesRefusedToken reports whether a parser's error only words another refusal, and the function can succeed in spite of it.
func (d *Finder) believesRefusedToken(c *Check) bool {
	words := func(id *ast.Ident) bool { return c.In.NodeOf(id) != nil && body.IsReturn(c.In.NodeOf(id)) }
	return slices.ContainsFunc(c.Refused.Reads, words) && d.trustsToken(c) &&
		!slices.ContainsFunc(c.Refused.Reads, func(id *ast.Ident) bool { return !words(id) && !d.inert(c, id) }) &&
		slices.ContainsFunc(c.Refused.Order, func(n *flow.Node) bool { return d.Grants(c.In, n, c.Refused) })
}

// onlyDecodes reports whether a parser's error is dropped, and its token's Valid flag goes unread.
func (d *Finder) onlyDecodes(call *graph.Call) bool {
	assign, ok := call.In.Above(call.Expr).(*ast.AssignStmt)
	if !ok || len(assign.Lhs) != 2 || !body.IsBlank(assign.Lhs[1]) {
		return false
	}
	token, named := call.In.Object(assign.Lhs[0]).(*types.Var)
	return !named || d.staysUnvetted(token)
}

// staysUnvetted reports whether a local variable holds a token whose Valid flag nothing reads.
func (d *Finder) staysUnvetted(token *types.Var) bool {
	return token.Kind() == types.LocalVar && d.leavesUnvetted(token, map[*types.Var]bool{})
}

// ParsersIn gives a function's calls of a JWT parser that verifies.
func (d *Finder) ParsersIn(f *graph.Func) []*graph.Call {
	return slices.DeleteFunc(slices.Clone(f.Calls), func(call *graph.Call) bool { return !lexicon.ParsesToken(call.FullName()) })
}

// assumeToken makes a token that is given either way part of both walks.
func (v Verdict) assumeToken(call ast.Expr) {
	v.Refusing[call][0], v.Allowing[call][0] = flow.Nil().Other(), flow.Nil().Other()
}

// givesRefusedToken reports whether a call is a JWT parser's, or passes on both results of one.
func (d *Finder) givesRefusedToken(call *graph.Call, seen map[*graph.Func]bool) bool {
	if len(call.Targets) != 1 {
		return lexicon.ParsesToken(call.FullName())
	}
	f := call.Targets[0]
	if seen[f] {
		return false
	}
	seen[f] = true
	return slices.ContainsFunc(f.Returns(), func(ret *ast.ReturnStmt) bool {
		return len(ret.Results) == 1 && d.CallAt(ret.Results[0]) != nil && d.givesRefusedToken(d.CallAt(ret.Results[0]), seen)
	})
}

// leavesUnvetted reports whether a token is only compared and asked for its other fields, here and where it is passed.
func (d *Finder) leavesUnvetted(token *types.Var, seen map[*types.Var]bool) bool {
	if seen[token] {
		return true
	}
	seen[token] = true
	return !slices.ContainsFunc(d.Var(token).Uses, func(use graph.Place) bool {
		switch above := use.In.Above(use.Expr).(type) {
		case *ast.BinaryExpr:
			return false
		case *ast.SelectorExpr:
			return above.Sel.Name == "Valid"
		case *ast.AssignStmt:
			return !slices.Contains(above.Lhs, use.Expr)
		case *ast.CallExpr:
			call, i := d.CallAt(above), slices.Index(above.Args, use.Expr)
			if call != nil && len(call.Targets) == 1 && !call.Sig().Variadic() && i >= 0 && i < call.Targets[0].Sig.Params().Len() {
				return !d.leavesUnvetted(call.Targets[0].Sig.Params().At(i), seen)
			}
		}
		return true
	})
}
