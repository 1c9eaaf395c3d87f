package route

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/graph"
)

// Route is a handler, with the expression that registers or passes it.
type Route struct {
	Handler *graph.Func
	At      graph.Place
	// Call registers it on a router. It may be nil.
	Call *graph.Call
	// Doubtful is set when it is registered before the middleware, with a library that may or may not mind.
	Doubtful bool

	// via is the use of the router from which the search got here.
	via graph.Place
}

// search collects the handlers behind an expression, whatever the order of the
// statements that put them there.
type search struct {
	*Finder
	seen  map[any]bool
	found []Route
	// mounts holds the calls that were given a router.
	mounts []*graph.Call
	// call and via go into the routes that are found.
	call *graph.Call
	via  graph.Place
}

func (r *Finder) search() *search { return &search{Finder: r, seen: map[any]bool{}} }

func (s *search) first(key any) bool {
	seen := s.seen[key]
	s.seen[key] = true
	return !seen
}

// After gives the handlers to which a function hands its requests on.
func (r *Finder) After(f *graph.Func) []Route {
	s := r.search()
	s.after(f, true)
	return s.found
}

// leadsOn reports whether some handler is known behind a function, which may itself be among what it wraps.
func (r *Finder) leadsOn(f *graph.Func) bool {
	if _, asked := r.leads[f]; !asked {
		r.leads[f] = true
		r.leads[f] = len(r.After(f)) > 0
	}
	return r.leads[f]
}

func (s *search) after(f *graph.Func, params bool) {
	for _, call := range s.Forwarding(f) {
		next, _ := s.Forwards(call)
		if next == nil {
			continue
		}
		at := graph.Place{In: f, Expr: next}
		if v := s.VarAt(at); params || v == nil || v.Of == nil {
			s.behind(at)
		}
	}
}

func (s *search) add(handler *graph.Func, at graph.Place) {
	s.found = append(s.found, Route{Handler: handler, At: at, Call: s.call, via: s.via})
}

func (s *search) behind(at graph.Place) {
	at.Expr = ast.Unparen(at.Expr)
	if !s.first(at.Expr) {
		return
	}
	if f := s.FuncAt(at.In, at.Expr); f != nil {
		if len(s.Forwarding(f)) == 0 || (f.Parent == nil || s.forwardsToField(f)) && !s.leadsOn(f) {
			s.add(f, at)
		}
		s.after(f, true)
		return
	}
	s.servedBy(at)
	switch expr := at.Expr.(type) {
	case *ast.CallExpr:
		s.behindCall(at.In, expr)
	case *ast.UnaryExpr:
		s.behind(graph.Place{In: at.In, Expr: expr.X})
	case *ast.CompositeLit:
		s.behindElements(at.In, expr)
	case *ast.SelectorExpr:
		if expr.Sel.Name == "ServeHTTP" {
			s.behind(graph.Place{In: at.In, Expr: expr.X})
		}
	}
	if v := s.VarAt(at); v != nil {
		for _, source := range s.Sources(v) {
			s.behind(source)
		}
		s.registered(v, false)
	}
}

// forwardsToField reports whether a literal is a handler with a fixed delegate, and no part of a middleware that is given its next.
func (s *search) forwardsToField(f *graph.Func) bool {
	return !slices.ContainsFunc(s.Forwarding(f), func(call *graph.Call) bool {
		next, _ := s.Forwards(call)
		_, field := next.(*ast.SelectorExpr)
		return !field
	})
}

// behindElements adds the handlers of a list or a map, which a loop may register.
func (s *search) behindElements(f *graph.Func, table *ast.CompositeLit) {
	if list, ok := f.Type(table).Underlying().(interface{ Elem() types.Type }); !ok || !body.IsHandler(list.Elem()) {
		return
	}
	for _, element := range table.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			element = pair.Value
		}
		s.behind(graph.Place{In: f, Expr: element})
	}
}

