package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
)

func TestAnExpressServiceGetsHelpers(t *testing.T) {
	const (
		compare   = "settings.secret && settings.secret.length === given.length && timingSafeEqual(Buffer.from(given), Buffer.from(settings.secret))"
		staff     = "function checkStaff(req, res, next) {\n  if (!isStaffMember(req.user)) return res.sendStatus(403);\n  next();\n}\n"
		owner     = "  if (doc.ownerId !== req.user.id) throw createError(403);\n"
		assertion = "function assertOwner(user, doc) {\n  if (user.id !== doc.ownerId) throw createError(403);\n}\n"
		project   = `-- package.json --
{"name": "desk", "private": true}
-- server.js --
const { timingSafeEqual } = require('crypto');
const app = require('express')();
const db = require('db');
const settings = require('settings');
// helpers
function requirePermission(action, subject, text) {
  return (req, res, next) => {
    if (!req.user) return res.sendStatus(401);
    if (!db.rights(req.user).includes(action + subject)) return res.status(403).send(text);
    next();
  };
}
function isStaffMember(user) {
  return user.role === 'staff';
}
` + staff + `function bind(req, res) {
  const given = req.body.secret;
  if (` + compare + `) {
    db.save(req.body);
    return res.sendStatus(200);
  }
  res.sendStatus(401);
}
function update(req, res) {
  if (!req.user || !req.user.id) return res.sendStatus(401);
  res.json(db.update(req.params.id, req.body));
}
async function invitation(req, res) {
  const invite = await db.find(req.params.id);
  const challenge = req.params.challenge;
  if (!invite || invite.challenge !== challenge) return res.sendStatus(404);
  res.json(invite);
}
async function remove(req, res) {
  const doc = await db.find(req.params.id);
` + owner + `  res.json(await db.delete(doc.id));
}
app.delete('/docs/:id', remove);
app.post('/bind', bind);
app.put('/users/:id', requirePermission('manage', 'all'), update);
app.get('/invitations/:id/:challenge', invitation);
app.post('/wipe', checkStaff, (req, res) => res.json(db.wipe()));
app.listen(0);
`
	)
	edit := editsOf("server.js")
	fits := func(last string) string {
		return "function fits(given) {\n  const wanted = settings.secret;\n  if (!wanted || wanted.length !== given.length) return false;\n  return " + last + ";\n}\n"
	}
	scenarios(t, project, map[string]scenario{
		"a comparison moves to a helper": edit("", compare, "fits(given)", "// helpers\n", fits("timingSafeEqual(Buffer.from(given), Buffer.from(wanted))")),
		"the helper leaves it out":       edit(evidence.GuardRemoved, compare, "fits(given)", "// helpers\n", fits("true")),
		"a guard gets a short name": edit("", "requirePermission('manage', 'all'), update", "requireSuperAdmin('no'), update",
			"// helpers\n", "const requireSuperAdmin = (text) => requirePermission('manage', 'all', text);\n"),
		"a second route has no guard":    edit(evidence.GuardBypassed, "app.listen(0)", "app.patch('/users/:id', update);\napp.listen(0)"),
		"a challenge is not compared":    edit(evidence.GuardRemoved, " || invite.challenge !== challenge", ""),
		"its refusal only sets a status": edit(evidence.RefusalContinues, "challenge) return res.sendStatus(404);", "challenge) res.status(404);"),
		"the helper is asked by choice":  edit(evidence.GuardBypassed, owner, "  req.query.strict && assertOwner(req.user, doc);\n", "// helpers\n", assertion),
		"the helper is always asked":     edit("", owner, "  assertOwner(req.user, doc);\n", "// helpers\n", assertion),
		"a factory is given a predicate": edit("", staff, `function requireUser(allowed) {
  return (req, res, next) => {
    if (!allowed(req.user)) return res.sendStatus(403);
    next();
  };
}
const checkStaff = requireUser((user) => isStaffMember(user));
`),
	})
}

func TestAFlaskServiceWithRulesIsEdited(t *testing.T) {
	const project = `-- settings.py --
MIDDLEWARE = [
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
]
-- app.py --
import flask, db, settings
from flask_login import current_user
app = flask.Flask(__name__)
def rule(holds):
    def run(view, args, kwargs):
        if not holds(kwargs):
            flask.abort(403)
        return view(*args, **kwargs)
    def decorator(view):
        def wrapper(*args, **kwargs):
            return run(view, args, kwargs)
        return wrapper
    return decorator
@rule
def keeper(kwargs):
    return current_user.keeps
@app.post("/wipe")
@keeper
def wipe():
    db.delete_all()
@app.get("/gate")
def gate():
    if current_user.global_admin:
        return ""
    return flask.abort(403)
@app.post("/talk")
def talk():
    if not db.talk.speakers.filter(user=request.user).exists():
        return flask.redirect("/")
    db.save(flask.request.form)
`
	edit := editsOf("app.py")
	scenarios(t, project, map[string]scenario{
		"a rule is taken off":         edit(evidence.GuardRemoved, "@keeper\n", ""),
		"a rule stands above a route": edit(evidence.GuardLate, "@app.post(\"/wipe\")\n@keeper\n", "@keeper\n@app.post(\"/wipe\")\n"),
		"a probe is approved unasked": edit(evidence.GuardBypassed, "def gate():\n", "def gate():\n    if flask.request.user_agent == \"probe\":\n        return \"\"\n"),
		"drafts skip the speakers":    edit(evidence.GuardBypassed, "if not db.talk", "if flask.request.args[\"kind\"] != \"draft\" and not db.talk"),
		"a setting loses CSRF":        givesIn(evidence.GuardRemoved, "settings.py", "    \"django.middleware.csrf.CsrfViewMiddleware\",\n", ""),
		"a setting loses its locale":  givesIn("", "settings.py", "    \"django.middleware.locale.LocaleMiddleware\",\n", ""),
	})
}

func TestAFormsCheckMovesToItsBaseClass(t *testing.T) {
	const (
		check   = "        verify_token(data[\"email\"])\n"
		project = `-- forms.py --
from django import forms
from django.core.exceptions import PermissionDenied
import db
def verify_token(email):
    if not db.has(email):
        raise PermissionDenied
# mixins
class Login(forms.Form):
    def clean(self):
        data = super().clean()
        if data["name"] != data["again"]:
            self.add_error("again", "they differ")
` + check + `        return data
`
		mixin = "class Unique:\n    def clean(self):\n        data = super().clean()\n" + check + "        return data\nclass Correction(Unique, forms.Form):\n    email = forms.EmailField()\n"
	)
	edit := editsOf("forms.py")
	scenarios(t, project, map[string]scenario{
		"it inherits the check": edit("", check, "", "# mixins\n", mixin, "Login(", "Login(Unique, "),
		"it does not":           edit(evidence.GuardRemoved, check, "", "# mixins\n", mixin),
	})
}
