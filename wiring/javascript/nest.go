package javascript

import (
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

// controller finds the methods that NestJS routes to, with the global guards and those that their decorators name.
func (r *registry) controller(class *syntax.Node, global []script.Middleware) {
	for _, method := range values.Methods(class.Class) {
		routed := slices.ContainsFunc(method.Node.List, func(decorator *syntax.Node) bool {
			return slices.Contains(verbs, strings.ToLower(decorator.Last())) && slices.Contains(r.Values.Paths(decorator.X), "@nestjs/common."+decorator.Last())
		})
		if !routed {
			continue
		}
		route := script.Route{At: method.Node, Handler: method.Node, Before: slices.Clone(global)}
		for _, decorator := range slices.Concat(class.List, method.Node.List) {
			for _, guard := range decorator.List {
				if decorator.Last() == "UseGuards" {
					route.Before = append(route.Before, script.Middleware{Expr: guard})
				}
			}
		}
		r.Routes = append(r.Routes, route)
	}
}
