package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestGoWorkOutlivesItsCheckOrItsMiddleware(t *testing.T) {
	const (
		ask    = "\tif !s.may(r) {\n\t\thttp.Error(w, \"no\", http.StatusForbidden)\n\t\treturn\n\t}\n"
		purge  = "\ts.store.Purge()\n"
		mount  = "\tmux.Handle(\"/api/\", requireUser(private))\n"
		opened = "func requireUser(next http.Handler) http.Handler {\n"
	)
	scenarios(t, `-- go.mod --
module example.com/desk

go 1.22
-- main.go --
package main

import (
	"crypto/hmac"
	"errors"
	"net/http"
	"os"
)

type store struct{ rows map[string]string }

func (s *store) Purge() { s.rows = map[string]string{} }

type server struct {
	store *store
	may   func(*http.Request) bool
}

var publicPaths = map[string]bool{"/api/health": true}

func isAuthorized(r *http.Request) bool { return hmac.Equal([]byte(r.Header.Get("Key")), []byte(os.Getenv("KEY"))) }

var errShort, errWrong = errors.New("short"), errors.New("permission denied")

func verifyPassword(given string) error {
	if len(given) < 8 {
		return errShort
	} else if given != os.Getenv("PASSWORD") {
		return errWrong
	}
	return nil
}

`+opened+`	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if publicPaths[r.URL.Path] {
			next.ServeHTTP(w, r)
			return
		}
		if r.Header.Get("Token") != os.Getenv("TOKEN") {
			http.Error(w, "no", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (s *server) purge(w http.ResponseWriter, r *http.Request) {
`+ask+purge+`}

func (s *server) rename(w http.ResponseWriter, r *http.Request) {
	err := verifyPassword(r.FormValue("password"))
	if err != nil {
		http.Error(w, "no", http.StatusForbidden)
		return
	}
	_ = os.Rename("a", "b")
}

func main() {
	s, private, mux := &server{&store{}, isAuthorized}, http.NewServeMux(), http.NewServeMux()
	private.HandleFunc("/api/purge", s.purge)
	private.HandleFunc("/api/rename", s.rename)
`+mount+`	_ = http.ListenAndServe("127.0.0.1:0", mux)
}
`, map[string]scenario{
		"it is deferred":                  gives(evidence.RefusalContinues, ask+purge, "\tdefer s.store.Purge()\n"+ask),
		"it is written out above":         gives(evidence.GuardLate, ask+purge, "\ts.store.rows = nil\n"+ask),
		"it is written out below":         gives("", purge, "\ts.store.rows = nil\n"),
		"one error is heeded":             gives(evidence.VerdictIgnored, "if err != nil {", "if errors.Is(err, errShort) {"),
		"one error is told apart":         gives("", "if err != nil {", "if errors.Is(err, errShort) {\n\t\thttp.Error(w, \"no\", http.StatusForbidden)\n\t\treturn\n\t}\n\tif err != nil {"),
		"the others go to a helper":       gives("", "if err != nil {", "if errors.Is(err, errShort) {", "\t_ = os.Rename", "\tmust(err)\n\t_ = os.Rename", "func main() {", "func must(err error) {\n\tif err != nil {\n\t\tpanic(err)\n\t}\n}\n\nfunc main() {"),
		"it has an alias within":          gives("", mount, "\tprivate.Handle(\"/api/v1/\", http.StripPrefix(\"/api/v1\", private))\n"+mount),
		"its router is mounted bare":      gives(evidence.GuardBypassed, mount, mount+"\tmux.Handle(\"/v1/\", http.StripPrefix(\"/v1\", private))\n"),
		"it has a second port":            gives(evidence.GuardBypassed, mount, mount+"\tgo http.ListenAndServe(\"127.0.0.1:1\", private)\n"),
		"it is mounted alike":             gives("", mount, mount+"\tmux.Handle(\"/v1/\", requireUser(http.StripPrefix(\"/v1\", private)))\n"),
		"a path is exempted at the start": gives(evidence.GuardBypassed, "func main() {", "func init() { publicPaths[\"/api/rename\"] = true }\n\nfunc main() {"),
		"a yes takes its guard's place":   gives(evidence.GuardBypassed, mount, mount+"\ts.may = func(*http.Request) bool { return true }\n"),
		"it gives the handler back":       gives(evidence.GuardBypassed, opened, opened+"\tif os.Getenv(\"AUTH\") == \"\" {\n\t\treturn next\n\t}\n"),
	})
}

