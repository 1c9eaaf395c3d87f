// Package junit runs a test command that writes JUnit XML, so that criteria
// can be settled in languages that Verify does not analyse.
package junit

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	gojunit "github.com/joshdk/go-junit"

	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/internal/textfile"
	"github.com/org/verify-action/mutation"
)

// maxReport bounds one XML report, in bytes.
const maxReport = 64 << 20

// Case is one test of a report.
type Case struct {
	// Class is the case's classname, or else the names of the suites around it.
	Class, Name string
	// File is the source file, where the report gives one.
	File   string
	Status mutation.Status
	Output string
}

// ID tells the case from one of the same name in another class.
func (c Case) ID() string { return strings.TrimPrefix(c.Class+"::"+c.Name, "::") }

var (
	declaration = regexp.MustCompile(`<\?xml[^>]*>`)
	rootTag     = regexp.MustCompile(`(?s)<testsuites?[\s>/].*</testsuites?\s*>`)
	controls    = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f]`)
	// thrown matches a failure that many runners report like an assertion, but is an uncaught error.
	thrown = regexp.MustCompile(`(?i)\b(?:NoMethodError|NameError|LoadError|TypeError|ReferenceError|AttributeError|ImportError|ModuleNotFoundError|` +
		`SyntaxError|ArgumentError|UndefinedFunctionError|NoSuchMethod\w*|NoClassDefFoundError|ClassNotFoundException|MissingMethodException|` +
		`Null(?:Pointer|Reference)Exception|FileNotFound\w*|command not found|undefined (?:method|function))\b`)
	asserted = regexp.MustCompile(`(?i)assert|expectation`)
)

// Parse reads a report with either root element, which may stand amid other output.
func Parse(data []byte) ([]Case, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		text = strings.ToValidUTF8(string(data), "\ufffd")
	}
	if !strings.Contains(text, "<testsuite") {
		return nil, errors.New("it holds no <testsuite> element")
	}
	text = cmp.Or(rootTag.FindString(text), text)
	// Some runners put cases right under <testsuites>, where the library looks for none.
	text = strings.NewReplacer("<testsuites", "<testsuite", "</testsuites", "</testsuite").Replace(text)
	suites, err := gojunit.Ingest([]byte(controls.ReplaceAllString(declaration.ReplaceAllString(text, ""), "")))
	if err != nil {
		return nil, fmt.Errorf("it is not JUnit XML: %w", err)
	}
	return casesOf(suites, ""), nil
}

func casesOf(suites []gojunit.Suite, outer string) []Case {
	var cases []Case
	for _, suite := range suites {
		path := strings.Trim(outer+"."+suite.Name, ".")
		for _, test := range suite.Tests {
			c := Case{Class: cmp.Or(test.Classname, path), Name: test.Name, File: test.Properties["file"]}
			c.Status, c.Output = ending(test)
			cases = append(cases, c)
		}
		cases = append(cases, casesOf(suite.Suites, path)...)
	}
	return cases
}

func ending(test gojunit.Test) (mutation.Status, string) {
	var failure gojunit.Error
	errors.As(test.Error, &failure)
	var tail proc.Tail
	_, _ = tail.Write([]byte(failure.Body))
	output := strings.TrimSpace(test.Message + "\n" + tail.String())
	first, _, _ := strings.Cut(output, "\n")
	switch state := test.Properties["status"]; {
	case test.Status == gojunit.StatusError,
		test.Status == gojunit.StatusFailed && thrown.MatchString(failure.Type+" "+first) && !asserted.MatchString(failure.Type):
		return mutation.Crashed, output
	case test.Status == gojunit.StatusFailed:
		return mutation.Failed, output
	case test.Status == gojunit.StatusSkipped || state == "notrun" || state == "disabled" || state == "skipped":
		return mutation.Skipped, output
	}
	return mutation.Passed, ""
}
