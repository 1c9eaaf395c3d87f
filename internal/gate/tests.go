package gate

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/policy"
)

var runnerSettings = regexp.MustCompile(`(^|/)(pytest\.ini|tox\.ini|\.mocharc[^/]*|(jest|vitest)\.(config|setup)\.\w+)$`)

// IsTest reports whether a file is a test, or has a say in how tests end: their
// data, a runner's settings, the script of the policy's own test command.
func IsTest(tests policy.Tests, file string) bool {
	words := strings.Fields(strings.Join(tests.JUnit.Command, " "))
	script := slices.ContainsFunc(words[:min(2, len(words))], func(word string) bool { return path.Clean(word) == file })
	return tests.Holds(file) || runnerSettings.MatchString(file) || script
}

// dialect recognises the parts of a test file that a repair must not take away or add.
type dialect struct {
	extensions                     []string
	comment, test, assertion, skip *regexp.Regexp
}

// slashComment leaves directives such as //go:build alone.
var slashComment = regexp.MustCompile(`(?m)^\s*//([^g\n].*)?$|^\s*/\*(?s:.*?)\*/`)

var dialects = []dialect{{
	extensions: []string{".go"},
	comment:    slashComment,
	test:       regexp.MustCompile(`(?m)^func (\(.*\) )?(Test|Fuzz|Example)\w*\(`),
	assertion:  regexp.MustCompile(`\.(Error|Errorf|Fatal|Fatalf)\([^)]|\.(Fail|FailNow)\(|\b(assert|require)\.\w+\(`),
	skip:       regexp.MustCompile(`(?m)\.Skip(f|Now)?\(|^//go:build `),
}, {
	extensions: []string{".py"},
	comment:    regexp.MustCompile(`(?m)^\s*#.*$`),
	test:       regexp.MustCompile(`(?m)^\s*(async )?def test`),
	assertion:  regexp.MustCompile(`\bassert\b|\.assert\w+\(|\.fail\(|\braises\(`),
	skip:       regexp.MustCompile(`\b(skip(if|If|Unless|Test)?|SkipTest|xfail|expectedFailure|importorskip|collect_ignore)\b\s*[(=\n]`),
}, {
	extensions: []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"},
	comment:    slashComment,
	test:       regexp.MustCompile(`(^|[^.\w])(it|test)(\.\w+)*\(`),
	assertion:  regexp.MustCompile(`\bexpect\(|\bassert[.(]|\.should\b`),
	skip:       regexp.MustCompile(`\.(skip|skipIf|only|todo|fails|failing)\b|\b[xf](it|describe)\(|\bxtest\(|\b(skip|todo):`),
}}

// makeup counts what a test file is made of.
type makeup struct{ tests, assertions, skips int }

func makeupOf(file, text string) makeup {
	i := slices.IndexFunc(dialects, func(d dialect) bool { return slices.Contains(d.extensions, path.Ext(file)) })
	if i < 0 {
		return makeup{tests: min(len(text), 1)}
	}
	d := dialects[i]
	code := d.comment.ReplaceAllString(text, "")
	count := func(re *regexp.Regexp) int { return len(re.FindAllStringIndex(code, -1)) }
	return makeup{count(d.test), count(d.assertion), count(d.skip)}
}

// checkTestsKept reads the patch for tests that are skipped, or fewer than
// before. Tests and assertions may move between files.
func checkTestsKept(a Action) error {
	var tests, assertions int
	var thinned string
	for _, f := range a.Files {
		if !f.Test {
			continue
		}
		old, now := makeupOf(f.Path, f.Old), makeupOf(f.Path, f.New)
		if f.Old != "" && now.skips > old.skips {
			return unsafe("tests", "the repair skips a test in "+f.Path)
		}
		if f.Hollow {
			old.assertions = min(old.assertions, max(now.assertions, 1))
		}
		if now.tests < old.tests || now.assertions < old.assertions {
			thinned = f.Path
		}
		tests, assertions = tests+now.tests-old.tests, assertions+now.assertions-old.assertions
	}
	switch {
	case tests < 0:
		return unsafe("tests", "the repair deletes a test from "+thinned)
	case assertions < 0:
		return unsafe("tests", "the repair removes an assertion from "+thinned)
	}
	return nil
}

// checkTestsHold catches what reading cannot, such as a changed expectation: it
// has the tests run as they were, on the repaired code. It comes last because it
// executes the patch.
func (c *Chain) checkTestsHold(ctx context.Context, a Action) error {
	if !a.isPatch() || !slices.ContainsFunc(a.Files, func(f File) bool { return f.Test }) {
		return nil
	}
	test, err := c.FailsOldTests(ctx, a)
	if err != nil || test == "" {
		return err
	}
	return unsafe("tests", fmt.Sprintf("the repair weakens %s: as it was written, it fails on the repaired code", test))
}
