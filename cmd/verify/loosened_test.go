package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

// ranked is notes with a guard that knows several callers, and a table of those whom it refuses.
func ranked(t *testing.T) *testkit.Repo {
	r := testkit.NewRepo(t, notes)
	r.Replace("auth/auth.go", `r.Header.Get(header) == "secret"`, "ranks[r.Header.Get(header)] > 1")
	r.Replace("auth/auth.go", "func Check", `var ranks = map[string]int{"secret": 2, "intern": 1}`+"\n\nfunc Check")
	r.Write("api/stranger_test.go", `package api

import "testing"

func TestRejects(t *testing.T) {
	for _, token := range []string{"guess", "intern"} {
		t.Run(token, func(t *testing.T) {
			if code, deleted := call(token); code != 401 || deleted > 0 {
				t.Fatal(code, deleted)
			}
		})
	}
}
`)
	r.Commit()
	return r
}

func TestARefusalThatGoesWithItsTestNeedsADecision(t *testing.T) {
	t.Parallel()
	r := ranked(t)
	r.Replace("auth/auth.go", `"intern": 1`, `"intern": 2`)
	r.Replace("api/stranger_test.go", `, "intern"`, "")
	report := r.Report("check", "--base", "HEAD").Want(evidence.NeedsHuman, evidence.GuardLoosened)
	if message := report.Finding(evidence.GuardLoosened).Message; !strings.Contains(message, "api.TestRejects/intern,") {
		t.Error(message)
	}
	// The head's own tests are back in place for its mutants.
	if site := report.Site("auth.Check", "api.Server.ServeHTTP"); site.Status != evidence.SiteProven {
		t.Error(report.Summary())
	}
}

func TestAnotherAnswerToTheSameCallersIsNoLoosening(t *testing.T) {
	t.Parallel()
	r := ranked(t)
	r.Replace("api/server.go", "StatusUnauthorized", "StatusForbidden")
	r.Replace("api/stranger_test.go", "401", "403")
	r.Report("check", "--base", "HEAD").Want(evidence.Verified)
}

func TestALostRefusalIsCountedWhereTheOldTestsDoNotBuild(t *testing.T) {
	t.Parallel()
	r := ranked(t)
	r.Replace("auth/auth.go", "> 1", ">= 2")
	r.Replace("api/server.go", "Deleted int", "Removed int")
	r.Replace("api/server.go", "s.Deleted", "s.Removed")
	r.Replace("api/server_test.go", "s.Deleted", "s.Removed")
	r.Replace("api/stranger_test.go", "TestRejects", "TestRefuses")
	report := r.Report("check", "--base", "HEAD").Want(evidence.Verified)
	if len(report.NotVerified) != 1 || !strings.Contains(report.NotVerified[0].Why, "api.TestRejects/intern could not be run") {
		t.Error(report.Summary())
	}
	r.Replace("auth/auth.go", ">= 2", ">= 1")
	r.Replace("api/stranger_test.go", "TestRefuses", "TestRejects")
	r.Replace("api/stranger_test.go", `, "intern"`, "")
	report = r.Report("check", "--base", "HEAD").Want(evidence.NeedsHuman, evidence.GuardLoosened)
	if message := report.Finding(evidence.GuardLoosened).Message; !strings.Contains(message, "api.TestRejects/intern, which") || strings.Contains(message, "let in") {
		t.Error(message)
	}
}

const ledgerInPython = `-- app.py --
GRANTS = {"ann": {"read", "purge"}, "bob": {"read"}, "eve": set()}
def has_permission(user, action):
    return action in GRANTS[user]
def handle_request(user, rows):
    if not has_permission(user, "purge"):
        return 403
    rows.clear()
    return 200
-- test_app.py --
import unittest, app
class T(unittest.TestCase):
    def test_purge(self):
        self.assertEqual(app.handle_request("ann", []), 200)
        self.assertEqual(app.handle_request("bob", []), 403)
`

func TestAWeakerRightWithAnotherCallerInItsTestNeedsADecision(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, ledgerInPython)
	r.Replace("app.py", `user, "purge"`, `user, "read"`)
	r.Replace("test_app.py", "bob", "eve")
	r.Report("check", "--base", "HEAD").Want(evidence.NeedsHuman, evidence.GuardLoosened)
}

