package spelling

import (
	"strings"
	"unicode"
)

// brands spells as one word the names of products whose parts would mislead.
var brands = strings.NewReplacer("WireGuard", "Wireguard", "wireGuard", "wireguard", "AdGuard", "Adguard")

// Words splits a name or a phrase into lower-case words, at changes of case and at everything but letters.
func Words(name string) []string {
	if name != "" && !strings.ContainsFunc(name, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return []string{name}
	}
	if strings.Contains(name, "Guard") {
		name = brands.Replace(name)
	}
	var words []string
	runes, start := []rune(name), 0
	cut := func(end, next int) {
		if end > start {
			words = append(words, strings.ToLower(string(runes[start:end])))
		}
		start = next
	}
	for i, r := range runes {
		switch {
		case !unicode.IsLetter(r):
			cut(i, i+1)
		case i > 0 && unicode.IsUpper(r) && (unicode.IsLower(runes[i-1]) || i+1 < len(runes) && unicode.IsLower(runes[i+1])):
			cut(i, i)
		}
	}
	cut(len(runes), 0)
	return words
}

// Spaced gives the Words of some code with one space between them, for a pattern to match.
func Spaced(code string) string { return strings.Join(Words(code), " ") }
