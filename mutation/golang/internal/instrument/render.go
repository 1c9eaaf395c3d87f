package instrument

import (
	"bytes"
	"cmp"
	"fmt"
	"go/build/constraint"
	"go/version"
	"slices"
	"strings"
)

// rendering is a rewritten file, with the change behind each piece of it.
type rendering struct {
	text []byte
	// pieces holds the inserted texts, and spans the edits with what they enclose.
	pieces, spans []span
}

type span struct {
	start, end int
	owner      *change
}

// render applies the live changes. probe is the import path of the probe package.
func (f *file) render(probe string) []byte {
	r := &rendering{}
	edits := f.importEdits(probe)
	header, disabled := f.languageHeader()
	edits = append(edits, disabled...)
	for _, c := range f.live() {
		edits = append(edits, c.edits...)
	}
	r.apply(f.source, edits)
	for _, c := range f.live() {
		if c.decls != "" {
			r.insert("\n"+c.decls, c)
		}
	}
	f.rendered = r
	return append([]byte(header), bytes.TrimPrefix(r.text, []byte("\ufeff"))...)
}

// importEdits puts the imports on the line of the package clause.
func (f *file) importEdits(probe string) []edit {
	at := f.offset(f.syntax.Name.End())
	edits := []edit{{start: at, end: at, before: fmt.Sprintf("; import _vp %q", probe)}}
	seen := map[string]bool{}
	for _, c := range f.live() {
		for _, path := range c.imports {
			if !seen[path] {
				seen[path] = true
				edits = append(edits, edit{start: at, end: at, before: fmt.Sprintf("; import %s %q", alias(path), path), owner: c})
			}
		}
	}
	return edits
}

// languageHeader lets a file of a module from before generics call the probes.
// A go:build line raises it to Go 1.21, the last version in which old code means
// the same. The edits turn the file's own go:build line into a plain comment.
func (f *file) languageHeader() (string, []edit) {
	if version.Compare("go"+f.pkg.Module.GoVersion, "go1.18") >= 0 {
		return "", nil
	}
	var edits []edit
	conditions := []string{"go1.21"}
	for _, group := range f.syntax.Comments {
		for _, comment := range group.List {
			if expr, err := constraint.Parse(comment.Text); err == nil && comment.Pos() < f.syntax.Package {
				conditions = append(conditions, "("+expr.String()+")")
				at := f.offset(comment.Pos()) + len("//")
				edits = append(edits, edit{start: at, end: at, before: " was "})
			}
		}
	}
	return "//go:build " + strings.Join(conditions, " && ") + "\n\n//line :1:1\n", edits
}

// apply writes source with the edits, which nest but do not otherwise overlap.
func (r *rendering) apply(source []byte, edits []edit) {
	slices.SortStableFunc(edits, func(a, b edit) int {
		return cmp.Or(a.start-b.start, b.end-a.end, int(a.layer-b.layer))
	})
	var open []edit
	var starts []int
	done := 0
	copyTo := func(offset int) {
		if offset > done {
			r.text, done = append(r.text, source[done:offset]...), offset
		}
	}
	closeTo := func(offset int, opening *edit) {
		for last := len(open) - 1; last >= 0 && open[last].end <= offset; last-- {
			copyTo(open[last].end)
			r.insert(open[last].after, open[last].owner)
			r.spans = append(r.spans, span{starts[last], len(r.text), open[last].owner})
			open, starts = open[:last], starts[:last]
		}
		copyTo(offset)
		if opening != nil {
			open, starts = append(open, *opening), append(starts, len(r.text))
			r.insert(opening.before, opening.owner)
		}
	}
	for _, e := range edits {
		closeTo(e.start, &e)
	}
	closeTo(len(source), nil)
}

func (r *rendering) insert(text string, owner *change) {
	r.pieces = append(r.pieces, span{len(r.text), len(r.text) + len(text), owner})
	r.text = append(r.text, text...)
}

// blame gives the change most likely behind an error at a line and column: the
// one that inserted the text there, or else the innermost around it, or else
// the last before it.
func (r *rendering) blame(line, column int) *change {
	at := max(column, 1) - 1
	for text := range bytes.Lines(r.text) {
		if line--; line > 0 {
			at += len(text)
		}
	}
	var before *change
	for _, s := range slices.Concat(r.pieces, r.spans) {
		if s.owner != nil && s.start <= at && at < s.end {
			return s.owner
		}
	}
	for _, s := range r.pieces {
		if s.owner != nil && s.end <= at {
			before = s.owner
		}
	}
	return before
}
