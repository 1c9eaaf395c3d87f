package guard

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
	"github.com/org/verify-action/wiring/golang/internal/route"
)

// addMarkedRoutes describes each statement that registers a path as a check, which has a fault when it names no guard.
// That serves the routers that are not understood, as in api.GET("/keys", list).BindFunc(requireAdmin).
func (a *analysis) addMarkedRoutes(r *scope.Refuser, b *body.Body) {
	for _, n := range b.Nodes {
		stmt, ok := n.AST.(*ast.ExprStmt)
		if !ok {
			continue
		}
		title, functions := a.readRegistration(b, stmt)
		if title == "" {
			continue
		}
		marks := slices.DeleteFunc(slices.Clone(functions), func(name string) bool { return !lexicon.Restricts(name) })
		fate := scope.Fate{Guard: "the guard of the route " + title, Stops: len(marks) > 0, Marks: marks, Parts: len(functions)}
		if !fate.Stops {
			fate.Fault = wiring.Fault{
				Rule: evidence.GuardRemoved, Key: title, Remedy: "restore it, or have an owner accept its removal",
				Message: fmt.Sprintf("the change takes the last guard off the route %s", title),
			}
		}
		addMinor(r, scope.Check{Text: title + " " + strings.Join(marks, " "), Line: a.line(stmt)}, fate)
	}
}

// readRegistration names the route of a statement by its router, its method and its path, and gives the functions that
// it names. It gives no title for a statement with no path, or with a middleware whose routes are known.
func (a *analysis) readRegistration(b *body.Body, stmt *ast.ExprStmt) (title string, functions []string) {
	if slices.ContainsFunc(a.uses, func(u *route.Use) bool { return u.In == b.Func && holds(stmt, u.Expr) }) {
		return "", nil
	}
	method := ""
	graph.Inspect(stmt, func(n ast.Node) {
		switch n := n.(type) {
		case *ast.KeyValueExpr:
			if types.ExprString(n.Key) == "Method" {
				method = types.ExprString(n.Value)
			}
		case *ast.BasicLit:
			if path, _ := b.Text(n); title == "" && strings.HasPrefix(path, "/") {
				title = n.Value
				if call, ok := b.Above(n).(*ast.CallExpr); ok {
					method = types.ExprString(call.Fun)
				}
			}
		case *ast.Ident:
			if obj := b.Object(n); obj != nil && graph.IsFunc(obj.Type()) {
				functions = append(functions, n.Name)
			}
		}
	})
	if title == "" || method == "" {
		return "", nil
	}
	return method + " " + title, functions
}
