package javascript

import (
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script"
	"github.com/org/verify-action/wiring/internal/script/values"
)

var (
	verbs          = strings.Fields("get post put patch delete del options head all")
	routerPackages = strings.Fields("express fastify hono @hono/zod-openapi koa @koa/router koa-router connect polka restify router @tinyhttp/app express-promise-router")
)

// registry collects what the code registers with frameworks. Express, Hono, Koa and
// routers of a project's own look alike, so calls are known by their shape.
type registry struct {
	*script.Project
	// decorations holds what Fastify's decorate has stored, by name.
	decorations map[string]*syntax.Node
	// sameAs gives, for the parameter of a Fastify plugin that opens no scope, the router that registers it.
	sameAs map[values.Value]values.Value
	// registered holds, for such a plugin, each call that registers it.
	registered map[*syntax.Func][]*syntax.Node
	// params holds the calls of Express's router.param.
	params []*syntax.Node
}

func (r *registry) routerCall(call *syntax.Node) {
	first := call.Arg(0, "")
	if paths := r.constant(first); paths.Is(syntax.Sequence) && len(paths.List) > 0 && isPath(r.constant(paths.List[0])) {
		first = paths.List[0] // a route with several paths goes by the first
	}
	switch method := call.X.Text; {
	case slices.Contains(verbs, method) && isPath(r.constant(first)):
		r.route(call, method, r.constant(first).Text, call.List[1:])
	case slices.Contains(verbs, method) && r.chainedPath(call) != "":
		r.route(call, method, r.chainedPath(call), call.List)
	case slices.Contains(verbs, method) && r.isFramework(call.X.X) && len(call.List) > 1 && first.Is(syntax.String):
		r.route(call, method, "/"+first.Text, call.List[1:])
	case slices.Contains(verbs, method) && r.isFramework(call.X.X) && len(call.List) > 1:
		r.route(call, method, "", call.List[1:])
	case method == "on" && len(call.List) > 2 && isPath(call.Arg(1, "")):
		r.route(call, r.methodsIn(first), call.List[1].Text, call.List[2:])
	case method == "route" && len(call.List) == 2 && isPath(first):
		r.mount(call, call.List[1], first.Text, nil)
	case method == "param" && len(call.List) == 2 && first.Is(syntax.String) && r.isFramework(call.X.X):
		r.params = append(r.params, call)
	case slices.Contains(resolvers, method) && r.procedure(call):
	case method == "use":
		r.use(call)
	default:
		r.fastifyCall(call)
	}
}

// methodsIn spells one HTTP method, or a list of them.
func (r *registry) methodsIn(n *syntax.Node) string {
	var methods []string
	for _, method := range r.flatten([]*syntax.Node{n}) {
		methods = append(methods, method.Text)
	}
	return strings.Join(methods, ",")
}

func isPath(n *syntax.Node) bool {
	return n.Is(syntax.String) && strings.IndexAny(n.Text, "/*"+syntax.Hole) == 0
}

// constant looks through a name to the string, list or options that it was given once.
func (r *registry) constant(n *syntax.Node) *syntax.Node {
	if d := r.Values.Definitions(n); len(d) == 1 && d[0].Is(syntax.Assign, syntax.Pair) && d[0].Y.Is(syntax.String, syntax.Sequence, syntax.Dict) {
		return d[0].Y
	}
	return n
}

// chainedPath gives the path in app.route('/path').get(a).post(b).
func (r *registry) chainedPath(call *syntax.Node) string {
	for n := call.X.X; n.Is(syntax.Call) && n.X.Is(syntax.Attr); n = n.X.X {
		if path := r.constant(n.Arg(0, "")); isPath(path) && (n.X.Text == "route" || slices.Contains(verbs, n.X.Text)) {
			return path.Text
		}
	}
	return ""
}

func (r *registry) route(call *syntax.Node, method, path string, args []*syntax.Node) {
	args = r.flatten(args)
	if len(args) == 0 {
		return
	}
	if options := r.constant(args[len(args)-1]); options.Is(syntax.Dict) && options.Arg(-1, "handler") != nil {
		args = append(args, options.Arg(-1, "handler"))
	}
	var after []script.Middleware
	for n := len(args); n > 1 && r.isFramework(call.X.X) && r.continues(args[n-1]) && !r.answers(args[n-1]) && slices.ContainsFunc(args[:n-1], r.answers); n = len(args) {
		args, after = args[:n-1], append(r.middleware(call, args[n-1]), after...)
	}
	handler := args[len(args)-1]
	if r.function(handler) == nil && (!r.isFramework(call.X.X) || handler.Is(syntax.Dict, syntax.String)) {
		return
	}
	if method == "all" && strings.Contains(path, "*") && r.continues(handler) {
		r.applyAll(call, path, args)
		return
	}
	if isChainedAll(call) && r.continues(handler) {
		return
	}
	path = strings.ReplaceAll(path, syntax.Hole, "…")
	route := script.Route{Router: r.routerOf(call.X.X), At: call, Handler: handler, Path: path, After: after}
	if path != "" {
		route.Label = strings.ToUpper(method) + " " + path
	}
	for link := call.X.X; link.Is(syntax.Call) && link.X.Is(syntax.Attr) && !isPath(r.constant(call.Arg(0, ""))); link = link.X.X {
		if isChainedAll(link) {
			args = append(r.flatten(link.List), args...)
		}
	}
	for _, arg := range args[:len(args)-1] {
		if options := r.constant(arg); options.Is(syntax.Dict) {
			route.Before = append(route.Before, r.hooksIn(options)...)
		} else {
			route.Before = append(route.Before, r.middleware(call, arg)...)
		}
	}
	r.Routes = append(r.Routes, route)
}

