package guard

import (
	"go/ast"
	"slices"

	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
	"github.com/org/verify-action/wiring/golang/internal/route"
)

const (
	// maxValidatorDepth is how many calls below its seam a validator still counts as a guard.
	maxValidatorDepth = 3
	// maxSeams is how many seams may share a discovered check before the function
	// that holds it stands for them all.
	maxSeams = 12
)

// site is a wiring.Site with what it was made from: a check and a way to it, or a use.
type site struct {
	wiring.Site
	check *check.Check
	way   way
	use   *route.Use
	// guard is the guard's own function, where the tree holds it.
	guard *graph.Func
}

func (s *site) in() *graph.Func {
	if s.use != nil {
		return s.use.In
	}
	return s.check.In.Func
}

func (s *site) syntax() ast.Node {
	if s.use != nil {
		return s.use.Expr
	}
	return s.check.Pos()
}

func (a *analysis) add(s site) {
	s.Declared = a.policy.declares(s.Guard)
	a.sites = append(a.sites, &s)
	for _, h := range s.way.hops {
		a.below[h.Expr] = append(a.below[h.Expr], &s)
	}
	if s.use != nil {
		a.byWhat[s.use] = append(a.byWhat[s.use], &s)
	} else {
		a.byWhat[s.check] = append(a.byWhat[s.check], &s)
	}
}

func (a *analysis) placeSites() {
	for _, c := range a.checks {
		if c.In.Live && !a.belongsToGuard(c) && (a.req.Discover || len(a.declaredAt(c)) > 0) {
			a.placeCheck(c)
		}
	}
	for _, f := range a.Funcs {
		if len(a.shared[f]) > 0 && len(a.asked[f]) == 0 && (a.req.Discover || a.policy.declares(f.Name)) {
			a.placeParts(f)
		}
	}
	for _, u := range a.uses {
		if u.In.Live && (a.req.Discover || len(a.declaredBy(u)) > 0) && !a.appliedElsewhere(u) {
			a.placeUse(u)
		}
	}
}

// belongsToGuard reports whether a check is only a part of a guard that has sites of its own.
func (a *analysis) belongsToGuard(c *check.Check) bool {
	f := c.In.Func
	return c.Detail && (len(a.asked[f])+len(a.shared[f]) > 0 || a.policy.declares(f.Name) && len(a.Forwarding(f)) == 0 && !body.Chained(f.Sig))
}

// appliedElsewhere reports whether a middleware that is dropped here is put to use in the same function.
func (a *analysis) appliedElsewhere(u *route.Use) bool {
	return u.Dropped && u.Next == nil && len(u.Gates) > 0 && blankUse(u) &&
		slices.ContainsFunc(a.applied[u.Gates[0]], func(other *route.Use) bool { return !other.Dropped && other.In == u.In })
}

func blankUse(u *route.Use) bool {
	_, assigned := u.In.Above(u.Expr).(*ast.AssignStmt)
	return assigned
}

func (a *analysis) placeCheck(c *check.Check) {
	var names []string
	if c.Call != nil {
		names = a.policy.guardsOf(a.Graph, c.Call)
	}
	if len(names) == 0 {
		names = []string{c.Name}
	}
	for _, name := range names {
		s := site{Site: wiring.Site{Guard: name}, check: c, guard: c.Guard()}
		if c.Call != nil {
			if i := slices.IndexFunc(c.Call.Targets, func(f *graph.Func) bool { return f.Name == name }); i >= 0 {
				s.guard = c.Call.Targets[i]
			}
		}
		a.placeAtSeams(s, a.declaredAt(c))
	}
}

// placeParts gives a guard that shares its call with others sites of its own,
// so that a test of one does not prove them all.
func (a *analysis) placeParts(f *graph.Func) {
	for _, c := range a.Parts(f) {
		if c.Detail {
			declared := slices.DeleteFunc(slices.Clone(a.policy.declarations), func(d *declaration) bool { return d.guard.fn != f })
			a.placeAtSeams(site{Site: wiring.Site{Guard: f.Name}, check: c}, declared)
		}
	}
}

