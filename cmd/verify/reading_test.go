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

func TestLoadingAModuleAndLookingAtItVerifiesNothing(t *testing.T) {
	scenarios(t, scriptFees, map[string]func(*testing.T, *testkit.Repo){
		"Python": func(t *testing.T, r *testkit.Repo) {
			r.Replace("fees.py", "def fee", "CAP = 100\ndef fee")
			tagPython(r, `"CAP" in inspect.getsource(fees)`)
			wantCriterion(t, r, evidence.StatusShallow, "it reads source text")
		},
		"Python, a name": func(t *testing.T, r *testkit.Repo) {
			r.Replace("fees.py", "def fee", "CAP = 100\ndef cap(total):\n    return total\ndef fee")
			tagPython(r, `hasattr(fees, "cap")`)
			wantCriterion(t, r, evidence.StatusShallow, "it reads what the code declares")
		},
		"JavaScript, a name": func(t *testing.T, r *testkit.Repo) {
			r.Replace("fees.js", "exports.fee", "const most = 100;\nexports.cap = (total) => total;\nexports.fee")
			tagJavaScript(t, r, `typeof fees.cap === 'function'`)
			wantCriterion(t, r, evidence.StatusShallow, "it reads what the code declares")
		},
		"JavaScript, a function's text": func(t *testing.T, r *testkit.Repo) {
			r.Replace("fees.js", "  return", "  total = Math.min(total, 100);\n  return")
			tagJavaScript(t, r, `[fees.fee(1)] && /min/.test(fees.fee.toString())`)
			wantCriterion(t, r, evidence.StatusShallow, "it reads source text")
		},
		"JavaScript": func(t *testing.T, r *testkit.Repo) {
			r.Replace("fees.js", "exports.fee", "const cap = 100;\nexports.fee")
			tagJavaScript(t, r, `require('node:fs').readFileSync('fees.js', 'utf8').includes('cap')`)
			wantCriterion(t, r, evidence.StatusShallow, "it reads fees.js")
		},
	})
}
