package guard

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
	"github.com/org/verify-action/wiring/golang/internal/route"
)

// judgeLaxer reports a handler whose second route keeps some of the first one's
// middleware, adds none but a sign-in, and leaves off one that asks for a right, or the only one that asks who calls.
func (a *analysis) judgeLaxer() {
	fronted := map[ast.Expr][]string{}
	for _, u := range a.uses {
		for _, r := range slices.Concat(u.Routes, a.lateRoutes(u)) {
			if u.In.Live {
				fronted[r.At.Expr] = append(fronted[r.At.Expr], u.Name)
			}
		}
	}
	for _, u := range a.uses {
		if len(a.byWhat[u]) == 0 {
			continue
		}
		asksRight := a.asksRight(u)
		for _, strict := range u.Routes {
			if strict.Handler.Parent != nil {
				continue
			}
			for _, ref := range strict.Handler.Users {
				kept := fronted[ref.Expr]
				adds := slices.ContainsFunc(kept, func(name string) bool {
					return !slices.Contains(fronted[strict.At.Expr], name) && !onlySignsIn(name)
				})
				matters := asksRight || a.Changes(strict.Handler) && !blind(u.Name) && !slices.ContainsFunc(kept, func(name string) bool { return !blind(name) && !a.mayBeOff(name) })
				if ref.In.Live && len(kept) > 0 && matters && !adds && !slices.Contains(kept, u.Name) &&
					repeats(route.RegistrationOf(graph.Place{In: ref.In, Expr: ref.Expr}), route.RegistrationOf(strict.At), a.Changes(strict.Handler), a.showsAnyone(strict.Handler)) {
					a.reportRoute(way{seam: strict.Handler}, u.Name, strict.Handler.Name, ref)
				}
			}
		}
	}
}

// mayBeOff reports whether a setting leaves a middleware off.
func (a *analysis) mayBeOff(middleware string) bool {
	return slices.ContainsFunc(a.faults, func(f wiring.Fault) bool {
		return f.Rule == evidence.GuardBypassed && f.Guard == middleware && !f.OnRequest
	})
}

// blind reports whether a middleware is named for refusing without regard to who calls.
func blind(middleware string) bool {
	return lexicon.Forgery(middleware) || lexicon.Throttles(middleware)
}

// onlySignsIn reports whether a middleware is named for nothing but asking who calls.
func onlySignsIn(middleware string) bool {
	name := lexicon.Unqualified(middleware)
	return lexicon.Authentication(name) && len(lexicon.Split(name)) == 1
}

// asksRight reports whether a middleware, or a check in it, is named for what a caller may do.
func (a *analysis) asksRight(u *route.Use) bool {
	return lexicon.Right(u.Name) || lexicon.Demands(u.Name) && !lexicon.Identity(lexicon.Unqualified(u.Name)) || slices.ContainsFunc(u.Gates, func(gate *graph.Func) bool {
		return slices.ContainsFunc(a.In(gate), func(c *check.Check) bool { return lexicon.Right(c.Name) })
	})
}

// showsAnyone reports whether a handler has something to show, and gives the same to whoever asks.
func (a *analysis) showsAnyone(handler *graph.Func) bool {
	return !looksAtCaller(handler) && (slices.ContainsFunc(handler.Globals, func(obj types.Object) bool {
		_, data := obj.(*types.Var)
		return data && a.Owns(obj)
	}) || slices.ContainsFunc(handler.Calls, func(call *graph.Call) bool {
		return a.Owns(call.Obj) && call.Sig() != nil && call.Sig().Results().Len() > 0 && !a.Replies(call)
	}))
}

// looksAtCaller reports whether a handler names who calls, or what they may do.
func looksAtCaller(handler *graph.Func) (found bool) {
	graph.Inspect(handler.Body, func(n ast.Node) {
		id, ok := n.(*ast.Ident)
		if !ok {
			return
		}
		switch obj := handler.Object(id).(type) {
		case *types.Func:
			given := obj.Signature().Params().Len() > 0 || obj.Signature().Recv() != nil
			found = found || given && (lexicon.Identity(id.Name) || lexicon.Right(id.Name))
		case *types.Var:
			found = found || lexicon.Identity(id.Name) || lexicon.Right(id.Name) && !obj.IsField()
		}
	})
	return found
}

// repeats reports whether a registration offers what a stricter one does: about the same records, and neither for
// reading alone nor for the caller's own. On another router a handler that changes nothing may well show less,
// unless it is blind to who asks.
func repeats(lax, strict route.Registration, changes, blind bool) bool {
	return lax.Router != nil && (lax.Router == strict.Router || blind && !slices.ContainsFunc(lax.Words, lexicon.Open) || changes && !lexicon.OnlyReads(lax.Words)) && lax.Params == strict.Params &&
		!slices.ContainsFunc(lax.Words, lexicon.Self) && (!lexicon.OnlyReads(lax.Words) || lexicon.OnlyReads(strict.Words))
}
