// Package route finds guarding middleware, the places where it is applied, and
// the handlers behind each of those.
package route

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"

	"github.com/org/verify-action/internal/gosite"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// Middleware is a guard that stands in front of handlers.
type Middleware struct {
	Name string
	// Func is nil for a dependency's middleware.
	Func *graph.Func
	// Gates holds the functions that check a request and then hand it on.
	Gates []*graph.Func
}

// Finder finds middleware and routes, and remembers them.
type Finder struct {
	*check.Finder
	// declared reports whether the policy names a function as a guard.
	declared func(types.Object) bool
	gates    map[*graph.Func][]*graph.Func
	held     map[*graph.Var]*Middleware
	leads    map[*graph.Func]bool
}

// NewFinder makes a Finder.
func NewFinder(checks *check.Finder, declared func(types.Object) bool) *Finder {
	return &Finder{checks, declared, map[*graph.Func][]*graph.Func{}, map[*graph.Var]*Middleware{}, map[*graph.Func]bool{}}
}

// handlerLike reports whether a type can be what a middleware wraps.
func handlerLike(t types.Type) bool {
	switch shape := t.Underlying().(type) {
	case *types.Signature:
		return true
	case *types.Interface:
		return shape.NumMethods() > 0 && !body.IsError(t) && !body.IsRequest(t)
	}
	return body.IsHandler(t)
}

// nextParam gives the index of the parameter that a function wraps, or -1.
func nextParam(sig *types.Signature) int {
	if sig == nil || sig.Results().Len() == 0 {
		return -1
	}
	result := sig.Results().At(0).Type()
	for i := range sig.Params().Len() {
		t := sig.Params().At(i).Type()
		if handlerLike(t) && (types.AssignableTo(result, t) || body.IsHandler(t) && body.IsHandler(result)) {
			return i
		}
	}
	return -1
}

// middlewareType reports whether values of a type can be handed to a router as middleware.
func middlewareType(t types.Type) bool {
	sig, ok := t.Underlying().(*types.Signature)
	return ok && (isChain(t) || body.Intercepts(sig) || body.IsHandler(t))
}

// Of gives the middleware that a function is or makes, or nil.
func (r *Finder) Of(f *graph.Func) *Middleware {
	if f.Sig == nil {
		return nil
	}
	makes := f.Sig.Results().Len() > 0 && middlewareType(f.Sig.Results().At(0).Type())
	if !makes && !middlewareType(f.Sig) {
		return nil
	}
	gates := r.gatesOf(f)
	if len(gates) == 0 && !r.Known(f.Name) && (f.Obj == nil || !r.declared(f.Obj)) {
		return r.madeBy(f)
	}
	if len(gates) == 0 && !makes && nextParam(f.Sig) < 0 && !body.Chained(f.Sig) && len(r.Forwarding(f)) == 0 {
		return nil
	}
	return &Middleware{f.Name, f, gates}
}

// madeBy gives the dependency's middleware that a function sets up and always returns, or nil.
func (r *Finder) madeBy(f *graph.Func) *Middleware {
	if f.Body == nil || len(f.Returns()) != 1 || len(f.Returns()[0].Results) != 1 || nextParam(f.Sig) >= 0 {
		return nil
	}
	made := ast.Unparen(f.Returns()[0].Results[0])
	if call := r.CallAt(made); call != nil && len(call.Targets) == 0 && nextParam(call.Sig()) < 0 {
		return r.outside(call.Obj, f.Type(made))
	}
	method, ok := f.Object(made).(*types.Func)
	if !ok {
		return nil
	}
	return r.outside(method, f.Type(made))
}

func (r *Finder) gatesOf(f *graph.Func) []*graph.Func {
	gates, done := r.gates[f]
	if done || f.Sig == nil {
		return gates
	}
	r.gates[f] = nil
	if r.isGate(f) {
		gates = append([]*graph.Func{f}, r.helpers(f)...)
	} else if f.Sig.Results().Len() > 0 && (handlerLike(f.Sig.Results().At(0).Type()) || nextParam(f.Sig) >= 0) {
		for _, ret := range f.Returns() {
			if len(ret.Results) > 0 {
				gates = append(gates, r.gatesIn(graph.Place{In: f, Expr: ret.Results[0]}, map[ast.Expr]bool{})...)
			}
		}
	} else if body.IsHandler(f.Sig) {
		gates = r.inPlace(f)
	}
	r.gates[f] = gates
	return gates
}

// isGate reports whether a function checks a request and then hands it on.
func (r *Finder) isGate(f *graph.Func) bool {
	handsOn := len(r.Forwarding(f)) > 0 || body.Chained(f.Sig)
	return handsOn && (len(r.In(f)) > 0 || len(r.helpers(f)) > 0 || r.searches(f) || r.deniesOnFailure(f) || r.abortsUnmarked(f)) || r.delegates(f)
}

