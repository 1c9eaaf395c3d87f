package route

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// Use is one place where a middleware is applied.
type Use struct {
	*Middleware
	// Place is the call that wraps Next, or the value that a router is given.
	graph.Place
	Next ast.Expr
	// Routes holds the handlers behind it, and Missed those that were registered
	// on the same router too early to be.
	Routes, Missed []Route
	// Dropped is set when nothing takes up what it guards.
	Dropped bool
	// Hook is set for a function that a command runs first, and that refuses by its error.
	Hook bool
	// Mounts holds the calls that give a router behind it to a function which registers routes.
	Mounts []*graph.Call
	// Flag is the field of a table's rows that says which of their routes get the middleware, if there is one.
	Flag ast.Expr
	// Panics is set when the router refuses middleware after a route.
	Panics bool
}

// Uses gives the places where f applies a guarding middleware.
func (r *Finder) Uses(f *graph.Func) []*Use {
	var uses []*Use
	add := func(u *Use) {
		if u != nil {
			uses = append(uses, u)
		}
	}
	ast.Inspect(f.Node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return n == f.Node
		case *ast.CallExpr:
			add(r.wrap(r.CallAt(n)))
			for _, arg := range n.Args {
				add(r.handed(graph.Place{In: f, Expr: arg}))
			}
		case *ast.CompositeLit:
			for _, element := range n.Elts {
				if pair, ok := element.(*ast.KeyValueExpr); ok {
					add(r.hook(command{f, n}, types.ExprString(pair.Key), graph.Place{In: f, Expr: pair.Value}))
					element = pair.Value
				}
				add(r.handed(graph.Place{In: f, Expr: element}))
			}
		case *ast.ExprStmt:
			// A function that makes a middleware is called as if it made the check.
			if call := r.CallAt(n.X); call != nil && len(call.Targets) == 1 && nextParam(call.Sig()) < 0 && call.Sig().Results().Len() == 1 {
				at := graph.Place{In: f, Expr: n.X}
				if m := r.valueAt(at); m != nil && !isRouter(f.Type(n.X)) {
					add(&Use{Middleware: m, Place: at, Dropped: true})
				}
			}
		case *ast.AssignStmt:
			add(r.assignedHook(f, n))
			if at := (graph.Place{In: f, Expr: n.Rhs[0]}); len(n.Lhs) == 1 && body.IsBlank(n.Lhs[0]) {
				if m := r.valueAt(at); m != nil && !body.IsHandler(f.Type(at.Expr)) {
					add(&Use{Middleware: m, Place: at, Dropped: true})
				}
			}
		}
		return true
	})
	return uses
}

// wrap gives the use that a call such as requireAuth(handler) is, or nil.
func (r *Finder) wrap(call *graph.Call) *Use {
	if call == nil {
		return nil
	}
	i := nextParam(call.Sig())
	if i < 0 || i >= len(call.Expr.Args) {
		return nil
	}
	m := r.called(call)
	if m == nil || len(m.Gates) > 0 && slices.Contains(r.gatesOf(call.In), m.Gates[0]) || m.Func == nil && r.delegates(call.In) {
		return nil
	}
	u := &Use{Middleware: m, Place: graph.Place{In: call.In, Expr: call.Expr}, Next: call.Expr.Args[i]}
	search := r.search()
	search.behind(graph.Place{In: call.In, Expr: u.Next})
	u.Routes, u.Mounts = search.found, search.mounts
	literal, _ := call.In.Node.(*ast.FuncLit)
	u.Dropped = r.unused(u.Place) || literal != nil && call.In.Parent != nil && r.joinsTooLate(graph.Place{In: call.In.Parent, Expr: literal})
	if outer, ok := call.In.Above(call.Expr).(*ast.CallExpr); ok && r.CallAt(outer) != nil && routerMethod(r.CallAt(outer)) && r.onlyLinks(u) {
		u.Routes = nil
		r.place(u, taker{r.CallAt(outer), call.Expr})
	}
	r.pickRows(u)
	return u
}

