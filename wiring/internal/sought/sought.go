// Package sought tells which guard a test looks for in source text.
package sought

import (
	"slices"
	"strings"
	"unicode"
)

// telling is the length from which a part of a condition is more than a common word.
const telling = 10

// Names reports whether a text holds a guard's own name as a word, or an inline guard's condition or a telling part of it.
func Names(text, guard string) bool {
	if _, condition, inline := strings.Cut(guard, ": "); inline {
		text = strings.TrimSpace(text)
		return strings.Contains(text, condition) || len(text) >= telling && strings.Contains(condition, text)
	}
	if strings.HasPrefix(text, "/") && !strings.ContainsAny(text, " (") {
		return false // it is a route's path
	}
	words := strings.FieldsFunc(strings.ReplaceAll(text, `\b`, " "), func(r rune) bool {
		return r != '_' && r != '$' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	name := guard[strings.LastIndex(guard, ".")+1:]
	// A module's default export has no name of its own, and any text may hold a variable's letter.
	return name != "default" && len(name) > 2 && slices.Contains(words, name)
}
