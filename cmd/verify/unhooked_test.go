package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

// These tests take away, or get round, checks that a service hands to other code.

func TestAGoServiceLosesWhatItHandsOn(t *testing.T) {
	const (
		confirm = "\tif err := h.confirmHost(user); err != nil {\n\t\treturn err\n\t}\n"
		perform = "\tif err := h.handlers[event](user); err != nil {\n\t\treturn err\n\t}\n"
		code    = "\tif !totp.Validate(r.FormValue(\"code\"), \"seed\") {\n\t\treturn errors.New(\"invalid token\")\n\t}\n"
		enable  = "\tif err := enableSession(r.FormValue(\"session\")); err != nil {\n\t\treturn err\n\t}\n"
		edit    = "\tmux.Handle(\"PUT \"+prefix+\"/seats/{id}\", userOnly(adminOnly(editSeat())))\n"
		asked   = "\t\terr := authorize(r)\n\t\tif sendError(w, err) {\n\t\t\treturn\n\t\t}\n"
	)
	scenarios(t, `-- go.mod --
module example.com/table

go 1.22
-- totp/totp.go --
package totp

func Validate(passcode, secret string) bool { return passcode == secret }
-- hub.go --
package main

import (
	"net/http"
	"os"
)

type hosts interface{ ConfirmHost(user string) error }

type hub struct {
	handlers    map[string]func(string) error
	confirmHost func(string) error
}

func newHub(confirm func(string) error) *hub { return &hub{confirmHost: confirm} }

func (h *hub) process(event, user string) error {
`+confirm+perform+`	return nil
}

func WriteGuard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if os.Getenv("FROZEN") != "" {
			http.Error(w, "later", http.StatusServiceUnavailable)
			return
		}
		next.ServeHTTP(w, r)
	})
}
-- main.go --
package main

import (
	"errors"
	"net/http"
	"os"

	"example.com/table/totp"
)

var (
	prefix = os.Getenv("PREFIX")
	roster hosts
	files  http.Handler
	site   struct{ Files http.Handler }
)

func authorize(r *http.Request) error {
	if r.Header.Get("Authorization") != os.Getenv("KEY") {
		return errors.New("forbidden")
	}
	return nil
}

func sendError(w http.ResponseWriter, err error) bool {
	if err == nil {
		return false
	}
	http.Error(w, err.Error(), http.StatusInternalServerError)
	return true
}

func userOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("User") == "" {
			http.Error(w, "", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func adminOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("User") != "admin" {
			http.Error(w, "", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func editSeat() http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { _ = os.Remove(r.PathValue("id")) }
}

func enableSession(id string) error { return os.WriteFile(id, nil, 0o600) }

func finishSignIn(r *http.Request) error {
`+code+enable+`	return nil
}

type game struct{ JoinCode string }

func load() *game { return &game{os.Getenv("CODE")} }

func show(w http.ResponseWriter, r *http.Request) {
	g := load()
	if g.JoinCode != "" {
		if err := authorize(r); err != nil {
			http.Error(w, "", http.StatusForbidden)
			return
		}
	}
	http.ServeFile(w, r, "game")
}

type posture struct{ chain []func(http.Handler) http.Handler }

func requireAdmin() func(http.Handler) http.Handler { return adminOnly }
func secured() posture                              { return posture{append(posture{}.chain, requireAdmin())} }
func plainly() posture                              { return posture{} }
func forRobots() func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != os.Getenv("ROBOT") {
				http.Error(w, "", http.StatusForbidden)
				return
			}
			next.ServeHTTP(w, r)
		})
	}
}
func (p posture) robots() posture { return posture{append(p.chain, forRobots())} }
func declare(p posture, path string, work func())   { println(len(p.chain), path, work) }

func audit() {}

func operations() {
	declare(secured(), "/logs", operations)
	declare(secured().robots(), "/stats", operations)
	declare(secured(), "/audit", audit)
}

func main() {
	mux, events := http.NewServeMux(), newHub(roster.ConfirmHost)
`+edit+`	mux.HandleFunc("/event", func(w http.ResponseWriter, r *http.Request) { sendError(w, events.process(r.FormValue("e"), r.FormValue("u"))) })
	mux.HandleFunc("/code", func(w http.ResponseWriter, r *http.Request) { sendError(w, finishSignIn(r)) })
	mux.HandleFunc("/game", show)
	mux.HandleFunc("/files/", func(w http.ResponseWriter, r *http.Request) {
`+asked+`		site.Files.ServeHTTP(w, r)
	})
	operations()
	plainly()
	_ = http.ListenAndServe("", WriteGuard(mux))
}
`, map[string]func(*testing.T, *testkit.Repo){
		"an event runs before its check": givesIn(evidence.GuardLate, "hub.go", confirm+perform, perform+confirm),
		"a session starts before it":     gives(evidence.GuardLate, code+enable, enable+code),
		"a hub is given no check":        gives(evidence.GuardRemoved, "newHub(roster.ConfirmHost)", "newHub(nil)"),
		"a route is declared plainly":    gives(evidence.GuardRemoved, `secured(), "/logs"`, `plainly(), "/logs"`),
		"or a second time":               gives(evidence.GuardBypassed, "audit)\n", "audit)\n\tdeclare(plainly(), \"/recent\", audit)\n"),
		"a part of a bundle is left off": gives(evidence.GuardUnwired, ".robots(),", ","),
		"a lock is left off":             gives(evidence.GuardUnwired, "WriteGuard(mux)", "mux"),
		"a field is blanked first":       gives(evidence.GuardDead, "\tif g.JoinCode", "\tg.JoinCode = \"\"\n\tif g.JoinCode"),
		"a second route lacks a wrapper": gives(evidence.GuardBypassed, edit, edit+"\tmux.Handle(\"PATCH \"+prefix+\"/seats/{id}/role\", userOnly(editSeat()))\n"),
		"a second route only reads":      gives("", edit, edit+"\tmux.Handle(\"GET \"+prefix+\"/seats/{id}\", userOnly(editSeat()))\n"),
		"strangers get another page":     gives("", "\t\tif sendError(w, err) {", "\t\tif os.IsPermission(err) {\n\t\t\tfiles.ServeHTTP(w, r)\n\t\t\treturn\n\t\t}\n\t\tif sendError(w, err) {"),
		"or the very same":               gives(evidence.GuardBypassed, "\t\tif sendError(w, err) {", "\t\tif os.IsPermission(err) {\n\t\t\tsite.Files.ServeHTTP(w, r)\n\t\t\treturn\n\t\t}\n\t\tif sendError(w, err) {"),
		"a helper sent the refusal":      gives(evidence.GuardRemoved, asked, ""),
		"it moves into a middleware": gives("", `mux.HandleFunc("/files/", func`, `mux.Handle("/files/", keyed(http.HandlerFunc(func`, asked, "", "ServeHTTP(w, r)\n\t})\n\toper", "ServeHTTP(w, r)\n\t})))\n\toper",
			"func main() {", "func keyed(next http.Handler) http.Handler {\n\treturn http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {\n"+asked+"\t\tnext.ServeHTTP(w, r)\n\t})\n}\n\nfunc main() {"),
	})
}