// placeAtSeams adds a site for each seam that reaches a check. A declared seam
// takes the place of those that it leads to or lies below.
func (a *analysis) placeAtSeams(s site, declared []*declaration) {
	f := s.in()
	var placed []*graph.Func
	ways := slices.DeleteFunc(slices.Clone(a.ways(f)), func(w way) bool { return len(declared) == 0 && a.setsUp(s.check, w) })
	if len(ways) > maxSeams && len(declared) == 0 {
		s.way, s.Seam = way{seam: f}, f.Name
		for _, w := range ways {
			s.Covers = append(s.Covers, w.seam.Name)
		}
		s.Covers = sorted(s.Covers)
		a.add(s)
		return
	}
	for _, w := range ways {
		routes := a.behind(w.seam)
		s.way, s.Seam, s.Covers = w, w.seam.Name, sorted(append(handlerNames(routes), a.delegators(s, w.seam)...))
		s.Beyond = a.dispatchedTo(routes)
		seams := a.declaredOver(w, f, declared)
		if len(seams) == 0 {
			a.add(s)
		}
		for _, seam := range seams {
			if at, onStack := a.atDeclared(s, seam); !onStack || !slices.Contains(placed, seam) {
				placed = append(placed, seam)
				a.add(at)
			}
		}
	}
}

// declaredOver gives the declared seams that lie on a way, lead to it, or stand behind it.
func (a *analysis) declaredOver(w way, f *graph.Func, declared []*declaration) []*graph.Func {
	var seams []*graph.Func
	for _, d := range declared {
		for _, seam := range d.seams {
			over := seam == f || w.passes(seam) || a.reach(seam)[w.seam] || a.covers(a.behind(w.seam), seam) ||
				slices.ContainsFunc(a.applied[w.seam], func(u *route.Use) bool { return a.fronts(u, seam) })
			if over && !slices.Contains(seams, seam) {
				seams = append(seams, seam)
			}
		}
	}
	return seams
}

// atDeclared moves a site to a declared seam. onStack tells that the seam calls its way to it.
func (a *analysis) atDeclared(s site, seam *graph.Func) (at site, onStack bool) {
	if s.Seam != seam.Name {
		s.Covers = sorted(append(slices.Clone(s.Covers), s.Seam))
	}
	s.Seam = seam.Name
	if ways := a.climb(s.in(), func(f *graph.Func) bool { return f == seam }); len(ways) > 0 {
		s.way = ways[0]
		return s, true
	}
	return s, false
}

// setsUp reports whether a validator only looks at the program's own
// configuration, or at values far below the seam.
func (a *analysis) setsUp(c *check.Check, w way) bool {
	weak := c.Rank < lexicon.Strong
	// One in doubt may only have sunk a call deeper, into a helper.
	if weak && len(w.hops) > maxValidatorDepth && !a.Known(c.Name) {
		return true
	}
	if a.isSeam(w.seam) && !body.IsCommand(w.seam) {
		return weak && lexicon.Settings(c.Name)
	}
	builds := w.seam.IsMain() || w.seam.Obj != nil && lexicon.Builds(w.seam.Obj.Name()) || w.seam.Sig == nil || check.MakesHandler(w.seam.Sig)
	settings := slices.ContainsFunc([]string{c.Name, c.In.Name, w.seam.Name}, lexicon.Settings)
	loads := slices.ContainsFunc(w.hops, func(h hop) bool { return lexicon.Settings(h.In.Name) })
	// A part of the configuration that validates itself may be named for rights.
	settings = settings || loads && c.Call != nil && len(c.Call.Expr.Args) == 0 && lexicon.Validates(c.Call.Name())
	if weak {
		return builds || settings || loads || check.Named(w.seam) > lexicon.None
	}
	evident := lexicon.DeniesOutright(c.Mark.Text) || c.Call != nil && !a.Owns(c.Call.Obj) || c.Guard() != nil && a.Denies(c.Guard()) && (!settings || lexicon.Right(c.Call.Name()) && body.IsCommand(w.seam))
	return (builds && !w.seam.IsMain() || settings) && !evident
}

