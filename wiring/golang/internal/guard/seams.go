package guard

import (
	"slices"

	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// hop is one step from a function to the next: a call, or a literal in it.
type hop struct {
	graph.Place
	call *graph.Call
}

// way leads from a seam down to a function.
type way struct {
	seam *graph.Func
	hops []hop
	// dead is a hop that no run takes, where every way has one.
	dead *hop
}

func (w way) from(h hop) way {
	w.seam, w.hops = h.In, append([]hop{h}, w.hops...)
	return w
}

func (w way) passes(f *graph.Func) bool {
	return slices.ContainsFunc(w.hops, func(h hop) bool { return h.In == f })
}

// up gives the hops by which production code gets into a function. A callback
// belongs to the function that writes it, whoever ends up calling it.
func (a *analysis) up(f *graph.Func) []hop {
	hops, known := a.hopsInto[f]
	if !known {
		hops = a.findHops(f)
		a.hopsInto[f] = hops
	}
	return hops
}

func (a *analysis) findHops(f *graph.Func) []hop {
	var hops []hop
	for _, call := range f.Callers {
		if _, forwards := a.Forwards(call); call.In.Live && (!forwards || !call.Dynamic || a.onlyDecorates(call.In)) {
			hops = append(hops, hop{graph.Place{In: call.In, Expr: call.Expr}, call})
		}
	}
	callback := f.Parent != nil && f.Parent.Body != nil && len(f.Users) == 1 && f.Name != f.Parent.Name && !body.Dispatches(f)
	// One that takes arguments outside a request is a subscriber, and a seam itself. So is one that a library asks about each request.
	hook := callback && len(hops) == 0 && f.Sig.Params().Len() == 1 && body.SeesRequest(f.Sig) && !body.SeesRequest(f.Parent.Sig)
	if callback && !hook && (a.served[f.Parent] || len(hops) == 0 && f.Sig.Params().Len() == 0) {
		return []hop{{Place: graph.Place{In: f.Parent, Expr: f.Users[0].Expr}}}
	}
	return hops
}

// isSeam reports whether the search for a seam ends at f.
func (a *analysis) isSeam(f *graph.Func) bool {
	seam, known := a.seams[f]
	if !known {
		if body.Dispatches(f) {
			seam = len(a.asked[f]) == 0
		} else {
			seam = a.forwardsOnly(f) && !a.onlyDecorates(f)
		}
		a.seams[f] = seam
	}
	return seam
}

// forwardsOnly reports whether f is a middleware's per-request function.
func (a *analysis) forwardsOnly(f *graph.Func) bool {
	return f.Sig != nil && len(a.Forwarding(f)) > 0 && (f.Parent != nil || len(f.Callers) == 0 || f.Callers[0].Dynamic)
}

// wrapsWork reports whether f hands on something other than a request, as a wrapper of a tool or of a service's method does.
func (a *analysis) wrapsWork(f *graph.Func) bool {
	return a.forwardsOnly(f) && !body.Dispatches(f) && !body.IsHandler(f.Sig)
}

// onlyDecorates reports whether f is a method that wraps work and checks nothing, as one that logs does.
func (a *analysis) onlyDecorates(f *graph.Func) bool {
	return f.Obj != nil && a.wrapsWork(f) && len(a.In(f)) == 0
}

// markServed finds the functions that run on behalf of a seam.
func (a *analysis) markServed() {
	var queue []*graph.Func
	mark := func(f *graph.Func) {
		if !a.served[f] {
			a.served[f], queue = true, append(queue, f)
		}
	}
	for _, f := range a.Funcs {
		if f.Live && a.isSeam(f) {
			mark(f)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, lit := range queue[0].Lits {
			mark(lit)
		}
		for _, call := range queue[0].Calls {
			for _, target := range call.Targets {
				mark(target)
			}
		}
	}
}

// standsIn reports whether f is the seam of code that no handler reaches: an
// exported function, one that is named for its work, or the last before main.
func (a *analysis) standsIn(f *graph.Func) bool {
	hops := a.up(f)
	if len(hops) == 0 || a.served[f] || a.isGuard(f) {
		return len(hops) == 0
	}
	return f.Exported() || f.Obj != nil && lexicon.Works(f.Obj.Name()) ||
		!slices.ContainsFunc(hops, func(h hop) bool { return !h.In.IsMain() })
}

func (a *analysis) isGuard(f *graph.Func) bool {
	return len(a.asked[f]) > 0 || check.Named(f) == lexicon.Strong
}

// ways gives the shortest way from each seam that reaches f.
func (a *analysis) ways(f *graph.Func) []way {
	found, done := a.waysTo[f]
	if !done {
		found = a.climb(f, func(g *graph.Func) bool { return a.isSeam(g) || a.standsIn(g) })
		a.waysTo[f] = found
	}
	return found
}

// climb goes up from f to the functions at which stop holds. Dead calls are
// taken only after all others.
func (a *analysis) climb(f *graph.Func, stop func(*graph.Func) bool) []way {
	var found, postponed []way
	seen := map[*graph.Func]bool{}
	for queue := []way{{seam: f}}; len(queue)+len(postponed) > 0; queue = queue[1:] {
		if len(queue) == 0 {
			queue, postponed = postponed, nil
		}
		w := queue[0]
		if seen[w.seam] {
			continue
		}
		seen[w.seam] = true
		if stop(w.seam) {
			found = append(found, w)
			continue
		}
		for _, h := range a.up(w.seam) {
			if next := w.from(h); w.dead == nil && a.Dead(h.In, h.Expr) {
				next.dead = &h
				postponed = append(postponed, next)
			} else if !seen[h.In] {
				queue = append(queue, next)
			}
		}
	}
	return found
}

// reach gives all that a declared seam leads to: by calls, by the handlers that
// it registers, and by the routers that it hands requests to.
func (a *analysis) reach(seam *graph.Func) map[*graph.Func]bool {
	seen := a.reaches[seam]
	if seen != nil {
		return seen
	}
	seen = map[*graph.Func]bool{}
	for queue := []*graph.Func{seam}; len(queue) > 0; queue = queue[1:] {
		f := queue[0]
		if seen[f] {
			continue
		}
		seen[f], queue = true, append(queue, f.Lits...)
		for _, call := range f.Calls {
			if _, forwards := a.Forwards(call); !forwards || f.Top() == seam {
				queue = append(queue, call.Targets...)
			}
		}
		for _, ref := range f.Refs {
			queue = append(queue, ref.To)
		}
		if f == seam {
			for _, next := range a.routes.After(f) {
				queue = append(queue, next.Handler)
				if next.Call != nil {
					seen[next.Call.In] = true
				}
			}
		}
	}
	a.reaches[seam] = seen
	return seen
}
