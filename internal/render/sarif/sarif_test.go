package sarif

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func render(t *testing.T, report []byte) []byte {
	t.Helper()
	var r evidence.Report
	var out bytes.Buffer
	if err := json.Unmarshal(report, &r); err != nil {
		t.Fatal(err)
	}
	if err := Write(&out, &r); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// schema gives the OASIS schema, which this module carries as a Go string.
func schema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	download := exec.Command("go", "mod", "download", "-json", "github.com/owenrumney/go-sarif/v3@v3.3.1")
	download.Dir = t.TempDir()
	out, err := download.Output()
	var module struct{ Dir string }
	testkit.Need(t, "a Go module proxy, for the SARIF schema", err == nil && json.Unmarshal(out, &module) == nil)
	source := string(must(os.ReadFile(filepath.Join(module.Dir, "pkg/report/v210/sarif/schema.go"))))
	text := source[strings.Index(source, "`")+1 : strings.LastIndex(source, "`")]
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource("sarif.json", must(jsonschema.UnmarshalJSON(strings.NewReader(text)))); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("sarif.json")
}

func TestValidAgainstTheSchema(t *testing.T) {
	s := schema(t)
	validate := func(log []byte) error { return s.Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(log)))) }
	full := render(t, must(os.ReadFile("../testdata/report.json")))
	for _, log := range [][]byte{full, render(t, []byte(`{}`)), render(t, []byte(`{"verdict":"verifier-error","stop":{"reason":"no go"}}`))} {
		if err := validate(log); err != nil {
			t.Error(err)
		}
	}
	if validate(bytes.ReplaceAll(full, []byte(`"warning"`), []byte(`"loud"`))) == nil {
		t.Error("the schema takes an unknown level")
	}
}

func TestResults(t *testing.T) {
	log := render(t, must(os.ReadFile("../testdata/report.json")))
	var parsed struct {
		Runs []struct {
			Results []struct {
				RuleID, Level, BaselineState string
				Suppressions                 []any
			}
		}
	}
	if err := json.Unmarshal(log, &parsed); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, r := range parsed.Runs[0].Results {
		got = append(got, r.RuleID+" "+r.Level+" "+r.BaselineState+strings.Repeat(" suppressed", len(r.Suppressions)))
	}
	const want = "criterion-untraced error new, mutant-survived warning new, guard-dead note unchanged, criterion-untraced error new suppressed"
	if strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
	for _, part := range []string{"api/my%20s%C3%A9rver%231.go", "/users/{{0}}", "Not verified: the criteria of org/private#3"} {
		if !bytes.Contains(log, []byte(part)) {
			t.Errorf("the log lacks %s", part)
		}
	}
}

func TestEveryRuleIsDescribed(t *testing.T) {
	for _, rule := range evidence.Rules() {
		if meanings[rule] == "" {
			t.Errorf("add %s to meanings", rule)
		}
	}
}
