package main_test

import (
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

// fees is a library with one requirement that it does not meet yet.
const fees = `-- go.mod --
module example.com/fees

go 1.22
-- requirements.md --
## Acceptance criteria
- The fee is capped at 100
-- fees.go --
package fees

func Fee(days int) int {
	fee := days * 10
	fee += 5
	return fee
}
-- fees_test.go --
package fees

import "testing"

var days = 1

func TestOneDay(t *testing.T) {
	if Fee(days) != 15 {
		t.Fatal(Fee(days))
	}
}
`

const assertsCap = "if Fee(50) != 100 { t.Fatal() }"

func capFee(r *testkit.Repo) {
	r.Replace("fees.go", "\treturn fee", "\tfee = min(fee, 100)\n\treturn fee")
}

// tagGo writes the test of AC-1, after the given imports and declarations.
func tagGo(r *testkit.Repo, before, body string) {
	r.Write("cap_test.go", "package fees\n\nimport \"testing\"\n"+before+"\n\n// verifies: AC-1\nfunc TestCap(t *testing.T) {\n"+body+"\n}\n")
}

// wantCriterion checks the status of the only criterion, and a part of its reason.
func wantCriterion(t *testing.T, r *testkit.Repo, status evidence.CriterionStatus, why string) *testkit.Report {
	t.Helper()
	report := r.Report("check", "--requirements", "requirements.md")
	if c := report.Criteria[0]; c.Status != status || !strings.Contains(c.Why, why) {
		t.Fatalf("got %s: %s\nwant %s: %s\n%s", c.Status, c.Why, status, why, report.Summary())
	}
	return report
}

func TestTestsThatDependOnEachOther(t *testing.T) {
	scenarios(t, fees, map[string]func(*testing.T, *testkit.Repo){
		"a new test breaks the next": func(t *testing.T, r *testkit.Repo) {
			capFee(r)
			tagGo(r, "", "days = 50\n"+assertsCap)
			report := wantCriterion(t, r, evidence.StatusVerified, "").Want(evidence.Unverified, evidence.TestsFailed)
			if f := report.Finding(evidence.TestsFailed); !strings.Contains(f.Message, "TestOneDay") || strings.Contains(f.Remedy, "-run") {
				t.Errorf("%+v", f)
			}
		},
		"the base has that too": func(t *testing.T, r *testkit.Repo) {
			r.Write("a_test.go", "package fees\n\nimport \"testing\"\n\nfunc TestFirst(*testing.T) { days = 2 }\n")
			base := r.Commit()
			capFee(r)
			tagGo(r, "", assertsCap)
			r.Report("check", "--requirements", "requirements.md", "--base", base).Want(evidence.Verified)
		},
		"the criterion's test passes only alone": func(t *testing.T, r *testkit.Repo) {
			capFee(r)
			tagGo(r, "var long = 50\nfunc TestFirst(*testing.T) { long = 0 }", "if Fee(long) != 100 { t.Fatal() }")
			wantCriterion(t, r, evidence.StatusFailed, "").Want(evidence.Unverified, evidence.CriterionFailed)
		},
		"the criterion's test fails only alone": func(t *testing.T, r *testkit.Repo) {
			capFee(r)
			tagGo(r, "var long int\nfunc TestFirst(*testing.T) { long = 50 }", "if Fee(long) != 100 { t.Fatal() }")
			wantCriterion(t, r, evidence.StatusShallow, "fails alone").Want(evidence.ShallowProof, evidence.CriterionShallow)
		},
		"the criterion's test passes only once": func(t *testing.T, r *testkit.Repo) {
			capFee(r)
			tagGo(r, `import "os"`, `if err := os.Mkdir("out", 0o700); err != nil { t.Fatal(err) }; `+assertsCap)
			wantCriterion(t, r, evidence.StatusShallow, "is flaky").Want(evidence.ShallowProof, evidence.CriterionShallow)
		},
		"TestMain fails after the tests": func(t *testing.T, r *testkit.Repo) {
			capFee(r)
			tagGo(r, "import \"os\"\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(1) }", assertsCap)
			wantCriterion(t, r, evidence.StatusVerified, "").Want(evidence.Unverified, evidence.TestsFailed)
		},
		"in Python": func(t *testing.T, r *testkit.Repo) {
			r.Unpack(`-- fees.py --
def fee(days):
    return min(days * 10, 100)
-- test_fees.py --
import unittest, fees
days = [1]
class T(unittest.TestCase):
    def test_cap(self):  # verifies: AC-1
        days[0] = 50
        self.assertEqual(fees.fee(days[0]), 100)
    def test_one_day(self):
        self.assertEqual(fees.fee(days[0]), 10)
`)
			wantCriterion(t, r, evidence.StatusVerified, "").Want(evidence.Unverified, evidence.TestsFailed)
		},
	})
}
