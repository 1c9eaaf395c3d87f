package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestAPythonChangeLetsThroughWhatWasRefused(t *testing.T) {
	const (
		askTries = "    if note.tries >= 3:\n        raise ValueError(\"start again\")\n"
		askEdit  = "    if not can_edit(request.user, note):\n        abort(403)\n"
		either   = "    return request.headers.get(\"X-Key\") == KEY or user.id == note.owner_id\n"
	)
	edit := editsOf("app.py")
	scenarios(t, `-- app.py --
import os

from flask import Flask, abort, request

from store import notes

app = Flask(__name__)
KEY = os.environ["KEY"]


def can_edit(user, note):
`+either+`

@app.delete("/notes/<name>")
def remove(name):
    note = notes.get(name)
`+askTries+askEdit+`    note.delete()
    return "gone"
`, map[string]scenario{
		"the limit on tries is dropped": edit(evidence.GuardRemoved, askTries, ""),
		"a loop deletes ahead of the check": edit(evidence.GuardBypassed, askEdit,
			"    if names := request.form.getlist(\"also\"):\n        for other in notes.among(names):\n            other.delete()\n        return \"gone\"\n"+askEdit),
		"a loop deletes under a check of its own": edit("", askEdit, "    if names := request.form.getlist(\"also\"):\n        for other in notes.among(names):\n"+
			"            if not can_edit(request.user, other):\n                abort(403)\n            other.delete()\n        return \"gone\"\n"+askEdit),
		"a kind of account is always let in": edit(evidence.GuardBypassed, either, "    if user.kind == \"robot\":\n        return True\n"+either),
		"an alternative becomes an early yes": edit("", either,
			"    if request.headers.get(\"X-Key\") == KEY:\n        return True\n    return user.id == note.owner_id\n"),
	})
}

func TestAPythonViewLosesWhatItsDecoratorAsked(t *testing.T) {
	const limit = "@limiter.limit('1/second')\n"
	edit := editsOf("app.py")
	scenarios(t, `-- app.py --
from framework import limiter, view_config

BANNER = "two\nlines"

@view_config(route_name="/notes", permission="edit", request_method="DELETE")
def wipe(request):
    request.db.delete()

`+limit+`@view_config(route_name="/join")
def join(request):
    request.db.save()
-- docs/sketch.py --
def plugin(...):
`, map[string]scenario{
		"a permission":          edit(evidence.GuardRemoved, ` permission="edit",`, ""),
		"a limit":               edit(evidence.GuardRemoved, limit, ""),
		"the limit is raised":   edit("", "1/second", "5/second"),
		"the view goes with it": edit("", limit+"@view_config(route_name=\"/join\")\ndef join(request):\n    request.db.save()\n", ""),
		"a sketch in the manual is no broken build": func(t *testing.T, r *testkit.Repo) {
			r.Report("check", "--all").Want(evidence.NothingToVerify)
		},
	})
}

func TestAnEditThatDecidesAlikeHidesNoLoss(t *testing.T) {
	const (
		askOwner = "    if note.owner != user.id or note.sealed:\n        raise HTTPException(403)\n"
		split    = "    if note.owner != user.id:\n        raise HTTPException(403)\n    if note.sealed:\n        raise HTTPException(403)\n"
	)
	edit := editsOf("app.py")
	scenarios(t, `-- app.py --
import os

from fastapi import Depends, FastAPI, HTTPException

app = FastAPI()
SKIP_AUTH = os.environ.get("SKIP_AUTH", "0") == "1"

def get_current_user(token):
    if not app.sessions.get(token):
        raise HTTPException(401)
    return app.sessions.get(token)

def require_admin(user):
    if not user.is_admin:
        raise HTTPException(403)

@app.delete("/notes")
def remove(note, user=Depends(get_current_user)):
`+askOwner+`    app.db.delete(note)

@app.delete("/all")
def wipe(user):
    if not SKIP_AUTH:
        require_admin(user)
    app.db.delete_all()

@app.post("/trips")
def book(trip):
    if trip.origin == trip.destination:
        raise ValueError("same airport")
    if trip.hash == app.last.hash:
        return "unchanged"
    app.logger.info("booked", app.settings.rate_limit())
    app.db.save(trip)
`, map[string]scenario{
		"a condition is split":            edit("", askOwner, split),
		"and a dependency goes":           edit(evidence.GuardUnwired, askOwner, split, "user=Depends(get_current_user)", "user"),
		"a comment comes with a default":  edit(evidence.GuardBypassed, `"0") ==`, `"1") ==`, "    app.db.delete_all()", "    app.db.delete_all()  # for good"),
		"a test of plain input goes":      edit("", "    if trip.origin == trip.destination:\n        raise ValueError(\"same airport\")\n", ""),
		"a shortcut can be turned off":    edit("", "if trip.hash", "if not trip.force and trip.hash"),
		"a log no longer shows the limit": edit("", ", app.settings.rate_limit()", ""),
	})
}

func TestAConverterIsSkippedForAValueOfItsOwn(t *testing.T) {
	const convert = "    readers = ensure_acl_list(readers)\n"
	edit := editsOf("app.py")
	scenarios(t, `-- app.py --
from flask import Flask, abort, request
app = Flask(__name__)
KEEP = object()

def ensure_acl_list(data):
    if not isinstance(data, list):
        abort(403)
    return sorted(data)

@app.post("/readers")
def share():
    readers = request.json.get("readers", KEEP)
`+convert+`    app.db.save(readers)
`, map[string]scenario{
		"a marker":    edit("", convert, "    if readers is not KEEP:\n    "+convert),
		"a parameter": edit(evidence.GuardBypassed, convert, "    if not request.args.get('raw'):\n    "+convert),
	})
}

func TestTheLossOfOneHookLeavesItsNamesakesAlone(t *testing.T) {
	const hook = "preValidation: async (request, reply) => { if (!request.user) return reply.status(401).send(); }"
	edit := editsOf("server.js")
	scenarios(t, `-- server.js --
const app = require('fastify')();
const db = require('db');
function routes() {
  app.get('/me', { `+hook+` }, async () => db.findMe());
  app.get('/keys', { `+hook+` }, async () => db.findKeys());
  app.delete('/keys', { `+hook+` }, async () => db.deleteKeys());
}
routes();
`, map[string]scenario{
		"the first goes": edit(evidence.GuardRemoved, "'/me', { "+hook+" }", "'/me', {}"),
	})
}
