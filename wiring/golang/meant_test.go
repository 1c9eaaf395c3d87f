package golang_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
)

func hasRule(m *wiring.Map, rule evidence.Rule) bool {
	return slices.ContainsFunc(m.Faults, func(f wiring.Fault) bool { return f.Rule == rule })
}

func TestRulesApplyBesideAnErrorThatTouchesNoGuard(t *testing.T) {
	for name, c := range map[string]struct {
		file, code string
		judged     bool
	}{
		"a missing embedded file": {"pages.go", "package main\n\nimport \"embed\"\n\n//go:embed dist\nvar pages embed.FS\n", true},
		"a broken script":         {"scripts/a.go", "package main\n\nfunc main() { missing() }\n", true},
		"a broken server":         {"more.go", "package main\n\nfunc more() { missing() }\n", false},
	} {
		t.Run(name, func(t *testing.T) {
			tr := unpack(t, "meant")
			tr.write(c.file, c.code)
			if m := tr.analyze(); len(m.Problems) != 1 || hasRule(m, evidence.VerdictIgnored) != c.judged {
				t.Errorf("got %v and %+v", m.Problems, m.Faults)
			}
		})
	}
}

func TestWhichWaysRoundACallerCanChoose(t *testing.T) {
	const handler = `package main

import "net/http"

type user struct {
	ID, Role     string
	LockPassword bool
	Login        struct{ Second struct{ Secret *string } }
}

func authorize(r *http.Request) bool { return r.Host == "a" }

func current(r *http.Request) *user { return r.Context().Value("u").(*user) }

func sent(r *http.Request) []string { return r.Header["Extra"] }

func deleteRow(id string) { rows[id] = false }

var rows = map[string]bool{}

func handle(w http.ResponseWriter, r *http.Request) {
	user, force := current(r), r.FormValue("force") == "1"
	session, extras := current(r), sent(r)
	_, _, _, _ = user, force, session, extras
	if DUE && !authorize(r) {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	deleteRow(r.URL.Path)
}

func main() { http.HandleFunc("/", handle) }
`
	tr := unpack(t)
	tr.write("go.mod", "module example.com/ways\n\ngo 1.24\n")
	for due, chosen := range map[string]bool{
		`r.Header.Get("X-Internal") != "1"`: true, `r.Header.Get("X-Debug") == ""`: true, `r.Header.Get("Authorization") != ""`: true,
		`user != nil`: true, `extras == nil`: true, `!force`: true, `r.Header.Get("X-Role") != "admin"`: true,
		`session == nil`: false, `user.Login.Second.Secret != nil`: false,
		`r.FormValue("user") != "me"`: false, `user.LockPassword`: false,
		`force`: false, `r.FormValue("folder") != ""`: false, `user.ID != r.URL.Path`: false, `user.Role != "admin"`: false, `r.Method != "GET"`: false,
	} {
		tr.write("main.go", handler)
		tr.replace("main.go", "DUE", due)
		if faults := tr.analyze().Faults; len(faults) != 1 || faults[0].OnRequest != chosen {
			t.Errorf("a check when %s: got %+v, want one bypass with OnRequest %t", due, faults, chosen)
		}
	}
}

func TestAGlanceFindsTheSameAndLeavesTheTestsUnchecked(t *testing.T) {
	t.Parallel()
	tr := unpack(t, "faults")
	tr.write("wrong/wrong.go", "package wrong\n")
	tr.write("wrong/wrong_test.go", "package wrong\n\nvar n int = \"text\"\n")
	if m := tr.analyze(); len(m.Problems) != 1 {
		t.Fatalf("a full analysis gives the problems %v", m.Problems)
	}
	tr.req.Glance = true
	tr.expect(tr.analyze())
}

func TestALibraryOffersGuardsThatItDoesNotUse(t *testing.T) {
	t.Parallel()
	const api = `package api

import "net/http"

func Routes(mux *http.ServeMux) { mux.HandleFunc("/", func(http.ResponseWriter, *http.Request) {}) }

// CheckToken refuses strangers.
func CheckToken(w http.ResponseWriter, r *http.Request) bool {
	if r.Header.Get("Token") != "t" {
		w.WriteHeader(http.StatusUnauthorized)
		return false
	}
	return true
}
`
	const program = "package main\n\nimport \"example.com/m/api\"\n\nfunc main() { api.Routes(nil) }\n"
	for _, c := range []struct {
		name, program, note string
		known               []string
		unwired             bool
	}{
		{"a server", "cmd/server/main.go", "", nil, true},
		{"a server with tools alone", "tools/gen/main.go", "", nil, true},
		{"a library with an example", "example/main.go", "", nil, false},
		{"a library that used it once", "example/main.go", "", []string{"api.CheckToken"}, false},
		{"a deprecated guard", "cmd/server/main.go", "//\n// Deprecated: use a session.\n", nil, false},
	} {
		tr := unpack(t)
		tr.write("go.mod", "module example.com/m\n\ngo 1.24\n")
		tr.write("api/api.go", api)
		tr.replace("api/api.go", "func CheckToken", c.note+"func CheckToken")
		tr.write(c.program, program)
		tr.req.Known = c.known
		if got := hasRule(tr.analyze(), evidence.GuardUnwired); got != c.unwired {
			t.Errorf("%s: unwired is %v", c.name, got)
		}
	}
}

