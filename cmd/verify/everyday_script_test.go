package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestEverydayChangesToScriptServices(t *testing.T) {
	const (
		agent, api, web, auth, nest = "agent/agent.py", "api/main.py", "web/app.js", "web/auth.js", "nest/rooms.ts"

		cancel = "  visit.state = 'cancelled';\n"
		mount  = "app.include_router(admin, "
		within = "    if not path.is_relative_to(root):\n"
	)
	scenarios(t, archive(t, "clinic"), map[string]func(*testing.T, *testkit.Repo){
		"runs a batch past the policy":  givesIn(evidence.GuardBypassed, agent, "# batch", "if len(calls) > 1:\n            return [self._execute(*call) for call in calls]"),
		"lets an empty signature in":    givesIn(evidence.GuardBypassed, api, "# first", "if not signature:\n        return True"),
		"overrides a dependency":        givesIn(evidence.GuardBypassed, api, mount, "if os.environ.get('DEMO'):\n    app.dependency_overrides[require_admin] = lambda: None\n"+mount),
		"includes a router again":       givesIn(evidence.GuardBypassed, api, mount, "app.include_router(admin, prefix='/v2')\n"+mount),
		"includes it as it was":         givesIn("", api, mount, mount+"prefix='/v2', dependencies=[Depends(require_admin)])\n"+mount),
		"tries in place of asking":      givesIn("", api, within, "    try:\n        path.relative_to(root)\n    except ValueError:\n"),
		"mounts a router again":         givesIn(evidence.GuardBypassed, web, "app.listen", "app.use('/v2', api);\napp.listen"),
		"mounts it below the guard":     givesIn("", web, "app.listen", "app.use('/v2', auth, api);\napp.listen"),
		"cancels before it checks":      givesIn(evidence.GuardLate, web, cancel, "", "  if (visit.owner", cancel+"  if (visit.owner"),
		"removes many in a callback":    givesIn(evidence.GuardBypassed, web, "app.use(", "api.post('/bulk', (req, res) => { req.body.ids.forEach((id) => removeVisit(id)); res.end(); });\napp.use("),
		"decodes in place of verifying": givesIn(evidence.GuardRemoved, auth, "= verifyToken(", "= decodeToken("),
		"exempts a path":                givesIn(evidence.GuardBypassed, auth, "// first", "if (req.path.startsWith('/visits')) return next();"),
		"drops a role":                  givesIn(evidence.GuardRemoved, nest, "  @Roles('admin')\n", ""),
		"adds a role":                   givesIn("", nest, "  @Get()\n", "  @Get()\n  @Roles('nurse')\n"),
		"makes a route public":          givesIn(evidence.GuardRemoved, nest, "  @Get()\n", "  @Get()\n  @Public()\n"),
		"adds a public route":           givesIn("", nest, "  @Get()\n", "  @Get('ping')\n  @Public()\n  ping() { return 1; }\n  @Get()\n"),
		"deletes by an aliased store": func(t *testing.T, r *testkit.Repo) {
			r.Write(".github/verify.yml", "guards: [{guard: main.require_admin, effect: main.Store.delete_chart}]\n")
			givesIn(evidence.GuardBypassed, api, mount, "@app.post('/tidy/{key}')\ndef tidy(key, charts: Charts):\n    charts.delete_chart(key)\n"+mount)(t, r)
		},
	})
}

