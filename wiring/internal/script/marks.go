package script

import (
	"cmp"
	"slices"

	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/internal/syntax"
)

// This file serves the routers that are not understood, such as a project's own: {path, handler, permission, middleware}.

// addMarks lists what a function hands on under a guard's name and has no site, and the texts and functions beside that.
func (a *analysis) addMarks(r *scope.Refuser, f *syntax.Func, sited map[*syntax.Node]bool) {
	var marked []*syntax.Node
	inMark := func(n *syntax.Node) bool {
		return slices.ContainsFunc(marked, func(mark *syntax.Node) bool { return mark.Holds(n) })
	}
	for n := range f.Body.All() {
		if name := a.markAt(n); name != "" && !inMark(n) {
			if marked = append(marked, n); !n.Has(func(part *syntax.Node) bool { return sited[part] }) {
				r.Marks = append(r.Marks, scope.Mark{Name: name, Text: spelled(n), On: a.placeOf(n), Handlers: handlersBeside(n), Line: n.Line()})
			}
		}
	}
	for n := range f.Body.All() {
		switch {
		case inMark(n) || n.Parent.Is(syntax.Pair) && spelling.Demands(n.Parent.Text):
		case n.Kind == syntax.String:
			r.Setting = append(r.Setting, n.Text)
		case n.Kind == syntax.Def:
			r.Setting = append(r.Setting, n.Func.Name)
		case n.Kind == syntax.Call && !slices.ContainsFunc(marked, n.Holds), n.Is(syntax.Name, syntax.Attr) && n.Parent.Is(syntax.Call, syntax.Pair) && n.Parent.X != n && a.functionNamed(n) != nil:
			r.Setting = append(r.Setting, n.Last())
		}
	}
}

// markAt names the guard that a node hands on, or gives "": a decorator, an argument, an entry of a list, or a route's option.
func (a *analysis) markAt(n *syntax.Node) string {
	if n.Kind == syntax.Pair {
		declares := routePath(n.Parent) != nil || n.Parent.Parent.Is(syntax.Pair) && routePath(n.Parent.Parent.Parent) != nil ||
			n.Parent.Kind == syntax.Call && n.Parent.Parent.Is(syntax.Def, syntax.ClassDef)
		if declares && n.Y != nil && spelling.Demands(n.Text) && !isOpenValue(n.Y) {
			return n.Text
		}
		return ""
	}
	if n.Kind == syntax.String && n.Parent.Is(syntax.Sequence) && n.Parent.Parent.Is(syntax.Assign) && n.Parent.Parent.X.Text == "MIDDLEWARE" {
		if wordsOf(lastName(n.Text)).any(vocab("csrf verification permission* authorization otp mfa")) {
			return n.Text
		}
		return ""
	}
	decorates := n.Parent.Is(syntax.Def, syntax.ClassDef) && slices.Contains(n.Parent.List, n)
	handed := n.Parent.Is(syntax.Sequence, syntax.Pair) || n.Parent.Is(syntax.Call) && n.Parent.X != n
	if isListedMiddleware(n) && a.appliedGuard(n) != nil {
		return chain(n)
	}
	if !n.Is(syntax.Name, syntax.Attr, syntax.Call) || !decorates && !handed || wordsOf(n.Last()).starts(vocab("is has get")) || isLog(n.Statement()) {
		return ""
	}
	inChain := n.Parent.Is(syntax.Sequence) && n.Parent.Parent.Is(syntax.Pair) && routePath(n.Parent.Parent.Parent) != nil
	if inChain && a.appliedGuard(n) != nil || spelling.NamesGuard(chain(n)) && (decorates || n.Kind == syntax.Call || a.functionNamed(n) != nil) {
		return chain(n)
	}
	return ""
}

// isListedMiddleware tells an entry of a decorator such as @Middleware([a, b]), or of a list that is named so.
func isListedMiddleware(n *syntax.Node) bool {
	list := n.Parent
	if list.Is(syntax.Sequence) {
		list = list.Parent
	}
	if list.Is(syntax.Assign, syntax.Pair) && list.Y == n.Parent {
		return n.Parent.Is(syntax.Sequence) && wordsOf(cmp.Or(list.Text, list.X.Last())).ends(vocab("middleware middlewares"))
	}
	return list.Is(syntax.Call) && list.X != n && n.Kind != syntax.Sequence && list.Parent.Is(syntax.Def, syntax.ClassDef) && wordsOf(list.Last()).ends(vocab("middleware middlewares"))
}

// placeOf names the route or the function that a mark is put on.
func (a *analysis) placeOf(mark *syntax.Node) string {
	for n := mark.Parent; n != nil; n = n.Parent {
		switch path := routePath(n); {
		case path != nil:
			return "the route " + path.Brief()
		case n.Kind == syntax.Def:
			return a.nameOf(n.Func)
		case n.Kind == syntax.ClassDef && slices.ContainsFunc(n.List, func(decorator *syntax.Node) bool { return decorator.Holds(mark) }):
			return n.Class.Name
		}
	}
	return "what " + a.nameOf(mark.In) + " sets up"
}

// handlersBeside names the handler of the route that holds a mark, if that is declared as data.
func handlersBeside(mark *syntax.Node) []string {
	for n := mark.Parent; n != nil; n = n.Parent {
		if routePath(n) != nil && n.Arg(-1, "handler").Is(syntax.Name, syntax.Attr) {
			return []string{n.Arg(-1, "handler").Text}
		}
	}
	return nil
}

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

var openValues = vocab(`none public anonymous anyone everyone false null undefined`)

func isOpenValue(n *syntax.Node) bool {
	if n.Is(syntax.Sequence) {
		return !slices.ContainsFunc(n.List, func(entry *syntax.Node) bool { return !isOpenValue(entry) })
	}
	said := wordsOf(n.Text)
	return n.Is(syntax.Null) || n.Is(syntax.Name, syntax.Attr, syntax.String, syntax.Bool) && len(said) == 1 && openValues.has(said[0])
}