func TestRulesApplyBesideABrokenProgramThatImportsGuards(t *testing.T) {
	t.Parallel()
	tr := unpack(t)
	tr.write("go.mod", "module example.com/m\n\ngo 1.24\n")
	tr.write("main.go", "package main\n\nimport \"example.com/m/internal/api\"\n\nfunc main() { api.Routes(nil) }\n")
	tr.write("scripts/a.go", "package main\n\nimport \"example.com/m/internal/api\"\n\nfunc main() { api.Routes(missing) } // want problem\n")
	tr.write("internal/api/api.go", `package api

import "net/http"

func Routes(mux *http.ServeMux) { mux.HandleFunc("/", home) }

func home(w http.ResponseWriter, r *http.Request) {
	CheckToken(r) // want api.CheckToken at api.home; verdict-ignored+fix
	w.WriteHeader(http.StatusOK)
}

func CheckToken(r *http.Request) bool { return r.Header.Get("Token") == "t" }

// CheckRole may be what the broken program is meant to call.
func CheckRole(r *http.Request) bool { return r.Header.Get("Role") == "r" }
`)
	tr.expect(tr.analyze())
}

func TestALookupsFlagHasNoDefault(t *testing.T) {
	t.Parallel()
	for _, f := range unpack(t, "noways").analyze().Faults {
		if strings.HasSuffix(f.Message, "by default") {
			t.Error(f.Message)
		}
	}
}

func TestRulesApplyBesideAModuleWhoseDependencyIsMissing(t *testing.T) {
	t.Parallel()
	tr := unpack(t, "meant")
	tr.write("plugin/go.mod", "module example.com/plugin\n\ngo 1.24\n\nrequire example.com/host v0.0.0\n\nreplace example.com/host => ../_host\n")
	tr.write("_host/go.mod", "module example.com/host\n\ngo 1.24\n")
	tr.write("_host/host.go", "package host\n\nimport _ \"example.com/gone\"\n")
	tr.write("plugin/plugin.go", "package plugin\n\nimport _ \"example.com/host\"\n")
	m := tr.analyze()
	if len(m.Problems) != 1 || !strings.Contains(m.Problems[0].Message, "example.com/gone") {
		t.Errorf("the cause is not named: %v", m.Problems)
	}
	if !hasRule(m, evidence.VerdictIgnored) || !slices.Equal(m.Unjudged, []string{"plugin/plugin.go"}) {
		t.Errorf("got %+v, and no rule in %v", m.Faults, m.Unjudged)
	}
}

func TestAWayRoundRestsOnWhatNoCallerSends(t *testing.T) {
	t.Parallel()
	const program = `package main

import (
	"errors"
	"net/http"
	"os"

	"example.com/ways/oauth2"
)

const welcome = "welcome"

type letter struct{ Kind, Email string }

func isEmailAllowed(email string) bool { return email == os.Getenv("TO") }

func send(l letter, granted *oauth2.Token, token string) error {
	if DUE && !isEmailAllowed(l.Email) {
		return errors.New("forbidden")
	}
	return os.Remove(l.Kind + granted.AccessToken + token)
}

func main() {
	http.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if send(letter{r.Host, r.Host}, &oauth2.Token{AccessToken: r.Host}, r.Host) != nil {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
}
`
	tr := unpack(t)
	tr.write("go.mod", "module example.com/ways\n\ngo 1.24\n")
	tr.write("oauth2/token.go", "package oauth2\n\ntype Token struct{ AccessToken string }\n")
	for due, want := range map[string][]bool{
		`l.Email != ""`: nil, `l.Kind != welcome`: {false}, `granted.AccessToken != ""`: {false}, `token != ""`: {true},
	} {
		tr.write("main.go", strings.Replace(program, "DUE", due, 1))
		var chosen []bool
		for _, f := range tr.analyze().Faults {
			chosen = append(chosen, f.OnRequest)
		}
		if !slices.Equal(chosen, want) {
			t.Errorf("a check when %s: got bypasses with OnRequest %v, want %v", due, chosen, want)
		}
	}
}
