package guard

import (
	"slices"

	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
)

// runsEffect reports whether a statement calls a declared effect, itself or further down.
func (a *analysis) runsEffect(n *flow.Node, declared []*declaration) bool {
	return slices.ContainsFunc(declared, func(d *declaration) bool {
		return len(d.effect) > 0 && slices.ContainsFunc(a.CallsIn(n.AST), func(call *graph.Call) bool {
			return d.isEffect(a.Graph, call) || slices.ContainsFunc(call.Targets, func(f *graph.Func) bool { return a.leadsToEffect(d)[f] })
		})
	})
}

// leadsToEffect gives the functions from which a declared effect is reached with no check of its guard.
func (a *analysis) leadsToEffect(d *declaration) map[*graph.Func]bool {
	if d.leads == nil {
		d.leads = map[*graph.Func]bool{}
		for queue := a.effectCalls(d); len(queue) > 0; queue = queue[1:] {
			if f := queue[0].In; !d.leads[f] && !slices.Contains(a.carries[f], d) {
				d.leads[f], queue = true, append(queue, f.Callers...)
			}
		}
	}
	return d.leads
}

func (a *analysis) effectCalls(d *declaration) []*graph.Call {
	var calls []*graph.Call
	for _, f := range a.Funcs {
		for _, call := range f.Calls {
			if f.Live && len(d.effect) > 0 && d.isEffect(a.Graph, call) {
				calls = append(calls, call)
			}
		}
	}
	return calls
}
