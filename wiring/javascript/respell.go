package javascript

import (
	"bytes"
	"regexp"
	"slices"
)

// respellings lists the correct code that the grammar cannot read. In each match the
// first group is overwritten, and padded with spaces.
var respellings = []struct {
	pattern *regexp.Regexp
	with    string
}{
	// A bare "&" in JSX; wherever it is an operator, so is "|".
	{regexp.MustCompile(`[^&](&)[^&=]`), "|"},
	{regexp.MustCompile(`\bexport\s+(type)\s*\*`), ""},
	{regexp.MustCompile(`(?:<|\btypeof)\s*(import\s*\(\s*['"][^'"\n]*['"],?\s*\))`), "T"},
	{regexp.MustCompile(`(import\(['"][^'"\n]*['"]\))(?:\.[A-Z]\w*)+[<\[]`), "T"},
	// A parameter of a function type that is named like a type.
	{regexp.MustCompile(`\((any|string|number|boolean|object|symbol|unknown)[\w\s,\[\]]*\)\s*=>`), "p"},
	// A member that starts like the operator "in" or "instanceof", after one with no semicolon.
	{regexp.MustCompile(`(?m)^\s*(i)n(?:stanceof)?(?:[_$\d]\w*)?\??:`), "n"},
	// A generic call signature after a member with no semicolon.
	{regexp.MustCompile(`(?:[\w\])}'"]|[^=]>|\*/)\s*\n\s*([ \t])<\s*(?:const |//.*\s*)*[A-Z]\w*\s*(?:extends|[,=]|>\s*\()`), ";"},
	{regexp.MustCompile(`[<,]\s*(in out|in|out) [A-Z]\w*\s*(?:[,>=]|extends)`), ""},
	// A variable that is named "as".
	{regexp.MustCompile(`\b(as)(?:\s*[+*/=;,)>\].?:]| [-<] )`), "az"},
	{regexp.MustCompile(`(\x00)`), ""},
	{regexp.MustCompile(`>[\w .,]*(&&)[\w .,]*</`), "||"},
	{regexp.MustCompile("\\.raw`[^`]*?(\\\\)[ux]"), ""},
}

func respell(source []byte) []byte {
	source = slices.Clone(source)
	for _, r := range respellings {
		for _, match := range r.pattern.FindAllSubmatchIndex(source, -1) {
			group := source[match[2]:match[3]]
			for i := copy(group, r.with); i < len(group); i++ {
				if group[i] != '\n' {
					group[i] = ' '
				}
			}
		}
	}
	return source
}

var (
	flowMarks     = regexp.MustCompile(`@flow\b|@noflow\b`)
	templateMarks = regexp.MustCompile(`<%[-=_ ]|\{%-? \w|\{\{[#/>]\w|<\?php`)
)

// otherDialect names what a file holds besides JavaScript, or gives "".
func otherDialect(source []byte) (name string, written bool) {
	switch {
	case flowMarks.Match(source):
		return "Flow types", true
	case templateMarks.Match(source):
		return "a template's tags", true
	case isMinified(source):
		return "minified code", false
	}
	return "", true
}

func isMinified(source []byte) bool {
	const longLine = 300
	return len(source)/(bytes.Count(source, []byte("\n"))+1) > longLine
}
