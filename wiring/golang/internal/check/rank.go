package check

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// Named rates a function by its name alone.
func Named(f *graph.Func) lexicon.Rank {
	return lexicon.RankOf(f.Short(), strings.TrimSuffix(f.Name, f.Short()))
}

func (d *Finder) rankOfCall(call *graph.Call) lexicon.Rank {
	rank := lexicon.None
	for _, target := range call.Targets {
		rank = max(rank, d.Rank(target))
	}
	if call.Obj == nil || len(call.Targets) > 0 && !call.Dynamic || slices.ContainsFunc(call.Targets, sortsError) {
		return rank
	}
	name := call.WrittenName()
	owner := strings.TrimSuffix(name, call.Name())
	if d.ScreensOnly(call) {
		return lexicon.Strong
	}
	if d.Owns(call.Obj) {
		// A function type that calls itself in a method only adapts itself to an interface.
		if t := graph.TypeName(call.Obj.Type()); t != nil && (call.In.Sig == nil || call.Obj != call.In.Sig.Recv()) {
			rank = max(rank, lexicon.RankOf(t.Name(), owner))
		}
		return max(rank, lexicon.RankOf(call.Name(), owner))
	}
	if lexicon.Primitive(name) || !standard(call) && lexicon.RankOf(call.Name(), owner) == lexicon.Strong && !configures(call) && !makesRefusal(call.Name(), call.Sig()) {
		return lexicon.Strong
	}
	return rank
}

// ScreensOnly reports whether a variable that is called only ever holds a guarding middleware
// around a handler that does nothing, so that its error is the middleware's verdict.
func (d *Finder) ScreensOnly(call *graph.Call) bool {
	v := d.VarAt(graph.Place{In: call.In, Expr: call.Expr.Fun})
	if v == nil || !body.IsHandler(call.Sig()) || resultsOf(call.Sig()).err < 0 {
		return false
	}
	sources := d.Sources(v)
	return len(sources) > 0 && !slices.ContainsFunc(sources, func(source graph.Place) bool {
		wrap, ok := source.Expr.(*ast.CallExpr)
		if !ok || len(wrap.Args) != 1 || !d.doesNothing(d.FuncAt(source.In, wrap.Args[0])) {
			return true
		}
		maker := cmp.Or(d.CallAt(wrap.Fun), d.CallAt(wrap))
		return maker == nil || !lexicon.GuardingMiddleware(maker.FullName())
	})
}

// doesNothing reports whether a function only returns nil.
func (d *Finder) doesNothing(f *graph.Func) bool {
	if f == nil || len(f.Body.List) != 1 {
		return false
	}
	ret, ok := f.Body.List[0].(*ast.ReturnStmt)
	return ok && len(ret.Results) == 1 && d.Fixed(f, ret.Results[0]).Same(flow.Nil())
}

// standard reports whether a call goes into the standard library.
func standard(call *graph.Call) bool {
	first, _, _ := strings.Cut(call.PkgPath(), "/")
	return !strings.Contains(first, ".")
}

// configures reports whether a method gives its own receiver back, as those of a builder do.
func configures(call *graph.Call) bool {
	results := call.Sig().Results()
	if results.Len() != 1 || call.Receiver() == nil {
		return false
	}
	given := graph.TypeName(results.At(0).Type())
	return given != nil && (given == graph.TypeName(call.In.Type(call.Receiver())) || strings.HasSuffix(given.Name(), "Builder"))
}

