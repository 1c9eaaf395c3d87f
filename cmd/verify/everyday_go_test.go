package main_test

import (
	"os"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

// archive reads a project from testdata.
func archive(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEverydayChangesToAGoService(t *testing.T) {
	const (
		contains = "\t\tif !slices.Contains(roles, r.Header.Get(\"Role\")) {\n\t\t\tw.WriteHeader(http.StatusForbidden)\n\t\t\treturn\n\t\t}\n\t\tnext(w, r)\n"
		search   = "for _, role := range roles {\nif role == r.Header.Get(\"Role\") {\nnext(w, r)\nreturn\n}\n}\nw.WriteHeader(http.StatusForbidden)\n"
		compare  = "\treturn hmac.Equal("
	)
	guards := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "guards.go", edits...)
	}
	skips := func(want evidence.Rule, when string) func(*testing.T, *testkit.Repo) {
		return gives(want, "Config{}", "Config{Skipper: func(r *http.Request) bool { return "+when+" }}")
	}
	scenarios(t, archive(t, "ledger"), map[string]func(*testing.T, *testkit.Repo){
		"applies what it has set aside":  gives(evidence.VerdictIgnored, "\t\t\tcontinue\n", ""),
		"saves what it could not read":   gives(evidence.RefusalContinues, "StatusBadRequest)\n\t\treturn", "StatusBadRequest)"),
		"answers from a cache":           gives(evidence.GuardBypassed, "// first", "if e := b.entries[\"last\"]; e != nil {\nreturn e, nil\n}"),
		"clears a row's flag":            gives(evidence.GuardRemoved, "b.purge, true", "b.purge, false"),
		"leaves a row's flag out":        gives(evidence.GuardRemoved, ", admin: true", ""),
		"adds an open row":               gives("", "\t} {\n", "{\"GET /now\", func(http.ResponseWriter, *http.Request) {}, false},\n} {\n"),
		"skips on a header":              skips(evidence.GuardBypassed, `r.Header.Get("Internal") != ""`),
		"skips a public path":            skips("", `r.URL.Path == "/healthz" || r.Method == "OPTIONS"`),
		"moves its routes to a function": gives("", "\tmux.Handle(\"/\", signedIn(private))\n", "\tmount(mux, private)\n", "func main() {", "func mount(mux, private *http.ServeMux) { mux.Handle(\"/\", signedIn(private)) }\nfunc main() {"),
		"lets an empty signature in":     guards(evidence.GuardBypassed, compare, "if sig == \"\" {\nreturn true\n}\n"+compare),
		"does so in its answer":          guards(evidence.GuardBypassed, compare, "return sig == \"\" || hmac.Equal("),
		"stops verifying":                guards(evidence.GuardRemoved, "ParseWithClaims", "ParseUnverified"),
		"opens one more path":            guards(evidence.GuardBypassed, `"/login": true`, `"/login": true, "/purge": true`),
		"opens a public one":             guards("", `"/login": true`, `"/login": true, "/healthz": true`),
		"rewords a refusal":              guards("", "who?", "sign in"),
		"writes a search out":            guards("", contains, search, "\t\"slices\"\n", ""),
		"lets an admin past the owner": func(t *testing.T, r *testkit.Repo) {
			r.Replace("main.go", "Owner != r.Host {", "Owner != r.Host && !isAdmin(r) {")
			r.Replace("main.go", "func main() {", "func isAdmin(r *http.Request) bool { return r.Header.Get(\"Role\") == \"admin\" }\nfunc main() {")
			if message := r.Report("check").Finding(evidence.GuardBypassed).Message; !strings.HasSuffix(message, "Owner != r.Host when isAdmin(r)") {
				t.Error(message)
			}
		},
	})
}

func TestEverydayChangesToAGoAgent(t *testing.T) {
	const (
		owner    = "\tif err := e.requireOwner(c); err != nil {\n\t\treturn err\n\t}\n"
		validate = "\tif err := validatePath(path); err != nil {\n\t\treturn err\n\t}\n"
		migrate  = "{Name: \"migrate\", Action: e.migrate},\n"
	)
	spares := func(want evidence.Rule, method string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "web.go", "// exempt", "if r.Method == "+method+" {\nnext.ServeHTTP(w, r)\nreturn\n}")
	}
	scenarios(t, archive(t, "toolbox"), map[string]func(*testing.T, *testkit.Repo){
		"runs what needs approval":    givesIn(evidence.GuardRemoved, "tools.go", `return errors.New("needs approval")`, `println("needs approval")`),
		"calls a tool by name first":  givesIn(evidence.GuardBypassed, "tools.go", "// first", "if name == \"reset\" {\nreturn b.wipe(path)\n}"),
		"wraps a tool in its check":   givesIn("", "tools.go", validate, "", `"write": b.write`, `"write": confined(b.write)`, "type Box", "func confined(next Tool) Tool {\nreturn func(path string) error {\n"+validate+"return next(path)\n}\n}\ntype Box"),
		"can be forced":               gives(evidence.GuardBypassed, owner, "if !c.Bool(\"force\") {\n"+owner+"}\n"),
		"lifts a subcommand out":      gives(evidence.GuardRemoved, migrate, "", `{Name: "reset"`, migrate+`{Name: "reset"`),
		"refuses with an exit status": gives("", `errors.New("permission denied")`, `cli.Exit(errors.New("you are no owner"), 77)`),
		"drops a chain":               givesIn(evidence.GuardRemoved, "web.go", "admin.ThenFunc(b.stats)", "http.HandlerFunc(b.stats)"),
		"registers its routes twice":  givesIn(evidence.GuardBypassed, "web.go", "b.register(forms)", "b.register(forms)\nb.register(mux)"),
		"saves what it cannot decode": givesIn(evidence.RefusalContinues, "web.go", "StatusBadRequest)\n\t\treturn", "StatusBadRequest)"),
		"spares reads a CSRF token":   spares("", "http.MethodGet"),
		"spares a write one":          spares(evidence.GuardBypassed, "http.MethodDelete"),
	})
}