// applyParams puts each handler of a parameter before those routes of its router that have it in their path.
func (r *registry) applyParams() {
	for _, call := range r.params {
		for i, route := range r.Routes {
			if route.Router == r.routerOf(call.X.X) && slices.Contains(strings.Split(route.Path, "/"), ":"+call.List[0].Text) {
				r.Routes[i].Before = append(route.Before, script.Middleware{Expr: call.List[1], PerRequest: true})
			}
		}
	}
}

// isChainedAll tells the call in app.route('/path').all(a).get(b) that gives the later methods their middleware.
func isChainedAll(call *syntax.Node) bool {
	return call.X.Text == "all" && call.X.X.Is(syntax.Call) && call.X.X.Last() == "route" && call.Parent.Is(syntax.Attr)
}

// flatten puts the items of lists in their place, also of a list that has a name.
func (r *registry) flatten(args []*syntax.Node) []*syntax.Node {
	var flat []*syntax.Node
	for _, arg := range args {
		list := arg
		if arg.Is(syntax.Spread) {
			list = arg.X
		}
		switch list = r.constant(list); {
		case list.Is(syntax.Sequence) && !list.Holds(arg.Parent):
			flat = append(flat, r.flatten(list.List)...)
		case arg != nil && arg.Kind != syntax.Spread:
			flat = append(flat, arg)
		}
	}
	return flat
}

// use reads app.use(path?, middleware..., router or handler?).
func (r *registry) use(call *syntax.Node) {
	prefix, args := "", call.List
	if first := r.constant(call.Arg(0, "")); first.Is(syntax.String) {
		prefix, args = first.Text, args[1:]
	}
	args = r.flatten(args)
	if len(args) == 0 {
		return
	}
	before, last := args[:len(args)-1], args[len(args)-1]
	switch f := r.function(last); {
	case r.isRouter(last):
		r.mount(call, last, prefix, before)
	case f != nil && len(f.Params) == 2 && !r.continues(last) && !makesMiddleware(f) && r.isFramework(call.X.X):
		r.route(call, "use", prefix, args)
	default:
		r.applyAll(call, prefix, args)
	}
}

func (r *registry) applyAll(call *syntax.Node, prefix string, args []*syntax.Node) {
	if i := strings.IndexAny(prefix, "*{("+syntax.Hole); i > 0 && prefix[i-1] != '/' {
		prefix = prefix[:i] + "*"
	} else if i >= 0 {
		prefix = prefix[:i]
	}
	prefix = strings.TrimSuffix(prefix, "/")
	for _, arg := range args {
		for _, m := range r.middleware(call, arg) {
			r.Uses = append(r.Uses, script.Use{Middleware: m, Router: r.routerOf(call.X.X), Prefix: prefix, Ordered: r.keepsOrder(call)})
		}
	}
}

func (r *registry) mount(call, child *syntax.Node, prefix string, before []*syntax.Node) {
	mount := script.Mount{Parent: r.routerOf(call.X.X), Child: r.routerOf(child), At: call, Prefix: prefix}
	for _, arg := range before {
		mount.Before = append(mount.Before, r.middleware(call, arg)...)
	}
	r.Mounts = append(r.Mounts, mount)
}

// middleware describes an argument of a registration, unless it handles errors or is
// given to a router of the project's own in a form that is not known.
func (r *registry) middleware(call, arg *syntax.Node) []script.Middleware {
	const errorHandlerParams = 4
	f := r.function(arg)
	if f != nil && len(f.Params) == errorHandlerParams || !r.continues(arg) && !r.isFramework(call.X.X) {
		return nil
	}
	return []script.Middleware{{Expr: arg, Value: r.unwrap(arg), PerRequest: r.isFramework(call.X.X)}}
}

// unwrap looks through adapters that only take a function, such as asyncHandler(fn).
func (r *registry) unwrap(n *syntax.Node) *syntax.Node {
	value := n
	if d := r.Values.Definitions(n); len(d) == 1 && d[0].Is(syntax.Assign, syntax.Pair) {
		value = d[0].Y
	}
	if value.Is(syntax.Call) && len(value.List) == 1 && len(r.Values.Callable(r.Values.Of(value.List[0]))) > 0 {
		if f := r.Values.Callable(r.Values.Of(value.List[0]))[0].Func; takesNext(f) {
			return value.List[0]
		}
	}
	return n
}

