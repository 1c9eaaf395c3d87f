package script

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// markReachable marks every function that live code calls or mentions, from the roots on.
func (a *analysis) markReachable(queue []*syntax.Func) {
	for _, m := range a.Values.Modules {
		if m.Role == syntax.Aside {
			queue = append(queue, m.Funcs...)
		}
	}
	named := map[string][]*syntax.Node{}
	for _, f := range a.funcs {
		for n := range f.Body.All() {
			switch n.Kind {
			case syntax.Def:
				named[n.Func.Name] = append(named[n.Func.Name], n)
				if n.Parent.Is(syntax.Assign) && n.Parent.X.Last() != n.Func.Name {
					named[n.Parent.X.Last()] = append(named[n.Parent.X.Last()], n)
				}
			case syntax.ClassDef:
				named[n.Class.Name] = append(named[n.Class.Name], n)
			}
		}
	}
	delete(named, "")
	for ; len(queue) > 0; queue = queue[1:] {
		if f := queue[0]; !a.reachable[f] {
			a.reachable[f] = true
			for n := range f.Body.All() {
				if fresh := slices.DeleteFunc(a.mentions(n, named), func(f *syntax.Func) bool { return a.reachable[f] }); len(fresh) > 0 && a.isLive(n) {
					queue = append(queue, fresh...)
				}
			}
		}
	}
}

// mentions gives the functions that may run because of one node.
func (a *analysis) mentions(n *syntax.Node, named map[string][]*syntax.Node) []*syntax.Func {
	var definitions []*syntax.Node
	switch {
	case n.Kind == syntax.Call:
		return funcsOf(a.targets[n])
	case n.Kind == syntax.Def && (n.In.Node != nil && n.Func.Class == nil && len(n.List) > 0 || !n.Declares && !n.Parent.Is(syntax.Assign) || a.isGivenAway(n)):
		return []*syntax.Func{n.Func}
	case n.Kind == syntax.ClassDef && len(n.List) > 0:
		definitions = []*syntax.Node{n}
	case n.Kind == syntax.String && !strings.ContainsAny(n.Text, " \n") && !isListing(n):
		definitions = slices.Clone(named[lastName(n.Text)])
		for _, d := range named[lastName(n.Text)] {
			if d.Kind == syntax.ClassDef && strings.Contains(n.Text, ".") {
				// A class that a setting names is driven by code that cannot be seen.
				definitions = append(definitions, d.Z.List...)
			}
		}
	case !n.Is(syntax.Name, syntax.Attr) || isTarget(n) || isListing(n):
	case a.isUnresolved(n):
		definitions = named[n.Text]
	default:
		for _, v := range a.Values.Unwrapped(a.Values.Of(n)) {
			if v.Kind == values.Function && !n.Parent.Is(syntax.If, syntax.Not) {
				definitions = append(definitions, v.Func.Node)
			} else if v.Kind == values.Class {
				definitions = append(definitions, v.Class.Node)
			} else if v.Kind == values.Outside && aliased.MatchString(v.Path) {
				definitions = append(definitions, named[lastName(v.Path)]...)
			}
		}
		if n.Kind == syntax.Attr {
			definitions = append(definitions, a.Values.Definitions(n)...)
		}
	}
	return a.runBy(definitions)
}

// isGivenAway tells whether a function is hung on an object of which the analysis knows nothing, as in "reader.onload = …".
func (a *analysis) isGivenAway(def *syntax.Node) bool {
	store := def.Parent
	return store.Is(syntax.Assign) && store.X.Is(syntax.Attr, syntax.Index) && !store.X.X.Is(syntax.Self) &&
		!slices.ContainsFunc(a.Values.Of(store.X.X), func(v values.Value) bool { return v.Kind != values.Outside })
}

// isListing tells whether n only imports or exports a name.
func isListing(n *syntax.Node) bool {
	s := n.Statement()
	if n.X.Is(syntax.Import) {
		return n.Parent.Is(syntax.Assign)
	}
	return s.Kind == syntax.Assign && s.In.Node == nil && s.MemberOf() == nil && s.X.Is(syntax.Name) &&
		(s.X.Text == "__all__" || n.Parent == s && n.Kind == syntax.Name || s.X.Text == "default" && n.Parent.Is(syntax.Pair))
}

