package javascript

import (
	"strconv"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/parse"
)

// expr lowers an expression or a pattern. t may be nil.
func (l *lowering) expr(t *parse.Tree) *syntax.Node {
	if t == nil {
		return nil
	}
	switch t.Type {
	case "parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression", "instantiation_expression", "decorator", "computed_property_name":
		return l.expr(t.First())
	case "type_assertion":
		return l.expr(t.Children[len(t.Children)-1])
	case "arrow_function", "function_expression", "function", "generator_function":
		return l.function(t, l.text(t.Get("name")))
	case "class":
		return l.class(t)
	case "call_expression", "new_expression":
		return l.call(t)
	case "member_expression":
		return l.member(t)
	case "string", "template_string":
		return l.str(t)
	case "binary_expression":
		return l.binary(t)
	case "unary_expression":
		return l.unary(t)
	case "object", "object_pattern":
		return l.object(t)
	}
	return at(t, l.plain(t))
}

// plain lowers the expressions that are one node with their parts below it.
func (l *lowering) plain(t *parse.Tree) syntax.Node {
	switch t.Type {
	case "identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern", "type_identifier":
		return syntax.Node{Kind: syntax.Name, Text: l.text(t)}
	case "this":
		return syntax.Node{Kind: syntax.Self, Text: "this"}
	case "super":
		return syntax.Node{Kind: syntax.Super}
	case "number":
		return syntax.Node{Kind: syntax.Number, Text: l.text(t)}
	case "true", "false":
		return syntax.Node{Kind: syntax.Bool, Text: t.Type}
	case "null", "undefined":
		return syntax.Node{Kind: syntax.Null}
	case "subscript_expression":
		return syntax.Node{Kind: syntax.Index, X: l.expr(t.Get("object")), Y: l.expr(t.Get("index"))}
	case "ternary_expression":
		return syntax.Node{Kind: syntax.Choice, X: l.expr(t.Get("condition")), Y: l.expr(t.Get("consequence")), Z: l.expr(t.Get("alternative"))}
	case "await_expression":
		return syntax.Node{Kind: syntax.Await, X: l.expr(t.First())}
	case "yield_expression":
		return syntax.Node{Kind: syntax.Yield, X: l.expr(t.First())}
	case "spread_element", "rest_pattern":
		return syntax.Node{Kind: syntax.Spread, X: l.expr(t.First())}
	case "array", "array_pattern":
		return syntax.Node{Kind: syntax.Sequence, List: l.exprs(t.Parts())}
	case "assignment_expression", "assignment_pattern", "object_assignment_pattern", "augmented_assignment_expression":
		return syntax.Node{Kind: syntax.Assign, Text: l.text(t.Get("operator")), X: l.expr(t.Get("left")), Y: l.expr(t.Get("right"))}
	case "update_expression":
		one := unwritten(t.End, syntax.Node{Kind: syntax.Number, Text: "1"})
		return syntax.Node{Kind: syntax.Assign, Text: l.text(t.Get("operator"))[:1] + "=", X: l.expr(t.Get("argument")), Y: one}
	case "regex":
		return syntax.Node{Kind: syntax.String, Text: l.text(t.Get("pattern"))}
	case "jsx_text", "meta_property", "property_identifier", "private_property_identifier":
		return syntax.Node{Text: t.Type + " " + strings.Join(strings.Fields(l.text(t)), " ")}
	}
	return syntax.Node{Text: t.Type, List: l.exprs(t.Parts())}
}

func (l *lowering) exprs(parts []*parse.Tree) []*syntax.Node {
	list := make([]*syntax.Node, len(parts))
	for i, part := range parts {
		list[i] = l.expr(part)
	}
	return list
}

func (l *lowering) call(t *parse.Tree) *syntax.Node {
	callee, arguments := t.Get("function"), t.Get("arguments")
	call := at(t, syntax.Node{Kind: syntax.Call})
	switch {
	case t.Type == "new_expression":
		callee, call.Text, call.List = t.Get("constructor"), "new", l.exprs(arguments.Parts())
	case arguments.Type == "template_string":
		call.Text, call.List = "tag", []*syntax.Node{l.str(arguments)}
	default:
		call.List = l.exprs(arguments.Parts())
	}
	if name := l.text(callee); (name == "require" || name == "import") && len(call.List) > 0 && call.List[0].Is(syntax.String) {
		return at(t, syntax.Node{Kind: syntax.Import, Text: call.List[0].Text})
	}
	call.X = l.expr(callee)
	// The grammar reads "await f<T>(x)" as a call of "await f".
	if awaited := call.X; callee.Type == "await_expression" {
		call.X, call.Start = awaited.X, callee.First().Start
		return at(t, syntax.Node{Kind: syntax.Await, X: call})
	}
	return call
}

// member reads module.exports as the variable "default", and its members as variables of their own.
func (l *lowering) member(t *parse.Tree) *syntax.Node {
	object, name := t.Get("object"), l.text(t.Get("property"))
	const longest = len("module.exports")
	if object.End-object.Start <= longest {
		switch holder := l.text(object); {
		case holder == "module" && name == "exports":
			return at(t, syntax.Node{Kind: syntax.Name, Text: "default"})
		case holder == "exports" || holder == "module.exports":
			l.exported[name] = true
			return at(t, syntax.Node{Kind: syntax.Name, Text: name})
		}
	}
	return at(t, syntax.Node{Kind: syntax.Attr, X: l.expr(object), Text: name})
}