// onlyLinks reports whether what a wrapper is given does nothing but go on to the next link of its router's chain.
func (r *Finder) onlyLinks(u *Use) bool {
	next := r.FuncAt(u.In, u.Next)
	return next != nil && len(next.Calls) == 1 && len(r.Forwarding(next)) == 1
}

// unused reports whether a call's result is thrown away, or kept in a local
// variable that nothing reads afterwards.
func (r *Finder) unused(at graph.Place) bool {
	switch above := at.In.Above(at.Expr).(type) {
	case *ast.ExprStmt:
		return true
	case *ast.AssignStmt:
		v, ok := at.In.Object(above.Lhs[0]).(*types.Var)
		if len(above.Lhs) != 1 || body.IsBlank(above.Lhs[0]) {
			return body.IsBlank(above.Lhs[0])
		}
		if _, plain := above.Lhs[0].(*ast.Ident); !ok || !plain || v.Kind() != types.LocalVar || slices.ContainsFunc(r.Var(v).Uses, func(use graph.Place) bool { return use.In != at.In }) {
			return false
		}
		b := r.Body(at.In)
		trace := b.Follow(flow.Walk{From: b.NodeOf(at.Expr), Assume: map[ast.Expr][]flow.Value{at.Expr: {{Assumed: true}}}})
		return v.Pos() >= at.In.Node.Pos() && !slices.ContainsFunc(trace.Reads, func(id *ast.Ident) bool { return !blanked(at.In, id) && !measured(at.In, id) })
	}
	return false
}

func blanked(f *graph.Func, expr ast.Expr) bool {
	assign, ok := f.Above(expr).(*ast.AssignStmt)
	return ok && len(assign.Lhs) == 1 && body.IsBlank(assign.Lhs[0])
}

// joinsTooLate reports whether a value is appended to a list that has been read for the last time.
func (r *Finder) joinsTooLate(at graph.Place) bool {
	grown, ok := at.In.Above(at.Expr).(*ast.CallExpr)
	return ok && at.In.Object(grown.Fun) == types.Universe.Lookup("append") && r.unused(graph.Place{In: at.In, Expr: grown})
}

// measured reports whether a list is only asked for its length.
func measured(f *graph.Func, list ast.Expr) bool {
	call, ok := f.Above(list).(*ast.CallExpr)
	return ok && f.Object(call.Fun) == types.Universe.Lookup("len")
}

// handed gives the use that an argument or an element is, or nil.
func (r *Finder) handed(at graph.Place) *Use {
	m := r.valueAt(at)
	if m == nil || r.passesThrough(at) {
		return nil
	}
	u := &Use{Middleware: m, Place: at}
	for _, taker := range r.takers(at) {
		if body.IsHandler(at.In.Type(at.Expr)) && !r.beforeHandler(taker) {
			return r.behindHandler(u, taker)
		}
		r.place(u, taker)
	}
	if r.joinsTooLate(at) {
		u.Dropped = true
		return u
	}
	if list, ok := at.In.Above(at.Expr).(*ast.CompositeLit); ok && isRouter(at.In.Type(list)) {
		search, chain := r.search(), graph.Place{In: at.In, Expr: list}
		search.derived(chain, chain)
		u.Routes = append(u.Routes, search.found...)
	}
	if body.IsHandler(at.In.Type(at.Expr)) && len(u.Routes)+len(u.Missed) == 0 && len(r.takers(at)) == 0 {
		return nil
	}
	if sig := at.In.Type(at.Expr).Underlying().(*types.Signature); body.Intercepts(sig) {
		u.Routes = r.services()
	}
	return u
}

