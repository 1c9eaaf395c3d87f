package script

import (
	"slices"
	"strings"

	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/internal/syntax"
)

// installed names the guard that a statement puts before the routes which come after it, or gives "". It
// is a router's own "use", a library's extension, or a helper that is named for that, as addAdminMiddleware is.
func (a *analysis) installed(call *syntax.Node) string {
	if a.Dialect.Attaches != nil {
		if extension := a.Dialect.Attaches(call); extension != "" {
			return extension
		}
	}
	if !call.Parent.Is(syntax.Block) {
		return ""
	}
	if name := wordsOf(call.Last()); name.starts(vocab("add use install")) && name.ends(vocab("middleware")) && name.any(subjects) {
		return chain(call)
	}
	for _, use := range a.Uses {
		if use.Ordered && use.Expr.Parent == call {
			if g := a.appliedGuard(use.Expr); g != nil {
				return g.name
			}
		}
	}
	return ""
}

// addInstallation describes the order of a middleware and of what cannot be judged without the base: the calls that
// hand its router to other code and, where a helper installs it, the routes below its path.
func (a *analysis) addInstallation(r *scope.Refuser, call *syntax.Node) {
	g := &guard{name: a.installed(call)}
	out := scope.Check{Text: spelled(call), Title: g.name, Line: call.Line()}
	for n := range call.Parent.All() {
		if n.Kind != syntax.Call || call.Holds(n) || !a.mayRouteBehind(n, call) {
			continue
		}
		switch errand := (scope.Errand{Callee: n.X.Brief() + "(" + n.List[0].Brief() + ")", Line: n.Line()}); {
		case wordsOf(errand.Callee).any(publicWords, vocab("static")):
		case n.Start > call.End:
			out.Behind = append(out.Behind, errand)
		default:
			out.Ahead = append(out.Ahead, errand)
		}
	}
	addMinor(r, &check{guard: g}, out, scope.Fate{Stops: true, Serves: true, Owed: call.Last() != "use"})
}

// mayRouteBehind tells whether a call may register a route that an installation is meant for, and that no other rule pairs with it.
func (a *analysis) mayRouteBehind(call, installation *syntax.Node) bool {
	if installation.Last() != "use" {
		return slices.ContainsFunc(a.Routes, func(route Route) bool { return route.At == call }) && startsAs(call.Arg(0, ""), installation.Arg(0, ""))
	}
	// What is given the router only to serve it has a result that is kept.
	return len(a.targets[call]) > 0 && slices.ContainsFunc(call.List, func(arg *syntax.Node) bool { return passes(arg, installation.X.X) }) &&
		!carrier(call).Parent.Is(syntax.Assign) && !slices.ContainsFunc(a.Routes, func(route Route) bool { return slices.Contains(funcsOf(a.targets[call]), route.At.In) }) &&
		slices.ContainsFunc(funcsOf(a.targets[call]), func(f *syntax.Func) bool { return !f.Body.Has(func(n *syntax.Node) bool { return n.Last() == "use" }) })
}

// passes tells whether an argument is a value, or an object that holds it.
func passes(arg, value *syntax.Node) bool {
	return isSame(arg, value) || arg.Is(syntax.Dict) && slices.ContainsFunc(arg.List, func(entry *syntax.Node) bool { return entry.Y != nil && isSame(entry.Y, value) })
}

// startsAs tells whether a path starts with another, as both are written.
func startsAs(path, prefix *syntax.Node) bool {
	const quotes = "'\"`"
	return path.Is(syntax.String) && prefix.Is(syntax.String) && strings.HasPrefix(strings.Trim(path.Source(), quotes), strings.Trim(prefix.Source(), quotes))
}
