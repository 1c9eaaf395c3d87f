package criteria_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func read(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// wantCriteria checks each criterion's standing and a part of its reason, by id.
func wantCriteria(t *testing.T, r *testkit.Report, want map[string][2]string) {
	t.Helper()
	if len(r.Criteria) != len(want) {
		t.Fatalf("got %d criteria, want %d\n%s", len(r.Criteria), len(want), r.Summary())
	}
	for _, c := range r.Criteria {
		if w := want[c.ID]; c.Standing() != w[0] || !strings.Contains(c.Why, w[1]) {
			t.Errorf("%s is %s: %s\nwant %s: %s", c.ID, c.Standing(), c.Why, w[0], w[1])
		}
	}
}

func TestOnlyEvidenceVerifies(t *testing.T) {
	t.Parallel()
	repo := testkit.NewRepo(t, read(t, "testdata/base.txtar"))
	repo.Unpack(read(t, "testdata/change.txtar"))
	policy := filepath.Join(t.TempDir(), "verify.yml")
	if err := os.WriteFile(policy, []byte("tests: {skip: [Nightly], env: {FLIP: '"+policy+".flip'}}"), 0o600); err != nil {
		t.Fatal(err)
	}
	r := repo.Report("check", "--requirements", "requirements.md", "--policy", policy)
	wantCriteria(t, r, map[string][2]string{
		"AC-1":  {"verified", "sabotaged (fees/fees.go:"},
		"AC-2":  {"shallow", "still passes when changed code is sabotaged"},
		"AC-3":  {"shallow", "was skipped"},
		"AC-4":  {"untraced", ""},
		"AC-5":  {"untraced", "probably TestFourthRenewalRefused"},
		"AC-6":  {"verified", "TestTable/a_loan_lasts_two_weeks passes"},
		"AC-7":  {"verified", "TestParts/third passes on the head and fails an assertion when"},
		"AC-8":  {"shallow", "TestParts/empty passes on the base too"},
		"AC-9":  {"failed", "the count is 1"},
		"AC-10": {"shallow", "also claimed for AC-11"},
		"AC-11": {"shallow", "also claimed for AC-10"},
		"AC-12": {"shallow", "executes none of the changed code"},
		"AC-13": {"verified", ""},
		"AC-14": {"shallow", "is flaky"},
		"AC-15": {"verified", "fails an assertion on the base"},
		"AC-16": {"shallow", "executes none of the changed code"},
		"AC-17": {"verified", "TestRows/count"},
		"AC-18": {"verified", "TestRows/flag"},
		"AC-19": {"shallow", "TestNightly"},
		"AC-20": {"shallow", "TestOuter/after_a_fatal_check"},
		"AC-21": {"shallow", "TestOuter/after_a_soft_check"},
		"AC-22": {"verified", "fails an assertion on the base"},
	})
	if r.Verdict != evidence.Unverified || r.Status != 1 || len(r.Criteria[1].Links[0].Missed) == 0 {
		t.Errorf("verdict %s, status %d, links %+v", r.Verdict, r.Status, r.Criteria[1].Links)
	}
	if f := r.Finding(evidence.TagUnresolved); f.File != "loans/loans_test.go" || !strings.Contains(f.Message, "AC-99") {
		t.Errorf("the tag that names nothing gave %+v", f)
	}
	if strings.Contains(r.Summary(), "finding tests-failed") {
		t.Errorf("one failing test gave two findings\n%s", r.Summary())
	}
	reproduces(t, repo, r, "TestLimitHolds passes on the head", 0)
	reproduces(t, repo, r, "TestLimitHolds fails an assertion on the base", 1)
}

// reproduces runs the line that a piece of evidence gives.
func reproduces(t *testing.T, repo *testkit.Repo, r *testkit.Report, claim string, status int) {
	t.Helper()
	for _, e := range r.Evidence {
		if strings.HasPrefix(e.Claim, claim) {
			cmd := repo.Command("sh", "-c", e.Reproduce)
			cmd.Env = append(cmd.Env, "TMPDIR="+t.TempDir())
			if out := testkit.Run(t, cmd); out.Status != status || status != 0 && !strings.Contains(out.Stdout, "--- FAIL") {
				t.Errorf("%s gave %+v", e.Reproduce, out)
			}
			return
		}
	}
	t.Errorf("no evidence says %q", claim)
}

func TestJUnitCommand(t *testing.T) {
	t.Parallel()
	repo := testkit.NewRepo(t, read(t, "testdata/junit.txtar"))
	repo.Unpack(`
-- lib.sh --
due() { echo 14; }
fee() { echo 20; }
extra() { :; }
-- requirements.md --
Requirements:
1. A loan lasts two weeks
2. The fee stays
3. There is an extra
4. Children pay nothing
-- tests/fees.sh --
# verifies: AC-2
test_amount() {
  [ "$(fee)" = 20 ]
}
test_children_pay_nothing() {
  return 77
}
-- tests/loans.sh --
test_amount() {
  # verifies: AC-1
  [ "$(due)" = 14 ]
}
# verifies: AC-3
test_extra() {
  extra
}
`)
	wantCriteria(t, repo.Report("check", "--requirements", "requirements.md"), map[string][2]string{
		"AC-1": {"verified", "fails an assertion on the base"},
		"AC-2": {"shallow", "passes on the base too"},
		"AC-3": {"shallow", "on the base it crashes"},
		"AC-4": {"shallow", "was skipped"},
	})

	repo.Write("run.sh", "echo no runner >&2; exit 3")
	r := repo.Report("check", "--requirements", "requirements.md").Want(evidence.ShallowProof)
	if !strings.Contains(r.Summary(), "wrote no JUnit report") || !strings.Contains(r.Summary(), "no runner") {
		t.Errorf("a broken command gave\n%s", r.Summary())
	}
}

func TestSharedCases(t *testing.T) {
	t.Parallel()
	repo := testkit.NewRepo(t, "")
	cases, _ := filepath.Glob(filepath.Join(testkit.Shared(t, "criteria"), "*.json"))
	if len(cases) == 0 {
		t.Fatal("no cases")
	}
	for _, file := range cases {
		out := repo.Verify("criteria", strings.TrimSuffix(file, "json")+"md", "--format", "json")
		var got, want any
		if json.Unmarshal([]byte(out.Stdout), &got) != nil || json.Unmarshal([]byte(read(t, file)), &want) != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gave %+v", filepath.Base(file), out)
		}
	}
}

