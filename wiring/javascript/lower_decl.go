package javascript

import (
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/parse"
	"github.com/org/verify-action/wiring/internal/script/values"
)

func (l *lowering) function(t *parse.Tree, name string) *syntax.Node {
	l.depth++
	defer func() { l.depth-- }()
	f := &syntax.Func{Name: name, Async: t.Find("async") != nil, Getter: t.Find("get") != nil, Result: l.typeOf(t.Get("return_type"))}
	switch body := t.Get("body"); {
	case body == nil:
		f.Body = unwritten(t.End, syntax.Node{Kind: syntax.Block})
	case body.Type == "statement_block":
		f.Body = l.block(body)
	default:
		result := at(body, syntax.Node{Kind: syntax.Return, Text: "implicit", X: l.expr(body)})
		f.Body = at(body, syntax.Node{Kind: syntax.Block, List: []*syntax.Node{result}})
	}
	if only := t.Get("parameter"); only != nil {
		f.Params = []*syntax.Node{at(only, syntax.Node{Kind: syntax.Param, Text: l.text(only)})}
	}
	for _, part := range t.Get("parameters").Parts() {
		if param := l.param(part); param != nil {
			f.Params = append(f.Params, param)
			if part.Find("accessibility_modifier") != nil || part.Find("readonly") != nil {
				f.Body.List = append(f.Body.List, storeParam(param, f.Body.End))
			}
		}
	}
	return at(t, syntax.Node{Kind: syntax.Def, Func: f})
}

func (l *lowering) param(t *parse.Tree) *syntax.Node {
	param := at(t, syntax.Node{Kind: syntax.Param, Y: l.expr(t.Get("value")), Z: l.typeOf(t.Get("type"))})
	switch pattern := l.expr(t.Get("pattern")); {
	case pattern == nil || pattern.Kind == syntax.Self:
		return nil
	case pattern.Kind == syntax.Name:
		param.Text = pattern.Text
	case pattern.Kind == syntax.Spread && pattern.X.Is(syntax.Name):
		param.Text = "*" + pattern.X.Text
	default:
		param.X = pattern
	}
	return param
}

// storeParam spells out what a constructor's "private gate" means.
func storeParam(param *syntax.Node, offset int) *syntax.Node {
	field := unwritten(offset, syntax.Node{Kind: syntax.Attr, Text: param.Text, X: unwritten(offset, syntax.Node{Kind: syntax.Self, Text: "this"})})
	return unwritten(offset, syntax.Node{Kind: syntax.Assign, X: field, Y: unwritten(offset, syntax.Node{Kind: syntax.Name, Text: param.Text})})
}

func (l *lowering) method(t *parse.Tree) *syntax.Node {
	def := l.function(t, l.key(t.Get("name")))
	def.Text, def.Func.Private, def.Func.Static = "method", l.isHidden(t), t.Find("static") != nil
	return def
}

func (l *lowering) isHidden(member *parse.Tree) bool {
	access := l.text(member.Find("accessibility_modifier"))
	return access == "private" || access == "protected" || strings.IndexAny(l.text(member.Get("name")), "#_") == 0
}

func (l *lowering) decorators(t *parse.Tree) []*syntax.Node {
	return l.exprs(slices.DeleteFunc(t.Parts(), func(part *parse.Tree) bool { return part.Type != "decorator" }))
}

func (l *lowering) class(t *parse.Tree) *syntax.Node {
	body := t.Get("body")
	class := at(t, syntax.Node{
		Kind: syntax.ClassDef, Class: &syntax.Class{Name: l.text(t.Get("name"))}, List: l.decorators(t), Z: at(body, syntax.Node{Kind: syntax.Block}),
	})
	if base := t.Find("class_heritage").Find("extends_clause").Get("value"); base != nil {
		class.Y = at(base, syntax.Node{Kind: syntax.Sequence, List: l.bases(base)})
	}
	var decorators []*syntax.Node
	for _, part := range body.Parts() {
		switch part.Type {
		case "decorator":
			decorators = append(decorators, l.expr(part))
			continue
		case "method_definition", "abstract_method_signature":
			def := l.method(part)
			def.Declares, def.List = true, decorators
			class.Z.List = append(class.Z.List, def)
		case "public_field_definition":
			class.Z.List = append(class.Z.List, l.field(part))
		case "class_static_block":
			class.Z.List = append(class.Z.List, l.statement(part.Get("body"))...)
		}
		decorators = nil
	}
	return class
}

