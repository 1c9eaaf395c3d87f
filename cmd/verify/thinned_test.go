package main_test

import (
	"slices"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

const (
	goCheck   = "\t\tif !isAuthorized(r) {\n\t\t\tw.WriteHeader(http.StatusForbidden)\n\t\t\treturn\n\t\t}\n"
	goSave    = "\t\tsaveBook(r.URL.Path)\n"
	goDrop    = "\t\tdeleteBook(r.URL.Path)\n"
	tsCheck   = "      requireAdmin(req);\n"
	burnCheck = "\tif !isAuthorized(r) { // burn\n\t\treturn false\n\t}\n"
	pyCheck   = "        if not is_authorized(request):\n            abort(403)\n"
	pySave    = "        save_book(request.path)\n"
	pyDrop    = "        app.db.delete(request.path)\n"

	branches = `-- go.mod --
module example.com/books

go 1.24
-- main.go --
package main

import (
	"net/http"
	"strings"
)

var books = map[string]bool{}

func isAuthorized(r *http.Request) bool { return r.Header.Get("Token") == "secret" }
func saveBook(name string)              { books[name] = true }
func deleteBook(name string)            { delete(books, name) }

func serve(w http.ResponseWriter, r *http.Request) {
	switch r.Method {
	case http.MethodPut:
` + goCheck + goSave + `	case http.MethodDelete:
` + goCheck + goDrop + `	}
}

func lend(r *http.Request) bool {
	if !isAuthorized(r) { // lend
		return false
	}
	saveBook(r.Host)
	return true
}

func burn(r *http.Request) bool {
` + burnCheck + `	deleteBook(r.Host)
	return true
}

func desk(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodPut && !lend(r) || r.Method == http.MethodDelete && !burn(r) {
		w.WriteHeader(http.StatusConflict)
	}
}

func twice(w http.ResponseWriter, r *http.Request) {
` + goCheck + `	name := strings.ToLower(r.Host) // between
` + goCheck + `	deleteBook(name)
}

func main() {
	http.HandleFunc("/", serve)
	http.HandleFunc("/desk", desk)
	http.HandleFunc("/twice", twice)
}
-- app.py --
from flask import Flask, abort, request
app = Flask(__name__)
def is_authorized(request):
    return request.headers.get("Token") == "secret"
def save_book(name):
    app.db.insert(name)
@app.route("/books", methods=["PUT", "DELETE"])
def books():
    if request.method == "PUT":
` + pyCheck + pySave + `    if request.method == "DELETE":
` + pyCheck + pyDrop + `    return "done"
-- server.ts --
import express from 'express';
const app = express();
function requireAdmin(req) { if (!req.admin) throw new Error('forbidden'); }
app.all('/books', async (req, res) => {
  switch (req.method) {
    case 'PUT':
` + tsCheck + `      return res.json(await db.insert(req.body));
    case 'DELETE':
` + tsCheck + `      return res.json(await db.remove(req.body));
  }
});
app.listen(80);
`
)

// afterEdits replaces pairs of texts, and wants one guard-removed if lost, else no static finding.
func afterEdits(file string, lost bool, edits ...string) func(*testing.T, *testkit.Repo) {
	return func(t *testing.T, r *testkit.Repo) {
		for edit := range slices.Chunk(edits, 2) {
			r.Replace(file, edit[0], edit[1])
		}
		report := r.Report("check")
		static := slices.DeleteFunc(slices.Clone(report.Findings), func(f evidence.Finding) bool { return f.Rule == evidence.GuardUnreached })
		if lost != (len(static) > 0) || lost && (len(static) > 1 || static[0].Rule != evidence.GuardRemoved || !static[0].New) {
			t.Error(report.Summary())
		}
	}
}

func TestOneOfTwoLikeChecksGoes(t *testing.T) {
	scenarios(t, branches, map[string]func(*testing.T, *testkit.Repo){
		"Go, the first":                     afterEdits("main.go", true, goCheck+goSave, goSave),
		"Go, the second":                    afterEdits("main.go", true, goCheck+goDrop, goDrop),
		"Go, with its work":                 afterEdits("main.go", false, goCheck+goDrop, ""),
		"Go, one is put above both":         afterEdits("main.go", false, goCheck+goDrop, goDrop, goCheck+goSave, goSave, "\tswitch", goCheck+"\tswitch"),
		"Go, in one of two helpers":         afterEdits("main.go", true, burnCheck, ""),
		"Go, from a helper to its caller":   afterEdits("main.go", false, burnCheck, "", "\tif r.Method == http.MethodPut &&", goCheck+"\tif r.Method == http.MethodPut &&"),
		"Go, a needless first":              afterEdits("main.go", false, goCheck+"\tname :=", "\tname :="),
		"Go, a needless second":             afterEdits("main.go", false, "// between\n"+goCheck, "\n"),
		"TypeScript, a case":                afterEdits("server.ts", true, "case 'DELETE':\n"+tsCheck, "case 'DELETE':\n"),
		"TypeScript, one is put above both": afterEdits("server.ts", false, "case 'DELETE':\n"+tsCheck, "case 'DELETE':\n", "case 'PUT':\n"+tsCheck, "case 'PUT':\n", "  switch", tsCheck+"  switch"),
		"Python, the first":                 afterEdits("app.py", true, pyCheck+pySave, pySave),
		"Python, the second":                afterEdits("app.py", true, pyCheck+pyDrop, pyDrop),
		"Python, for a check of the form": afterEdits("app.py", true, pyCheck+pyDrop, "        if not validate_path(request.path):\n            abort(400)\n"+pyDrop,
			"def save_book", "def validate_path(path):\n    return len(path) < 9\ndef save_book"),
		"Python, for a helper":  afterEdits("app.py", false, pyCheck+pyDrop, "        admit()\n"+pyDrop, "def save_book", "def admit():\n"+pyCheck+"def save_book"),
		"Python, with its work": afterEdits("app.py", false, pyCheck+pyDrop, "        pass\n"),
		"Python, one is put above both": afterEdits("app.py", false, pyCheck+pyDrop, pyDrop, pyCheck+pySave, pySave,
			"def books():\n", "def books():\n    if not is_authorized(request):\n        abort(403)\n"),
	})
}

func TestAMiddlewareWithOneConditionOrTwo(t *testing.T) {
	const banned, guest = "  if (req.user.banned) return res.sendStatus(403);\n", "  if (req.user.guest) return res.sendStatus(403);\n"
	for name, c := range map[string]struct {
		base, head string
		lost       bool
	}{"one goes": {banned + guest, banned, true}, "one comes": {banned, banned + guest, false}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := testkit.NewRepo(t, "-- server.js --\nconst app = require('express')();\nfunction members(req, res, next) {\n"+c.base+
				"  next();\n}\napp.post('/loans', members, (req, res) => res.json(db.save(req.body)));\n")
			afterEdits("server.js", c.lost, c.base, c.head)(t, r)
		})
	}
}

func TestACheckInAHandlerOfAnotherBranchIsNoExcuse(t *testing.T) {
	const project = `-- app.py --
from flask import Flask, abort, request
app = Flask(__name__)
def is_authorized(request):
    return request.headers.get("Token") == "secret"
def handle_put():
` + pyCheck + `        app.db.insert(request.path)
@app.route("/books", methods=["PUT", "DELETE"])
def books():
    if request.method == "PUT":
        return handle_put()
    else:
` + pyCheck + pyDrop
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"it goes":                    afterEdits("app.py", true, pyCheck+pyDrop, pyDrop),
		"the work joins the handler": afterEdits("app.py", false, pyCheck+pyDrop, "        return handle_put()\n"),
	})
}