func TestBadFilesAreBadUsage(t *testing.T) {
	t.Parallel()
	repo := testkit.NewRepo(t, "-- docs/many.md --\n## AC\n"+strings.Repeat("- It holds\n", 501))
	repo.Write("binary.md", "PK\x03\x04\x00\x00\x01")
	for file, want := range map[string]string{
		"absent.md": "absent.md does not exist", "docs": "docs is a folder",
		"binary.md": "not a text file", "docs/many.md": "the limit is 500",
	} {
		for _, args := range [][]string{{"criteria", file}, {"check", "--requirements", file}} {
			if out := repo.Verify(args...); out.Status != 2 || out.Stdout != "" || !strings.Contains(out.Stderr, want) {
				t.Errorf("verify %v gave %+v", args, out)
			}
		}
	}
}

func TestTagsDoNotDriftAndIdleTestsAreNamed(t *testing.T) {
	t.Parallel()
	repo := testkit.NewRepo(t, "-- go.mod --\nmodule example.com/lift\n\ngo 1.22\n-- lift.go --\npackage lift\n\nfunc Load() int { return 1 }\n")
	const heading, old = "## Acceptance criteria\n", "- The lift takes eight\n- Bells ring\n- Doors open\n"
	repo.Replace("lift.go", "1", "8")
	repo.Write("requirements.md", heading+old)
	repo.Unpack(`
-- lift_test.go --
package lift

import "testing"

// verifies: AC-1
func TestLoad(t *testing.T) {
	if Load() != 8 {
		t.Fail()
	}
}

func TestTable(t *testing.T) {
	t.Skip("no doors")
	for _, name := range []string{"doors " + "open"} {
		t.Run(name, func(*testing.T) {})
	}
}
-- bell_test.go --
//go:build integration

package lift

import "testing"

// verifies: AC-2
func TestChime(t *testing.T) {}
`)
	repo.Commit()
	outside := filepath.Join(t.TempDir(), "issue.md")
	write := func(text string) {
		repo.Write("requirements.md", text)
		if err := os.WriteFile(outside, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write(heading + old)
	repo.Report("check", "--requirements", outside)
	write(heading + "- Ropes hold\n" + old)
	// The last check tells what the tags meant in the one file, and the change's commits in the other.
	for _, file := range []string{outside, outside, "requirements.md"} {
		r := repo.Report("check", "--requirements", file)
		wantCriteria(t, r, map[string][2]string{
			"AC-1": {"untraced", ""},
			"AC-2": {"verified", "TestLoad"},
			"AC-3": {"shallow", "TestChime did not run"},
			"AC-4": {"shallow", "TestTable was skipped"},
		})
		r.Finding(evidence.TagUnresolved)
	}
}