// passesThrough reports whether a middleware only goes into a conversion, a
// parameter or a field, and is applied from there.
func (r *Finder) passesThrough(at graph.Place) bool {
	var into *graph.Var
	switch above := at.In.Above(at.Expr).(type) {
	case *ast.KeyValueExpr:
		if field, ok := at.In.Object(above.Key).(*types.Var); ok && r.Owns(field) {
			into = r.Var(field)
		}
	case *ast.CallExpr:
		call := r.CallAt(above)
		if call == nil {
			return at.In.Info().Types[above.Fun].IsType()
		}
		i := slices.Index(above.Args, at.Expr)
		if len(call.Targets) == 1 && !routerMethod(call) && !rewraps(call) && i >= 0 && i < call.Targets[0].Sig.Params().Len() {
			param := call.Targets[0].Sig.Params().At(i)
			if middlewareType(param.Type()) {
				into = r.Var(param)
			}
		}
	}
	return into != nil && r.heldBy(into) != nil
}

// taker is a call that is given a middleware, as the argument arg or inside it.
type taker struct {
	*graph.Call
	arg ast.Expr
}

// takers gives the calls that a middleware goes to: directly, in a slice or through an adaptor.
func (r *Finder) takers(at graph.Place) []taker {
	switch above := at.In.Above(at.Expr).(type) {
	case *ast.CallExpr:
		call := r.CallAt(above)
		if spread := r.spreadBy(call, at.Expr); len(spread) > 0 {
			return spread
		}
		if call != nil && !adapts(call) {
			return []taker{{call, at.Expr}}
		}
		outer := r.takers(graph.Place{In: at.In, Expr: above})
		if call != nil && len(outer) == 0 {
			return []taker{{call, at.Expr}}
		}
		return outer
	case *ast.CompositeLit:
		if _, list := at.In.Type(above).Underlying().(*types.Slice); list {
			return r.takers(graph.Place{In: at.In, Expr: above})
		}
	case *ast.AssignStmt, *ast.ValueSpec:
		return r.takersOf(r.assignedTo(at))
	}
	return nil
}

func (r *Finder) takersOf(v *graph.Var) []taker {
	var found []taker
	for _, use := range v.Uses {
		if expr, ok := use.In.Above(use.Expr).(*ast.CallExpr); ok && r.CallAt(expr) != nil {
			found = append(found, taker{r.CallAt(expr), use.Expr})
		}
	}
	return found
}

// spreadBy gives the calls by which a function of the tree hands its variadic parameter to a router, where an argument goes there.
func (r *Finder) spreadBy(call *graph.Call, arg ast.Expr) []taker {
	if call == nil || len(call.Targets) != 1 || routerMethod(call) || !call.Targets[0].Sig.Variadic() {
		return nil
	}
	params := call.Targets[0].Sig.Params()
	if slices.Index(call.Expr.Args, arg) < params.Len()-1 || len(call.Targets[0].Callers) > 1 {
		return nil
	}
	return slices.DeleteFunc(r.takersOf(r.Var(params.At(params.Len()-1))), func(t taker) bool { return !routerMethod(t.Call) })
}

// adapts reports whether a call takes a middleware, and gives it back in another framework's form.
func adapts(call *graph.Call) bool {
	sig := call.Sig()
	return rewraps(call) || sig != nil && len(call.Expr.Args) == 1 && !body.IsHandler(call.In.Type(call.Expr.Args[0])) &&
		sig.Results().Len() == 1 && middlewareType(sig.Results().At(0).Type())
}

// rewraps reports whether a call makes a link of a framework's chain from one that takes a context of the project's own.
func rewraps(call *graph.Call) bool {
	if call.Sig() == nil || len(call.Expr.Args) == 0 || call.Sig().Results().Len() != 1 {
		return false
	}
	from, _ := call.In.Type(call.Expr.Args[0]).Underlying().(*types.Signature)
	to, _ := call.Sig().Results().At(0).Type().Underlying().(*types.Signature)
	return from != nil && to != nil && body.Chained(from) && body.Chained(to) && !types.Identical(from, to)
}

