package main_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestOneCauseForManyFilesIsToldAFewTimesAndInFull(t *testing.T) {
	project := ledger + "-- broken.py --\ndef deep(n):\n    return deep(n - 1) if n else unknown_name\ndeep(3)\n"
	for i := range 30 { // more than are run again one by one
		project += fmt.Sprintf("-- test_%d.py --\nimport unittest, broken, app\nclass T(unittest.TestCase):\n    def test_it(self): app.close()\n", i)
	}
	vague := func(g evidence.Gap) bool { return !strings.Contains(g.Why, "'unknown_name' is not defined") }
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"with no change": func(t *testing.T, r *testkit.Repo) {
			if gaps := r.Report("check", "--all").NotVerified; len(gaps) == 0 || slices.ContainsFunc(gaps, vague) {
				t.Errorf("%+v", gaps)
			}
		},
		"on the base too": func(t *testing.T, r *testkit.Repo) {
			r.Replace("app.py", `return "closed"`, `return "shut"`)
			report := r.Report("check")
			if gaps := report.NotVerified; report.Verdict != evidence.ShallowProof || len(gaps) > 4 || slices.ContainsFunc(gaps, vague) {
				t.Errorf("%s\n%+v", report.Summary(), gaps)
			}
		},
	})
}

func TestAFileThatTheChangeBreaksDoesNotHideBehindOnesThatWereBroken(t *testing.T) {
	const test = "import unittest, app\nclass T(unittest.TestCase):\n    def test_it(self): self.assertEqual(app.handle_request('', []), 403)\n"
	project := `-- app.py --
def is_authorized(token):
    return token == "a"
def handle_request(token, rows):
    if not is_authorized(token):
        return 403
    rows.clear()
    return 200
-- test_guard.py --
` + test + "-- test_last.py --\n" + test
	for i := range 3 {
		project += fmt.Sprintf("-- test_%d.py --\nimport absent\n%s", i, test)
	}
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"it breaks none": func(t *testing.T, r *testkit.Repo) {
			r.Replace("app.py", `"a"`, `"b"`)
			if report := r.Report("check"); report.Verdict != evidence.Verified {
				t.Error(report.Summary())
			}
		},
		"it breaks one more in the same way": func(t *testing.T, r *testkit.Repo) {
			r.Replace("app.py", `"a"`, `"b"`)
			r.Replace("test_last.py", "import unittest", "import absent, unittest")
			if report := r.Report("check"); report.Verdict != evidence.Unverified {
				t.Errorf("%s\n%+v", report.Summary(), report.NotVerified)
			}
		},
	})
}

func TestARedTestIsNotBlamedOnTheChangeWhenTheBaseHadNoTime(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, `-- .github/verify.yml --
tests: {budget: 6s}
-- app.py --
import time
def is_authorized(token):
    time.sleep(600)
    return token == "a"
def handle_request(token, rows):
    if not is_authorized(token):
        return 403
    rows.clear()
-- test_app.py --
import unittest, app
class T(unittest.TestCase):
    def test_it(self): self.assertEqual(app.handle_request("", []), 401)
`)
	r.Replace("app.py", "    time.sleep(600)\n", "")
	r.Report("check").Want(evidence.ShallowProof)
}

func TestARedTestThatTheBaseCannotLoad(t *testing.T) {
	scenarios(t, `-- app.py --
import absent
def is_authorized(token):
    return token == "a"
def handle_request(token, rows):
    if not is_authorized(token):
        return 403
    rows.clear()
-- test_app.py --
import unittest, app
class T(unittest.TestCase):
    def test_refuses(self): self.assertEqual(app.handle_request("", []), 403)
    def test_stale(self): self.assertEqual(app.handle_request("", []), 401)
`, map[string]func(*testing.T, *testkit.Repo){
		"is not known to be the change's doing": func(t *testing.T, r *testkit.Repo) {
			r.Replace("app.py", "import absent\n", "")
			r.Replace("app.py", `"a"`, `"b"`)
			report := r.Report("check").Want(evidence.ShallowProof)
			if !slices.ContainsFunc(report.NotVerified, func(g evidence.Gap) bool { return g.Counts && strings.Contains(g.Why, "absent") }) {
				t.Errorf("%+v", report.NotVerified)
			}
		},
		"is, when the change edits it": func(t *testing.T, r *testkit.Repo) {
			r.Replace("app.py", "import absent\n", "")
			r.Replace("app.py", `"a"`, `"b"`)
			r.Replace("test_app.py", "401", "402")
			r.Report("check").Want(evidence.Unverified, evidence.TestsFailed)
		},
	})
}

