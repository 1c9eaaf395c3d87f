// Package guard puts checks, middleware and the policy together into sites, and
// applies the static rules to them.
package guard

import (
	"cmp"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"sync"

	"golang.org/x/tools/go/packages"

	"github.com/org/verify-action/internal/gosite"
	"github.com/org/verify-action/internal/logic"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/digest"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/gotest"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
	"github.com/org/verify-action/wiring/golang/internal/route"
	"github.com/org/verify-action/wiring/internal/datafile"
)

type analysis struct {
	*check.Finder
	req      wiring.Request
	policy   *policy
	routes   *route.Finder
	closures *digest.Closures
	tests    *gotest.Suite

	// checks and uses hold those in production code, reachable or not.
	checks []*check.Check
	uses   []*route.Use
	// asked holds, for a guard's function, the reachable checks that can only run it,
	// and shared those that may run another too.
	asked, shared map[*graph.Func][]*check.Check
	// applied holds the uses of the middleware that a gate belongs to.
	applied map[*graph.Func][]*route.Use
	// served holds the functions that run on behalf of a seam.
	served   map[*graph.Func]bool
	seams    map[*graph.Func]bool
	hopsInto map[*graph.Func][]hop
	waysTo   map[*graph.Func][]way
	reaches  map[*graph.Func]map[*graph.Func]bool
	carries  map[*graph.Func][]*declaration

	// lowered holds, for the functions that a comparison has asked about, how they decide.
	lowered map[*graph.Func]logic.Func
	// templated holds the members that templates name, once inTemplate has read them.
	templated map[string]bool

	sites  []*site
	byWhat map[any][]*site
	// below holds, for a call, the sites whose way goes through it.
	below map[ast.Node][]*site

	faults []wiring.Fault
	// keys counts the faults that would otherwise share a key.
	keys map[string]int
	// reported holds the dead calls, the branches and the seams that have their fault.
	reported map[any]bool
	// byCause holds the index of the fault of each decision after whose refusal the code goes on, and of each constant condition.
	byCause map[any]int
	// ruleWays holds the ways round a check that pass for a part of its guard's rule.
	ruleWays map[*check.Check][]body.Edge
}

// Code is what is known of a tree whichever guards are asked about, so that its analyses can share it.
type Code struct {
	index    *body.Index
	closures *digest.Closures
	tests    func() *gotest.Suite
}

// NewCode prepares a tree for Analyze.
func NewCode(g *graph.Graph, data *datafile.Index) *Code {
	index := body.NewIndex(g)
	return &Code{index, digest.NewClosures(index, data), sync.OnceValue(func() *gotest.Suite { return gotest.Read(g) })}
}

// Analyze finds the sites, faults and tests of a tree.
func (code *Code) Analyze(req wiring.Request) *wiring.Map {
	a := newAnalysis(code, req)
	a.collect()
	a.markServed()
	a.markCarriers()
	a.placeSites()
	a.tests = code.tests()
	a.describeSites()
	a.judge()
	return a.result()
}

func newAnalysis(code *Code, req wiring.Request) *analysis {
	g := code.index.Graph
	a := &analysis{
		req: req, policy: readPolicy(g, req.Declared), asked: map[*graph.Func][]*check.Check{}, shared: map[*graph.Func][]*check.Check{},
		applied: map[*graph.Func][]*route.Use{}, served: map[*graph.Func]bool{}, waysTo: map[*graph.Func][]way{},
		reaches: map[*graph.Func]map[*graph.Func]bool{}, carries: map[*graph.Func][]*declaration{}, byWhat: map[any][]*site{},
		seams: map[*graph.Func]bool{}, hopsInto: map[*graph.Func][]hop{}, ruleWays: map[*check.Check][]body.Edge{},
		below: map[ast.Node][]*site{}, keys: map[string]int{}, reported: map[any]bool{}, byCause: map[any]int{}, lowered: map[*graph.Func]logic.Func{},
	}
	a.closures = code.closures
	a.Finder = check.NewFinder(code.index, func(call *graph.Call) string { return append(a.policy.guardsOf(g, call), "")[0] }, req.Known)
	a.routes = route.NewFinder(a.Finder, func(obj types.Object) bool { return a.policy.guards[obj] != "" })
	return a
}