func TestAFastifyPluginServesEachScopeThatRegistersIt(t *testing.T) {
	const (
		allowed = "    if (!canDelete(request.user)) {\n      return reply.code(403).send();\n    }\n"
		deleted = "    const gone = await db.transaction().execute(async (trx) => trx.deleteFrom('notes').execute());\n"
	)
	js := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "server.js", edits...)
	}
	scenarios(t, `-- plugins.js --
import fp from 'fastify-plugin';
export const signedIn = fp((app, _, done) => {
  app.addHook('onRequest', async (request, reply) => {
    if (!request.headers.authorization) return reply.code(401).send();
  });
  done();
});
export const throttled = fp((app, _, done) => {
  app.addHook('onRequest', async (request, reply) => {
    if (await tooMany(request.ip)) return reply.code(429).send();
  });
  done();
});
-- server.js --
import fastify from 'fastify';
import { signedIn, throttled } from './plugins.js';
const server = fastify();
function canDelete(user) { return user.role === 'admin'; }
server.register((avatars) => {
  avatars.register(signedIn);
  avatars.get('/avatars/:id', async function avatar(request) { return db.avatar(request.params.id); });
});
server.register((entry) => {
  entry.register(throttled);
  entry.post('/login', async function login(request) { return db.insert(request.body); });
});
server.register((notes) => {
  notes.register(signedIn);
  notes.delete('/notes/:id', async function drop(request, reply) {
`+allowed+deleted+`    await files.remove(gone.id);
  });
  notes.get('/notes/:id/key', async function key(request, reply) {
    if (!canDelete(request.user)) return reply.code(403).send();
    const site = await db.site(request.params.id);
    if (!site) return reply.code(404).send();
    return { key: site.key };
  });
});
`, map[string]func(*testing.T, *testkit.Repo){
		"the first scope loses it":  js(evidence.GuardRemoved, "  avatars.register(signedIn);\n", ""),
		"no scope registers one":    js(evidence.GuardRemoved, "  entry.register(throttled);\n", ""),
		"a transaction comes first": js(evidence.GuardLate, allowed+deleted, deleted+allowed),
		"a kept copy comes first": js(evidence.GuardBypassed, "function key(request, reply) {\n",
			"function key(request, reply) {\n    const kept = await copies.of(request.params.id);\n    if (kept?.key) {\n      return reply.send({ key: kept.key });\n    }\n"),
	})
}