// deniesOnFailure reports whether a function denies a request before it hands that on, though only where some call fails. Such a condition is no check of its own.
func (r *Finder) deniesOnFailure(f *graph.Func) bool {
	forwards := r.Forwarding(f)
	return len(forwards) > 0 && slices.ContainsFunc(r.Body(f).Denying(body.Denies), func(cond *flow.Cond) bool { return cond.Stmt.End() < forwards[0].Expr.Pos() })
}

// abortsUnmarked reports whether a link of a chain ends some requests by what a cookie says, or after a helper has asked guards.
// Unlike a cache, it then refuses, though its own code shows no denial.
func (r *Finder) abortsUnmarked(f *graph.Func) bool {
	if !body.Chained(f.Sig) || !slices.ContainsFunc(f.Calls, body.Aborts) {
		return false
	}
	asksGuards := slices.ContainsFunc(f.Calls, func(call *graph.Call) bool {
		return len(call.Targets) == 1 && !call.Dynamic && call.Targets[0].Body != nil && r.Denies(call.Targets[0])
	})
	return slices.ContainsFunc(r.Body(f).Conds, func(cond *flow.Cond) bool {
		calls := r.CallsIn(cond.Stmt)
		return slices.ContainsFunc(calls, body.Aborts) && (asksGuards || slices.ContainsFunc(calls, func(call *graph.Call) bool { return call.Name() == "Cookie" }))
	})
}

// delegates reports whether a middleware's handler ends by leaving its request, and the next handler, to a dependency's middleware.
func (r *Finder) delegates(f *graph.Func) bool {
	if f.Parent == nil || nextParam(f.Parent.Sig) < 0 || !body.IsHandler(f.Sig) || len(f.Body.List) == 0 {
		return false
	}
	next := f.Parent.Sig.Params().At(nextParam(f.Parent.Sig))
	return slices.ContainsFunc(r.CallsIn(f.Body.List[len(f.Body.List)-1]), func(call *graph.Call) bool {
		if i := nextParam(call.Sig()); i < 0 || i >= len(call.Expr.Args) || f.Object(call.Expr.Args[i]) != next {
			return false
		}
		m := r.called(call)
		return m != nil && m.Func == nil
	})
}

// searches reports whether a function hands a request on from within a loop, and denies it if the loop runs out.
func (r *Finder) searches(f *graph.Func) bool {
	return slices.ContainsFunc(r.Forwarding(f), func(call *graph.Call) bool {
		for n := f.Above(call.Expr); n != nil; n = f.Above(n) {
			if loop, ok := n.(*ast.RangeStmt); ok {
				rest := gosite.Statements(f.Above(loop))
				return slices.ContainsFunc(rest, func(s ast.Stmt) bool { return s.Pos() > loop.End() && r.MarkIn(f, s).Grade == body.Denies })
			}
		}
		return false
	})
}

// inPlace gives the gates among the literals that a handler calls where it writes them, as it may to collect their error.
func (r *Finder) inPlace(f *graph.Func) []*graph.Func {
	return slices.DeleteFunc(slices.Clone(f.Lits), func(lit *graph.Func) bool {
		call, ok := f.Above(lit.Node).(*ast.CallExpr)
		return !ok || ast.Unparen(call.Fun) != lit.Node || !r.isGate(lit)
	})
}

// helpers gives the functions with checks to which a middleware leaves its work.
func (r *Finder) helpers(f *graph.Func) []*graph.Func {
	var found []*graph.Func
	for _, call := range f.Calls {
		if call.Dynamic || len(call.Targets) != 1 || len(r.In(call.Targets[0])) == 0 || slices.ContainsFunc(r.In(f), func(c *check.Check) bool { return c.Call == call }) {
			continue
		}
		if r.PassedOn(call) != nil || body.Chained(f.Sig) && body.Aborts(call) {
			found = append(found, call.Targets[0])
		}
	}
	return found
}

// gatesIn gives the gates of a value that a function returns.
func (r *Finder) gatesIn(at graph.Place, seen map[ast.Expr]bool) []*graph.Func {
	if seen[at.Expr] {
		return nil
	}
	seen[at.Expr] = true
	if f := r.FuncAt(at.In, at.Expr); f != nil {
		return r.gatesOf(f)
	}
	gates := slices.DeleteFunc(slices.Clone(r.Methods(at.In.Type(at.Expr))), func(f *graph.Func) bool { return !r.isGate(f) })
	if expr, ok := ast.Unparen(at.Expr).(*ast.CallExpr); ok {
		call := r.CallAt(expr)
		if call != nil && nextParam(call.Sig()) < 0 {
			for _, target := range call.Targets {
				gates = append(gates, r.gatesOf(target)...)
			}
			return gates
		}
		if call != nil && len(call.Targets) == 1 && r.isShorthand(at.In) {
			gates = append(gates, r.gatesOf(call.Targets[0])...)
		}
		for _, arg := range expr.Args {
			gates = append(gates, r.gatesIn(graph.Place{In: at.In, Expr: arg}, seen)...)
		}
	} else if v := r.VarAt(at); v != nil && v.Of == nil {
		for _, source := range r.Sources(v) {
			gates = append(gates, r.gatesIn(source, seen)...)
		}
	}
	return gates
}