func (a *analysis) collect() {
	for _, f := range a.Funcs {
		if f.Support {
			continue
		}
		a.checks = append(a.checks, a.In(f)...)
		a.uses = append(a.uses, a.routes.Uses(f)...)
	}
	for _, c := range a.checks {
		// What a middleware checks keeps its own sites, wherever else it is asked.
		if c.Call == nil || !c.In.Live || a.ScreensOnly(c.Call) {
			continue
		}
		for _, target := range c.Call.Targets {
			if len(c.Call.Targets) == 1 {
				a.asked[target] = append(a.asked[target], c)
			} else {
				a.shared[target] = append(a.shared[target], c)
			}
		}
	}
	for _, u := range a.uses {
		for _, gate := range u.Gates {
			if u.In.Live {
				a.applied[gate] = append(a.applied[gate], u)
			}
		}
	}
}

// markCarriers notes, for each guard function and gate, the declared guards on
// whose verdict its own rests.
func (a *analysis) markCarriers() {
	for changed := len(a.policy.declarations) > 0; changed; {
		changed = false
		for _, c := range a.checks {
			for _, d := range a.declaredAt(c) {
				if f := c.In.Func; !slices.Contains(a.carries[f], d) {
					a.carries[f], changed = append(a.carries[f], d), true
				}
			}
		}
	}
}

// declaredAt gives the declarations whose guard a check asks, directly or through other guards.
func (a *analysis) declaredAt(c *check.Check) []*declaration {
	if c.Call == nil {
		return nil
	}
	names := a.policy.guardsOf(a.Graph, c.Call)
	return slices.DeleteFunc(slices.Clone(a.policy.declarations), func(d *declaration) bool {
		return !slices.Contains(names, d.guard.name) && !slices.ContainsFunc(c.Call.Targets, func(f *graph.Func) bool { return slices.Contains(a.carries[f], d) })
	})
}

// declaredBy gives the declarations whose guard a middleware is or asks.
func (a *analysis) declaredBy(u *route.Use) []*declaration {
	return slices.DeleteFunc(slices.Clone(a.policy.declarations), func(d *declaration) bool {
		return d.guard.name != u.Name && !slices.ContainsFunc(u.Gates, func(f *graph.Func) bool { return slices.Contains(a.carries[f], d) })
	})
}

func (a *analysis) result() *wiring.Map {
	program := &gosite.Program{Fset: a.Fset, Packages: make([]*packages.Package, len(a.Packages)), Helpers: map[string]bool{}, Funcs: map[string]ast.Node{}}
	for _, f := range a.Funcs {
		if f.Obj != nil {
			program.Funcs[f.Name] = f.Node
		}
	}
	for i, p := range a.Packages {
		program.Packages[i], program.Helpers[p.PkgPath] = p.Package, a.Role(p) == graph.Support && !p.HasTests()
	}
	m := &wiring.Map{Faults: a.faults, Names: a.policy.names, Resolved: a.policy.resolved, Problems: a.Problems, Gaps: a.Gaps, Code: program}
	m.Unjudged, m.Titles = a.unjudged(), map[string]string{}
	if !a.req.Glance {
		m.Checks, program.Outlined, program.Minor = a.innerChecks(), a.outlines(), a.minors()
	}
	var guards []string
	for _, s := range a.sites {
		m.Sites, m.Seams, guards = append(m.Sites, s.Site), append(append(m.Seams, s.Seam), s.Covers...), append(guards, s.Guard)
	}
	for _, fault := range a.faults {
		guards = append(guards, fault.Guard)
	}
	for _, f := range a.Funcs {
		if f.Live && (a.isSeam(f) || f.Body != nil && !a.served[f] && a.standsIn(f)) {
			m.Seams = append(m.Seams, f.Name)
			if title := route.CommandTitle(f); title != "" {
				m.Titles[f.Name] = title
			} else if f.Parent != nil && numbered.MatchString(f.Name) {
				m.Titles[f.Name] = f.Top().Name + " " + digest.Syntax(f.Node)
			}
		}
	}
	m.Seams, m.Tests = sorted(m.Seams), a.tests.Tests(sorted(guards))
	slices.SortStableFunc(m.Sites, func(x, y wiring.Site) int {
		return cmp.Or(cmp.Compare(x.File, y.File), x.Line-y.Line, cmp.Compare(x.ID, y.ID))
	})
	slices.SortStableFunc(m.Faults, func(x, y wiring.Fault) int {
		return cmp.Or(cmp.Compare(x.File, y.File), x.Line-y.Line, cmp.Compare(x.Key, y.Key))
	})
	return m
}

