package python

import (
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script"
	"github.com/org/verify-action/wiring/internal/script/values"
)

var (
	viewMethods = strings.Fields(`get post put patch delete list create retrieve update partial_update destroy perform_create
		perform_update perform_destroy form_valid dispatch_request on_get on_post on_put on_patch on_delete
		do_GET do_POST do_PUT do_PATCH do_DELETE`)
	viewBases = strings.Fields(`View ViewSet Resource RequestHandler HTTPEndpoint`)
)

// viewClass registers a class that a framework's base class makes a view.
func (r *registrar) viewClass(class *syntax.Class) {
	for _, base := range r.Values.OutsideBases(class) {
		if slices.ContainsFunc(viewBases, func(suffix string) bool { return strings.HasSuffix(base, suffix) }) {
			r.view(class, class.Node)
		}
	}
}

// isFeed tells a Django feed, of which an instance is the view.
func (r *registrar) isFeed(class *syntax.Class) bool {
	return slices.Contains(r.Values.OutsideBases(class), "django.contrib.syndication.views.Feed")
}

// view registers the methods of a class-based view, with the class as their router.
func (r *registrar) view(class *syntax.Class, at *syntax.Node) {
	if r.views[class] {
		return
	}
	r.views[class] = true
	router := values.Value{Kind: values.Class, Class: class}
	before := len(r.Routes)
	for _, method := range values.Methods(class) {
		if slices.Contains(viewMethods, method.Name) || method.Name == "items" && r.isFeed(class) {
			r.Routes = append(r.Routes, script.Route{Router: router, At: at, Handler: method.Node})
		}
	}
	if len(r.Routes) == before && !r.bases[class] {
		r.Routes = append(r.Routes, script.Route{Router: router, At: class.Node, View: class})
	}
	use := func(style string, items ...*syntax.Node) {
		for _, item := range items {
			r.Uses = append(r.Uses, script.Use{Middleware: script.Middleware{Expr: item, Style: style}, Router: router})
		}
	}
	// A view has the mixins of its bases too, and their lists unless it gives its own.
	listed := map[string]bool{}
	for _, ancestor := range r.Values.Lineage(class) {
		// A mixin of the repository stands for those that it is made of.
		shadowed, whole := false, ancestor != class && strings.HasSuffix(ancestor.Name, "Mixin")
		for _, base := range basesOf(ancestor) {
			if strings.HasSuffix(base.Last(), "Mixin") && !whole {
				use(styleMixin, base)
				r.Uses[len(r.Uses)-1].Shadowed = shadowed && r.isFrom(base, "django.contrib.auth.")
			}
			// Django's View.dispatch calls no further base class.
			shadowed = shadowed || r.isFrom(base, "django.views.") && strings.HasSuffix(base.Last(), "View")
		}
		use(styleDecorator, r.listedForDispatch(ancestor)...)
		for _, member := range ancestor.Node.Z.List {
			if member.Kind != syntax.Assign || listed[member.X.Text] {
				continue
			}
			if listed[member.X.Text] = true; member.X.Text == "decorators" || member.X.Text == "method_decorators" {
				use(styleDecorator, r.itemsOf(member.Y)...)
			}
		}
	}
	if permissions, own := r.permissionsOf(class); own {
		for _, item := range permissions {
			r.Uses = append(r.Uses, script.Use{Middleware: script.Middleware{Expr: item, Style: stylePermission}, Router: router, Unless: openings(class)})
		}
	} else if slices.ContainsFunc(r.Values.OutsideBases(class), isRestFramework) {
		r.Mounts = append(r.Mounts, script.Mount{Parent: restDefaults, Child: router, At: class.Node})
	}
}

// listedForDispatch gives the decorators of a view that method_decorator is given as a list.
func (r *registrar) listedForDispatch(class *syntax.Class) (items []*syntax.Node) {
	for _, decorator := range class.Node.List {
		if decorator.Is(syntax.Call) && decorator.Last() == "method_decorator" && literal(decorator.Arg(1, "name")) == "dispatch" && !decorator.Arg(0, "decorator").Is(syntax.Call) {
			items = append(items, r.itemsOf(decorator.Arg(0, "decorator"))...)
		}
	}
	return items
}

func basesOf(class *syntax.Class) []*syntax.Node {
	if class.Node.Y == nil {
		return nil
	}
	return class.Node.Y.List
}

func (r *registrar) isFrom(n *syntax.Node, prefix string) bool {
	return slices.ContainsFunc(r.Values.Paths(n), func(path string) bool { return strings.HasPrefix(path, prefix) })
}
