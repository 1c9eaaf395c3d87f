package main_test

import (
	_ "embed"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

//go:embed testdata/notes.txtar
var notes string

const (
	declared = "-- .github/verify.yml --\nguards:\n  - guard: auth.Check\n    seam: api.Server.ServeHTTP\n"
	refusal  = "\tif !auth.Check(r) {\n\t\thttp.Error(w, \"who are you?\", http.StatusUnauthorized)\n\t\treturn\n\t}\n"
)

// scenarios runs each change on its own against one base. They share a checkout,
// and so Go's build cache.
func scenarios(t *testing.T, base string, changes map[string]func(*testing.T, *testkit.Repo)) {
	t.Parallel()
	repo := testkit.NewRepo(t, base)
	for name, change := range changes {
		t.Run(name, func(t *testing.T) {
			r := repo.In(t)
			r.Git("checkout", "-qfB", "change", "main")
			r.Git("clean", "-qfdx")
			change(t, r)
		})
	}
}

func editGuard(r *testkit.Repo) {
	r.Replace("auth/auth.go", "return r.", `return r.Method != "TRACE" && r.`)
}

func dropGuard(r *testkit.Repo) {
	r.Replace("api/server.go", refusal, "")
	r.Replace("api/server.go", `"example.com/notes/auth"`, "")
	r.Git("rm", "-q", "api/stranger_test.go")
}

func renameGuard(r *testkit.Repo) {
	r.Replace("auth/auth.go", "func Check", "func Fits")
	r.Replace("api/server.go", "auth.Check", "auth.Fits")
}

func TestAChangeOnTopOfAFirstPolicyIsJudgedByIt(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, "-- README.md --\nnotes\n")
	r.Git("checkout", "-qb", "first")
	r.Write(".github/verify.yml", "mode: enforce\n")
	r.Commit()
	r.Write(".github/verify.yml", "mode: observe\n")
	if report := r.Report("check", "--base", "first").Want(evidence.NeedsHuman, evidence.PolicyChanged); report.Status != 1 {
		t.Errorf("the change's own policy applied: status %d", report.Status)
	}
}

