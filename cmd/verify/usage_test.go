package main_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestBadInputGetsOneMessage(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, notes)
	r.Write("key.yml", "version: 1\ngaurds: []\n")
	r.Write("name.yml", "guards:\n  - guard: auth.Chekc\n")
	for args, want := range map[string]string{
		"check --base nope":        `unknown revision "nope"`,
		"check --policy key.yml":   `key.yml:2: unknown key "gaurds"; did you mean "guards"?`,
		"check --policy name.yml":  `name.yml:2: "auth.Chekc" is found in neither the base nor the head; did you mean "auth.Check"?`,
		"guards --policy none.yml": "the policy none.yml does not exist",
		"check --format xml":       "it takes text, json, markdown, sarif, html",
		"check --output no/x.json": "its folder does not exist",
		"check nowhere":            "nowhere: no such folder",
		"check " + t.TempDir():     "use --all",
		"chekc":                    "check",
	} {
		out := r.Verify(strings.Fields(args)...)
		if out.Status != 2 || out.Stdout != "" || strings.Count(out.Stderr, want) == 0 {
			t.Errorf("%s: got %+v, want %s", args, out, want)
		}
	}
}

func TestAMissingToolchainIsNoPass(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, notes)
	git, err := exec.LookPath("git")
	path := t.TempDir()
	if err != nil || os.Symlink(git, filepath.Join(path, "git")) != nil {
		t.Fatal("cannot link git", err)
	}
	r.Env = append(r.Env, "PATH="+path)
	if report := r.Report("check", "--all").Want(evidence.VerifierError); report.Status != 3 || !strings.Contains(report.Stderr, "PATH") {
		t.Errorf("got %+v", report.Output)
	}
	if out := r.Verify("doctor"); out.Status != 1 || !strings.Contains(out.Stdout, "install go") {
		t.Errorf("got %+v", out)
	}
}

func TestInitWritesAPolicyThatHolds(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, notes)
	if out := r.Verify("init"); out.Status != 0 || !strings.Contains(r.Read(".github/workflows/verify.yml"), "step: run") {
		t.Fatalf("got %+v", out)
	}
	if out := r.Verify("doctor"); out.Status != 0 || !strings.Contains(out.Stdout, "ok    policy: .github/verify.yml") {
		t.Errorf("got %+v", out)
	}
	report := r.Report("guards")
	if report.Status != 0 || len(report.Findings) > 0 || !report.Guards[0].Declared || len(report.Site("auth.Check", "").Mutants) > 0 {
		t.Errorf("status %d\n%s", report.Status, report.Summary())
	}
	r.Write(".github/verify.yml", "mode: observe\n")
	if r.Verify("init"); r.Read(".github/verify.yml") != "mode: observe\n" {
		t.Error("init overwrote the policy")
	}
}

func TestInitLeavesOutWhatCannotBeDeclared(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, notes+`-- app.py --
def dispatch(call):
    if not call.user.verify_password(call.password):
        raise PermissionError("denied")
    return call.run()
`)
	r.Replace("api/server.go", "!auth.Check(r)", `r.Host != "localhost" && !auth.Check(r)`)
	if out := r.Verify("init"); out.Status != 0 {
		t.Fatalf("got %+v", out)
	}
	if report := r.Report("guards"); len(report.Findings) > 0 || len(report.Guards) != 2 {
		t.Errorf("%s\n%s", report.Summary(), r.Read(".github/verify.yml"))
	}
}

func TestAllNeedsNoRepository(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, notes)
	if err := os.RemoveAll(filepath.Join(r.Dir, ".git")); err != nil {
		t.Fatal(err)
	}
	r.Report("check", "--all").Want(evidence.Verified)
	r.Write(".github/verify.yaml", "tests: {budget: 1ms}\n")
	if report := r.Report("check", "--all").Want(evidence.ShallowProof); !strings.Contains(report.Summary(), "raise tests.budget") {
		t.Error(report.Summary())
	}
}

func TestListingGuardsLeavesTheCheckoutAlone(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, notes)
	r.Report("guards").Site("auth.Check", "")
	if status := r.Git("status", "--porcelain", "--ignored"); status != "" {
		t.Errorf("the checkout was written to:\n%s", status)
	}
}
