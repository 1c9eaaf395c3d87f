// Package syntax is the small model of source code to which the front ends for
// Python, TypeScript and JavaScript lower their files. It keeps what decides
// where control and values go, with byte spans, and drops parentheses, casts,
// comments and doc strings.
package syntax

import "iter"

// Kind says what a Node is and how its fields are used.
type Kind uint8

// The kinds of expression. An expression may also stand in a Block.
const (
	// Other is any other construct. Text holds its operator or type, List its parts.
	Other Kind = iota
	// Name is the variable Text.
	Name
	// Self is the receiver of the enclosing method; Text is "self", "cls" or "this".
	Self
	// Super is the receiver, seen as its base classes.
	Super
	// Attr is X.Text, with optional chaining too.
	Attr
	// Index is X[Y].
	Index
	// Call is X(List...). Text is "new" for a JavaScript construction.
	Call
	// Pair is a keyword argument or an entry of a Dict: key Text, or computed key X, and value Y.
	Pair
	// Spread is *X, **X or ...X.
	Spread
	// String has the value Text. A template keeps its fixed parts in Text, with
	// Hole in place of each expression, and the expressions in List.
	String
	// Number is the literal Text.
	Number
	// Bool has the Text "true" or "false".
	Bool
	// Null is None, null or undefined.
	Null
	// Not is the negation of X.
	Not
	// And is X && Y.
	And
	// Or is X || Y, and X ?? Y.
	Or
	// Compare is X Text Y, with Text one of == != < <= > >= in "not in" instanceof.
	// Identity and strict comparisons are == and != too.
	Compare
	// Choice is X ? Y : Z.
	Choice
	// Await awaits X.
	Await
	// Yield yields X, which may be nil.
	Yield
	// Sequence is a list, tuple, set or array of List, or a pattern of that shape.
	// A comprehension has the Text "for", and in List its Loops, then its conditions, then its element.
	Sequence
	// Dict is a dictionary or object of the Pairs and Spreads in List, or a pattern of that shape.
	Dict
	// Import is the module that the specifier Text names: Module, or with none, outside code.
	// "import {a as b} from 'm'" is an Assign of Attr(Import, a) to b, and require('m') is an
	// Import. A Spread of an Import in a Block takes over all of that module's names.
	Import
	// Def is the function Func, with its decorators in List, outermost first. If
	// Declares is set it binds Func.Name, in a class body as a member.
	Def
	// ClassDef is the class Class, with its decorators in List and its members (Defs
	// and Assigns) in the Block Z. Y is a Sequence of its bases, or nil. If Declares
	// is set it binds Class.Name.
	ClassDef
	// Param is the parameter Text or the pattern X, with the default Y and the type Z.
	// Text starts with "*" for one that takes the remaining arguments.
	Param
	// Assign is X = Y with the type Z; Y and Z may be nil. Text is empty, or an operator
	// such as "+=", or "del" for a deletion of X. Declares makes the names in X
	// variables of the enclosing function. A module's default export, and
	// module.exports, is its variable "default".
	Assign
)

// The kinds of statement.
const (
	// Block runs List in order.
	Block Kind = iota + Assign + 1
	// If runs the Block Y when X holds, else Z: a Block, an If or nil. Text is empty for
	// a written "if" and otherwise names what was lowered to it: "assert", "case".
	// The condition of a "case" has no source text of its own.
	If
	// Loop runs the Block Z for each X in Y, or with no X while Y holds. Y and Z may be nil.
	Loop
	// Try runs the Block X with the Catches in List, the else Block Y and the finally Block Z.
	Try
	// Catch runs the Block Z for the error types Y (nil for all), with the error in the Name X or nil.
	Catch
	// Return returns X, which may be nil. Text is "implicit" for the body of a lambda or an arrow.
	Return
	// Raise raises or throws X, which may be nil.
	Raise
	// Jump has the Text "break" or "continue".
	Jump
)

