package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestAGoTestThatReadsAChangedFileMustNoticeASabotage(t *testing.T) {
	scenarios(t, fees, map[string]func(*testing.T, *testkit.Repo){
		"source text": func(t *testing.T, r *testkit.Repo) {
			capFee(r)
			tagGo(r, `import ("bytes"; "os")`, `Fee(50); if text, _ := os.ReadFile("fees.go"); !bytes.Contains(text, []byte("min(")) { t.Fatal() }`)
			wantCriterion(t, r, evidence.StatusShallow, "it reads fees.go")
		},
		"data that the base lacks": func(t *testing.T, r *testkit.Repo) {
			const load = `if _, err := os.ReadFile("cases.json"); err != nil { t.Fatal(err) }; `
			capFee(r)
			r.Write("cases.json", "[50]\n")
			tagGo(r, `import "os"`, load+"Fee(50)")
			wantCriterion(t, r, evidence.StatusShallow, "it reads cases.json")
			tagGo(r, `import "os"`, load+assertsCap)
			wantCriterion(t, r, evidence.StatusVerified, "sabotaged")
		},
	})
}

func TestLoadingAModuleAndReadingItsTextVerifiesNothing(t *testing.T) {
	scenarios(t, scriptFees, map[string]func(*testing.T, *testkit.Repo){
		"Python": func(t *testing.T, r *testkit.Repo) {
			r.Replace("fees.py", "def fee", "CAP = 100\ndef fee")
			tagPython(r, `"CAP" in inspect.getsource(fees)`)
			wantCriterion(t, r, evidence.StatusShallow, "it reads source text")
		},
		"JavaScript": func(t *testing.T, r *testkit.Repo) {
			r.Replace("fees.js", "exports.fee", "const cap = 100;\nexports.fee")
			tagJavaScript(t, r, `require('node:fs').readFileSync('fees.js', 'utf8').includes('cap')`)
			wantCriterion(t, r, evidence.StatusShallow, "it reads fees.js")
		},
	})
}
