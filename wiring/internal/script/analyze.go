package script

import (
	"cmp"
	"slices"

	"github.com/org/verify-action/internal/logic"
	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/internal/datafile"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// analysis is the state of one run of Analyze.
type analysis struct {
	Project
	graph
	request wiring.Request
	out     *wiring.Map

	// What the policy and the base name: guards, effects and seams.
	named, declared, effects, declaredSeams map[*syntax.Func]bool
	// namedOutside holds the guards that are no function of the repository: a library's, and conditions.
	namedOutside map[string]bool
	declarations []declaration

	names     map[*syntax.Func]string
	labels    map[*syntax.Func]string
	ambiguous map[string]bool
	imported  map[*syntax.Module][]*syntax.Module

	seams                      map[*syntax.Func]seamKind
	handlers                   map[*Route][]*syntax.Func
	routedWraps, registrations map[*syntax.Node]bool
	offered, reachable         map[*syntax.Func]bool

	// serves is set for a project with routes or a dispatcher.
	serves, hasRoutes bool

	raising map[*syntax.Func]bool
	// transacting tells, for the functions that have been asked about, whether they work in a transaction.
	transacting map[*syntax.Func]bool
	guards      map[*syntax.Func]*guard
	checks      map[*syntax.Func][]*check
	applied     []*application
	placed      []*placed
	digests     digests
	// lowered holds, for the functions that a comparison has asked about, how they decide.
	lowered map[*syntax.Func]logic.Func

	// These remember the answers of readsSource, soughtIn and denialIn.
	sourceReaders map[*syntax.Node]bool
	sought        map[*syntax.Node][]string
	denials       map[*syntax.Node]*syntax.Node

	// entries is filled when entriesOf is first asked.
	entries  map[*syntax.Node][]*syntax.Node
	data     *datafile.Index
	mountsOf map[values.Value][]Mount
	runners  map[*syntax.Func][]*syntax.Node
	// unread holds the names that files outside the analysis use, once someone has asked.
	unread map[string]bool
	// documented, the names that a manual writes as code, and plugins are filled with unread.
	documented map[string]bool
	plugins    map[*syntax.Module]bool
}

// Analyze adds the sites, faults, seams, names and tests of a project to a map,
// and sets its Code and that of its sites to the types of package scriptsite.
func Analyze(request wiring.Request, project Project, into *wiring.Map) {
	read := *into
	into.Again = func(other wiring.Request) *wiring.Map {
		again := &wiring.Map{Problems: slices.Clone(read.Problems), Gaps: slices.Clone(read.Gaps)}
		request := request
		request.Declared, request.Known = other.Declared, other.Known
		Analyze(request, project, again)
		return again
	}
	a := &analysis{
		Project: project, request: request, out: into, data: datafile.NewIndex(request),
		named: map[*syntax.Func]bool{}, declared: map[*syntax.Func]bool{}, effects: map[*syntax.Func]bool{},
		declaredSeams: map[*syntax.Func]bool{}, namedOutside: map[string]bool{},
		names: map[*syntax.Func]string{}, labels: map[*syntax.Func]string{}, ambiguous: map[string]bool{},
		imported: map[*syntax.Module][]*syntax.Module{}, seams: map[*syntax.Func]seamKind{}, handlers: map[*Route][]*syntax.Func{},
		routedWraps: map[*syntax.Node]bool{}, registrations: map[*syntax.Node]bool{}, offered: map[*syntax.Func]bool{}, reachable: map[*syntax.Func]bool{},
		raising: map[*syntax.Func]bool{}, transacting: map[*syntax.Func]bool{}, guards: map[*syntax.Func]*guard{}, checks: map[*syntax.Func][]*check{},
		digests: newDigests(), lowered: map[*syntax.Func]logic.Func{}, sourceReaders: map[*syntax.Node]bool{}, runners: map[*syntax.Func][]*syntax.Node{},
		mountsOf: map[values.Value][]Mount{}, sought: map[*syntax.Node][]string{}, denials: map[*syntax.Node]*syntax.Node{},
	}
	for _, mount := range a.Mounts {
		a.mountsOf[mount.Child] = append(a.mountsOf[mount.Child], mount)
	}
	a.buildGraph()
	a.registerRoutes()
	a.nameAll()
	a.readPolicy()
	a.findOffered()
	a.findSeams()
	a.settleSeamGlobs()
	a.findApplications()
	a.placeAll()
	a.findUnguardedRoutes()
	a.findOddRoutes()
	a.findLaxerRoutes()
	a.findLaxerMounts()
	a.findOverrides()
	a.judgeDeclarations()
	a.judgeExecutors()
	a.findUnwired()
	a.describeTests()
	a.report()
}

// checksIn gives the checks in a function.
func (a *analysis) checksIn(f *syntax.Func) []*check {
	found, known := a.checks[f]
	if !known && f.Node != nil {
		a.checks[f] = nil
		found = a.findChecks(f)
		a.checks[f] = found
	}
	return found
}

func (a *analysis) report() {
	a.out.Checks = map[string][]string{}
	for _, p := range a.placed {
		if !a.request.Discover && !p.Declared {
			continue
		}
		a.seal(p)
		a.out.Sites = append(a.out.Sites, p.Site)
		if _, listed := a.out.Checks[p.Guard]; !listed && p.guard.fn != nil {
			a.out.Checks[p.Guard] = a.bodyChecks(p.guard)
		}
	}
	a.out.Faults = slices.DeleteFunc(a.out.Faults, func(f wiring.Fault) bool { return !a.request.Discover && !f.Declared })
	program := &scriptsite.Program{Modules: a.Values.Modules, Funcs: map[string]*syntax.Func{}, Classes: map[string]*syntax.Class{}}
	for _, m := range a.Values.Modules {
		for _, class := range m.Classes {
			program.Classes[a.nameIn(m, class.Name)] = class
		}
	}
	if a.out.Code = program; !a.request.Glance {
		program.Outlined, program.Handed, program.Minor = a.outlines(), a.handedAway(), a.minors()
	}
	for _, f := range a.funcs {
		if f.Node != nil {
			a.out.Names, program.Funcs[a.nameOf(f)] = append(a.out.Names, a.nameOf(f)), f
		}
		if a.seams[f] != noSeam && a.reachable[f] {
			a.out.Seams = append(a.out.Seams, a.nameOf(f))
		}
	}
	for i := range a.Routes {
		if seam := a.outsideSeam(&a.Routes[i]); seam != "" {
			a.out.Seams = append(a.out.Seams, seam)
		}
	}
	for _, site := range a.out.Sites {
		a.out.Seams = append(a.out.Seams, site.Seam)
	}
	slices.Sort(a.out.Names)
	slices.Sort(a.out.Seams)
	a.out.Seams = slices.Compact(a.out.Seams)
	slices.SortStableFunc(a.out.Sites, func(s, t wiring.Site) int {
		return cmp.Or(cmp.Compare(s.File, t.File), s.Line-t.Line, cmp.Compare(s.Seam, t.Seam))
	})
	slices.SortStableFunc(a.out.Faults, func(f, g wiring.Fault) int { return cmp.Or(cmp.Compare(f.File, g.File), f.Line-g.Line) })
}
