package compare

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/wiring"
)

// wording counts the words and operators of a function, less its own name.
type wording map[string]int

var wordOrOperator = regexp.MustCompile(`[\pL\pN_$]+|[!=<>&|]+`)

func wordingOf(code *wiring.Map, function string) wording {
	counts := wordsIn(sourceOf(code, function))
	delete(counts, lastName(function))
	return counts
}

func wordsIn(text string) wording { return tally(wordOrOperator.FindAllString(text, -1)) }

func tally(words []string) wording {
	counts := wording{}
	for _, word := range words {
		counts[word]++
	}
	return counts
}

func sourceOf(code *wiring.Map, function string) string {
	if program, ok := code.Code.(scope.Program); ok {
		return program.Source(function)
	}
	return ""
}

// Rewrites reports whether the change adds or edits a function. It needs the maps' Code.
func (m *Maps) Rewrites(function string) bool {
	return m.based && !slices.Equal(strings.Fields(sourceOf(m.base, function)), strings.Fields(sourceOf(m.head, function)))
}

// callWords are what it takes to call a helper and test its verdict.
var callWords = strings.Fields(`if not ! = != err nil await this self return`)

// movesWords reports whether a function loses some words, of which a helper has most, and gains none but to call that.
func (m *Maps) movesWords(function, helper string) bool {
	was, is, has := wordsIn(sourceOf(m.base, function)), wordsIn(sourceOf(m.head, function)), wordsIn(sourceOf(m.head, helper))
	for word, n := range is {
		if n > was[word] && connective.MatchString(" "+word+" ") || was[word]+has[word] == 0 && !slices.Contains(callWords, word) {
			return false
		}
	}
	lost, moved := 0, 0
	for word, n := range was {
		if n > is[word] {
			lost, moved = lost+1, moved+min(has[word], 1)
		}
	}
	return lost > 0 && float64(moved) >= leastLikeness*float64(lost)
}

func (w wording) holds(other wording) bool {
	for word, n := range other {
		if w[word] < n {
			return false
		}
	}
	return true
}

// likeness runs from 0, for nothing in common, to 1.
func (w wording) likeness(other wording) float64 {
	shared, all := 0, 0
	for word, n := range w {
		shared, all = shared+min(n, other[word]), all+n
	}
	for _, n := range other {
		all += n
	}
	return float64(2*shared) / float64(max(all, 1))
}
