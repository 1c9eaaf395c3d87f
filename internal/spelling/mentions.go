package spelling

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Mentions reports whether some code holds an expression, other than as part of a longer name.
func Mentions(code, expr string) bool {
	inName := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '$' }
	parts := strings.Split(code, expr)
	for i, rest := range parts[1:] {
		before, _ := utf8.DecodeLastRuneInString(parts[i])
		if after, _ := utf8.DecodeRuneInString(rest); !inName(before) && !inName(after) {
			return true
		}
	}
	return false
}
