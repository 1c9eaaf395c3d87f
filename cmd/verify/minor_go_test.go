package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

const (
	askSize   = "\tif len(title) > 80 {\n\t\thttp.Error(w, \"too long\", http.StatusBadRequest)\n\t\treturn\n\t}\n"
	askClimbs = "\tif climbs(title) {\n\t\thttp.Error(w, \"no such folder\", http.StatusBadRequest)\n\t\treturn\n\t}\n"
	askQuota  = "\tif err := checkFree(title); err != nil {\n\t\treturn err\n\t}\n"
	saveDraft = "\tif err := shelf.Save(title); err != nil {\n\t\thttp.Error(w, \"broken\", http.StatusInternalServerError)\n\t\treturn\n\t}\n"

	// drafts has no check that is a site.
	drafts = `-- go.mod --
module example.com/drafts

go 1.22
-- main.go --
package main

import (
	"errors"
	"log"
	"net/http"
	"os"
	"strings"
)

type disk struct{}

func (disk) Save(name string) error { return os.WriteFile(name, nil, 0o600) }

var shelf disk

func climbs(name string) bool { return strings.Contains(name, "..") }

func short(name string) bool { return len(name) < 3 }

func create(w http.ResponseWriter, r *http.Request) {
	title := r.FormValue("title")
	if short(title) {
		title += "-draft"
	}
` + askSize + askClimbs + saveDraft + `	log.Print(reserve(title))
	w.WriteHeader(http.StatusCreated)
}

func reserve(name string) error {
	if name == "index" {
		return errors.New("taken")
	}
	if os.Getenv("FROZEN") != "" {
		log.Print("locks are disabled")
		return nil
	}
	return shelf.Save(name + ".lock")
}

func checkFree(name string) error {
	if strings.HasPrefix(name, "_") {
		return errors.New("reserved")
	}
	return nil
}

func seed(title string) error {
` + askQuota + `	return shelf.Save(title)
}

func seedAll() error  { return seedEach(os.Args) }
func prepare() error  { return seedAll() }
func startUp() error { return prepare() }

func seedEach(titles []string) error { return seed(titles[1]) }

func main() {
	log.Print(startUp())
	http.HandleFunc("POST /drafts", create)
	log.Print(http.ListenAndServe(":80", nil))
}
`
)

func TestAGoChangeSpoilsACheckThatIsNoSite(t *testing.T) {
	const refuseSize = "http.Error(w, \"too long\", http.StatusBadRequest)\n\t\treturn"
	scenarios(t, drafts, map[string]func(*testing.T, *testkit.Repo){
		"its return is lost":           gives(evidence.RefusalContinues, refuseSize, "http.Error(w, \"too long\", http.StatusBadRequest)"),
		"its answer becomes a log":     gives(evidence.RefusalContinues, refuseSize, "log.Print(\"long\")"),
		"it is never true":             gives(evidence.GuardDead, "len(title) > 80", "len(title) < 0"),
		"it moves below the work":      gives(evidence.GuardLate, askClimbs+saveDraft, saveDraft+askClimbs),
		"its verdict is dropped":       gives(evidence.VerdictIgnored, askClimbs, "\tclimbs(title)\n"),
		"its function loses its use":   gives(evidence.GuardUnwired, askClimbs, ""),
		"its error becomes a log":      gives(evidence.RefusalContinues, "return errors.New(\"taken\")", "log.Print(\"taken\")"),
		"its error is left unread":     gives(evidence.RefusalContinues, "\tif name == \"index\" {\n\t\treturn errors", "\t_, err := os.Stat(name)\n\tlog.Print(err)\n\tif name == \"index\" {\n\t\terr = errors"),
		"a notice loses its exit":      gives(evidence.RefusalContinues, "are disabled\")\n\t\treturn nil", "are disabled\")"),
		"an earlier test rules it out": gives(evidence.GuardDead, askQuota, "\tif title == \"\" {\n\t\treturn nil\n\t}\n\tif len(title) == 0 {\n"+askQuota+"\t}\n"),
		"a setting skips it":           gives(evidence.GuardBypassed, askQuota, "\tif os.Getenv(\"FAST\") == \"\" {\n"+askQuota+"\t}\n"),

		"it goes with its function":       gives("", askClimbs, "", "func climbs(name string) bool { return strings.Contains(name, \"..\") }", ""),
		"another takes its place":         gives("", askClimbs, "\tif strings.Contains(title, \".\") {\n\t\thttp.Error(w, \"no dots\", http.StatusBadRequest)\n\t\treturn\n\t}\n"),
		"its limit changes":               gives("", "> 80", "> 120"),
		"two change places":               gives("", askSize+askClimbs, askClimbs+askSize),
		"it is asked only of a value":     gives("", askQuota, "\tif title != \"\" {\n"+askQuota+"\t}\n"),
		"a mere predicate loses its use":  gives("", "short(title)", "title == \"\""),
		"a failure of the work is logged": gives("", "http.Error(w, \"broken\", http.StatusInternalServerError)\n\t\treturn", "log.Print(err)"),
	})
}

