// Package script holds what the Python and JavaScript suites share: source
// rewriting, the choice of sabotages, the event log that instrumented code
// writes, and a mutation.Suite on top of a language's Runner.
package script

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// Rewriter collects edits of one source file by byte offsets into the original.
// Edits may nest but not cross. Every line keeps its number as long as the new
// text holds no line break.
type Rewriter struct {
	source []byte
	edits  []edit
}

type edit struct {
	start, end    int
	before, after string
	// drop is set when the original text of the range is left out.
	drop bool
}

// NewRewriter starts on source, which it never changes.
func NewRewriter(source []byte) *Rewriter { return &Rewriter{source: source} }

// Wrap puts text around a range. Of two wraps of one range, the earlier is outside.
func (r *Rewriter) Wrap(start, end int, before, after string) {
	r.edits = append(r.edits, edit{start: start, end: end, before: before, after: after})
}

// Insert puts text at an offset, outside any range that starts or ends there.
func (r *Rewriter) Insert(at int, text string) { r.Wrap(at, at, text, "") }

// Replace puts text in the place of a range, followed by the range's line
// breaks. Edits inside the range are lost with it.
func (r *Rewriter) Replace(start, end int, text string) {
	breaks := strings.Repeat("\n", bytes.Count(r.source[start:end], []byte("\n")))
	r.edits = append(r.edits, edit{start: start, end: end, before: text + breaks, drop: true})
}

// Join puts a space in the place of a line break, to make up for an added line.
func (r *Rewriter) Join(start, end int) {
	r.edits = append(r.edits, edit{start: start, end: end, before: " ", drop: true})
}

// Bytes gives the source with all edits made.
func (r *Rewriter) Bytes() []byte {
	edits := slices.Clone(r.edits)
	slices.SortStableFunc(edits, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.start, b.start), falseFirst(a.end > a.start, b.end > b.start),
			cmp.Compare(b.end, a.end), falseFirst(a.drop, b.drop))
	})
	var out bytes.Buffer
	r.render(&out, 0, len(r.source), edits)
	return out.Bytes()
}

// render writes source[from:to] with the sorted edits, all of which start in it.
func (r *Rewriter) render(out *bytes.Buffer, from, to int, edits []edit) {
	for len(edits) > 0 {
		outer, inside := edits[0], 1
		for inside < len(edits) && edits[inside].start < outer.end {
			inside++
		}
		end := min(outer.end, to)
		out.Write(r.source[from:outer.start])
		out.WriteString(outer.before)
		if !outer.drop {
			r.render(out, outer.start, end, edits[1:inside])
		}
		out.WriteString(outer.after)
		from, edits = end, edits[inside:]
	}
	out.Write(r.source[from:to])
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}
