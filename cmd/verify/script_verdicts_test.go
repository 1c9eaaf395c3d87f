package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestAPythonVerdictIsLost(t *testing.T) {
	const (
		forRole = "    problem = promotion_authorization_error(g.user, name)\n"
		refuse  = "        return page(note), 403\n"
		forTeam = "    job.team = pick_team(job.team)\n"
		project = `-- app.py --
from flask import Flask, abort, g, request
app = Flask(__name__)
class Problem(Exception):
    pass
def promotion_authorization_error(actor, name):
    if name == actor.name:
        return 'Nobody promotes themselves.'
    if actor.rank < 3:
        return 'You do not have permission to promote.'
    return None
def verify_otp(code):
    return code == app.code
def is_banned(name):
    return name in app.banned
def pick_team(wanted):
    if 'admin' in g.scopes:
        return wanted
    if wanted not in g.teams:
        raise Problem('not allowed to act for that team', 400)
    return wanted
def page(note, code=200):
    return app.pages.show(note), code
@app.post("/promote/<name>")
def promote(name):
` + forRole + `    if problem:
        return {'message': problem}, 400
    app.people.update_rank(name)
    return 'ok'
@app.post("/enter")
def enter():
    fits = verify_otp(request.form['code'])
    if not fits:
        abort(401)
    app.sessions.create(request.form['name'])
    return 'ok'
@app.post("/join")
def join():
    if request.form['name'] in app.people:
        app.people.update(request.form)
    if is_banned(request.form['name']) or is_banned(request.remote_addr):
        raise Problem('no entry', 403)
    app.people.create(request.form['name'])
    return 'ok'
@app.post("/greet")
def greet():
    if is_banned(request.form['name']):
        note = {'text': 'not authorized'}
` + refuse + `    app.sessions.create(request.form['name'])
    note = {'text': 'welcome'}
    return page(note)
@app.post("/jobs")
def add_job():
    job = app.jobs.parse(request.json)
` + forTeam + `    app.jobs.create(job)
    return 'ok'
@app.post("/close")
def close():
    for name in request.json:
        fits = verify_otp(name)
        if not fits:
            abort(401)
    app.jobs.delete(request.json)
    return 'ok'
`
		inLoop = "        if not fits:\n            abort(401)\n"
		after  = "    if not fits:\n        abort(401)\n"
	)
	py := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "app.py", edits...)
	}
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"a guard named for its error":     py(evidence.VerdictIgnored, forRole, forRole+"    problem = None if name else 'No name.'\n"),
		"a truth is tested for None":      py(evidence.VerdictIgnored, "'code'])\n    if not fits", "'code'])\n    if fits is None"),
		"a truth is tested for False":     py("", "'code'])\n    if not fits", "'code'])\n    if fits is False"),
		"two guards share a lost raise":   py(evidence.RefusalContinues, "raise Problem('no entry'", "Problem('no entry'"),
		"a note is set again":             py(evidence.RefusalContinues, refuse, "        page(note, 403)\n"),
		"a message of refusal is dropped": py(evidence.VerdictIgnored, forTeam, "    try:\n    "+forTeam+"    except Problem:\n        app.logger.info('team')\n"),
		"only the last round counts":      py(evidence.VerdictIgnored, inLoop, after),
		"the first refusal ends the loop": py("", inLoop, "        if not fits:\n            break\n"+after),
		"every round counts":              py("", "    for name in request.json:\n        fits = ", "    fits = True\n    for name in request.json:\n        fits = fits and ", inLoop, after),
	})
}

func TestATypeScriptVerdictIsLost(t *testing.T) {
	const (
		team    = "if (page.teamId !== user.teamId) {"
		throw   = "throw new Problem('no', 401);"
		each    = "      const mayGrant = user.roles.some((own) => outranks(own, role));\n      if (!mayGrant) throw new Problem('no', 403);\n    }\n"
		project = `-- server.ts --
import express from 'express';
import bcrypt from 'bcrypt';
import { verifySignature } from 'hooks';
class Problem extends Error {}
class Pages {
  // fields
  async remove(page, user) {
    ` + team + `
      throw new Problem('no', 403);
    }
    await db.deletePage(page);
  }
  async invite(roles, user) {
    for (const role of roles) {
` + each + `    await db.createInvite(roles);
  }
  async book(ids, user) {
    const rooms = await db.findRooms(ids);
    if (rooms.some((room) => room.owner !== user.id)) throw new Problem('no', 403);
    const booking = await db.createBooking(ids);
    await db.updateRooms(booking.ids);
  }
}
const pages = new Pages();
const app = express();
app.delete('/pages/:id', async (req, res) => res.json(await pages.remove(await db.page(req.params.id), req.user)));
app.post('/invites', async (req, res) => res.json(await pages.invite(req.body, req.user)));
app.post('/bookings', async (req, res) => res.json(await pages.book(req.body, req.user)));
app.post('/enter', async (req, res) => {
  const fits = await bcrypt.compare(req.body.password, db.hash);
  if (!fits) {
    ` + throw + `
  }
  res.json(await db.createSession(req.body.name));
});
app.post('/hook', async (req, res) => {
  const signed = await verifySignature(req);
  if (!signed) return res.sendStatus(401);
  await db.saveEvent(req.body);
});
`
		create = "    const booking = await db.createBooking(ids);\n"
	)
	ts := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "server.ts", edits...)
	}
	const strictly = "if (this.strict && page.teamId !== user.teamId) {"
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"a private field is never set":   ts(evidence.GuardDead, "// fields", "private readonly strict: boolean = false;", team, strictly),
		"two checks behind one constant": ts(evidence.GuardDead, team, "if (false) if (page.locked) throw new Problem('no', 403); else "+team),
		"a private field is set":         ts(evidence.GuardBypassed, "// fields", "private strict = false;\n  tighten() { this.strict = true; }", team, strictly),
		"an error is only logged":        ts(evidence.RefusalContinues, throw, "const problem = new Problem('no', 401);\n    logger.warn(problem.message);"),
		"an error is logged and thrown":  ts("", throw, "const problem = new Problem('no', 401);\n    logger.warn(problem.message);\n    throw problem;"),
		"only the last round counts": ts(evidence.VerdictIgnored, "    for (const role", "    let mayGrant = true;\n    for (const role",
			each, "      mayGrant = user.roles.some((own) => outranks(own, role));\n    }\n    if (!mayGrant) throw new Problem('no', 403);\n"),
		"the check reads what is stored": ts(evidence.GuardLate, create, "", "    const rooms = await db.findRooms(ids);\n", create+"    const rooms = await db.findRooms(booking.ids);\n"),
		"a library is no longer awaited": ts(evidence.GuardBypassed, "await verifySignature", "verifySignature"),
		"a library is awaited later":     ts("", "await verifySignature", "verifySignature", "!signed", "!(await signed)"),
	})
}
