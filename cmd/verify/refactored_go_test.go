package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
)

func TestAGoServersChecksAreRefactoredOrSpoiled(t *testing.T) {
	const (
		limit    = "\tif _, ok, _ := allowAttempt(r.Host); !ok {\n\t\thttp.Error(w, \"rate limit exceeded\", http.StatusTooManyRequests)\n\t\treturn\n\t}\n"
		password = "\tif !verifyPassword(r.FormValue(\"password\")) {\n\t\thttp.Error(w, \"no\", http.StatusUnauthorized)\n\t\treturn\n\t}\n"
		admin    = "\tif !isAdmin {\n\t\treply(w, errForbidden)\n\t\treturn\n\t}\n"
		open     = "\t\tif os.Getenv(\"OPEN\") == \"1\" || os.Getenv(\"TOKEN\") == \"\" {\n\t\t\tnext.ServeHTTP(w, r)\n\t\t\treturn\n\t\t}\n\t\tif r.Method == http.MethodOptions {"
		project  = `-- go.mod --
module example.com/vault

go 1.24

require example.com/jwtauth v0.0.0

replace example.com/jwtauth => ./testdata/jwtauth
-- testdata/jwtauth/go.mod --
module example.com/jwtauth

go 1.24
-- testdata/jwtauth/jwtauth.go --
package jwtauth

import "net/http"

func WithKey(string) func(http.Handler) http.Handler { return func(h http.Handler) http.Handler { return h } }
-- main.go --
package main

import (
	"errors"
	"net/http"
	"os"
	"strings"

	"example.com/jwtauth"
)

var (
	turns, grants = map[string]int{}, map[string]string{}
	errForbidden  = errors.New("forbidden")
)

func count(key string) (int, bool) { turns[key]++; return turns[key], turns[key] < 3 }

func allowAttempt(key string) (int, bool, error) {
	n, ok := count(key)
	return n, ok, nil
}

func verifyPassword(given string) bool { return given == os.Getenv("PASSWORD") }

func signIn(w http.ResponseWriter, r *http.Request) {
` + limit + password + `	_ = os.WriteFile(r.Host, nil, 0o600)
}

func reply(w http.ResponseWriter, err error) {
	if err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
	}
}

// helpers

func review(w http.ResponseWriter, r *http.Request) {
	isAdmin := grants[r.Host] == "admin"
` + admin + `	err := os.Remove(r.URL.Path)
	reply(w, err)
}

func verifyLink(token string) error {
	if grants[token] == "" {
		return errForbidden
	}
	return nil
}

func handleArchive(w http.ResponseWriter, name string) { _, _ = w.Write([]byte(os.Getenv(name))) }

func handleLog(w http.ResponseWriter) { _, _ = w.Write([]byte(os.Getenv("LOG"))) }

func download(w http.ResponseWriter, r *http.Request) {
	if err := verifyLink(r.URL.Path); err != nil {
		http.Error(w, "no", http.StatusForbidden)
		return
	}
	if strings.HasSuffix(r.URL.Path, ".log") {
		handleLog(w)
		return
	}
	handleArchive(w, grants[r.URL.Path])
}

func hasPermission(peer, right string) bool { return grants[peer] == right }

func store(peer, name string) error {
	allowed := name == peer && hasPermission(peer, "own") || hasPermission(peer, "write")
	if !allowed {
		return errors.New("not allowed")
	}
	return os.WriteFile(name, nil, 0o600)
}

func verifyToken(r *http.Request) bool { return r.Header.Get("Token") == os.Getenv("TOKEN") }

func requireToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
` + open + `
			next.ServeHTTP(w, r)
			return
		}
		if !verifyToken(r) {
			http.Error(w, "no", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func session(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		jwtauth.WithKey(grants[r.Host])(next).ServeHTTP(w, r)
	})
}

func profile(w http.ResponseWriter, r *http.Request) { _ = os.Remove(r.Host) }

func avatar(w http.ResponseWriter, r *http.Request) { _ = os.Remove(r.URL.Path) }

type router struct{}

func (router) Get(string, http.HandlerFunc, ...func(http.Handler) http.Handler) {}

func main() {
	_ = store(os.Args[1], os.Args[2])
	http.HandleFunc("/in", signIn)
	http.HandleFunc("/download", download)
	http.Handle("/review", requireToken(http.HandlerFunc(review)))
	router{}.Get("/me", profile, session)
	router{}.Get("/avatar", avatar, session)
}
`
		helper = "func onlyModerators(w http.ResponseWriter, may bool) bool {\n\tif may {\n\t\treturn false\n\t}\n\treply(w, errForbidden)\n\treturn true\n}\n"
	)
	scenarios(t, project, map[string]scenario{
		"the limit sinks below the password": gives(evidence.GuardLate, limit+password, password+limit),
		"the limit always allows":            gives(evidence.VerdictIgnored, "n, ok := count(key)\n\treturn n, ok,", "n, _ := count(key)\n\treturn n, true,"),
		"a helper says that it has refused":  gives("", "// helpers\n", helper, admin, "\tif onlyModerators(w, isAdmin) {\n\t\treturn\n\t}\n"),
		"a branch serves ahead of the link": gives(evidence.GuardBypassed, "\tif err := verifyLink",
			"\tif name := r.FormValue(\"op\"); name != \"\" {\n\t\thandleArchive(w, name)\n\t\treturn\n\t}\n\tif err := verifyLink"),
		"a joint verdict is overwritten": gives(evidence.VerdictIgnored, "\tif !allowed {", "\tallowed = strings.TrimSpace(name) != \"\"\n\tif !allowed {"),
		"two ways in are joined":         gives("", open, "\t\toff := os.Getenv(\"OPEN\") == \"1\" || os.Getenv(\"TOKEN\") == \"\"\n\t\tif off || r.Method == http.MethodOptions {"),
		"a route loses its wrapper":      gives(evidence.GuardRemoved, "profile, session)", "profile)"),
	})
}
