package javascript

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// controllers finds the routes of NestJS. A global guard is taken to cover the controllers of its own package.
func (r *registry) controllers(classes []*syntax.Node, p *packages) {
	global := map[*manifest][]script.Middleware{}
	for _, class := range classes {
		owner := nearest(p.manifests, class.File())
		global[owner] = append(global[owner], r.globalGuards(class)...)
	}
	for _, class := range classes {
		r.controller(class, global[nearest(p.manifests, class.File())])
	}
}

// globalGuards gives the classes that a module provides as APP_GUARD.
func (r *registry) globalGuards(module *syntax.Node) []script.Middleware {
	var found []script.Middleware
	for _, decorator := range module.List {
		for n := range decorator.All() {
			if n.Kind != syntax.Dict || n.Arg(-1, "provide") == nil || n.Arg(-1, "useClass") == nil {
				continue
			}
			if slices.Contains(r.Values.Paths(n.Arg(-1, "provide")), "@nestjs/core.APP_GUARD") {
				found = append(found, script.Middleware{Expr: n.Arg(-1, "useClass")})
			}
		}
	}
	return found
}

// The decorators, besides HTTP's verbs, by which NestJS hands a method its requests. Global guards do not cover messages.
var (
	nestRequests = strings.Fields(`@nestjs/common.Sse @nestjs/graphql.Query @nestjs/graphql.Mutation @nestjs/graphql.Subscription`)
	nestMessages = strings.Fields(`@nestjs/websockets.SubscribeMessage @nestjs/microservices.MessagePattern @nestjs/microservices.EventPattern
		@nestjs/microservices.GrpcMethod`)
)

// nestRoute describes a method as a route with its global guards, if one of its decorators makes it one.
func (r *registry) nestRoute(method *syntax.Func, global []script.Middleware) (script.Route, bool) {
	route := script.Route{At: method.Node, Handler: method.Node, Router: values.Value{Kind: values.Class, Class: method.Class}}
	for _, decorator := range method.Node.List {
		for _, path := range r.Values.Paths(decorator.X) {
			switch verb, common := strings.CutPrefix(path, "@nestjs/common."); {
			case common && slices.Contains(verbs, strings.ToLower(verb)):
				route.Path = "/"
				if given := decorator.Arg(0, ""); given.Is(syntax.String) {
					route.Path += strings.TrimPrefix(given.Text, "/")
				}
				route.Label = strings.ToUpper(verb) + " " + route.Path
				fallthrough
			case slices.Contains(nestRequests, path):
				route.Before = slices.Clone(global)
				return route, true
			case slices.Contains(nestMessages, path):
				return route, true
			}
		}
	}
	return route, false
}

// controller finds the methods that NestJS routes to, with the global guards and those that their decorators name.
func (r *registry) controller(class *syntax.Node, global []script.Middleware) {
	for _, method := range values.Methods(class.Class) {
		route, routed := r.nestRoute(method, global)
		if !routed {
			continue
		}
		for _, decorator := range slices.Concat(class.List, method.Node.List) {
			for _, guard := range decorator.List {
				if decorator.Last() == "UseGuards" {
					route.Before = append(route.Before, script.Middleware{Expr: guard})
				}
			}
		}
		route.Before = slices.DeleteFunc(route.Before, func(m script.Middleware) bool {
			return r.standsAside(m.Expr, slices.Concat(class.List, method.Node.List))
		})
		r.Routes = append(r.Routes, route)
	}
}

var (
	waiving   = regexp.MustCompile(`^(Is)?Public|^(Skip|No|Optional)Auth|^(Allow)?(Anonymous|Unauthorized|Unauthenticated)|^Unprotected`)
	demanding = regexp.MustCompile(`Roles?|Permissions?|Scopes?|Polic(y|ies)`)
)

// standsAside tells whether a guard that reads a route's metadata has nothing to ask of a handler with these decorators:
// one of them marks it as public, or the guard is for roles or the like and none names any.
func (r *registry) standsAside(guard *syntax.Node, decorators []*syntax.Node) bool {
	held := r.Values.Of(guard)
	if len(held) != 1 || held[0].Class == nil {
		return false
	}
	class := held[0].Class
	var asked []string
	for n := range class.Node.Deep() {
		if n.Kind == syntax.Call && n.X.Is(syntax.Attr) && n.X.X.Last() == "reflector" && len(n.List) > 0 {
			asked = append(asked, n.List[0].Source())
		}
	}
	var marks []string
	for _, decorator := range decorators {
		if r.sets(decorator, asked, 3) {
			marks = append(marks, decorator.Last())
		}
	}
	if len(asked) == 1 && demanding.MatchString(class.Name) && !strings.Contains(class.Name, "Auth") && !strings.Contains(strings.ToLower(asked[0]), "public") {
		return len(marks) == 0
	}
	return !demanding.MatchString(class.Name) && slices.ContainsFunc(marks, waiving.MatchString)
}

// sets tells whether a decorator names one of some keys of metadata, itself or through a few definitions.
func (r *registry) sets(decorator *syntax.Node, keys []string, depth int) bool {
	for n := range decorator.Deep() {
		if !n.Is(syntax.Name, syntax.Attr, syntax.String) {
			continue
		}
		if slices.ContainsFunc(keys, func(key string) bool { return strings.Trim(key, "'\"`") == strings.Trim(n.Source(), "'\"`") }) {
			return true
		}
		if depth > 0 && n.Kind == syntax.Name && slices.ContainsFunc(r.Values.Definitions(n), func(d *syntax.Node) bool { return d.Kind != syntax.ClassDef && r.sets(d, keys, depth-1) }) {
			return true
		}
	}
	return false
}
