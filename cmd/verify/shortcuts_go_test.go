package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
)

func TestAGoChangePutsWorkAheadOfAMinorCheck(t *testing.T) {
	const (
		askOpen = "\tif closed {\n\t\thttp.Error(w, \"closed\", http.StatusBadRequest)\n\t\treturn\n\t}\n"
		sweep   = "\tfor _, name := range r.Form[\"name\"] {\n\t\tif err := Delete(name); err != nil {\n\t\t\treturn\n\t\t}\n\t}\n"
	)
	scenarios(t, `-- go.mod --
module example.com/shelves

go 1.22
-- main.go --
package main

import (
	"log"
	"net/http"
	"os"
)

type ErrFixed string

func (e ErrFixed) Error() string { return string(e) }

var closed = len(os.Args) > 1

func Delete(name string) error {
	if name == "main" {
		return ErrFixed("it stays")
	}
	return os.Remove(name)
}

func sweep(w http.ResponseWriter, r *http.Request) {
`+askOpen+sweep+`}

func main() {
	http.HandleFunc("/sweep", sweep)
	log.Print("ready")
}
`, map[string]scenario{
		"a loop moves above it":            gives(evidence.GuardLate, askOpen+sweep, sweep+askOpen),
		"an error of its own type is lost": gives(evidence.RefusalContinues, `return ErrFixed("it stays")`, `log.Print(ErrFixed("it stays"))`),
	})
}

func TestAGoChangeLoosensWhatNoKnownRouterShows(t *testing.T) {
	const (
		bound     = `api.Get("/keys", list).Bind(requireAdmin)`
		askMember = "\t\tif member(r) == nil {\n"
		askSecure = "\t\tif handleRedirect(w, r) {\n\t\t\tnext.ServeHTTP(w, r)\n\t\t}\n"
		askHash   = "err := checkPassword(r); err != nil"
	)
	scenarios(t, `-- go.mod --
module example.com/keys

go 1.22
-- main.go --
package main

import (
	"crypto/subtle"
	"errors"
	"net"
	"net/http"
	"os"
)

type router struct{}

func (r router) Get(string, func()) router { return r }
func (r router) Post(string, any) router   { return r }
func (r router) Bind(any)                  {}

func isOwner(r *http.Request) bool { return r.Header.Get("User") == "ada" }

func burn(w http.ResponseWriter, r *http.Request) {
	if !isOwner(r) {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	for name, owner := range r.Form {
		if owner[0] != r.Host {
			w.Header().Add("Left", name)
			continue
		}
		os.Remove(name)
	}
}

var (
	members      map[string]*string
	errMismatch  = errors.New("other")
	requireAdmin = func() {}
)

func list() {}

func member(r *http.Request) *string { return members[r.Header.Get("User")] }

func peer(r *http.Request) net.IP { return net.ParseIP(r.Header.Get("X-Real-IP")) }

func door(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
`+askMember+`			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func handleRedirect(w http.ResponseWriter, r *http.Request) bool {
	if r.TLS == nil {
		http.Redirect(w, r, "https://"+r.Host, http.StatusFound)
	}
	return r.TLS != nil
}

func secure(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
`+askSecure+`	})
}

func checkPassword(r *http.Request) error {
	if r.FormValue("password") != os.Args[1] {
		return errMismatch
	}
	return nil
}

func wipe(w http.ResponseWriter, r *http.Request) {
	if `+askHash+` {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	os.Remove("keys")
}

func uploadLookup(r *http.Request) error {
	r.Header.Set("Seen", "yes")
	if subtle.ConstantTimeCompare([]byte(r.FormValue("key")), []byte(os.Args[2])) != 1 {
		return errors.New("other")
	}
	return os.Remove("session")
}

func upload(w http.ResponseWriter, r *http.Request) {
	if err := uploadLookup(r); err != nil {
		w.WriteHeader(http.StatusTeapot)
		return
	}
	os.Remove("part")
}

func main() {
	var api router
	`+bound+`
	http.Handle("/wipe", secure(door(http.HandlerFunc(wipe))))
	http.HandleFunc("/upload", upload)
	api.Post("/burn", burn)
}
`, map[string]scenario{
		"a route loses what is bound to it": gives(evidence.GuardRemoved, bound, `api.Get("/keys", list)`),
		"a check moves to what is bound": gives("", "\tif !isOwner(r) {\n\t\tw.WriteHeader(http.StatusForbidden)\n\t\treturn\n\t}\n", "", `api.Post("/burn", burn)`, `api.Post("/burn", burn).Bind(owners)`,
			"func main() {", "func owners(w http.ResponseWriter, r *http.Request) {\n\tif !isOwner(r) {\n\t\tw.WriteHeader(http.StatusForbidden)\n\t\treturn\n\t}\n\thttp.DefaultServeMux.ServeHTTP(w, r)\n}\n\nfunc main() {"),
		"a loop goes on with what is another's": gives(evidence.RefusalContinues, "\t\t\tcontinue\n", ""),
		"that is renamed":                       gives("", "requireAdmin =", "adminGate =", "Bind(requireAdmin)", "Bind(adminGate)"),
		"or moves to the router":                gives("", bound, "api.Bind(requireAdmin)\n\t"+`api.Get("/keys", list)`),
		"one kind of error gets its own answer": gives("", "if "+askHash+" {", "err := checkPassword(r)\n\tif err != nil && !errors.Is(err, errMismatch) {\n\t\tw.WriteHeader(http.StatusUnauthorized)\n\t\treturn\n\t}\n\tif err != nil {"),
		"the route goes as well":                gives("", bound, "_, _ = api, requireAdmin"),
		"a middleware hands on early":           gives(evidence.GuardBypassed, askMember, "\t\tif ip := peer(r); ip.IsLoopback() {\n\t\t\tnext.ServeHTTP(w, r)\n\t\t\treturn\n\t\t}\n"+askMember),
		"a helper's word is ignored":            gives(evidence.VerdictIgnored, askSecure, "\t\thandleRedirect(w, r)\n\t\tnext.ServeHTTP(w, r)\n"),
		"its error goes to a shadow":            gives(evidence.VerdictIgnored, "\tif "+askHash+" {\n", "\tvar err error\n\tif "+askHash+" {\n\t\terr = errors.New(\"wrong password\")\n\t} else if r.Host == \"\" {\n\t\terr = os.Remove(\"host\")\n\t}\n\tif err != nil {\n"),
		"one kind of error is let pass":         gives(evidence.GuardBypassed, askHash, askHash+" && !errors.Is(err, errMismatch)"),
		"a helper gets a guard's name":          gives("", "func uploadLookup", "func verifyUploadKey", ":= uploadLookup", ":= verifyUploadKey"),
	})
}
