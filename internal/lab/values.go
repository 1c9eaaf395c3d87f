package lab

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/spelling"
)

var literal = regexp.MustCompile(quoted + `|\b\d+\b`)

// untestedValues gives the texts and numbers that the change writes into its code, and that
// are neither in the base's versions of its files nor in the tests which it edits.
func (b *benches) untestedValues() []string {
	if b.job.Base == nil {
		return nil
	}
	added, known := map[string]bool{}, map[string]bool{}
	code := func(file, text string) string {
		lines, _ := codeLines(file, text)
		return strings.Join(lines, "\n")
	}
	note := func(values map[string]bool, code string) {
		for _, value := range literal.FindAllString(code, -1) {
			values[strings.Trim(value, `"'`)] = true
		}
	}
	var tests strings.Builder
	for _, file := range b.job.Changed {
		if !b.isOfTests(file) && !slices.ContainsFunc(b.studies, func(s *study) bool { return s.language.Owns(file) }) {
			continue
		}
		before, after := b.versions(file)
		if note(known, code(file, before)); b.isOfTests(file) {
			tests.WriteString(code(file, after))
		} else {
			note(added, code(file, after))
		}
	}
	maps.DeleteFunc(added, func(value string, _ bool) bool {
		return value == "" || known[value] || spelling.Mentions(tests.String(), value)
	})
	return slices.Sorted(maps.Keys(added))
}
