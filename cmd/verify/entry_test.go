package main_test

import (
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

const (
	askWord     = "\tif r.FormValue(\"word\") != os.Getenv(\"WORD\") {\n\t\thttp.Error(w, \"no\", http.StatusUnauthorized)\n\t\treturn\n\t}\n"
	keepUser    = "\tcurrent.Values[\"user\"] = r.Host\n"
	keepLocale  = "\tcurrent.Values[\"locale\"] = r.Host\n"
	compareWord = "\tif m.Word != nil {\n\t\tif !hmac.Equal(m.Word, []byte(word)) {\n\t\t\treturn false, nil\n\t\t}\n\t}\n"
	askList     = "\tif ok, err := s.Authenticate(r.Host, r.FormValue(\"word\")); err != nil || !ok {\n\t\thttp.Error(w, \"no\", http.StatusUnauthorized)\n\t\treturn\n\t}\n"

	club = `-- go.mod --
module example.com/club

go 1.22
-- main.go --
package main

import (
	"crypto/hmac"
	"errors"
	"net/http"
	"os"
)

type session struct{ Values map[string]string }

var current session

func signIn(w http.ResponseWriter, r *http.Request) {
` + askWord + keepUser + keepLocale + `	http.Redirect(w, r, "/", http.StatusSeeOther)
}

type source interface {
	Authenticate(name, word string) (bool, error)
}

type member struct{ Word []byte }

type listed map[string]*member

func (l listed) Authenticate(name, word string) (bool, error) {
	m := l[name]
	if m == nil {
		return false, errors.ErrUnsupported
	}
` + compareWord + `	return true, nil
}

type shared struct{}

func (shared) Authenticate(_, word string) (bool, error) {
	return hmac.Equal([]byte(word), []byte(os.Getenv("WORD"))), nil
}

var sources = []source{listed{}, shared{}}

func leave(w http.ResponseWriter, r *http.Request) {
	s := sources[len(r.Host)]
` + askList + `	_ = os.Remove(r.Host)
}

func requireToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Token") != os.Getenv("TOKEN") {
			http.Error(w, "no", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func requireAdmin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Role") != "admin" {
			http.Error(w, "no", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

type router struct{}

func (r *router) With(func(http.Handler) http.Handler) *router { return r }
func (r *router) Use(func(http.Handler) http.Handler)          {}
func (r *router) Get(string, http.HandlerFunc)                 {}

func dump(w http.ResponseWriter, r *http.Request) { _, _ = w.Write([]byte(os.Getenv("DATA"))) }

func main() {
	http.HandleFunc("/in", signIn)
	http.HandleFunc("/leave", leave)
	api, pages := &router{}, &router{}
	api.Use(requireToken)
	api.With(requireAdmin).Get("/dump", dump)
	pages.Use(requireToken)
	pages.With(requireAdmin).Get("/backup", dump)
}
`
)

func TestAChangeToWhoGetsIn(t *testing.T) {
	scenarios(t, club, map[string]func(*testing.T, *testkit.Repo){
		"the session gets its user first":   gives(evidence.GuardLate, askWord+keepUser, keepUser+askWord),
		"the session gets its locale first": gives("", askWord+keepUser+keepLocale, keepLocale+askWord+keepUser),
		"one of two routes loses a guard":   gives(evidence.GuardRemoved, `api.With(requireAdmin).Get`, `api.Get`),
		"one of two routes goes":            gives("", "\tapi.With(requireAdmin).Get(\"/dump\", dump)\n", ""),
		"a comparison moves to a helper": gives("", compareWord, "\tif !m.accepts(word) {\n\t\treturn false, nil\n\t}\n", "type shared", `func (m *member) accepts(word string) bool {
	if m.Word == nil {
		return true
	}
	return hmac.Equal(m.Word, []byte(word))
}

type shared`),
	})
}

func TestASignInBehindAMiddleware(t *testing.T) {
	const ask = "\tif !validateCredentials(name, password) {\n\t\treturn &invalidCredentialsError{}\n\t}\n"
	const keep = "\theld.Values[\"user\"] = name\n\tif err := json.NewEncoder(os.Stdout).Encode(held); err != nil {\n\t\treturn err\n\t}\n"
	project := strings.NewReplacer(`"errors"`, `"encoding/json"; "errors"`, `http.HandleFunc("/in", signIn)`, `http.Handle("/in", requireToken(http.HandlerFunc(signIn)))`,
		askWord+keepUser, "\tif enter(r, r.Host, r.FormValue(\"word\")) != nil {\n\t\treturn\n\t}\n",
		"type source", `type invalidCredentialsError struct{}

func (*invalidCredentialsError) Error() string { return "no" }

func validateCredentials(name, password string) bool { return password == os.Getenv(name) }

func enter(r *http.Request, name, password string) error {
	held := sessionOf(r)
`+ask+keep+`	return nil
}

func sessionOf(r *http.Request) *session { return r.Context().Value("session").(*session) }

type source`).Replace(club)
	scenarios(t, project, map[string]scenario{"the session gets its user first": gives(evidence.GuardLate, ask+keep, keep+ask)})
}