func TestEverydayChangesUnderMoreFrameworks(t *testing.T) {
	const (
		trpc, fastify, express, next = "web/trpc.ts", "web/fastify.js", "web/express.js", "web/app/posts/route.ts"
		docs, jobs, agent            = "api/docs.py", "api/jobs.py", "agent/harness.py"

		hook     = "  app.addHook('onRequest', app.authenticate);\n"
		owner    = "    doc = DOCS[key]\n    if doc.owner_id != user.id:\n        raise HTTPException(403)\n"
		removal  = "@app.delete(\"/docs/{key}\")\ndef remove(key, user"
		approval = "if name in RISKY and not self.gate.approve(name):\n            return"
	)
	scenarios(t, archive(t, "forum"), map[string]func(*testing.T, *testkit.Repo){
		"makes a procedure public":     givesIn(evidence.GuardRemoved, trpc, "archive: admins", "archive: t.procedure"),
		"adds a public procedure":      givesIn("", trpc, "  purge:", "  ping: t.procedure.query(() => 1),\n  purge:"),
		"drops a decorated hook":       givesIn(evidence.GuardRemoved, fastify, "{ preHandler: app.requireRole('admin') }, ", ""),
		"lifts a hook into a scope":    givesIn("", fastify, hook, "", "app.register(routes);", "app.register(async (api) => {\napi.addHook('onRequest', api.authenticate);\napi.register(routes);\n});"),
		"drops a wrapped middleware":   givesIn(evidence.GuardRemoved, express, "'/users', protect,", "'/users',"),
		"drops the stricter limiter":   givesIn(evidence.GuardRemoved, express, "seldom, accounts", "accounts"),
		"only looks for a token":       givesIn(evidence.GuardRemoved, "web/auth.js", "jwt.verify(req.get('token'), process.env.KEY);", "jwt.decode(req.get('token'));\nif (!req.user) throw new Error('malformed');"),
		"believes a header":            givesIn(evidence.GuardBypassed, next, "// first", "if (req.headers.get('x-user-id')) return { user: { id: req.headers.get('x-user-id') } };"),
		"hides a post of anyone's":     givesIn(evidence.GuardBypassed, next, "// soft", "if (req.url.includes('soft')) {\nawait db.post.update(params.id, { gone: true });\nreturn;\n}"),
		"lets users do an admin's job": givesIn(evidence.GuardRemoved, docs, "Depends(admins_only)", "Depends(anyone)"),
		"asks for more":                givesIn("", docs, "Depends(anyone)", "Depends(admins_only)"),
		"stacks an open route":         givesIn(evidence.GuardBypassed, docs, "def purge", "@app.post(\"/reset\")\ndef purge"),
		"pops what it then checks":     givesIn(evidence.GuardLate, docs, "doc = DOCS[key]", "doc = DOCS.pop(key)", "    del DOCS[key]\n", "    return doc\n"),
		"checks in a dependency":       givesIn("", docs, owner, "", removal, "def get_owned_doc(key, user):\n"+owner+"    return doc\n"+removal+", doc=Depends(get_owned_doc)"),
		"exempts one more path":        givesIn(evidence.GuardBypassed, jobs, `"/docs"`, `"/docs", "/jobs"`),
		"exempts a public one":         givesIn("", jobs, `"/docs"`, `"/docs", "/login"`, "who?", "no key"),
		"lists its middleware":         givesIn("", jobs, "])\njobs.add_middleware(ApiKeyMiddleware)", "], middleware=[Middleware(ApiKeyMiddleware)])"),
		"drops a hook's decision":      givesIn(evidence.GuardRemoved, agent, "        if not decision.allowed:\n            return {\"error\": decision.reason}\n", ""),
		"nests the approval":           givesIn("", agent, approval, "if name in RISKY:\n          if not self.gate.approve(name):\n            return"),
		"asks about the harmless":      givesIn(evidence.GuardBypassed, agent, approval, "if name not in RISKY:\n          if not self.gate.approve(name):\n            return"),
		"names what needs approval":    givesIn("", agent, "name in RISKY and", "needs_approval(name) and", "class Gate", "def needs_approval(name):\n    return name in RISKY\nclass Gate"),
	})
}

func TestAHookWhoseModuleIsNeverLoaded(t *testing.T) {
	const project = `
-- shop/core.py --
from flask import Flask
app = Flask(__name__)
-- shop/__init__.py --
from . import views, security
-- shop/security.py --
from flask import request, abort
from .core import app
@app.before_request
def require_key():
    if request.headers.get("key") != app.config["KEY"]:
        abort(401)
-- shop/views.py --
from .core import app
@app.post("/purge")
def purge():
    app.rows.clear()
-- web/package.json --
{"private": true}
-- web/index.js --
require('./keys');
require('./routes');
require('./app').listen(80);
-- web/app.js --
module.exports = require('express')();
-- web/keys.js --
const app = require('./app');
app.use(function requireKey(req, res, next) { return req.get('key') === process.env.KEY ? next() : res.sendStatus(401); });
-- web/routes.js --
const app = require('./app');
app.post('/purge', (req, res) => res.json(app.rows.clear()));
`
	const python, web = "shop/__init__.py", "web/index.js"
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"in Python":              givesIn(evidence.GuardRemoved, python, ", security", ""),
		"in JavaScript":          givesIn(evidence.GuardRemoved, web, "require('./keys');", ""),
		"but by its name":        givesIn("", python, ", security", "\nimport importlib\nimportlib.import_module('.security', __name__)"),
		"but by a computed name": givesIn("", web, "require('./keys');", "for (const name of ['keys']) require('./' + name);"),
		"but as the program": func(t *testing.T, r *testkit.Repo) {
			r.Replace(web, "require('./keys');", "")
			givesIn("", "web/keys.js", "});\n", "});\nrequire('./routes');\napp.listen(81);\n")(t, r)
		},
	})
}