// numbered matches the name of a literal that is only counted among those of its function.
var numbered = regexp.MustCompile(`\.func\d+$`)

// innerChecks gives wiring.Map.Checks, for the guards that are more than validators.
func (a *analysis) innerChecks() map[string][]string {
	inner := map[string][]string{}
	read := map[[2]any]bool{}
	for _, s := range a.sites {
		var bodies []*graph.Func
		if s.use != nil {
			bodies = append(a.validators(s.use), s.use.Gates...)
		} else if s.guard != nil && (s.Declared || s.check.Rank == lexicon.Strong && (!s.check.Fetches() || len(a.ParsersIn(s.guard)) > 0)) {
			bodies = append(a.callbacks(s.guard), s.guard)
		} else if others := a.Alternatives(s.check); len(others) > 0 {
			inner[s.Guard] = sorted(append(inner[s.Guard], others...))
		}
		for _, f := range bodies {
			if key := [2]any{s.Guard, f}; !read[key] {
				read[key] = true
				inner[s.Guard] = sorted(append(inner[s.Guard], a.Conditions(f, func(n *flow.Node) bool { return a.isPlaced(f, n) })...))
			}
		}
	}
	return inner
}

// validators gives the functions of the tree to which a library's middleware leaves the verdict.
func (a *analysis) validators(u *route.Use) []*graph.Func {
	call := a.CallAt(u.Expr)
	if call == nil || u.Func != nil {
		return nil
	}
	return slices.DeleteFunc(a.handedTo(call), func(f *graph.Func) bool {
		return f.Sig.Results().Len() == 0 || !body.IsBool(f.Sig.Results().At(0).Type())
	})
}

// handedTo gives the functions of the tree among a call's arguments.
func (a *analysis) handedTo(call *graph.Call) []*graph.Func {
	var found []*graph.Func
	for _, arg := range call.Expr.Args {
		if f := a.FuncAt(call.In, arg); f != nil && f.Body != nil {
			found = append(found, f)
		}
	}
	return found
}

// callbacks gives the functions that a guard hands to a well-known check, such as the one that picks a token's key.
func (a *analysis) callbacks(guard *graph.Func) []*graph.Func {
	var found []*graph.Func
	for _, call := range guard.Calls {
		if lexicon.Primitive(call.FullName()) {
			found = append(found, a.handedTo(call)...)
		}
	}
	return found
}

// isPlaced reports whether a node asks or tests a check that has sites of its own.
func (a *analysis) isPlaced(f *graph.Func, n *flow.Node) bool {
	return slices.ContainsFunc(a.In(f), func(c *check.Check) bool {
		return len(a.byWhat[c]) > 0 && (c.Node == n || slices.Contains(c.Refused.Decided, n))
	})
}

func sorted(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
