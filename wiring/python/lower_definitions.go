package python

import (
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/parse"
)

func (l *lowerer) definition(t *parse.Tree) *syntax.Node {
	var decorators []*syntax.Node
	if t.Type == "decorated_definition" {
		for _, part := range t.Parts() {
			if part.Type == "decorator" {
				decorators = append(decorators, l.expression(part.First()))
			}
		}
		t = t.Get("definition")
	}
	if t.Type == "class_definition" {
		return l.class(t, decorators)
	}
	return l.function(t, decorators)
}

func isPrivate(name string) bool {
	return strings.HasPrefix(name, "_") && !strings.HasSuffix(name, "__")
}

func (l *lowerer) class(t *parse.Tree, decorators []*syntax.Node) *syntax.Node {
	n, name := node(syntax.ClassDef, t), l.text(t.Get("name"))
	n.Class, n.List, n.Declares = &syntax.Class{Name: name, Private: isPrivate(name)}, decorators, true
	if bases := t.Get("superclasses"); bases != nil {
		n.Y = l.collection(syntax.Sequence, bases)
	}
	inner := &lowerer{module: l.module, outer: map[string]bool{}, inClass: true}
	n.Z = inner.block(t.Get("body"))
	return n
}

func (l *lowerer) function(t *parse.Tree, decorators []*syntax.Node) *syntax.Node {
	decorated := func(names ...string) bool {
		return slices.ContainsFunc(decorators, func(d *syntax.Node) bool { return slices.Contains(names, d.Last()) })
	}
	n, name := node(syntax.Def, t), l.text(t.Get("name"))
	f := &syntax.Func{
		Name: name, Private: isPrivate(name), Async: t.Find("async") != nil, Getter: decorated("property", "cached_property"),
		Params: l.parameters(t.Get("parameters")), Result: l.expression(t.Get("return_type")),
	}
	n.Func, n.List, n.Declares = f, decorators, name != ""
	inner := &lowerer{module: l.module, receiver: l.receiver, outer: map[string]bool{}}
	if slices.ContainsFunc(f.Params, func(p *syntax.Node) bool { return p.Text == l.receiver }) {
		inner.receiver = ""
	}
	if l.inClass && name != "" && !decorated("staticmethod") && len(f.Params) > 0 && !strings.HasPrefix(f.Params[0].Text, "*") {
		inner.receiver, f.Params = f.Params[0].Text, f.Params[1:]
	}
	if t.Type != "lambda" {
		f.Body = inner.block(t.Get("body"))
		return n
	}
	result := node(syntax.Return, t.Get("body"))
	result.Text, result.X = "implicit", inner.expression(t.Get("body"))
	f.Body = node(syntax.Block, t.Get("body"))
	f.Body.List = []*syntax.Node{result}
	return n
}

func (l *lowerer) parameters(t *parse.Tree) []*syntax.Node {
	var params []*syntax.Node
	for _, part := range t.Parts() {
		if strings.HasSuffix(part.Type, "_separator") {
			continue
		}
		name := part
		if strings.HasSuffix(part.Type, "_parameter") {
			name = part.First()
		}
		p := node(syntax.Param, part)
		p.Text, p.Y, p.Z = l.text(name), l.expression(part.Get("value")), l.expression(part.Get("type"))
		params = append(params, p)
	}
	return params
}
