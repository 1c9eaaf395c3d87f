package guard

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
	"github.com/org/verify-action/wiring/golang/internal/route"
)

// addMarks lists what a function hands on under a guard's name and has no site, and the texts and functions beside that.
// It serves the routers that are not understood, as in api.GET("/keys", list).BindFunc(requireAdmin).
func (a *analysis) addMarks(r *scope.Refuser, b *body.Body) {
	var marked []ast.Node
	graph.Inspect(b.Body, func(n ast.Node) {
		if name := a.markAt(b, n); name != "" && !slices.ContainsFunc(marked, func(outer ast.Node) bool { return holds(outer, n) }) {
			marked = append(marked, n)
			if !slices.ContainsFunc(a.uses, func(u *route.Use) bool { return len(a.byWhat[u]) > 0 && (holds(n, u.Expr) || holds(u.Expr, n)) }) {
				r.Marks = append(r.Marks, scope.Mark{Name: name, Text: a.Source(n), On: cmp.Or(routeAround(b, n), "what "+b.Name+" sets up"), Handlers: handlersBeside(b, n), Line: a.line(n)})
			}
		}
	})
	graph.Inspect(b.Body, func(n ast.Node) {
		if slices.ContainsFunc(marked, func(mark ast.Node) bool { return holds(mark, n) }) {
			return
		}
		switch n := n.(type) {
		case *ast.BasicLit:
			r.Setting = append(r.Setting, n.Value)
		case *ast.Ident:
			if obj := b.Object(n); obj != nil && graph.IsFunc(obj.Type()) && !wrapsAny(b, n, marked) {
				r.Setting = append(r.Setting, n.Name)
			}
		}
	})
}

// markAt names the guard that a piece of syntax hands on, or gives "": a function, or a route's option.
func (a *analysis) markAt(b *body.Body, n ast.Node) string {
	if option, ok := n.(*ast.KeyValueExpr); ok && spelling.Demands(types.ExprString(option.Key)) && routeAround(b, n) != "" && !b.Info().Types[option.Value].IsNil() {
		return types.ExprString(option.Key)
	}
	expr, ok := n.(ast.Expr)
	if !ok || b.Info().Types[expr].IsType() || b.Info().Types[expr].Type == nil {
		return ""
	} else if !graph.IsFunc(b.Type(expr)) {
		return a.bundleAt(b, expr)
	}
	switch above := b.Above(n).(type) {
	case *ast.CallExpr:
		if above.Fun == expr {
			return ""
		}
	case *ast.CompositeLit, *ast.KeyValueExpr:
	default:
		return ""
	}
	if call, ok := expr.(*ast.CallExpr); ok {
		expr = call.Fun
	}
	if name := types.ExprString(expr); spelling.NamesGuard(lexicon.Unqualified(name)) || isCheckByName(b, expr) {
		return name
	}
	return ""
}

// bundleAt names the function that puts guards together in a value which a route is given, or gives "".
func (a *analysis) bundleAt(b *body.Body, expr ast.Expr) string {
	call := a.CallAt(expr)
	if _, given := b.Above(expr).(*ast.CallExpr); !given || call == nil || len(call.Targets) != 1 || routeAround(b, expr) == "" {
		return ""
	}
	if slices.ContainsFunc(call.Targets[0].Calls, func(inner *graph.Call) bool { return spelling.NamesGuard(inner.Name()) }) {
		return types.ExprString(call.Expr.Fun)
	}
	return ""
}

// isCheckByName reports whether an argument is a function that is named for judging, and gives nothing but an error.
func isCheckByName(b *body.Body, arg ast.Expr) bool {
	f, ok := b.Object(arg).(*types.Func)
	if _, given := b.Above(arg).(*ast.CallExpr); !ok || !given || arg == b.Above(arg).(*ast.CallExpr).Fun {
		return false
	}
	results := f.Signature().Results()
	return results.Len() == 1 && body.IsError(results.At(0).Type()) && lexicon.Judges(f.Name())
}

// wrapsAny reports whether a name is that of a call which is given one of some marks.
func wrapsAny(b *body.Body, name *ast.Ident, marks []ast.Node) bool {
	var callee ast.Node = name
	if selector, ok := b.Above(name).(*ast.SelectorExpr); ok {
		callee = selector
	}
	call, ok := b.Above(callee).(*ast.CallExpr)
	return ok && call.Fun == callee && slices.ContainsFunc(marks, func(mark ast.Node) bool { return call.Lparen < mark.Pos() && mark.End() <= call.End() })
}

// routeAround names the route whose path is the first in a node's statement, or gives "".
func routeAround(b *body.Body, n ast.Node) (title string) {
	if at := b.NodeOf(n); at != nil {
		graph.Inspect(at.AST, func(part ast.Node) {
			if literal, ok := part.(*ast.BasicLit); ok && title == "" && strings.HasPrefix(literal.Value[1:], "/") {
				title = "the route " + literal.Value
			}
		})
	}
	return title
}

// handlersBeside names the functions that the statement of a route's mark hands on last, in a call with a path or with that mark.
func handlersBeside(b *body.Body, mark ast.Node) (names []string) {
	if at := b.NodeOf(mark); at != nil {
		graph.Inspect(at.AST, func(n ast.Node) {
			call, ok := n.(*ast.CallExpr)
			if !ok || len(call.Args) < 2 {
				return
			}
			last := call.Args[len(call.Args)-1]
			if path, _ := b.Text(call.Args[0]); (strings.HasPrefix(path, "/") || call == b.Above(mark) && routeAround(b, call) != "") && last != mark && b.Object(last) != nil && graph.IsFunc(b.Type(last)) {
				names = append(names, b.Object(last).Name())
			}
		})
	}
	return names
}
