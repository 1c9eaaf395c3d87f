package suggest

import (
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/org/verify-action/evidence"
)

// part is one hunk of a repair, or one file that has no hunks, reduced to what
// it takes to know it again. It holds none of the code.
type part struct {
	ID   string `json:"id"`
	Path string `json:"path"`
	// After is the text with the part applied.
	After window `json:"after,omitzero"`
}

// window stands for a run of lines. The zero value is found in no file.
type window struct {
	Lines  int    `json:"lines"`
	Digest string `json:"digest"`
}

// partsOf gives one part for each hunk of the file, or one for the whole of it.
func partsOf(file *gitdiff.File) []part {
	path := pathOf(file)
	if len(file.TextFragments) == 0 {
		return []part{{ID: evidence.Digest(file.String()), Path: path}}
	}
	var parts []part
	for _, hunk := range file.TextFragments {
		// One line of context places the hunk, and leaves room for edits nearby.
		lead, trail := max(int(hunk.LeadingContext)-1, 0), max(int(hunk.TrailingContext)-1, 0)
		before, after := sides(hunk.Lines[min(lead, len(hunk.Lines)-trail) : len(hunk.Lines)-trail])
		p := part{Path: path, After: windowOf(after)}
		p.ID = evidence.Digest(path, windowOf(before).Digest, p.After.Digest)
		parts = append(parts, p)
	}
	return parts
}

func offerID(parts []part) string {
	var ids []string
	for _, p := range parts {
		ids = append(ids, p.ID)
	}
	return evidence.Digest(ids...)
}

// windowOf leaves the space around each line out, so that a formatter's
// indentation or another line ending does not hide an applied part.
func windowOf(lines []string) window {
	if len(lines) == 0 {
		return window{}
	}
	trimmed := make([]string, len(lines))
	for i, line := range lines {
		trimmed[i] = strings.TrimSpace(line)
	}
	return window{Lines: len(lines), Digest: evidence.Digest(trimmed...)}
}

// count gives how often the window occurs in content.
func (w window) count(content []byte) int {
	lines := slices.Collect(strings.Lines(string(content)))
	n := 0
	for i := 0; w.Lines > 0 && i+w.Lines <= len(lines); i++ {
		if windowOf(lines[i:i+w.Lines]) == w {
			n++
		}
	}
	return n
}
