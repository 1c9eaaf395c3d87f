package main_test

import (
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestAFormatterChangesNothing(t *testing.T) {
	const (
		staff   = "    if g.user.role not in ['admin','operator']:\n"
		long    = "request.headers.get('X-Forwarded-For', '') not in app.config['TRUSTED_PROXIES'] and g.user.name != app.config['OPERATOR']"
		project = `-- app.py --
from flask import Flask, abort, g, request
app = Flask(__name__)
def verify_token(key):
    return key == 'it\'s'
@app.post('/zones/<name>')
def edit(name):
` + staff + `        if g.user.id != app.zones.owner(name):
            abort(403)
    app.zones.update(name)
    return 'ok'
@app.post('/purge')
def purge():
    if app.config.get('STRICT', True):
        if ` + long + `:
            abort(403)
        if not verify_token(request.args['key']):
            abort(401)
    app.zones.delete()
    return 'ok'
`
	)
	format := strings.NewReplacer(`'it\'s'`, `"it's"`, "'", `"`, "['admin','operator']", "[\n        \"admin\",\n        \"operator\",\n    ]",
		".get('STRICT', True)", ".get(\n        \"STRICT\", True\n    )", ".get('X-Forwarded-For', '')", ".get(\n            \"X-Forwarded-For\", \"\"\n        )")
	formatted := format.Replace(strings.TrimPrefix(project, "-- app.py --\n"))
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"by itself": func(t *testing.T, r *testkit.Repo) {
			r.Write("app.py", formatted)
			if report := r.Report("check").Want(evidence.NothingToVerify); len(report.Guards) > 0 {
				t.Error(report.Summary())
			}
		},
		"and hides no loss": func(t *testing.T, r *testkit.Repo) {
			r.Write("app.py", formatted)
			givesIn(evidence.GuardRemoved, "app.py", "        if g.user.id != app.zones.owner(name):\n            abort(403)\n", "        app.zones.touch(name)\n")(t, r)
		},
	})
}

func TestAScriptGuardIsFollowedThroughItsMaker(t *testing.T) {
	const project = `-- server.js --
const app = require('express')();
const rateLimit = require('express-rate-limit');
const caught = (handle) => (req, res, next) => handle(req, res).catch(next);
const limiter = rateLimit({ limit: 5 });
function requireAdmin(user) {
  if (!user.admin) throw new Forbidden();
}
const list = caught(async (req, res) => res.json(await db.list()));
const purge = async (req, res) => {
  requireAdmin(req.user);
  res.json(await db.purge());
};
app.use(limiter);
app.get('/notes', list);
app.delete('/notes', (req, res, next) => purge(req, res, next));
app.post('/notes', caught(async (req, res) => res.json(requireAdmin(req.user))));
`
	js := func(edits ...string) func(*testing.T, *testkit.Repo) { return givesIn("", "server.js", edits...) }
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"a library's, set up by a function": js("limiter = rateLimit({ limit: 5 })", "limiter = (limit) => rateLimit({ limit })", "use(limiter)", "use(limiter(5))"),
		"in a handler that is wrapped":      js("purge = async", "purge = caught(async", "db.purge());\n};", "db.purge());\n});"),
	})
}