const embeddingServer = `-- go.mod --
module example.com/site

go 1.24
-- assets/index.html --
-- site.go --
package site

import (
	"embed"
	"net/http"
	"os"
)

//go:embed assets/*
var assets embed.FS

func isAuthorized(r *http.Request) bool { return r.Header.Get("Token") == "a" }

func Wipe(w http.ResponseWriter, r *http.Request) {
	if !isAuthorized(r) {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	os.Remove("old")
}
-- site_test.go --
package site

import "testing"

func TestStale(t *testing.T) { t.Error("red all along") }
`

func TestAnOldRedGoTestIsNotBlamedOnTheChange(t *testing.T) {
	whyStale := func(t *testing.T, r *testkit.Repo, want string) {
		t.Helper()
		r.Replace("site.go", `"old"`, `"older"`)
		report := r.Report("check")
		told := func(g evidence.Gap) bool {
			return strings.Contains(g.What, "TestStale") && strings.Contains(g.Why, want)
		}
		if report.Verdict == evidence.Unverified || !slices.ContainsFunc(report.NotVerified, told) {
			t.Errorf("%s\n%+v", report.Summary(), report.NotVerified)
		}
	}
	scenarios(t, embeddingServer, map[string]func(*testing.T, *testkit.Repo){
		"that adds a folder to embed": func(t *testing.T, r *testkit.Repo) {
			r.Write("assets/js/utils/api.js", "\n")
			whyStale(t, r, "already red at the base")
		},
		"that mends the base's build": func(t *testing.T, r *testkit.Repo) {
			r.Replace("site.go", "assets/*", "absent/*")
			base := r.Commit()
			r.Git("branch", "-f", "main", base)
			defer r.Git("branch", "-f", "main", base+"^")
			r.Replace("site.go", "absent/*", "assets/*")
			whyStale(t, r, "it is not known whether it does at the base")
		},
	})
}

func TestManyOldRedTestsAreSetAsideAtOnce(t *testing.T) {
	project := `-- app.py --
def is_authorized(token):
    return token == "a"
def total():
    return 1
def handle_request(token, rows):
    if not is_authorized(token):
        return 403
    rows.clear()
    return 200
-- test_app.py --
import unittest, app
class T(unittest.TestCase):
    def test_guard(self): self.assertEqual(app.handle_request("", []), 403)
    def test_total(self): self.assertEqual(app.total(), 1)
`
	for i := range 30 { // more than are run again one by one
		project += fmt.Sprintf("    def test_old_%d(self): self.fail('no database')\n", i)
	}
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"it breaks none": func(t *testing.T, r *testkit.Repo) {
			r.Replace("app.py", `"a"`, `"b"`)
			report := r.Report("check").Want(evidence.Verified)
			if gaps := report.NotVerified; len(gaps) != 3 || !slices.ContainsFunc(gaps, func(g evidence.Gap) bool { return g.What == "28 more tests of test_app.py" }) {
				t.Errorf("%+v", gaps)
			}
		},
		"it breaks one more": func(t *testing.T, r *testkit.Repo) {
			r.Replace("app.py", `"a"`, `"b"`)
			r.Replace("app.py", "return 1", "return 2")
			if report := r.Report("check").Want(evidence.Unverified, evidence.TestsFailed); !strings.Contains(report.Findings[0].Message, "test_total") {
				t.Error(report.Summary())
			}
		},
	})
}

