package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
)

func TestATypeScriptChangeLosesATenantsTest(t *testing.T) {
	const (
		askTenant = "!contact || contact.projectId !== project.id"
		load      = "    const contact = await db.findContact(req.params.id);\n"
		listed    = "  @Middleware([isAuthenticated])\n"
		failure   = "      res.status(400).json({ message: err.message });\n"
		trusted   = "req.query.device && known(req)"
	)
	edit := editsOf("app.ts")
	scenarios(t, `-- package.json --
{"name": "mail", "main": "app.ts", "dependencies": {"express": "5"}}
-- app.ts --
import express from 'express';
import { Get, Middleware, serve } from 'controllers';
import { db, known, NotFound } from 'store';
import { resolve } from 'node:path';

const app = express();

function isAuthenticated(req, res, next) {
  if (!req.user) {
    return res.sendStatus(401);
  }
  next();
}

function confined(file) {
  if (!file.startsWith('/srv/')) {
    throw new Error('the path is not allowed');
  }
  return file;
}

class Reports {
  @Get('all')
`+listed+`  all(req, res) {
    return res.json(db.reports());
  }
}

app.get('/contacts/:id', async (req, res) => {
  try {
    const project = await db.findProject(req.query.key);
`+load+`    if (`+askTenant+`) {
      throw new NotFound('contact');
    }
    await db.deleteContact(contact);
    return res.json(contact);
  } catch (err) {
`+failure+`  }
});

app.get('/files', (req, res) => res.sendFile(confined(req.query.file)));

app.post('/login', async (req, res) => {
  if (!req.body.name) {
    return res.status(500).json({ error: 'no name' });
  }
  if (`+trusted+`) {
    db.noteDevice(req);
  } else if (!(await db.verifyPassword(req.body))) {
    return res.sendStatus(403);
  }
  await db.saveVisit(req);
  return res.status(200).json({});
});

serve(app, new Reports());
`, map[string]scenario{
		"it is dropped":                   edit(evidence.GuardRemoved, askTenant, "!contact"),
		"it is only made for some":        edit(evidence.GuardBypassed, askTenant, "!contact || (req.query.live && contact.projectId !== project.id)"),
		"a preview shows the record":      edit(evidence.GuardBypassed, load, load+"    if (req.query.preview) {\n      return res.json({ name: contact.name });\n    }\n"),
		"a ping shows nothing":            edit("", load, load+"    if (req.query.ping) {\n      return res.json({ up: true });\n    }\n"),
		"a ping only names the record":    edit("", load, load+"    if (req.query.ping) {\n      return res.json({ contact: null, kind: 'contact' });\n    }\n"),
		"a listed middleware comes off":   edit(evidence.GuardUnwired, listed, ""),
		"a helper that denies is unused":  edit(evidence.GuardUnwired, "confined(req.query.file)", "resolve(req.query.file)"),
		"a helper sends the error":        edit("", failure, "      failed(res, 400, err.message);\n", "class Reports", "function failed(res, code, message) {\n  res.status(code).json({ message });\n}\n\nclass Reports"),
		"an old way round is made narrow": edit("", trusted, trusted+" && db.isActive(req)"),
	})
}

func TestAPythonRefusalComesToNothing(t *testing.T) {
	const (
		verify = "    verified = verify_authentication_response(credential=request.json)\n    store.count = verified.count\n"
		ask    = "    valid, why = is_invite_open(code)\n"
		askOne = "    if store.operators() > 0:\n        abort(403)\n"
		create = "    store.create_account(code)\n"
	)
	edit := editsOf("app.py")
	scenarios(t, `-- app.py --
from flask import Flask, abort, redirect, request, session
from webauthn import verify_authentication_response

import store

app = Flask(__name__)


def is_invite_open(code):
    return store.invite(code), "unknown"


def assert_note_visible(note):
    if note.hidden:
        abort(404)


@app.before_request
def restrict_wizard():
    if not session.get("invited"):
        return redirect("/")
    return None


@app.post("/passkey")
def passkey():
`+verify+`    store.save_visit(request)
    return "in"


@app.post("/join/<code>")
def join(code):
`+ask+`    if not valid:
        return why
    store.delete_invite(code)
    return "in"


@app.post("/first/<code>")
def first(code):
`+askOne+create+`    return "made"


@app.get("/notes/<name>")
def show(name):
    note = store.find(name)
    assert_note_visible(note)
    return store.render(note)
`, map[string]scenario{
		"a library's refusal is swallowed": edit(evidence.VerdictIgnored, verify,
			"    try:\n        verified = verify_authentication_response(credential=request.json)\n        store.count = verified.count\n    except Exception:\n        app.logger.info('no count')\n"),
		"a verdict is overwritten":           edit(evidence.VerdictIgnored, ask, ask+"    valid = code is not None\n"),
		"a redirect is not returned":         edit(evidence.RefusalContinues, "return redirect", "redirect"),
		"a hook is not registered":           edit(evidence.GuardUnwired, "@app.before_request\n", ""),
		"a test of what is visible goes":     edit(evidence.GuardRemoved, "    assert_note_visible(note)\n", ""),
		"a bound moves below the work":       edit(evidence.GuardLate, askOne+create, create+"    if store.operators() > 1:\n        abort(403)\n"),
		"a bound is raised where it belongs": edit("", "> 0", "> 1"),
	})
}

