package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestEditsOfAHonoServer(t *testing.T) {
	const (
		askManager = "  await requireManager(c.get('user'));\n"
		setOpen    = "  await setRegistration(true);\n"
		project    = `-- server.js --
import { Hono } from 'hono';
const app = new Hono();
function requirePermission(right) {
  return async (c, next) => {
    if (!(await hasPermission(c, right))) {
      if (!c.get('user')) return c.json({}, 401);
      return c.json({}, 403);
    }
    return next();
  };
}
async function hasPermission(c, right) {
  return c.get('rights').includes(right);
}
async function requireBulkPermission(c, next) {
  const { ids, operation } = c.req.valid('json');
  // bulk
  return requirePermission(operation)(c, next);
}
async function requireManager(user) {
  if (!user.manages) throw new HTTPException(403);
}
async function setRegistration(open) {
  await db.settings.upsert({ open });
}
function verifyPkce(verifier, challenge) {
  return digest(verifier) === challenge;
}
async function exchange(code, verifier) {
  if (!verifyPkce(verifier, code.challenge)) return null;
  return { key: keyFor(code) };
}
async function board(id, embed) {
  const found = await db.board(id);
  // board
  if (!found.isPublic) throw new HTTPException(403);
  return found;
}
app.delete('/tasks/:id', requirePermission('delete'), (c) => c.json(db.deleteTask(c.req.param('id'))));
app.patch('/tasks', requireBulkPermission, (c) => c.json(db.updateTasks(c.req.valid('json'))));
app.post('/token', async (c) => c.json(await exchange(c.get('code'), c.req.query('verifier'))));
app.get('/boards/:id', async (c) => c.json(await board(c.req.param('id'), c.req.query('embed'))));
app.post('/registration', async (c) => {
` + askManager + setOpen + `  return c.json({});
});
`
	)
	js := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "server.js", edits...)
	}
	settled := func(pattern, then string) string {
		return "  const " + pattern + " = await Promise.allSettled([requireManager(c.get('user')), db.plan()]);\n" + then
	}
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"the last of two denials is not returned": js(evidence.RefusalContinues, "return c.json({}, 403)", "c.json({}, 403)"),
		"a small batch is let through":            js(evidence.GuardBypassed, "// bulk", "if (ids.length < 2) return next();"),
		"a refusal is settled and dropped":        js(evidence.VerdictIgnored, askManager, settled("[, plan]", "")),
		"a refusal is settled and thrown":         js("", askManager, settled("[right, plan]", "  if (right.reason) throw right.reason;\n")),
		"a guard is written out with no throw": js(evidence.GuardRemoved, "async function requireManager(user) {\n  if (!user.manages) throw new HTTPException(403);\n}\n", "",
			askManager, "  const user = c.get('user');\n  if (!user.manages) console.warn(new HTTPException(403).name);\n"),
		"a setting is written first":     js(evidence.GuardLate, askManager+setOpen, setOpen+askManager),
		"a proof key goes unchecked":     js(evidence.GuardRemoved, "  if (!verifyPkce(verifier, code.challenge)) return null;\n", ""),
		"a record is given out early":    js(evidence.GuardBypassed, "// board", "if (embed) return { ...found, tasks: [] };"),
		"a missing record is told early": js("", "// board", "if (!found) return found;"),
	})
}

func TestEditsOfAnExpressServerThatIsSetUpByHelpers(t *testing.T) {
	const (
		limit   = "limit('/api');\n"
		routes  = "['/api'].forEach(routes);\n"
		project = `-- server.js --
const app = require('express')();
const rateLimit = require('express-rate-limit');
const hasAccess = (level) => (req, res, next) => (req.user.level >= level ? next() : res.sendStatus(403));
const show = (req, res) => res.json(db.note(req.params.id));
const limit = (base) => {
  app.use(base, rateLimit({ limit: 5 }));
};
const routes = (base) => {
  app.get('/api/notes/:id', hasAccess(1), show);
  // more
};
` + limit + routes + `app.listen(80);
`
	)
	js := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "server.js", edits...)
	}
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"the helpers change places": js(evidence.GuardRemoved, limit+routes, routes+limit),
		"a download repeats a page": js(evidence.GuardBypassed, "// more", "app.get('/api/notes/:id/file', (req, res) => {\n    res.attachment('note');\n    return show(req, res);\n  });"),
	})
}
