package main_test

import (
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
)

func TestAScriptsCheckTakesAnotherForm(t *testing.T) {
	const (
		refusal = "        if store.password and not session.get(\"user\"):\n            abort(403)\n"
		sealed  = "    if not hmac.compare_digest(token[:8], sign(token[8:])):\n        abort(403)\n    return token[8:]\n"
		project = `-- app.py --
import hmac, os, store
from functools import wraps
from flask import Flask, abort, request, send_from_directory, session
app = Flask(__name__)
def admin_required(view):
    @wraps(view)
    def inner():
        if session.get("role") != "admin":
            abort(403)
        return view()
    return inner
# helpers
@app.get("/files/<group>/<name>")
def files(group, name):
    if group == "shots":
        if store.password and not session.get("user"):
            if not store.shared:
                abort(403)
        return send_from_directory(store.shots, name)
    if group == "icons":
` + refusal + `        icon = store.find(name)
        if icon:
            return send_from_directory(store.icons, name)
    if group == "notes":
` + refusal + `        return send_from_directory(store.notes, name)
    return send_from_directory("static/" + group, name)
def sign(text):
    return hmac.new(store.key, text, "sha256").hexdigest()[:8]
def unseal(token):
` + sealed + `@app.get("/pictures/<token>")
def picture(token):
    return store.fetch(unseal(token))
@admin_required
def backup():
    return store.write_backup()
@app.post("/jobs")
def jobs():
    return backup()
-- server.ts --
const app = require('express')();
const { RateLimiterMemory } = require('rate-limiter-flexible');
const store = require('store');
const turns = new RateLimiterMemory({ points: 3 });
async function hasPermission(user) { return (await store.rights(user)).includes('edit'); }
app.post('/notes', async (req, res) => {
  await turns.consume(req.ip);
  const may = await hasPermission(req.user);
  if (!may) return res.sendStatus(403);
  await store.save(req.body);
});
const { Controller, Post, SetMetadata } = require('@nestjs/common');
const CheckPolicies = (...policies) => SetMetadata('policies', policies);
@Controller('team')
export class Team {
  @Post()
  @CheckPolicies(['create', 'team'])
  invite(body) { return store.invite(body); }
  @Post('leave')
  @CheckPolicies(['delete', 'team'])
  leave(body) { return store.deleteMember(body); }
}
`
		helper = "def require_login():\n    if store.password and not session.get(\"user\"):\n        abort(403)\n"
		icons  = "        icon = store"
		notes  = "        return send_from_directory(store.notes"
		asks   = "        require_login()\n"
	)
	py, js := editsOf("app.py"), editsOf("server.ts")
	scenarios(t, project, map[string]scenario{
		"two checks become a helper": py("", "# helpers\n", helper, refusal+icons, asks+icons, refusal+notes, asks+notes),
		"and one gets a way round": py(evidence.GuardBypassed, "# helpers\n", helper, refusal+icons, asks+icons,
			refusal+notes, "        if not request.args.get(\"preview\"):\n    "+asks+notes),
		"or gets one on its own line": py(evidence.GuardBypassed, "# helpers\n", helper, refusal+icons, asks+icons,
			refusal+notes, "        if not request.args.get(\"preview\"): require_login()\n"+notes),
		"or the helper does": py(evidence.GuardBypassed, "# helpers\n", strings.Replace(helper, "\n", "\n    if request.args.get(\"debug\"):\n        return\n", 1),
			refusal+icons, asks+icons, refusal+notes, asks+notes),
		"a signature gives way to a cipher": py("", sealed, "    return AESSIV(store.key).decrypt(token, None)\n", "import hmac,", "from cryptography.hazmat.primitives.ciphers.aead import AESSIV\nimport hmac,"),
		"or to nothing":                     py(evidence.GuardRemoved, sealed, "    return token[8:]\n"),
		"a decorated helper is sidestepped": py(evidence.GuardBypassed, "    return backup()\n", "    if request.args.get(\"raw\"):\n        return store.write_backup()\n    return backup()\n"),
		"a promise is made a truth":         js(evidence.VerdictIgnored, "await hasPermission(req.user)", "Boolean(hasPermission(req.user))"),
		"a route loses its policies":        js(evidence.GuardRemoved, "  @CheckPolicies(['create', 'team'])\n", ""),
		"a second route has none":           js(evidence.GuardBypassed, "  @Post('leave')", "  @Post('quit')\n  quit(body) { return store.deleteMember(body); }\n  @Post('leave')"),
		"or has its own":                    js("", "  @Post('leave')", "  @Post('quit')\n  @CheckPolicies(['quit', 'team'])\n  quit(body) { return store.deleteMember(body); }\n  @Post('leave')"),
		"a limiter is not asked":            js(evidence.GuardRemoved, "  await turns.consume(req.ip);\n", ""),
	})
}

