package main_test

import (
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

// wantDoubled checks that a test double's refusal proved nothing, and that the report says so.
func wantDoubled(t *testing.T, r *testkit.Repo) {
	t.Helper()
	report := r.Report("check", "--all").Want(evidence.ShallowProof, evidence.MutantSurvived)
	if !strings.Contains(report.Summary(), "a test double refuses") {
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
	wantDoubled(t, r)

	r.Replace("api/stranger_test.go", "return false", "return real(r)")
	r.Report("check", "--all").Want(evidence.Verified)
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
	wantDoubled(t, r)

	r.Replace("test_app.py", "return_value=False", "new=lambda token: False")
	wantDoubled(t, r)

	r.Replace("test_app.py", "new=lambda token: False", "wraps=app.is_authorized")
	r.Report("check", "--all").Want(evidence.Verified)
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
	wantDoubled(t, r)

	r.Replace("tools.test.js", ", () => false", "")
	r.Report("check", "--all").Want(evidence.Verified)
}
