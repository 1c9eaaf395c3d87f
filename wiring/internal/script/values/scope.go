package values

import (
	"strings"

	"github.com/org/verify-action/internal/syntax"
)

// Variable is a variable of a function or a module, or a member of a class.
type Variable struct {
	Name string
	// Owner is the function that declares the variable, or nil for a member.
	Owner *syntax.Func
	// Definitions holds the Assigns, Defs, ClassDefs, Params, Loops and Catches that set it.
	Definitions []*syntax.Node
}

// scopeKey names a variable by its *syntax.Func or *syntax.Class.
type scopeKey struct {
	owner any
	name  string
}

// Targets gives the Names that a pattern binds.
func Targets(pattern *syntax.Node) []*syntax.Node {
	switch {
	case pattern.Is(syntax.Name):
		return []*syntax.Node{pattern}
	case pattern.Is(syntax.Pair):
		return Targets(pattern.Y)
	case pattern.Is(syntax.Spread, syntax.Assign):
		return Targets(pattern.X)
	case pattern.Is(syntax.Sequence, syntax.Dict):
		var names []*syntax.Node
		for _, part := range pattern.List {
			names = append(names, Targets(part)...)
		}
		return names
	}
	return nil
}

func (p *Program) declareAll(m *syntax.Module) {
	for n := range m.Top.Body.Deep() {
		switch {
		case n.Kind == syntax.Param:
			p.declare(n.Parent.Func, strings.TrimLeft(n.Text, "*"), n)
			for _, name := range Targets(n.X) {
				p.declare(n.Parent.Func, name.Text, n)
			}
		case n.Kind == syntax.Def && n.Declares:
			p.declare(ownerOf(n), n.Func.Name, n)
		case n.Kind == syntax.ClassDef && n.Declares:
			p.declare(ownerOf(n), n.Class.Name, n)
		case n.Is(syntax.Loop, syntax.Catch) || n.Kind == syntax.Assign && n.Declares:
			for _, name := range Targets(n.X) {
				p.declare(ownerOf(n), name.Text, n)
			}
		case n.Kind == syntax.Spread && n.X.Is(syntax.Import) && n.X.Module != nil:
			p.stars[m] = append(p.stars[m], n.X.Module)
		}
	}
}

// noteAssignments adds the definitions that declare nothing.
func (p *Program) noteAssignments(m *syntax.Module) {
	for n := range m.Top.Body.Deep() {
		if n.Kind != syntax.Assign {
			continue
		}
		if n.X.Is(syntax.Attr) {
			p.stores[n.X.Text] = append(p.stores[n.X.Text], n)
		}
		for _, name := range Targets(n.X) {
			if v := p.Variable(name); v != nil && !n.Declares {
				v.Definitions = append(v.Definitions, n)
			}
		}
	}
}

func ownerOf(n *syntax.Node) any {
	if class := n.MemberOf(); class != nil {
		return class
	}
	return n.In
}

func (p *Program) declare(owner any, name string, definition *syntax.Node) {
	key := scopeKey{owner, name}
	if p.variables[key] == nil {
		f, _ := owner.(*syntax.Func)
		p.variables[key] = &Variable{Name: name, Owner: f}
	}
	p.variables[key].Definitions = append(p.variables[key].Definitions, definition)
}

// Variable gives the variable that a Name refers to, or nil for a global of the language.
func (p *Program) Variable(name *syntax.Node) *Variable {
	v, known := p.bound[name]
	if !known {
		v = p.lookUp(name, name.Text)
		p.bound[name] = v
	}
	return v
}

func (p *Program) lookUp(at *syntax.Node, name string) *Variable {
	if class := at.MemberOf(); class != nil && p.variables[scopeKey{class, name}] != nil {
		return p.variables[scopeKey{class, name}]
	}
	f := at.In
	if param := paramOf(at); param != nil {
		f = param.Parent.Func
	}
	for ; f.Outer != nil; f = f.Outer {
		if v := p.variables[scopeKey{f, name}]; v != nil {
			return v
		}
	}
	return p.Global(f.Module, name)
}

// paramOf gives the parameter in whose pattern n stands, or nil.
func paramOf(n *syntax.Node) *syntax.Node {
	for ; n.Parent.Is(syntax.Param, syntax.Pair, syntax.Dict, syntax.Sequence, syntax.Spread, syntax.Assign); n = n.Parent {
		if n.Parent.Kind == syntax.Param && n.Parent.X == n {
			return n.Parent
		}
	}
	return nil
}

// Global gives a module's variable, which it may have taken over from another, or nil.
func (p *Program) Global(m *syntax.Module, name string) *Variable {
	seen := map[*syntax.Module]bool{}
	for queue := []*syntax.Module{m}; len(queue) > 0; queue = queue[1:] {
		if v := p.variables[scopeKey{queue[0].Top, name}]; v != nil {
			return v
		}
		if !seen[queue[0]] {
			seen[queue[0]] = true
			queue = append(queue, p.stars[queue[0]]...)
		}
	}
	return nil
}

