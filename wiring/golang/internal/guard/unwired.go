package guard

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/digest"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
	"github.com/org/verify-action/wiring/golang/internal/load"
)

// maxSpare is how many unused middlewares a service may have before it looks like a library of them.
const maxSpare = 2

// judgeUnwired reports the guards that no production path leads to, and the
// declared seams that do not lead to theirs.
func (a *analysis) judgeUnwired() {
	placed := map[string]bool{}
	for _, s := range a.sites {
		placed[s.Guard] = true
	}
	var unwired []*graph.Func
	service := a.isService()
	unread := a.partlyRead()
	for _, f := range a.Funcs {
		if f.Declared() && !f.Support && !f.Pkg.Broken && !placed[f.Name] && a.isUnwired(f, service) && (!unread || !f.Exported() && firstUser(f) == nil) {
			unwired = append(unwired, f)
		}
	}
	for _, f := range unwired {
		if !slices.ContainsFunc(unwired, func(outer *graph.Func) bool { return a.explains(outer, f) }) {
			a.reportUnwired(f)
		}
	}
	for _, d := range a.policy.declarations {
		if !slices.Contains(unwired, d.guard.fn) && !unread {
			a.judgeSeams(d, placed[d.guard.name])
		}
	}
}

// partlyRead reports whether a module that could not be loaded, or a program that does
// not compile, may use whatever an exported function leads to.
func (a *analysis) partlyRead() bool {
	return slices.ContainsFunc(a.Problems, func(p wiring.Problem) bool { return path.Base(p.File) == "go.mod" }) ||
		slices.ContainsFunc(a.Packages, func(p *load.Package) bool { return p.Broken && a.Role(p) != graph.Support && len(p.OwnImports()) > 0 })
}

// explains reports whether inner is unwired only because outer is. Of the two, a
// declared guard is the one to report.
func (a *analysis) explains(outer, inner *graph.Func) bool {
	if outer == inner {
		return false
	}
	if a.policy.declares(outer.Name) != a.policy.declares(inner.Name) {
		return a.policy.declares(outer.Name) && (a.reach(outer)[inner] || a.reach(inner)[outer])
	}
	return a.reach(outer)[inner] && !a.reach(inner)[outer] || builds(outer, inner)
}

// builds reports whether a function makes the values of which another is a method.
func builds(f, method *graph.Func) bool {
	names := func(f *graph.Func) bool { return slices.Contains(f.Globals, types.Object(graph.Receiver(method.Obj))) }
	return f.Sig.Recv() == nil && method.Sig.Recv() != nil && (names(f) || slices.ContainsFunc(f.Lits, names))
}

// used reports whether reachable code calls or mentions a function, other than its own.
func (a *analysis) used(f *graph.Func) bool {
	counts := func(in *graph.Func) bool { return in.Live && in.Top() != f.Top() }
	return f.Obj == nil && f.Live || slices.ContainsFunc(f.Callers, func(call *graph.Call) bool { return counts(call.In) }) ||
		slices.ContainsFunc(f.Users, func(ref *graph.Ref) bool { return counts(ref.In) })
}

func (a *analysis) isUnwired(f *graph.Func, service bool) bool {
	switch {
	case a.policy.declares(f.Name):
		return !a.isEntryGuard(f)
	case f.Live && a.used(f), !a.req.Discover:
		return false
	case a.Known(f.Name) && (service || !f.Live || graph.Private(f.Pkg) || firstUser(f) != nil):
		return !f.Live || a.Role(f.Pkg) == graph.Library && f.Sig.Recv() == nil || len(a.sitesIn(f)) == 0 || a.isGuard(f)
	case f.Live && (a.Role(f.Pkg) != graph.Library || !graph.Private(f.Pkg) && !service || f.Short() == "ServeHTTP"):
		return false
	case f.Exported() && !graph.Private(f.Pkg) && (!service || strings.Contains(doc(f), "Deprecated:")):
		return false
	}
	return a.looksUnwired(f) && !signsIn(f) && !a.inTemplate(f) && !a.inOtherBuild(f) && !a.isVariant(f) && !forTests.MatchString(doc(f))
}

// inOtherBuild reports whether production code that this build leaves out, as for a build tag, names a function.
func (a *analysis) inOtherBuild(f *graph.Func) bool {
	name := regexp.MustCompile(`\b` + regexp.QuoteMeta(f.Short()) + `\b`)
	return a.Unbuilt(f.Pkg, func(text []byte) bool {
		return name.Match(text) && !bytes.Contains(text, []byte("//go:build ignore")) && !bytes.Contains(text, []byte("func "+f.Short()+"("))
	})
}

