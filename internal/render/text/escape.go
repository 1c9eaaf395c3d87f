package text

import (
	"strings"
	"unicode"
)

// Line makes anyone's text one harmless line: it cannot move the cursor, reorder
// what follows, or pass for a command in a CI log.
func Line(s string) string {
	s = strings.Map(func(r rune) rune {
		switch {
		case r == '\t' || r == '\n' || r == '\r' || r == '\u2028' || r == '\u2029':
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, s)
	s = strings.ReplaceAll(s, "##[", "## [")
	if rest := strings.TrimLeftFunc(s, unicode.IsSpace); strings.HasPrefix(rest, "::") {
		return s[:len(s)-len(rest)] + ": " + rest[1:]
	}
	return s
}

// Block is Line for text of several lines, which it keeps.
func Block(s string) string {
	lines := strings.Split(strings.TrimRight(s, "\r\n"), "\n")
	for i, line := range lines {
		lines[i] = Line(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}
