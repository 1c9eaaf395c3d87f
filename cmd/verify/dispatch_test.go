package main_test

import (
	"testing"

	"github.com/org/verify-action/internal/testkit"
)

const (
	goGate      = "\tif err := checkPermission(tool); err != nil {\n\t\treturn err\n\t}\n"
	goMayNote   = "\t\tif err := authorize(user, \"note\"); err != nil {\n\t\t\treturn err\n\t\t}\n"
	goNote      = "\t\treturn saveNote(user)\n"
	goBothSides = "\tif !canEdit(from) {\n\t\treturn errors.New(\"forbidden\")\n\t}\n\tif !canEdit(to) {\n\t\treturn errors.New(\"forbidden\")\n\t}\n"
	goTenant    = "\t\tif r.Header.Get(\"Tenant\") != r.Host {\n\t\t\tw.WriteHeader(http.StatusForbidden)\n\t\t\treturn\n\t\t}\n"
	goWrapper   = "(next http.Handler) http.Handler {\n\treturn http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {\n"
	goWrapped   = "\t\tnext.ServeHTTP(w, r)\n\t})\n}\n"
	pyMayNote   = "        require_role(user, \"writer\")\n"
	pyNote      = "        return save_note(user)\n"

	dispatchers = `-- go.mod --
module example.com/tools

go 1.24
-- tools.go --
package tools

import (
	"errors"
	"net/http"
)

var notes = map[string]bool{}

func checkPermission(tool string) error {
	if !notes[tool] {
		return errors.New("permission denied")
	}
	return nil
}

func authorize(user, action string) error {
	if user != action {
		return errors.New("forbidden")
	}
	return nil
}

func canEdit(name string) bool     { return notes[name] }
func saveNote(name string) error   { notes[name] = true; return nil }
func deleteNote(name string) error { delete(notes, name); return nil }

func Dispatch(user, tool string) error {
` + goGate + `	switch tool {
	case "delete":
		if err := authorize(user, "purge"); err != nil {
			return err
		}
		return deleteNote(user)
	case "note":
` + goMayNote + goNote + `	}
	return errors.New("unknown tool")
}

func Move(from, to string) error {
` + goBothSides + `	return saveNote(to)
}

func requireSession` + goWrapper + `		if authorize(r.Header.Get("Token"), "enter") != nil {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
` + goTenant + goWrapped + `
func wipe(w http.ResponseWriter, r *http.Request) { _ = deleteNote(r.Host) }

func Routes() { http.Handle("/", requireSession(http.HandlerFunc(wipe))) }
-- app.py --
from flask import Flask, abort, request
app = Flask(__name__)
def require_key(key):
    if key != "secret":
        abort(401)
def require_role(user, role):
    if role not in user.roles:
        abort(403)
def save_note(user):
    app.db.insert(user)
def delete_note(user):
    app.db.delete(user)
@app.post("/call/<tool>")
def call(tool):
    user = request.user
    require_key(request.key)
    if tool == "delete":
        require_role(user, "admin")
        return delete_note(user)
    if tool == "note":
` + pyMayNote + pyNote + `    return "unknown"
@app.get("/secret")
def secret():
    require_role(request.user, "staff")
    require_role(request.user, "owner")
    return "the secret"
`
)

func TestChecksOfADispatcherAreRearranged(t *testing.T) {
	const (
		goLoop = "\tfor _, name := range []string{from, to} {\n\t\tif !canEdit(name) {\n\t\t\treturn errors.New(\"forbidden\")\n\t\t}\n\t}\n"
		pyKey  = "    require_key(request.key)\n"
		pyCase = "    if tool == \"delete\":\n"
	)
	scenarios(t, dispatchers, map[string]func(*testing.T, *testkit.Repo){
		"Go, from above into one case":   afterEdits("tools.go", true, goGate, "", "case \"delete\":\n", "case \"delete\":\n"+goGate),
		"Go, a tool goes with its check": afterEdits("tools.go", false, "\tcase \"note\":\n"+goMayNote+goNote, ""),
		"Go, the work goes to a helper without it": afterEdits("tools.go", true, goMayNote+goNote, "\t\treturn note(user)\n",
			"func Move", "func note(user string) error { return saveNote(user) }\nfunc Move"),
		"Go, two become a loop": afterEdits("tools.go", false, goBothSides, goLoop),
		"Go, a middleware is split": afterEdits("tools.go", false, goTenant, "", "func wipe", "func sameTenant"+goWrapper+goTenant+goWrapped+"func wipe",
			"(http.HandlerFunc(wipe))", "(sameTenant(http.HandlerFunc(wipe)))"),
		"Go, a middleware loses that half": afterEdits("tools.go", true, goTenant, ""),

		"Python, from above into one case":      afterEdits("app.py", true, pyKey+pyCase, pyCase+"    "+pyKey),
		"Python, a tool goes with its check":    afterEdits("app.py", false, "    if tool == \"note\":\n"+pyMayNote+pyNote, ""),
		"Python, a role with no call behind it": afterEdits("app.py", true, "    require_role(request.user, \"owner\")\n", ""),
	})
}

func TestWorkMovesToAHelperAsOneOfTwoLikeChecksGoes(t *testing.T) {
	scenarios(t, branches, map[string]func(*testing.T, *testkit.Repo){
		"Go":     afterEdits("main.go", true, goCheck+goDrop, "\t\twipe(r)\n", "func lend", "func wipe(r *http.Request) {\n"+goDrop+"}\nfunc lend"),
		"Python": afterEdits("app.py", true, pyCheck+pyDrop, "        wipe()\n", "def save_book", "def wipe():\n"+pyDrop+"def save_book"),
	})
}
