package syntax

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/org/verify-action/internal/phrase"
)

// Role says what a module is for.
type Role uint8

// The roles of a module.
const (
	// Production code is analysed for guards.
	Production Role = iota
	// Test code is a test or its support. It is no production caller.
	Test
	// Aside is an example, a document's code, a migration or a build script. It holds no
	// site, but a guard that it uses is not unwired.
	Aside
)

// Module is one source file.
type Module struct {
	File string
	// Name starts the names of the module's functions, as in "auth.check". Link
	// leaves it alone; the analysis lengthens names that would be ambiguous.
	Name   string
	Source []byte
	Role   Role
	// Main is set for a module that is started as a program.
	Main bool
	// Public is set for a module whose names, imported ones too, are offered to other
	// projects: a package's entry file.
	Public bool
	// Published is set for a Public module of a package that is made to be installed by others.
	Published bool
	// Browser is set for a module that runs in a browser, where no check can keep anyone out.
	Browser bool
	// Top is the module's own code, as a function with no name.
	Top *Func
	// Children holds the modules that are attributes of this one.
	Children map[string]*Module
	// Loads holds the modules that run with this one although it does not import them.
	Loads    []*Module
	Comments []Comment

	// Funcs, which starts with Top, and Classes are set by Link, in source order.
	Funcs   []*Func
	Classes []*Class
	lines   []int
}

// Comment is a comment or a doc string, with its marks.
type Comment struct{ Start, End int }

// Func is a function, a method, a closure or a module's own code.
type Func struct {
	// Name is empty for an anonymous function. Link then names it after what it is assigned to.
	Name string
	// Params leaves the receiver out.
	Params []*Node
	// Result is the declared type of the result, or nil.
	Result *Node
	// Body is a Block.
	Body  *Node
	Async bool
	// Getter is set for a method that runs when it is read.
	Getter bool
	// Static is set for a method of the class itself, where an instance may have another of that name.
	Static bool
	// Private is set for a function that other modules are not meant to call.
	Private bool

	// The rest is set by Link. Node is the Def and Outer the enclosing function; Top has neither.
	Node   *Node
	Outer  *Func
	Class  *Class
	Module *Module
	// Path is the name within the module, such as "Class.method" or "outer.inner".
	Path string
}

// Class is a class.
type Class struct {
	Name    string
	Private bool
	// Node, the ClassDef, is set by Link.
	Node *Node
}

// Link fills in the parents, names and lists of a module that has been lowered.
func (m *Module) Link() {
	m.lines = []int{0}
	for i, b := range m.Source {
		if b == '\n' {
			m.lines = append(m.lines, i+1)
		}
	}
	m.Top.Module, m.Funcs, m.Classes = m, []*Func{m.Top}, nil
	l := linker{m, map[string]int{}}
	l.link(m.Top.Body, nil, m.Top, "")
}

type linker struct {
	module *Module
	taken  map[string]int
}

func (l linker) link(n, parent *Node, in *Func, prefix string) {
	n.Parent, n.In = parent, in
	switch n.Kind {
	case Def:
		l.function(n, prefix)
	case ClassDef:
		n.Class.Node = n
		if n.Class.Name == "" {
			n.Class.Name = givenName(n)
		}
		l.module.Classes = append(l.module.Classes, n.Class)
		prefix += n.Class.Name + "."
	case Assign:
		if n.X.Is(Name) && n.Y.Is(Dict) && n.X.Text != "default" {
			prefix += n.X.Text + "."
		}
	}
	for child := range n.Children() {
		l.link(child, n, in, prefix)
	}
}

func (l linker) function(def *Node, prefix string) {
	f := def.Func
	f.Node, f.Outer, f.Module, f.Class = def, def.In, l.module, def.MemberOf()
	if f.Name == "" {
		f.Name = givenName(def)
	}
	f.Path = prefix + f.Name
	if f.Name == "" {
		f.Path += "func"
	}
	if l.taken[f.Path]++; f.Name == "" || l.taken[f.Path] > 1 {
		f.Path += strconv.Itoa(l.taken[f.Path])
	}
	l.module.Funcs = append(l.module.Funcs, f)
	if f.Result != nil {
		l.link(f.Result, def, def.In, prefix)
	}
	l.link(f.Body, nil, f, f.Path+".")
}

func givenName(n *Node) string {
	switch {
	case n.Parent.Is(Assign) && n.Parent.Y == n && n.Parent.X.Is(Name, Attr):
		return n.Parent.X.Text
	case n.Parent.Is(Pair) && n.Parent.Parent.Is(Dict):
		return n.Parent.Text
	}
	return ""
}

// MemberOf gives the class in whose body n stands, outside any method, or nil.
func (n *Node) MemberOf() *Class {
	for ; n.Parent != nil; n = n.Parent {
		if n.Parent.Kind == ClassDef && n.Parent.Z == n {
			return n.Parent.Class
		}
	}
	return nil
}

// Position gives the line of an offset, from 1, and its column in bytes, from 0.
func (m *Module) Position(offset int) (line, column int) {
	line, _ = slices.BinarySearch(m.lines, offset+1)
	return line, offset - m.lines[line-1]
}

// Line gives the line of an offset, from 1.
func (m *Module) Line(offset int) int {
	line, _ := m.Position(offset)
	return line
}

// File gives the path of the file that holds n.
func (n *Node) File() string { return n.In.Module.File }

// Line gives the line on which n starts.
func (n *Node) Line() int { return n.In.Module.Line(n.Start) }

// Source gives the text of n.
func (n *Node) Source() string { return string(n.In.Module.Source[n.Start:n.End]) }

// Brief gives the text of n on one line, cut short if it is long.
func (n *Node) Brief() string { return phrase.Brief(n.Source(), 100) }

// Indent gives the white space at the start of n's first line.
func (n *Node) Indent() string {
	m := n.In.Module
	line := m.Source[m.lines[n.Line()-1]:n.Start]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// PromoteImported takes for production code what only has the name of a script or an example, as views/setup.py has, where such code imports it.
func PromoteImported(modules []*Module) {
	queue := slices.DeleteFunc(slices.Clone(modules), func(m *Module) bool { return m.Role != Production })
	promote := func(m *Module) {
		if m != nil && m.Role == Aside && len(m.Source) > 0 {
			m.Role, queue = Production, append(queue, m)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for n := range queue[0].Top.Body.Deep() {
			if n.Kind != Import || n.Module == nil {
				continue
			}
			if promote(n.Module); n.Parent.Is(Attr) {
				promote(n.Module.Children[n.Parent.Text])
			}
		}
	}
}