func TestChangeToADiscoveredGuard(t *testing.T) {
	scenarios(t, notes, map[string]func(*testing.T, *testkit.Repo){
		"edited guard": func(t *testing.T, r *testkit.Repo) {
			editGuard(r)
			before := r.Git("status", "--porcelain", "--ignored") + r.Git("count-objects")
			report := r.Report("check").Want(evidence.Verified)
			for _, m := range report.Site("auth.Check", "api.Server.ServeHTTP").Mutants {
				if m.KilledBy != "example.com/notes/api.TestRejectsStranger" {
					t.Errorf("got %+v", m)
				}
			}
			if report.Status != 0 || report.Base != r.Git("rev-parse", "main") || len(report.NotVerified) > 0 {
				t.Errorf("status %d, base %s\n%s", report.Status, report.Base, report.Summary())
			}
			if after := r.Git("status", "--porcelain", "--ignored") + r.Git("count-objects"); after != before {
				t.Errorf("the checkout went from %q to %q", before, after)
			}
			if r.Commit(); report.Tree != r.Git("rev-parse", "HEAD^{tree}") {
				t.Errorf("the report is of tree %s", report.Tree)
			}
		},
		"unrelated code and odd files": func(t *testing.T, r *testkit.Repo) {
			r.Replace("words/words.go", "hello", "hi")
			r.Replace("api/server.go", "type Server", "// Server serves.\ntype Server")
			r.Git("mv", "README.md", "läs mig.md")
			r.Write("logo \"1\".bin", "\x00\x01")
			r.Write("native/lib.rs", "fn main() {}\n")
			if err := os.Symlink("nowhere", filepath.Join(r.Dir, "link")); err != nil {
				t.Fatal(err)
			}
			r.Commit()
			r.Git("update-index", "--add", "--cacheinfo", "160000,"+r.Git("rev-parse", "HEAD")+",module")
			r.Write("module/.keep", "")
			report := r.Report("check").Want(evidence.NothingToVerify)
			if len(report.Guards) > 0 || len(report.NotVerified) != 1 || !strings.Contains(report.NotVerified[0].What, "Rust") {
				t.Error(report.Summary())
			}
		},
		"outside the checked folder": func(t *testing.T, r *testkit.Repo) {
			editGuard(r)
			if report := r.Report("check", "words").Want(evidence.NothingToVerify); !strings.Contains(report.Summary(), "../auth/auth.go") {
				t.Error(report.Summary())
			}
			r.Replace("auth/auth.go", `== "secret"`, `!= ""`)
			r.Report("check", "api").Want(evidence.Unverified, evidence.TestsFailed, evidence.MutantSurvived)
		},
		"constant": func(_ *testing.T, r *testkit.Repo) {
			r.Replace("auth/auth.go", `"Authorization"`, `"X-Token"`)
			r.Report("check").Want(evidence.Unverified, evidence.TestsFailed)
		},
		"effect": func(_ *testing.T, r *testkit.Repo) {
			r.Replace("api/server.go", "s.Deleted++", "s.Deleted += 2")
			r.Report("check").Want(evidence.Unverified, evidence.TestsFailed)
		},
		"weakened test": func(t *testing.T, r *testkit.Repo) {
			r.Replace("api/stranger_test.go", " || deleted > 0", "")
			report := r.Report("check").Want(evidence.ShallowProof, evidence.MutantSurvived)
			if f := report.Findings[0]; !strings.Contains(f.Remedy, "TestRejectsStranger") || f.Line != 12 || report.Status != 1 {
				t.Errorf("status %d, %+v", report.Status, f)
			}
			if status := r.Verify("check", "--observe").Status; status != 0 {
				t.Errorf("observing gave status %d", status)
			}
		},
		"deleted tests": func(_ *testing.T, r *testkit.Repo) {
			r.Git("rm", "-q", "api/stranger_test.go", "api/server_test.go")
			r.Report("check").Want(evidence.ShallowProof, evidence.GuardUnreached)
		},
		"removed": func(t *testing.T, r *testkit.Repo) {
			dropGuard(r)
			if report := r.Report("check").Want(evidence.NeedsHuman, evidence.GuardRemoved); len(report.Decisions) != 1 {
				t.Errorf("got %+v", report.Decisions)
			}
		},
		"removed as another comes": func(_ *testing.T, r *testkit.Repo) {
			dropGuard(r)
			r.Replace("api/server.go", "\ts.remove()", "\tif !validPath(r) {\n\t\thttp.Error(w, \"no\", 400)\n\t\treturn\n\t}\n\ts.remove()")
			r.Replace("api/server.go", "type Server", "func validPath(r *http.Request) bool { return len(r.URL.Path) < 9 }\n\ntype Server")
			r.Report("check").Want(evidence.NeedsHuman, evidence.GuardRemoved, evidence.MutantSurvived)
		},
		"tests that cannot start": func(_ *testing.T, r *testkit.Repo) {
			r.Write("api/main_test.go", "package api\n\nfunc init() { panic(\"no\") }\n")
			editGuard(r)
			r.Report("check").Want(evidence.Unverified, evidence.TestsFailed)
		},
		"renamed": func(_ *testing.T, r *testkit.Repo) {
			renameGuard(r)
			r.Report("check").Want(evidence.Verified)
		},
		"extracted": func(_ *testing.T, r *testkit.Repo) {
			r.Replace("api/server.go", "!auth.Check(r)", "!allowed(r)")
			r.Replace("api/server.go", "type Server", "func allowed(r *http.Request) bool { return auth.Check(r) }\n\ntype Server")
			r.Report("check").Want(evidence.Verified)
		},
		"way round": func(t *testing.T, r *testkit.Repo) {
			r.Replace("api/server.go", "!auth.Check(r)", `r.Header.Get("X-Debug") == "" && !auth.Check(r)`)
			if f := r.Report("check").Want(evidence.NeedsHuman, evidence.GuardBypassed).Findings[0]; !strings.Contains(f.Message, "X-Debug") {
				t.Error(f.Message)
			}
		},
		"way round an unproven guard": func(t *testing.T, r *testkit.Repo) {
			r.Replace("api/server.go", "!auth.Check(r)", `r.Header.Get("X-Debug") == "" && !auth.Check(r)`)
			r.Git("rm", "-q", "api/stranger_test.go")
			report := r.Report("check").Want(evidence.NeedsHuman, evidence.GuardBypassed)
			if report.Findings[0].Dismissed = new(evidence.Dismissal); report.Judge() != evidence.ShallowProof {
				t.Errorf("accepting the bypass gives %s", report.Verdict)
			}
		},
		"removed, against its test": func(_ *testing.T, r *testkit.Repo) {
			dropGuard(r)
			r.Git("checkout", "main", "api/stranger_test.go")
			r.Report("check").Want(evidence.Unverified, evidence.GuardRemoved, evidence.TestsFailed)
		},
		"does not compile": func(t *testing.T, r *testkit.Repo) {
			r.Replace("api/server.go", "s.remove()", "s.erase()")
			if f := r.Report("check").Want(evidence.Unverified, evidence.TestsFailed).Findings[0]; f.File != "api/server.go" || !strings.Contains(f.Message, "erase") {
				t.Errorf("got %+v", f)
			}
		},
	})
}

