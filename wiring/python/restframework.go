package python

import (
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// restDefaults is the router of the views of Django REST framework that name no permissions of their own.
var restDefaults = values.Value{Kind: values.Outside, Path: "rest_framework defaults"}

func isRestFramework(path string) bool { return strings.HasPrefix(path, "rest_framework.") }

// permissionsOf gives the permissions of a view class: those of its nearest list, and of a get_permissions
// before that. own is false if the defaults of the settings hold.
func (r *registrar) permissionsOf(class *syntax.Class) (found []*syntax.Node, own bool) {
	for _, ancestor := range r.Values.Lineage(class) {
		members := ancestor.Node.Z.List
		if i := slices.IndexFunc(members, func(n *syntax.Node) bool { return n.Kind == syntax.Def && n.Func.Name == "get_permissions" }); i >= 0 {
			body := members[i].Func.Body
			found = append(found, listedIn(body)...)
			if !body.Has(func(n *syntax.Node) bool {
				return n.Kind == syntax.Super || n.Kind == syntax.Attr && n.Text == "permission_classes"
			}) {
				return found, true
			}
		}
		for _, member := range members {
			if member.Kind == syntax.Assign && member.X.Text == "permission_classes" {
				return append(found, conjuncts(r.itemsOf(member.Y))...), true
			}
		}
	}
	return found, len(found) > 0
}

// openings gives the conditions under which a view's own get_permissions lists none, or only AllowAny.
func openings(class *syntax.Class) []*syntax.Node {
	var conds []*syntax.Node
	for _, method := range values.Methods(class) {
		for gate := range method.Body.All() {
			if method.Name == "get_permissions" && gate.Kind == syntax.If && gate.Y.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Sequence }) &&
				!slices.ContainsFunc(listedIn(gate.Y), func(item *syntax.Node) bool { return item.Last() != "AllowAny" }) {
				conds = append(conds, gate.X)
			}
		}
	}
	return conds
}

// listedIn gives the classes that a function lists, or makes in a list.
func listedIn(body *syntax.Node) []*syntax.Node {
	var found []*syntax.Node
	for n := range body.All() {
		if n.Kind != syntax.Sequence {
			continue
		}
		for _, item := range conjuncts(n.List) {
			if item.Kind == syntax.Call {
				item = item.X
			}
			if item.Is(syntax.Name, syntax.Attr) {
				found = append(found, item)
			}
		}
	}
	return found
}

// conjuncts takes apart the permissions that are joined by "&", each of which must allow.
func conjuncts(items []*syntax.Node) []*syntax.Node {
	var found []*syntax.Node
	for _, item := range items {
		if item.Kind == syntax.Other && len(item.List) == 2 && strings.Contains(item.Source(), "&") && !strings.ContainsAny(item.Source(), "|~") {
			found = append(found, conjuncts(item.List)...)
		} else {
			found = append(found, item)
		}
	}
	return found
}

// permit puts the route of an @api_view or an @action behind the permissions that its
// decorators list, or else behind those of its class or of the settings.
func (r *registrar) permit(route *script.Route, def *syntax.Node) {
	route.Wraps, route.Router = true, restDefaults
	if class := def.Func.Class; class != nil {
		route.Router = values.Value{Kind: values.Class, Class: class}
	}
	for _, decorator := range def.List {
		if decorator.Kind != syntax.Call {
			continue
		}
		list := decorator.Arg(-1, "permission_classes")
		if decorator.Last() == "permission_classes" {
			list = decorator.Arg(0, "")
		}
		if list == nil {
			continue
		}
		route.Router = values.Value{}
		for _, item := range conjuncts(r.itemsOf(list)) {
			route.Before = append(route.Before, script.Middleware{Expr: item, Style: stylePermission})
		}
	}
}

// dropIdleDefaults takes back the default permissions where every view has its own.
func (r *registrar) dropIdleDefaults() {
	if !slices.ContainsFunc(r.Routes, func(route script.Route) bool { return route.Router == restDefaults }) &&
		!slices.ContainsFunc(r.Mounts, func(m script.Mount) bool { return m.Parent == restDefaults && !r.bases[m.Child.Class] }) {
		r.Uses = slices.DeleteFunc(r.Uses, func(use script.Use) bool { return use.Router == restDefaults })
	}
}