// Hole stands for an expression in the Text of a template String.
const Hole = "\x00"

// Node is an expression or a statement. No node has two parents.
type Node struct {
	Kind     Kind
	Declares bool
	Text     string
	X, Y, Z  *Node
	List     []*Node
	Func     *Func
	Class    *Class
	Module   *Module
	// Start and End are byte offsets in the module's Source.
	Start, End int

	// Parent and In, the function whose run evaluates the node, are set by Link.
	// The Parent of a function's Body is nil.
	Parent *Node
	In     *Func
}

// Is tells whether n is not nil and of one of the kinds.
func (n *Node) Is(kinds ...Kind) bool {
	if n == nil {
		return false
	}
	for _, kind := range kinds {
		if n.Kind == kind {
			return true
		}
	}
	return false
}

// Children yields the parts of n: those of a Def are its decorators and
// parameters, and not its body.
func (n *Node) Children() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		visit := func(parts ...*Node) bool {
			for _, part := range parts {
				if part != nil && !yield(part) {
					return false
				}
			}
			return true
		}
		if visit(n.X) && visit(n.List...) && visit(n.Y, n.Z) && n.Kind == Def {
			visit(n.Func.Params...)
		}
	}
}

// All yields n and everything below it, but for the bodies of functions. n may be nil.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(false, yield) }
}

// Deep is All with the bodies of functions.
func (n *Node) Deep() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(true, yield) }
}

func (n *Node) walk(deep bool, yield func(*Node) bool) bool {
	if n == nil {
		return true
	}
	// This is the order of Children, spelled out because every analysis spends its time here.
	if !yield(n) || !n.X.walk(deep, yield) || !walkEach(n.List, deep, yield) || !n.Y.walk(deep, yield) || !n.Z.walk(deep, yield) {
		return false
	}
	return n.Kind != Def || walkEach(n.Func.Params, deep, yield) && (!deep || n.Func.Body.walk(deep, yield))
}

func walkEach(list []*Node, deep bool, yield func(*Node) bool) bool {
	for _, n := range list {
		if !n.walk(deep, yield) {
			return false
		}
	}
	return true
}

// Has tells whether anything that All yields matches.
func (n *Node) Has(match func(*Node) bool) bool {
	return !n.walk(false, func(part *Node) bool { return !match(part) })
}

// IsLabel tells the comparison of a case, which has only its label's text.
func (n *Node) IsLabel() bool { return n.Kind == Compare && n.Start == n.Y.Start }

// Holds tells whether inner is n or lies below it, within one function.
func (n *Node) Holds(inner *Node) bool {
	for ; inner != nil; inner = inner.Parent {
		if inner == n {
			return true
		}
	}
	return false
}

// Statement gives the statement that n is part of.
func (n *Node) Statement() *Node {
	for n.Parent != nil && n.Parent.Kind != Block && n.Kind != If {
		n = n.Parent
	}
	return n
}

// Arg gives the argument of a Call with this keyword or else at this position,
// or nil. It also gives the value of a Dict's entry. A negative position matches none.
func (n *Node) Arg(position int, keyword string) *Node {
	for _, arg := range n.List {
		if arg.Kind == Pair && arg.Text == keyword && keyword != "" {
			return arg.Y
		}
	}
	if position >= 0 && position < len(n.List) && !n.List[position].Is(Pair, Spread) {
		return n.List[position]
	}
	return nil
}

// Last gives the last name in an expression such as a.b.c or a.b.c(), or "".
func (n *Node) Last() string {
	switch {
	case n.Is(Name, Attr):
		return n.Text
	case n.Is(Call, Await):
		return n.X.Last()
	}
	return ""
}

// Root gives what a chain of attributes, indexes and calls starts from.
func (n *Node) Root() *Node {
	for n.Is(Attr, Index, Call, Await) {
		n = n.X
	}
	return n
}
