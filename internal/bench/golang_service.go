package main

import (
	"fmt"
	"strings"
	"time"
)

// service describes a generated Go project: an HTTP server whose packages share
// one guard and call it once in each handler. A handler has three mutants. Of
// every five handlers, one has a test of the status only and one of the happy path only.
type service struct {
	packages, handlers int
	// happy is the number of further tests in each package, which pass through
	// guards and see no refusal. Together they take slow.
	happy int
	slow  time.Duration
}

func (s service) mutants() int { return s.packages * s.handlers * 3 }

func (s service) files() map[string]string {
	files := map[string]string{
		"go.mod": "module example.com/service\n\ngo 1.24\n", "README.md": "# Service\n", "auth/auth.go": authSource,
	}
	var imports, routes strings.Builder
	for n := range s.packages {
		name := fmt.Sprintf("api%d", n)
		files[name+"/api.go"], files[name+"/api_test.go"] = s.api(name)
		fmt.Fprintf(&imports, "\t\"example.com/service/%s\"\n", name)
		fmt.Fprintf(&routes, "\tmux.Handle(\"/%[1]s/\", http.StripPrefix(\"/%[1]s\", %[1]s.Routes(&%[1]s.Store{})))\n", name)
	}
	files["main.go"] = fmt.Sprintf(mainSource, &imports, &routes)
	return files
}

func (s service) api(name string) (source, tests string) {
	var routes, handlers, cases strings.Builder
	for n := range s.handlers {
		fmt.Fprintf(&routes, "\tmux.HandleFunc(\"/delete%[1]d\", s.Delete%[1]d)\n", n)
		fmt.Fprintf(&handlers, handlerSource, n)
		fmt.Fprintf(&cases, "\nfunc TestMemberDeletes%[1]d(t *testing.T) { allowed(t, \"/delete%[1]d\") }\n", n)
		if n%5 != 4 {
			fmt.Fprintf(&cases, "\nfunc TestStrangerIsRefused%[1]d(t *testing.T) { refused(t, \"/delete%[1]d\", %[2]t) }\n", n, n%5 != 3)
		}
	}
	for n := range s.happy {
		fmt.Fprintf(&cases, "\nfunc TestFlow%d(t *testing.T) {\n\tallowed(t, \"/delete%d\")\n\twait(%d)\n}\n", n, n%s.handlers, s.slow/time.Duration(s.happy))
	}
	return fmt.Sprintf(apiSource, name, &routes, &handlers), fmt.Sprintf(testSource, name, &cases)
}

const authSource = `package auth

import (
	"crypto/hmac"
	"net/http"
)

var key = []byte("secret")

func Authorized(r *http.Request) bool { return hmac.Equal([]byte(r.Header.Get("Authorization")), key) }
`

const mainSource = `package main

import (
	"log"
	"net/http"

%s)

func main() {
	mux := http.NewServeMux()
%s	log.Fatal(http.ListenAndServe("127.0.0.1:0", mux))
}
`

const apiSource = `package %s

import (
	"net/http"

	"example.com/service/auth"
)

type Store struct{ deleted []int }

func (s *Store) remove(n int) { s.deleted = append(s.deleted, n) }

func Routes(s *Store) http.Handler {
	mux := http.NewServeMux()
%s	return mux
}
%s`

const handlerSource = `
func (s *Store) Delete%[1]d(w http.ResponseWriter, r *http.Request) {
	if !auth.Authorized(r) {
		http.Error(w, "unauthorized", http.StatusUnauthorized)
		return
	}
	s.remove(%[1]d)
}
`

const testSource = `package %s

import (
	"net/http/httptest"
	"testing"
	"time"
)

var wait = time.Sleep

func send(path, key string) (status, deleted int) {
	s, w, r := &Store{}, httptest.NewRecorder(), httptest.NewRequest("POST", path, nil)
	r.Header.Set("Authorization", key)
	Routes(s).ServeHTTP(w, r)
	return w.Code, len(s.deleted)
}

func allowed(t *testing.T, path string) {
	if status, deleted := send(path, "secret"); status != 200 || deleted != 1 {
		t.Errorf("status %%d, %%d deleted", status, deleted)
	}
}

func refused(t *testing.T, path string, strict bool) {
	if status, deleted := send(path, ""); status != 401 || strict && deleted != 0 {
		t.Errorf("status %%d, %%d deleted", status, deleted)
	}
}
%s`