// isShorthand reports whether a function only wraps its handler in others, and is itself handed to a router or a chain.
func (r *Finder) isShorthand(f *graph.Func) bool {
	return isChain(f.Sig) && len(f.Body.List) == 1 && f.Declared() && len(f.Users) > 0
}

// valueAt gives the middleware that an expression stands for, or nil.
func (r *Finder) valueAt(at graph.Place) *Middleware {
	if !middlewareType(at.In.Type(at.Expr)) {
		return nil
	}
	if f := r.FuncAt(at.In, at.Expr); f != nil {
		return r.Of(f)
	}
	if expr, ok := ast.Unparen(at.Expr).(*ast.CallExpr); ok {
		call := r.CallAt(expr)
		switch {
		case call == nil && len(expr.Args) == 1:
			return r.valueAt(graph.Place{In: at.In, Expr: expr.Args[0]})
		case call == nil || nextParam(call.Sig()) >= 0:
			return nil
		}
		return r.called(call)
	}
	if fn, ok := at.In.Object(at.Expr).(*types.Func); ok {
		return r.outside(fn, at.In.Type(at.Expr))
	}
	if v := r.VarAt(at); v != nil {
		return r.heldBy(v)
	}
	return nil
}

// called gives the middleware that a call makes or applies, or nil.
func (r *Finder) called(call *graph.Call) *Middleware {
	if _, method := call.Obj.(*types.Func); !method {
		if m := r.valueAt(graph.Place{In: call.In, Expr: call.Expr.Fun}); m != nil || nextParam(call.Sig()) >= 0 {
			return m
		}
	}
	if len(call.Targets) == 1 {
		return r.Of(call.Targets[0])
	}
	return r.outside(call.Obj, call.In.Type(call.Expr))
}

// outside gives a dependency's middleware, which only its name can tell.
func (r *Finder) outside(obj types.Object, t types.Type) *Middleware {
	if obj == nil {
		return nil
	}
	sig, _ := t.Underlying().(*types.Signature)
	shaped := sig != nil && (nextParam(sig) >= 0 || body.Intercepts(sig) || body.Linked(sig)) || body.IsHandler(t) && nextParam(signature(obj)) >= 0
	if shaped && (r.declared(obj) || !r.Owns(obj) && (lexicon.GuardingMiddleware(graph.Name(obj)) || lexicon.Protects(obj.Name()))) {
		return &Middleware{Name: graph.Name(obj)}
	}
	return nil
}

func signature(obj types.Object) *types.Signature {
	sig, _ := obj.Type().Underlying().(*types.Signature)
	return sig
}

// heldBy gives the one middleware that a variable holds, or nil. What is not a
// guard may stand beside it, as a default that does nothing.
func (r *Finder) heldBy(v *graph.Var) *Middleware {
	held, done := r.held[v]
	if done || v.Of != nil && v.Of.Obj != nil && routerMethods[v.Of.Obj.Name()] || slices.ContainsFunc(v.Defs, func(def graph.Def) bool { return def.Part }) {
		return held
	}
	r.held[v] = nil
	sources := r.Sources(v)
	for _, source := range sources {
		m := r.valueAt(source)
		switch {
		case m == nil && (v.Of != nil || len(sources) > 2):
			return nil
		case m == nil:
		case held == nil || m.Name == held.Name:
			held = m
		case m.Func != nil && held.Func != nil && isChoice(sources):
			held = &Middleware{source.In.Name, source.In, slices.Concat(held.Gates, m.Gates)}
		default:
			return nil
		}
	}
	r.held[v] = held
	return held
}

// isChoice reports whether some values are what one function gives back, each in a return of its own. They are then known by its name.
func isChoice(values []graph.Place) bool {
	returns := map[*ast.ReturnStmt]bool{}
	for _, value := range values {
		for _, ret := range value.In.Returns() {
			returns[ret] = returns[ret] || value.In == values[0].In && ret.Pos() <= value.Expr.Pos() && value.Expr.End() <= ret.End()
		}
	}
	maps.DeleteFunc(returns, func(_ *ast.ReturnStmt, gives bool) bool { return !gives })
	return len(returns) == len(values)
}

// Wraps reports whether a function has the form of a middleware, or of a maker
// of one, whether or not it guards.
func (r *Finder) Wraps(f *graph.Func) bool {
	if nextParam(f.Sig) >= 0 {
		return true
	}
	if f.Sig.Results().Len() == 0 {
		return false
	}
	made, ok := f.Sig.Results().At(0).Type().Underlying().(*types.Signature)
	return ok && (nextParam(made) >= 0 || body.Intercepts(made) || body.Chained(made))
}
