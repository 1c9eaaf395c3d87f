package values

import (
	"slices"

	"github.com/org/verify-action/internal/syntax"
)

// Bounds that keep the work linear on large projects.
const (
	mostValues  = 200
	mostOutside = 8
	longestPath = 120
)

// Names of the cells that are no field.
const (
	elements   = "[]"
	computed   = "[?]"
	results    = "<results>"
	bases      = "<bases>"
	subclasses = "<subclasses>"
)

// Program is a set of modules with their values worked out. It is not safe for concurrent use.
type Program struct {
	Modules []*syntax.Module

	variables map[scopeKey]*Variable
	bound     map[*syntax.Node]*Variable
	stars     map[*syntax.Module][]*syntax.Module
	stores    map[string][]*syntax.Node
	// passed holds, for a function that returns a parameter as it is, that parameter's position.
	passed map[*syntax.Func]int

	cells       map[scopeKey]*cell
	running     *syntax.Func
	tops, queue []*syntax.Func
	queued      map[*syntax.Func]bool
	answers     map[*syntax.Node][]Value
	// lineages and members hold what the running function has looked up. What it read for
	// that is on record, so it runs again if they turn out to be too small.
	lineages map[*syntax.Class][]*syntax.Class
	members  map[scopeKey][]Value
}

// cell holds the values of one variable, field or result, and who has read them.
type cell struct {
	set
	outside int
	readers map[*syntax.Func]bool
	order   []*syntax.Func
}

// Resolve works out the values in modules that are linked, and whose Imports have their Module.
func Resolve(modules []*syntax.Module) *Program {
	p := &Program{
		Modules: modules, variables: map[scopeKey]*Variable{}, bound: map[*syntax.Node]*Variable{},
		stars: map[*syntax.Module][]*syntax.Module{}, stores: map[string][]*syntax.Node{},
		passed: map[*syntax.Func]int{}, cells: map[scopeKey]*cell{}, queued: map[*syntax.Func]bool{},
	}
	for _, m := range modules {
		p.declareAll(m)
		p.enqueue(m.Top)
	}
	for _, m := range modules {
		p.noteAssignments(m)
		for _, f := range m.Funcs {
			p.notePassed(f)
			p.enqueue(f)
		}
	}
	p.solve()
	for _, m := range modules {
		p.applyTypes(m)
	}
	p.solve()
	p.answers = map[*syntax.Node][]Value{}
	return p
}

// Of gives what an expression may stand for. The caller must not change the slice.
func (p *Program) Of(n *syntax.Node) []Value {
	if n == nil {
		return nil
	}
	if p.answers == nil {
		return p.evaluate(n)
	}
	answer, known := p.answers[n]
	if !known {
		answer = p.evaluate(n)
		p.answers[n] = answer
	}
	return answer
}

// Paths gives the Path of each Outside value of an expression.
func (p *Program) Paths(n *syntax.Node) []string {
	var paths []string
	for _, v := range p.Of(n) {
		if v.Kind == Outside {
			paths = appendNew(paths, v.Path)
		}
	}
	return paths
}

// Member gives what an attribute of a value may stand for.
func (p *Program) Member(v Value, name string) []Value { return p.member(v, name) }

// Elements gives what a collection may hold.
func (p *Program) Elements(collections []Value) []Value {
	var found []Value
	for _, v := range collections {
		if v.Kind == Object {
			found = appendNew(found, p.read(v.At, elements)...)
		}
	}
	return found
}

// Lineage gives a class and its ancestors in the repository, nearest first.
func (p *Program) Lineage(class *syntax.Class) []*syntax.Class {
	if known := p.lineages[class]; known != nil {
		return known
	}
	lineage := []*syntax.Class{class}
	for i := 0; i < len(lineage); i++ {
		for _, base := range p.read(lineage[i], bases) {
			if base.Kind == Class {
				lineage = appendNew(lineage, base.Class)
			}
		}
	}
	p.lineages[class] = slices.Clip(lineage)
	return p.lineages[class]
}

// OutsideBases gives the paths of a class's ancestors outside the repository.
func (p *Program) OutsideBases(class *syntax.Class) []string {
	var paths []string
	for _, ancestor := range p.Lineage(class) {
		for _, base := range p.read(ancestor, bases) {
			if base.Kind == Outside {
				paths = appendNew(paths, base.Path)
			}
		}
	}
	return paths
}

// solve settles the modules' own code before any function. A member that is looked up while a class
// still lacks a base would be taken for a library's, and no value is ever taken back.
func (p *Program) solve() {
	for len(p.tops)+len(p.queue) > 0 {
		if len(p.tops) > 0 {
			p.running, p.tops = p.tops[0], p.tops[1:]
		} else {
			p.running, p.queue = p.queue[0], p.queue[1:]
		}
		p.queued[p.running] = false
		p.forget()
		for n := range p.running.Body.All() {
			p.flow(n)
		}
	}
	p.running = nil
	p.forget()
}

func (p *Program) forget() {
	p.lineages, p.members = map[*syntax.Class][]*syntax.Class{}, map[scopeKey][]Value{}
}

func (p *Program) enqueue(f *syntax.Func) {
	if !p.queued[f] {
		p.queued[f] = true
		if f.Node == nil {
			p.tops = append(p.tops, f)
		} else {
			p.queue = append(p.queue, f)
		}
	}
}

func (p *Program) cell(owner any, name string) *cell {
	key := scopeKey{owner, name}
	if p.cells[key] == nil {
		p.cells[key] = &cell{}
	}
	return p.cells[key]
}

// read gives a cell's values, and has the running function run again when they grow.
func (p *Program) read(owner any, name string) []Value {
	c := p.cell(owner, name)
	if p.running != nil && !c.readers[p.running] {
		if c.readers == nil {
			c.readers = map[*syntax.Func]bool{}
		}
		c.readers[p.running] = true
		c.order = append(c.order, p.running)
	}
	return slices.Clip(c.values)
}

func (p *Program) write(owner any, name string, values ...Value) {
	if len(values) == 0 {
		return
	}
	c := p.cell(owner, name)
	before := len(c.values)
	for _, v := range values {
		if len(c.values) == mostValues {
			break
		}
		if (v.Kind != Outside || c.outside < outsideRoom(v)) && c.add(v) && v.Kind == Outside {
			c.outside++
		}
	}
	if len(c.values) > before {
		for _, reader := range c.order {
			p.enqueue(reader)
		}
	}
}

// outsideRoom leaves more room for objects made at the top of a module, such as routers.
func outsideRoom(v Value) int {
	if v.At != nil && v.At.In.Outer == nil && v.At.Parent.Is(syntax.Assign) {
		return mostValues / 2
	}
	return mostOutside
}

func appendNew[T comparable](list []T, more ...T) []T {
	for _, item := range more {
		if len(list) == mostValues {
			break
		} else if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
