package python

import (
	"path"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/parse"
)

// lowerer turns the statements of one function into the syntax model.
type lowerer struct {
	module *syntax.Module
	// receiver is the name of the method's first parameter, if there is one.
	receiver string
	// outer holds the names that global and nonlocal have claimed.
	outer   map[string]bool
	inClass bool
}

func lowerModule(m *syntax.Module, tree *parse.Tree) {
	m.Name, m.Role = strings.TrimSuffix(path.Base(m.File), ".py"), roleOf(m.File)
	if m.Main = m.Name == "__main__"; m.Name == "__init__" && path.Dir(m.File) != "." {
		m.Name = path.Base(path.Dir(m.File))
	}
	m.Public = path.Base(m.File) == "__init__.py"
	l := &lowerer{module: m, outer: map[string]bool{}}
	m.Top = &syntax.Func{Body: l.block(tree)}
	for _, s := range m.Top.Body.List {
		m.Main = m.Main || s.Kind == syntax.If && s.X.Kind == syntax.Compare && s.X.Y.Text == "__main__"
	}
	slices.SortFunc(m.Comments, func(c, d syntax.Comment) int { return c.Start - d.Start })
}

func node(kind syntax.Kind, t *parse.Tree) *syntax.Node {
	return &syntax.Node{Kind: kind, Start: t.Start, End: t.End}
}

func (l *lowerer) text(t *parse.Tree) string {
	if t == nil {
		return ""
	}
	return string(l.module.Source[t.Start:t.End])
}

func (l *lowerer) block(t *parse.Tree) *syntax.Node {
	if t == nil {
		return nil
	}
	b := node(syntax.Block, t)
	for _, part := range t.Parts() {
		switch s := l.statement(part); {
		case s.Is(syntax.String) && len(s.List) == 0:
			l.module.Comments = append(l.module.Comments, syntax.Comment{Start: s.Start, End: s.End})
		case s != nil:
			b.List = append(b.List, s)
		}
	}
	return b
}

func (l *lowerer) statement(t *parse.Tree) *syntax.Node {
	switch t.Type {
	case "expression_statement":
		if len(t.Parts()) > 1 {
			return l.collection(syntax.Sequence, t)
		}
		return l.expression(t.First())
	case "function_definition", "class_definition", "decorated_definition":
		return l.definition(t)
	case "import_statement", "import_from_statement":
		return l.imports(t)
	case "if_statement":
		return l.branches(t, slices.DeleteFunc(t.Parts(), func(part *parse.Tree) bool { return part.Field != "alternative" }))
	case "for_statement", "while_statement":
		return l.loop(t)
	case "try_statement":
		return l.try(t)
	case "with_statement":
		return l.with(t)
	case "match_statement":
		return l.match(t)
	case "global_statement", "nonlocal_statement":
		for _, name := range t.Parts() {
			l.outer[l.text(name)] = true
		}
		return nil
	}
	return l.simpleStatement(t)
}

func (l *lowerer) simpleStatement(t *parse.Tree) *syntax.Node {
	n := node(syntax.Other, t)
	switch t.Type {
	case "return_statement":
		n.Kind, n.X = syntax.Return, l.expression(t.First())
	case "raise_statement":
		n.Kind, n.X = syntax.Raise, l.expression(t.First())
	case "break_statement", "continue_statement":
		n.Kind, n.Text = syntax.Jump, l.text(t)
	case "delete_statement":
		n.Kind, n.Text, n.X = syntax.Assign, "del", l.expression(t.First())
	case "assert_statement":
		failure := &syntax.Node{Kind: syntax.Raise, Start: t.End, End: t.End}
		if parts := t.Parts(); len(parts) > 1 {
			failure.X = l.expression(parts[1])
		}
		n.Kind, n.Text, n.X = syntax.If, "assert", l.expression(t.First())
		n.Y = &syntax.Node{Kind: syntax.Block, Start: t.End, End: t.End}
		n.Z = &syntax.Node{Kind: syntax.Block, Start: t.End, End: t.End, List: []*syntax.Node{failure}}
	default:
		return l.expression(t)
	}
	return n
}

