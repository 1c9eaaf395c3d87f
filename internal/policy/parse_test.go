package policy_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/policy"
)

const full = `version: 1
mode: observe
discover: false
guards:
  - guard: auth.Check
    seam: api.Server.ServeHTTP
    effect: store.Store.Delete
  - {guard: auth.Admin, seam: [api.a, "api.b*"]}
ignore: ["internal/legacy/**"]
rules: {criterion-untraced: warn, mutant-survived: {"**": warn, "api/**": block}}
suppress: [{finding: "abc", reason: "known", until: 2027-06-30}, {finding: 1234e5, reason: "digits"}]
tests: {tags: [db], skip: [Slow], env: {PORT: 80}, pass_env: [DSN], setup: ["make db", [touch, a b]], serial: true, budget: 90s}
`

func parse(t *testing.T, text string) *policy.Policy {
	t.Helper()
	p, err := policy.Parse("verify.yml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestReadsEveryKey(t *testing.T) {
	p := parse(t, full)
	want := policy.Tests{
		Tags: []string{"db"}, Skip: []policy.Pattern{"Slow"}, Env: map[string]string{"PORT": "80"}, PassEnv: []string{"DSN"},
		Setup:  policy.Commands{Argv: [][]string{{"sh", "-c", "make db"}, {"touch", "a b"}}},
		Serial: true, Budget: policy.Duration(90 * time.Second), JUnit: p.Tests.JUnit,
	}
	if !reflect.DeepEqual(p.Tests, want) {
		t.Errorf("tests: got %+v", p.Tests)
	}
	if got := p.Guards[0].Names(); !reflect.DeepEqual(got, []policy.Name{
		{Text: "auth.Check", Line: 5}, {Text: "api.Server.ServeHTTP", Line: 6}, {Text: "store.Store.Delete", Line: 7},
	}) {
		t.Errorf("names: got %v", got)
	}
	if p.Mode != "observe" || p.Discover || len(p.Guards[1].Seam) != 2 || !p.Ignores("internal/legacy/a/b.go") || p.Ignores("internal/a.go") {
		t.Errorf("got %+v", p)
	}
	var sent policy.Policy
	if data, err := json.Marshal(p); err != nil || json.Unmarshal(data, &sent) != nil || !reflect.DeepEqual(&sent, p) {
		t.Errorf("the worker would get %+v (%v)", sent, err)
	}
}

func TestReadsWhatEditorsSave(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(full)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"\ufeff" + full, strings.ReplaceAll(full, "\n", "\r\n"), utf16, full + "---\n"} {
		if got := parse(t, text); !reflect.DeepEqual(got, parse(t, full)) {
			t.Errorf("%.20q reads as %+v", text, got)
		}
	}
	want := policy.Default()
	want.File = "verify.yml"
	for _, text := range []string{"", "\ufeff", "# nothing yet\n", "---\n", "guards:\ntests:\n"} {
		if got := parse(t, text); !reflect.DeepEqual(got, want) {
			t.Errorf("%q reads as %+v", text, got)
		}
	}
}

func TestNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"version: 1\ngaurds: []":                   `verify.yml:2: unknown key "gaurds"; did you mean "guards"?`,
		"guards:\n- guard: a.B\n  seem: a.C":       `verify.yml:3: guards: unknown key "seem"; did you mean "seam"?`,
		"guards:\n- seam: a.C":                     `verify.yml:2: guards: an entry needs "guard"`,
		"\nmode: enforced":                         `verify.yml:2: mode: unknown value "enforced"; did you mean "enforce"?`,
		"rules:\n  guard-ded: warn":                `verify.yml:2: rules: unknown rule "guard-ded"; did you mean "guard-dead"?`,
		"rules: {guard-dead: warning}":             `did you mean "warn"?`,
		"tests:\n  budget: 20":                     `verify.yml:2: tests.budget: "20" is not a time span`,
		"tests: {skip: ['(']}":                     `is not a regular expression`,
		"discover: maybe":                          `discover: expected true or false, found "maybe"`,
		"version: 2":                               `upgrade Verify`,
		"suppress: [{finding: a}]":                 `needs "finding" (the id from a report) and "reason"`,
		"suppress: [{until: 30/06/2027}]":          `write it like 2027-06-30`,
		"mode: observe\nmode: enforce":             `verify.yml:2: not valid YAML: mapping key "mode" already defined`,
		"tests:\n\tserial: true":                   `verify.yml:2: not valid YAML`,
		"mode: enforce\n---\nmode: observe":        `one YAML document`,
		"- a":                                      `expected keys with values, found a list`,
		"ignore: ['[']":                            `not a valid path pattern`,
		"mode: \xff\xfe\xfd!":                      `line 1 is neither UTF-8 nor UTF-16`,
		strings.Repeat("#", policy.MaxSize+1):      `larger than the limit of 256 KiB`,
		"tests: &a {serial: true}\nloop: {<<: *a}": `loop: unknown key "serial"`,
	} {
		if _, err := policy.Parse("verify.yml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestApplyWarnsAndSuppresses(t *testing.T) {
	for day, wantDismissed := range map[string]bool{"2027-06-30": true, "2027-07-01": false} {
		now, _ := time.Parse(time.DateOnly, day)
		r := &evidence.Report{Findings: []evidence.Finding{
			{ID: "abc", Rule: evidence.CriterionUntraced},
			{ID: "1234e5", Rule: evidence.MutantSurvived, File: "lib/a.go"},
			{ID: "other", Rule: evidence.MutantSurvived, File: "api/a.go", Warn: true, Dismissed: &evidence.Dismissal{}},
		}}
		parse(t, full).Apply(r, now.Add(23*time.Hour))
		f := r.Findings
		if !f[0].Warn || !f[1].Warn || f[2].Warn || (f[0].Dismissed != nil) != wantDismissed || f[1].Dismissed == nil || f[2].Dismissed != nil {
			t.Errorf("on %s: got %+v", day, f)
		}
	}
}
