package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestOnlyASkippedTestWithCodeLeavesASiteInDoubt(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ project, file, placeholder, code string }{
		{`-- go.mod --
module example.com/site
-- site.go --
package site

import "os"

func isAuthorized(token string) bool { return token == "a" }

func Wipe(token string) {
	if isAuthorized(token) {
		os.Remove("old")
	}
}
-- site_test.go --
package site

import "testing"

func TestLater(t *testing.T) { t.Skip("to do") }
func TestBugs(t *testing.T) {
	t.Run("none yet", func(t *testing.T) { t.Skip("none") })
}
`, "site_test.go", `t.Skip("none")`, `t.Skip("none"); Wipe("")`},
		{`-- app.py --
def is_authorized(token):
    return token == "a"
def handle_request(token, rows):
    if not is_authorized(token):
        return 403
    rows.clear()
-- test_app.py --
import unittest, app
class T(unittest.TestCase):
    @unittest.skip("to do")
    def test_later(self): pass
`, "test_app.py", "pass", `app.handle_request("", [])`},
		{`-- tools.js --
const isAllowed = (call) => call.ok;
exports.dispatch = (call, run) => (isAllowed(call) ? run(call) : 'denied');
-- tools.test.js --
const { it } = require('node:test'), tools = require('./tools');
it.todo('refuses');
it.skip('allows', () => {});
`, "tools.test.js", "{});", "tools.dispatch({}));"},
	} {
		r := testkit.NewRepo(t, c.project)
		r.Report("check", "--all").Want(evidence.ShallowProof, evidence.GuardUnreached)
		r.Replace(c.file, c.placeholder, c.code)
		r.Report("check", "--all").Want(evidence.ShallowProof)
	}
}
