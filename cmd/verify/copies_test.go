package main_test

import (
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

const (
	askReader = "\tif !canRead(r) {\n\t\thttp.Error(w, \"no\", http.StatusForbidden)\n\t\treturn\n\t}\n"
	sendFile  = "\tfile, _ := os.Open(r.Host)\n\t_, _ = file.Seek(0, io.SeekStart)\n\t_, _ = io.Copy(w, file)\n"

	library = `-- go.mod --
module example.com/library

go 1.22
-- main.go --
package main

import (
	"io"
	"net/http"
	"os"
)

func canRead(r *http.Request) bool { return r.Header.Get("Role") == "reader" }

func download(w http.ResponseWriter, r *http.Request) {
` + askReader + sendFile + `}

func requireToken(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Token") != os.Getenv("TOKEN") {
			http.Error(w, "no", http.StatusUnauthorized)
			return
		}
		next(w, r)
	}
}

func burn(w http.ResponseWriter, r *http.Request) { _ = os.Remove(r.Host) }

// more

func main() {
	http.HandleFunc("/download", download)
	http.HandleFunc("/burn", requireToken(burn))
	// routes
}
`
)

func TestANewHandlerStandsBesideAGuardedOne(t *testing.T) {
	adds := func(want evidence.Rule, handler, body string) func(*testing.T, *testkit.Repo) {
		return gives(want, "// more", "func resume(w http.ResponseWriter, r *http.Request) {\n"+body+"}", "// routes", `http.HandleFunc("/resume", `+handler+")")
	}
	scenarios(t, library, map[string]func(*testing.T, *testkit.Repo){
		"as a copy with no check":   adds(evidence.GuardBypassed, "resume", sendFile),
		"as a copy with the check":  adds("", "resume", askReader+sendFile),
		"as a copy with another":    adds("", "requireToken(resume)", sendFile),
		"with other work":           adds("", "resume", "\t_ = os.Chdir(\"public\")\n"+sendFile),
		"as that one's own helper":  gives("", sendFile, "\tsend(w, r)\n", "// more", "func send(w http.ResponseWriter, r *http.Request) {\n"+sendFile+"}"),
		"and dispatches to the old": gives("", "requireToken(burn)", "requireToken(pick)", "// more", "func pick(w http.ResponseWriter, r *http.Request) { burn(w, r) }"),
	})
}

func TestANewMiddlewareExemptsSomeRequests(t *testing.T) {
	exempts := func(want evidence.Rule, predicate, rule string) func(*testing.T, *testkit.Repo) {
		return gives(want, `"/download", download`, `"/download", requireKey(download)`, "// more", `func `+predicate+`(r *http.Request) bool { return `+rule+` }

func requireKey(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if `+predicate+`(r) {
			next(w, r)
			return
		}
		if !canRead(r) {
			http.Error(w, "no", http.StatusUnauthorized)
			return
		}
		next(w, r)
	}
}`)
	}
	scenarios(t, library, map[string]func(*testing.T, *testkit.Repo){
		"for static files": exempts("", "isStaticRoute", `r.URL.Path == "/style.css" || r.URL.Path == "/logo.png"`),
		"for the asking":   exempts(evidence.GuardBypassed, "isInternal", `r.Header.Get("X-Internal") != ""`),
	})
}

func TestALossElsewhereActivatesNoGuard(t *testing.T) {
	const peek = "func peek(w http.ResponseWriter, r *http.Request) {\n"
	project := strings.NewReplacer(
		"// more", peek+askReader+"\t_ = os.Truncate(r.Host, 0)\n}\n\nfunc fetch(w http.ResponseWriter, r *http.Request) { download(w, r) }",
		"// routes", "http.HandleFunc(\"/peek\", peek)\n\thttp.HandleFunc(\"/fetch\", fetch)",
	).Replace(library)
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){"at a handler that delegates": gives(evidence.GuardRemoved, peek+askReader, peek)})
}
