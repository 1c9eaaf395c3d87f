package main_test

import (
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

// wiper has one guard, and no tests yet.
const wiper = `-- go.mod --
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
`

func TestOnlyASkippedTestWithCodeLeavesASiteInDoubt(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ project, file, placeholder, code string }{
		{wiper + `-- site_test.go --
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

func TestAnOlderSkippedTestCannotKnowOfANewRoute(t *testing.T) {
	const (
		work  = "\tif !isAuthorized(r) {\n\t\thttp.Error(w, \"no\", 403)\n\t\treturn\n\t}\n\tos.Remove(\"old\")\n}\n"
		route = "\tmux.HandleFunc(\"/wipe\", wipe)\n"
	)
	addRoute := func(r *testkit.Repo) {
		r.Replace("site.go", "\treturn mux\n}\n", route+"\treturn mux\n}\n\nfunc wipe(w http.ResponseWriter, r *http.Request) {\n"+work)
	}
	scenarios(t, `-- go.mod --
module example.com/site
-- site.go --
package site

import (
	"net/http"
	"os"
)

func isAuthorized(r *http.Request) bool { return r.Header.Get("Token") == "a" }

func Routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/tidy", tidy)
	return mux
}

func tidy(w http.ResponseWriter, r *http.Request) {
	os.Remove("stale")
}
-- site_test.go --
package site

import "testing"

func TestRoutes(t *testing.T) { t.Skip("no database"); Routes() }
`, map[string]scenario{
		"the route is new": func(_ *testing.T, r *testkit.Repo) {
			addRoute(r)
			r.Report("check").Want(evidence.ShallowProof, evidence.GuardUnreached)
		},
		"the test changes too": func(_ *testing.T, r *testkit.Repo) {
			addRoute(r)
			r.Replace("site_test.go", "; Routes()", "; Routes().ServeHTTP(nil, nil)")
			r.Report("check").Want(evidence.ShallowProof)
		},
		"the tests' data changes too": func(_ *testing.T, r *testkit.Repo) {
			addRoute(r)
			r.Write("testdata/wipe.txt", "/wipe 403")
			r.Report("check").Want(evidence.ShallowProof)
		},
		"the route is old": func(_ *testing.T, r *testkit.Repo) {
			r.Replace("site.go", "\tos.Remove(\"stale\")\n}\n", work)
			r.Report("check").Want(evidence.ShallowProof)
		},
	})
}

func TestATestThatLacksItsDatabaseLeavesASiteInDoubt(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, wiper+`-- site_test.go --
package site

import (
	"net"
	"testing"
)

func TestWipe(t *testing.T) {
	if _, err := net.Dial("unix", "database.sock"); err != nil {
		t.Fatal(err)
	}
	Wipe("")
}
`)
	if report := r.Report("check", "--all").Want(evidence.ShallowProof); !strings.Contains(report.Summary(), "database.sock") {
		t.Error(report.Summary())
	}
	r.Replace("site_test.go", "t.Fatal(err)", `t.Fatal("wrong total")`)
	r.Report("check", "--all").Want(evidence.ShallowProof, evidence.GuardUnreached)
}