func TestChangeToADeclaredGuard(t *testing.T) {
	scenarios(t, notes+declared, map[string]func(*testing.T, *testkit.Repo){
		"call removed": func(_ *testing.T, r *testkit.Repo) {
			dropGuard(r)
			r.Report("check").Want(evidence.Unverified, evidence.GuardUnwired)
		},
		"deleted": func(_ *testing.T, r *testkit.Repo) {
			dropGuard(r)
			r.Git("rm", "-q", "auth/auth.go")
			r.Report("check").Want(evidence.Unverified, evidence.GuardUnwired)
			r.Write(".github/verify.yml", "mode: observe\n")
			if report := r.Report("check").Want(evidence.NeedsHuman, evidence.GuardRemoved, evidence.PolicyChanged); report.Status != 1 {
				t.Errorf("the change's own policy applied: status %d", report.Status)
			}
		},
		"renamed": func(t *testing.T, r *testkit.Repo) {
			renameGuard(r)
			report := r.Report("check").Want(evidence.Verified)
			if f := report.Finding(evidence.GuardRenamed); !strings.Contains(f.Remedy, "guard: auth.Fits") || report.Site("auth.Fits", "").Status != evidence.SiteProven {
				t.Error(report.Summary())
			}
		},
		"stacked on a weaker policy": func(t *testing.T, r *testkit.Repo) {
			r.Write(".github/verify.yml", "mode: observe\n")
			lower := r.Commit()
			dropGuard(r)
			if report := r.Report("check", "--base", lower).Want(evidence.Unverified, evidence.GuardUnwired); report.Mode != evidence.Enforce {
				t.Errorf("mode %s", report.Mode)
			}
		},
	})
}