func TestAGoMiddlewareWithOldWaysRound(t *testing.T) {
	const project = `-- go.mod --
module example.com/media

go 1.24
-- main.go --
package main

import (
	"net/http"
	"os"
	"strings"
)

func allowUnauthenticated(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/login") }

func authenticateHandler(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		userID := r.Header.Get("User")
		if os.Getenv("PASSWORD") != "" {
			if userID == "" && !allowUnauthenticated(r) {
				if r.URL.Path == "/graphql" {
					w.WriteHeader(http.StatusUnauthorized)
					return
				}
				http.Redirect(w, r, r.URL.Host, http.StatusFound)
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}

func wipe(w http.ResponseWriter, r *http.Request) { _ = os.Remove(r.URL.Path) }

func main() { http.Handle("/", authenticateHandler(http.HandlerFunc(wipe))) }
`
	scenarios(t, project, map[string]scenario{
		"is renamed": gives("", "func authenticateHandler", "func sessionMiddleware", `"/", authenticateHandler`, `"/", sessionMiddleware`),
	})
}

func TestAMendedBuildMakesNoOldGuardNew(t *testing.T) {
	const project = `-- go.mod --
module example.com/mended

go 1.24
-- main.go --
package main

import (
	"net/http"
	"os"
)

func verifyToken(r *http.Request) bool { return r.Header.Get("Token") == os.Getenv("TOKEN") }

func verifyPassword(r *http.Request) bool { return r.FormValue("password") == os.Getenv("PASSWORD") }

func wipe(w http.ResponseWriter, r *http.Request) {
	if !verifyToken(r) {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	_ = os.Remove(r.URL.Path)
}

func main() { http.HandleFunc("/", wipe); missing() }
`
	scenarios(t, project, map[string]scenario{
		"mended":             gives("", "; missing()", ""),
		"mended and unwired": gives(evidence.GuardUnwired, "; missing()", "", "!verifyToken(r)", "r == nil"),
	})
}

func TestAPythonServersChecksAreRefactoredOrSpoiled(t *testing.T) {
	const project = `-- app.py --
import hmac, store, time
from functools import wraps
from flask import Flask, abort, flash, redirect, request
from flask_login import LoginManager, current_user, login_user
app = Flask(__name__)
login_manager = LoginManager(app)
# helpers
def check_token(view):
    @wraps(view)
    def inner(*args):
        settings = args[0].settings
        token_enabled, token = settings.get("token_enabled"), settings.get("token")
        if token_enabled:
            if request.headers.get("x-api-key") != token:
                return "Invalid access", 403
        return view(*args)
    return inner
@app.before_request
def gate():
    if current_user.is_authenticated or request.endpoint == "login":
        return None
    else:
        return login_manager.unauthorized()
class User:
    def check_password(self, password):
        return store.hashed(password) == store.password
@app.post("/login")
def login():
    user, password = User(), request.form.get("password")
    if user.check_password(password):
        login_user(user)
        return redirect("/")
    else:
        flash("Incorrect password", "error")
    return redirect("/login")
def check_replay(nonce):
    """Say whether this nonce has been seen at any time before now."""
    store.tidy()
    return nonce in store.seen
def verify_signature(nonce, signature):
    if check_replay(nonce):
        return False
    if not hmac.compare_digest(store.sign(nonce), signature):
        return False
    return True
def peer_of(nonce, sent):
    if nonce:
        if abs(time.time() - sent) > 600:
            return None
        return store.load(nonce)
@check_token
def backup(config):
    return store.write_backup(config)
@check_token
def restore(config):
    return store.restore(config)
@app.post("/jobs/<job>")
def jobs(job):
    if not verify_signature(request.form["nonce"], request.form["signature"]):
        abort(403)
    config = peer_of(request.form["nonce"], request.date)
    if job == "backup":
        return backup(config)
    return restore(config)
`
	py := editsOf("app.py")
	scenarios(t, project, map[string]scenario{
		"a comparison becomes a predicate": py("", "# helpers\n", "def key_matches(expected):\n    return request.headers.get(\"x-api-key\") == expected\n",
			`request.headers.get("x-api-key") != token`, "not key_matches(token)"),
		"a helper is written out":       py("", "    if check_replay(nonce):", "    store.tidy()\n    if nonce in store.seen:"),
		"the hook drops its answer":     py(evidence.RefusalContinues, "return login_manager.unauthorized", "login_manager.unauthorized"),
		"any password will do":          py(evidence.GuardRemoved, "if user.check_password(password):", "if password:"),
		"a window contradicts a branch": py(evidence.GuardDead, "if abs(", "if not nonce and abs("),
		"one job loses its decorator":   py(evidence.GuardRemoved, "@check_token\ndef restore", "def restore"),
	})
}
