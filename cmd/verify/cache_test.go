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

func TestAGoDependencyIsReadAgainWhenItChanges(t *testing.T) {
	t.Parallel()
	library := testkit.NewRepo(t, "-- go.mod --\nmodule example.com/lib\n-- lib.go --\npackage lib\nfunc Old() {}\n-- tagged.go --\n//go:build extra\n\npackage lib\nfunc Extra() {}\n")
	r := testkit.NewRepo(t, "-- go.mod --\nmodule example.com/app\ngo 1.24\nrequire example.com/lib v0.0.0\nreplace example.com/lib => "+library.Dir+
		"\n-- main.go --\npackage main\nimport \"example.com/lib\"\nfunc main() { lib.Old() }\n")
	r.Env = append(r.Env, "GOCACHE="+t.TempDir())
	calls := func(name string, want evidence.Verdict) {
		t.Helper()
		r.Write("main.go", "package main\n\nimport \"example.com/lib\"\n\nfunc main() { lib."+name+"() }\n")
		if report := r.Report("check", "--no-cache"); report.Verdict != want {
			t.Fatalf("calling %s gives %s\n%s", name, report.Verdict, report.Summary())
		}
	}
	calls("New", evidence.Unverified)
	library.Write("new.go", "package lib\nfunc New() {}\n")
	calls("New", evidence.NothingToVerify)
	library.Replace("new.go", "New", "Now")
	calls("New", evidence.Unverified)
	r.Env = append(r.Env, "GOFLAGS=-tags=extra")
	calls("Extra", evidence.NothingToVerify)
	testkit.Run(t, r.Command("go", "clean", "-cache"))
	calls("Extra", evidence.NothingToVerify)
}
