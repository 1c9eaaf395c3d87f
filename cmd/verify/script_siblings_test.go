package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestAScriptBranchDoesOtherWorkThanItsCheck(t *testing.T) {
	const (
		taken    = "    if (await db.hasName(req.body.name) === true && req.body.name !== req.user.name) return res.sendStatus(403);\n"
		signedIn = "  if (!req.user) return res.sendStatus(401);\n"
		secret   = "    if request.form['kind'] == 'secret':\n        if not request.user.is_admin:\n            abort(403)\n        app.db.delete_secret()\n        return 'gone'\n"
		project  = `-- server.js --
const app = require('express')();
const guarded = (handler, options = {}) => (req, res) => {
  if (req.banned) return res.sendStatus(429);
  if (options.member && !req.user) return res.sendStatus(401);
  if (options.paid && !req.account.paid) return res.sendStatus(403);
  return handler(req, res);
};
async function rename(req, res) {
` + signedIn + `  if (req.body.colour) {
    await db.user.update({ colour: req.body.colour });
  }
  if (req.body.name) {
    // name
    await db.user.update({ name: req.body.name });
  }
  res.json({});
}
app.post('/me', guarded(rename));
app.post('/close', async (req, res) => {
  if (req.body.year < 2000) return res.sendStatus(403);
  await db.books.delete(req.body.year);
  res.json({});
});
async function ensureOwner(user, id) {
  if ((await db.files.find(id)).owner !== user.id) throw new ForbiddenError();
}
app.post('/pin', async (req, res) => {
  const form = req.body;
  await ensureOwner(req.user, form.noteId);
  await db.transaction(async (tx) => {
    // cover
    await tx.pins.insert(form.noteId);
  });
  res.json({});
});
-- app.py --
from flask import Flask, abort, request, render_template
app = Flask(__name__)
@app.post("/shelf")
def shelf():
    action = request.form["action"]
    if action == "sort":
        app.order.flip()
    elif action == "lend":
        # lend
        app.mail.show(request.user)
    return render_template("shelf.html", books=app.db.books())
@app.post("/drop")
def drop():
` + secret + `    app.db.delete_note()
`
	)
	js := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "server.js", edits...)
	}
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"one field gains a check":             js("", "    // name\n", taken),
		"an optional record is checked":       js("", "// cover", "if (form.coverId) await ensureOwner(req.user, form.coverId);"),
		"a setting skips a check":             js(evidence.GuardBypassed, "// cover", "if (process.env.STRICT) await ensureOwner(req.user, form.coverId);"),
		"a denial becomes a 400":              js("", "2000) return res.sendStatus(403)", "2000) return res.sendStatus(400)"),
		"a denial becomes a log":              js(evidence.GuardRemoved, "2000) return res.sendStatus(403)", "2000) console.log('old')"),
		"a check becomes an option":           js("", signedIn, "", "guarded(rename)", "guarded(rename, { member: true })"),
		"a check gives way to another option": js(evidence.GuardRemoved, signedIn, "", "guarded(rename)", "guarded(rename, { paid: true })"),
		"a check goes, with no option":        js(evidence.GuardRemoved, signedIn, ""),
		"one action gains a check":            givesIn("", "app.py", "# lend", "if not request.user.is_staff:\n            abort(403)"),
		"a branch goes with its check":        givesIn("", "app.py", secret, ""),
		"a branch loses only its check":       givesIn(evidence.GuardRemoved, "app.py", "        if not request.user.is_admin:\n            abort(403)\n", ""),
	})
}
