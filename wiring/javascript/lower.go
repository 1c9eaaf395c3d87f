package javascript

import (
	"slices"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/parse"
)

// lowering turns the concrete syntax of one file into the shared model. A node that
// has no text of its own, and so cannot be instrumented, has an empty span.
type lowering struct {
	module *syntax.Module
	// exported holds the names of the variables that other modules can use.
	exported map[string]bool
	// depth counts the functions around the code at hand.
	depth int
}

func lower(module *syntax.Module, program *parse.Tree) {
	trimEnds(program)
	l := &lowering{module: module, exported: map[string]bool{}}
	module.Top = &syntax.Func{Body: l.block(program)}
	module.Top.Body.Start, module.Top.Body.End = 0, len(module.Source)
	l.markPrivate(module.Top.Body)
}

// trimEnds takes trailing comments, which a statement with no semicolon swallows, out of spans.
func trimEnds(t *parse.Tree) {
	for _, child := range t.Children {
		trimEnds(child)
	}
	if n := len(t.Children); n > 0 {
		t.End = t.Children[n-1].End
	}
}

func (l *lowering) text(t *parse.Tree) string {
	if t == nil {
		return ""
	}
	return string(l.module.Source[t.Start:t.End])
}

func at(t *parse.Tree, n syntax.Node) *syntax.Node {
	n.Start, n.End = t.Start, t.End
	return &n
}

func unwritten(offset int, n syntax.Node) *syntax.Node {
	n.Start, n.End = offset, offset
	return &n
}

// block lowers a list of statements, or one statement that stands for one.
func (l *lowering) block(t *parse.Tree) *syntax.Node {
	if t == nil {
		return nil
	}
	parts := []*parse.Tree{t}
	if t.Type == "program" || t.Type == "statement_block" {
		parts = t.Parts()
	}
	return at(t, syntax.Node{Kind: syntax.Block, List: l.statements(parts)})
}

func (l *lowering) statements(parts []*parse.Tree) []*syntax.Node {
	var list []*syntax.Node
	for _, part := range parts {
		list = append(list, l.statement(part)...)
	}
	return list
}

func (l *lowering) statement(t *parse.Tree) []*syntax.Node {
	if t == nil {
		return nil
	}
	switch t.Type {
	case "expression_statement":
		if t.First() != nil && t.First().Type == "internal_module" {
			return l.statement(t.First())
		}
		return l.expressionStatement(t.First())
	case "lexical_declaration", "variable_declaration":
		return l.variables(t)
	case "import_statement":
		return l.imports(t)
	case "export_statement":
		return l.exports(t)
	case "statement_block":
		return l.statements(t.Parts())
	case "labeled_statement", "internal_module", "module", "with_statement":
		return l.statement(t.Get("body"))
	case "for_statement":
		return l.forStatement(t)
	case "switch_statement":
		return l.switchStatement(t)
	}
	if n := l.single(t); n != nil {
		return []*syntax.Node{n}
	}
	return nil
}

// single lowers a statement that gives one node, or gives nil for one that only declares types.
func (l *lowering) single(t *parse.Tree) *syntax.Node {
	switch t.Type {
	case "function_declaration", "generator_function_declaration":
		def := l.function(t, l.text(t.Get("name")))
		def.Declares = true
		return def
	case "class_declaration", "abstract_class_declaration":
		class := l.class(t)
		class.Declares = true
		return class
	case "enum_declaration":
		return l.enum(t)
	case "if_statement":
		return l.ifStatement(t)
	case "for_in_statement":
		return at(t, syntax.Node{Kind: syntax.Loop, X: l.expr(t.Get("left")), Y: l.expr(t.Get("right")), Z: l.block(t.Get("body"))})
	case "while_statement", "do_statement":
		return at(t, syntax.Node{Kind: syntax.Loop, Y: l.expr(t.Get("condition")), Z: l.block(t.Get("body"))})
	case "try_statement":
		return l.tryStatement(t)
	case "return_statement":
		return at(t, syntax.Node{Kind: syntax.Return, X: l.expr(t.First())})
	case "throw_statement":
		return at(t, syntax.Node{Kind: syntax.Raise, X: l.expr(t.First())})
	case "break_statement", "continue_statement":
		return at(t, syntax.Node{Kind: syntax.Jump, Text: t.Children[0].Type})
	}
	return nil
}

func (l *lowering) variables(t *parse.Tree) []*syntax.Node {
	var list []*syntax.Node
	for _, d := range t.Parts() {
		assign := at(d, syntax.Node{Kind: syntax.Assign, Declares: true, X: l.expr(d.Get("name")), Y: l.expr(d.Get("value")), Z: l.typeOf(d.Get("type"))})
		if len(t.Parts()) == 1 {
			assign.Start, assign.End = t.Start, t.End
		}
		if l.depth == 0 {
			nameWrapped(assign)
		}
		if written := l.text(d.Get("value")); l.depth == 0 && assign.X.Is(syntax.Name) && (written == "module.exports" || written == "exports") {
			// Functions will be hung on this name, so the exports must be an object that can hold them.
			list = append(list, unwritten(t.Start, l.alias(t, "default", unwritten(t.Start, syntax.Node{Kind: syntax.Dict}))))
			assign.Y.Text = "default"
		}
		list = append(list, assign)
	}
	return list
}