// Rank tells how surely a function is a guard: by its name, and by whether all
// that it does is to pass on a denial.
func (d *Finder) Rank(f *graph.Func) lexicon.Rank {
	rank, done := d.ranks[f]
	if done || f.Sig == nil {
		return rank
	}
	if MakesHandler(f.Sig) || len(d.Forwarding(f)) > 0 || ast.IsGenerated(f.File) || body.IsRPC(f) || makesRefusal(f.Short(), f.Sig) && f.Sig.Params().Len() == 0 || sortsError(f) || onlyBuilds(f, 2) || keepsCount(f) {
		d.ranks[f] = lexicon.None
		return lexicon.None
	}
	rank = Named(f)
	d.ranks[f] = rank
	switch r := resultsOf(f.Sig); {
	case r.count == 0 || rank == lexicon.Strong:
	case rank == lexicon.Weak && (d.Denies(f) || readsCredential(f)):
		rank = lexicon.Strong
	case rank == lexicon.Weak && lexicon.Ensures(f.Short()) && d.Changes(f):
		rank = lexicon.None
	case r.count == 1 && r.flag == 0 && f.Declared() && f.Obj.Exported() && lexicon.Permissions(f.Pkg.Name) && f.Sig.Params().Len() > 1 && !lexicon.Reads(f.Short()) && !d.Changes(f):
		rank = lexicon.Strong // as permissions.View(user, note)
	case rank == lexicon.None && (d.onlyDecides(f, r) || d.signsIn(f, r)):
		rank = lexicon.Strong
	case rank == lexicon.None && r.count == 1 && r.err == 0 && f.Sig.Params().Len() > 0 && lexicon.Asks(f.Short()) && !d.Changes(f):
		rank = lexicon.Weak // a question that is answered by an error
	}
	d.ranks[f] = rank
	return rank
}

// makesRefusal reports whether a function is named as the refusal itself, as Forbidden is, and gives no yes or no.
func makesRefusal(name string, sig *types.Signature) bool {
	return len(lexicon.Split(name)) == 1 && lexicon.DeniesOutright(name) && resultsOf(sig).flag < 0
}

// onlyBuilds reports whether a function does nothing but make a message, whatever it is given: by the address of a literal, or through a helper that does.
func onlyBuilds(f *graph.Func, depth int) bool {
	if f.Body == nil || len(f.Body.List) != 1 || len(f.Returns()) != 1 || len(f.Returns()[0].Results) != 1 {
		return false
	}
	result := f.Returns()[0].Results[0]
	if address, ok := result.(*ast.UnaryExpr); ok {
		_, literal := address.X.(*ast.CompositeLit)
		return literal && len(f.Calls) == 0
	}
	return depth > 0 && len(f.Calls) == 1 && f.Calls[0].Expr == result && len(f.Calls[0].Targets) == 1 && onlyBuilds(f.Calls[0].Targets[0], depth-1)
}

// keepsCount reports whether a function is named for a count of checks, and gives no verdict.
func keepsCount(f *graph.Func) bool {
	r := resultsOf(f.Sig)
	return r.count > 0 && r.flag < 0 && r.err < 0 && r.decision < 0 && lexicon.KeepsCount(f.Short())
}

// sortsError reports whether a predicate only says what kind an error is, as IsPermission does.
func sortsError(f *graph.Func) bool {
	return f.Sig != nil && f.Sig.Params().Len() == 1 && body.IsError(f.Sig.Params().At(0).Type()) && resultsOf(f.Sig).flag >= 0
}

// Denies reports whether a function's own code shows that it turns callers away.
func (d *Finder) Denies(f *graph.Func) bool {
	return slices.ContainsFunc(d.all(f), func(c *Check) bool { return c.Rank == lexicon.Strong && c.Fate != Escapes }) ||
		slices.ContainsFunc(f.Returns(), func(ret *ast.ReturnStmt) bool { return d.MarkIn(f, ret).Grade == body.Denies })
}

// verifies reports whether a function asks another guard.
func (d *Finder) verifies(f *graph.Func) bool {
	return slices.ContainsFunc(d.all(f), func(c *Check) bool { return c.Call != nil && !c.presence && c.Rank == lexicon.Strong })
}