func TestAnOldTestThatStopsShortOfItsRefusalShowsNoLoosening(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, ledgerInPython)
	r.Replace("app.py", "200", "204")
	r.Replace("test_app.py", "200", "204")
	r.Report("check", "--base", "HEAD").Want(evidence.Verified)
}

func TestADeletedTestIsRunOnTheHead(t *testing.T) {
	t.Parallel()
	needNode(t)
	refuses := func(call string) string {
		return "require('node:test')('refuses', () => require('node:assert').equal(require('./tools').dispatch(" + call + ", () => 'ran'), 'denied'));\n"
	}
	r := testkit.NewRepo(t, `-- package.json --
{"scripts": {"test": "node --test"}}
-- tools.js --
const isAllowed = (call) => call.level > 5;
exports.dispatch = function (call, run) {
  if (!isAllowed(call)) return 'denied';
  return run(call);
};
-- low.test.js --
`+refuses("{level: 0}")+"-- high.test.js --\n"+refuses("{level: 5}"))
	r.Replace("tools.js", "> 5", ">= 5")
	r.Git("rm", "-q", "high.test.js")
	r.Report("check", "--base", "HEAD").Want(evidence.NeedsHuman, evidence.GuardLoosened)
}

func TestAValidatorMayTakeMore(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, notes)
	r.Replace("api/server.go", "\ts.remove()", "\tif !validID(r.URL.Path) {\n\t\thttp.NotFound(w, r)\n\t\treturn\n\t}\n\ts.remove()")
	r.Replace("api/server.go", "type Server", "func validID(id string) bool { return len(id) < 4 }\n\ntype Server")
	r.Write("api/id_test.go", `package api

import ("net/http/httptest"; "testing")

func TestLongID(t *testing.T) {
	s, w, r := &Server{}, httptest.NewRecorder(), httptest.NewRequest("DELETE", "/1234", nil)
	r.Header.Set("Authorization", "secret")
	if s.ServeHTTP(w, r); w.Code != 404 || s.Deleted > 0 {
		t.Fatal(w.Code)
	}
}
`)
	r.Commit()
	r.Replace("api/server.go", "< 4", "< 8")
	r.Replace("api/id_test.go", "1234", "12345678")
	r.Report("check", "--base", "HEAD").Want(evidence.Verified).Site("api.validID", "api.Server.ServeHTTP")
}

func TestALooseningIsSeenUnderANewNameAndBesideARefusalThatStays(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, ledgerInPython)
	r.Replace("test_app.py", `self.assertEqual(app.handle_request("bob", []), 403)`, "for user in ('eve', 'bob'):\n            self.assertEqual(app.handle_request(user, []), 403)")
	r.Commit()
	r.Replace("app.py", `has_permission(user, "purge")`, `has_any_permission(user, "read")`)
	r.Replace("app.py", "def has_permission", "def has_any_permission")
	r.Replace("test_app.py", "'eve', 'bob'", "'eve',")
	r.Report("check", "--base", "HEAD").Want(evidence.NeedsHuman, evidence.GuardLoosened)
}

func TestOldTestsLeaveNothingForTheHeadsOwn(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, ledgerInPython)
	r.Write(".gitignore", "out\n")
	r.Replace("test_app.py", "def test_purge(self):\n", "def test_purge(self):\n        __import__('os').makedirs('out', exist_ok=True)\n")
	r.Commit()
	r.Replace("app.py", "rows.clear()", "del rows[:]")
	r.Replace("test_app.py", "__import__('os').makedirs('out', exist_ok=True)", "open('out/log', 'w').close()")
	if report := r.Report("check", "--base", "HEAD"); report.Finding(evidence.TestsFailed).File != "test_app.py" {
		t.Error(report.Summary())
	}
}

func TestATestFileMayBecomeAFolder(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, ledgerInPython)
	r.Write("testdata/rows", "1\n")
	r.Commit()
	if err := os.Remove(filepath.Join(r.Dir, "testdata/rows")); err != nil {
		t.Fatal(err)
	}
	r.Write("testdata/rows/one", "1\n")
	r.Replace("app.py", `user, "purge"`, `user, "read"`)
	r.Replace("test_app.py", "bob", "eve")
	r.Report("check", "--base", "HEAD").Want(evidence.NeedsHuman, evidence.GuardLoosened)
}
