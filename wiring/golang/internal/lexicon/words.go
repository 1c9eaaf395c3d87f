// Package lexicon tells what names suggest. A name is only ever a signal: the
// shape of the code decides.
package lexicon

import (
	"slices"
	"strings"
	"unicode"
)

// Words is a name or a phrase, split into lower-case words.
type Words []string

// Split splits at changes of case and at everything but letters.
func Split(name string) Words {
	var words Words
	runes := []rune(strings.ReplaceAll(name, "ireGuard", "ireguard")) // WireGuard is no guard
	start := 0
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

// Set is a set of words.
type Set map[string]bool

// NewSet makes a Set of the words in a text.
func NewSet(text string) Set {
	set := Set{}
	for word := range strings.FieldsSeq(text) {
		set[word] = true
	}
	return set
}

// Has reports whether a word, or two in a row written as one, is in the set.
func (w Words) Has(set Set) bool {
	for i, word := range w {
		if set[word] || i > 0 && set[w[i-1]+word] {
			return true
		}
	}
	return false
}

// Starts reports whether the first word is in the set.
func (w Words) Starts(set Set) bool { return len(w) > 0 && set[w[0]] }

func (w Words) with(other Words) Words { return slices.Concat(w, Words{""}, other) }