// onlyDecides reports whether a function with no telling name denies and does nothing else.
func (d *Finder) onlyDecides(f *graph.Func, r results) bool {
	if r.flag < 0 && r.err < 0 && r.decision < 0 || body.Dispatches(f) || f.Obj != nil && (lexicon.Changes(f.Obj.Name()) || lexicon.WorksBeyondAuth(f.Obj.Name())) {
		return false
	}
	status := r.count > 1 && types.Identical(f.Sig.Results().At(r.count-2).Type(), types.Typ[types.Int]) && r.count > 2
	// In a package named for a credential, Parse is named for that too.
	if r.hasData() && !status && !lexicon.Identity(f.Short()) && (!lexicon.Extracts(f.Short()) || !lexicon.Credential(f.Pkg.Name)) {
		return false
	}
	if r.hasData() && lexicon.Extracts(f.Short()) && !d.verifies(f) {
		return false
	}
	if d.Changes(f) {
		return false
	}
	if r.count == 1 && r.err == 0 && d.deniesTheRest(f) {
		return true
	}
	checks := d.all(f)
	decides := func(c *Check) bool {
		return c.Rank == lexicon.Strong && c.Fate != Escapes && (!c.presence || !r.hasData() || lexicon.DeniesOutright(c.Mark.Text) && !lexicon.Credential(f.Short()))
	}
	if !slices.ContainsFunc(checks, decides) {
		return false
	}
	last := checks[len(checks)-1]
	_, after := last.most(slices.DeleteFunc(last.behind(), func(n *flow.Node) bool { return d.Body(f).Mark(n).Grade > body.Unmarked }))
	return r.flag >= 0 && !r.hasData() || after < body.Works
}

// deniesTheRest reports whether a function only looks for a reason to allow, and ends in a denial.
func (d *Finder) deniesTheRest(f *graph.Func) bool {
	returns := f.Returns()
	allows := func(ret *ast.ReturnStmt) bool { return len(ret.Results) == 1 && f.Info().Types[ret.Results[0]].IsNil() }
	if !slices.ContainsFunc(returns, allows) {
		return false
	}
	last := f.Body.List[len(f.Body.List)-1]
	return d.MarkIn(f, last).Grade == body.Denies && !slices.ContainsFunc(f.Calls, func(call *graph.Call) bool {
		return d.KindOf(call) >= body.Works && d.MarkIn(f, call.Expr).Grade == body.Unmarked
	})
}

// signsIn reports whether a predicate is named for authentication, and says no whenever it has written
// a denial. It may keep a session on its way.
func (d *Finder) signsIn(f *graph.Func, r results) bool {
	if r.count != 1 || r.flag < 0 || !lexicon.Authentication(f.Short()) {
		return false
	}
	denying := slices.DeleteFunc(slices.Clone(d.all(f)), func(c *Check) bool { return c.certain != body.Denies || !d.replies(c) })
	for _, c := range denying {
		for _, values := range c.Refused.Returned {
			if !values[r.flag].Is(false) {
				return false
			}
		}
	}
	return len(denying) > 0
}

// readsCredential reports whether a function looks at a header or a field that proves who calls.
func readsCredential(f *graph.Func) bool {
	return slices.ContainsFunc(f.Calls, func(call *graph.Call) bool {
		if call.Name() == "BasicAuth" {
			return true
		}
		if len(call.Expr.Args) != 1 || !strings.HasPrefix(call.Name(), "Get") {
			return false
		}
		header, ok := f.Text(call.Expr.Args[0])
		return ok && lexicon.Credential(header)
	})
}

// pure reports whether a function's results are all that comes of calling it.
func (d *Finder) pure(f *graph.Func) bool {
	writes := false
	graph.Inspect(f.Body, func(n ast.Node) {
		if assign, ok := n.(*ast.AssignStmt); ok {
			writes = writes || slices.ContainsFunc(assign.Lhs, func(e ast.Expr) bool { _, plain := e.(*ast.Ident); return !plain })
		}
	})
	return !writes && !d.Changes(f) && !slices.ContainsFunc(f.Calls, func(call *graph.Call) bool {
		kind := d.KindOf(call)
		return kind == body.Quiet || kind > body.Computes && d.rankOfCall(call) == lexicon.None && kind != body.Replies
	})
}