// vetsSettings reports whether a validator runs for no request, and only as a part of the program's own configuration.
func (a *analysis) vetsSettings(f *graph.Func) bool {
	return lexicon.Validates(f.Short()) && len(a.ways(f)) > 0 && !slices.ContainsFunc(a.ways(f), func(w way) bool {
		loads := lexicon.Settings(f.Name) || slices.ContainsFunc(w.hops, func(h hop) bool { return lexicon.Settings(h.In.Name) })
		return !loads || a.isSeam(w.seam) && !body.IsCommand(w.seam)
	})
}

// behind gives the routes that a request gets to after a function has let it through.
func (a *analysis) behind(gate *graph.Func) []route.Route {
	if len(a.applied[gate]) == 0 && gate.Sig != nil {
		return a.routes.After(gate)
	}
	var routes []route.Route
	for _, u := range a.applied[gate] {
		if !u.Dropped {
			routes = append(routes, u.Routes...)
		}
	}
	return routes
}

// covers reports whether a seam is one of the routes' handlers, makes one, or is called by one.
func (a *analysis) covers(routes []route.Route, seam *graph.Func) bool {
	return slices.ContainsFunc(routes, func(r route.Route) bool {
		return r.Handler == seam || r.Handler.Name == seam.Name && r.Handler.Top() == seam || len(a.Forwarding(r.Handler)) == 0 && a.reach(r.Handler)[seam]
	})
}

// fronts reports whether a middleware is applied in front of a declared seam, or by it.
func (a *analysis) fronts(u *route.Use, seam *graph.Func) bool {
	if a.covers(u.Routes, seam) || a.covers(u.Missed, seam) || a.reach(seam)[u.In] {
		return true
	}
	return slices.ContainsFunc(a.routes.After(seam), func(next route.Route) bool {
		return slices.ContainsFunc(u.Routes, func(r route.Route) bool { return r.At == next.At })
	})
}

// handlerNames leaves out the doubtful routes, so that moving a Use below them reads as their loss.
func handlerNames(routes []route.Route) []string {
	var names []string
	for _, r := range routes {
		if !r.Doubtful {
			names = append(names, r.Handler.Name)
		}
	}
	return sorted(names)
}

// dispatchedTo names the handlers that have no route, and that only these routes' handlers call.
func (a *analysis) dispatchedTo(routes []route.Route) []string {
	var names []string
	routed := map[*graph.Func]bool{}
	for _, r := range routes {
		routed[r.Handler] = routed[r.Handler] || !r.Doubtful
	}
	for handler := range routed {
		for _, call := range handler.Calls {
			if f := call.Targets; len(f) == 1 && !call.Dynamic && len(f[0].Users) == 0 && a.isSeam(f[0]) &&
				!slices.ContainsFunc(f[0].Callers, func(other *graph.Call) bool { return other.In.Live && !routed[other.In] }) {
				names = append(names, f[0].Name)
			}
		}
	}
	return sorted(names)
}

// placeUse adds one site for a middleware, or one for each declared seam that it fronts.
func (a *analysis) placeUse(u *route.Use) {
	s := site{Site: wiring.Site{Guard: u.Name, Seam: u.In.Top().Name}, use: u, guard: u.Func}
	s.Covers = handlerNames(slices.Concat(u.Routes, a.lateRoutes(u)))
	if len(s.Covers) == 1 {
		s.Seam, s.Covers = s.Covers[0], nil
	}
	s.Beyond = a.dispatchedTo(u.Routes)
	var seams []string
	for _, d := range a.declaredBy(u) {
		for _, seam := range d.seams {
			if a.fronts(u, seam) {
				seams = append(seams, seam.Name)
			}
		}
	}
	if len(seams) == 0 {
		s.Fronts = len(s.Covers) > 0
		a.add(s)
	}
	covers := sorted(append(slices.Clone(s.Covers), s.Seam))
	for _, seam := range sorted(seams) {
		s.Seam, s.Covers = seam, slices.DeleteFunc(slices.Clone(covers), func(name string) bool { return name == seam })
		a.add(s)
	}
}
