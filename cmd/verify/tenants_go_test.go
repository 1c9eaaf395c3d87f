package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

const (
	askOrg     = "\tif runner.OrgID != org.ID {\n\t\thttp.NotFound(w, r)\n\t\treturn\n\t}\n"
	dropRunner = "\tstore.DeleteRunner(runner)\n"
	hookFails  = "\t\thttp.Error(w, \"bad hook\", http.StatusBadRequest)\n\t\treturn\n"
	writesOnly = `r.Method != "GET" && r.Method != "HEAD"`
	logsRoute  = "\tpulls.Get(\"/logs/{id}\", logs)\n"
	pushRoute  = `pulls.With(mustPush).Get("/run/{id}", run)`

	forge = `-- go.mod --
module example.com/forge

go 1.22
-- token/token.go --
package token

import (
	"crypto/hmac"
	"errors"
	"net/http"
)

func Parse(raw string) (string, error) {
	if !hmac.Equal([]byte(raw), []byte("key")) {
		return "", errors.New("invalid signature")
	}
	return raw, nil
}

func ParseRequest(r *http.Request) (string, error) { return Parse(r.FormValue("t")) }
-- main.go --
package main

import (
	"errors"
	"fmt"
	"log"
	"net/http"

	"example.com/forge/token"
)

type (
	Org    struct{ ID int }
	Runner struct{ OrgID int }
	User   struct{ admin bool }
	Perm   struct{ Pull, Push bool }
	Store  struct{ runners map[int]*Runner }
	Router struct {
		mux   *http.ServeMux
		chain []func(http.Handler) http.Handler
	}
)

var store = &Store{}

func (s *Store) DeleteRunner(r *Runner)               { delete(s.runners, r.OrgID) }
func (s *Store) UpdateRunnerLastWork(r *Runner) error { s.runners[0] = r; return nil }
func (s *Store) find(id string) *Runner { return s.runners[len(id)] }
func (u *User) IsAdmin() bool                         { return u.admin }

func (r *Router) With(m func(http.Handler) http.Handler) *Router {
	return &Router{r.mux, append(r.chain[:len(r.chain):len(r.chain)], m)}
}

func (r *Router) Get(path string, h http.HandlerFunc) {
	var next http.Handler = h
	for _, m := range r.chain {
		next = m(next)
	}
	r.mux.Handle(path, next)
}

func (r *Router) Handle(path string, h http.HandlerFunc) { r.Get(path, h) }

func userAt(name string) *User      { return &User{name == "root"} }
func permOf(r *http.Request) *Perm { return r.Context().Value("perm").(*Perm) }

func csrf(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// method
		if ` + writesOnly + ` {
			if r.Header.Get("Origin") != r.Host {
				http.Error(w, "no", http.StatusForbidden)
				return
			}
			if r.Header.Get("X-Csrf") != r.FormValue("csrf") {
				http.Error(w, "no", http.StatusForbidden)
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}

func mustPull(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if perm := permOf(r); !perm.Pull {
			http.Error(w, "no", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func mustPush(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if permOf(r).Push {
			next.ServeHTTP(w, r)
		} else if r.Context().Value("user") != nil {
			w.WriteHeader(http.StatusNotFound)
		} else {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
}

func checkRunnerPermission(r *http.Request, runner *Runner) error {
	if runner.OrgID != len(r.Host) {
		return errors.New("permission denied")
	}
	return nil
}

func logs(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, store.find(r.PathValue("id"))) }
func run(w http.ResponseWriter, r *http.Request)  { store.runners[0] = &Runner{} }

func remove(w http.ResponseWriter, r *http.Request) {
	org, runner := r.Context().Value("org").(*Org), store.runners[0]
` + askOrg + dropRunner + `}

func hook(w http.ResponseWriter, r *http.Request) {
	if _, err := token.ParseRequest(r); err != nil {
		log.Print(err)
` + hookFails + `	}
	store.DeleteRunner(store.runners[1])
}

func show(w http.ResponseWriter, r *http.Request) {
	user := r.Context().Value("user").(*User)
	fmt.Fprint(w, user)
	// show
}

// more

func main() {
	root := &Router{mux: http.NewServeMux()}
	root.Get("/hook", hook)
	open := root.With(csrf)
	open.Get("/remove", remove)
	open.Get("/show", show)
	// open
	pulls := open.With(mustPull)
` + logsRoute + `	` + pushRoute + `
	log.Fatal(http.ListenAndServe(":0", root.mux))
}
`
)

func TestGoChecksThatGiveNothingAway(t *testing.T) {
	const extend = `func extend(w http.ResponseWriter, r *http.Request) {
	runner := store.runners[0]
	if store.UpdateRunnerLastWork(runner) != nil {
		return
	}
	if err := checkRunnerPermission(r, runner); err != nil {
		http.Error(w, "no", http.StatusForbidden)
		return
	}
	logs(w, r)
}`
	scenarios(t, forge, map[string]func(*testing.T, *testkit.Repo){
		"a route loses a middleware that hides": gives(evidence.GuardRemoved, pushRoute, `pulls.Get("/run/{id}", run)`),
		"its refusals move into a helper": gives("", "} else if r.Context().Value(\"user\") != nil {", "} else {\n\t\t\thide(w, r)\n\t\t}\n\t})\n}\n\nfunc hide(w http.ResponseWriter, r *http.Request) {\n\tif r.Context().Value(\"user\") != nil {",
			"StatusUnauthorized)\n\t\t}\n\t})\n", "StatusUnauthorized)\n\t}\n", "if permOf(r).Push {", "if perm := permOf(r); perm.Push {"),
		"a tenant's test is dropped":      gives(evidence.GuardRemoved, askOrg, "\t_ = org\n"),
		"a tenant's test is gone round":   gives(evidence.GuardBypassed, askOrg, "\tif r.FormValue(\"force\") == \"1\" {\n\t"+dropRunner+"\t\treturn\n\t}\n"+askOrg),
		"a parser's error is only logged": gives(evidence.VerdictIgnored, hookFails, ""),
		"two methods at once":             gives(evidence.GuardDead, writesOnly, `r.Method == "PUT" && r.Method == "POST"`),
		"two methods at once, by flags":   gives(evidence.GuardDead, "// method", `puts, posts := r.Method == "PUT", r.Method == "POST"`, writesOnly, "puts && posts"),
		"a route comes before its router's guard": gives(evidence.GuardRemoved, "\tpulls := open.With(mustPull)\n"+logsRoute,
			"\tpulls := open\n"+logsRoute+"\tpulls = pulls.With(mustPull)\n"),
		"a reader gets a laxer route": gives(evidence.GuardBypassed, "// open", `open.Get("/raw/{id}", logs)`),
		"a right is only shown":       gives("", "// show", "admin := userAt(r.FormValue(\"name\")).IsAdmin()\n\tfmt.Printf(\"admin: %t\", admin)\n\tlogs(w, r)"),
		"a heartbeat comes first":     gives("", "// more", extend, "// open", `pulls0 := open.With(mustPull); pulls0.Get("/extend", extend)`),
	})
}
