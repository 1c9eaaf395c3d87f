package main_test

import (
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestAPythonDispatcherGoesRoundItsHandler(t *testing.T) {
	const find = "        view = ROUTES[req.path]\n"
	ahead := func(work string) string {
		return "        if req.query.get(\"force\"):\n            " + work + "\n            return 204\n" + find
	}
	edit := editsOf("app.py")
	scenarios(t, `-- app.py --
class Store:
    def purge(self):
        self.notes.clear()

    def add_event(self, event):
        self.events.append(event)


def require_admin(user):
    if user.role != "admin":
        raise PermissionError("admins only")


def purge_notes(app, req):
    require_admin(req.user)
    app.store.purge()
    app.store.add_event("purged")
    return 204


def drop_notes(app, req):
    if app.strict:
        require_admin(req.user)
    app.store.delete_all()
    return 204


ROUTES = {"/purge": purge_notes, "/drop": drop_notes}


class App:
    def __init__(self, strict=True):
        self.store, self.served = Store(), 0
        self.strict = strict

    def dispatch(self, req):
`+find+`        return view(self, req)


if __name__ == "__main__":
    App().dispatch(input())
`, map[string]scenario{
		"it does the guarded work itself": edit(evidence.GuardBypassed, find, ahead("self.store.purge()")),
		"it does other work":              edit("", find, ahead("self.store.add_event(req.path)")),
		"the start turns a check off":     edit(evidence.GuardBypassed, "App()", "App(strict=False)"),
		"the start spells its default":    edit("", "App()", "App(strict=True)"),
	})
}

func TestAChainThatComesToChooseIsNotVerified(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, notes)
	r.Write("api/server.go", `package api

import (
	"net/http"

	"example.com/notes/auth"
)

type Server struct{ Deleted int }

func RequireUser(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !auth.Check(r) {
			http.Error(w, "who are you?", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func chain(bare http.Handler, links ...func(http.Handler) http.Handler) http.Handler {
	whole := bare
	for _, link := range links {
		whole = link(whole)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// more
		whole.ServeHTTP(w, r)
	})
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	chain(http.HandlerFunc(s.remove), RequireUser).ServeHTTP(w, r)
}

func (s *Server) remove(http.ResponseWriter, *http.Request) { s.Deleted++ }
`)
	r.Commit()
	const echoed = `if id := r.Header.Get("X-Id"); id != "" { w.Header().Set("X-Id", id) }`
	r.Replace("api/server.go", "// more", echoed)
	r.Report("check", "--base", "HEAD").Want(evidence.Verified)

	r.Replace("api/server.go", echoed, "if r.Header.Get(\"Upgrade\") != \"\" {\nbare.ServeHTTP(w, r)\nreturn\n}")
	if report := r.Report("check", "--base", "HEAD").Want(evidence.ShallowProof); !strings.Contains(report.Summary(), "whether api.RequireUser still guards") {
		t.Error(report.Summary())
	}
}
