package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
)

func TestAGoServerWithShorthandsAndMakers(t *testing.T) {
	const (
		theme     = `r.Handle("/theme", authenticated(saveTheme, false))`
		grouped   = "looks := r.Subrouter()\nlooks.Use(adminOnly)\nlooks.HandleFunc(\"/theme\", saveTheme)"
		shorthand = "func adminOnly(next http.Handler) http.Handler { return "
		export    = `r.Get("/export", exportAll("json"), requireKey, requireAdmin)`
		compare   = "if !checkPassword(old, user) {\nreturn errors.New(\"try again\")\n}\n"
		update    = "if _, err := db.WithContext(ctx).UpdateSimple(now); err != nil {\nreturn err\n}\n"
	)
	scenarios(t, `-- go.mod --
module example.com/status

go 1.24

require github.com/gorilla/mux v1.8.0

replace github.com/gorilla/mux => ./testdata/mux
-- testdata/mux/go.mod --
module github.com/gorilla/mux
-- testdata/mux/mux.go --
package mux

import (
	"context"
	"net/http"
)

type Router struct{ http.ServeMux }
type MiddlewareFunc func(http.Handler) http.Handler

func (r *Router) Subrouter() *Router { return &Router{} }
func (r *Router) Use(...MiddlewareFunc) {}
func (r *Router) Get(string, http.HandlerFunc, ...MiddlewareFunc) {}

type DB struct{}

func (d DB) WithContext(context.Context) DB { return d }
func (d DB) UpdateSimple(string) (int, error) { return 1, nil }
-- main.go --
package main

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"net/http"
	"os"

	"github.com/gorilla/mux"
)

var db mux.DB

func checkHash(given, stored string) bool { return subtle.ConstantTimeCompare([]byte(given), []byte(stored)) == 1 }
func isAdmin(r *http.Request) bool { return r.Header.Get("Role") == os.Getenv("ADMIN") }
func checkPassword(given, user string) bool { return given == os.Getenv(user) }

func authenticated(handler func(http.ResponseWriter, *http.Request), quiet bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !isAdmin(r) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler(w, r)
	})
}

func requireKey(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := ticketOf(r); err != nil || r.Header.Get("Key") != os.Getenv("KEY") {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func requireAdmin(next http.Handler) http.Handler { return authenticated(next.ServeHTTP, true) }

func turnAway(w http.ResponseWriter, name string) {
	if name == "" {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	w.WriteHeader(http.StatusForbidden)
}

func listed(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Host != os.Getenv("HOST") {
			turnAway(w, r.Host)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func setJwtToken(w http.ResponseWriter, name string) string {
	http.SetCookie(w, &http.Cookie{Name: "jwt", Value: name})
	return name
}

func login(w http.ResponseWriter, r *http.Request) {
	token := ""
	if checkPassword(r.FormValue("password"), r.Host) {
		token = setJwtToken(w, r.Host)
		_, _ = w.Write([]byte(token))
	} else {
		w.WriteHeader(http.StatusUnauthorized)
	}
}

func requireLogin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, ok := authUser(r.Host, r.Header.Get("Password")); !ok {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func authUser(name, passwordHash string) (os.FileInfo, bool) {
	user, err := os.Stat(name)
	if err != nil {
		return nil, false
	}
	if checkHash(passwordHash, user.Name()) {
		_ = os.Remove(name + ".lock")
		return user, true
	}
	return nil, false
}

func parseTicket(text string) (string, error) {
	if subtle.ConstantTimeCompare([]byte(text), []byte(os.Getenv("TICKET"))) != 1 {
		return "", os.ErrInvalid
	}
	return text, nil
}

func ticketOf(r *http.Request) (string, error) {
	return parseTicket(r.URL.RawQuery)
}

type gates struct{ Middleware mux.MiddlewareFunc }

func pickGates() gates {
	if os.Getenv("KEY") != "" {
		return gates{Middleware: requireKey}
	}
	return gates{Middleware: requireLogin}
}

func change(ctx context.Context, user, old, now string) error {
`+compare+update+`return os.Remove(user + ".session")
}

func saveTheme(w http.ResponseWriter, r *http.Request) { _ = os.WriteFile(r.Host, nil, 0o600) }
func saveUser(w http.ResponseWriter, r *http.Request) { _ = os.WriteFile(r.URL.Path, nil, 0o600) }
func dropBlob(w http.ResponseWriter, r *http.Request) { _ = change(r.Context(), r.Host, r.FormValue("old"), r.FormValue("new")) }
func exportAll(format string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, "all."+format) }
}

func printed(handler func(*http.Request) any) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _ = json.NewEncoder(w).Encode(handler(r)) })
}
func updateIndex(name string) { _ = os.WriteFile(name, nil, 0o600) }
func reindex(w http.ResponseWriter, r *http.Request) { updateIndex(r.Host) }
func listBlobs(r *http.Request) any { return r.Host }

// helpers
func main() {
	r, picked := &mux.Router{}, pickGates()
	`+theme+`
	`+export+`
	blobs, keys := r.Subrouter(), r.Subrouter()
	blobs.Use(picked.Middleware)
	blobs.HandleFunc("/blob", dropBlob)
	keys.Use(picked.Middleware)
	keys.HandleFunc("/key", http.NotFound)
	index := r.Subrouter()
	index.Use(requireKey)
	index.Use(listed)
	r.HandleFunc("/login", login)
	site := r.Subrouter()
	if os.Getenv("PRIVATE") != "" {
		site.Use(requireLogin)
	}
	site.Handle("/user", authenticated(saveUser, false))
	index.HandleFunc("/index", reindex)
	index.Handle("/blobs", printed(listBlobs))
	_ = http.ListenAndServe(":0", r)
}
`, map[string]scenario{
		"a group with a shorthand":    gives("", theme, grouped, "// helpers", shorthand+"authenticated(next.ServeHTTP, false) }"),
		"a group with an empty one":   gives(evidence.GuardRemoved, theme, grouped, "// helpers", shorthand+"next }"),
		"one of two is picked":        gives(evidence.GuardRemoved, "blobs.Use(picked.Middleware)\n", ""),
		"made again, bare":            gives(evidence.GuardBypassed, export, export+"\n"+`r.Get("/dump", exportAll("json"))`),
		"made again, to sign in":      gives("", export, export+"\n"+`r.Get("/login", exportAll("json"))`),
		"made again, for any key":     gives(evidence.GuardBypassed, export, export+"\n"+`r.Get("/dump", exportAll("json"), requireKey)`),
		"made again, guarded":         gives("", export, export+"\n"+`r.Get("/dump", exportAll("json"), requireKey, requireAdmin)`),
		"an adapted handler writes":   gives("", "any { return r.Host }", "any { updateIndex(r.Host); return r.Host }"),
		"a helper denies in two ways": gives(evidence.GuardRemoved, "index.Use(listed)\n", ""),
		"behind a setting alone":      gives(evidence.GuardBypassed, "\tsite.Handle(", "site.Handle(\"/users\", http.HandlerFunc(saveUser))\nsite.Handle("),
		"a cookie comes first":        gives(evidence.GuardLate, "token = setJwtToken(w, r.Host)", "", `token := ""`, "token := setJwtToken(w, r.Host)"),
		"no password":                 gives(evidence.GuardBypassed, "\tif checkHash(", "\tif passwordHash == \"\" {\nreturn user, true\n}\nif checkHash("),
		"a parser's error":            gives(evidence.VerdictIgnored, "return parseTicket(r.URL.RawQuery)", "ticket, _ := parseTicket(r.URL.RawQuery)\nreturn ticket, nil"),
		"an update with a context":    gives(evidence.GuardLate, compare+update, update+compare),
	})
}

