// Package lexicon tells what names suggest. A name is only ever a signal: the
// shape of the code decides.
package lexicon

import (
	"slices"
	"strings"

	"github.com/org/verify-action/internal/spelling"
)

// Words is a name or a phrase, split into lower-case words.
type Words []string

// Split splits a name or a phrase.
func Split(name string) Words { return spelling.Words(name) }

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

// Unqualified gives a name without its package and its type.
func Unqualified(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }
