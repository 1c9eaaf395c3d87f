package python

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// The styles of middleware. The run-time package of the instrumenter has a function for each.
const (
	styleHook       = "hook"
	styleAround     = "around"
	styleApp        = "app"
	styleDependency = "dependency"
	styleRight      = "right"
	styleDecorator  = "decorator"
	styleMixin      = "mixin"
	stylePermission = "permission"
	styleSetting    = "setting"
	styleDefault    = "default"
)

var (
	urlVerbs = strings.Fields(`route get post put patch delete head options websocket api_route websocket_route`)
	// workVerbs and internalVerbs register a handler for something other than a URL, when they come from a library.
	workVerbs     = strings.Fields(`tool call_tool resource read_resource prompt get_prompt function_tool subscriber on_message api_view action`)
	internalVerbs = strings.Fields(`command task shared_task actor`)
	hookVerbs     = strings.Fields(`before_request before_app_request`)
	// adders maps the calls that register a handler to its position and its keyword.
	adders = map[string]struct {
		position int
		keyword  string
	}{
		"add_url_rule": {2, "view_func"}, "add_api_route": {1, "endpoint"}, "add_route": {1, "route"}, "add_tool": {0, "fn"},
		"add_get": {1, "handler"}, "add_post": {1, "handler"}, "add_put": {1, "handler"}, "add_patch": {1, "handler"}, "add_delete": {1, "handler"},
		"add_resource": {0, "resource"}, "Route": {1, "endpoint"}, "WebSocketRoute": {1, "endpoint"}, "path": {1, "view"}, "re_path": {1, "view"},
	}
)

// registrar finds what production code registers with its frameworks.
type registrar struct {
	*script.Project
	imports *importer
	// helpers holds the dependencies, and views the view classes, that have been seen.
	helpers map[*syntax.Func]bool
	views   map[*syntax.Class]bool
	// bases holds the classes that others extend.
	bases map[*syntax.Class]bool
}

func findRegistrations(project *script.Project, imports *importer) {
	r := &registrar{project, imports, map[*syntax.Func]bool{}, map[*syntax.Class]bool{}, map[*syntax.Class]bool{}}
	production := slices.DeleteFunc(slices.Clone(project.Values.Modules), func(m *syntax.Module) bool { return m.Role != syntax.Production })
	for _, m := range production {
		for _, class := range m.Classes {
			for _, base := range r.Values.Lineage(class)[1:] {
				r.bases[base] = true
			}
		}
	}
	var holders []*syntax.Node
	for _, m := range production {
		for n := range m.Top.Body.Deep() {
			switch {
			case n.Kind == syntax.Def:
				for _, decorator := range n.List {
					r.decorator(decorator, n)
				}
			case n.Kind == syntax.ClassDef:
				r.viewClass(n.Class)
			case n.Kind == syntax.Call && !n.Parent.Is(syntax.Def):
				if n.Arg(-1, "routes") != nil && r.isOutside(n.X) {
					holders = append(holders, n)
				}
				r.call(n)
			case n.Kind == syntax.Assign && n.X.Is(syntax.Index) && n.X.X.Last() == "dependency_overrides":
				r.Overrides = append(r.Overrides, n)
			case n.Kind == syntax.Assign && n.X.Is(syntax.Name) && n.Y != nil && n.In.Node == nil:
				r.setting(n)
			}
		}
	}
	for _, app := range holders {
		r.hangRoutes(app)
	}
	r.dropIdleDefaults()
}

// hangRoutes gives an application or a mount of Starlette the routes and the mounts that it is made with.
func (r *registrar) hangRoutes(holder *syntax.Node) {
	for _, item := range r.itemsOf(holder.Arg(-1, "routes")) {
		for i := range r.Routes {
			if r.Routes[i].At == item {
				r.Routes[i].Router = r.routerOf(holder)
			}
		}
		if item.Is(syntax.Call) && item.Arg(-1, "routes") != nil {
			r.Mounts = append(r.Mounts, script.Mount{Parent: r.routerOf(holder), Child: r.routerOf(item), At: item})
		}
	}
}

// routerOf gives the application or router that an expression stands for.
func (r *registrar) routerOf(n *syntax.Node) values.Value {
	held := r.Values.Of(n)
	if i := slices.IndexFunc(held, func(v values.Value) bool { return v.At != nil || v.Kind == values.Instance }); i >= 0 {
		return held[i]
	}
	// A router of which nothing is known is told from others by its name.
	return values.Value{Kind: values.Outside, Path: n.File() + " " + n.Source()}
}

func (r *registrar) isOutside(callee *syntax.Node) bool {
	return len(r.Values.Callable(r.Values.Of(callee))) == 0
}

