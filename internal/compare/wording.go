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

// mentions counts how often the code of a tree's edited files names a function.
func mentions(code *wiring.Map, function string) (n int) {
	for _, edited := range minorsOf(code).Functions {
		n += wordsIn(remark.ReplaceAllString(edited.Source, ""))[lastName(function)]
	}
	return n
}

// timesWritten counts how often a text stands in the functions of a tree's edited files.
func timesWritten(code *wiring.Map, text string) (n int) {
	for _, edited := range minorsOf(code).Functions {
		n += strings.Count(edited.Source, text)
	}
	return n
}

// Rewrites reports whether the change adds or edits a function. It needs the maps' Code.
func (m *Maps) Rewrites(function string) bool {
	return m.based && !slices.Equal(strings.Fields(sourceOf(m.base, function)), strings.Fields(sourceOf(m.head, function)))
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
