package script

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/internal/syntax"
)

// This file describes the routes that a project declares as data, for a router of its own: {path, handler, permission, middleware}.

var (
	accessOptions = vocab(`permission permissions role roles scope scopes auth authenticate authenticated requireAuth requiresAuth access acl`)
	chainOptions  = vocab(`middleware middlewares guards policies`)
	openValues    = vocab(`none public anonymous anyone everyone false null undefined`)
)

// routePath gives the path of an object that declares a route, or nil.
func routePath(object *syntax.Node) *syntax.Node {
	if !object.Is(syntax.Dict) || object.Arg(-1, "handler") == nil {
		return nil
	}
	for _, key := range []string{"path", "url"} {
		if path := object.Arg(-1, key); path != nil {
			return path
		}
	}
	return nil
}

// addRouteOptions describes what such a route demands and what it puts before its handler, each as a check that has a fault when it is empty.
func (a *analysis) addRouteOptions(r *scope.Refuser, route *syntax.Node) {
	title := routePath(route).Brief()
	if method := route.Arg(-1, "method"); method != nil {
		title = method.Brief() + " " + title
	}
	add := func(what string, kept []*syntax.Node) {
		c, fate := &check{guard: &guard{name: what + " of the route " + title}, expr: route}, scope.Fate{Stops: len(kept) > 0, Parts: len(kept)}
		for _, n := range kept {
			fate.Marks = append(fate.Marks, n.Source())
		}
		if len(kept) == 0 {
			c.fail(fault{rule: evidence.GuardRemoved, key: title, remedy: "Restore it, or have an owner accept its removal.",
				message: fmt.Sprintf("the change leaves the route %s with no %s", title, what)})
		}
		addMinor(r, c, scope.Check{Text: title + " " + strings.Join(fate.Marks, " "), Line: route.Line()}, fate)
	}
	var demands, guards []*syntax.Node
	for _, option := range route.List {
		switch {
		case option.Kind == syntax.Spread:
			return // its options cannot all be seen
		case option.Kind != syntax.Pair || option.Y == nil:
		case accessOptions.has(option.Text) && !isOpenValue(option.Y):
			demands = append(demands, option.Y)
		case chainOptions.has(option.Text) && !option.Y.Is(syntax.Sequence):
			guards = append(guards, option.Y)
		case chainOptions.has(option.Text):
			guards = append(guards, slices.DeleteFunc(slices.Clone(option.Y.List), func(n *syntax.Node) bool { return n.Kind != syntax.Spread && a.appliedGuard(n) == nil })...)
		}
	}
	add("demand of who may call", demands)
	add("guarding middleware", guards)
}

func isOpenValue(n *syntax.Node) bool {
	if n.Is(syntax.Sequence) {
		return !slices.ContainsFunc(n.List, func(entry *syntax.Node) bool { return !isOpenValue(entry) })
	}
	said := wordsOf(n.Text)
	return n.Is(syntax.Null) || n.Is(syntax.Name, syntax.Attr, syntax.String, syntax.Bool) && len(said) == 1 && openValues.has(said[0])
}
