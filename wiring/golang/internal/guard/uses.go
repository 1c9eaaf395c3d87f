package guard

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang/internal/digest"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
	"github.com/org/verify-action/wiring/golang/internal/route"
)

// lateRoutes gives the routes that were meant to be behind a middleware and were
// registered before it. Public routes often are, on purpose.
func (a *analysis) lateRoutes(u *route.Use) []route.Route {
	if u.Panics || len(u.Routes) == 0 {
		return u.Missed
	}
	return slices.DeleteFunc(slices.Clone(u.Missed), func(r route.Route) bool {
		wanted := slices.ContainsFunc(a.declaredBy(u), func(d *declaration) bool {
			return a.leadsToEffect(d)[r.Handler] || slices.ContainsFunc(d.seams, func(seam *graph.Func) bool { return a.covers([]route.Route{r}, seam) })
		})
		edits := slices.Contains([]string{"DELETE", "PUT", "PATCH"}, strings.ToUpper(r.Call.Name()))
		guarded := len(a.In(r.Handler)) > 0 || slices.ContainsFunc(a.uses, func(other *route.Use) bool {
			return slices.ContainsFunc(other.Routes, func(covered route.Route) bool { return covered.At == r.At })
		})
		return !wanted && (!edits || guarded || lexicon.Open(types.ExprString(r.Call.Expr)))
	})
}

// judgeUse applies the rules to a place where a middleware is applied.
func (a *analysis) judgeUse(u *route.Use, sites []*site) {
	f := wiring.Fault{Key: u.In.Top().Name, Hash: digest.Syntax(u.Expr)}
	switch late := a.lateRoutes(u); {
	case a.Dead(u.In, u.Expr):
		a.reportDead(u.In, u.Expr, u.Name, sites)
	case u.Dropped:
		f.Rule, f.Called, f.Remedy = evidence.GuardUnwired, true, "serve the handler or the group that it gives, in place of the bare one"
		f.Message = fmt.Sprintf("%s is set up in %s, but the result is not used, so no request passes it", u.Name, u.In.Name)
		a.report(f, u.Expr, slices.Concat(sites, a.idleGates(u)))
	case len(late) > 0:
		f.Rule, f.Remedy = evidence.GuardLate, "add the middleware before the routes are registered"
		f.Message = fmt.Sprintf("%s is added after the route to %s, so it does not run for it", u.Name, some(handlerNames(late)))
		if u.Panics {
			f.Message = fmt.Sprintf("%s is added after the route to %s, which the router answers with a panic", u.Name, some(handlerNames(late)))
		}
		a.report(f, u.Expr, slices.Concat(sites, a.idleGates(u)))
	case !u.Hook:
		a.judgeSwitch(u, sites)
		a.judgeSkipper(u, sites)
		a.judgeUnwrapped(u, sites)
	}
}

// idleGates gives the sites inside a middleware that has no other use.
func (a *analysis) idleGates(u *route.Use) []*site {
	var sites []*site
	for _, s := range a.sites {
		if s.check != nil && slices.Contains(u.Gates, s.way.seam) && len(a.applied[s.way.seam]) == 1 {
			sites = append(sites, s)
		}
	}
	return sites
}

func some(names []string) string {
	if len(names) > 2 {
		return fmt.Sprintf("%s and %d others", names[0], len(names)-1)
	}
	return strings.Join(names, " and ")
}
