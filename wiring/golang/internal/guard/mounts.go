package guard

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang/internal/digest"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
	"github.com/org/verify-action/wiring/golang/internal/route"
)

// judgeMounts reports a second call of a function that registers routes, on a router that lacks a middleware of the first and has none of its own.
func (a *analysis) judgeMounts() {
	before := map[*graph.Call][]string{}
	for _, u := range a.uses {
		for _, call := range u.Mounts {
			if u.In.Live {
				before[call] = append(before[call], u.Name)
			}
		}
	}
	for _, u := range a.uses {
		for _, strict := range u.Mounts {
			if len(a.byWhat[u]) == 0 || lexicon.Throttles(u.Name) || len(strict.Targets) != 1 || !registersOwn(u, strict.Targets[0]) {
				continue
			}
			for _, lax := range strict.Targets[0].Callers {
				adds := slices.ContainsFunc(before[lax], func(name string) bool { return !slices.Contains(before[strict], name) })
				if lax.In.Live && !adds && !slices.Contains(before[lax], u.Name) && !a.reported[lax] {
					a.reported[lax] = true
					a.reportMount(u, lax)
				}
			}
		}
	}
}

// registersOwn reports whether a function registers a handler of its own choosing behind a middleware, and not just what it is given.
func registersOwn(u *route.Use, f *graph.Func) bool {
	return slices.ContainsFunc(u.Routes, func(r route.Route) bool { return r.At.In.Top() == f && r.Handler.Parent == nil })
}

func (a *analysis) reportMount(u *route.Use, lax *graph.Call) {
	text := types.ExprString(lax.Expr)
	a.report(wiring.Fault{
		Rule: evidence.GuardBypassed, Guard: u.Name, Declared: len(a.declaredBy(u)) > 0, Seam: lax.In.Top().Name, Key: "mount " + lax.FullName(), Hash: digest.Syntax(lax.Expr),
		Message: fmt.Sprintf("%s registers its routes a second time, without %s", text, u.Name),
		Remedy:  fmt.Sprintf("put %s before these routes too, or have an owner accept it", u.Name),
	}, lax.Expr, nil)
}
