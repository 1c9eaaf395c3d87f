// Package parse reads source files with tree-sitter into plain Go trees, for a
// front end to lower.
package parse

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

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

// Reader reads the files of one language.
type Reader struct {
	// Grammar gives the grammar for a file.
	Grammar func(file string) *sitter.Language
	// Lower fills in a module that has its File, Source and Comments, Top at least.
	// It is called concurrently, only for files without syntax errors, and leaves the tree as it is.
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
	// tree and comments are what parsing gives, and module what lowering makes of them.
	tree     *Tree
	comments []syntax.Comment
	module   *syntax.Module
	problem  *wiring.Problem
	gap      *evidence.Gap
	// unread says why the file was not parsed.
	unread error
}

// Read parses, lowers and links some of a request's files. It adds
// syntax errors to into.Problems, and files that it cannot read to into.Gaps, one for each cause.
func (r Reader) Read(ctx context.Context, request wiring.Request, files []string, into *wiring.Map) ([]*syntax.Module, error) {
	mapper := iter.Mapper[string, outcome]{MaxGoroutines: runtime.GOMAXPROCS(0)}
	files = slices.Sorted(slices.Values(files))
	outcomes := mapper.Map(files, func(file *string) outcome {
		if ctx.Err() != nil {
			return outcome{}
		}
		read, err := r.read(request, *file)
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

func (r Reader) read(request wiring.Request, file string) (outcome, error) {
	path := filepath.Join(request.Dir, filepath.FromSlash(file))
	if info, _ := os.Lstat(path); info == nil || !info.Mode().IsRegular() {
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
	parsed, err := once(request.Shared, file, source, func() (outcome, error) { return r.parse(file, source) })
	if parsed.tree == nil {
		return parsed, err
	}
	module := &syntax.Module{File: file, Source: source, Comments: slices.Clone(parsed.comments)}
	r.Lower(module, parsed.tree)
	module.Link()
	return outcome{module: module}, nil
}

// once parses a file for both of the trees that hold it. The second to ask takes it out of shared, which may be nil.
func once(shared *sync.Map, file string, source []byte, parse func() (outcome, error)) (outcome, error) {
	if shared == nil {
		return parse()
	}
	type version struct {
		file string
		sum  [sha256.Size]byte
	}
	key := version{file, sha256.Sum256(source)}
	result, second := shared.LoadOrStore(key, sync.OnceValues(parse))
	if second {
		shared.Delete(key)
	}
	return result.(func() (outcome, error))()
}

func (r Reader) parse(file string, source []byte) (outcome, error) {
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
	c := copier{cursor: parsed.Walk(), types: map[uint16]*Tree{}, fields: map[uint16]string{}}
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
	return outcome{tree: tree, comments: c.comments}, nil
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
