package main_test

import (
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

// wantDoubled checks that a test double's refusal proves the site and is listed, and that it verifies no edit of the guard.
func wantDoubled(t *testing.T, r *testkit.Repo, file, rule, edited string) {
	t.Helper()
	if report := r.Report("check", "--all").Want(evidence.Verified); !strings.Contains(report.Summary(), "only a test double refuses") {
		t.Error(report.Summary())
	}
	r.Git("add", "-A")
	r.Git("commit", "-qm", "double", "--allow-empty")
	r.Replace(file, rule, edited)
	r.Report("check", "--base", "HEAD").Want(evidence.ShallowProof)
	r.Replace(file, edited, rule)
}

// wantOwn checks that the guard's own refusal leaves nothing to list.
func wantOwn(t *testing.T, r *testkit.Repo) {
	t.Helper()
	if report := r.Report("check", "--all").Want(evidence.Verified); strings.Contains(report.Summary(), "test double") {
		t.Error(report.Summary())
	}
}

func TestAGoFakeDoesNotProveTheGuard(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, notes)
	r.Replace("api/server.go", "!auth.Check(r)", "!check(r)")
	r.Replace("api/server.go", "type Server", "var check = auth.Check\n\ntype Server")
	r.Replace("api/stranger_test.go", `import "testing"`, `import ("net/http"; "testing")`)
	r.Replace("api/stranger_test.go", "\tif code", "\treal := check\n\tdefer func() { check = real }()\n\tcheck = func(r *http.Request) bool { return false }\n\tif code")
	wantDoubled(t, r, "auth/auth.go", "return r.", `return r.Method == "GET" || r.`)

	r.Replace("api/stranger_test.go", "return false", "return real(r)")
	wantOwn(t, r)
}

func TestAPythonMockDoesNotProveTheGuard(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, `-- app.py --
def is_authorized(token):
    return token == "a"
def handle_request(token, rows):
    if not is_authorized(token):
        return 403
    rows.clear()
-- test_app.py --
import unittest, app
from unittest import mock
class T(unittest.TestCase):
    def test_refuses(self):
        with mock.patch("app.is_authorized", return_value=False):
            self.assertEqual(app.handle_request("", []), 403)
`)
	wantDoubled(t, r, "app.py", `token == "a"`, `token != "b"`)

	r.Replace("test_app.py", "return_value=False", "new=lambda token: False")
	wantDoubled(t, r, "app.py", `token == "a"`, `token != "b"`)

	r.Replace("test_app.py", "new=lambda token: False", "wraps=app.is_authorized")
	wantOwn(t, r)
}

func TestAJavaScriptMockDoesNotProveTheGuard(t *testing.T) {
	t.Parallel()
	needNode(t)
	r := testkit.NewRepo(t, `-- package.json --
{"scripts": {"test": "node --test"}}
-- auth.js --
exports.isAllowed = (call) => call.user === 'admin';
-- tools.js --
const auth = require('./auth');
exports.dispatch = function (call, run) {
  if (!auth.isAllowed(call)) return 'denied';
  return run(call);
};
-- tools.test.js --
require('node:test')('refuses', (t) => {
  t.mock.method(require('./auth'), 'isAllowed', () => false);
  require('node:assert').equal(require('./tools').dispatch({}, () => 'ran'), 'denied');
});
`)
	wantDoubled(t, r, "auth.js", "=== 'admin'", "!== 'guest'")

	r.Replace("tools.js", "auth.isAllowed(call)", "[call].every((each) => auth.isAllowed(each))")
	wantDoubled(t, r, "auth.js", "=== 'admin'", "!== 'guest'")

	r.Replace("tools.test.js", ", () => false", "")
	wantOwn(t, r)
}