func TestATestThatOftenLosesARace(t *testing.T) {
	t.Parallel()
	// It loses its first three runs on the head, and one on the base.
	for lostOnBase, want := range map[string]evidence.Verdict{"3": evidence.Verified, "None": evidence.ShallowProof} {
		repo := testkit.NewRepo(t, `-- app.py --
KEY = "a"
def is_authorized(token):
    return token == KEY
def handle_request(token, rows):
    if not is_authorized(token):
        return 403
    rows.clear()
-- test_app.py --
import unittest, app
class T(unittest.TestCase):
    def test_guard(self): self.assertEqual(app.handle_request("", []), 403)
    def test_race(self):
        with open(`+strconv.Quote(filepath.Join(t.TempDir(), "runs"))+` + app.KEY, "a") as runs:
            runs.write("x")
            self.assertTrue(runs.tell() != `+lostOnBase+` if app.KEY == "a" else runs.tell() > 3)
`)
		repo.Replace("app.py", `"a"`, `"b"`)
		if summary := repo.Report("check").Want(want).Summary(); !strings.Contains(summary, "passes in others") {
			t.Error(summary)
		}
	}
}

func TestTestsThatSpoilEachOtherOnTheBaseDoNotExcuseAChange(t *testing.T) {
	t.Parallel()
	project := `-- app.py --
seen = []
def is_authorized(token):
    return token == "a"
def total():
    return 1 + len(seen)
def handle_request(token, rows):
    if not is_authorized(token):
        return 403
    rows.clear()
    return 200
-- test_app.py --
import unittest, app
class T(unittest.TestCase):
    def test_a(self):
        app.seen.append(1)
        self.assertEqual(app.handle_request("", []), 403)
`
	for i := range 3 {
		project += fmt.Sprintf("    def test_total_%d(self): self.assertEqual(app.total(), 1)\n", i)
	}
	for _, name := range []string{"b", "z"} {
		project += "    def test_" + name + "(self): self.fail('no database')\n"
	}
	r := testkit.NewRepo(t, project)
	r.Replace("app.py", `"a"`, `"b"`)
	r.Replace("app.py", "return 1 +", "return 2 +")
	if report := r.Report("check"); report.Verdict != evidence.Unverified {
		t.Error(report.Summary())
	}
}

func TestTestsBehindABuildTagAreNamedBesideAnUnprovenSite(t *testing.T) {
	t.Parallel()
	const test = `
package site

import (
	"net/http/httptest"
	"testing"
)

func TestRefuses(t *testing.T) {
	w := httptest.NewRecorder()
	if Wipe(w, httptest.NewRequest("GET", "/", nil)); w.Code != 403 {
		t.Error(w.Code)
	}
}
`
	r := testkit.NewRepo(t, embeddingServer)
	r.Write("site_test.go", "//go:build integration && !plan9\n"+test)
	r.Write("other_test.go", "//go:build plan9\n"+test)
	gaps := r.Report("check", "--all").Want(evidence.ShallowProof, evidence.GuardUnreached).NotVerified
	if len(gaps) != 1 || gaps[0].What != "the tests behind the build tag integration (site_test.go)" || gaps[0].Counts {
		t.Errorf("%+v", gaps)
	}
	r.Write(".github/verify.yml", "tests: {tags: [integration]}\n")
	if report := r.Report("check", "--all"); len(report.NotVerified) > 0 || report.Site("site.isAuthorized", "").Status != evidence.SiteWeak {
		t.Error(report.Summary())
	}
}

func TestCodeThatNeedsABuildTagSaysWhich(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, `-- go.mod --
module example.com/tagged

go 1.22
-- main.go --
package main

func main() { println(engine) }
-- engine.go --
//go:build sqlite

package main

const engine = "sqlite"
`)
	const want = "undefined: engine, which needs the build tag sqlite under tests.tags in the policy"
	if report := r.Report("guards"); len(report.Findings) != 1 || !strings.HasSuffix(report.Findings[0].Message, want) {
		t.Error(report.Summary())
	}
}