// Definitions gives the nodes that set what a Name or an Attr refers to. It looks
// through imports, to the definitions in the module that is imported.
func (p *Program) Definitions(n *syntax.Node) []*syntax.Node {
	return p.definitions(n, 0)
}

func (p *Program) definitions(n *syntax.Node, depth int) []*syntax.Node {
	const mostImports = 8
	var found []*syntax.Node
	for _, definition := range p.ownDefinitions(n) {
		imported := definition.Kind == syntax.Assign && definition.Y.Is(syntax.Attr) && definition.Y.X.Is(syntax.Import)
		if imported && definition.Y.X.Module != nil && depth < mostImports {
			found = append(found, p.definitions(definition.Y, depth+1)...)
		} else if required := p.required(definition, n.Text); required != nil && depth < mostImports {
			found = append(found, p.definitions(required, depth+1)...)
		} else {
			found = append(found, definition)
		}
	}
	return found
}

// required gives the exporting module's name for what "const { name } = require(…)" takes, or nil.
func (p *Program) required(definition *syntax.Node, name string) *syntax.Node {
	if definition.Kind != syntax.Assign || !definition.X.Is(syntax.Dict) || !definition.Y.Is(syntax.Import) || definition.Y.Module == nil {
		return nil
	}
	for _, entry := range definition.X.List {
		if entry.Y.Is(syntax.Name) && entry.Y.Text == name {
			return p.exportedAs(definition.Y.Module, entry.Text)
		}
	}
	return nil
}

// exportedAs gives the name in "exports.key = …", or in "module.exports = { key: name }", or nil.
func (p *Program) exportedAs(m *syntax.Module, key string) *syntax.Node {
	if v := p.Global(m, key); v != nil && len(v.Definitions) > 0 && v.Definitions[0].Is(syntax.Assign) && v.Definitions[0].X.Is(syntax.Name) {
		return v.Definitions[0].X
	}
	if v := p.Global(m, "default"); v != nil && len(v.Definitions) == 1 && v.Definitions[0].Y.Is(syntax.Dict) && v.Definitions[0].Y.Arg(-1, key).Is(syntax.Name) {
		return v.Definitions[0].Y.Arg(-1, key)
	}
	return nil
}

func (p *Program) ownDefinitions(n *syntax.Node) []*syntax.Node {
	var variables []*Variable
	var found []*syntax.Node
	switch {
	case n.Is(syntax.Name):
		variables = append(variables, p.Variable(n))
	case n.Is(syntax.Attr):
		for _, holder := range p.Of(n.X) {
			switch holder.Kind {
			case Module:
				variables = append(variables, p.Global(holder.Module, n.Text))
			case Class, Instance:
				for _, class := range p.Lineage(holder.Class) {
					variables = append(variables, p.variables[scopeKey{class, n.Text}])
					found = appendNew(found, p.ownStores(class, n.Text)...)
				}
			case Object:
				if entry := holder.At.Arg(-1, n.Text); entry != nil {
					found = appendNew(found, entry.Parent)
				}
			}
		}
	}
	for _, v := range variables {
		if v != nil {
			found = appendNew(found, v.Definitions...)
		}
	}
	return found
}

// ownStores gives the assignments by which a class's methods set one of its fields.
func (p *Program) ownStores(class *syntax.Class, field string) []*syntax.Node {
	var found []*syntax.Node
	for _, store := range p.stores[field] {
		if store.X.X.Is(syntax.Self) && ClassOf(store) == class {
			found = append(found, store)
		}
	}
	return found
}

// Stores gives every assignment to an attribute of this name, in tests too.
func (p *Program) Stores(attribute string) []*syntax.Node { return p.stores[attribute] }

// ClassOf gives the class to which Self refers at n, or nil.
func ClassOf(n *syntax.Node) *syntax.Class {
	if class := n.MemberOf(); class != nil {
		return class
	}
	for f := n.In; f != nil; f = f.Outer {
		if f.Class != nil {
			return f.Class
		}
	}
	return nil
}

// Exports gives the values of a module's variables, with the entries of its default export.
func (p *Program) Exports(m *syntax.Module) []Value {
	var found []Value
	for _, source := range append([]*syntax.Module{m}, p.stars[m]...) {
		for n := range source.Top.Body.All() {
			switch {
			case n.MemberOf() != nil:
			case n.Is(syntax.Def, syntax.ClassDef) && n.Declares:
				found = append(found, p.Of(n)...)
			case n.Kind == syntax.Assign && n.X.Is(syntax.Name):
				if found = append(found, p.Of(n.Y)...); n.X.Text == "default" {
					found = append(found, p.Elements(p.Of(n.Y))...)
				}
			}
		}
	}
	return found
}