func TestOlderGapsDoNotCount(t *testing.T) {
	weak := strings.Replace(notes, " || deleted > 0", "", 1) +
		"-- api/red_test.go --\npackage api\n\nimport \"testing\"\n\nfunc TestRed(t *testing.T) { t.Fail() }\n"
	scenarios(t, weak, map[string]func(*testing.T, *testkit.Repo){
		"seam edited": func(t *testing.T, r *testkit.Repo) {
			r.Replace("api/server.go", "\ts.remove()\n", "\ts.remove()\n\tw.WriteHeader(204)\n")
			report := r.Report("check").Want(evidence.NothingToVerify)
			if report.Finding(evidence.MutantSurvived).New || len(report.NotVerified) != 1 || !strings.Contains(report.NotVerified[0].Why, "already red") {
				t.Error(report.Summary())
			}
		},
		"the base's tests do not build": func(t *testing.T, r *testkit.Repo) {
			r.Replace("api/red_test.go", "t.Fail()", "t.Fial()")
			base := r.Commit()
			r.Replace("api/red_test.go", "t.Fial()", "t.Log()")
			r.Replace("api/server.go", "\ts.remove()\n", "\ts.remove()\n\tw.WriteHeader(204)\n")
			report := r.Report("check", "--base", base).Want(evidence.ShallowProof, evidence.MutantSurvived)
			if f := report.Finding(evidence.MutantSurvived); !f.New || !strings.Contains(f.Message, "could not tell whether this is older") {
				t.Error(report.Summary())
			}
		},
		"seam renamed": func(t *testing.T, r *testkit.Repo) {
			for _, file := range []string{"main.go", "api/server.go", "api/server_test.go"} {
				r.Write(file, strings.NewReplacer("Server)", "Notes)", "Server{", "Notes{", "Server struct", "Notes struct").Replace(r.Read(file)))
			}
			if report := r.Report("check").Want(evidence.NothingToVerify); report.Finding(evidence.MutantSurvived).Seam != "api.Notes.ServeHTTP" {
				t.Error(report.Summary())
			}
		},
		"guard edited, then moved and suppressed": func(t *testing.T, r *testkit.Repo) {
			editGuard(r)
			found := r.Report("check").Want(evidence.ShallowProof, evidence.MutantSurvived).Findings[0]
			if strings.Contains(found.Message, "older") {
				t.Errorf("an edited guard is the change's own: %s", found.Message)
			}
			r.Replace("api/server.go", "type Server", "\n\n\ntype Server")
			r.Write(".github/verify.yml", "suppress: [{finding: \""+found.ID+"\", reason: known}]\n")
			if f := r.Report("check").Want(evidence.NothingToVerify).Findings[0]; f.Line != 15 || f.Dismissed == nil {
				t.Errorf("got %+v", f)
			}
		},
	})
}

func TestATestWeakenedThroughItsData(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, notes+`-- api/testdata/strangers --
guess
-- api/stranger_test.go --
package api

import (
	"os"
	"strings"
	"testing"
)

func TestRejectsStrangers(t *testing.T) {
	tokens, _ := os.ReadFile("testdata/strangers")
	for _, token := range strings.Fields(string(tokens)) {
		if code, deleted := call(token); code != 401 || deleted > 0 {
			t.Fatal(code, deleted)
		}
	}
}
`)
	r.Write("api/testdata/strangers", "")
	r.Report("check").Want(evidence.ShallowProof, evidence.MutantSurvived)
}

func TestASparseCheckout(t *testing.T) {
	repo := testkit.NewRepo(t, notes+"-- art/logo.txt --\nlogo\n-- tools/keys.py --\nKEY = 1\n")
	repo.Write("tools/keys.py", "KEY = 2\n")
	repo.Commit()
	repo.Git("sparse-checkout", "set", "--no-cone", "/*", "!/art/", "!/tools/")
	if report := repo.Report("check").Want(evidence.ShallowProof); !strings.Contains(report.Summary(), "sparse checkout (tools/keys.py)") {
		t.Error(report.Summary())
	}
	repo.Replace("api/server.go", "StatusUnauthorized)\n\t\treturn\n", "StatusUnauthorized)\n")
	if out := repo.Verify("loop"); out.Status == 0 || !strings.Contains(out.Stdout, "sparse checkout (tools/keys.py)") {
		t.Errorf("a repair made the absent code pass:\n%s%s", out.Stdout, out.Stderr)
	}

	repo.Git("checkout", "-qfB", "change", "main")
	blob := repo.Git("rev-parse", "HEAD:art/logo.txt")
	if err := os.Remove(filepath.Join(repo.Dir, ".git", "objects", blob[:2], blob[2:])); err != nil {
		t.Fatal(err)
	}
	repo.Write("art/new.txt", "new\n")
	repo.Replace("api/server.go", "StatusUnauthorized)\n\t\treturn\n", "StatusUnauthorized)\n")
	patch := filepath.Join(t.TempDir(), "patch")
	out := repo.Verify("loop", "--patch", patch)
	if text, _ := os.ReadFile(patch); !strings.Contains(string(text), "+\t\treturn") || strings.Contains(string(text), "logo") {
		t.Errorf("want a repair that leaves the absent files alone:\n%s%s%s", text, out.Stdout, out.Stderr)
	}
}