func TestOldWaysRoundAGoGuardThatIsEdited(t *testing.T) {
	scenarios(t, `-- go.mod --
module example.com/status

go 1.24
-- main.go --
package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
)

type Group struct{ Public struct{ Bool bool } }

var groups = map[string]*Group{}

func groupNamed(name string) *Group { return groups[name] }
func inSetup() bool { return os.Getenv("SETUP") != "" }
func isAdmin(r *http.Request) bool { return r.Header.Get("Role") == os.Getenv("ADMIN") }

func isReadAuthenticated(r *http.Request) bool {
	if ok := inSetup(); ok {
		return true
	}
	return isAdmin(r)
}

func findGroup(r *http.Request) (*Group, error) {
	g := groupNamed(r.FormValue("name"))
	if !g.Public.Bool && !isReadAuthenticated(r) {
		return nil, errors.New("not authenticated")
	}
	return g, nil
}

func main() {
	http.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, must(findGroup(r))) })
}

func must(g *Group, err error) any {
	if err != nil {
		return err
	}
	return g
}
`, map[string]scenario{
		"it asks for a header":          gives("", "return isAdmin(r)", "if r.Header.Get(\"Tenant\") == \"\" || !isAdmin(r) {\nreturn false\n}\nreturn r.Host != os.Getenv(\"CLOSED\")"),
		"it asks about another request": gives("", "return isAdmin(r)", "return isAdmin(r.Clone(r.Context()))"),
	})
}