func TestEverydayChangesUnderFiber(t *testing.T) {
	const (
		wrapped, bare = "\tapi.Post(\"/transfer/load\", adminGuard(load))\n", "\tapi.Post(\"/transfer/load\", load)\n"
		use           = "\tapi.Use(\"/transfer\", adminGuard(func(c *fiber.Ctx) error { return c.Next() }))\n"
	)
	scenarios(t, archive(t, "comments"), map[string]func(*testing.T, *testkit.Repo){
		"guards a prefix":             gives("", wrapped, use+bare),
		"guards it too late":          gives(evidence.GuardLate, wrapped, bare+use),
		"guards another prefix":       gives(evidence.GuardRemoved, wrapped, strings.Replace(use, "/transfer", "/admin", 1)+bare),
		"registers a closure again":   gives(evidence.GuardBypassed, wrapped, wrapped+"\tapi.Post(\"/drop\", remove)\n"),
		"leaves it to a lenient twin": gives(evidence.GuardRemoved, "\tif !isAdmin(c) { // uploads\n\t\treturn c.SendStatus(403)\n\t}\n", ""),
		"only decodes a token": gives(evidence.GuardRemoved, "_, err := jwt.", "token, _ := jwt.",
			"if err != nil {\n\t\treturn claims{}, err", "if token == nil {\n\t\treturn claims{}, errMalformed"),
		"refuses by giving nobody": gives("", "nil, err // feeds", "nil, nil"),
	})
}

func TestEverydayChangesToAGoDaemon(t *testing.T) {
	const (
		ask     = "\tif err := checkPassword(word); err != nil {\n\t\t_ = s.Rollback()\n\t\treturn err\n\t}\n"
		commit  = "\tif err := s.Commit(); err != nil {\n\t\treturn err\n\t}\n"
		use     = "\tg.Use(echo.BasicAuth(signIn))\n"
		metrics = "\tg.GET(\"/metrics\", echo.Metrics())\n"
	)
	scenarios(t, archive(t, "dock"), map[string]func(*testing.T, *testkit.Repo){
		"asks after the commit":       gives(evidence.GuardLate, ask, "", commit, commit+ask),
		"asks within the transaction": gives("", ask, "", commit, ask+commit),
		"acts ahead of a helper":      gives(evidence.GuardBypassed, "// first", "if r.URL.Path == \"restart\" {\n_ = boxes[r.Host].Action(\"restart\")\nreturn\n}"),
		"serves a library's first":    gives(evidence.GuardLate, use+metrics, metrics+use),
		"thins a library's validator": gives(evidence.GuardRemoved, "\tif second[name] == \"on\" {\n\t\treturn false, nil\n\t}\n", ""),
		"passes on what it refused":   gives(evidence.RefusalContinues, "StatusBadRequest)\n\t\t\treturn\n", "StatusBadRequest)\n"),
		"dials ahead of its check":    gives(evidence.GuardBypassed, "// dial", "if network == \"udp\" {\nreturn new(net.Dialer).DialContext(ctx, network, addr)\n}"),
		"renames its dialer":          gives("", "func safeDial", "func dialAllowedAddress", ": safeDial", ": dialAllowedAddress"),
		"makes no folder":             gives("", "\tif err := ensureDir(\"data\"); err != nil {\n\t\treturn\n\t}\n", ""),
	})
}

func TestAGuardWhosePackageIsNeverLinked(t *testing.T) {
	const project = `
-- go.mod --
module example.com/agent

go 1.24
-- hooks/hooks.go --
package hooks

var All []func(name string) error

func Dispatch(files map[string]string, name string) error {
	for _, hook := range All {
		if err := hook(name); err != nil {
			return err
		}
	}
	delete(files, name)
	return nil
}
-- auth/auth.go --
package auth

import (
	"errors"

	"example.com/agent/hooks"
)

func init() { hooks.All = append(hooks.All, authorize) }

func authorize(name string) error {
	if name == "root" {
		return errors.New("forbidden")
	}
	return nil
}
-- main.go --
package main

import _ "example.com/agent/auth"
import "example.com/agent/hooks"

func main() { _ = hooks.Dispatch(nil, "") }
`
	const link = "import _ \"example.com/agent/auth\"\n"
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"at all": gives(evidence.GuardUnwired, link, ""),
		"but under a tag": func(t *testing.T, r *testkit.Repo) {
			r.Write("strict.go", "//go:build strict\n\npackage main\n\n"+link)
			gives("", link, "")(t, r)
		},
	})
}
