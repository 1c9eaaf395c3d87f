package golang

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/mutation/golang/internal/gotool"
)

var (
	testName  = regexp.MustCompile(`^(Test|Example|Fuzz)[\pL\pN_]*$`)
	nameStart = regexp.MustCompile(`\.(Test|Example|Fuzz)`)
)

// locate splits a test's id into its package and the name that package testing gives it.
func (s *suite) locate(id string) (pkg gotool.Package, name string, ok bool) {
	for _, at := range nameStart.FindAllStringIndex(id, -1) {
		if pkg, ok := s.layout.Package(id[:at[0]]); ok {
			return pkg, asPrinted(id[at[0]+1:]), true
		}
	}
	return pkg, "", false
}

// asPrinted rewrites a subtest's name as package testing does.
func asPrinted(name string) string {
	var printed strings.Builder
	for _, r := range name {
		switch {
		case unicode.IsSpace(r):
			printed.WriteByte('_')
		case strconv.IsPrint(r):
			printed.WriteRune(r)
		default:
			printed.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return printed.String()
}

// exactly gives the pattern for one test or subtest.
func exactly(name string) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
}

// skipped reports whether the policy leaves out a test, or the test above it.
func (s *suite) skipped(pkg gotool.Package, name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return slices.ContainsFunc(s.skip, func(skip *regexp.Regexp) bool {
		return slices.ContainsFunc([]string{name, top, pkg.Path + "." + name, pkg.Path + "." + top}, skip.MatchString)
	})
}

// skippedSubtests gives the policy's patterns that name subtests, for -test.skip.
func (s *suite) skippedSubtests(pkg gotool.Package) []string {
	var patterns []string
	for _, pattern := range s.plan.Skip {
		if at := nameStart.FindStringIndex(pattern); at != nil {
			if in, err := regexp.MatchString(strings.TrimSuffix(pattern[:at[0]], `\`)+"$", pkg.Path); err == nil && in {
				pattern = pattern[at[0]+1:]
			}
		}
		if strings.Contains(pattern, "/") && !slices.ContainsFunc(strings.Split(pattern, "/"), malformed) {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

func malformed(pattern string) bool {
	_, err := regexp.Compile(pattern)
	return err != nil
}

// command gives the shell line that runs a test, or with no name a package's tests.
func (s *suite) command(pkg gotool.Package, name string) string {
	var words []string
	if pkg.Module.Alone {
		words = []string{"GOWORK=off"}
	}
	words = append(words, "go", "test")
	from := s.plan.Dir
	if module := relative(from, pkg.Module.Dir); module != "." && !strings.HasPrefix(module, "..") {
		words, from = append(words, "-C", module), pkg.Module.Dir
	}
	words = append(append(words, s.tool.BuildFlags()...), "-count=1")
	if name != "" {
		words = append(words, "-run", exactly(name))
	}
	return proc.Quote(append(append(words, strings.TrimSuffix("./"+relative(from, pkg.Dir), "/.")), s.focus(pkg, name)...)...)
}

func relative(from, to string) string {
	if rel, err := filepath.Rel(from, to); err == nil {
		to = rel
	}
	return filepath.ToSlash(to)
}
