package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestAPythonChangeSpoilsACheckThatIsNoSite(t *testing.T) {
	const (
		askForm = "    ok, why = Form.verify(data)\n    if not ok:\n        return BadRequest(why)\n"
		store   = "    app.db.update(number, data)\n"
		askOpen = "    if app.db.closed(number):\n        abort(409)\n"
		askLink = "        if not is_link(data['site']):\n            return False, 'no link'\n"
		project = `-- app.py --
from flask import Flask, abort, request
from werkzeug.exceptions import BadRequest
app = Flask(__name__)
def is_link(text):
    return text.startswith("https:")
class Form:
    @classmethod
    def verify(cls, data):
` + askLink + `        for rule in (cls.short, cls.polite):
            ok, why = rule(data)
            if not ok:
                return False, why
        return True, ""
    @classmethod
    def short(cls, data):
        return len(data["text"]) < 500, "long"
    @classmethod
    def polite(cls, data):
        return "!!" not in data["text"], "loud"
@app.put("/remarks/<number>")
def edit(number):
    data = request.json
    if app.db.busy(number):
        app.logger.info('edit disabled')
        return 'later'
` + askOpen + askForm + store + `    return "done"
`
	)
	py := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "app.py", edits...)
	}
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"its verdict is dropped":     py(evidence.VerdictIgnored, askForm, "    Form.verify(data)\n"),
		"it moves below the work":    py(evidence.GuardLate, askForm+store, store+askForm),
		"it is never true":           py(evidence.GuardDead, "if app.db.closed(number):", "if len(number) < 0:"),
		"its answer becomes a log":   py(evidence.RefusalContinues, "abort(409)", "app.logger.warning('closed')"),
		"its function loses its use": py(evidence.GuardUnwired, askLink, ""),
		"its call is taken out":      py(evidence.GuardRemoved, askForm+store, store, "return \"done\"", "return \"done\"\nchecks = Form.verify"),
		"a notice loses its exit":    py(evidence.RefusalContinues, "disabled')\n        return 'later'", "disabled')"),
		"it leaves a list of rules":  py(evidence.GuardUnwired, "(cls.short, cls.polite)", "(cls.short,)"),

		"two change places":      py("", askOpen+askForm, askForm+askOpen),
		"it is reworded":         py("", "abort(409)", "abort(409, 'closed')"),
		"it is dropped outright": py("", askOpen, ""),
	})
}

func TestAJavaScriptChangeSpoilsACheckThatIsNoSite(t *testing.T) {
	const (
		askPatch = "  if (hasOddKey(req.body)) {\n    res.status(400).send('odd key');\n    return;\n  }\n"
		lock     = "app.security.addAdminMiddleware('/logs');\n"
		logs     = "app.get('/logs/:name', (req, res) => res.sendFile(req.params.name));\n"
		about    = "app.get('/about', (req, res) => res.send('radio'));\n"
		use      = "  app.use(checkAccess);\n"
		plugIn   = "  await hooks.callAll('routes', {app});\n"
		project  = `-- hooks.js --
exports.callAll = async (name, context) => { for (const hook of registry[name]) await hook(context); };
-- server.js --
const app = require('express')();
const hooks = require('./hooks');
const limiting = true;
function hasOddKey(patches) { return patches.some((patch) => patch.path.includes('__')); }
function checkAccess(req, res, next) {
  if (req.get('key') !== process.env.KEY) return res.sendStatus(401);
  next();
}
app.post('/data', async (req, res) => {
  if (limiting) {
    try {
      await limiter.consume(req.ip);
    } catch (err) {
      return res.sendStatus(429);
    }
  }
` + askPatch + `  await schema.verify();
  await db.save(req.body);
  bus.handleMessage(req.body);
  res.sendStatus(204);
});
` + lock + logs + about + `async function start() {
` + use + plugIn + `  app.listen(80);
}
start();
`
	)
	js := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "server.js", edits...)
	}
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"its return is lost":               js(evidence.RefusalContinues, "'odd key');\n    return;", "'odd key');"),
		"its function loses its use":       js(evidence.GuardUnwired, askPatch, ""),
		"a constant turns it off":          js(evidence.GuardDead, "limiting = true", "limiting = false"),
		"a message is handled first":       js(evidence.GuardLate, askPatch, "  bus.handleMessage(req.body);\n"+askPatch, "  bus.handleMessage(req.body);\n  res.", "  res."),
		"its error is swallowed":           js(evidence.VerdictIgnored, "await schema.verify();", "try { await schema.verify(); } catch (err) { console.log(err); }"),
		"a helper installs it too late":    js(evidence.GuardLate, lock+logs, logs+lock),
		"plug-ins get the router first":    js(evidence.GuardLate, use+plugIn, plugIn+use),
		"a route elsewhere moves above it": js("", lock+logs+about, about+lock+logs),
	})
}

