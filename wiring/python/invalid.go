package python

import (
	"bytes"

	"github.com/org/verify-action/wiring/internal/script/parse"
)

// invalid finds what the grammar lets pass and Python 3 does not: uneven indentation,
// a block with nothing in it, and the statements of Python 2.
func invalid(source []byte, t *parse.Tree) (*parse.Tree, string) {
	switch t.Type {
	case "module", "block":
		if t.Type == "block" && t.First() == nil {
			return t, "an indented block is missing"
		}
		if wrong := misaligned(source, t); wrong != nil {
			return wrong, "the indentation does not match"
		}
	case "print_statement", "exec_statement":
		if t.Find("chevron") == nil {
			return t, "this statement is Python 2"
		}
	}
	for _, child := range t.Children {
		if wrong, why := invalid(source, child); wrong != nil {
			return wrong, why
		}
	}
	return nil, ""
}

// misaligned gives the first statement that starts a line at another column than the first of its block, or nil.
func misaligned(source []byte, block *parse.Tree) *parse.Tree {
	want := -1
	if block.Type == "module" {
		want = 0
	}
	for _, s := range block.Children {
		start := bytes.LastIndexAny(source[:s.Start], "\n\r\f") + 1
		continued := bytes.HasSuffix(bytes.TrimRight(source[:start], "\r\n"), []byte("\\"))
		if !s.Named || continued || len(bytes.Trim(source[start:s.Start], " \t")) > 0 {
			continue
		}
		if want < 0 {
			want = s.Start - start
		} else if want != s.Start-start {
			return s
		}
	}
	return nil
}
