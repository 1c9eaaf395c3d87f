package guard

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang/internal/digest"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/route"
)

// This file finds where what a middleware wraps is also served without it.

// judgeUnwrapped reports the branches on which a middleware gives back the very handler that it was given.
func (a *analysis) judgeUnwrapped(u *route.Use, sites []*site) {
	for _, gate := range u.Gates {
		maker := gate.Parent
		if maker == nil || maker.Body == nil {
			continue
		}
		b := a.Body(maker)
		givesBare := func(n *flow.Node) bool {
			ret, ok := n.AST.(*ast.ReturnStmt)
			if !ok || len(ret.Results) == 0 {
				return false
			}
			v := a.VarAt(graph.Place{In: maker, Expr: ret.Results[0]})
			return v != nil && v.Of == maker && len(v.Defs) == 0
		}
		for _, e := range forks(b, b.NodeOf(gate.Node)) {
			if slices.ContainsFunc(onward(b, e, nil).Order, givesBare) {
				a.reportBypass(b, e, u.Name+" leaves its handler unguarded", sites)
			}
		}
	}
}

// judgeBareRouters reports a router that is wrapped in a middleware at one place, and served with none at another.
func (a *analysis) judgeBareRouters() {
	for _, u := range a.uses {
		if u.Next == nil || len(a.byWhat[u]) == 0 || len(u.Routes) < 2 || blind(u.Name) || a.mayBeOff(u.Name) || a.isRepeated(u) {
			continue
		}
		for _, twin := range a.twinsOf(graph.Place{In: u.In, Expr: u.Next}) {
			if serve := a.servedAt(twin, true); serve != nil && twin.In.Live && !a.reported[serve] {
				a.reported[serve] = true
				a.report(wiring.Fault{
					Rule: evidence.GuardBypassed, Guard: u.Name, Declared: len(a.declaredBy(u)) > 0, Seam: twin.In.Top().Name,
					Key: "bare " + types.ExprString(serve.Expr), Hash: digest.Syntax(serve.Expr),
					Message: fmt.Sprintf("%s serves %s without %s, which guards it elsewhere", serve.WrittenName(), types.ExprString(twin.Expr), u.Name),
					Remedy:  fmt.Sprintf("put %s before it here too, or have an owner accept it", u.Name),
				}, serve.Expr, nil)
			}
		}
	}
}

// isRepeated reports whether a middleware is applied once more, around the whole of a use of it.
func (a *analysis) isRepeated(u *route.Use) bool {
	return slices.ContainsFunc(a.uses, func(outer *route.Use) bool {
		return outer.Name == u.Name && len(outer.Routes) > len(u.Routes) && slices.ContainsFunc(outer.Routes, func(r route.Route) bool { return r.At == u.Routes[0].At })
	})
}

// twinsOf gives the other expressions for a handler: the uses of its local variable, or the calls of the function that makes it from nothing.
func (a *analysis) twinsOf(handler graph.Place) []graph.Place {
	var twins []graph.Place
	if call := a.CallAt(handler.Expr); call != nil && len(call.Targets) == 1 && len(call.Expr.Args) == 0 {
		for _, other := range call.Targets[0].Callers {
			twins = append(twins, graph.Place{In: other.In, Expr: other.Expr})
		}
	} else if v, ok := handler.In.Object(handler.Expr).(*types.Var); ok && v.Kind() == types.LocalVar && len(a.Var(v).Defs) == 1 {
		twins = slices.Clone(a.Var(v).Uses)
	}
	return slices.DeleteFunc(twins, func(twin graph.Place) bool { return twin == handler })
}

// servedAt gives the call that serves a handler, where only net/http stands between the two and the path is not a public one. It may be nil.
func (a *analysis) servedAt(at graph.Place, follow bool) *graph.Call {
	switch above := at.In.Above(at.Expr).(type) {
	case *ast.SelectorExpr:
		if call, ok := at.In.Above(above).(*ast.CallExpr); ok && above.Sel.Name == "ServeHTTP" && at.In.Parent != nil && len(a.In(at.In)) == 0 &&
			a.servedAt(graph.Place{In: at.In.Parent, Expr: at.In.Node.(ast.Expr)}, false) != nil {
			return a.CallAt(call)
		}
	case *ast.CallExpr:
		switch call := a.CallAt(above); {
		case call == nil || call.PkgPath() != "net/http" || isForAnybody(types.ExprString(above.Args[0])) || a.mayBeWrapped(call):
		case strings.HasPrefix(call.Name(), "Handle") && call.Receiver() != nil || call.Name() == "Handle" || strings.Contains(call.Name(), "Serve"):
			return call
		default:
			return a.servedAt(graph.Place{In: at.In, Expr: above}, follow)
		}
	case *ast.AssignStmt:
		v := a.VarAt(graph.Place{In: at.In, Expr: above.Lhs[0]})
		if !follow || v == nil || slices.ContainsFunc(v.Defs, a.rewraps(v)) {
			return nil
		}
		for _, use := range v.Uses {
			if call := a.servedAt(use, false); call != nil {
				return call
			}
		}
	}
	return nil
}

func isForAnybody(pattern string) bool {
	return spelling.PublicPath(pattern) || strings.HasPrefix(pattern, `"OPTIONS `)
}

// mayBeWrapped reports whether the router on which a call registers is itself handed to other code than a server.
func (a *analysis) mayBeWrapped(registration *graph.Call) bool {
	router := a.VarAt(graph.Place{In: registration.In, Expr: registration.Receiver()})
	return router != nil && slices.ContainsFunc(router.Uses, func(use graph.Place) bool {
		given, ok := use.In.Above(use.Expr).(*ast.CallExpr)
		return ok && (a.CallAt(given) == nil || !strings.Contains(a.CallAt(given).Name(), "Serve"))
	})
}

// rewraps gives a test for a value of a variable that is made from its earlier one.
func (a *analysis) rewraps(v *graph.Var) func(graph.Def) bool {
	return func(def graph.Def) bool {
		return def.Expr != nil && slices.ContainsFunc(v.Uses, func(use graph.Place) bool { return holds(def.Expr, use.Expr) })
	}
}
