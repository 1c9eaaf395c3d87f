package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestAnEditedScriptGuardAnswersOnlyForWaysThatACallerPicks(t *testing.T) {
	const project = `-- app.py --
from flask import Flask, abort, request
app = Flask(__name__)
def require_staff(user):
    if user.rank < 3:
        abort(403)
def require_owner(user):
    if user.shelves < 1:
        abort(403)
def verify_token(text):
    if len(text) < 20:
        return None
    return app.issuer.holder(text)
@app.post("/cards/<holder>")
def renew(holder):
    own = holder == request.user.id
    if not own:
        require_staff(request.user)
    app.db.save(holder)
@app.post("/shelves")
def shelve():
    quick = request.args.get("mode") == "quick"
    if not quick:
        require_owner(request.user)
    app.db.save(request.form)
@app.post("/loans")
def lend():
    reader = app.cache.get(request.form["pass"])
    if reader is None:
        reader = verify_token(request.form["pass"])
        if reader is None:
            abort(401)
    app.db.save(reader)
`
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"being the owner, in a variable": givesIn("", "app.py", "rank < 3", "rank < 4"),
		"a verdict that was cached":      givesIn("", "app.py", "< 20", "< 30"),
		"a parameter, in a variable":     givesIn(evidence.GuardBypassed, "app.py", "shelves < 1", "shelves < 2"),
	})
}

func TestAFaultInACallOfSeveralMethodsIsOneFinding(t *testing.T) {
	const project = `-- app.py --
from flask import Flask, abort, current_app, request
app = Flask(__name__)
class Cached:
    def has_permission(self, user):
        return user in self.seen
class Rights:
    def has_permission(self, user):
        return user in self.table
class SqlRights(Rights):
    def has_permission(self, user):
        return user in self.rows
@app.post("/wipe")
def wipe():
    if not current_app.rights.has_permission(request.user):
        abort(403)
    app.db.delete(request.form)
`
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"a lost exit":    givesIn(evidence.RefusalContinues, "app.py", "abort(403)", "request.response.status = 403"),
		"a way round":    givesIn(evidence.GuardBypassed, "app.py", "if not current", "if request.args.get('strict') and not current"),
		"a new subclass": givesIn("", "app.py", "@app.post", "class Fixed(Rights):\n    def has_permission(self, user):\n        return user in self.names\n@app.post"),
	})
}

func TestAScriptGuardThatLosesAnInnerRefusalIsOneFinding(t *testing.T) {
	const (
		refuse  = "  if (!fits) {\n    throw new Error('pin');\n  }\n"
		ask     = "  const fits = await bcrypt.compare(pin, card.hash);\n"
		project = `-- app.js --
const app = require('express')();
const bcrypt = require('bcrypt');
async function validateLogin(card, pin) {
  if (card.lost) throw new Error('lost');
` + ask + refuse + `  return db.createSession(card);
}
app.post('/login', async (req, res) => res.json(await validateLogin(req.card, req.body.pin)));
`
	)
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"its exit":          givesIn(evidence.RefusalContinues, "app.js", "throw new Error('pin')", "new Error('pin')"),
		"its test":          givesIn(evidence.VerdictIgnored, "app.js", refuse, ""),
		"all of it":         givesIn(evidence.GuardRemoved, "app.js", ask+refuse, ""),
		"only the variable": givesIn("", "app.js", ask, "", "!fits", "!(await bcrypt.compare(pin, card.hash))"),
	})
}