// bases lowers what a class extends. Of a mixin, as in Audited(Base), the
// arguments count as bases too.
func (l *lowering) bases(t *parse.Tree) []*syntax.Node {
	list := []*syntax.Node{l.expr(t)}
	for n := range list[0].All() {
		if n.Kind == syntax.Name && n.Start > t.Start {
			list = append(list, unwritten(t.End, syntax.Node{Kind: syntax.Name, Text: n.Text}))
		}
	}
	return list
}

func (l *lowering) field(t *parse.Tree) *syntax.Node {
	name := at(t.Get("name"), syntax.Node{Kind: syntax.Name, Text: l.key(t.Get("name"))})
	field := at(t, syntax.Node{Kind: syntax.Assign, Declares: true, X: name, Y: l.expr(t.Get("value")), Z: l.typeOf(t.Get("type"))})
	if field.Y.Is(syntax.Def) {
		field.Y.Func.Private = l.isHidden(t)
	}
	return field
}

func (l *lowering) enum(t *parse.Tree) *syntax.Node {
	members := at(t.Get("body"), syntax.Node{Kind: syntax.Dict, Text: "enum"})
	for _, part := range t.Get("body").Parts() {
		if part.Type == "enum_assignment" {
			members.List = append(members.List, l.pair(part, part.Get("name"), l.expr(part.Get("value"))))
		} else {
			members.List = append(members.List, l.pair(part, part, at(part, syntax.Node{Kind: syntax.String, Text: l.key(part)})))
		}
	}
	return at(t, syntax.Node{Kind: syntax.Assign, Declares: true, X: l.expr(t.Get("name")), Y: members})
}

// expressionStatement also reads the ways in which CommonJS exports.
func (l *lowering) expressionStatement(t *parse.Tree) []*syntax.Node {
	n := l.expr(t)
	if n == nil {
		return nil
	}
	if n.Is(syntax.Call) && len(n.List) > 1 && n.X.Is(syntax.Attr) && n.X.Text == "assert" && n.X.X.Is(syntax.Name) && n.X.X.Text == "ctx" {
		return []*syntax.Node{koaAssertion(n)}
	}
	for link := n; link.Is(syntax.Assign) && link.X.Is(syntax.Name) && l.depth == 0; link = link.Y {
		if written := string(l.module.Source[link.X.Start:link.X.End]); written != link.X.Text {
			if link.Y.Is(syntax.Name) && link.Y.Text == link.X.Text {
				return nil
			}
			link.Declares = true
			nameWrapped(link)
		}
	}
	return []*syntax.Node{n}
}

// koaAssertion lowers ctx.assert(condition, status, …), which throws unless the condition holds.
func koaAssertion(call *syntax.Node) *syntax.Node {
	answer := &syntax.Node{Kind: syntax.Sequence, List: call.List[1:], Start: call.List[1].Start, End: call.List[len(call.List)-1].End}
	failure := unwritten(call.End, syntax.Node{Kind: syntax.Raise, X: answer})
	return &syntax.Node{Kind: syntax.If, Text: "assert", X: call.List[0], Start: call.Start, End: call.End,
		Y: unwritten(call.End, syntax.Node{Kind: syntax.Block}), Z: unwritten(call.End, syntax.Node{Kind: syntax.Block, List: []*syntax.Node{failure}})}
}

// bind gives the statement by which a module takes one name from another, or with no member the whole.
func (l *lowering) bind(t, source *parse.Tree, name, member string) *syntax.Node {
	value := at(t, syntax.Node{Kind: syntax.Import, Text: l.str(source).Text})
	if member != "" {
		value = at(t, syntax.Node{Kind: syntax.Attr, X: value, Text: member})
	}
	return at(t, syntax.Node{Kind: syntax.Assign, Declares: true, X: at(t, syntax.Node{Kind: syntax.Name, Text: name}), Y: value})
}

// specifier gives the two names of "a as b", or of a plain "a".
func (l *lowering) specifier(t *parse.Tree) (name, alias string) {
	name = l.key(t.Get("name"))
	if t.Get("alias") == nil {
		return name, name
	}
	return name, l.key(t.Get("alias"))
}