// function gives the first function that an expression may stand for, from inside any wrappers, or nil.
func (r *registry) function(n *syntax.Node) *syntax.Func {
	for _, v := range r.Values.Callable(r.Values.Of(r.unwrap(n))) {
		return v.Func
	}
	if n.Is(syntax.Call) && len(n.List) > 0 {
		return r.function(n.List[len(n.List)-1])
	}
	return nil
}

func (r *registry) continues(n *syntax.Node) bool { return takesNext(r.function(n)) }

// answers tells whether n is a function that is given no way to hand a request on, or uses it only for errors.
func (r *registry) answers(n *syntax.Node) bool {
	f := r.function(n)
	if d := r.Values.Definitions(n); len(d) == 1 && d[0].Y.Is(syntax.Call) && d[0].Y.Arg(0, "").Is(syntax.Def) {
		f = d[0].Y.List[0].Func // the handler, and not the adapter around it
	}
	return !n.Is(syntax.Call) && f != nil && (len(f.Params) > 0 && len(f.Params) <= 2 && !takesNext(f) || len(f.Params) == 3 && takesNext(f) && onlyFails(f))
}

// onlyFails tells whether a handler calls next, and only ever with an error that it makes or has caught.
func onlyFails(f *syntax.Func) bool {
	fails := false
	for n := range f.Body.Deep() {
		if n.Kind != syntax.Name || n.Text != "next" {
			continue
		}
		if fails = n.Parent.Is(syntax.Call) && n.Parent.X == n && isError(n.Parent.Arg(0, "")); !fails {
			return false
		}
	}
	return fails
}

func isError(n *syntax.Node) bool {
	if !n.Is(syntax.Name) {
		return n.Is(syntax.Dict) || n.Is(syntax.Call) && n.Text == "new"
	}
	for outer := n; outer != nil && outer.In == n.In; outer = outer.Parent {
		if outer.Kind == syntax.Catch && outer.X.Is(syntax.Name) && outer.X.Text == n.Text {
			return true
		}
	}
	return false
}

// keepsOrder tells whether a router runs middleware only for the routes that come after it.
// One of the project's own does if it keeps both in one list.
func (r *registry) keepsOrder(call *syntax.Node) bool {
	use := r.function(call.X)
	if use == nil {
		return r.isFramework(call.X.X)
	}
	var own, elsewhere []string
	for n := range use.Module.Top.Body.Deep() {
		if pushes := n.Kind == syntax.Call && n.X.Is(syntax.Attr) && n.X.Text == "push"; pushes && n.In == use {
			own = append(own, n.X.X.Source())
		} else if pushes {
			elsewhere = append(elsewhere, n.X.X.Source())
		}
	}
	return len(own) > 0 && slices.Contains(elsewhere, own[0])
}

func takesNext(f *syntax.Func) bool {
	return f != nil && len(f.Params) > 1 && f.Params[len(f.Params)-1].Text == "next"
}

// makesMiddleware tells whether f returns a function that takes next.
func makesMiddleware(f *syntax.Func) bool {
	return f.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Return && n.X.Is(syntax.Def) && takesNext(n.X.Func) })
}

// isRouter tells whether something that is given to use holds routes of its own.
func (r *registry) isRouter(n *syntax.Node) bool {
	return slices.ContainsFunc(r.Values.Unwrapped(r.Values.Of(n)), func(v values.Value) bool {
		made, _, called := strings.Cut(v.Path, "()")
		pkg, member, _ := strings.Cut(made, ".")
		return called && slices.Contains(routerPackages, pkg) && (member == "" || strings.ToLower(member) != member || member == "fastify") && member != "Request"
	})
}

// isFramework tells whether a receiver is a framework's router, or one that nothing is known of but its name.
func (r *registry) isFramework(n *syntax.Node) bool {
	for n.Is(syntax.Call) && n.X.Is(syntax.Attr) && len(r.Values.Of(n)) == 0 {
		n = n.X.X
	}
	named := slices.Contains([]string{"app", "router", "fastify", "server", "instance"}, n.Last())
	return r.isRouter(n) || named && len(r.Values.Of(n)) == 0 || r.isPluginScope(n)
}

// routerOf gives one value for a router, however it is reached.
func (r *registry) routerOf(n *syntax.Node) values.Value {
	for _, v := range r.Values.Unwrapped(r.Values.Of(n)) {
		if made, _, called := strings.Cut(v.Path, "()"); called && v.At != nil {
			return values.Value{Kind: values.Outside, Path: made, At: v.At}
		} else if v.Kind != values.Outside {
			return v
		}
	}
	if n.Is(syntax.Call) && n.X.Is(syntax.Attr) {
		return r.routerOf(n.X.X)
	}
	if d := r.Values.Definitions(n); len(d) > 0 {
		n = d[0]
	}
	return r.routerAt(n)
}

// routerAt gives the router that is known only as a parameter or a variable.
func (r *registry) routerAt(definition *syntax.Node) values.Value {
	router := values.Value{Kind: values.Outside, At: definition}
	if same, ok := r.sameAs[router]; ok {
		return same
	}
	return router
}