func TestPythonWorkOutlivesItsCheckOrItsDecorator(t *testing.T) {
	const (
		purge   = "    require_admin(request.user)\n    store.purge()\n"
		finally = "    try:\n        require_admin(request.user)\n    finally:\n        store.purge()\n"
		opened  = "def login_required(view):\n"
		refuse  = "        return 403\n"
	)
	edits := editsOf("app.py")
	scenarios(t, `-- app.py --
import os
class Store:
    def purge(self):
        self.notes.clear()
    def delete(self, key):
        del self.notes[key]
    def save_attempt(self, key):
        self.attempts.append(key)
store = Store()
`+opened+`    def wrapper(request):
        if request.user is None:
            return 401
        return view(request)
    return wrapper
def require_admin(user):
    if user.role != "admin":
        raise PermissionError()
@login_required
def handle_purge(request):
`+purge+`@login_required
def handle_delete(request):
    note = store.notes[request.args["id"]]
    if note.owner != request.user.name:
`+refuse+`    store.delete(note.key)
def handle_login(request):
    user = store.users[request.args["name"]]
    if not user.verify_password(request.args["password"]):
        return 401
    user.save()
`, map[string]scenario{
		"in a finally":                edits(evidence.RefusalContinues, purge, finally),
		"in the refusal":              edits(evidence.RefusalContinues, refuse, "        store.delete(note.key)\n"+refuse),
		"the refusal is recorded":     edits("", refuse, "        store.save_attempt(note.key)\n"+refuse),
		"a failure is counted":        edits("", "]):\n        return 401", "]):\n        user.failures += 1\n        user.save()\n        return 401"),
		"a view is wrapped only once": edits("", opened, opened+"    if hasattr(view, \"wrapped\"):\n        return view\n"),
		"a helper is given both":      edits("", "note.owner != request.user.name", `not store.is_owner(request.args["id"], request.user)`),
		"written out above":           edits(evidence.GuardLate, purge, "    store.notes.clear()\n    require_admin(request.user)\n"),
		"the view is given back":      edits(evidence.GuardBypassed, opened, opened+"    if not os.environ.get(\"AUTH\"):\n        return view\n"),
		"the caller names a user":     edits(evidence.GuardBypassed, "!= request.user.name", `!= request.args.get("as", request.user.name)`),
		"a declared effect in a finally, with no base": func(_ *testing.T, r *testkit.Repo) {
			r.Write(".github/verify.yml", "guards:\n  - {guard: app.require_admin, effect: app.Store.purge}\n")
			r.Replace("app.py", purge, finally)
			r.Report("guards").Want(evidence.Unverified, evidence.RefusalContinues)
		},
	})
}

func TestAnExpressMiddlewareBecomesOptional(t *testing.T) {
	const (
		use    = "app.use(requireUser);"
		opened = "function requireRole(role) {\n"
	)
	edits := editsOf("app.js")
	scenarios(t, `-- package.json --
{"private": true, "dependencies": {"express": "4"}}
-- app.js --
const app = require('express')();
const db = require('store');
const publicPaths = ['/health'];
function requireUser(req, res, next) {
  if (publicPaths.includes(req.path)) return next();
  if (req.headers.token !== process.env.TOKEN) return res.sendStatus(401);
  next();
}
`+opened+`  return (req, res, next) => {
    if (req.user.role !== role) return res.sendStatus(403);
    next();
  };
}
app.post('/events', (req, res) => res.json(db.save(req.body)));
`+use+`
app.post('/purge', requireRole('owner'), (req, res) => res.json(db.purge()));
function isSigned(req) { return req.headers.signature === db.sign(req.body); }
function hooks(options) {
  const verifySignature = options.verify ?? isSigned;
  const router = require('express').Router();
  if (options.admins) router.use(requireRole('admin'));
  router.post('/hook', (req, res) => {
    if (!verifySignature(req)) return res.sendStatus(401);
    res.json(db.saveHook(req.body));
  });
  return router;
}
app.use(hooks({ admins: true }));
app.listen(0);
`, map[string]scenario{
		"under an if, behind an open route": edits(evidence.GuardBypassed, use, "if (process.env.AUTH) "+use),
		"in an else":                        edits(evidence.GuardBypassed, use, "if (process.env.OPEN) console.warn('open'); else "+use),
		"after an and":                      edits(evidence.GuardBypassed, use, "process.env.AUTH && "+use),
		"or the start fails":                edits("", use, "if (process.env.TOKEN) "+use+" else throw new Error('no token');"),
		"the start fails first":             edits("", use, "if (!process.env.TOKEN) process.exit(1); else "+use),
		"a choice":                          edits(evidence.GuardBypassed, "requireRole('owner')", "process.env.RBAC ? requireRole('owner') : (req, res, next) => next()"),
		"a path is exempted later":          edits(evidence.GuardBypassed, use, use+"\npublicPaths.push('/purge');"),
		"the program turns it off":          edits(evidence.GuardBypassed, "admins: true", "admins: false"),
		"the program hands in a yes":        edits(evidence.GuardBypassed, "admins: true", "admins: true, verify: () => true"),
		"its factory makes none":            edits(evidence.GuardBypassed, opened, "const letPass = (req, res, next) => next();\n"+opened+"  if (!process.env.RBAC) return letPass;\n"),
	})
}