var forTests = regexp.MustCompile(`(?i)\bonly (used )?(in|for|by) test|\b(in|for|by) test\w* only\b`)

// isVariant reports whether a function only leaves its answer to one that is in use: a namesake, or a guard of which it demands nothing itself.
func (a *analysis) isVariant(f *graph.Func) bool {
	returns := f.Returns()
	if len(returns) != 1 || len(returns[0].Results) != 1 {
		return false
	}
	call := a.CallAt(returns[0].Results[0])
	if call == nil {
		return false
	}
	adapts := len(f.Body.List) == 1 && !a.takesRequest(f) && !slices.ContainsFunc(call.Expr.Args, func(arg ast.Expr) bool { return f.Info().Types[arg].Value != nil })
	return slices.ContainsFunc(call.Targets, func(inner *graph.Func) bool {
		return inner != f && (strings.EqualFold(call.Name(), f.Short()) || adapts && len(a.sitesOf(inner)) > 0) &&
			slices.ContainsFunc(inner.Callers, func(other *graph.Call) bool { return other.In.Live && other.In != f })
	})
}

// signsIn reports whether f is a client's way to prove itself to somebody else.
func signsIn(f *graph.Func) bool {
	owner := graph.Receiver(f.Obj)
	return owner != nil && lexicon.SignsIn(f.Pkg.Name, owner.Name(), f.Short())
}

func doc(f *graph.Func) string {
	if decl, ok := f.Node.(*ast.FuncDecl); ok {
		return decl.Doc.Text()
	}
	return ""
}

// isEntryGuard reports whether a declared guard is a handler that checks for itself.
func (a *analysis) isEntryGuard(f *graph.Func) bool {
	declaresSeams := slices.ContainsFunc(a.policy.declarations, func(d *declaration) bool { return d.guard.fn == f && len(d.seams) > 0 })
	return f.Live && !declaresSeams && body.Dispatches(f) && f.Short() == "ServeHTTP"
}

// looksUnwired reports whether an unused function is surely a guard, and no mere helper.
func (a *analysis) looksUnwired(f *graph.Func) bool {
	if m := a.routes.Of(f); m != nil && len(m.Gates) > 0 {
		handler := body.Chained(f.Sig) || check.MakesHandler(f.Sig) && !slices.ContainsFunc(m.Gates, func(gate *graph.Func) bool { return len(a.Forwarding(gate)) > 0 })
		return slices.ContainsFunc(m.Gates, a.Denies) && (!handler || lexicon.GuardingMiddleware(f.Name) || check.Named(f) > lexicon.None || lexicon.Middleware(f.Name))
	}
	if f.Live && check.Named(f) == lexicon.None {
		return false
	}
	asked := a.tests.Mentions(f) || slices.ContainsFunc(a.checks, func(c *check.Check) bool { return c.Guard() == f && c.Fate == check.Gates })
	switch a.Rank(f) {
	case lexicon.Strong:
		// A template can call a method that takes nothing.
		named := lexicon.Checks(f.Short()) && f.Sig.Params().Len() > 0
		evident := a.Denies(f) || a.takesRequest(f)
		return f.Sig.Results().Len() > 0 && (named && (asked && !a.Changes(f) || evident) || asked && evident)
	case lexicon.Weak:
		return (asked || vetsCaller(f)) && f.Sig.Results().Len() > 0 && a.takesRequest(f)
	}
	return false
}

// vetsCaller reports whether an unexported function says only yes or no of a user or a session.
func vetsCaller(f *graph.Func) bool {
	results := f.Sig.Results()
	if f.Exported() || results.Len() != 1 || !body.IsBool(results.At(0).Type()) {
		return false
	}
	return slices.ContainsFunc(slices.Collect(f.Sig.Params().Variables()), func(param *types.Var) bool {
		name := graph.TypeName(param.Type())
		return name != nil && lexicon.Identity(name.Name())
	})
}

func (a *analysis) takesRequest(f *graph.Func) bool {
	for param := range f.Sig.Params().Variables() {
		if body.IsRequest(param.Type()) && graph.TypeName(param.Type()).Pkg().Path() != "context" {
			return true
		}
	}
	return false
}

// isService reports whether the tree serves requests itself, and is no library of middleware.
func (a *analysis) isService() bool {
	if a.OnlyShown() {
		return false
	}
	spare, serves := 0, false
	for _, f := range a.Funcs {
		if f.Support || f.Sig == nil || a.Role(f.Pkg) == graph.Sample {
			continue
		}
		if f.Exported() && !graph.Private(f.Pkg) && !a.used(f) && a.routes.Wraps(f) {
			spare++
		}
		serves = serves || f.Run && body.Dispatches(f) && !body.IsCommand(f) || a.registersRoute(f) || a.endsRequest(f)
	}
	return serves && spare <= maxSpare
}

