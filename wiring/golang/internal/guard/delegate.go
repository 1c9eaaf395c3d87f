package guard

import (
	"slices"

	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
)

// delegators names the handlers that leave a check to a seam which they call, and do
// nothing without its guard. Only a guard in doubt has them: it may have been extracted,
// with its work, into a function that has a handler's form and so is a seam itself, or into a wrapper of that work.
func (a *analysis) delegators(s site, seam *graph.Func) []string {
	if !a.Known(s.Guard) {
		return nil
	}
	names := a.leavingAllTo(seam, s.Guard)
	if !a.wrapsWork(seam) {
		return names
	}
	for _, h := range a.up(seam) {
		for _, w := range a.ways(h.In) {
			names = append(append(names, w.seam.Name), a.leavingAllTo(w.seam, s.Guard)...)
		}
	}
	return names
}

// leavingAllTo names the seams that call another, and do nothing before that without a guard.
func (a *analysis) leavingAllTo(seam *graph.Func, guard string) []string {
	var names []string
	for _, call := range seam.Callers {
		if !call.Dynamic && call.In.Live && (a.isSeam(call.In) || a.standsIn(call.In)) && !a.worksWithout(call.In, seam, guard) {
			names = append(names, call.In.Name)
		}
	}
	return names
}

// worksWithout reports whether f changes something, answers or calls a further seam
// before it has called this seam or asked the guard.
func (a *analysis) worksWithout(f, seam *graph.Func, guard string) bool {
	b := a.Body(f)
	calls := func(n *flow.Node, is func(*graph.Func) bool) bool {
		return slices.ContainsFunc(a.CallsIn(n.AST), func(call *graph.Call) bool { return slices.ContainsFunc(call.Targets, is) })
	}
	guarded := func(n *flow.Node) bool {
		return n.AST != nil && (slices.ContainsFunc(a.In(f), func(c *check.Check) bool { return c.Name == guard && c.Node == n }) ||
			calls(n, func(callee *graph.Func) bool {
				return callee == seam || slices.ContainsFunc(a.In(callee), func(c *check.Check) bool { return c.Name == guard })
			}))
	}
	return slices.ContainsFunc(b.Follow(flow.Walk{From: b.Entry, Stop: guarded}).Order, func(n *flow.Node) bool {
		kind := b.Act(n).Kind
		return !guarded(n) && b.Mark(n).Grade == body.Unmarked && (kind == body.Replies || kind >= body.Changes || calls(n, a.isSeam))
	})
}
