package main_test

import (
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestAFlaskServiceIsReshaped(t *testing.T) {
	const (
		lookUp    = "        if not token:\n            abort(401)\n        user = user_by_token(token)\n"
		validator = "def validate_card(data):\n    if not data.get('title'):\n        abort(400)\n"
		owner     = "    if card.owner != g.user.id:\n        abort(403)\n"
		edit      = "def edit_card(number):\n    validate_card(request.json)\n    card = app.db.card(number)\n" + owner + "    app.db.save(card)\n"
		stacked   = "@app.get('/totals')\n@login_required\n@staff_required\n"
		project   = `-- app.py --
from flask import Blueprint, Flask, abort, g, request
app = Flask(__name__)
def user_by_token(token):
    return app.db.users.get(token)
def login_required(view):
    def wrapper(*args):
        token = request.headers.get("Token")
` + lookUp + `        if user is None:
            abort(401)
        return view(*args)
    return wrapper
def staff_required(view):
    def staff_wrapper(*args):
        if g.user.role != "staff":
            abort(403)
        return view(*args)
    return staff_wrapper
` + validator + edit + `@app.put("/cards/<number>")
@login_required
def put_card(number):
    return edit_card(number)
` + stacked + `def totals():
    return app.db.totals()
# end
`
	)
	py := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "app.py", edits...)
	}
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"a look-up only with a token":   py("", lookUp, "        user = user_by_token(token) if token else None\n"),
		"or else a guest":               py(evidence.GuardRemoved+" "+evidence.GuardBypassed, lookUp, "        user = user_by_token(token) if token else g.guest\n"),
		"an owner's test joins a 404":   py("", owner, "    if card is None or card.owner != g.user.id:\n        abort(404)\n"),
		"and leaves only the 404":       py(evidence.GuardRemoved, owner, "    if card is None:\n        abort(404)\n"),
		"it raises an error of its own": py("", owner, "    if card.owner != g.user.id:\n        raise NotYours(number)\n"),
		"a schema for the validator":    py("", validator, "", "validate_card(request.json)", "card_schema.load(request.json)"),
		"nothing for the validator":     py(evidence.GuardRemoved, validator, "", "validate_card(request.json)", "json.dumps(request.json)"),
		"a feature is retired":          py("", validator+edit, "", "return edit_card(number)", "return jsonify(error='gone'), 410"),
		"or only its checks":            py(evidence.GuardRemoved+" "+evidence.GuardRemoved, edit, "", "return edit_card(number)", "return app.db.save(request.json)"),
		"one guard implies the other":   py("", "@login_required\n@staff_required\n", "@staff_required\n", "    def staff_wrapper", "    @login_required\n    def staff_wrapper"),
		"both move to a blueprint":      py("", stacked, "staff = Blueprint('staff', __name__)\n@staff.before_request\n@login_required\n@staff_required\ndef gate():\n    pass\n@staff.get('/totals')\n"),
		"both wrap the view":            py("", stacked, "", "# end", "app.add_url_rule('/totals', view_func=login_required(staff_required(totals)))"),
		"only one wraps it":             py(evidence.GuardRemoved, stacked, "", "# end", "app.add_url_rule('/totals', view_func=login_required(totals))"),
	})
}

func TestAnExpressServiceIsRewired(t *testing.T) {
	const (
		routes  = "app.get('/cards/:id', requireUser, show);\napp.put('/cards/:id', requireUser, change);\n"
		project = `-- server.js --
const app = require('express')();
function userByToken(token) { return db.users.get(token); }
function requireUser(req, res, next) {
  if (!req.query.token) return res.sendStatus(401);
  const user = userByToken(req.query.token);
  if (!user) return res.sendStatus(401);
  next();
}
function show(req, res) { res.json(db.card(req.params.id)); }
function change(req, res) { res.json(db.save(req.body)); }
` + routes
	)
	js := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "server.js", edits...)
	}
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"refusals go to next":        js("", "token) return res.sendStatus(401);\n  const", "token) return next(new HttpError(401));\n  const"),
		"as one chained route":       js("", routes, "app.route('/cards/:id').all(requireUser).get(show).put(change);\n"),
		"in a list that is not used": js(evidence.GuardRemoved, routes, "const spare = [requireUser];\napp.get('/cards/:id', requireUser, show);\napp.put('/cards/:id', change);\n"),
		"by code that is out of sight": func(t *testing.T, r *testkit.Repo) {
			js("", routes, "const timed = require('some-timer')('user', [requireUser]);\n"+strings.ReplaceAll(routes, "requireUser", "timed"))(t, r)
			if report := r.Report("check"); !strings.Contains(report.Summary(), "gap whether server.requireUser still guards") {
				t.Error(report.Summary())
			}
		},
	})
}

func TestAGoOwnerTestMovesIntoTheStore(t *testing.T) {
	const (
		project = `-- go.mod --
module example.com/cards

go 1.22
-- main.go --
package main

import (
	"errors"
	"net/http"
)

type (
	account struct{ ID string }
	card    struct{ OwnerID string }
)

var (
	cards                     = map[string]card{}
	errForbidden, errNotFound = errors.New("forbidden"), errors.New("not found")
)

func discard(user account, id string) error {
	c := cards[id]
	if c.OwnerID != user.ID {
		return errForbidden
	}
	return deleteCard(id)
}

func deleteCard(id string) error { delete(cards, id); return nil }

func main() {
	http.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { _ = discard(account{r.Host}, r.URL.Path) })
}
`
		old = "\tc := cards[id]\n\tif c.OwnerID != user.ID {\n\t\treturn errForbidden\n\t}\n\treturn deleteCard(id)\n"
	)
	moves := func(want evidence.Rule, condition string) func(*testing.T, *testkit.Repo) {
		return gives(want, old, "\treturn deleteOwned(id, user.ID)\n}\n\nfunc deleteOwned(id, owner string) error {\n\tif c, ok := cards[id]; "+condition+" {\n\t\treturn errNotFound\n\t}\n\treturn deleteCard(id)\n")
	}
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"as a 404":          moves("", "!ok || c.OwnerID != owner"),
		"and is lost there": moves(evidence.GuardRemoved, `!ok || c.OwnerID == ""`),
	})
}
