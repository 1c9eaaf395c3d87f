package script

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// applyToRouter applies a middleware to the routes at and below its router.
func (a *analysis) applyToRouter(use Use) {
	applied := a.middlewareGuard(use.Middleware)
	if applied == nil {
		return
	}
	applied.shared = true
	behind := a.behindUse(use)
	applied.handlers, applied.missed, applied.unseen = behind.handlers, behind.missed, behind.unseen
	if use.Shadowed {
		applied.faults = []fault{{rule: evidence.GuardLate, at: use.Expr, remedy: "List it first among the base classes.",
			message: applied.guard.name + " is listed behind the view's base class, so it never runs"}}
		a.apply(applied)
		return
	}
	applied.followed = a.isFollowed(use.Expr) || slices.ContainsFunc(a.runFrom(use.Expr.In), func(call *syntax.Node) bool { return len(following(call.Statement())) > 0 }) && !a.registersIn(use.Expr.In)
	a.judgeMissed(applied)
	a.judgeSwitchedUse(applied)
	applied.faults = append(applied.faults, a.waived(use, applied.guard)...)
	a.apply(applied)
}

// behindUse gives what a middleware runs for, and what it comes too late for.
func (a *analysis) behindUse(use Use) (behind application) {
	for i := range a.Routes {
		route := &a.Routes[i]
		if at, path := a.below(route, use.Router); at == nil || route.Helper || !isBelow(path, use.Prefix) && route.Path != "" {
			continue
		} else if use.Shadowed || use.Ordered && a.comesBefore(at, use.Expr, 3) {
			behind.missed = appendNew(behind.missed, a.handlers[route]...)
		} else if seam := a.outsideSeam(route); seam != "" {
			behind.unseen = append(behind.unseen, seam)
		} else {
			behind.handlers = appendNew(behind.handlers, a.handlers[route]...)
		}
	}
	return behind
}

// covers tells whether a middleware runs ahead of a route.
func (a *analysis) covers(use Use, route *Route) bool {
	at, path := a.below(route, use.Router)
	return at != nil && isBelow(path, use.Prefix) && (!use.Ordered || !a.comesBefore(at, use.Expr, 3))
}

// isBelow tells whether a path starts with the whole segments of a prefix.
func isBelow(path, prefix string) bool {
	prefix, open := strings.CutSuffix(prefix, "*")
	rest, starts := strings.CutPrefix(path, prefix)
	return starts && (open || prefix == "" || rest == "" || strings.HasSuffix(prefix, "/") || strings.ContainsRune("/:{(*?", rune(rest[0])))
}

// registersIn tells whether a function registers a route, or mounts a router, itself.
func (a *analysis) registersIn(f *syntax.Func) bool {
	return slices.ContainsFunc(a.Routes, func(r Route) bool { return r.At.In == f }) || slices.ContainsFunc(a.Mounts, func(m Mount) bool { return m.At.In == f })
}

// isFollowed tells whether something that may hold routes is added to the same router after a middleware.
func (a *analysis) isFollowed(middleware *syntax.Node) bool {
	s := middleware.Statement()
	return s.Is(syntax.Call) && slices.ContainsFunc(following(s), func(later *syntax.Node) bool {
		return later.Is(syntax.Call) && len(later.List) > 0 && chain(later) == chain(s) &&
			wordsOf(chain(later.List[len(later.List)-1])).any(vocab("router routers routes routing api"))
	})
}

func (a *analysis) judgeMissed(applied *application) {
	name, at := applied.guard.name, applied.code.Expr
	for _, f := range applied.missed {
		late := fault{rule: evidence.GuardLate, at: at, remedy: "Add it before the routes.",
			message: fmt.Sprintf("%s is added after %s, so it does not run there", name, a.nameOf(f))}
		isOpen := wordsOf(a.nameOf(f)).any(vocab("health healthz ping ready metrics"))
		if len(applied.handlers) == 0 && !isOpen && !applied.followed || a.mustReach(f, applied.guard) {
			applied.faults = []fault{late}
			return
		}
		if _, weight := a.heaviest(slices.Collect(f.Body.All())); weight >= changing && !wordsOf(a.nameOf(f)).any(publicWords) {
			late.rule, late.key, late.route = evidence.GuardBypassed, a.nameOf(f), a.nameOf(f)
			applied.faults = append(applied.faults, late)
		}
	}
}

// below gives the registration by which a route hangs on a router, or nil, and its path there.
func (a *analysis) below(route *Route, router values.Value) (at *syntax.Node, path string) {
	// Where a wrapper makes many routers one, they seem to hang on each other, and there are too many ways to try each.
	tried := map[values.Value]int{}
	var climb func(from values.Value, at *syntax.Node, path string, depth int) (*syntax.Node, string)
	climb = func(from values.Value, at *syntax.Node, path string, depth int) (*syntax.Node, string) {
		if from == router || router == (values.Value{}) {
			return at, path
		}
		if depth <= tried[from] {
			return nil, ""
		}
		tried[from] = depth
		for _, mount := range a.mountsOf[from] {
			if top, whole := climb(mount.Parent, mount.At, strings.TrimSuffix(mount.Prefix, "/")+path, depth-1); top != nil {
				return top, whole
			}
		}
		return nil, ""
	}
	const deepest = 6
	return climb(route.Router, route.At, route.Path, deepest)
}

// comesBefore tells whether a registration runs before another for certain.
func (a *analysis) comesBefore(n, other *syntax.Node, depth int) bool {
	if n.In == other.In {
		return n.End <= other.Start
	}
	always := func(places []*syntax.Node, holds func(*syntax.Node) bool) bool {
		return depth > 0 && len(places) > 0 && !slices.ContainsFunc(places, func(at *syntax.Node) bool { return !holds(at) })
	}
	return always(a.runFrom(n.In), func(at *syntax.Node) bool { return a.comesBefore(at, other, depth-1) }) ||
		always(a.runFrom(other.In), func(at *syntax.Node) bool { return a.comesBefore(n, at, depth-1) })
}

// runFrom gives the calls of a function, and those of forEach that are given it by name.
func (a *analysis) runFrom(f *syntax.Func) []*syntax.Node {
	places, known := a.runners[f]
	if known {
		return places
	}
	for _, e := range a.callers[f] {
		places = append(places, e.at)
	}
	if f.Node != nil && f.Name != "" {
		for n := range f.Outer.Body.All() {
			if n.Kind == syntax.Call && n.Last() == "forEach" && len(n.List) == 1 && n.List[0].Is(syntax.Name) && n.List[0].Text == f.Name {
				places = append(places, n)
			}
		}
	}
	a.runners[f] = places
	return places
}
