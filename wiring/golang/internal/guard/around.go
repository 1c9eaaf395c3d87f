package guard

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
	"github.com/org/verify-action/wiring/golang/internal/route"
)

// fence is where some guards stand: the functions that ask them, and the routes behind them.
type fence struct {
	// asks holds the functions with a check, and leads those from which calls get to one.
	asks, leads map[*graph.Func]bool
	routes      map[ast.Expr]bool
	handlers    map[*graph.Func]bool
}

func (a *analysis) fence(byCheck func(*check.Check) bool, byUse func(*route.Use) bool) *fence {
	fn := &fence{map[*graph.Func]bool{}, map[*graph.Func]bool{}, map[ast.Expr]bool{}, map[*graph.Func]bool{}}
	cover := func(routes []route.Route) {
		for _, r := range routes {
			fn.routes[r.At.Expr], fn.handlers[r.Handler] = true, true
		}
	}
	var queue []*graph.Func
	for _, c := range a.checks {
		if c.In.Live && !fn.asks[c.In.Func] && byCheck(c) {
			fn.asks[c.In.Func], queue = true, append(queue, c.In.Func)
			cover(a.behind(c.In.Func))
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if f := queue[0]; !fn.leads[f] && !a.isSeam(f) {
			fn.leads[f] = true
			for _, call := range f.Callers {
				queue = append(queue, call.In)
			}
		}
	}
	for _, u := range a.uses {
		if u.In.Live && byUse(u) {
			cover(slices.Concat(u.Routes, a.lateRoutes(u)))
		}
	}
	return fn
}

// holds reports whether a guard may stand before a place in its own function.
// What such a function does wrong is for the rules that look at one function.
func (fn *fence) holds(at graph.Place) bool {
	return fn.asks[at.In] || slices.ContainsFunc(at.In.Calls, func(call *graph.Call) bool {
		return call.Expr.End() <= at.Expr.Pos() && slices.ContainsFunc(call.Targets, func(f *graph.Func) bool { return fn.leads[f] })
	})
}

// around gives the ways by which seams get to a call with none of the fence's guards.
func (a *analysis) around(fn *fence, calls []*graph.Call) []way {
	var found, queue []way
	for _, call := range calls {
		queue = append(queue, way{}.from(hop{graph.Place{In: call.In, Expr: call.Expr}, call}))
	}
	seen := map[*graph.Func]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		w := queue[0]
		f := w.seam
		if seen[f] || !f.Live || fn.holds(w.hops[0].Place) || a.Dead(f, w.hops[0].Expr) {
			continue
		}
		seen[f] = true
		hops := a.up(f)
		if (len(hops) == 0 || body.Dispatches(f) && len(f.Users) > 0 && f.Parent == nil) && a.exposed(fn, f) {
			found = append(found, w)
		}
		if len(f.Users) == 0 && fn.handlers[f] {
			continue
		}
		for _, h := range hops {
			if h.call != nil && h.call.Dynamic && fn.handlers[f] && !a.exposed(fn, f) {
				continue // it is an adaptor's call of a handler whose routes are all guarded
			}
			// A router's own call of whatever handler it holds is no route.
			if h.call == nil || !h.call.Dynamic || !body.Dispatches(f) || len(h.call.Targets) <= maxSeams {
				queue = append(queue, w.from(h))
			}
		}
	}
	return found
}

// exposed reports whether a seam is registered somewhere that is not behind the fence.
func (a *analysis) exposed(fn *fence, seam *graph.Func) bool {
	guardedCaller := slices.ContainsFunc(seam.Callers, func(call *graph.Call) bool {
		dispatches := fn.handlers[call.In] && len(a.Forwarding(call.In)) == 0
		return call.Dynamic && len(a.applied[call.In]) == 0 && (dispatches || fn.holds(graph.Place{In: call.In, Expr: call.Expr}))
	})
	if len(seam.Users) == 0 || seam.Parent != nil {
		return !fn.handlers[seam] && !guardedCaller
	}
	open := 0
	for _, ref := range seam.Users {
		if ref.In.Live && !fn.routes[ref.Expr] {
			open++
		}
	}
	return open > 1 || open == 1 && !guardedCaller
}

