package guard

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/logic"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// truth spells whether an expression is true or, if it can be nil, whether it is not.
func (l *lowering) truth(expr ast.Expr) *logic.Cond {
	expr = ast.Unparen(expr)
	switch e := expr.(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return logic.Negate(l.truth(e.X))
		}
	case *ast.BinaryExpr:
		switch e.Op {
		case token.LAND:
			return &logic.Cond{Op: logic.And, X: l.truth(e.X), Y: l.truth(e.Y)}
		case token.LOR:
			return &logic.Cond{Op: logic.Or, X: l.truth(e.X), Y: l.truth(e.Y)}
		case token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ:
			return l.comparison(e, e.X, e.Op, e.Y)
		}
	case *ast.CallExpr:
		// An error of one kind is an error.
		if call := l.CallAt(e); call != nil && call.FullName() == "errors.Is" && l.isOwnVariable(e.Args[0]) {
			return &logic.Cond{Op: logic.And, X: l.truth(e.Args[0]), Y: l.test(e)}
		}
	case *ast.Ident:
		if _, constant := l.b.Object(e).(*types.Const); e.Name == "nil" || constant && body.IsBool(l.b.Type(e)) && l.Fixed(l.b.Func, e).Known() {
			return logic.Constant(l.Fixed(l.b.Func, e).Is(true))
		}
	}
	test := l.test(expr)
	test.Failure = body.IsError(l.b.Type(expr))
	switch {
	case l.isOwnVariable(expr):
		test.Var = l.b.Object(expr)
	case test.Failure && l.makesError(expr):
		test.Op = logic.True
	case test.Failure:
		test.Text += " fails"
	}
	if !test.Failure && !body.IsBool(l.b.Type(expr)) {
		// A field such as "locked" says more by being set than that there is a value.
		if !strings.HasSuffix(test.Text, "ed") {
			test.Subject = test.Text
		}
		test.Text += " != nil"
	}
	return test
}

func (l *lowering) comparison(whole, left ast.Expr, op token.Token, right ast.Expr) *logic.Cond {
	other := l.text(right)
	if equality := op == token.EQL || op == token.NEQ; equality && (other == "nil" || other == "true" || other == "false") {
		if (op == token.EQL) == (other == "true") {
			return l.truth(left)
		}
		return logic.Negate(l.truth(left))
	}
	test := l.test(whole)
	if l.isVerdict(left) {
		test.Guard = true
	}
	if measure, ok := left.(*ast.CallExpr); ok && l.text(measure.Fun) == "len" && len(measure.Args) == 1 && other == "0" {
		test.Subject = l.text(measure.Args[0])
	} else if other == `""` || other == "0" {
		test.Subject = l.text(left)
	}
	return logic.Comparison(test, l.text(left), op.String(), other)
}

// test spells an expression as a truth with no parts.
func (l *lowering) test(expr ast.Expr) *logic.Cond {
	test := &logic.Cond{Text: l.text(expr), Calls: l.calls(expr), Guard: l.isVerdict(expr)}
	graph.Inspect(expr, func(n ast.Node) {
		if id, ok := n.(*ast.Ident); ok && l.b.Object(id) != nil {
			test.Uses = append(test.Uses, l.b.Object(id))
		}
	})
	test.Meant = lexicon.Right(test.Text) || lexicon.OpenRoute(test.Text) || slices.ContainsFunc(l.b.Edges(), func(e body.Edge) bool {
		return e.Operand.Expr() == expr && (opensPublicPath(l.b, e) || l.sparesReads(l.b, e))
	})
	return test
}

// isVerdict reports whether an expression is the call of a guard that has a site, or that surely is one.
func (l *lowering) isVerdict(expr ast.Expr) bool {
	return slices.ContainsFunc(l.In(l.b.Func), func(c *check.Check) bool {
		return c.Call != nil && c.Call.Expr == expr && (len(l.byWhat[c]) > 0 || isStrong(c))
	})
}

// isOwnVariable reports whether an expression is a variable of the function whose address is not taken, and that no function within it sets.
func (l *lowering) isOwnVariable(expr ast.Expr) bool {
	v, ok := l.b.Object(expr).(*types.Var)
	if _, name := expr.(*ast.Ident); !ok || !name || v.Pos() < l.b.Node.Pos() || v.Pos() > l.b.Node.End() {
		return false
	}
	escapes := false
	ast.Inspect(l.b.Body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.DeferStmt:
			return false
		case *ast.UnaryExpr:
			escapes = escapes || n.Op == token.AND && l.b.Object(n.X) == v
		case *ast.AssignStmt:
			escapes = escapes || l.b.NodeOf(n) != nil && slices.ContainsFunc(l.b.Lits, func(lit *graph.Func) bool { return holds(lit.Node, n) }) &&
				slices.ContainsFunc(n.Lhs, func(e ast.Expr) bool { return l.b.Object(e) == v })
		}
		return !escapes
	})
	return !escapes
}

// makesError reports whether an expression is an error that is surely there: a new one, or one of a package's.
func (l *lowering) makesError(expr ast.Expr) bool {
	if call := l.CallAt(expr); call != nil {
		return !l.isVerdict(expr) && !l.Replies(call) && (l.MarkIn(l.b.Func, expr).Grade > body.Unmarked || lexicon.Failure(l.text(call.Expr.Fun)) || call.FullName() == "fmt.Errorf")
	}
	v, variable := l.b.Object(expr).(*types.Var)
	return !variable || v.Kind() == types.PackageVar
}