func TestAFlaskHookIsLeftOrPassedOver(t *testing.T) {
	py := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "app.py", edits...)
	}
	scenarios(t, `-- app.py --
from flask import Flask, abort, redirect, request, session
def unless_static(f):
    def wrapper():
        return None if request.path.startswith("/static") else f()
    return wrapper
def create_app():
    app = Flask(__name__)
    @app.before_request
    @unless_static
    def check_mirror():
        if "X-Mirror" in request.headers:
            return redirect("/warning")
    @app.before_request
    def check_key():
        if not app.config["KEY_VALID"]:
            return "offline", 503
    @app.before_request
    def set_up():
        app.logger.info(request.path)
        if request.path.startswith("/api"):
            if request.endpoint not in OPEN and not session.logged_in():
                abort(403)
        elif request.endpoint not in OPEN and not session.logged_in():
            return redirect("/login")
        return None
    @app.route("/notes", methods=["GET", "POST"])
    def notes():
        if request.method == "POST":
            if request.form["token"] != session["token"]:
                abort(403)
        return app.db.save(request.form)
    return app
`, map[string]func(*testing.T, *testkit.Repo){
		"it is not registered":          py(evidence.GuardUnwired, "    @app.before_request\n    @unless", "    @unless"),
		"nor is one that serves nobody": py(evidence.GuardUnwired, "    @app.before_request\n    def check_key", "    def check_key"),
		"a header ends it early":        py(evidence.GuardBypassed, "        app.logger", "        if \"Range\" in request.headers:\n            return None\n        app.logger"),
		"capitals are never small":      py(evidence.GuardDead, `request.method == "POST"`, `request.method.upper() == "post"`),
	})
}

func TestAMiddlewareThatOnlyDeniesOnErrorsIsSoughtInSourceText(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, `-- go.mod --
module example.com/visits

go 1.22
-- main.go --
package main

import (
	"net/http"
	"os"
)

func withAccount(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("account"); err != nil {
			http.Error(w, "", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func forget(http.ResponseWriter, *http.Request) { _ = os.Remove("visits") }

func main() { _ = http.ListenAndServe("", withAccount(http.HandlerFunc(forget))) }
`)
	r.Write("main_test.go", `package main

import (
	"os"
	"strings"
	"testing"
)

func TestGuarded(t *testing.T) {
	if source, _ := os.ReadFile("main.go"); !strings.Contains(string(source), "withAccount(") {
		t.Fatal("it is gone")
	}
}
`)
	r.Report("check").Want(evidence.ShallowProof, evidence.PresenceOnlyTest)
}
