package guard

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
	"github.com/org/verify-action/wiring/golang/internal/route"
)

// isShortcut reports whether a branch of a guard switches it off, and is no part
// of its rule: it tests a flag, or a part of the request against a constant.
func (a *analysis) isShortcut(b *body.Body, e body.Edge) bool {
	at := graph.Place{In: b.Func, Expr: e.Operand.Expr()}
	if e.Operand.Cond.Tag != nil {
		return false
	}
	if !a.FromRequest(at) || waivesCredential(b, at.Expr, e.Value) {
		return true
	}
	request, fixed, rule := false, false, false
	a.Trace(at, func(f *graph.Func, expr ast.Expr) {
		text, isText := f.Text(expr)
		request = request || body.IsRequest(f.Type(expr)) || body.IsInvocation(f.Type(expr))
		fixed, rule = fixed || isText, rule || isText && lexicon.Right(text)
		call := a.CallAt(expr)
		rule = rule || call != nil && len(call.Targets) > 0
	})
	return request && fixed && !rule
}

// judgeShortcuts reports the branches on which a guard allows before it has checked anything.
func (a *analysis) judgeShortcuts(f *graph.Func) {
	hooked := slices.ContainsFunc(a.applied[f], func(u *route.Use) bool { return u.Hook })
	if len(a.asked[f]) == 0 && !hooked || len(a.sitesOf(f)) == 0 {
		return
	}
	b := a.Body(f)
	for _, e := range b.Edges() {
		taken := onward(b, e, func(n *flow.Node) bool { return n.Cond != nil })
		always := len(taken.Returned) > 0 && !slices.ContainsFunc(taken.Order, func(n *flow.Node) bool { return n.Cond != nil || body.IsReturn(n) && !a.Grants(b, n, taken) })
		passed := slices.ContainsFunc(a.In(f), func(c *check.Check) bool {
			return slices.Contains(c.Refused.Decided, e.Operand) && !c.Refused.Reached[e.To()] && c.Call != nil
		})
		if always && !passed && a.isShortcut(b, e) && a.mayGoEitherWay(b, onward(b, e.Other(), nil)) {
			a.reportBypass(b, e, f.Name+" allows without checking", a.sitesOf(f))
		}
	}
	for _, ret := range f.Returns() {
		if len(ret.Results) != 1 || lexicon.RefusesWhenTrue(f.Short()) {
			continue
		}
		ways := body.Parts(ret.Results[0], token.LOR)
		for _, way := range ways {
			if len(ways) > 1 && waivesCredential(b, way, true) {
				a.reportWay(b, way, f.Name+" allows without checking", a.sitesOf(f))
			}
		}
	}
}

// mayGoEitherWay reports whether a guard still has something to decide on a walk.
func (a *analysis) mayGoEitherWay(b *body.Body, trace *flow.Trace) bool {
	grants, refuses := false, false
	for n, values := range trace.Returned {
		open := len(values) > 0 && !values[len(values)-1].Known() && b.Mark(n).Grade == body.Unmarked &&
			b.Refusal(flow.Walk{From: n}).Grade == body.Unmarked
		grants, refuses = grants || open || a.Grants(b, n, trace), refuses || !a.Grants(b, n, trace)
	}
	return grants && refuses
}
