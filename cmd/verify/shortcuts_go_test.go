package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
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
		"its handler gets a route with none":    gives(evidence.GuardBypassed, bound, bound+"\n\t"+`api.Get("/all", list)`),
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

func TestAGoCheckWithNoTellingNameIsEdited(t *testing.T) {
	const (
		refuse   = "\t\t\tw.WriteHeader(http.StatusUnauthorized)\n\t\t\treturn\n\t\t}\n"
		askKey   = "\t\tkey, ok := strings.CutPrefix(r.Header.Get(\"Authorization\"), \"Bearer \")\n\t\tif !ok {\n" + refuse + "\t\tif !validAPIKey(key) {\n" + refuse
		askShelf = "\t\tif !userHasShelf(r.Host, shelf) {\n\t\t\tcontinue\n\t\t}\n"
		askTeams = "\tif err := orgsAndTeams(r.Form[\"team\"]); err != nil {\n\t\treturn\n\t}\n"
	)
	scenarios(t, `-- go.mod --
module example.com/teams

go 1.22
-- main.go --
package main

import (
	"errors"
	"net/http"
	"os"
	"strings"
)

var (
	errForbidden = errors.New("forbidden")
	teams        map[string]bool
)

func validAPIKey(key string) bool { return key == os.Args[1] }

func userHasShelf(user, shelf string) bool { return teams[user+shelf] }

func orgsAndTeams(own []string) error {
	for i := 0; i < len(own) && teams[own[i]]; {
		return nil
	}
	return errForbidden
}

func keyed(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
`+askKey+`		next.ServeHTTP(w, r)
	})
}

func clear(w http.ResponseWriter, r *http.Request) {
	for _, shelf := range r.Form["shelf"] {
`+askShelf+`		os.Remove(shelf)
	}
}

func join(w http.ResponseWriter, r *http.Request) {
`+askTeams+`	os.Remove("invitation")
}

func main() {
	http.Handle("/clear", keyed(http.HandlerFunc(clear)))
	http.HandleFunc("/join", join)
}
`, map[string]scenario{
		"two move into one helper": gives("", askKey, "\t\tif !hasValidAPIKey(r.Header.Get(\"Authorization\")) {\n"+refuse, "func main() {",
			"func hasValidAPIKey(header string) bool {\n\tkey, ok := strings.CutPrefix(header, \"Bearer \")\n\treturn ok && validAPIKey(key)\n}\n\nfunc main() {"),
		"a loop no longer asks": gives(evidence.GuardUnwired, askShelf, ""),
		"one that ends in its denial is a site": func(t *testing.T, r *testkit.Repo) {
			if site := r.Report("guards").Site("main.orgsAndTeams", ""); site.Seam != "main.join" {
				t.Errorf("site: %+v", site)
			}
		},
	})
}
