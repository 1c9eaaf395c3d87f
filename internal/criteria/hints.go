package criteria

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
)

var (
	wordPattern = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+\b|\d+|\p{Lo}{2}`)
	wordEnding  = regexp.MustCompile(`(?:ing|ed|es|al|s|e)$`)
	commonWords = strings.Fields(`test tests the and for with that this when then given must shall should can are not has have its
		from into than any all each was will does only`)
)

// stems gives the telling words of a sentence or an identifier, without their endings.
func stems(text string) map[string]bool {
	set := map[string]bool{}
	for _, word := range wordPattern.FindAllString(text, -1) {
		if word = strings.ToLower(word); len(word) > 2 && !slices.Contains(commonWords, word) {
			set[word[:3]+wordEnding.ReplaceAllString(word[3:], "")] = true
		}
	}
	return set
}

// hint guesses, for each criterion, the test whose name shares the most words with it.
func (t *tracer) hint() {
	t.Hints = map[int]evidence.Hint{}
	names := make([]map[string]bool, len(t.tests))
	for j, test := range t.tests {
		names[j] = stems(test.root.Name + " " + test.Name)
	}
	for i, item := range t.Items {
		words, best := stems(item.Text), 0
		for j, test := range t.tests {
			if score := likeness(words, names[j], test.affected); score > best {
				best, t.Hints[i] = score, evidence.Hint{Test: test.ID, File: test.File, Line: test.Line, Tag: t.tagFor(i)}
			}
		}
	}
}

// likeness scores a test's name. A test of the change needs two shared words, or
// half of its own; any other needs two that are also half of its own.
func likeness(words, name map[string]bool, affected bool) int {
	shared := 0
	for word := range name {
		if words[word] {
			shared++
		}
	}
	several, half := shared >= 2, shared > 0 && 2*shared >= len(name)
	switch {
	case affected && (several || half):
		return 2*shared + 1
	case several && half:
		return 2 * shared
	}
	return 0
}
