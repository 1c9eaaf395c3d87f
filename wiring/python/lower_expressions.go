package python

import (
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/parse"
)

func (l *lowerer) expression(t *parse.Tree) *syntax.Node {
	if t == nil {
		return nil
	}
	switch t.Type {
	case "parenthesized_expression", "type", "as_pattern_target":
		if t.First() != nil {
			return l.expression(t.First())
		}
		return l.atom(t)
	case "list", "tuple", "set", "expression_list", "pattern_list", "tuple_pattern", "list_pattern", "type_parameter":
		return l.collection(syntax.Sequence, t)
	case "dictionary":
		return l.collection(syntax.Dict, t)
	case "list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression":
		return l.comprehension(t)
	case "string", "concatenated_string":
		n := node(syntax.String, t)
		l.addString(n, t)
		return n
	case "lambda":
		return l.function(t, nil)
	case "call":
		return l.call(t)
	case "assignment", "augmented_assignment":
		n := l.assignment(t, l.expression(t.Get("left")), l.expression(t.Get("right")))
		n.Text, n.Z = l.text(t.Get("operator")), l.expression(t.Get("type"))
		return n
	case "named_expression":
		return l.assignment(t, l.expression(t.Get("name")), l.expression(t.Get("value")))
	case "comparison_operator":
		return l.comparison(t)
	}
	return l.operation(t)
}

func (l *lowerer) operation(t *parse.Tree) *syntax.Node {
	n, parts := node(syntax.Other, t), t.Parts()
	switch t.Type {
	case "attribute", "member_type":
		n.Kind, n.X, n.Text = syntax.Attr, l.expression(parts[0]), l.text(parts[1])
	case "subscript", "generic_type":
		n.Kind, n.X, n.Y = syntax.Index, l.expression(parts[0]), l.expression(parts[1])
		if len(parts) > 2 {
			n.Y = l.collection(syntax.Sequence, &parse.Tree{Start: parts[1].Start, End: t.End, Children: parts[1:]})
		}
	case "keyword_argument":
		n.Kind, n.Text, n.Y = syntax.Pair, l.text(parts[0]), l.expression(parts[1])
	case "pair":
		if n.Kind, n.X, n.Y = syntax.Pair, l.expression(parts[0]), l.expression(parts[1]); n.X.Is(syntax.String) && len(n.X.List) == 0 {
			n.Text, n.X = n.X.Text, nil
		}
	case "list_splat", "dictionary_splat", "list_splat_pattern":
		n.Kind, n.X = syntax.Spread, l.expression(t.First())
	case "not_operator":
		n.Kind, n.X = syntax.Not, l.expression(parts[0])
	case "boolean_operator":
		if n.Kind, n.X, n.Y = syntax.Or, l.expression(parts[0]), l.expression(parts[1]); t.Find("and") != nil {
			n.Kind = syntax.And
		}
	case "conditional_expression":
		n.Kind, n.Y, n.X, n.Z = syntax.Choice, l.expression(parts[0]), l.expression(parts[1]), l.expression(parts[2])
	case "await":
		n.Kind, n.X = syntax.Await, l.expression(t.First())
	case "yield":
		n.Kind, n.X = syntax.Yield, l.expression(t.First())
	default:
		return l.atom(t)
	}
	return n
}

func (l *lowerer) atom(t *parse.Tree) *syntax.Node {
	n := node(syntax.Other, t)
	switch n.Text = l.text(t); t.Type {
	case "identifier", "as_pattern_target":
		if n.Kind = syntax.Name; n.Text == l.receiver {
			n.Kind = syntax.Self
		}
	case "integer", "float":
		n.Kind = syntax.Number
	case "true", "false":
		n.Kind, n.Text = syntax.Bool, t.Type
	case "none":
		n.Kind = syntax.Null
	default:
		n = l.collection(syntax.Other, t)
		for _, part := range t.Children {
			if !part.Named {
				n.Text += part.Type
			}
		}
	}
	return n
}

func (l *lowerer) collection(kind syntax.Kind, t *parse.Tree) *syntax.Node {
	n := node(kind, t)
	for _, part := range t.Parts() {
		n.List = append(n.List, l.expression(part))
	}
	return n
}

func (l *lowerer) comprehension(t *parse.Tree) *syntax.Node {
	n := node(syntax.Sequence, t)
	n.Text = "for"
	for _, clause := range t.Parts() {
		switch clause.Type {
		case "for_in_clause":
			loop := node(syntax.Loop, clause)
			loop.X, loop.Y = l.expression(clause.Get("left")), l.expression(clause.Get("right"))
			n.List = append(n.List, loop)
		case "if_clause":
			n.List = append(n.List, l.collection(syntax.Other, clause))
		}
	}
	n.List = append(n.List, l.expression(t.Get("body")))
	return n
}

func (l *lowerer) addString(n *syntax.Node, t *parse.Tree) {
	for _, part := range t.Parts() {
		switch part.Type {
		case "string":
			l.addString(n, part)
		case "string_content":
			n.Text += strings.ReplaceAll(l.text(part), "\r\n", "\n")
		case "interpolation":
			n.Text += syntax.Hole
			n.List = append(n.List, l.expression(part.First()))
		}
	}
}

func (l *lowerer) call(t *parse.Tree) *syntax.Node {
	n, arguments := node(syntax.Call, t), t.Get("arguments")
	if n.X = l.expression(t.Get("function")); n.X.Is(syntax.Name) && n.X.Text == "super" {
		return node(syntax.Super, t)
	}
	if arguments.Type == "generator_expression" {
		n.List = []*syntax.Node{l.expression(arguments)}
	} else {
		n.List = l.collection(syntax.Other, arguments).List
	}
	return n
}

func (l *lowerer) comparison(t *parse.Tree) *syntax.Node {
	parts := t.Parts()
	if len(parts) != 2 {
		return l.atom(t)
	}
	n := node(syntax.Compare, t)
	n.X, n.Y, n.Text = l.expression(parts[0]), l.expression(parts[1]), t.Get("operators").Type
	switch n.Text {
	case "is":
		n.Text = "=="
	case "is not":
		n.Text = "!="
	}
	return n
}
