package values

import (
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
)

func (p *Program) evaluate(n *syntax.Node) []Value {
	switch n.Kind {
	case syntax.Name:
		if v := p.Variable(n); v != nil {
			return p.read(v, "")
		}
		return []Value{{Kind: Outside, Path: n.Text}}
	case syntax.Self:
		return p.receiver(n)
	case syntax.Attr:
		return p.attribute(n, p.holders(n.X))
	case syntax.Index:
		return p.index(p.Of(n.X), n.Y)
	case syntax.Call:
		return p.result(n)
	case syntax.Await:
		return p.Of(n.X)
	case syntax.Assign:
		return p.Of(n.Y)
	case syntax.And, syntax.Or:
		return appendNew(slices.Clone(p.Of(n.X)), p.Of(n.Y)...)
	case syntax.Choice:
		return appendNew(slices.Clone(p.Of(n.Y)), p.Of(n.Z)...)
	case syntax.Sequence, syntax.Dict:
		return []Value{{Kind: Object, At: n}}
	case syntax.Def:
		return []Value{{Kind: Function, Func: n.Func}}
	case syntax.ClassDef:
		return []Value{{Kind: Class, Class: n.Class}}
	case syntax.Import:
		if n.Module != nil {
			return []Value{{Kind: Module, Module: n.Module}}
		}
		return []Value{{Kind: Outside, Path: strings.TrimPrefix(n.Text, "node:")}}
	case syntax.Other:
		return p.joined(n)
	}
	return nil
}

// joined gives the collections in a sum of collections.
func (p *Program) joined(n *syntax.Node) []Value {
	var found []Value
	if n.Text == "+" {
		for _, part := range n.List {
			found = appendNew(found, only(Object, p.Of(part))...)
		}
	}
	return found
}

func only(kind Kind, values []Value) []Value {
	return slices.DeleteFunc(slices.Clone(values), func(v Value) bool { return v.Kind != kind })
}

func (p *Program) receiver(n *syntax.Node) []Value {
	class := ClassOf(n)
	switch {
	case class != nil && n.Text == "cls":
		return p.family(class, Class)
	case class != nil:
		return p.family(class, Instance)
	}
	for f := n.In; f.Node != nil; f = f.Outer {
		if entry := f.Node.Parent; entry.Is(syntax.Pair) && entry.Parent.Is(syntax.Dict) {
			return []Value{{Kind: Object, At: entry.Parent}}
		} else if this := p.prototypeThis(f); this != nil {
			return this
		}
	}
	return nil
}

// family gives a class and its descendants, as values of one kind.
func (p *Program) family(class *syntax.Class, kind Kind) []Value {
	const most = 24
	family := []Value{{Kind: kind, Class: class}}
	for i := 0; i < len(family) && len(family) < most; i++ {
		for _, sub := range p.read(family[i].Class, subclasses) {
			family = appendNew(family, Value{Kind: kind, Class: sub.Class})
		}
	}
	return family[:min(len(family), most)]
}

func (p *Program) attribute(n *syntax.Node, holders []Value) []Value {
	var found set
	for _, holder := range holders {
		for _, v := range p.member(holder, n.Text) {
			if v.Kind == Function && v.Func.Getter {
				found.add(p.read(v.Func, results)...)
			} else {
				found.add(v)
			}
		}
	}
	return found.values
}

func (p *Program) holders(n *syntax.Node) []Value {
	if class := ClassOf(n); n.Kind == syntax.Super && class != nil {
		return p.read(class, bases)
	}
	return p.Of(n)
}

func (p *Program) member(v Value, name string) []Value {
	switch v.Kind {
	case Module:
		return p.moduleMember(v.Module, name)
	case Class, Instance:
		return ofOwnSide(v, p.classMember(v.Class, name))
	case Object:
		return p.read(v.At, name)
	case Function:
		if name == "prototype" {
			return []Value{prototypeOf(v.Func)}
		}
		return p.read(v.Func, "."+name)
	}
	if name != "default" {
		v.Path += "." + name
	}
	if len(v.Path) > longestPath {
		return nil
	}
	return []Value{v}
}

// ofOwnSide picks between a static method and an instance's method of one name.
func ofOwnSide(holder Value, members []Value) []Value {
	other := func(v Value) bool { return v.Kind == Function && v.Func.Static != (holder.Kind == Class) }
	if len(members) == 2 && members[0].Kind == Function && members[1].Kind == Function && other(members[0]) != other(members[1]) {
		return slices.DeleteFunc(slices.Clone(members), other)
	}
	return members
}