// endsRequest reports whether f is a handler that does work of its own.
func (a *analysis) endsRequest(f *graph.Func) bool {
	return f.Live && body.Dispatches(f) && body.IsHandler(f.Sig) && len(a.Forwarding(f)) == 0 && a.Changes(f) && !a.isGuard(f)
}

func (a *analysis) registersRoute(f *graph.Func) bool {
	return f.Live && slices.ContainsFunc(f.Calls, func(call *graph.Call) bool {
		args := call.Expr.Args
		if len(args) < 2 || !body.IsHandler(f.Type(args[len(args)-1])) {
			return false
		}
		_, fixed := f.Text(args[0])
		return fixed
	})
}

// sitesIn gives the sites that only an unwired guard leads to.
func (a *analysis) sitesIn(f *graph.Func) []*site {
	return slices.DeleteFunc(slices.Clone(a.sites), func(s *site) bool {
		return s.check == nil && s.in().Top() != f || s.check != nil && s.way.seam.Top() != f
	})
}

func (a *analysis) reportUnwired(f *graph.Func) {
	fault := wiring.Fault{
		Rule: evidence.GuardUnwired, Guard: f.Name, Declared: a.policy.declares(f.Name), Hash: digest.Syntax(f.Node),
		Message: "no production path leads to " + f.Name, Remedy: "call it from the seam that it is meant to guard, or delete it",
		Path: []evidence.Step{a.step(f.Name, f.Node)},
	}
	if a.routes.Of(f) != nil {
		fault.Remedy = "wrap the handlers that it is meant to guard in it, or delete it"
	}
	caller := firstUser(f)
	switch {
	case caller != nil && !caller.In.Live:
		fault.Called = true
		fault.Message += fmt.Sprintf(": %s uses it, but nothing in production reaches that", caller.In.Top().Name)
		fault.Path = slices.Insert(fault.Path, 0, a.step(caller.In.Name, caller.Expr))
	case caller != nil:
		fault.Message += fmt.Sprintf(": %s mentions it, but no request gets there", caller.In.Top().Name)
	case a.tests.Mentions(f):
		fault.Message += ": only tests use it"
	}
	for _, d := range a.policy.declarations {
		if d.guard.fn == f && len(d.seams) > 0 {
			fault.Seam, fault.Remedy = d.seams[0].Name, "have "+d.seams[0].Name+" pass it before anything else"
		}
	}
	for _, s := range a.sitesIn(f) {
		fault.Sites = append(fault.Sites, s.ID)
	}
	a.report(fault, f.Node, nil)
}

func firstUser(f *graph.Func) *graph.Place {
	for _, call := range f.Callers {
		if call.In.Top() != f.Top() && !call.Guessed {
			return &graph.Place{In: call.In, Expr: call.Expr}
		}
	}
	if len(f.Users) > 0 && f.Obj != nil {
		return &graph.Place{In: f.Users[0].In, Expr: f.Users[0].Expr}
	}
	return nil
}

// judgeSeams reports each declared seam that does not reach its guard.
func (a *analysis) judgeSeams(d *declaration, placed bool) {
	name := d.guard.name
	if !placed && len(d.seams) == 0 && d.guard.fn == nil && a.Owns(d.guard.obj) {
		a.report(wiring.Fault{
			Rule: evidence.GuardUnwired, Guard: name, Declared: true, Hash: evidence.Digest(name),
			Message: "no production path leads to " + name, Remedy: "call it from the seam that it is meant to guard",
		}, &ast.Ident{NamePos: d.guard.obj.Pos()}, nil)
	}
	for _, seam := range d.seams {
		if slices.ContainsFunc(a.sites, func(s *site) bool { return s.Guard == name && s.Seam == seam.Name }) {
			continue
		}
		a.report(wiring.Fault{
			Rule: evidence.GuardUnwired, Guard: name, Declared: true, Seam: seam.Name, Hash: digest.Syntax(seam.Node),
			Message: fmt.Sprintf("no production path leads from %s to %s", seam.Name, name),
			Remedy:  fmt.Sprintf("have %s pass %s before anything else, or take this seam out of the policy", seam.Name, name),
			Path:    []evidence.Step{a.step(seam.Name, seam.Node)},
		}, seam.Node, nil)
	}
}
