package criteria

import (
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	readsFile   = regexp.MustCompile(`(?i)read_?(?:file|text|bytes)|\bopen\(|ParseFile|\bl?stat(?:Sync)?\(|exists(?:Sync)?\(|is_?file\(`)
	readsSource = regexp.MustCompile(`\bgetsource|\w\.__file__`)
	readsNames  = regexp.MustCompile(`\b(?:hasattr|getattr|callable|inspect\.signature|MethodByName)\(|\.__doc__|except\W+ImportError|` +
		`(?i:typeof).*["']function["']|toBeInstanceOf\(Function\)`)
	// asText matches what JavaScript turns into text, which for a function is its source.
	asText = regexp.MustCompile(`([\w$.]+)\.toString\(\)|\bString\(([\w$.]+)\)`)
	// inert matches a comment on a line of its own, or the name of a file that is loaded as code.
	inert = regexp.MustCompile(`(?m)^\s*(?://|#).*|\b(?:import|require|from|mock)\s*\(?\s*["'][^"'\n]*["']`)
)

// readsChange names what a test seems to read of the change in place of running it: a
// file's text, or whether a function exists. Otherwise it gives "".
// Such a test may fail on the base whatever the code does.
func (c *catalog) readsChange(test *declared) string {
	lines := strings.Split(c.source(test.File, 1, math.MaxInt), "\n")
	for _, other := range c.tests {
		if other.File == test.File && other == other.root && other != test.root && other.Line != test.root.Line {
			last := max(0, min(other.EndLine, len(lines)))
			clear(lines[min(max(other.Line-1, 0), last):last])
		}
	}
	code := inert.ReplaceAllString(strings.Join(lines, "\n"), "")
	if readsSource.MatchString(code) || printsFunction(code) {
		return "source text"
	}
	if readsNames.MatchString(inert.ReplaceAllString(c.source(test.File, test.Line, test.EndLine), "")) {
		return "what the code declares"
	}
	if !readsFile.MatchString(code) {
		return ""
	}
	for _, file := range c.differing {
		for _, quote := range []string{`"`, "'", "`"} {
			if name := path.Base(file) + quote; strings.Contains(code, quote+name) || strings.Contains(code, "/"+name) {
				return file
			}
		}
	}
	return ""
}

// printsFunction reports whether code turns something into text that it also calls.
func printsFunction(code string) bool {
	return slices.ContainsFunc(asText.FindAllStringSubmatch(code, -1), func(match []string) bool {
		return regexp.MustCompile(`(?:^|[^\w$.])` + regexp.QuoteMeta(match[1]+match[2]) + `\(`).MatchString(code)
	})
}
