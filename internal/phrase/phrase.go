// Package phrase words the small things that many messages hold.
package phrase

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const cutMark = "…"

// Clip cuts text to at most this many characters, the mark of the cut included.
func Clip(text string, most int) string {
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return fmt.Sprintf("%.*s", most-1, text) + cutMark
}

// Brief is Clip for source code or output, which it puts on one line.
func Brief(text string, most int) string {
	return Clip(strings.Join(strings.Fields(text), " "), most)
}

// Ends is Brief for a program's output, which keeps its end too: a traceback names the cause last.
func Ends(text string, most int) string {
	all := []rune(strings.Join(strings.Fields(text), " "))
	if len(all) <= most {
		return string(all)
	}
	return Clip(string(all), most-most/2) + string(all[len(all)-most/2:])
}

// Count gives "1 site" or "2 sites".
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// Position gives "file:line", or as much of that as is known.
func Position(file string, line int) string {
	if file == "" || line == 0 {
		return file
	}
	return fmt.Sprintf("%s:%d", file, line)
}

// Some lists a few items in a sentence, and counts the rest.
func Some(items []string) string {
	const shown = 3
	switch n := len(items); {
	case n > shown+1:
		return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), n-shown)
	case n > 1:
		return strings.Join(items[:n-1], ", ") + " and " + items[n-1]
	}
	return strings.Join(items, "")
}