// runBy gives the functions among definitions, and of each class the methods that
// the language or a base class outside the repository may call.
func (a *analysis) runBy(definitions []*syntax.Node) []*syntax.Func {
	var found []*syntax.Func
	for _, d := range definitions {
		if d.Kind == syntax.Def {
			found = append(found, d.Func)
		}
		if d.Kind != syntax.ClassDef {
			continue
		}
		driven := len(d.List) > 0 && !inert.has(d.List[0].Last()) || a.hasFramework(d.Class)
		for _, class := range a.Values.Lineage(d.Class) {
			for _, method := range values.Methods(class) {
				isHook := method.Private && len(a.callers[method]) == 0 && a.hasFramework(d.Class) && a.strengthOfFunc(method) == unnamed
				if driven && !method.Private && !a.isOwnGuard(method, d.Class) || isHook || values.IsConstructor(method) || strings.HasSuffix(method.Name, "__") || hookMethods.has(method.Name) {
					found = append(found, method)
				}
			}
		}
	}
	return found
}

// isOwnGuard tells whether a method of a class is a check of the project's own, which no base class
// would call: it is static, or the bases are plain views or forms, whose only such hooks are questions or named "clean".
func (a *analysis) isOwnGuard(f *syntax.Func, class *syntax.Class) bool {
	if a.strengthOfFunc(f) != evident || wordsOf(f.Name).starts(askVerbs) || wordsOf(f.Name).starts(vocab("clean")) {
		return false
	}
	bases := a.Values.OutsideBases(class)
	return slices.ContainsFunc(f.Node.List, func(d *syntax.Node) bool { return d.Last() == "staticmethod" }) ||
		len(bases) > 0 && len(f.Node.List) == 0 && !slices.ContainsFunc(bases, func(base string) bool { return !plainViews.MatchString(base) })
}

var plainViews = regexp.MustCompile(`^(django\.views|django\.forms|django\.contrib\.auth\.mixins|flask\.views|starlette\.endpoints|http\.server)\.`)

// hookMethods are called by frameworks on classes that inherit nothing from them.
var hookMethods = vocab(`process_request process_view process_resource has_permission has_object_permission canActivate`)

func (a *analysis) hasFramework(class *syntax.Class) bool {
	return slices.ContainsFunc(a.Values.OutsideBases(class), func(path string) bool {
		return !vocab("object ABC Protocol Generic").has(lastName(path))
	})
}

func funcsOf(edges []edge) []*syntax.Func {
	var found []*syntax.Func
	for _, e := range edges {
		found = appendNew(found, e.to)
	}
	return found
}

// way is how a seam gets to a function: by the edges, in order.
type way struct {
	seam  *syntax.Func
	edges []edge
}

// delegatingTo gives the seams that hand their work to a dispatcher. Its sites stand for them
// too, so that moving a route's body into a function named "handle…" takes no guard from it.
func (a *analysis) delegatingTo(seam *syntax.Func) []*syntax.Func {
	if seam.Class != nil && seam.Name == "dispatch" && a.wraps(seam) {
		// A view's own dispatch stands before its methods.
		return slices.DeleteFunc(values.Methods(seam.Class), func(f *syntax.Func) bool { return a.seams[f] != routed })
	}
	if a.seams[seam] != dispatcher {
		return nil
	}
	var found []*syntax.Func
	for _, e := range a.callers[seam] {
		for _, w := range a.waysTo(e.at.In, nil) {
			if !e.unsure && !slices.ContainsFunc(w.edges, func(e edge) bool { return e.unsure }) {
				found = appendNew(found, w.seam)
			}
		}
	}
	return found
}

// leavesPage tells a call from a browser's code into other code. That may stand for a request, and the caller is no seam of what it calls.
func (e edge) leavesPage() bool { return e.at.In.Module.Browser && !e.to.Module.Browser }

// waysTo gives the shortest way to f from each nearest seam, and from each seam in also.
func (a *analysis) waysTo(f *syntax.Func, also map[*syntax.Func]bool) []way {
	type step struct {
		way
		// beyond is set once the search has gone past a seam.
		beyond bool
	}
	var found []way
	seen := map[*syntax.Func]bool{}
	// Guessed edges wait until the sure ones are used up.
	for sure, guessed := []step{{way: way{seam: f}}}, []step(nil); len(sure) > 0; sure, guessed = guessed, nil {
		for ; len(sure) > 0; sure = sure[1:] {
			at := sure[0]
			if seen[at.seam] || !a.reachable[at.seam] {
				continue
			}
			seen[at.seam] = true
			isSeam := a.seams[at.seam] != noSeam
			if isSeam && !at.beyond || also[at.seam] {
				found = append(found, at.way)
			}
			if isSeam && len(also) == 0 {
				continue
			}
			for _, e := range a.callers[at.seam] {
				next := step{way{e.at.In, append([]edge{e}, at.edges...)}, at.beyond || isSeam}
				if e.leavesPage() && !also[e.at.In] {
					continue
				} else if e.unsure {
					guessed = append(guessed, next)
				} else {
					sure = append(sure, next)
				}
			}
		}
	}
	return found
}
