package main_test

import (
	"os/exec"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

// scriptFees is the library of fees in Python and in JavaScript.
const scriptFees = `-- requirements.md --
## Acceptance criteria
- The fee is capped at 100
-- package.json --
{"scripts": {"test": "node --test"}}
-- fees.py --
def fee(days):
    total = days * 10
    total += 5
    return total
-- fees.js --
exports.fee = function (days) {
  let total = days * 10;
  total += 5;
  return total;
};
`

func needNode(t *testing.T) {
	t.Helper()
	_, err := exec.LookPath("node")
	testkit.Need(t, "Node.js", err == nil)
}

// tagPython writes the test of AC-1, which asserts a condition.
func tagPython(r *testkit.Repo, condition string) {
	r.Write("test_cap.py", "import inspect, unittest, fees\nclass T(unittest.TestCase):\n    def test_cap(self):  # verifies: AC-1\n        self.assertTrue("+condition+")\n")
}

// tagJavaScript writes the test of AC-1, which asserts a condition.
func tagJavaScript(t *testing.T, r *testkit.Repo, condition string) {
	needNode(t)
	r.Write("cap.test.js", "const { test } = require('node:test');\nconst assert = require('node:assert');\nconst fees = require('./fees.js');\n"+
		"// verifies: AC-1\ntest('cap', () => {\n  assert.ok("+condition+");\n});\n")
}

func TestOnlyTheChangedPartOfAScriptIsSabotaged(t *testing.T) {
	scenarios(t, scriptFees, map[string]func(*testing.T, *testkit.Repo){
		"Python, a test of the old part": func(t *testing.T, r *testkit.Repo) {
			r.Replace("fees.py", "    return", "    total = min(total, 100)\n    return")
			tagPython(r, "fees.fee(1) == 15")
			wantCriterion(t, r, evidence.StatusShallow, "`total = min(total, 100)` is dropped")
		},
		"JavaScript, a test of the old part": func(t *testing.T, r *testkit.Repo) {
			r.Replace("fees.js", "  return", "  total = Math.min(total, 100);\n  return")
			tagJavaScript(t, r, "fees.fee(1) === 15")
			wantCriterion(t, r, evidence.StatusShallow, "is dropped")
		},
		"Python, a new parameter": func(t *testing.T, r *testkit.Repo) {
			r.Replace("fees.py", "(days)", "(days, cap)")
			r.Replace("fees.py", "return total", "return min(total, cap)")
			tagPython(r, "fees.fee(50, 100) == 100")
			wantCriterion(t, r, evidence.StatusVerified, "`return min(total, cap)` is dropped")
		},
		"Python, a new variable": func(t *testing.T, r *testkit.Repo) {
			r.Replace("fees.py", "(days)", "(days, caps)")
			r.Replace("fees.py", "    total += 5\n", "    total += 5\n    cap = caps[0]\n    caps.append(cap)\n")
			tagPython(r, "fees.fee(1, caps := [100]) and caps == [100, 100]")
			wantCriterion(t, r, evidence.StatusVerified, "`cap = caps[0]` is dropped")
		},
		"JavaScript, a rewritten declaration": func(t *testing.T, r *testkit.Repo) {
			r.Replace("fees.js", "days * 10", "Math.min(days * 10, 95)")
			tagJavaScript(t, r, "fees.fee(1) === 15")
			wantCriterion(t, r, evidence.StatusVerified, "fees.js:2")
		},
	})
}

func TestLinesThatTheBaseHasAreNotSabotaged(t *testing.T) {
	scenarios(t, fees, map[string]func(*testing.T, *testkit.Repo){
		"beside a deletion": func(t *testing.T, r *testkit.Repo) {
			r.Replace("fees.go", "\tfee += 5\n", "")
			r.Replace("fees_test.go", "15", "10")
			tagGo(r, "", "if Fee(1) == 0 { t.Fatal() }")
			wantCriterion(t, r, evidence.StatusShallow, "passes on the base too")
			tagGo(r, "", "if Fee(1) != 10 { t.Fatal() }")
			wantCriterion(t, r, evidence.StatusVerified, "fails an assertion on the base")
		},
		"indented anew": func(t *testing.T, r *testkit.Repo) {
			r.Replace("fees.go", "\tfee += 5\n", "\tfor range 1 {\n\t\tfee += 5\n\t}\n")
			tagGo(r, "", "if Fee(1) != 15 { t.Fatal() }")
			wantCriterion(t, r, evidence.StatusShallow, "passes on the base too")
		},
	})
}

func TestAFakeIsNoChangedCode(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, fees)
	r.Write("fake/fake.go", "package fake\n\nfunc Cap(fee int) int { return min(fee, 100) }\n")
	tagGo(r, `import "example.com/fees/fake"`, "if fake.Cap(Fee(50)) != 100 { t.Fatal() }")
	wantCriterion(t, r, evidence.StatusShallow, "executes none of the changed code")

	r.Replace("fees.go", "func Fee", "import \"example.com/fees/fake\"\n\nvar _ = fake.Cap\n\nfunc Fee")
	wantCriterion(t, r, evidence.StatusVerified, "fake/fake.go")
}

func TestAnExampleIsATest(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, fees)
	r.Write("cap.go", "package fees\n\nfunc Cap(fee int) int { return min(fee, 100) }\n")
	r.Write("cap_test.go", "package fees\n\nimport \"fmt\"\n\n// verifies: AC-1\nfunc ExampleCap() {\n\tfmt.Println(Cap(500))\n\t// Output: 100\n}\n")
	wantCriterion(t, r, evidence.StatusVerified, "ExampleCap")
}
