package golang_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/org/verify-action/internal/compare"
	"github.com/org/verify-action/wiring"
)

const specs = `package specs

import "testing"

func RunSpecs(*testing.T)               {}
func Describe(string, ...any) bool      { return true }
func DescribeTable(string, ...any) bool { return true }
func It(string, func())                 {}
func BeforeEach(func())                 {}
func Entry(string, ...any) any          { return nil }

func TestSuite(t *testing.T) { RunSpecs(t) }

var rows = []any{Entry("far", "row")}

func itRefuses(string) { It("refuses", func() { print("shared") }) }

var _ = Describe("door", func() {
	BeforeEach(func() { print("hook") })
	It("opens", func() { print("own") })
	It("shuts", func() {})
	DescribeTable("keys", func(string) {}, Entry("bent", "entry"))
})

var _ = Describe("gate", func() {
	It("swings", func() { print("first") })
	It("swings", func() { print("second") })
})

var _ = DescribeTable("locks", func(string) {}, rows)

var _ = Describe("window", func() {
	for _, name := range []string{"loop"} {
		itRefuses(name)
	}
})
`

func TestAnEditOfAGinkgoSuiteCountsForItsSpecsOrForAll(t *testing.T) {
	t.Parallel()
	tr := unpack(t, "change")
	tr.write("specs/specs.go", "package specs\n")
	suiteOf := func(source string) []wiring.Test {
		tr.write("specs/specs_test.go", source)
		return slices.DeleteFunc(tr.analyze().Tests, func(test wiring.Test) bool { return test.Name != "TestSuite" })
	}
	before := suiteOf(specs)
	for text, want := range map[string]string{
		"own": "opens", "entry": "bent", "hook": "opens shuts bent",
		"first": "all", "second": "all", "row": "all", "shared": "all", "loop": "all",
	} {
		after := suiteOf(strings.Replace(specs, `"`+text+`"`, `"edited"`, 1))[0]
		changed, whole := compare.ChangedSpecs(after, before)
		var got []string
		for _, spec := range changed {
			got = append(got, spec.Name)
		}
		if whole {
			got = []string{"all"}
		}
		if after.Hash == before[0].Hash || strings.Join(got, " ") != want {
			t.Errorf("an edit of %q counts for %v, want %s", text, got, want)
		}
	}
}