// nameWrapped names the function in "const auth = adapt((req, res) => …)" after the variable.
func nameWrapped(assign *syntax.Node) {
	inner := assign.Y
	for inner.Is(syntax.Call) && inner.Text == "" && inner.X.Is(syntax.Name, syntax.Call) && len(inner.List) > 0 {
		inner = inner.List[len(inner.List)-1]
	}
	if inner.Is(syntax.Def) && inner.Func.Name == "" && assign.X.Is(syntax.Name) && assign.X.Text != "default" {
		inner.Func.Name = assign.X.Text
	}
}

func (l *lowering) ifStatement(t *parse.Tree) *syntax.Node {
	n := at(t, syntax.Node{Kind: syntax.If, X: l.expr(t.Get("condition")), Y: l.block(t.Get("consequence"))})
	if otherwise := t.Get("alternative").First(); otherwise != nil && otherwise.Type == "if_statement" {
		n.Z = l.ifStatement(otherwise)
	} else {
		n.Z = l.block(otherwise)
	}
	return n
}

func (l *lowering) forStatement(t *parse.Tree) []*syntax.Node {
	clause := func(field string) *syntax.Node {
		part := t.Get(field)
		if part != nil && part.Type == "expression_statement" {
			part = part.First()
		}
		if part == nil || part.Type == "empty_statement" || !part.Named {
			return nil
		}
		return l.expr(part)
	}
	list := l.statement(t.Get("initializer"))
	loop := at(t, syntax.Node{Kind: syntax.Loop, Y: clause("condition"), Z: l.block(t.Get("body"))})
	if step := clause("increment"); step != nil {
		loop.Z.List = append(loop.Z.List, unwritten(loop.Z.End, syntax.Node{Text: "step", List: []*syntax.Node{step}}))
	}
	return append(list, loop)
}

func (l *lowering) tryStatement(t *parse.Tree) *syntax.Node {
	n := at(t, syntax.Node{Kind: syntax.Try, X: l.block(t.Get("body")), Z: l.block(t.Get("finalizer").Get("body"))})
	if handler := t.Get("handler"); handler != nil {
		catch := at(handler, syntax.Node{Kind: syntax.Catch, Z: l.block(handler.Get("body"))})
		if name := l.expr(handler.Get("parameter")); name.Is(syntax.Name) {
			catch.X = name
		}
		n.List = []*syntax.Node{catch}
	}
	return n
}

// switchStatement gives a chain of Ifs. The comparison of a case has its label's span.
// A value that calls something is first put in a variable, so that the call stands once.
func (l *lowering) switchStatement(t *parse.Tree) []*syntax.Node {
	var list []*syntax.Node
	value := func() *syntax.Node { return l.expr(t.Get("value")) }
	if first := value(); first.Has(func(n *syntax.Node) bool { return n.Is(syntax.Call, syntax.Def) }) {
		value = func() *syntax.Node {
			return &syntax.Node{Kind: syntax.Name, Text: "switch", Start: first.Start, End: first.End}
		}
		list = append(list, &syntax.Node{Kind: syntax.Assign, Declares: true, X: value(), Y: first, Start: first.Start, End: first.End})
	}
	chain := l.cases(t.Get("body").Parts(), value)
	if chain == nil {
		return list
	}
	// A break from within a case goes where one from a loop would.
	if chain.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Jump && n.Text == "break" }) {
		chain = at(t, syntax.Node{Kind: syntax.Loop, Z: at(t, syntax.Node{Kind: syntax.Block, List: []*syntax.Node{chain}})})
	}
	return append(list, chain)
}

func (l *lowering) cases(parts []*parse.Tree, value func() *syntax.Node) *syntax.Node {
	var branches []*syntax.Node
	var condition, otherwise *syntax.Node
	isDefault := false
	for i, part := range parts {
		if label := l.expr(part.Get("value")); label == nil {
			isDefault = true
		} else if equal := (&syntax.Node{Kind: syntax.Compare, Text: "==", X: value(), Y: label, Start: label.Start, End: label.End}); condition == nil {
			condition = equal
		} else {
			condition = &syntax.Node{Kind: syntax.Or, X: condition, Y: equal, Start: condition.Start, End: equal.End}
		}
		body := slices.DeleteFunc(part.Parts(), func(t *parse.Tree) bool { return t.Field == "value" })
		if len(body) == 0 && i < len(parts)-1 {
			continue
		}
		block := at(part, syntax.Node{Kind: syntax.Block, List: l.statements(body)})
		if n := len(block.List); n > 0 && block.List[n-1].Kind == syntax.Jump && block.List[n-1].Text == "break" {
			block.List = block.List[:n-1]
		}
		if isDefault {
			otherwise = block
		} else {
			branches = append(branches, at(part, syntax.Node{Kind: syntax.If, Text: "case", X: condition, Y: block}))
		}
		condition, isDefault = nil, false
	}
	for _, branch := range slices.Backward(branches) {
		branch.Z, branch.End, otherwise = otherwise, parts[len(parts)-1].End, branch
	}
	return otherwise
}