func (l *lowering) imports(t *parse.Tree) []*syntax.Node {
	source := t.Get("source")
	if clause := t.Find("import_require_clause"); clause != nil {
		return []*syntax.Node{l.bind(t, clause.Get("source"), l.text(clause.First()), "")}
	}
	var list []*syntax.Node
	for _, part := range t.Find("import_clause").Parts() {
		switch part.Type {
		case "identifier":
			list = append(list, l.bind(part, source, l.text(part), "default"))
		case "namespace_import":
			list = append(list, l.bind(part, source, l.text(part.First()), ""))
		default:
			for _, specifier := range part.Parts() {
				name, alias := l.specifier(specifier)
				list = append(list, l.bind(specifier, source, alias, name))
			}
		}
	}
	if len(list) == 0 && source != nil {
		list = append(list, at(t, syntax.Node{Kind: syntax.Import, Text: l.str(source).Text}))
	}
	return list
}

func (l *lowering) exports(t *parse.Tree) []*syntax.Node {
	switch source := t.Get("source"); {
	case t.Get("declaration") != nil:
		return l.exportDeclaration(t)
	case t.Get("value") != nil || t.Find("=") != nil:
		parts := t.Parts()
		return []*syntax.Node{at(t, l.alias(t, "default", l.expr(parts[len(parts)-1])))}
	case source == nil || t.Find("export_clause") != nil:
		return l.exportNames(t.Find("export_clause").Parts(), source)
	case t.Find("namespace_export") != nil:
		return []*syntax.Node{l.bind(t, source, l.key(t.Find("namespace_export").First()), "")}
	default:
		return []*syntax.Node{at(t, syntax.Node{Kind: syntax.Spread, X: at(source, syntax.Node{Kind: syntax.Import, Text: l.str(source).Text})})}
	}
}

func (l *lowering) alias(t *parse.Tree, name string, value *syntax.Node) syntax.Node {
	l.exported[name] = true
	return syntax.Node{Kind: syntax.Assign, Declares: true, X: unwritten(t.Start, syntax.Node{Kind: syntax.Name, Text: name}), Y: value}
}

func (l *lowering) exportDeclaration(t *parse.Tree) []*syntax.Node {
	list := l.statement(t.Get("declaration"))
	for _, n := range list {
		if n.Kind == syntax.ClassDef {
			n.List = append(l.decorators(t), n.List...)
		}
		for _, name := range declaredBy(n) {
			l.exported[name] = true
			if t.Find("default") != nil {
				list = append(list, unwritten(t.End, l.alias(t, "default", unwritten(t.End, syntax.Node{Kind: syntax.Name, Text: name}))))
			}
		}
	}
	return list
}

func (l *lowering) exportNames(specifiers []*parse.Tree, source *parse.Tree) []*syntax.Node {
	var list []*syntax.Node
	for _, t := range specifiers {
		name, alias := l.specifier(t)
		switch l.exported[name] = true; {
		case source != nil:
			list = append(list, l.bind(t, source, alias, name))
		case name != alias:
			list = append(list, at(t, l.alias(t, alias, at(t, syntax.Node{Kind: syntax.Name, Text: name}))))
		}
	}
	return list
}

func declaredBy(n *syntax.Node) []string {
	var names []string
	switch {
	case !n.Declares:
	case n.Kind == syntax.Def:
		names = append(names, n.Func.Name)
	case n.Kind == syntax.ClassDef:
		names = append(names, n.Class.Name)
	default:
		for _, name := range values.Targets(n.X) {
			names = append(names, name.Text)
		}
	}
	return names
}

// markPrivate marks the functions and classes that the module does not export,
// by their own name or as part of an exported value.
func (l *lowering) markPrivate(top *syntax.Node) {
	l.exported["default"] = true
	isExported := func(n *syntax.Node) bool {
		return slices.ContainsFunc(declaredBy(n), func(name string) bool { return l.exported[name] })
	}
	for _, n := range slices.Backward(top.List) {
		if !n.Is(syntax.Assign, syntax.ClassDef) || !isExported(n) {
			continue
		}
		for part := range n.Y.All() {
			if part.Kind == syntax.Call && part.Text == "new" && part.X.Is(syntax.Name) {
				l.exported[part.X.Text] = true
			} else if part.Kind == syntax.Pair && part.Y.Is(syntax.Name) {
				l.exported[part.Y.Text] = true
			} else if (part == n.Y || n.Kind == syntax.ClassDef) && part.Kind == syntax.Name {
				l.exported[part.Text] = true
			}
		}
	}
	for _, n := range top.List {
		if !n.Declares || isExported(n) {
			continue
		}
		for part := range n.All() {
			if part.Kind == syntax.Def && (part == n || n.Kind == syntax.Assign) {
				part.Func.Private = true
			} else if part.Kind == syntax.ClassDef {
				part.Class.Private = true
			}
		}
	}
}