// judgeRoutes reports the seams that get to a guarded effect by another route.
func (a *analysis) judgeRoutes() {
	for _, d := range a.policy.declarations {
		if !slices.ContainsFunc(a.sites, func(s *site) bool { return s.Guard == d.guard.name }) {
			continue
		}
		fn := a.fence(func(c *check.Check) bool { return slices.Contains(a.declaredAt(c), d) }, func(u *route.Use) bool { return slices.Contains(a.declaredBy(u), d) })
		for _, w := range a.around(fn, a.effectCalls(d)) {
			if !a.explained(d, w) {
				a.reportRoute(w, d.guard.name, d.effect[0].name)
			}
		}
		a.judgeDoubles(fn, d.guard.name, d.seams)
	}
	if a.req.Discover {
		a.judgeDiscoveredRoutes()
	}
}

// explained reports whether a way round is a declared seam's missing guard, which
// has its finding, or no way for a request at all.
func (a *analysis) explained(d *declaration, w way) bool {
	return slices.ContainsFunc(a.faults, func(f wiring.Fault) bool {
		passes := slices.ContainsFunc(w.hops, func(h hop) bool { return h.In.Name == f.Seam })
		return f.Guard == d.guard.name && f.Rule == evidence.GuardUnwired && passes
	}) || slices.ContainsFunc(d.effect, func(s symbol) bool { return s.fn == w.seam })
}

func (a *analysis) judgeDiscoveredRoutes() {
	fn := a.fence(func(c *check.Check) bool { return c.Rank == lexicon.Strong || c.Mark.Grade == body.Denies }, func(*route.Use) bool { return true })
	done := map[*graph.Func]bool{}
	for _, s := range a.sites {
		if a.restsOnPolicy(s) && s.Effect != "" && s.Declared || s.check != nil && s.check.Rank < lexicon.Strong || lexicon.Throttles(s.Guard) {
			continue
		}
		effects, handlers := a.protectedBy(s)
		for _, effect := range effects {
			if done[effect] || slices.ContainsFunc(a.policy.declarations, func(d *declaration) bool {
				return slices.ContainsFunc(d.effect, func(s symbol) bool { return s.fn == effect })
			}) {
				continue
			}
			done[effect] = true
			for _, w := range a.around(fn, effect.Callers) {
				if body.Dispatches(w.seam) && !body.IsCommand(w.seam) && !lexicon.Open(w.seam.Name) {
					a.reportRoute(w, s.Guard, effect.Name)
				}
			}
		}
		a.judgeDoubles(fn, s.Guard, handlers)
		a.judgeLocalDouble(s)
	}
	a.judgeLaxer()
	a.judgeMade()
	a.judgeMounts()
}

// protectedBy gives the changes of state, the exports and the handlers that a site stands before.
func (a *analysis) protectedBy(s *site) (effects, handlers []*graph.Func) {
	var calls []*graph.Call
	if s.use != nil {
		for _, r := range s.use.Routes {
			handlers, calls = append(handlers, r.Handler), append(calls, r.Handler.Calls...)
		}
	} else if effect := s.check.Effect(); effect != nil {
		calls = a.CallsIn(effect.AST)
	}
	for _, call := range calls {
		changes := lexicon.Changes(call.Name()) && a.KindOf(call) == body.Changes && !a.onlyFetches(call)
		if (changes || lexicon.Exports(call.Name())) && !lexicon.Bookkeeping(call.FullName()) {
			effects = append(effects, call.Targets...)
		}
	}
	return effects, handlers
}

// onlyFetches reports whether a function that is named like a change is a noun: it gives something and changes nothing.
func (a *analysis) onlyFetches(call *graph.Call) bool {
	results := call.Sig().Results()
	return results.Len() > 0 && !body.IsError(results.At(results.Len()-1).Type()) && !slices.ContainsFunc(call.Targets, a.Changes) || call.Name() == "Write"
}

