package values

import (
	"slices"
	"strconv"
	"strings"

	"github.com/org/verify-action/internal/syntax"
)

// flow moves values into the cells that one node writes.
func (p *Program) flow(n *syntax.Node) {
	switch n.Kind {
	case syntax.Assign:
		p.assign(n.X, p.Of(n.Y))
	case syntax.Loop:
		if n.X != nil {
			p.assign(n.X, p.Elements(p.Of(n.Y)))
		}
	case syntax.Param:
		p.bindParam(n, p.Of(n.Y))
	case syntax.Def:
		p.define(n, n.Func.Name)
	case syntax.ClassDef:
		p.define(n, n.Class.Name)
		p.inherit(n)
	case syntax.Return, syntax.Yield:
		if i, passes := p.passed[n.In]; !passes || !n.X.Is(syntax.Name) || n.X.Text != n.In.Params[i].Text {
			p.write(n.In, results, p.Of(n.X)...)
		}
	case syntax.Call:
		p.flowCall(n)
	case syntax.Sequence, syntax.Dict:
		p.fill(n)
	}
}

// define binds a name to the function as it is written, whatever its decorators
// make of it, and hands the function to each of them.
func (p *Program) define(n *syntax.Node, name string) {
	if n.Declares {
		p.write(p.variables[scopeKey{ownerOf(n), name}], "", p.Of(n)...)
	}
	for _, decorator := range n.List {
		for _, f := range p.Callable(p.Of(decorator)) {
			if len(f.Func.Params) > 0 && p.mayPass(f.Func.Module) {
				p.bindParam(f.Func.Params[0], p.Of(n))
			}
		}
	}
}

func (p *Program) inherit(n *syntax.Node) {
	if n.Y == nil {
		return
	}
	for _, base := range n.Y.List {
		if base.Kind == syntax.Index {
			base = base.X
		}
		for _, v := range p.Unwrapped(p.Of(base)) {
			if v.Kind == Outside || v.Kind == Class && v.Class != n.Class {
				p.write(n.Class, bases, v)
			}
			if v.Kind == Class && p.mayPass(v.Class.Node.In.Module) {
				p.write(v.Class, subclasses, p.Of(n)...)
			}
		}
	}
}

func (p *Program) fill(n *syntax.Node) {
	object := Value{Kind: Object, At: n}
	for i, item := range n.List {
		switch {
		case item.Kind == syntax.Pair && item.X == nil:
			p.put(object, item.Text, p.Of(item.Y))
		case item.Kind == syntax.Pair:
			p.put(object, computed, p.Of(item.Y))
		case item.Kind == syntax.Spread || n.Text == "for":
			p.put(object, computed, p.itemsOf(item))
		default:
			p.put(object, strconv.Itoa(i), p.Of(item))
		}
	}
}

func (p *Program) put(object Value, key string, values []Value) {
	if p.mayPass(object.At.In.Module) {
		p.write(object.At, key, values...)
		p.write(object.At, elements, values...)
	}
}

func (p *Program) assign(target *syntax.Node, values []Value) {
	if len(values) == 0 || target == nil {
		return
	}
	switch target.Kind {
	case syntax.Name:
		if v := p.Variable(target); v != nil {
			p.write(v, "", values...)
		}
	case syntax.Attr:
		p.store(target, values)
	case syntax.Index:
		for _, object := range only(Object, p.Of(target.X)) {
			p.put(object, computed, values)
		}
	case syntax.Assign, syntax.Spread:
		p.assign(target.X, values)
	case syntax.Sequence, syntax.Dict:
		for i, part := range target.List {
			p.unpack(i, part, values)
		}
	}
}