func TestAGoGuardIsSetUpInAnUnusualWay(t *testing.T) {
	const project = `-- go.mod --
module example.com/radio

go 1.25
-- main.go --
package main

import (
	"context"
	"errors"
	"net/http"
	"os"
)

type router struct{ chain []func(http.Handler) http.Handler }

func (r router) Use(func(http.Handler) http.Handler)            {}
func (r router) With(m func(http.Handler) http.Handler) router { return router{append(r.chain, m)} }
func (r router) HandleFunc(string, http.HandlerFunc)            {}

func action(r router, name string, f func(*http.Request) error) {
	r.HandleFunc("/"+name, func(w http.ResponseWriter, req *http.Request) {
		if f(req) != nil {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
}

func adminOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Role") != os.Getenv("ROLE") {
			http.Error(w, "no", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func sameSite() func(http.Handler) http.Handler {
	protection := http.NewCrossOriginProtection()
	return protection.Handler
}

func internal(ctx context.Context) bool { return ctx.Value("inside") != nil }

func verifyToken(r *http.Request) error {
	if r.Header.Get("Token") != os.Getenv("TOKEN") {
		return errors.New("unauthorized")
	}
	return nil
}

func signedIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if internal(r.Context()) {
			next.ServeHTTP(w, r)
			return
		}
		if verifyToken(r) != nil {
			http.Error(w, "who?", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func rescan(r *http.Request) error { return os.Remove("index") }
func purge(r *http.Request) error  { return os.Remove("covers") }

func rename(w http.ResponseWriter, r *http.Request) {
	// first
	if verifyToken(r) != nil {
		http.Error(w, "who?", http.StatusUnauthorized)
		return
	}
	if os.Remove(r.FormValue("old")) != nil {
		w.WriteHeader(http.StatusInternalServerError)
	}
}

type options struct{ Key string }

var settings = options{os.Getenv("KEY")}

func serve(chain []func(http.Handler) http.Handler) {}

func main() {
	var r router
	if key := settings.Key; key != "" {
		r.Use(sameSite())
	}
	r.Use(signedIn)
	action(r.With(adminOnly), "rescan", rescan)
	action(r.With(adminOnly), "purge", purge)
	r.HandleFunc("/rename", rename)
	var chain []func(http.Handler) http.Handler
	chain = append(chain, adminOnly)
	serve(chain)
}
`
	const protect = "\tif key := settings.Key; key != \"\" {\n\t\tr.Use(sameSite())\n\t}\n"
	const grow, use = "\tchain = append(chain, adminOnly)\n", "\tserve(chain)\n"
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"a helper's route loses it":  gives(evidence.GuardRemoved, `r.With(adminOnly), "purge"`, `r, "purge"`),
		"a library's, in a function": gives(evidence.GuardRemoved, protect, ""),
		"its setting moves to a helper": gives("", protect, "\tprotect(r, settings)\n",
			"func serve(", "func protect(r router, o options) {\n\tif o.Key == \"\" {\n\t\treturn\n\t}\n\tr.Use(sameSite())\n}\n\nfunc serve("),
		"it joins a list too late":     gives(evidence.GuardUnwired, grow+use, use+grow),
		"in a literal, and is counted": gives(evidence.GuardUnwired, grow+use, use+"\tchain = append(chain, func(next http.Handler) http.Handler { return adminOnly(next) })\n\tprintln(len(chain))\n"),
		"a new branch makes a change":  gives(evidence.GuardBypassed, "// first", "if r.Method == \"PUT\" {\n\t\t_ = os.WriteFile(r.FormValue(\"new\"), nil, 0o600)\n\t\treturn\n\t}"),
		"an edit beside an old skip":   gives("", `errors.New("unauthorized")`, `errors.New("unauthorized caller")`),
	})
}
