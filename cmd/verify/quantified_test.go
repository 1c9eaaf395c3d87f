package main_test

import (
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestAPythonGuardThatIsAskedOfEachItemIsProven(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, `-- app.py --
def can_edit(user, row):
    return row == user
def handle_wipe(user, rows):
    ok = all(can_edit(user, row) for row in rows)
    if not ok:
        return 403
    rows.clear()
-- test_app.py --
import unittest, app
class T(unittest.TestCase):
    def test_refuses(self):
        self.assertEqual(app.handle_wipe("a", ["a", "b"]), 403)
`)
	wantProvenOnlyBy(t, r, "app.can_edit", "app.handle_wipe", "test_app.py", "self.assertEqual", "print")

	r.Replace("test_app.py", "print", "app.can_edit = lambda user, row: False\n        self.assertEqual")
	wantDoubled(t, r, "app.py", "row == user", "row <= user")
}

func TestAJavaScriptGuardThatIsAskedOfEachItemIsProven(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, `-- package.json --
{"scripts": {"test": "node --test"}}
-- app.js --
const rows = new Set(["a", "b"]);
function canEdit(user, row) { return row === user; }
function handleWipe(req, res) {
  if (![...rows].every((row) => canEdit(req.user, row))) return res.sendStatus(403);
  rows.clear();
}
module.exports = { handleWipe, rows };
-- app.test.js --
const assert = require("node:assert");
const { handleWipe, rows } = require("./app");
require("node:test")("refuses", () => {
  handleWipe({ user: "a" }, { sendStatus() {} });
  assert.equal(rows.size, 2);
});
`)
	wantProvenOnlyBy(t, r, "app.canEdit", "app.handleWipe", "app.test.js", "assert.equal", "void ")
	r.Replace("app.js", "function canEdit", "async function canEdit")
	r.Report("guards").Want(evidence.Unverified, evidence.VerdictIgnored)
}

func TestADjangoServiceDropsWhatItsHelpersSay(t *testing.T) {
	const (
		heed  = "    note = _note_or_error(request)\n    if isinstance(note, Response):\n        return note\n"
		serve = "    if can_read(user, path):\n        return db.send(path)\n    return Response(status=403)\n"
	)
	edits := editsOf("views.py")
	scenarios(t, `-- views.py --
import db, json, stripe
from django.urls import path as route
from rest_framework.response import Response
def _note_or_error(request):
    note = db.load(request.data["id"])
    db.save_visit(note)
    if note is None:
        return Response(status=404)
    return note
def attach(request):
`+heed+`    db.create(request.data)
    return Response(status=201)
def hook(request):
    try:
        event = stripe.Webhook.construct_event(request.body, request.META["SIG"], db.secret)
    except ValueError:
        return Response(status=400)
    except stripe.error.SignatureVerificationError:
        return Response("no", status=400)
    db.save(event)
    return Response(status=200)
def can_read(user, path):
    return path in user.files
def _resolve(request):
    try:
        return db.user(request)
    except KeyError:
        return None
def media(request, path):
    if request.GET.get("thumb"):
        return db.send(path)
    user = _resolve(request)
    if user is None:
        return Response(status=403)
`+serve+`urlpatterns = [route("a", attach), route("h", hook), route("m", media)]
`, map[string]scenario{
		"an answer":   edits(evidence.VerdictIgnored, heed, "    _note_or_error(request)\n"),
		"a signature": edits(evidence.GuardRemoved, `return Response("no", status=400)`, "event = json.loads(request.body)"),
		"a helper is renamed as a check is turned round": edits("", "def _resolve", "def _caller", "= _resolve", "= _caller",
			serve, "    if not can_read(user, path):\n        return Response(status=403)\n    return db.send(path)\n"),
	})
}

func TestAHonoMiddlewareIsReshaped(t *testing.T) {
	const (
		tried  = "try { await verify(token, 'k'); return true; } catch { return false; }"
		inline = `async (c, next) => {
  const config = c.get('config');
  if (!config.authRequired) return next();
  if (!c.get('admin')) throw new HTTPException(403);
  return next();
}`
	)
	edits := editsOf("app.ts")
	scenarios(t, `-- package.json --
{"private": true, "dependencies": {"hono": "4"}}
-- app.ts --
import { Hono } from 'hono';
import { verify } from 'hono/jwt';
import { db } from 'store';
const app = new Hono();
async function isJwtValid(token) { `+tried+` }
// helpers
app.use(async (c, next) => { c.set('admin', await isJwtValid(c.req.header('Token'))); return next(); });
app.get('/notes', `+inline+`, (c) => c.json(db.list()));
export default app;
`, map[string]scenario{
		"its error is swallowed": edits(evidence.VerdictIgnored, tried, "await verify(token, 'k').catch(() => undefined); return true;"),
		"it is given a name": edits("", inline, "adminOnly", "// helpers", `async function adminOnly(c, next) {
  if (!c.get('config').authRequired) return next();
  if (!c.get('admin')) throw new HTTPException(403);
  return next();
}`),
	})
}

func TestADjangoCheckTakesAnotherForm(t *testing.T) {
	const (
		owner  = "    if token.user != request.user:\n        return HttpResponseForbidden()\n"
		right  = "    if not request.user.has_perm(\"base.manage\"):\n        return HttpResponseForbidden()\n"
		ways   = "    if _is_owner(note, user):\n        return True\n    if has_share(note, user):\n        return True\n    return False\n"
		helper = "def _is_owner(note, user):\n    return hasattr(note, 'user') and note.user == user\n"
	)
	edits := editsOf("views.py")
	scenarios(t, `-- views.py --
from django.http import HttpResponseForbidden
from django.urls import path
from guardian.decorators import permission_required_or_403
from models import Note, Token
def drop(request, id):
    token = Token.objects.get(id=id)
`+owner+`    token.delete()
def recount(request):
`+right+`    Token.objects.all().delete()
`+helper+`def has_access(note, user):
    if user is None:
        return False
`+ways+`def has_share(note, user):
    return user in note.readers
def erase(request, id):
    note = Note.objects.get(id=id)
    if not has_access(note, request.user):
        return HttpResponseForbidden()
    note.delete()
urlpatterns = [path("d", drop), path("r", recount), path("e", erase)]
`, map[string]scenario{
		"a filter": func(t *testing.T, r *testkit.Repo) {
			edits("", owner, "", "Token.objects.get(id=id)", "Token.objects.get(id=id, user=request.user)")(t, r)
			r.Report("check").Want(evidence.ShallowProof)
		},
		"a filter beside a new check": func(t *testing.T, r *testkit.Repo) {
			edits("", owner, right, "Token.objects.get(id=id)", "Token.objects.get(id=id, user=request.user)")(t, r)
			if summary := r.Report("check").Summary(); !strings.Contains(summary, "token.user != request.user still guards") {
				t.Error(summary)
			}
		},
		"no filter":      edits(evidence.GuardRemoved, owner, ""),
		"a decorator":    edits("", right, "", "def recount", "@permission_required_or_403(\"base.manage\")\ndef recount"),
		"one expression": edits("", helper, "", ways, "    return bool((hasattr(note, 'user') and note.user == user) or has_share(note, user))\n"),
	})
}
