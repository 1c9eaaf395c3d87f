package main_test

import (
	"testing"

	"github.com/org/verify-action/internal/testkit"
)

const (
	pyExpired = "    if key.expired:\n        abort(401)\n"
	pyRevoked = "    if key.revoked:\n        abort(401)\n"
	pyLocked  = "    if book.locked:\n        return False\n"
	pyForeign = "    if claims.foreign:\n        raise ValueError(\"foreign\")\n"
	pyTarget  = "    if not can_edit(request.user, target):\n        abort(403)\n"
	pyRoute   = "    require_key(request.key)\n    app.db.save(request.form)\n"
	jsAbsent  = "  if (!req.user) return res.sendStatus(401);\n"
	jsGuest   = "  if (req.user.guest) return res.sendStatus(403);\n"

	layeredGuards = `
-- app.py --
from flask import Flask, abort, request
app = Flask(__name__)
def require_key(key):
` + pyExpired + pyRevoked + `def can_edit(user, book):
` + pyLocked + `    return user.active and book.owner == user.id
def check_token(claims):
    if claims.expired:
        raise ValueError("expired")
` + pyForeign + `@app.post("/edit")
def edit():
    check_token(request.claims)
    if not can_edit(request.user, request.book):
        abort(403)
    app.db.save(request.book)
    app.db.publish(request.book)
@app.post("/login")
def login():
    user = app.db.user(request.form)
    if user is None or not user.check_password(request.password):
        abort(401)
    app.db.create_session(user)
@app.post("/move")
def move():
    source = app.db.book(request.source)
    target = app.db.book(request.target)
    if not can_edit(request.user, source):
        abort(403)
` + pyTarget + `    app.db.save(source, target)
@app.post("/books")
def books():
` + pyRoute + `
-- server.js --
const app = require('express')();
function members(req, res, next) {
` + jsAbsent + `  if (!req.user.member) return res.sendStatus(403);
  if (req.user.banned) return res.sendStatus(403);
  if (req.user.suspended) return res.sendStatus(403);
` + jsGuest + `  next();
}
app.post('/loans', members, (req, res) => res.json(db.save(req.body)));
app.use('/admin', members);
app.post('/admin/wipe', (req, res) => res.json(db.wipe()));
`
)

func TestScriptGuardLosesACondition(t *testing.T) {
	const helper = "def handle_books():\n"
	scenarios(t, layeredGuards, map[string]func(*testing.T, *testkit.Repo){
		"in a function":           afterEdits("app.py", true, pyRevoked, ""),
		"in a middleware":         afterEdits("server.js", true, jsGuest, ""),
		"beside a rename":         afterEdits("app.py", true, pyRevoked, "", "require_key(key)", "require_key(given)", "key.expired", "given.expired"),
		"beside a rewording":      afterEdits("app.py", true, pyRevoked, "", "key.expired", "key.is_expired"),
		"two become a property":   afterEdits("app.py", false, pyRevoked, "", "key.expired", "not key.valid"),
		"two count only together": afterEdits("app.py", true, pyRevoked, "", "key.expired", "key.expired and key.revoked"),
		"into an optional chain":  afterEdits("server.js", false, jsAbsent, "", "!req.user.member", "!req.user?.member"),
		"two become one":          afterEdits("app.py", false, pyRevoked, "", "key.expired", "key.expired or key.revoked"),
		"to a helper":             afterEdits("app.py", false, pyRevoked, "    current(key)\n", "def require_key", "def current(key):\n"+pyRevoked+"def require_key"),
		"to the route":            afterEdits("server.js", false, jsGuest, "", "res.json(db.save(req.body)))", "{\n"+jsGuest+"res.json(db.save(req.body)); })"),

		"that says no":                afterEdits("app.py", true, pyLocked, ""),
		"that raises a plain error":   afterEdits("app.py", true, pyForeign, ""),
		"from its answer":             afterEdits("app.py", true, " and book.owner == user.id", ""),
		"to an early yes":             afterEdits("app.py", true, pyLocked, "    return True\n"+pyLocked),
		"beside a test for nothing":   afterEdits("app.py", true, " or not user.check_password(request.password)", ""),
		"into a choice":               afterEdits("app.py", false, pyLocked, "", "return user", "return False if book.locked else user"),
		"all to a helper":             afterEdits("app.py", false, "def check_token(claims):\n", "def check_token(claims):\n    return parsed(claims)\ndef parsed(claims):\n"),
		"about one of two records":    afterEdits("app.py", true, pyTarget, ""),
		"into its answer":             afterEdits("app.py", false, pyLocked, "", "return user", "return not book.locked and user"),
		"to a helper that raises":     afterEdits("app.py", false, pyForeign, "    local(claims)\n", "def check_token", "def local(claims):\n"+pyForeign+"def check_token"),
		"a prefix that ends too soon": afterEdits("server.js", true, "'/admin',", "'/adm',"),

		"the route's body to a handler": afterEdits("app.py", false, pyRoute, "    handle_books()\n"+helper+pyRoute),
		"to a handler, without it":      afterEdits("app.py", true, pyRoute, "    handle_books()\n"+helper+"    app.db.save(request.form)\n"),
	})
}
