package main_test

import (
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

// These tests hold edits of routes and sign-ins that open nothing.

func TestHarmlessEditsOfAFlaskService(t *testing.T) {
	const (
		wipe = "    if force:\n        if not current_user.admin:\n            abort(403)\n        app.db.delete_all()\n        db_session.commit()\n    else:\n        db_session.commit()\n"
		last = "    return 'in'\n"
	)
	py := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "app.py", edits...)
	}
	scenarios(t, `-- app.py --
import hmac, io, subprocess
from flask import Flask, abort, request
from flask_login import current_user
from models import db_session
app = Flask(__name__)
@app.delete("/boards")
def delete(force=False):
`+wipe+`    return "gone"
@app.post("/code")
def second_factor():
    user, code = app.db.user(request.form['name']), request.form['code']
    if user.last_code is not None:
        if hmac.compare_digest(code, user.last_code):
            abort(403)
`+last+`class Publisher:
    def require_git_email_name(self):
        if subprocess.call("git config user.name", shell=True):
            raise Exception("please set a name")
        return True
    def update_docs(self):
        io.open("notes.txt", mode="w").write("notes")
        self.require_git_email_name()
        subprocess.check_call(["git", "commit"])
if __name__ == "__main__":
    Publisher().update_docs()
`, map[string]func(*testing.T, *testkit.Repo){
		"a check moves ahead under its own condition": py("", wipe,
			"    if force:\n        if not current_user.admin:\n            abort(403)\n    app.logger.info('deleting')\n    if force:\n        app.db.delete_all()\n    else:\n        db_session.commit()\n"),
		"the other case leaves early": py("", wipe,
			"    if force:\n        if not current_user.admin:\n            abort(403)\n    if not force:\n        db_session.commit()\n        return 'hidden'\n    app.db.delete_all()\n"),
		"a used code is noted":          py("", last, "    user.last_code = code\n    db_session.commit()\n"+last),
		"a command's check is reworded": py("", "please set a name", "set a name"),
	})
}

func TestHarmlessEditsOfAFastifyService(t *testing.T) {
	const (
		asked  = "  if (!request.user.isAdmin) {\n    return reply.code(403).send();\n  }\n"
		refund = "server.post('/refund', refund);\n"
		upload = "export const uploadRoute = (scope) => {\n  scope.route({ method: 'POST', url: '/uploads', handler: async (request, reply) => {\n" +
			"    if (request.user.role !== 'owner') {\n      return reply.code(403).send();\n    }\n    return db.insert(request.body);\n  } });\n};\n"
		socket = "export const socketRoute = (scope) => {\n  scope.route({ method: 'GET', url: '/sockets', handler: async (request) => db.socketOf(request.user) });\n};\n"
		pong   = "export const pingRoute = (scope) => {\n  scope.route({ method: 'GET', url: '/ping', handler: async () => 'pong' });\n};\n"
		logout = "async function logoutHandler(request, reply) {\n" + asked + "  return db.delete(request.user);\n}\nserver.post('/logout', logoutHandler);\n"
		found  = "  if (account) {\n"
	)
	js := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "server.js", edits...)
	}
	scenarios(t, `-- refund.js --
import { db } from 'db';
export async function refund(request, reply) {
  if (!request.headers.signature) {
    return reply.code(401).send();
  }
  return db.update(request.body);
}
-- server.js --
import Fastify from 'fastify';
import { db } from 'db';
import { refund } from './refund.js';
const server = Fastify();
server.addHook('onRequest', async (request, reply) => {
  if (!request.user) {
    return reply.code(401).send();
  }
});
`+refund+upload+logout+`// more
server.register(uploadRoute);
async function uploadPicture(address) {
  return db.insert(address);
}
server.post('/login', async function login(request, reply) {
  let account = await db.find(request.body.email);
`+found+`    return account;
  }
});
`, map[string]func(*testing.T, *testkit.Repo){
		"a route is taken off":    js("", refund, "// "+refund, "import { refund } from './refund.js';\n", ""),
		"one goes as others come": js("", upload, socket, "// more", pong, "register(uploadRoute);", "register(socketRoute);\nserver.register(pingRoute);"),
		"one becomes an option as another comes": js("", logout, "function logoutRoute(scope) {\n  scope.route({ method: 'POST', url: '/logout', handler: async (request, reply) => {\n"+
			strings.Replace(asked, "send()", "send({})", 1)+"  return db.delete(request.user);\n  } });\n}\nserver.register(logoutRoute);\n"+
			"async function socketHandler(request) {\n  return db.socketOf(request.user);\n}\nserver.get('/socket', socketHandler);\n"),
		"a write's result is tested": js("", found, found+"    const avatar = await uploadPicture(request.body.picture);\n    if (avatar) {\n      account = await db.update({ avatar });\n    }\n"+
			"    if (!account) {\n      return reply.code(400).send({ code: Codes.AuthFailed });\n    }\n"),
	})
}

func TestALiteralKeepsItsChecksWhenAnEarlierOneGoes(t *testing.T) {
	const (
		literal = "\t\tfunc(next http.Handler) http.Handler {\n\t\t\treturn http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {\n"
		handsOn = "\t\t\t\tnext.ServeHTTP(w, r)\n\t\t\t})\n\t\t},\n"
		first   = literal + "\t\t\t\tw.Header().Set(\"Server\", \"kiosk\")\n" + handsOn
		asked   = "\t\t\t\tif !isAdmin(r) {\n\t\t\t\t\thttp.Error(w, \"no\", http.StatusForbidden)\n\t\t\t\t\treturn\n\t\t\t\t}\n"
	)
	scenarios(t, `-- go.mod --
module example.com/kiosk

go 1.22
-- main.go --
package main

import (
	"net/http"
	"os"
)

func isAdmin(r *http.Request) bool { return r.Header.Get("Authorization") == os.Getenv("KEY") }

func main() {
	var handler http.Handler = http.NotFoundHandler()
	for _, wrap := range []func(http.Handler) http.Handler{
`+first+literal+asked+handsOn+literal+"\t\t\t\tw.Header().Set(\"Vary\", \"Origin\")\n"+handsOn+`	} {
		handler = wrap(handler)
	}
	_ = http.ListenAndServe("", handler)
}
`, map[string]func(*testing.T, *testkit.Repo){
		"the first goes": gives("", first, ""),
		"the check goes": gives(evidence.GuardRemoved, asked, ""),
	})
}