// servedBy adds the methods by which a value of one of the tree's types serves.
func (s *search) servedBy(at graph.Place) {
	for _, method := range s.Methods(at.In.Type(at.Expr)) {
		if method.Obj.Name() == "ServeHTTP" || method.Exported() && body.Dispatches(method) && !body.IsHandler(method.Sig) && !isRouter(at.In.Type(at.Expr)) {
			if s.first(method) {
				s.add(method, at)
				s.after(method, true)
			}
		}
	}
}

func (s *search) behindCall(f *graph.Func, expr *ast.CallExpr) {
	call := s.CallAt(expr)
	wraps := call == nil || nextParam(call.Sig()) >= 0 || len(call.Targets) == 0
	for _, arg := range expr.Args {
		// An adaptor writes the response that its argument gives.
		if adapted := s.FuncAt(f, arg); adapted != nil && body.Answers(adapted.Sig) {
			s.behind(graph.Place{In: f, Expr: arg})
			return
		}
	}
	// Beside a handler, another function is only a setting.
	plain := slices.ContainsFunc(expr.Args, func(arg ast.Expr) bool { return body.IsHandler(f.Type(arg)) })
	for _, arg := range expr.Args {
		if t := f.Type(arg); wraps && (body.IsHandler(t) || !plain && handlerLike(t) && !middlewareType(t)) {
			s.behind(graph.Place{In: f, Expr: arg})
		}
	}
	if wraps {
		return
	}
	for _, target := range call.Targets {
		for _, ret := range target.Returns() {
			if len(ret.Results) > 0 {
				s.behind(graph.Place{In: target, Expr: ret.Results[0]})
			}
		}
	}
}

func (s *search) service(at graph.Place) {
	if !s.first(at.Expr) {
		return
	}
	for _, method := range s.Methods(at.In.Type(at.Expr)) {
		if method.Exported() && method.Sig.Params().Len() > 0 && method.Live {
			s.add(method, at)
		}
	}
	if v := s.VarAt(at); v != nil && len(s.found) == 0 {
		for _, source := range s.Sources(v) {
			s.service(source)
		}
	}
}

func isRouter(t types.Type) bool {
	return slices.ContainsFunc([]string{"Use", "Handle", "HandleFunc", "HandlerFunc", "Then", "ThenFunc", "GET"}, func(name string) bool { return body.HasMethod(t, name) })
}

// isChain reports whether values of a type wrap a handler, as a chain of middleware does.
func isChain(t types.Type) bool {
	sig, ok := t.Underlying().(*types.Signature)
	return ok && nextParam(sig) >= 0
}

// registered adds what is registered on the router or wrapped in the chain that a variable holds. With
// anchor, each route remembers the use of that variable which led to it.
func (s *search) registered(v *graph.Var, anchor bool) {
	if !s.first(v) {
		return
	}
	for _, use := range v.Uses {
		if t := use.In.Type(use.Expr); use.In.Live && (isRouter(t) || isChain(t)) {
			if anchor {
				s.via = use
			}
			s.derived(use, s.via)
		}
	}
}

// derived adds what is registered on a router expression or on a group of it.
func (s *search) derived(at, via graph.Place) {
	s.via = via
	switch above := at.In.Above(at.Expr).(type) {
	case *ast.SelectorExpr:
		if expr, ok := at.In.Above(above).(*ast.CallExpr); ok && expr.Fun == above && s.CallAt(expr) != nil {
			s.registration(s.CallAt(expr))
		}
	case *ast.CallExpr:
		call, i := s.CallAt(above), slices.Index(above.Args, at.Expr)
		if call != nil && isChain(at.In.Type(at.Expr)) {
			s.chained(call, i)
		}
		if call == nil || i < 0 {
			return
		}
		if t := at.In.Type(at.Expr); body.HasMethod(t, "Then") && types.Identical(t, at.In.Type(above)) {
			s.derived(graph.Place{In: at.In, Expr: above}, s.via) // a chain becomes a part of a longer one
		}
		if handler := s.routedByHelper(call, i); handler != nil {
			s.behind(graph.Place{In: at.In, Expr: handler})
			return
		}
		for _, target := range call.Targets {
			if i < target.Sig.Params().Len() && isRouter(target.Sig.Params().At(i).Type()) {
				s.mounts = append(s.mounts, call)
				s.registered(s.Var(target.Sig.Params().At(i)), false)
			}
		}
	case *ast.AssignStmt:
		s.registeredSince(s.assignedTo(at), at, above)
	default:
		s.registered(s.assignedTo(at), false)
	}
}

