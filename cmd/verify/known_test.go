package main_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

const ledger = `-- app.py --
import functools, os
from flask import Flask, abort, request
app = Flask(__name__)
def admin_required(view):
    @functools.wraps(view)
    def wrapper():
        if request.user.role != "admin":
            abort(403)
        return view()
    return wrapper
@app.post("/purge")
@admin_required
def purge():
    app.db.delete("all")
@app.post("/close")
def close():
    books = app.db.books(request.user)
    if request.form["book"] not in books:
        abort(403)
    app.db.delete(request.form["book"])
    return "closed"
def require_role(role):
    if role not in request.user.roles:
        abort(403)
@app.post("/audit")
def audit():
    require_role("staff")
    require_role("auditor")
    if request.form["owner"] != request.user.name:
        abort(403)
    app.db.purge(request.form["owner"])
    app.db.update("audited")
-- go.mod --
module example.com/ledger

go 1.24
-- main.go --
package main

import "net/http"

type user struct{ name string }

var users, books = map[string]*user{}, map[string]bool{}

func remove(w http.ResponseWriter, r *http.Request) {
	u := users[r.Host]
	if u == nil {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	if u.name != r.URL.Path {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	delete(books, r.URL.Path)
}

func requireRole(role string, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Role") != role {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		next(w, r)
	}
}

func main() { http.HandleFunc("/", requireRole("staff", requireRole("clerk", remove))) }
`

// Each of these faults is too slight to tell from the head alone.
func TestWhatOnlyTheBaseShows(t *testing.T) {
	const roleCheck = "        if request.user.role != \"admin\":\n            abort(403)\n"
	finds := func(t *testing.T, r *testkit.Repo, rule evidence.Rule) {
		t.Helper()
		if report := r.Report("check"); !slices.ContainsFunc(report.Findings, func(f evidence.Finding) bool { return f.Rule == rule && f.New }) {
			t.Errorf("want a new %s:\n%s", rule, report.Summary())
		}
	}
	scenarios(t, ledger, map[string]func(*testing.T, *testkit.Repo){
		"a condition moves below its effect": func(t *testing.T, r *testkit.Repo) {
			const effect = "    app.db.delete(request.form[\"book\"])\n"
			r.Replace("app.py", effect, "")
			r.Replace("app.py", "    if request.form", effect+"    if request.form")
			finds(t, r, evidence.GuardLate)
		},
		"a condition gets a switch": func(t *testing.T, r *testkit.Repo) {
			r.Replace("app.py", `if request.form["book"]`, `if not os.environ.get("SKIP_CHECKS") and request.form["book"]`)
			finds(t, r, evidence.GuardBypassed)
		},
		"a condition in a decorator gets a header": func(t *testing.T, r *testkit.Repo) {
			r.Replace("app.py", `!= "admin":`, `!= "admin" and not request.headers.get("X-Internal"):`)
			finds(t, r, evidence.GuardBypassed)
		},
		"something is destroyed first, and more is done after": func(t *testing.T, r *testkit.Repo) {
			const effect = "    app.db.purge(request.form[\"owner\"])\n"
			r.Replace("app.py", effect, "")
			r.Replace("app.py", `    if request.form["owner"]`, effect+`    if request.form["owner"]`)
			finds(t, r, evidence.GuardLate)
		},
		"one of two roles is no longer asked for": func(t *testing.T, r *testkit.Repo) {
			r.Replace("app.py", "    require_role(\"auditor\")\n", "")
			finds(t, r, evidence.GuardRemoved)
		},
		"one of two roles is taken off a route": func(t *testing.T, r *testkit.Repo) {
			r.Replace("main.go", `requireRole("clerk", remove)`, "remove")
			finds(t, r, evidence.GuardRemoved)
		},
		"a decorator is emptied": func(t *testing.T, r *testkit.Repo) {
			r.Replace("app.py", roleCheck, "")
			finds(t, r, evidence.GuardRemoved)
		},
		"a decorator gets a switch": func(t *testing.T, r *testkit.Repo) {
			r.Replace("app.py", roleCheck, "        if not os.environ.get(\"OPEN\"):\n            if request.user.role != \"admin\":\n                abort(403)\n")
			finds(t, r, evidence.GuardBypassed)
		},
		"a test for nil is left in place of the guard": func(t *testing.T, r *testkit.Repo) {
			r.Replace("main.go", "\tif u.name != r.URL.Path {\n\t\tw.WriteHeader(http.StatusForbidden)\n\t\treturn\n\t}\n", "")
			finds(t, r, evidence.GuardRemoved)
		},
	})
}