func (l *lowerer) branches(t *parse.Tree, rest []*parse.Tree) *syntax.Node {
	if t.Type == "else_clause" {
		return l.block(t.Get("body"))
	}
	n := node(syntax.If, t)
	n.X, n.Y = l.expression(t.Get("condition")), l.block(t.Get("consequence"))
	if len(rest) > 0 {
		n.Z = l.branches(rest[0], rest[1:])
		n.End = max(n.End, n.Z.End)
	}
	return n
}

// loop puts an else clause, which may or may not run, in a loop of its own.
func (l *lowerer) loop(t *parse.Tree) *syntax.Node {
	n := node(syntax.Loop, t)
	n.X, n.Y, n.Z = l.expression(t.Get("left")), l.expression(t.Get("right")), l.block(t.Get("body"))
	if t.Type == "while_statement" {
		n.Y = l.expression(t.Get("condition"))
	}
	otherwise := t.Get("alternative")
	if otherwise == nil {
		return n
	}
	both, after := node(syntax.Block, t), node(syntax.Loop, otherwise)
	after.Z, both.List = l.block(otherwise.Get("body")), []*syntax.Node{n, after}
	return both
}

func (l *lowerer) try(t *parse.Tree) *syntax.Node {
	n := node(syntax.Try, t)
	n.X, n.Y, n.Z = l.block(t.Get("body")), l.block(t.Find("else_clause").Get("body")), l.block(t.Find("finally_clause").Find("block"))
	for _, clause := range t.Parts() {
		if !strings.HasPrefix(clause.Type, "except") {
			continue
		}
		handler := node(syntax.Catch, clause)
		handler.Z = l.block(clause.Find("block"))
		if caught := clause.First(); caught.Type == "as_pattern" {
			handler.Y, handler.X = l.expression(caught.First()), l.expression(caught.Get("alias"))
		} else if caught.Type != "block" {
			handler.Y, handler.X = l.expression(caught), l.expression(clause.Get("alias"))
		}
		n.List = append(n.List, handler)
	}
	return n
}

// with gives the items and then the body in one block. suppress(...) is a try.
func (l *lowerer) with(t *parse.Tree) *syntax.Node {
	n, body := node(syntax.Block, t), l.block(t.Get("body"))
	for _, item := range t.Find("with_clause").Parts() {
		entered := node(syntax.Other, item)
		if value := item.Get("value"); value.Type == "as_pattern" {
			entered = l.assignment(item, l.expression(value.Get("alias")), l.expression(value.First()))
		} else if context := l.expression(value); context.Is(syntax.Call) && context.Last() == "suppress" {
			try, handler := node(syntax.Try, t), node(syntax.Catch, item)
			handler.Y, handler.Z = context, node(syntax.Block, item)
			try.X, try.List, body = body, []*syntax.Node{handler}, node(syntax.Block, t)
			body.List = []*syntax.Node{try}
		} else {
			entered.List = []*syntax.Node{context}
		}
		n.List = append(n.List, entered)
	}
	n.List = append(n.List, body.List...)
	return n
}

func (l *lowerer) imports(t *parse.Tree) *syntax.Node {
	n, from := node(syntax.Block, t), t.Get("module_name")
	module := func(spec string) *syntax.Node {
		return &syntax.Node{Kind: syntax.Import, Text: spec, Start: t.Start, End: t.End}
	}
	for _, item := range t.Parts() {
		name, alias := l.text(item), l.text(item.Get("alias"))
		if alias != "" {
			name = l.text(item.Get("name"))
		}
		bound, value := node(syntax.Name, item), module(name)
		switch bound.Text = name; {
		case item == from:
			continue
		case item.Type == "wildcard_import":
			n.List = append(n.List, &syntax.Node{Kind: syntax.Spread, X: module(l.text(from)), Start: t.Start, End: t.End})
			continue
		case from != nil:
			value = &syntax.Node{Kind: syntax.Attr, Text: name, X: module(l.text(from)), Start: item.Start, End: item.End}
		case alias == "" && strings.Contains(name, "."):
			n.List = append(n.List, value)
			bound.Text, _, _ = strings.Cut(name, ".")
			value = module(bound.Text)
		}
		if alias != "" {
			bound.Text = alias
		}
		n.List = append(n.List, l.assignment(item, bound, value))
	}
	return n
}

func (l *lowerer) assignment(t *parse.Tree, target, value *syntax.Node) *syntax.Node {
	n := node(syntax.Assign, t)
	n.X, n.Y, n.Declares = target, value, !l.outer[target.Text]
	return n
}