func (p *Program) moduleMember(m *syntax.Module, name string) []Value {
	var found []Value
	if child := m.Children[name]; child != nil {
		found = append(found, Value{Kind: Module, Module: child})
	}
	if v := p.Global(m, name); v != nil {
		return appendNew(found, p.read(v, "")...)
	}
	if name == "default" {
		return append(found, Value{Kind: Module, Module: m})
	}
	for _, exported := range p.Unwrapped([]Value{{Kind: Module, Module: m}}) {
		if exported.Kind != Module {
			found = appendNew(found, p.member(exported, name)...)
		}
	}
	return found
}

// Unwrapped puts in place of each module its default export, where it has one.
func (p *Program) Unwrapped(values []Value) []Value {
	if !slices.ContainsFunc(values, func(v Value) bool { return v.Kind == Module }) {
		return values
	}
	var found []Value
	for _, v := range values {
		if v.Kind == Module && p.Global(v.Module, "default") != nil {
			found = appendNew(found, p.read(p.Global(v.Module, "default"), "")...)
		} else {
			found = appendNew(found, v)
		}
	}
	return found
}

// classMember gives the nearest declaration of a member, and whatever is stored in that field.
func (p *Program) classMember(class *syntax.Class, name string) []Value {
	found, known := p.members[scopeKey{class, name}]
	if !known {
		found = slices.Clip(p.findMember(class, name))
		p.members[scopeKey{class, name}] = found
	}
	return found
}

func (p *Program) findMember(class *syntax.Class, name string) []Value {
	var found []Value
	declared, field := false, "."+name
	for _, ancestor := range p.Lineage(class) {
		if v := p.variables[scopeKey{ancestor, name}]; v != nil && !declared {
			found, declared = appendNew(found, p.read(v, "")...), true
		}
		found = appendNew(found, p.read(ancestor, field)...)
	}
	if declared || len(p.stores[name]) > 0 {
		return found
	}
	for _, base := range p.OutsideBases(class) {
		found = appendNew(found, Value{Kind: Outside, Path: base + "()." + name, At: class.Node})
	}
	return found
}

func (p *Program) index(holders []Value, key *syntax.Node) []Value {
	var found []Value
	for _, holder := range holders {
		switch {
		case holder.Kind == Outside:
		case holder.Kind == Object && isFixed(key):
			found = appendNew(appendNew(found, p.read(holder.At, key.Text)...), p.read(holder.At, computed)...)
		case holder.Kind == Object:
			found = appendNew(found, p.read(holder.At, elements)...)
		default:
			found = appendNew(found, p.picked(holder, key)...)
		}
	}
	return found
}

func isFixed(key *syntax.Node) bool {
	return key.Is(syntax.Number) || key.Is(syntax.String) && len(key.List) == 0
}

// picked gives the functions of an object or a module that a name, perhaps computed, may pick.
func (p *Program) picked(holder Value, key *syntax.Node) []Value {
	if isFixed(key) {
		return p.member(holder, key.Text)
	}
	var candidates []*syntax.Func
	if holder.Kind == Module {
		candidates = slices.DeleteFunc(slices.Clone(holder.Module.Funcs), func(f *syntax.Func) bool {
			return f.Outer != holder.Module.Top || f.Class != nil
		})
	} else if holder.Class != nil {
		for _, ancestor := range p.Lineage(holder.Class) {
			candidates = append(candidates, Methods(ancestor)...)
		}
	}
	var found []Value
	prefix := fixedStart(key)
	for _, f := range candidates {
		if strings.HasPrefix(f.Name, prefix) && !IsConstructor(f) && f != key.In {
			found = appendNew(found, Value{Kind: Function, Func: f, Guessed: true})
		}
	}
	return found
}

func fixedStart(key *syntax.Node) string {
	if key.Is(syntax.Other) && len(key.List) > 0 {
		return fixedStart(key.List[0])
	}
	if !key.Is(syntax.String) {
		return ""
	}
	return key.Text[:strings.IndexAny(key.Text+syntax.Hole, syntax.Hole+"%{")]
}

// Methods gives the functions that a class itself declares.
func Methods(class *syntax.Class) []*syntax.Func {
	var methods []*syntax.Func
	for n := range class.Node.Z.All() {
		if n.Kind == syntax.Def && n.Func.Class == class {
			methods = append(methods, n.Func)
		}
	}
	return methods
}

// IsConstructor tells whether f runs when its class is instantiated.
func IsConstructor(f *syntax.Func) bool {
	return f.Class != nil && slices.Contains(constructors, f.Name)
}

var constructors = []string{"__init__", "constructor", "__post_init__"}
