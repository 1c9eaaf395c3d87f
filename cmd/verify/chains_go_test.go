package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestAGoChainIsRearranged(t *testing.T) {
	const (
		ask = `			if err := verifyCookie(r); err != nil {
				http.Error(w, "no", http.StatusForbidden)
				return
			}
`
		askXSRF = `			if r.Header.Get("X-Xsrf") != r.FormValue("xsrf") {
				http.Error(w, "no", http.StatusForbidden)
				return
			}
`
		project = `-- go.mod --
module example.com/files

go 1.22
-- main.go --
package main

import (
	"errors"
	"net/http"
	"os"
)

type (
	Link  func(http.Handler) http.Handler
	Chain struct{ links []Link }
)

var Mode = os.Getenv("MODE")

func NewChain(links ...Link) *Chain { return &Chain{links} }

func (c *Chain) Append(links ...Link) *Chain { return &Chain{append(c.links[:len(c.links):len(c.links)], links...)} }

func (c *Chain) AppendChain(other *Chain) *Chain { return c.Append(other.links...) }

func (c *Chain) Then(h http.HandlerFunc) (next http.Handler) {
	next = h
	for _, link := range c.links {
		next = link(next)
	}
	return next
}

func verifyCookie(r *http.Request) error {
	if r.Header.Get("Cookie") != os.Getenv("COOKIE") {
		return errors.New("permission denied")
	}
	return nil
}

func isAdmin(r *http.Request) bool { return r.Host == "admin" }

func signedIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if Mode != "open" {
` + ask + askXSRF + `		}
		next.ServeHTTP(w, r)
	})
}

func actAs(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if otherUser := r.Header.Get("X-Impersonate"); otherUser != "" {
			if !isAdmin(r) {
				http.Error(w, "no", http.StatusForbidden)
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}

func remove(w http.ResponseWriter, r *http.Request) {
	// first
	os.Remove(r.URL.Path)
}

// more

func main() {
	plain := NewChain()
	http.Handle("/remove", plain.Append(signedIn, actAs).Then(remove))
}
`
	)
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"a chain is added to another": gives("", "plain := NewChain()", "plain, guarded := NewChain(), NewChain(signedIn, actAs)", "Append(signedIn, actAs).Then", "AppendChain(guarded).Then"),
		"a check under a setting moves into a helper": gives("", askXSRF, "", "err := verifyCookie(r);", "err := userFromCookie(r);", "// more",
			"func userFromCookie(r *http.Request) error {\n\tif r.Header.Get(\"X-Xsrf\") != r.FormValue(\"xsrf\") {\n\t\treturn errors.New(\"forbidden\")\n\t}\n\tif verifyCookie(r) != nil {\n\t\treturn errors.New(\"forbidden\")\n\t}\n\treturn nil\n}"),
		"the guard of posing as another is edited": gives("", `r.Host == "admin"`, `r.Host == "root"`),
		"a setting asks for a password": gives("", "// first",
			"if password := r.FormValue(\"password\"); Mode == \"strict\" && password == \"\" {\n\t\thttp.Error(w, \"no\", http.StatusForbidden)\n\t\treturn\n\t}"),
	})
}

func TestAGoMiddlewareWithASecondParameterIsProven(t *testing.T) {
	t.Parallel()
	testkit.NewRepo(t, `-- go.mod --
module example.com/files

go 1.22
-- files.go --
package files

import "net/http"

type (
	Settings struct{ Key string }
	Link     func(*Settings, http.Handler) http.Handler
	Chain    []Link
)

func NewChain(links ...Link) Chain { return links }

func (c Chain) Then(next http.Handler) http.Handler {
	for _, link := range c {
		next = link(&Settings{"key"}, next)
	}
	return next
}

func requireKey(s *Settings, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Key") != s.Key {
			http.Error(w, "no", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

var removed bool

func remove(http.ResponseWriter, *http.Request) { removed = true }

func Routes() http.Handler { return NewChain(requireKey).Then(http.HandlerFunc(remove)) }
-- files_test.go --
package files

import (
	"net/http/httptest"
	"testing"
)

func TestStranger(t *testing.T) {
	if Routes().ServeHTTP(httptest.NewRecorder(), httptest.NewRequest("GET", "/", nil)); removed {
		t.Error("removed")
	}
}
`).Report("check", "--all").Want(evidence.Verified)
}