// routedByHelper gives the handler in a call such as get(router, "/path", handler), where the router is the argument i, or nil.
func (s *search) routedByHelper(call *graph.Call, i int) ast.Expr {
	args := call.Expr.Args
	if len(call.Targets) != 1 || len(args) < i+3 || !isRouter(call.In.Type(args[i])) {
		return nil
	}
	handler := s.FuncAt(call.In, args[len(args)-1])
	if _, path := call.In.Text(args[i+1]); !path || handler == nil || isGroup(handler) || middlewareType(call.In.Type(args[len(args)-1])) {
		return nil
	}
	return args[len(args)-1]
}

// registeredSince is registered for a variable that may have held another router before, as in r = r.With(auth).
func (s *search) registeredSince(v *graph.Var, at graph.Place, assign *ast.AssignStmt) {
	if _, local := assign.Lhs[0].(*ast.Ident); assign.Tok != token.ASSIGN || !local || !isRouter(at.In.Type(at.Expr)) {
		s.registered(v, false)
		return
	}
	if s.first(assign) {
		later := *v
		later.Uses = slices.DeleteFunc(slices.Clone(v.Uses), func(use graph.Place) bool { return use.In == at.In && use.Expr.Pos() < assign.End() })
		s.registered(&later, false)
	}
}

// chained adds what a chain is applied to by a call, or by way of the longer chain of which it is the argument i.
func (s *search) chained(call *graph.Call, i int) {
	if next := nextParam(call.Sig()); i < 0 && next >= 0 && next < len(call.Expr.Args) {
		s.behind(graph.Place{In: call.In, Expr: call.Expr.Args[next]})
	} else if t := call.In.Type(call.Expr); i >= 0 && (isChain(t) || isRouter(t)) {
		s.derived(graph.Place{In: call.In, Expr: call.Expr}, s.via)
	}
}

// registration adds the handlers that a call of a router's method registers.
func (s *search) registration(call *graph.Call) {
	f, outer := call.In, s.call
	for _, arg := range call.Expr.Args {
		if group := s.FuncAt(f, arg); isGroup(group) {
			s.registered(s.Var(group.Sig.Params().At(0)), false)
		}
	}
	if handler := s.handlerOf(call); handler != nil && !routerMethod(call) {
		s.call = call
		s.behind(graph.Place{In: f, Expr: handler})
		s.call = outer
	}
	if call.Name() != "Use" && isRouter(f.Type(call.Expr)) {
		s.derived(graph.Place{In: f, Expr: call.Expr}, s.via)
	}
}

// isGroup reports whether a function registers routes on the router that it is given.
func isGroup(f *graph.Func) bool {
	return f != nil && f.Sig.Params().Len() == 1 && isRouter(f.Sig.Params().At(0).Type())
}

// handlerOf gives the argument of a registration that answers the request, or nil: the last
// handler, less the guards after it that only hand the request on.
func (r *Finder) handlerOf(call *graph.Call) (handler ast.Expr) {
	answers := false
	for _, arg := range call.Expr.Args {
		t := call.In.Type(arg)
		if isGroup(r.FuncAt(call.In, arg)) || !body.IsHandler(t) && (len(call.Targets) == 0 || !handlerLike(t) || middlewareType(t)) {
			continue
		}
		if answers {
			if m := r.valueAt(graph.Place{In: call.In, Expr: arg}); m != nil && slices.ContainsFunc(m.Gates, func(gate *graph.Func) bool { return len(r.Forwarding(gate)) > 0 }) {
				continue
			}
		}
		own := r.FuncAt(call.In, arg)
		handler, answers = arg, own != nil && len(r.Forwarding(own)) == 0 && slices.ContainsFunc(own.Calls, func(c *graph.Call) bool { return r.Replies(c) && !body.Aborts(c) })
	}
	return handler
}
