package main_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

// reader's only refusing test depends on an input of each kind.
const reader = `-- .gitignore --
/api/local.txt
-- .github/verify.yml --
tests: {pass_env: [NOTES_*]}
-- api/guide.md --
-- api/stranger_test.go --
package api

import (
	"os"
	"testing"
)

func TestRejectsStranger(t *testing.T) {
	inputs := os.Getenv("NOTES_SWITCH") + os.Getenv("SECRET_TOKEN")
	for _, name := range []string{"guide.md", "local.txt", os.Getenv("NOTES_FILE")} {
		data, _ := os.ReadFile(name)
		inputs += string(data)
	}
	if code, deleted := call("guess"); inputs == "" && (code != 401 || deleted > 0) {
		t.Fatal(code, deleted)
	}
}
`

func TestACachedResultLapsesWithWhatItsTestsRead(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, notes+reader)
	outside := filepath.Join(t.TempDir(), "outside.txt")
	r.Env = append(r.Env, "NOTES_FILE="+outside, "SECRET_TOKEN=not for tests")
	editGuard(r)
	ran := func(report *testkit.Report) bool { return strings.Contains(report.Stderr, "running the head's") }
	proven := func(args ...string) bool { return ran(r.Report(append(args, "check")...).Want(evidence.Verified)) }
	if !proven() || proven() {
		t.Error("the first check must run the tests, and the second must not")
	}
	if !ran(r.Report("check", "--no-cache")) {
		t.Error("--no-cache ran no test")
	}
	if r.Write("README.md", "Better notes.\n"); runtime.GOOS == "linux" && proven() {
		t.Error("a document that no test reads made the tests run")
	}

	env := r.Env
	for name, set := range map[string]func(string){
		"document":     func(text string) { r.Write("api/guide.md", text) },
		"ignored file": func(text string) { r.Write("api/local.txt", text) },
		"variable":     func(text string) { r.Env = append(env[:len(env):len(env)], "NOTES_SWITCH="+text) },
		"outside file": func(text string) {
			if err := os.WriteFile(outside, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		},
	} {
		set("off")
		if report := r.Report("check"); report.Verdict != evidence.ShallowProof {
			t.Errorf("the result outlived a change to the %s:\n%s", name, report.Summary())
		}
		set("")
		proven()
	}
}
