package parse

import (
	"slices"

	sitter "github.com/tree-sitter/go-tree-sitter"

	"github.com/org/verify-action/internal/syntax"
)

// Tree is a node of a concrete syntax tree, without comments.
type Tree struct {
	Type string
	// Field is the node's role in its parent, or "".
	Field string
	// Named is false for keywords and punctuation.
	Named      bool
	Start, End int
	Children   []*Tree
}

// Get gives the first child with this field, or nil. t may be nil.
func (t *Tree) Get(field string) *Tree {
	return t.first(func(child *Tree) bool { return child.Field == field })
}

// Find gives the first child of this type, or nil. t may be nil.
func (t *Tree) Find(kind string) *Tree {
	return t.first(func(child *Tree) bool { return child.Type == kind })
}

// First gives the first named child, or nil. t may be nil.
func (t *Tree) First() *Tree {
	return t.first(func(child *Tree) bool { return child.Named })
}

func (t *Tree) first(match func(*Tree) bool) *Tree {
	if t != nil {
		if i := slices.IndexFunc(t.Children, match); i >= 0 {
			return t.Children[i]
		}
	}
	return nil
}

// Parts gives the named children. t may be nil.
func (t *Tree) Parts() []*Tree {
	if t == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(t.Children), func(child *Tree) bool { return !child.Named })
}

// copier takes a tree out of C memory. It remembers names by their ids, since
// each call into C costs more than all the rest.
type copier struct {
	cursor   *sitter.TreeCursor
	comments []syntax.Comment
	types    map[uint16]*Tree
	fields   map[uint16]string
	tooDeep  bool
}

func (c *copier) copy(depth int) *Tree {
	n := c.cursor.Node()
	kind, field := n.KindId(), c.cursor.FieldId()
	if c.types[kind] == nil {
		c.types[kind] = &Tree{Type: n.Kind(), Named: n.IsNamed()}
	}
	if _, known := c.fields[field]; !known {
		c.fields[field] = c.cursor.FieldName()
	}
	t := *c.types[kind]
	t.Field, t.Start, t.End = c.fields[field], int(n.StartByte()), int(n.EndByte())
	c.tooDeep = c.tooDeep || depth > maxDepth
	if c.tooDeep || !c.cursor.GotoFirstChild() {
		return &t
	}
	for more := true; more; more = c.cursor.GotoNextSibling() {
		switch child := c.copy(depth + 1); child.Type {
		case "comment":
			c.comments = append(c.comments, syntax.Comment{Start: child.Start, End: child.End})
		case "line_continuation":
		default:
			t.Children = append(t.Children, child)
		}
	}
	c.cursor.GotoParent()
	return &t
}