// judgeDoubles reports a guarded handler that is also registered bare.
func (a *analysis) judgeDoubles(fn *fence, guard string, handlers []*graph.Func) {
	for _, handler := range handlers {
		for _, ref := range handler.Users {
			if fn.handlers[handler] && handler.Parent == nil && ref.In.Live && !fn.routes[ref.Expr] && !fn.asks[handler] && a.exposed(fn, handler) {
				a.reportRoute(way{seam: handler}, guard, handler.Name, ref)
			}
		}
	}
}

// judgeLocalDouble reports a handler in a local variable that is wrapped for one route, and registered bare on the same router.
func (a *analysis) judgeLocalDouble(s *site) {
	u := s.use
	if u == nil || u.Next == nil || len(u.Routes) != 1 || u.Routes[0].Handler.Parent != u.In || a.VarAt(graph.Place{In: u.In, Expr: u.Next}) == nil {
		return
	}
	strict := route.RegistrationOf(u.Place)
	for _, use := range a.VarAt(graph.Place{In: u.In, Expr: u.Next}).Uses {
		call, given := use.In.Above(use.Expr).(*ast.CallExpr)
		if !given || len(call.Args) != 2 || call.Args[1] != use.Expr || a.CallAt(call) == nil || a.CallAt(call).Receiver() == nil {
			continue
		}
		if strict.Router != nil && use.In.Object(a.CallAt(call).Receiver()) == strict.Router && len(a.In(u.Routes[0].Handler)) == 0 {
			a.reportRoute(way{seam: u.Routes[0].Handler}, s.Guard, u.Routes[0].Handler.Name, &graph.Ref{In: use.In, Expr: use.Expr})
		}
	}
}

// reportRoute reports one seam's way round a guard, once. bare is the registration at fault, if known.
func (a *analysis) reportRoute(w way, guard, effect string, bare ...*graph.Ref) {
	if a.reported[w.seam] || a.switchedOff(guard, w.seam) {
		return
	}
	a.reported[w.seam] = true
	f := wiring.Fault{
		Rule: evidence.GuardBypassed, Guard: guard, Seam: w.seam.Name, Key: "route to " + effect, OnRequest: true,
		Declared: slices.ContainsFunc(a.policy.declarations, func(d *declaration) bool { return d.guard.name == guard && (len(d.effect) > 0 || len(bare) > 0) }),
		Message:  fmt.Sprintf("a request to %s gets to %s without %s, which guards the other ways there", w.seam.Name, effect, guard),
		Remedy:   fmt.Sprintf("put %s before this route too, or have an owner accept it", guard), Hash: evidence.Digest(w.seam.Name, effect),
	}
	for _, h := range w.hops {
		f.Path = append(f.Path, a.step(h.In.Name, h.Expr))
	}
	f.Path = append(f.Path, evidence.Step{Name: effect})
	if len(bare) == 0 {
		a.report(f, w.hops[0].Expr, nil)
		return
	}
	f.Message = fmt.Sprintf("%s is also registered without %s, in %s", types.ExprString(bare[0].Expr), guard, bare[0].In.Name)
	a.report(f, bare[0].Expr, nil)
}

// switchedOff reports whether a guard already has a finding for the condition
// under which a seam is registered bare.
func (a *analysis) switchedOff(guard string, seam *graph.Func) bool {
	return slices.ContainsFunc(a.sites, func(s *site) bool {
		return s.use != nil && s.Guard == guard && a.covers(s.use.Routes, seam) && slices.ContainsFunc(a.faults, func(f wiring.Fault) bool {
			return f.Rule == evidence.GuardBypassed && slices.Contains(f.Sites, s.ID) && slices.ContainsFunc(seam.Users, func(ref *graph.Ref) bool {
				file, _ := a.At(ref.Expr.Pos())
				return ref.In == s.use.In && file == f.File && !f.OnRequest
			})
		})
	})
}