func (p *Program) unpack(position int, part *syntax.Node, values []Value) {
	var taken set
	for _, v := range values {
		switch {
		case len(taken.values) == mostValues:
		case part.Kind == syntax.Pair:
			taken.add(p.member(v, part.Text)...)
		case v.Kind == Object:
			taken.add(p.read(v.At, strconv.Itoa(position))...)
			taken.add(p.read(v.At, computed)...)
		case position > 0 && v.Kind != Outside:
			// A pair that items, entries or enumerate made of an element.
			taken.add(v)
		}
	}
	if part.Kind == syntax.Pair {
		part = part.Y
	}
	p.assign(part, taken.values)
}

func (p *Program) store(target *syntax.Node, values []Value) {
	if class := ClassOf(target); class != nil && target.X.Is(syntax.Self) {
		p.write(class, "."+target.Text, values...)
		return
	}
	for _, holder := range p.Of(target.X) {
		switch {
		case holder.Kind == Object:
			p.put(holder, target.Text, values)
		case holder.Class != nil && p.mayPass(holder.Class.Node.In.Module):
			p.write(holder.Class, "."+target.Text, values...)
		case holder.Kind == Function && p.mayPass(holder.Func.Module):
			p.write(holder.Func, "."+target.Text, values...)
		}
	}
}

// applyTypes lets declared types stand in where no value arrives.
func (p *Program) applyTypes(m *syntax.Module) {
	p.running = m.Top
	p.forget()
	for n := range m.Top.Body.Deep() {
		switch {
		case n.Kind == syntax.Param && n.Z != nil && n.X == nil:
			held := p.read(p.variables[scopeKey{n.Parent.Func, strings.TrimLeft(n.Text, "*")}], "")
			if !slices.ContainsFunc(held, func(v Value) bool { return v.Kind != Outside || v.At != nil && v.At != n.Y }) {
				p.bindParam(n, p.instances(n.Z, 0))
			}
		case n.Kind == syntax.Assign && n.Z != nil && len(p.Of(n.X)) == 0:
			p.assign(n.X, p.instances(n.Z, 0))
		case n.Kind == syntax.Def && n.Func.Result != nil && len(p.read(n.Func, results)) == 0:
			p.write(n.Func, results, p.instances(n.Func.Result, 0)...)
		}
	}
}

var collectionTypes = strings.Fields("list List set Set tuple Tuple dict Dict Sequence Iterable Mapping Array ReadonlyArray Map Record")

// instances gives the values that a declared type describes.
func (p *Program) instances(typ *syntax.Node, depth int) []Value {
	const deepest = 4
	var found []Value
	switch {
	case typ == nil || depth > deepest:
	case typ.Kind == syntax.Index && slices.Contains(collectionTypes, typ.X.Last()):
		found = []Value{{Kind: Object, At: typ}}
		p.put(found[0], computed, p.instances(typ.Y, depth+1))
	case typ.Kind == syntax.Index && typ.X.Last() != "Callable":
		found = appendNew(only(Instance, p.instances(typ.X, depth+1)), p.instances(typ.Y, depth+1)...)
	case typ.Is(syntax.Other, syntax.Sequence):
		for _, part := range typ.List {
			found = appendNew(found, p.instances(part, depth+1)...)
		}
	case typ.Kind == syntax.String && p.lookUp(typ, typ.Text) != nil:
		found = p.instancesOf(p.read(p.lookUp(typ, typ.Text), ""))
	case typ.Is(syntax.Name, syntax.Attr):
		found = p.instancesOf(p.Of(typ))
		if d := p.Definitions(typ); len(found) == 0 && len(d) == 1 && d[0].Kind == syntax.Assign && d[0].Y.Is(syntax.Index) {
			found = p.instances(d[0].Y, depth+1) // an alias, such as Annotated[Store, Depends(open_store)]
		}
	}
	return found
}

func (p *Program) instancesOf(types []Value) []Value {
	var found []Value
	for _, v := range types {
		if v.Kind == Class {
			found = appendNew(found, p.family(v.Class, Instance)...)
		} else if v.Kind == Outside && strings.Contains(v.Path, ".") {
			found = appendNew(found, Value{Kind: Outside, Path: v.Path + "()"})
		}
	}
	return found
}