func (r *registrar) decorator(decorator, def *syntax.Node) {
	callee, verb := decorator, decorator.Last()
	route := script.Route{At: decorator, Handler: def}
	if decorator.Kind == syntax.Call {
		callee, route.Path = decorator.X, literal(decorator.Arg(0, "path"))
	}
	if callee.Kind == syntax.Attr {
		route.Router = r.routerOf(callee.X)
	}
	use := script.Use{Middleware: script.Middleware{Expr: decorator, Value: def, Style: styleHook}, Router: route.Router}
	switch {
	case slices.Contains(urlVerbs, verb) && decorator.Kind == syntax.Call && (strings.HasPrefix(route.Path, "/") || callee.Kind == syntax.Attr && r.isOutside(callee)):
		route.Label = methodOf(decorator) + " " + route.Path
		route.Before = slices.Concat(r.listedDependencies(decorator), r.classDependencies(def.Func.Class), r.dependenciesOf(def.Func))
		r.Routes = append(r.Routes, route)
	case slices.Contains(workVerbs, verb) && r.isOutside(callee):
		if slices.ContainsFunc(r.Values.Paths(callee), isRestFramework) {
			r.permit(&route, def)
		}
		r.Routes = append(r.Routes, route)
	case slices.Contains(internalVerbs, verb) && r.isOutside(callee):
		route.Internal = true
		r.Routes = append(r.Routes, route)
	case slices.Contains(hookVerbs, verb):
		if verb == "before_app_request" {
			use.Router = values.Value{}
		}
		r.Uses = append(r.Uses, use)
	case verb == "middleware" && decorator.Kind == syntax.Call && r.isOutside(callee):
		use.Style = styleAround
		r.Uses = append(r.Uses, use)
	}
}

// methodOf spells the HTTP method of a route's decorator, and of several the first.
func methodOf(decorator *syntax.Node) string {
	if methods := decorator.Arg(-1, "methods"); methods.Is(syntax.Sequence) && len(methods.List) > 0 {
		return cmp.Or(strings.ToUpper(literal(methods.List[0])), "GET")
	} else if strings.HasSuffix(decorator.Last(), "route") {
		return "GET"
	}
	return strings.ToUpper(decorator.Last())
}

func literal(n *syntax.Node) string {
	if n.Is(syntax.String) {
		return n.Text
	}
	return ""
}

func (r *registrar) call(call *syntax.Node) {
	if !r.isOutside(call.X) || len(call.List) == 0 {
		return
	}
	var router values.Value
	if call.X.Is(syntax.Attr) {
		router = r.routerOf(call.X.X)
	}
	use := func(expr *syntax.Node, style string) {
		if expr != nil {
			r.Uses = append(r.Uses, script.Use{Middleware: script.Middleware{Expr: expr, Style: style}, Router: router})
		}
	}
	switch verb, first := call.Last(), call.Arg(0, ""); {
	case call.X.Is(syntax.Call) && first != nil && call.X.X.Is(syntax.Attr) && (slices.Contains(urlVerbs, verb) || verb == "tool"):
		r.Routes = append(r.Routes, script.Route{Router: r.routerOf(call.X.X.X), At: call, Handler: first, Path: literal(call.X.Arg(0, ""))})
	case adders[verb].keyword != "":
		r.added(call, router, call.Arg(adders[verb].position, adders[verb].keyword))
	case slices.Contains(hookVerbs, verb):
		use(first, styleHook)
	case (verb == "add_middleware" || verb == "Middleware") && call.Arg(-1, "dispatch") != nil:
		use(call.Arg(-1, "dispatch"), styleAround)
	case verb == "add_middleware" || verb == "Middleware":
		use(first, styleApp)
	case first != nil && (verb == "include_router" || verb == "register_blueprint"):
		r.Mounts = append(r.Mounts, script.Mount{Parent: router, Child: r.routerOf(first), At: call, Before: r.listedDependencies(call)})
	case verb == "extend" && call.X.X.Is(syntax.Attr) && call.X.X.Text == "routes" && first.Is(syntax.Attr) && first.Text == "routes":
		r.Mounts = append(r.Mounts, script.Mount{Parent: r.routerOf(call.X.X.X), Child: r.routerOf(first.X), At: call})
	case call.Arg(-1, "dependencies") != nil && !slices.Contains(urlVerbs, verb):
		// An application or a router is made, perhaps by the constructor of a subclass.
		if router = r.routerOf(call); call.X.Is(syntax.Attr) && call.X.X.Is(syntax.Super) {
			router = values.Value{Kind: values.Instance, Class: values.ClassOf(call)}
		}
		for _, m := range r.listedDependencies(call) {
			r.Uses = append(r.Uses, script.Use{Middleware: m, Router: router})
		}
	}
}

// added registers the handler of a call such as add_url_rule or Django's path.
func (r *registrar) added(call *syntax.Node, router values.Value, handler *syntax.Node) {
	if handler == nil {
		return
	}
	for n := range handler.All() {
		for _, v := range r.Values.Of(n) {
			if v.Kind == values.Class && (n == handler || n.Parent.Text == "as_view" || n.Parent.X == n && r.isFeed(v.Class)) {
				r.view(v.Class, call)
				r.Mounts = append(r.Mounts, script.Mount{Parent: router, Child: v, At: call})
				return
			}
		}
	}
	route := script.Route{Router: router, At: call, Handler: handler, Path: literal(call.Arg(0, "")), Before: r.listedDependencies(call)}
	for _, v := range r.Values.Callable(r.Values.Of(handler)) {
		route.Before = append(route.Before, r.dependenciesOf(v.Func)...)
	}
	if !slices.ContainsFunc(r.Values.Paths(handler), func(path string) bool { return strings.HasPrefix(path, "django.") }) || handler.Is(syntax.Call) && handler.Last() != "include" {
		r.Routes = append(r.Routes, route)
	}
}
