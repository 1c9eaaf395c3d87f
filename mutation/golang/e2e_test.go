package golang_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func newRepo(t *testing.T, archive string) *testkit.Repo {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", archive))
	must(t, err)
	return testkit.NewRepo(t, string(data))
}

// wantSites checks, by file, the status of its one site and who killed its first mutant.
func wantSites(t *testing.T, report *testkit.Report, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for _, guard := range report.Guards {
		for _, site := range guard.Sites {
			got[site.File] += string(site.Status)
			if len(site.Mutants) > 0 {
				got[site.File] += " " + strings.TrimSpace(string(site.Mutants[0].Outcome)+" "+site.Mutants[0].KilledBy)
			}
		}
	}
	for file := range want {
		if got[file] != want[file] {
			t.Errorf("%s: got %q, want %q", file, got[file], want[file])
		}
	}
	if t.Failed() {
		t.Fatal(report.Summary(), report.Stderr)
	}
}

func TestLayoutsOfGoProjects(t *testing.T) {
	t.Parallel()
	repo := newRepo(t, "layouts.txtar")
	for _, file := range []string{"legacy/go.mod", "legacy/door.go", "legacy/door_test.go"} {
		repo.Write(file, strings.ReplaceAll(repo.Read(file), "\n", "\r\n"))
	}
	repo.Write("legacy/door.go", "\ufeff"+repo.Read("legacy/door.go"))
	repo.Env = append(repo.Env, "VERIFY_CACHE_DIR="+filepath.Join(t.TempDir(), "caché dir"))
	repo.Commit()
	want := map[string]string{
		"lib/vault/vault.go":        "proven killed example.com/app/v2/e2e.TestStrangers/nobody",
		"app/cmd/wipe/main.go":      "proven killed example.com/app/v2/e2e.TestBinaryInABareEnvironment",
		"app/tagged/tagged.go":      "proven killed example.com/app/v2/tagged.TestEmbeddedKeys",
		"lib/native/native_door.go": "proven killed example.com/lib/native.TestDoor",
		"legacy/door.go":            "proven killed example.com/legacy.TestDoor",
	}
	if _, err := exec.LookPath("cc"); err != nil {
		delete(want, "lib/native/native_door.go")
	}
	wantSites(t, repo.Report("check", "--all").Want(evidence.Verified), want)
	// A second run finds the first one's binaries, and must come to the same.
	wantSites(t, repo.Report("check", "--all", "--no-cache").Want(evidence.Verified), want)
	if status := repo.Git("status", "--porcelain", "--ignored"); status != "!! app/tagged/ignored.txt" {
		t.Errorf("the checkout has changed:\n%s", status)
	}
}

func TestTestsThatProveNothing(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "a Unix shell", runtime.GOOS != "windows")
	repo, state := newRepo(t, "trouble.txtar"), t.TempDir()
	repo.Write(".github/verify.yml", fmt.Sprintf("tests: {env: {STATE: %q}}\n", state))
	report := repo.Report("check", "--all")
	wantSites(t, report, map[string]string{
		"doors/sound.go":   "proven killed example.com/trouble/doors.TestSound",
		"doors/slow.go":    "proven killed example.com/trouble/doors.TestSlow",
		"doors/hanging.go": "inconclusive timed-out",
		"doors/flaky.go":   "inconclusive",
		"doors/direct.go":  "unreached unreached",
		"doors/source.go":  "unreached unreached",
		"stored/stored.go": "inconclusive",
	})
	if report.Verdict != evidence.ShallowProof {
		t.Errorf("the verdict is %s", report.Verdict)
	}
	if f := report.Finding("presence-only-test"); !strings.Contains(f.Message, "TestSource") {
		t.Errorf("the test that reads source is not named: %s", f.Message)
	}
	for _, words := range []string{"TestAbortsTheBinary", "TestAlreadyRed", "flaky", "no database"} {
		if !slices.ContainsFunc(report.NotVerified, func(g evidence.Gap) bool { return strings.Contains(g.What+g.Why, words) }) {
			t.Errorf("nothing under not_verified says %q\n%s", words, report.Summary())
		}
	}
	// The hanging test's child writes for as long as it lives.
	pulse := func() int { data, err := os.ReadFile(filepath.Join(state, "pulse")); must(t, err); return len(data) }
	before := pulse()
	time.Sleep(500 * time.Millisecond)
	if pulse() != before {
		t.Error("a child of the hanging test is still running")
	}
}

func TestEachSpecOfAGinkgoSuiteIsATestOfItsOwn(t *testing.T) {
	t.Parallel()
	repo := newRepo(t, "ginkgo.txtar")
	download := exec.CommandContext(t.Context(), "go", "list", "-mod=mod", "-test", "-deps", ".")
	download.Dir = repo.Dir
	if output, err := download.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	wantSites(t, repo.Report("check", "--all"), map[string]string{
		"sound.go":  "proven killed example.com/specs.TestSpecs/GET_/sound_(v2)_refuses_a_no_name_[quick]",
		"happy.go":  "weak survived",
		"twins.go":  "weak survived",
		"panics.go": "inconclusive crashed",
	})

	repo.Commit()
	const assertion = "if w := call(Sound, \"\"); w.Code != http.StatusUnauthorized || w.Body.Len() > 0 {"
	repo.Replace("specs_test.go", `"net/http"`, "\"net/http\"\n\t\"os\"\n\t\"strings\"")
	repo.Replace("specs_test.go", assertion, `if text, _ := os.ReadFile("sound.go"); !strings.Contains(string(text), "authenticate(r)") {`)
	repo.Report("check", "--base", "HEAD").Want(evidence.ShallowProof, evidence.GuardUnreached, evidence.PresenceOnlyTest)

	repo.Git("checkout", "-q", ".")
	repo.Replace("happy.go", "user.Name", `user.Name + "!"`)
	failed := repo.Report("check", "--base", "HEAD").Finding(evidence.TestsFailed)
	if line := strings.Split(repo.Read(failed.File), "\n")[failed.Line-1]; !strings.Contains(line, `It("greets"`) {
		t.Errorf("the failure is placed at %q", line)
	}

	repo.Git("checkout", "-q", ".")
	repo.Replace("sound.go", `"sound"`, `"heard"`)
	repo.Replace("specs_test.go", "\tPIt(", `	// verifies: AC-1
	It("hears", func() {
		if call(Sound, "ada").Body.String() != "heard" {
			Fail("deaf")
		}
	})
	PIt(`)
	repo.Write("needs.md", "## Acceptance criteria\n- A member is heard.\n")
	report := repo.Report("check", "--base", "HEAD", "--requirements", "needs.md")
	if report.Verdict != evidence.Verified || len(report.Criteria) != 1 || !strings.Contains(fmt.Sprint(report.Criteria[0]), "/sound_(v2)_hears_[quick]") {
		t.Error(report.Summary(), report.Criteria)
	}
}