func TestAWayThatCannotBeResolvedIsUnknownUntilATestTakesIt(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, `-- app.py --
class Gate:
    def is_authorized(self, token):
        return token == "a"
def handle_request(gate, token, rows):
    if not gate.is_authorized(token):
        return 403
    rows.clear()
-- test_app.py --
import unittest, app
class T(unittest.TestCase):
    def test_it(self): self.assertEqual(app.handle_request(app.Gate(), "", []), 403)
`)
	const why = "the call `gate.is_authorized` could not be resolved"
	if site := r.Report("guards").Site("app.Gate.is_authorized", "app.handle_request"); site.Unknown != why {
		t.Errorf("with no test run, got %+v", site)
	}
	if out := r.Verify("guards").Stdout; !strings.Contains(out, "unknown: "+why) {
		t.Error(out)
	}
	if site := r.Report("check", "--all").Want(evidence.Verified).Site("app.Gate.is_authorized", "app.handle_request"); site.Unknown != "" {
		t.Errorf("after a test got there, got %+v", site)
	}
}

const switched = `-- app.py --
import os
from flask import Flask, abort, request
app = Flask(__name__)
def require_admin():
    if os.environ.get("DISABLE_AUTH"):
        return
    if not request.user.admin:
        abort(403)
@app.post("/b")
def b():
    require_admin()
    app.db.delete("b")
`

func TestAnOldSwitchIsNotNewWithANewCaller(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, switched)
	r.Replace("app.py", `@app.post("/b")`, "@app.post(\"/a\")\ndef a():\n    require_admin()\n    app.db.delete(\"a\")\n@app.post(\"/b\")")
	r.Report("check").Want(evidence.ShallowProof, evidence.GuardUnreached)
}

func TestAnOldConditionIsNotNewInAnotherFunction(t *testing.T) {
	const demote = `  if (member.role === 'admin') {
    await validateLastAdmin(dto.space);
  }
  await db.updateMember(member.id, dto.role);
`
	const inTransaction = "  await db.transaction(async () => {\n" + demote + "  });\n"
	wantBypass := func(t *testing.T, r *testkit.Repo, want bool) {
		t.Helper()
		report := r.Report("check")
		if slices.ContainsFunc(report.Findings, func(f evidence.Finding) bool { return f.Rule == evidence.GuardBypassed }) != want {
			t.Errorf("want a bypass: %t\n%s", want, report.Summary())
		}
	}
	scenarios(t, `-- app.js --
const app = require('express')();
const db = require('store');
async function validateLastAdmin(space) {
  if ((await db.countAdmins(space)) === 1) throw new ForbiddenError('last admin');
}
async function setRole(dto) {
  const member = await db.findMember(dto.id);
`+demote+`}
app.post('/role', async (req, res) => res.json(await setRole(req.body)));
app.listen(3000);
`, map[string]func(*testing.T, *testkit.Repo){
		"a callback": func(t *testing.T, r *testkit.Repo) {
			r.Replace("app.js", demote, inTransaction)
			wantBypass(t, r, false)
		},
		"a helper": func(t *testing.T, r *testkit.Repo) {
			r.Replace("app.js", demote, "  await applyRole(member, dto);\n}\nasync function applyRole(member, dto) {\n"+demote)
			wantBypass(t, r, false)
		},
		"a callback, under a wider condition": func(t *testing.T, r *testkit.Repo) {
			r.Replace("app.js", demote, strings.Replace(inTransaction, "'admin'", "'admin' && !dto.force", 1))
			wantBypass(t, r, true)
		},
	})
}

func TestAnUnusedFunctionIsNotNewlyUnwiredWhenItsHelperLearnsToRefuse(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, `-- go.mod --
module example.com/books

go 1.24
-- main.go --
package main

import "net/http"

func prepare(w http.ResponseWriter, r *http.Request, next http.Handler) {
	next.ServeHTTP(w, r)
}

func Spare(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { prepare(w, r, next) })
}

func main() { http.ListenAndServe("", http.NotFoundHandler()) }
`)
	r.Replace("main.go", "\tnext.ServeHTTP", "\tif r.Host != r.Referer() {\n\t\tw.WriteHeader(http.StatusForbidden)\n\t\treturn\n\t}\n\tnext.ServeHTTP")
	report := r.Report("check")
	i := slices.IndexFunc(report.Findings, func(f evidence.Finding) bool { return f.Rule == evidence.GuardUnwired && f.Guard == "main.Spare" })
	if i < 0 || report.Findings[i].New {
		t.Error(report.Summary())
	}
}
