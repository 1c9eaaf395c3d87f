package suggest

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// maxText leaves room in a comment of 65,535 bytes for what is said around the block.
const maxText = 48 << 10

// Suggestion replaces the head's lines First to Last of Path, both included.
type Suggestion struct {
	// ID names the suggestion's content, wherever its lines have moved.
	ID          string
	Path        string
	First, Last int
	// Lines holds the new lines without their endings. They take the ending of the
	// lines that they replace. With none, the lines are deleted.
	Lines []string
}

// Block gives the suggestion as a fenced block, its fence longer than any inside it.
func (s Suggestion) Block() string {
	var body strings.Builder
	for _, line := range s.Lines {
		body.WriteString(line + "\n")
	}
	fence := "```"
	for strings.Contains(body.String(), fence) {
		fence += "`"
	}
	return fence + "suggestion\n" + body.String() + fence
}

// suggestionFor gives the hunk as one suggestion, if it lies within one visible
// span. An insertion, or a change that is ambiguous by itself, takes in a
// neighbouring line.
func suggestionFor(hunk *gitdiff.TextFragment, visible []span) (Suggestion, bool) {
	lead, trail := int(hunk.LeadingContext), int(hunk.TrailingContext)
	for _, skip := range [][2]int{{lead, trail}, {lead - 1, trail}, {lead, trail - 1}} {
		if skip[0] < 0 || skip[1] < 0 {
			continue
		}
		before, after := sides(hunk.Lines[skip[0] : len(hunk.Lines)-skip[1]])
		first := int(hunk.OldPosition) + skip[0]
		last := first + len(before) - 1
		inside := slices.ContainsFunc(visible, func(v span) bool { return v.first <= first && last <= v.last })
		if lines, ok := replacement(before, after); ok && inside {
			return Suggestion{First: first, Last: last, Lines: lines}, true
		}
	}
	return Suggestion{}, false
}

// sides gives the old and the new lines of a stretch of a hunk, with their endings.
func sides(lines []gitdiff.Line) (before, after []string) {
	for _, line := range lines {
		if line.Old() {
			before = append(before, line.Line)
		}
		if line.New() {
			after = append(after, line.Line)
		}
	}
	return before, after
}

// replacement gives after as a suggestion's lines, if a comment can carry it
// exactly. A comment cannot choose line endings, so all must be alike, and a
// missing final newline must stay missing.
func replacement(before, after []string) ([]string, bool) {
	if len(before) == 0 {
		return nil, false
	}
	ending := endingOf(before[0])
	if ending == "" && len(after) > 1 {
		return nil, false // no line here shows which ending the file uses
	}
	open := endingOf(before[len(before)-1]) == ""
	if _, ok := bare(before, ending, open); !ok || open && len(after) == 0 {
		return nil, false
	}
	lines, ok := bare(after, ending, open)
	text := strings.Join(lines, "\n")
	looksLikeDeletion := len(lines) == 1 && text == ""
	return lines, ok && !looksLikeDeletion && len(text) <= maxText &&
		utf8.ValidString(text) && !strings.ContainsAny(text, "\r\x00")
}

// bare strips ending from each line. With open, the last line must have none.
func bare(lines []string, ending string, open bool) ([]string, bool) {
	var stripped []string
	for i, line := range lines {
		if open && i == len(lines)-1 {
			ending = ""
		}
		if endingOf(line) != ending {
			return nil, false
		}
		stripped = append(stripped, strings.TrimSuffix(line, ending))
	}
	return stripped, true
}

func endingOf(line string) string {
	for _, ending := range []string{"\r\n", "\n"} {
		if strings.HasSuffix(line, ending) {
			return ending
		}
	}
	return ""
}