func TestAGoRefusalIsPreparedOrOnlyLogged(t *testing.T) {
	const (
		askPlugin = "\tif _, err := plugin(name); err != nil {\n\t\tlog.Printf(\"%s was rejected\", name)\n\t\treturn\n\t}\n"
		askRoster = "\tif _, ok := authorizedKeys[name]; !ok {\n\t\treturn errors.New(\"unknown\")\n\t}\n"
		askKind   = "\tif r.FormValue(\"kind\") != \"agent\" {\n\t\thttp.Error(w, \"no\", http.StatusForbidden)\n\t\treturn\n\t}\n"
		signIn    = "\tsaveSession(r.Host)\n"
	)
	scenarios(t, `-- go.mod --
module example.com/relay

go 1.22
-- main.go --
package main

import (
	"errors"
	"log"
	"net/http"
	"os"
)

type problem struct{ Code int }

var (
	authorizedKeys, sessions = map[string]bool{}, map[string]bool{}
	plugin                   = os.Stat
	errGone                  = errors.New("gone")
)

func answer(w http.ResponseWriter, p problem) { w.WriteHeader(p.Code) }

func ifSelf(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		refusal := problem{Code: http.StatusForbidden}
		if r.FormValue("name") != r.Host {
			answer(w, refusal)
			return
		}
		next(w, r)
	}
}

func drop(name string) error {
`+askRoster+`	return os.Remove(name)
}

func relay(w http.ResponseWriter, r *http.Request) {
	name := r.FormValue("name")
`+askPlugin+`	_ = drop(name)
}

func saveSession(name string) { sessions[name] = true }

func login(w http.ResponseWriter, r *http.Request) {
`+askKind+signIn+`	_ = os.Remove(r.Host)
}

func main() {
	http.HandleFunc("/relay", ifSelf(relay))
	http.HandleFunc("/self", ifSelf(http.NotFound))
	http.HandleFunc("/login", login)
	log.Print(errGone)
}
`, map[string]scenario{
		"a middleware with a prepared refusal comes off": gives(evidence.GuardRemoved, "ifSelf(relay)", "relay"),
		"a rejection is no longer heeded":                gives(evidence.VerdictIgnored, askPlugin, "\t_, _ = plugin(name)\n"),
		"a roster is no longer read":                     gives(evidence.GuardRemoved, askRoster, ""),
		"a session is saved before the check":            gives(evidence.GuardLate, askKind+signIn, signIn+askKind),
		"a check moves into a middleware that is called at once": gives("", askKind, "", "func login(w http.ResponseWriter, r *http.Request) {",
			"func login(w http.ResponseWriter, r *http.Request) { forAgents(enter)(w, r) }\n\nfunc forAgents(next http.HandlerFunc) http.HandlerFunc {\n\treturn func(w http.ResponseWriter, r *http.Request) {\n"+
				"\t\tif r.FormValue(\"kind\") != \"agent\" {\n\t\t\thttp.Error(w, \"no\", http.StatusForbidden)\n\t\t\treturn\n\t\t}\n\t\tnext(w, r)\n\t}\n}\n\nfunc enter(w http.ResponseWriter, r *http.Request) {"),
	})
}
