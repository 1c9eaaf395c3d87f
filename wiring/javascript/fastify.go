package javascript

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// requestHooks are the hooks of Fastify that can refuse a request.
var requestHooks = strings.Fields("onRequest preParsing preValidation preHandler")

// prepareFastify notes what later calls rest on: decorations, and plugins that share their parent's scope.
func (r *registry) prepareFastify(call *syntax.Node) {
	first := call.Arg(0, "")
	switch plugin := r.function(first); {
	case strings.HasPrefix(call.X.Text, "decorate") && first.Is(syntax.String):
		r.decorations[first.Text] = call.Arg(1, "")
		if f := r.function(call.Arg(1, "")); f != nil {
			r.Attached[first.Text] = []*syntax.Func{f}
		}
	case call.X.Text == "register" && plugin != nil && len(plugin.Params) > 0 && r.opensNoScope(plugin):
		if r.registered[plugin] = append(r.registered[plugin], call); len(r.registered[plugin]) == 1 {
			r.sameAs[r.routerAt(plugin.Params[0])] = r.routerOf(call.X.X)
		}
	}
}

func (r *registry) opensNoScope(plugin *syntax.Func) bool {
	return plugin.Module.Top.Body.Has(func(n *syntax.Node) bool {
		return n.Kind == syntax.Call && slices.Contains(r.Values.Paths(n.X), "fastify-plugin") && r.function(n.Arg(0, "")) == plugin ||
			n.Kind == syntax.String && n.Text == "skip-override"
	})
}

func (r *registry) fastifyCall(call *syntax.Node) {
	first := r.constant(call.Arg(0, ""))
	switch method := call.X.Text; {
	case method == "addHook" && first.Is(syntax.String) && slices.Contains(requestHooks, first.Text):
		for _, m := range r.hooks(call.Arg(1, "")) {
			for _, router := range r.scopesOf(call) {
				r.Uses = append(r.Uses, script.Use{Middleware: m, Router: router})
			}
		}
	case method == "route" && first.Is(syntax.Dict) && first.Arg(-1, "handler") != nil:
		verb, path := first.Arg(-1, "method"), first.Arg(-1, "url")
		if path == nil {
			path = first.Arg(-1, "path")
		}
		if verb != nil && path.Is(syntax.String) {
			r.route(call, verb.Text, path.Text, []*syntax.Node{first})
		}
	case method == "register" && r.isFramework(call.X.X):
		r.plugin(call)
	}
}

// scopesOf gives the routers that a hook is added to. A plugin that opens no scope adds it to each one that registers it.
func (r *registry) scopesOf(hook *syntax.Node) []values.Value {
	plugin, router := hook.In, r.routerOf(hook.X.X)
	if len(plugin.Params) == 0 || router != r.routerAt(plugin.Params[0]) || !r.opensNoScope(plugin) {
		return []values.Value{router}
	}
	var scopes []values.Value
	for _, call := range r.registered[plugin] {
		scopes = append(scopes, r.routerOf(call.X.X))
	}
	switch {
	case len(scopes) > 0:
		return scopes
	case router.At == plugin.Params[0] && forLoader.MatchString(plugin.Module.Top.Body.Source()):
		return []values.Value{{}} // a loader registers it, so it is for the whole application
	}
	return []values.Value{router}
}

// forLoader matches the export that a loader of plugins takes from a file.
var forLoader = regexp.MustCompile(`\bexport default\b|\bmodule\.exports\s*=|\bexport =`)

func (r *registry) plugin(call *syntax.Node) {
	plugin := r.function(call.Arg(0, ""))
	if plugin == nil || len(plugin.Params) == 0 || r.opensNoScope(plugin) {
		return
	}
	mount := script.Mount{Parent: r.routerOf(call.X.X), Child: r.routerAt(plugin.Params[0]), At: call}
	if options := call.Arg(1, ""); options.Is(syntax.Dict) && options.Arg(-1, "prefix").Is(syntax.String) {
		mount.Prefix = options.Arg(-1, "prefix").Text
	}
	r.Mounts = append(r.Mounts, mount)
}

// isPluginScope tells whether n names the first parameter of a plugin that is written where it is registered.
func (r *registry) isPluginScope(n *syntax.Node) bool {
	d := r.Values.Definitions(n)
	if len(d) != 1 || d[0].Kind != syntax.Param || !d[0].Parent.Is(syntax.Def) || d[0].Parent.Func.Params[0] != d[0] {
		return false
	}
	call := d[0].Parent.Parent
	return call.Is(syntax.Call) && call.X.Is(syntax.Attr) && call.X.Text == "register" && r.isFramework(call.X.X)
}

// hooksIn gives the hooks in a route's options.
func (r *registry) hooksIn(options *syntax.Node) []script.Middleware {
	var found []script.Middleware
	for _, name := range requestHooks {
		found = append(found, r.hooks(r.option(options, name, 3))...)
	}
	return found
}

// option gives the last value that an object has for a key, also from the objects that are spread into it, or nil.
func (r *registry) option(object *syntax.Node, key string, depth int) *syntax.Node {
	for _, entry := range slices.Backward(object.List) {
		if entry.Kind == syntax.Pair && entry.Text == key {
			return entry.Y
		}
		if entry.Kind == syntax.Spread && depth > 0 && r.constant(entry.X).Is(syntax.Dict) {
			if value := r.option(r.constant(entry.X), key, depth-1); value != nil {
				return value
			}
		}
	}
	return nil
}

func (r *registry) hooks(value *syntax.Node) []script.Middleware {
	var found []script.Middleware
	for _, hook := range r.flatten([]*syntax.Node{value}) {
		m := script.Middleware{Expr: hook, PerRequest: true}
		if decorated := r.decorations[hook.Text]; hook.Kind == syntax.Attr && r.function(hook) == nil {
			m.Value = decorated
		} else if hook.Kind == syntax.Call && hook.X.Is(syntax.Attr) && r.function(hook.X) == nil && r.decorations[hook.X.Text] != nil {
			m.Value, m.PerRequest = r.decorations[hook.X.Text], false // it is the factory, and has been called
		}
		found = append(found, m)
	}
	return found
}
