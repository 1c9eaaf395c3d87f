package main_test

import (
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

const (
	byRole = `	if role := r.Header.Get("Role"); role != "admin" {
		w.WriteHeader(http.StatusForbidden)
		return
	}
`
	desk = `-- go.mod --
module example.com/desk

go 1.24
-- desk.go --
package desk

import "net/http"

var rows = map[string]bool{}

func Wipe(w http.ResponseWriter, r *http.Request) {
` + byRole + `	clear(rows)
}
-- desk_test.go --
package desk

import (
	"net/http/httptest"
	"testing"
)

func TestRefuses(t *testing.T) {
	rows["a"] = true
	Wipe(httptest.NewRecorder(), httptest.NewRequest("POST", "/", nil))
	if len(rows) == 0 {
		t.Error("wiped")
	}
}
`
	forbid = "w.WriteHeader(http.StatusForbidden)\nreturn\n"
)

func TestAGoCaseThatTurnsOnWhoCallsIsProven(t *testing.T) {
	proven := func(guard, check string) func(*testing.T, *testkit.Repo) {
		return func(t *testing.T, _ *testkit.Repo) {
			r := testkit.NewRepo(t, strings.Replace(desk, byRole, check, 1))
			wantProvenOnlyBy(t, r, "desk.Wipe: "+guard, "desk.Wipe", "desk_test.go", "t.Error", "t.Log")
		}
	}
	scenarios(t, desk, map[string]func(*testing.T, *testkit.Repo){
		"a default refuses": proven(`switch on role`, "switch role := r.Header.Get(\"Role\"); role {\ncase \"admin\", \"owner\":\ndefault:\n"+forbid+"}\n"),
		"a case refuses":    proven(`switch on r.Header.Get("Role")`, "switch r.Header.Get(\"Role\") {\ncase \"guest\", \"\":\n"+forbid+"case \"admin\":\nbreak\n}\n"),
		"both refuse":       proven(`switch on r.Header.Get("Role")`, "switch r.Header.Get(\"Role\") {\ncase \"\":\n"+forbid+"case \"admin\":\ndefault:\n"+forbid+"}\n"),
		"a test of the status alone": func(t *testing.T, _ *testkit.Repo) {
			for _, head := range []string{"switch r.Header.Get(\"Role\") {\ncase \"admin\":", "switch {\ncase r.Header.Get(\"Role\") == \"admin\":"} {
				r := testkit.NewRepo(t, strings.Replace(desk, byRole, head+"\ndefault:\n"+forbid+"}\n", 1))
				r.Replace("desk_test.go", "Wipe(httptest.NewRecorder(),", "w := httptest.NewRecorder()\nWipe(w,")
				r.Replace("desk_test.go", "len(rows) == 0", "w.Code != 403")
				r.Report("check", "--all").Want(evidence.ShallowProof, evidence.MutantSurvived)
			}
		},
		"another role gets in": func(t *testing.T, r *testkit.Repo) {
			r.Replace("desk.go", byRole, "switch role := r.Header.Get(\"Role\"); role {\ncase \"guest\", \"admin\":\ndefault:\n"+forbid+"}\n")
			r.Report("check").Want(evidence.NeedsHuman, evidence.GuardRemoved)
		},
		"the same role gets in": func(t *testing.T, r *testkit.Repo) {
			r.Replace("desk.go", byRole, "switch role := r.Header.Get(\"Role\"); role {\ncase \"admin\":\ndefault:\n"+forbid+"}\n")
			r.Report("check").Want(evidence.Verified)
		},
		"a choice of work is no guard": func(t *testing.T, r *testkit.Repo) {
			r.Replace("desk.go", byRole, "switch r.Method {\ncase \"DELETE\":\ndefault:\n"+forbid+"}\n")
			if report := r.Report("guards"); len(report.Guards) > 0 {
				t.Error(report.Summary())
			}
		},
	})
}

func TestACheckThatIsRewrittenAsNoSiteIsListed(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, strings.NewReplacer("role", "kind", "Role", "Kind", `"admin"`, `"crew"`).Replace(desk))
	r.Replace("desk.go", "if kind := r.Header.Get(\"Kind\"); kind != \"crew\" {", "switch kind := r.Header.Get(\"Kind\"); kind {\ncase \"crew\":\ndefault:")
	report := r.Report("check", "--base", "HEAD").Want(evidence.ShallowProof)
	if len(report.NotVerified) != 1 || report.NotVerified[0].What != `whether desk.Wipe: kind != "crew" still guards desk.Wipe` {
		t.Error(report.Summary())
	}
}

func TestAPythonCheckWithNoIfIsProven(t *testing.T) {
	t.Parallel()
	for check, guard := range map[string]string{
		"match role:\n        case \"admin\" | \"owner\":\n            pass\n        case _:\n            raise PermissionError": "switch on role",
		"match role:\n        case \"guest\" | None:\n            raise PermissionError":                                         "switch on role",
		`role == "owner" or abort(403)`: `role == "owner"`,
	} {
		t.Run(guard, func(t *testing.T) {
			r := testkit.NewRepo(t, `-- app.py --
from errors import abort
def handle_wipe(role, rows):
    `+check+`
    rows.clear()
-- errors.py --
def abort(status):
    raise PermissionError(status)
-- test_app.py --
import contextlib, unittest, app
class T(unittest.TestCase):
    def test_refuses(self):
        with self.assertRaises(PermissionError):
            app.handle_wipe("guest", [1])
`)
			wantProvenOnlyBy(t, r, "app.handle_wipe: "+guard, "app.handle_wipe", "test_app.py", "self.assertRaises", "contextlib.suppress")
		})
	}
}

func TestAJavaScriptCaseOrLastRefusalIsProven(t *testing.T) {
	t.Parallel()
	const wipe, deny = "rows.clear(); res.sendStatus(204);", "res.sendStatus(403);"
	for body, guard := range map[string]string{
		`switch (req.role) { case "admin": case "owner": break; default: return ` + deny + ` } ` + wipe:                     "switch on req.role",
		`switch (req.role) { case "guest": return ` + deny + ` case "admin": break; default: return ` + deny + ` } ` + wipe: "switch on req.role",
		`switch (req.role) { case "guest": case "banned": return ` + deny + ` } ` + wipe:                                    "switch on req.role",
		`if (req.role === "admin") { ` + wipe + ` return; } ` + deny:                                                        `req.role === "admin"`,
	} {
		t.Run(body[:45], func(t *testing.T) {
			r := testkit.NewRepo(t, `-- package.json --
{"scripts": {"test": "node --test"}}
-- app.js --
const rows = new Set([1]);
function handleWipe(req, res) { `+body+` }
module.exports = { handleWipe, rows };
-- app.test.js --
const assert = require("node:assert");
const { handleWipe, rows } = require("./app");
require("node:test")("refuses", () => {
  handleWipe({ role: "guest" }, { sendStatus() {} });
  assert.equal(rows.size, 1);
});
`)
			// Every switch has work after it, into which a refusal with no exit would run.
			if site := r.Report("check", "--all").Site("app.handleWipe: "+guard, "app.handleWipe"); strings.HasPrefix(body, "switch") && len(site.Mutants) != 2 {
				t.Error(site.Mutants)
			}
			wantProvenOnlyBy(t, r, "app.handleWipe: "+guard, "app.handleWipe", "app.test.js", "assert.equal", "void ")
		})
	}
}
