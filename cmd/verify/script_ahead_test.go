package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestAScriptBranchLeavesAheadOfItsCheck(t *testing.T) {
	const project = `-- server.js --
const app = require('express')();
app.get('/scans/:id', async (req, res) => {
  const scan = await db.scan(req.params.id);
  // first
  if (scan.ownerId !== req.user.id) return res.sendStatus(403);
  return res.sendFile(scan.path);
});
-- app.py --
from flask import Flask, abort, request
app = Flask(__name__)
def open_shelf(number, key):
    try:
        return Shelf.objects.get(pk=number, key=key)
    except KeyError:
        raise PermissionError("wrong key")
def authorize_shelf(number):
    # first
    return open_shelf(number, request.form["key"])
@app.post("/shelves/<number>")
def fill(number):
    app.db.save(authorize_shelf(number), request.form)
`
	js := func(want evidence.Rule, branch string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "server.js", "// first", branch)
	}
	py := func(want evidence.Rule, result string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "app.py", "# first", "if request.headers.get('X-Relay'):\n        return "+result)
	}
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"with the same answer":         js(evidence.GuardBypassed, "if (req.headers.range) return res.sendFile(scan.path);"),
		"by way of a variable":         js(evidence.GuardBypassed, "const raw = req.query.raw;\n  if (raw) return res.sendFile(scan.path);"),
		"with another answer":          js("", "if (req.query.help) return res.sendFile('help.html');"),
		"with a redirect":              js("", "if (req.query.old) return res.redirect(scan.path);"),
		"for a record that is open":    js("", "if (req.query.raw && scan.isPublic) return res.sendFile(scan.path);"),
		"behind a check of its own":    js("", "if (req.query.raw) {\n    if (!req.user.staff) return res.sendStatus(403);\n    return res.sendFile(scan.path);\n  }"),
		"with the guard's look-up":     py(evidence.GuardBypassed, "Shelf.objects.get(pk=number)"),
		"with the guard, once more":    py("", "open_shelf(number, request.headers['X-Key'])"),
		"with a look-up that is keyed": py("", "Shelf.objects.get(pk=number, relay_key=request.headers['X-Relay'])"),
	})
}

func TestAScriptCheckOfMembershipMovesBelowItsWork(t *testing.T) {
	const (
		ask     = "    if not Seat.objects.filter(club=club, user=request.user).exists():\n        abort(403)\n"
		act     = "    if request.form.get('expel'):\n        Seat.objects.filter(club=club).delete()\n"
		project = `-- app.py --
from flask import Flask, abort, request
app = Flask(__name__)
def voucher(club):
    return app.db.voucher(club)
@app.post("/clubs/<number>")
def members(number):
    club = Club.objects.get(id=number)
` + ask + act + `    if request.form.get('invite'):
        link = voucher(club)
        if link is None:
            abort(403)
        app.mail.show(link)
    # last
    return app.pages.members(club)
`
	)
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"below a deletion": givesIn(evidence.GuardLate, "app.py", ask, "", "    # last\n", ask),
		"below a log line": givesIn("", "app.py", ask, "    app.logger.info(number)\n"+ask),
	})
}

func TestAScriptSignatureIsNoLongerChecked(t *testing.T) {
	const project = `-- seals.js --
import { timingSafeEqual } from 'node:crypto';
function unsign(text) {
  const value = text.split('.')[0];
  return timingSafeEqual(Buffer.from(seal(value)), Buffer.from(text)) ? value : null;
}
export function unsignHex(text) { return unsign(Buffer.from(text, 'hex').toString()); }
-- server.js --
import express from 'express';
import { unsignHex } from './seals.js';
const app = express();
app.use((req, res, next) => {
  req.ticket = () => {
    const value = unsignHex(req.cookies.ticket);
    return value ? value : null;
  };
  if (!req.ticket()) return res.sendStatus(401);
  next();
});
app.post('/loans', (req, res) => res.json(db.save(req.body)));
`
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"it is only decoded": givesIn(evidence.GuardRemoved, "server.js", "unsignHex(req.cookies.ticket)", "req.cookies.ticket.split('.')[0]"),
		"it is written anew": givesIn("", "server.js", "value ? value : null", "value || null"),
	})
}

func TestOneScriptEditGivesOneFinding(t *testing.T) {
	const (
		audience = "    if AUDIENCE and claims_of(token) is None:\n        return None\n"
		project  = `-- app.py --
import os, jwt
from flask import Flask, abort, request
app = Flask(__name__)
AUDIENCE = os.environ.get("AUDIENCE")
def claims_of(token):
    try:
        return jwt.decode(token, "key", audience=AUDIENCE)
    except jwt.PyJWTError:
        return None
def verify_token(token):
` + audience + `    return app.db.profile(token)
def is_owner(card):
    return card.owner == request.user
@app.post("/profile")
def profile():
    user = verify_token(request.form["token"])
    if user is None:
        abort(401)
    app.db.save(user)
@app.delete("/cards")
def cards():
    # first
    if not request.user.is_admin:
        abort(403)
    if not is_owner(app.db.card):
        abort(403)
    app.db.delete_cards()
`
	)
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"a check goes with the guard behind it": givesIn(evidence.GuardRemoved, "app.py", audience, ""),
		"a branch goes round two guards":        givesIn(evidence.GuardBypassed, "app.py", "# first", "if request.args.get('now'):\n        return app.db.delete_cards()"),
	})
}
