package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/org/verify-action/internal/testkit"
)

func TestTheManualShowsWhatTheExampleGives(t *testing.T) {
	t.Parallel()
	r := testkit.NewExample(t, "shop")
	const start, end = "$ verify check examples/shop --all\n", "```"
	page := filepath.Join(testkit.Root(), "docs", "getting-started.md")
	text, err := os.ReadFile(page)
	before, rest, found := strings.Cut(string(text), start)
	if err != nil || !found {
		t.Fatalf("%s has no place for the example: %v", page, err)
	}
	_, after, _ := strings.Cut(rest, end)
	testkit.Golden(t, page, before+start+r.Verify("check", "--all").Stdout+end+after)

	schema, err := jsonschema.NewCompiler().Compile(filepath.Join(testkit.Root(), "schemas", "report.json"))
	if err != nil {
		t.Fatal(err)
	}
	report, err := jsonschema.UnmarshalJSON(strings.NewReader(r.Report("check", "--all").Stdout))
	if err == nil {
		err = schema.Validate(report)
	}
	if err != nil {
		t.Error(err)
	}
}
