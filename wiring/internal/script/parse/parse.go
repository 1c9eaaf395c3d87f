// Package parse reads source files with tree-sitter into plain Go trees, for a
// front end to lower.
package parse

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/sourcegraph/conc/iter"
	sitter "github.com/tree-sitter/go-tree-sitter"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/phrase"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring"
)

// Limits on one file, well above what people write.
const (
	maxBytes = 2 << 20
	maxDepth = 2000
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

// Reader reads the files of one language.
type Reader struct {
	// Grammar gives the grammar for a file.
	Grammar func(file string) *sitter.Language
	// Lower fills in a module that has its File, Source and Comments, Top at least.
	// It is called concurrently, and only for files without syntax errors.
	Lower func(*syntax.Module, *Tree)
	// Supplied is a token that the grammar asks for in correct code. Its absence is no error.
	Supplied string
	// Respell, if set, rewrites the correct code that the grammar cannot read into code of
	// the same length that it can. Only the shape is taken from that; texts stay the file's own.
	Respell func(source []byte) []byte
	// Dialect, if set, names the other language in which a file that does not parse is written, or gives "".
	// written is false for a tool's output, which does not count against a change.
	Dialect func(source []byte) (name string, written bool)
	// Invalid, if set, gives a part of a tree that the grammar accepts and the language does not, and why, or nil.
	Invalid func(source []byte, tree *Tree) (*Tree, string)
	// Unwanted, if set, says why a file is not worth parsing, or gives nil.
	Unwanted func(file string, source []byte) error
}

type outcome struct {
	module  *syntax.Module
	problem *wiring.Problem
	gap     *evidence.Gap
	// unread says why the file was not parsed.
	unread error
}

// Read parses, lowers and links files, which are relative to dir. It adds
// syntax errors to into.Problems, and files that it cannot read to into.Gaps, one for each cause.
func (r Reader) Read(ctx context.Context, dir string, files []string, into *wiring.Map) ([]*syntax.Module, error) {
	mapper := iter.Mapper[string, outcome]{MaxGoroutines: runtime.GOMAXPROCS(0)}
	files = slices.Sorted(slices.Values(files))
	outcomes := mapper.Map(files, func(file *string) outcome {
		if ctx.Err() != nil {
			return outcome{}
		}
		read, err := r.read(dir, *file)
		read.unread = err
		return read
	})
	var modules []*syntax.Module
	unread := map[string][]string{}
	for i, o := range outcomes {
		switch {
		case o.unread != nil:
			unread[o.unread.Error()] = append(unread[o.unread.Error()], files[i])
		case o.module != nil:
			modules = append(modules, o.module)
		case o.problem != nil:
			into.Problems = append(into.Problems, *o.problem)
		case o.gap != nil:
			into.Gaps = append(into.Gaps, *o.gap)
		}
	}
	for _, why := range slices.Sorted(maps.Keys(unread)) {
		into.Gaps = append(into.Gaps, evidence.Gap{What: phrase.Some(unread[why]), Why: "not analysed: " + why})
	}
	return modules, ctx.Err()
}

func (r Reader) read(dir, file string) (outcome, error) {
	path := filepath.Join(dir, filepath.FromSlash(file))
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return outcome{}, nil // a deleted file or a link holds no code of its own
	} else if info.Size() > maxBytes {
		return outcome{}, fmt.Errorf("it is larger than the limit of %d MiB", maxBytes>>20)
	}
	source, err := os.ReadFile(path)
	if err == nil && r.Unwanted != nil {
		err = r.Unwanted(file, source)
	}
	if err != nil {
		return outcome{}, err
	}
	parser := sitter.NewParser()
	defer parser.Close()
	if err := parser.SetLanguage(r.Grammar(file)); err != nil {
		return outcome{}, err
	}
	parsed := parser.Parse(source, nil)
	if r.Respell != nil && r.firstError(parsed.RootNode()) != nil {
		parsed.Close()
		parsed = parser.Parse(r.Respell(source), nil)
	}
	defer parsed.Close()
	if wrong := r.firstError(parsed.RootNode()); wrong != nil {
		problem := syntaxError(file, wrong)
		if r.Dialect == nil {
			return outcome{problem: problem}, nil
		}
		if dialect, written := r.Dialect(source); dialect != "" {
			why := fmt.Sprintf("not analysed: it holds %s, and line %d could not be read", dialect, problem.Line)
			return outcome{gap: &evidence.Gap{What: file, Why: why, File: file, Line: problem.Line, Counts: written}}, nil
		}
		return outcome{problem: problem}, nil
	}
	c := copier{cursor: parsed.Walk(), module: &syntax.Module{File: file, Source: source}, types: map[uint16]*Tree{}, fields: map[uint16]string{}}
	defer c.cursor.Close()
	tree := c.copy(0)
	if c.tooDeep {
		return outcome{}, fmt.Errorf("it nests deeper than the limit of %d levels", maxDepth)
	}
	if r.Invalid != nil {
		if wrong, why := r.Invalid(source, tree); wrong != nil {
			line := bytes.Count(source[:wrong.Start], []byte("\n")) + 1
			return outcome{problem: &wiring.Problem{File: file, Line: line, Message: "syntax error: " + why}}, nil
		}
	}
	r.Lower(c.module, tree)
	c.module.Link()
	return outcome{module: c.module}, nil
}

// firstError gives the innermost node of the first syntax error below n, or nil.
func (r Reader) firstError(n *sitter.Node) *sitter.Node {
	if !n.HasError() || n.IsMissing() && n.Kind() == r.Supplied {
		return nil
	}
	for i := range n.ChildCount() {
		if found := r.firstError(n.Child(i)); found != nil {
			return found
		}
	}
	if n.IsError() || r.Supplied == "" || n.ChildCount() == 0 {
		return n
	}
	return nil
}

func syntaxError(file string, n *sitter.Node) *wiring.Problem {
	message := "syntax error"
	if n.IsMissing() {
		message += fmt.Sprintf(": %q is missing", n.Kind())
	}
	return &wiring.Problem{File: file, Line: int(n.StartPosition().Row) + 1, Message: message}
}

// copier takes a tree out of C memory. It remembers names by their ids, since
// each call into C costs more than all the rest.
type copier struct {
	cursor  *sitter.TreeCursor
	module  *syntax.Module
	types   map[uint16]*Tree
	fields  map[uint16]string
	tooDeep bool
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
			c.module.Comments = append(c.module.Comments, syntax.Comment{Start: child.Start, End: child.End})
		case "line_continuation":
		default:
			t.Children = append(t.Children, child)
		}
	}
	c.cursor.GotoParent()
	return &t
}
