package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestANewPythonRouteDoesGuardedWork(t *testing.T) {
	const project = `-- app.py --
from functools import wraps
from flask import Flask, abort, request
from flask_login import current_user, login_required
app = Flask(__name__)
def can_access_zone(view):
    @wraps(view)
    def checked(name):
        if name not in current_user.zones:
            abort(403)
        return view(name)
    return checked
def update_records(name, records):
    app.db.update(name, records)
@app.post("/zones/<name>")
@login_required
@can_access_zone
def edit(name):
    update_records(name, request.json)
    return 'ok'
# more
`
	added := func(want evidence.Rule, body string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "app.py", "# more", "@app.post('/batch')\n@login_required\ndef batch():\n"+body+"    return 'ok'\n")
	}
	const each = "    for zone in request.json:\n"
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"for any signed-in user":    added(evidence.GuardBypassed, each+"        update_records(zone['name'], zone['records'])\n"),
		"on the caller's own":       added("", "    update_records(current_user.home, request.json)\n"),
		"behind a check of its own": added("", each+"        if zone['key'] != app.key:\n            abort(403)\n        update_records(zone['name'], zone['records'])\n"),
	})
}

func TestANewWayIntoAScriptHandler(t *testing.T) {
	const (
		limit   = "app.post('/recover', rateLimit({ limit: 5 }), "
		project = `-- server.js --
const app = require('express')();
const rateLimit = require('express-rate-limit');
const isAllowed = (roles) => (req, res, next) => (roles.includes(req.user.role) ? next() : res.sendStatus(403));
async function ensureMember(user, team) {
  if (!user.teams.includes(team)) throw new Forbidden();
}
async function findNote(id) {
  return db.note(id);
}
async function updateUser(fields) {
  await db.users.update(fields);
}
async function edit(req, res) {
  res.json(await db.updateNote(req.params.id, req.body));
}
app.patch('/notes/:id', isAllowed(['admin']), edit);
// more
app.get('/notes/:id/file', async (context) => {
  const id = context.req.param('id');
  // first
  await ensureMember(context.user, context.team);
  const note = await findNote(id);
  return context.body(await files.open(note.file));
});
app.put('/users', isAllowed(['admin']), async (req, res) => {
  await updateUser(req.body);
  res.end();
});
` + limit + `async (req, res) => {
  await updateUser(await db.ticket(req.body.ticket));
  res.end();
});
`
	)
	js := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "server.js", edits...)
	}
	branch := func(body string) string { return "if (context.req.query('format') === 'text') {\n" + body + "}" }
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"by another method":         js(evidence.GuardBypassed, "// more", "app.put('/notes/:id', edit);"),
		"by another guarded method": js("", "// more", "app.put('/notes/:id', isAllowed(['admin']), edit);"),
		"to a handler with no name": js(evidence.GuardBypassed, "async function edit(req, res) {", "const edit = caught(async (req, res) => {", "req.body));\n}\n", "req.body));\n});\n",
			"// more", "app.put('/notes/:id', edit);\nfunction caught(handle) {\n  return (req, res, next) => handle(req, res).catch(next);\n}"),
		"by a parameter":           js(evidence.GuardBypassed, "// first", branch("const note = await findNote(id);\nreturn context.text(note.text);")),
		"to a fixed answer":        js("", "// first", branch("return context.text('no such format');")),
		"by the loss of its limit": js(evidence.GuardRemoved, limit, "app.post('/recover', "),
	})
}

func TestAScriptSiteRestsOnlyOnWhatItUses(t *testing.T) {
	const project = `-- server.js --
const express = require('express');
const requireRole = (role) => (req, res, next) => (req.user.role === role ? next() : res.sendStatus(403));
const logger = { note: (entry) => console.log(entry.text) };
function chiefRole() {
  return 'chief';
}
function total() {
  return 1;
}
function purge(req, res) {
  logger.note({ text: 'purged' });
  res.json(db.purge());
}
function count(req, res) {
  logger.note({ text: total() });
  res.json(total());
}
function attachUser(req, res, next) {
  req.user = req.session.user;
  next();
}
function routes() {
  const router = express.Router();
  const onlyChiefs = requireRole(chiefRole());
  router.use(attachUser);
  router.delete('/notes', onlyChiefs, purge);
  router.get('/count', count);
  return router;
}
express().use(routes());
`
	affects := func(want int, from, to string) func(*testing.T, *testkit.Repo) {
		return func(t *testing.T, r *testkit.Repo) {
			r.Replace("server.js", from, to)
			if report := r.Report("check"); len(report.Guards) != want {
				t.Errorf("want %d guards\n%s", want, report.Summary())
			}
		}
	}
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"another route of its router": affects(0, "return 1", "return 2"),
		"a middleware before it":      affects(1, "req.session.user", "req.session.user ?? { role: 'chief' }"),
		"its own handler":             affects(1, "db.purge()", "db.purge(true)"),
		"the logger that it uses":     affects(1, "console.log", "console.info"),
		"what its guard is given":     affects(1, "'chief'", "'guest'"),
	})
}
