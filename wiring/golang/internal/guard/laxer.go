package guard

import (
	"go/ast"
	"slices"

	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
	"github.com/org/verify-action/wiring/golang/internal/route"
)

// judgeLaxer reports a handler whose second route keeps some of the first one's
// middleware, adds none, and leaves off one that asks for a right.
func (a *analysis) judgeLaxer(fn *fence) {
	fronted := map[ast.Expr][]string{}
	for _, u := range a.uses {
		for _, r := range slices.Concat(u.Routes, a.lateRoutes(u)) {
			if u.In.Live {
				fronted[r.At.Expr] = append(fronted[r.At.Expr], u.Name)
			}
		}
	}
	for _, u := range a.uses {
		if len(a.byWhat[u]) == 0 || !a.asksRight(u) {
			continue
		}
		for _, strict := range u.Routes {
			if strict.Handler.Parent != nil || a.decidesItself(fn, strict.Handler) {
				continue
			}
			for _, ref := range strict.Handler.Users {
				kept := fronted[ref.Expr]
				adds := slices.ContainsFunc(kept, func(name string) bool { return !slices.Contains(fronted[strict.At.Expr], name) })
				if ref.In.Live && len(kept) > 0 && !adds && !slices.Contains(kept, u.Name) && !asksLess(graph.Place{In: ref.In, Expr: ref.Expr}, strict.At) {
					a.reportRoute(way{seam: strict.Handler}, u.Name, strict.Handler.Name, ref)
				}
			}
		}
	}
}

// asksRight reports whether a middleware, or a check in it, is named for what a caller may do.
func (a *analysis) asksRight(u *route.Use) bool {
	return lexicon.Right(u.Name) || slices.ContainsFunc(u.Gates, func(gate *graph.Func) bool {
		return slices.ContainsFunc(a.In(gate), func(c *check.Check) bool { return lexicon.Right(c.Name) })
	})
}

// decidesItself reports whether a handler, or what it calls, holds a check of its own.
func (a *analysis) decidesItself(fn *fence, handler *graph.Func) bool {
	return fn.holds(graph.Place{In: handler, Expr: &ast.Ident{NamePos: handler.Node.End()}})
}

// asksLess reports whether a registration is for less than another of the same handler:
// only for reading where the other is not, or for the caller's own record.
func asksLess(lax, strict graph.Place) bool {
	words := registration(lax)
	return slices.ContainsFunc(words, lexicon.Self) || lexicon.OnlyReads(words) && !lexicon.OnlyReads(registration(strict))
}

// registration gives the words of the methods and the texts in the chain of calls that registers a handler.
func registration(at graph.Place) (words lexicon.Words) {
	for n := at.In.Above(at.Expr); ; n = at.In.Above(n) {
		switch n := n.(type) {
		case *ast.SelectorExpr:
		case *ast.CallExpr:
			for _, part := range append([]ast.Expr{n.Fun}, n.Args...) {
				if text, ok := at.In.Text(part); ok {
					words = append(words, lexicon.Split(text)...)
				} else if method, ok := part.(*ast.SelectorExpr); ok && part == n.Fun {
					words = append(words, lexicon.Split(method.Sel.Name)...)
				}
			}
		default:
			return words
		}
	}
}