func TestAScriptRouteGoesRoundACheck(t *testing.T) {
	const project = `-- app.py --
from http import HTTPStatus
from fastapi import FastAPI, HTTPException
app = FastAPI()
@app.delete("/purses/{number}")
async def drop(number, account_id):
    purse = await db.purse(number)
    if not purse or purse.user != account_id.id:
        raise HTTPException(HTTPStatus.NOT_FOUND)
    await db.delete_purse(account_id.id, number)
@app.delete("/links/{number}")
async def unlink(number, key, force):
    link = await db.link(number)  # first
    if link:
        if link.key == key:
            await db.delete_link(number)
            return {}
    raise HTTPException(HTTPStatus.FORBIDDEN)
@app.get("/purses/{number}")
async def show(number, request):
    if number in recent:
        purse = recent[number]
        await check_access(request, purse)
        return purse
    purse = await db.purse(number)
    await check_access(request, purse)
    return purse
async def check_access(request, purse):
    if request.user.banned:
        raise HTTPException(403)
-- server.js --
const app = require('express')();
const mayPut = (req) => req.user.role === 'skipper';
function authorize(req) { if (req.get('key') !== process.env.KEY) throw new Error('unauthorized'); }
app.put('/course', async (req, res) => { if (!mayPut(req)) return res.sendStatus(403); await helm.update(req.body); });
app.put('/speed', async (req, res) => { if (!mayPut(req)) return res.sendStatus(403); await engine.update(req.body); });
app.put(['/sails', '/old/sails'], async (req, res) => { /* sails */ if (!mayPut(req)) return res.sendStatus(403); await rig.update(req.body); });
app.get('/crew', async (req, res) => {
  // first
  authorize(req);
  res.json(await db.crew());
});
// more
const checkAccess = async (req, res, next) => {
  if (!(await sessions.find(req))) return res.sendStatus(401);
  next();
};
const access = (req, res, next) => {
  // adapter
  checkAccess(req, res, next).catch(next);
};
app.get('/log', access, (req, res) => res.json(log.read()));
`
	py := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "app.py", edits...)
	}
	js := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "server.js", edits...)
	}
	const owner, drop = " or purse.user != account_id.id:", "    await db.delete_purse(account_id.id, number)\n"
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"an owner's test leaves a 404":      py(evidence.GuardRemoved, owner, ":"),
		"it moves below the work":           py(evidence.GuardLate, owner, ":", drop, drop+"    if purse.user != account_id.id:\n        raise HTTPException(HTTPStatus.NOT_FOUND)\n"),
		"a flag goes round a nested test":   py(evidence.GuardBypassed, "  # first", "\n    if force:\n        await db.delete_link(number)\n        return {}"),
		"a branch returns without its copy": py(evidence.GuardRemoved, "        await check_access(request, purse)\n", ""),
		"a route with two paths loses it":   js(evidence.GuardRemoved, "/* sails */ if (!mayPut(req)) return res.sendStatus(403);", ""),
		"an adapter lets some pass":         js(evidence.GuardBypassed, "// adapter", "if (req.xhr) return next();"),
		"a parameter gets other data":       js(evidence.GuardBypassed, "// first", "if (req.query.raw) return res.json(await db.dump(req.query.raw, table));"),
		"a new route is the odd one out":    js(evidence.GuardBypassed, "// more", "app.post('/anchor', async (req, res) => { await winch.unwind(req.body); });"),
		"a new route is for signing in":     js("", "// more", "app.post('/login', async (req, res) => { await sessions.start(req.body); });"),
		"a new route only reads":            js("", "// more", "app.get('/depth', async (req, res) => res.json(await sonar.read()));"),
	})
}

func TestAWrappedListenerGetsAName(t *testing.T) {
	scenarios(t, `-- server.js --
const io = require('socket.io')(80);
function logged(socket, listener) {
  if (!socket.logs) return listener;
  return (message) => {
    try {
      sessions.verifyToken(socket.token);
      listener(message);
    } catch (error) {
      socket.end();
    }
  };
}
function startEvents(socket, onEvent) {
  if (!sessions.hasAdminAccess(socket.request)) return;
  const listener = (data) => onEvent({ data });
  bus.on('event', listener);
}
io.on('connection', (socket) => {
  // first
  startEvents(socket, logged(socket, socket.write.bind(socket)));
  other.start(logged(socket, socket.write.bind(socket)));
});
`, map[string]scenario{
		"and keeps its guard": givesIn("", "server.js", "// first", "const handleWrite = (event) => { socket.write(event); };",
			"Events(socket, logged(socket, socket.write.bind(socket)))", "Events(socket, logged(socket, handleWrite))",
			"logged(socket, socket.write.bind(socket))", "logged(socket, handleWrite)"),
	})
}
