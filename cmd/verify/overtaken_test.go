package main_test

import (
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestWorkWithAPlainNameComesOutFromBehindAScriptCheck(t *testing.T) {
	const (
		ask     = "    if not verify_token(request.args['key']):\n        abort(403)\n"
		leave   = "    app.lists.leave(name)\n"
		askMod  = "    if request.user.id != app.lists.keeper(name):\n        abort(403)\n"
		mute    = "    app.lists.mute(name)\n"
		project = `-- app.py --
from flask import Flask, abort, request
app = Flask(__name__)
def verify_token(key):
    return key == app.key
@app.post("/lists/<name>")
def quit(name):
    # first
` + ask + "    app.lists.connect()\n" + leave + askMod + mute + `    return app.pages.show(name)
`
	)
	py := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "app.py", edits...)
	}
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"by a move":                   py(evidence.GuardLate, leave, "", ask, leave+ask),
		"past two checks":             py(evidence.GuardLate, mute, "", ask, mute+ask),
		"by a copy in a branch":       py(evidence.GuardBypassed, "# first", "if app.lists.is_small(name):\n    "+leave+"        return 'ok'"),
		"in a branch with its check":  py("", "# first", "if app.lists.is_small(name):\n        if not verify_token(request.form['key']):\n            abort(403)\n    "+leave+"        return 'ok'"),
		"when it is a chore":          py("", "    app.lists.connect()\n", "", ask, "    app.lists.connect()\n"+ask),
		"when it is new":              py("", "# first", "app.lists.greet(name)"),
		"with the check that it owns": py("", askMod+mute, "", ask, askMod+mute+ask),
	})
}

func TestAScriptCheckGainsACondition(t *testing.T) {
	const (
		owner   = "doc.owner !== req.user.id"
		project = `-- server.js --
const app = require('express')();
const need = (right) => (req, res, next) => {
  // first
  const answer = rights.of(req, right);
  if (answer.fine) return next();
  if (answer.busy) return res.sendStatus(429);
  return res.sendStatus(403);
};
app.put('/docs/:id', need('edit'), async (req, res) => {
  const doc = await db.doc(req.params.id);
  if (` + owner + `) return res.sendStatus(403);
  await db.save(doc, req.body);
});
`
	)
	js := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "server.js", edits...)
	}
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"on its record":           js(evidence.GuardBypassed, owner, "doc.kind === 'draft' && "+owner),
		"on the method":           js(evidence.GuardBypassed, "// first", "if (req.method === 'GET') return next();"),
		"for a public path":       js("", "// first", "if (req.path === '/healthz') return next();"),
		"on who else may":         js("", owner, "!req.user.isAdmin && "+owner),
		"on there being a record": js("", owner, "doc && "+owner),
		"that refuses too":        js("", owner, "doc.frozen || "+owner),
	})
}

func TestWorkComesOutFromBehindAGoCheck(t *testing.T) {
	const (
		mount  = "\tapi.UseMiddleware(requireKey)\n"
		admin  = "\t\tif r.Header.Get(\"Role\") == role.Admin {\n\t\t\tnext(w, r)\n\t\t\treturn\n\t\t}\n"
		same   = "\t\tasked := r.PathValue(\"user\")\n\t\tif asked != r.Header.Get(\"User\") {\n\t\t\thttp.Error(w, \"no\", http.StatusForbidden)\n\t\t\treturn\n\t\t}\n\t\tnext(w, r)\n"
		joined = "\t\tif admin := r.Header.Get(\"Role\") == role.Admin; admin || r.PathValue(\"user\") == r.Header.Get(\"User\") {\n\t\t\tnext(w, r)\n\t\t\treturn\n\t\t}\n\t\thttp.Error(w, \"no\", http.StatusForbidden)\n"
		shed   = `-- go.mod --
module example.com/shed

go 1.22
-- main.go --
package main

import (
	"errors"
	"net/http"
	"os"
)

type router interface {
	UseMiddleware(func(http.HandlerFunc) http.HandlerFunc)
}

var (
	api   router
	role  = struct{ Admin string }{"admin"}
	tools = map[string]string{}
)

func checkAccess(r *http.Request) error {
	if r.Header.Get("Key") != os.Getenv("KEY") {
		return errors.New("access denied")
	}
	return nil
}

func requireKey(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if checkAccess(r) != nil {
			http.Error(w, "no", http.StatusUnauthorized)
			return
		}
		next(w, r)
	}
}

func sameUser(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
` + admin + same + `	}
}

func saveTool(name string) error { tools[name] = name; return nil }
func saveNote(name string) error { tools[name] += "!"; return nil }

func lend(r *http.Request) error {
	// first
	if err := checkAccess(r); err != nil {
		return err
	}
	if err := saveNote(r.Host); err != nil {
		return err
	}
	return saveTool(r.Host)
}

func serve(w http.ResponseWriter, r *http.Request) {
	// before
	if lend(r) != nil {
		w.WriteHeader(http.StatusTeapot)
	}
}

func addTools(router)  {}
func addHealth(router) {}

func main() {
	http.HandleFunc("/{user}", sameUser(serve))
` + mount + `	addTools(api)
	addHealth(api)
}
`
	)
	scenarios(t, shed, map[string]func(*testing.T, *testkit.Repo){
		"in a branch ahead of it":     gives(evidence.GuardBypassed, "// first", "if len(tools) == 0 {\n\t\treturn saveTool(r.Host)\n\t}"),
		"in a branch of its caller":   gives(evidence.GuardBypassed, "// before", "if len(tools) == 0 {\n\t\t_ = saveTool(r.Host)\n\t\treturn\n\t}"),
		"with no work in that branch": gives("", "// before", "if len(tools) == 0 {\n\t\treturn\n\t}"),
		"on a router out of sight":    gives(evidence.GuardLate, mount, "", "\taddHealth(api)\n", mount+"\taddHealth(api)\n"),
		"for a public route there":    gives("", "\taddHealth(api)\n", "", mount, "\taddHealth(api)\n"+mount),
		"by no joining of two ways":   gives("", admin+same, joined),
	})
}

func TestAGuardGainsAStricterCheckUnderASetting(t *testing.T) {
	const (
		goOld   = "\tif r.Header.Get(\"Signature\") != secret {\n"
		goEnd   = "\treturn nil\n}\n\nfunc validateAgainst"
		goNew   = "\tif os.Getenv(\"PINNED\") != \"\" {\n\t\tif r.RemoteAddr != os.Getenv(\"PINNED\") {\n\t\t\treturn errors.New(\"bad signature\")\n\t\t}\n\t}\n"
		pyOld   = "        if request.user.role != \"admin\":\n"
		pyNew   = "        if os.environ.get(\"MFA_ENABLED\"):\n            if request.user.factor != request.form[\"factor\"]:\n                abort(403)\n"
		flagged = "\t\tif os.Getenv(\"PINNED\") != \"\" && r.Header.Get(\"Signature\") != secret {\n"
	)
	python, _, _ := strings.Cut(ledger, "-- go.mod --")
	scenarios(t, terminal+python, map[string]func(*testing.T, *testkit.Repo){
		"in Go":                        gives("", goEnd, goNew+goEnd),
		"and its old one a setting":    gives(evidence.GuardBypassed, goEnd, goNew+goEnd, goOld, flagged),
		"in Python":                    givesIn("", "app.py", pyOld, pyNew+pyOld),
		"and a way round them all too": givesIn(evidence.GuardBypassed, "app.py", pyOld, "        if os.environ.get(\"DEBUG\"):\n            return view()\n"+pyNew+pyOld),
	})
}