func (l *lowering) str(t *parse.Tree) *syntax.Node {
	n := at(t, syntax.Node{Kind: syntax.String})
	var value strings.Builder
	for _, part := range t.Parts() {
		switch text := l.text(part); part.Type {
		case "template_substitution":
			value.WriteString(syntax.Hole)
			n.List = append(n.List, l.expr(part.First()))
		case "escape_sequence":
			value.WriteString(unescape(text))
		default:
			value.WriteString(text)
		}
	}
	n.Text = value.String()
	return n
}

func unescape(sequence string) string {
	if digits, braced := strings.CutPrefix(sequence, `\u{`); braced {
		code, _ := strconv.ParseInt(strings.TrimSuffix(digits, "}"), 16, 32) // the grammar allows only digits
		return string(rune(code))
	}
	if char, _, _, err := strconv.UnquoteChar(sequence, 0); err == nil && char != 0 {
		return string(char)
	}
	return strings.TrimLeft(sequence[1:], "\r\n")
}

func (l *lowering) binary(t *parse.Tree) *syntax.Node {
	n := at(t, syntax.Node{Text: l.text(t.Get("operator")), X: l.expr(t.Get("left")), Y: l.expr(t.Get("right"))})
	switch n.Text {
	case "&&":
		n.Kind = syntax.And
	case "||", "??":
		n.Kind = syntax.Or
	case "===", "!==":
		n.Kind, n.Text = syntax.Compare, n.Text[:2]
	case "==", "!=", "<", "<=", ">", ">=", "in", "instanceof":
		n.Kind = syntax.Compare
	default:
		n.List, n.X, n.Y = []*syntax.Node{n.X, n.Y}, nil, nil
	}
	return n
}

func (l *lowering) unary(t *parse.Tree) *syntax.Node {
	operator, operand := l.text(t.Get("operator")), l.expr(t.Get("argument"))
	switch {
	case operator == "!":
		return at(t, syntax.Node{Kind: syntax.Not, X: operand})
	case operator == "delete":
		return at(t, syntax.Node{Kind: syntax.Assign, Text: "del", X: operand})
	case operator == "void" && operand.Is(syntax.Number):
		return at(t, syntax.Node{Kind: syntax.Null})
	case operator == "void":
		return operand
	}
	return at(t, syntax.Node{Text: operator, List: []*syntax.Node{operand}})
}

func (l *lowering) object(t *parse.Tree) *syntax.Node {
	dict := at(t, syntax.Node{Kind: syntax.Dict})
	for _, part := range t.Parts() {
		var entry *syntax.Node
		switch part.Type {
		case "pair", "pair_pattern":
			entry = l.pair(part, part.Get("key"), l.expr(part.Get("value")))
		case "method_definition":
			entry = l.pair(part, part.Get("name"), l.method(part))
		case "object_assignment_pattern":
			entry = l.pair(part, part.Get("left"), l.expr(part))
		case "spread_element", "rest_pattern":
			entry = l.expr(part)
		default:
			entry = l.pair(part, part, l.expr(part))
		}
		dict.List = append(dict.List, entry)
	}
	return dict
}

func (l *lowering) pair(t, key *parse.Tree, value *syntax.Node) *syntax.Node {
	pair := at(t, syntax.Node{Kind: syntax.Pair, Y: value})
	if key.Type == "computed_property_name" {
		pair.X = l.expr(key)
	} else {
		pair.Text = l.key(key)
	}
	return pair
}

// key gives the name of a property or a member, which may be written as a string.
func (l *lowering) key(t *parse.Tree) string {
	if t != nil && t.Type == "string" {
		return l.str(t).Text
	}
	return l.text(t)
}

// typeOf lowers the types that may name a class or a framework's object, and gives nil for the rest.
func (l *lowering) typeOf(t *parse.Tree) *syntax.Node {
	if t == nil {
		return nil
	}
	var parts []*syntax.Node
	switch t.Type {
	case "type_annotation", "parenthesized_type", "readonly_type":
		return l.typeOf(t.First())
	case "type_identifier", "identifier":
		return l.expr(t)
	case "nested_type_identifier":
		if module := l.typeOf(t.Get("module")); module != nil {
			return at(t, syntax.Node{Kind: syntax.Attr, X: module, Text: l.text(t.Get("name"))})
		}
	case "array_type", "generic_type", "union_type", "intersection_type", "type_arguments":
		for _, part := range t.Parts() {
			if typ := l.typeOf(part); typ != nil {
				parts = append(parts, typ)
			}
		}
	}
	switch {
	case len(parts) == 0:
		return nil
	case t.Type == "array_type":
		return at(t, syntax.Node{Kind: syntax.Index, X: unwritten(t.Start, syntax.Node{Kind: syntax.Name, Text: "Array"}), Y: parts[0]})
	case t.Type == "generic_type" && len(parts) > 1:
		return at(t, syntax.Node{Kind: syntax.Index, X: parts[0], Y: parts[1]})
	case len(parts) == 1:
		return parts[0]
	}
	return at(t, syntax.Node{Text: "|", List: parts})
}