// assignedTo gives the variable or field that takes an expression's value, or an empty one.
func (r *Finder) assignedTo(at graph.Place) *graph.Var {
	var target ast.Expr
	switch above := at.In.Above(at.Expr).(type) {
	case *ast.AssignStmt:
		if i := slices.Index(above.Rhs, at.Expr); i >= 0 {
			target = above.Lhs[i]
		}
	case *ast.ValueSpec:
		if i := slices.Index(above.Values, at.Expr); i >= 0 {
			target = above.Names[i]
		}
	case *ast.KeyValueExpr:
		target = above.Key
	}
	if v := r.VarAt(graph.Place{In: at.In, Expr: target}); v != nil {
		return v
	}
	return &graph.Var{}
}

// beforeHandler reports whether a value of a handler's type stands where a
// middleware does, and is not the route's own handler.
func (r *Finder) beforeHandler(t taker) bool {
	args := t.Expr.Args
	followed := slices.ContainsFunc(args[slices.Index(args, t.arg)+1:], func(arg ast.Expr) bool { return body.IsHandler(t.In.Type(arg)) })
	return routerMethod(t.Call) || followed && t.Sig() != nil && t.Sig().Variadic()
}

// behindHandler gives the use of a middleware that a route lists after its handler, or nil if it is that handler itself.
func (r *Finder) behindHandler(u *Use, t taker) *Use {
	if handler := r.handlerOf(t.Call); handler != nil && handler != t.arg {
		search := r.search()
		search.call = t.Call
		search.behind(graph.Place{In: t.In, Expr: handler})
		if u.Missed = search.found; len(u.Missed) > 0 {
			return u
		}
	}
	return nil
}

// routerMethods holds the methods by which routers take middleware.
var routerMethods = lexicon.NewSet("Use UseMiddleware Pre Group With")

func routerMethod(call *graph.Call) bool { return call.Receiver() != nil && routerMethods[call.Name()] }

// place finds the routes to which a call applies a middleware.
func (r *Finder) place(u *Use, t taker) {
	at := graph.Place{In: t.In, Expr: t.Expr}
	if t.Name() == "Use" || t.Name() == "Pre" {
		if t.Receiver() != nil {
			r.placeOnRouter(u, t.Call)
		}
		return
	}
	search := r.search()
	for _, arg := range t.Expr.Args {
		if arg != t.arg && !routerMethod(t.Call) && handlerLike(t.In.Type(arg)) && !isChain(t.In.Type(arg)) && r.valueAt(graph.Place{In: t.In, Expr: arg}) == nil || arg != t.arg && isLastHandler(t, arg) {
			search.behind(graph.Place{In: t.In, Expr: arg})
		}
	}
	if len(search.found) == 0 {
		search.derived(at, at)
		option := strings.Contains(t.Name(), "Interceptor") || t.Name() == "With" || t.Name() == "Group"
		u.Dropped = option && len(search.found) == 0 && t.Sig().Results().Len() > 0 && r.unused(at)
	}
	u.Routes, u.Mounts = append(u.Routes, search.found...), append(u.Mounts, search.mounts...)
}

func isLastHandler(t taker, arg ast.Expr) bool {
	return !routerMethod(t.Call) && arg == t.Expr.Args[len(t.Expr.Args)-1] && body.IsHandler(t.In.Type(arg))
}

// services gives the methods of the RPC services that the tree registers.
func (r *Finder) services() []Route {
	var found []Route
	for _, f := range r.Funcs {
		for _, call := range f.Calls {
			name, args := call.Name(), call.Expr.Args
			registers := strings.HasPrefix(name, "Register") && (strings.HasSuffix(name, "Server") || strings.HasSuffix(name, "Service"))
			if !f.Live || !registers || len(args) != 2 {
				continue
			}
			search := r.search()
			search.service(graph.Place{In: f, Expr: args[1]})
			found = append(found, search.found...)
		}
	}
	return found
}
