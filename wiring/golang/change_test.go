package golang_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang"
)

func TestHashesMoveWithWhatTheyCover(t *testing.T) {
	t.Parallel()
	marks := func(m *wiring.Map) map[string]string {
		site := m.Sites[0]
		return map[string]string{"id": site.ID, "hash": site.Hash, "closure": site.Closure, "key": m.Faults[0].Key, "test": m.Tests[0].Hash}
	}
	tr := unpack(t, "change")
	before := marks(tr.analyze())
	for _, edit := range []struct{ file, old, replacement, moves string }{
		{"main.go", "func validToken", "// A comment.\nfunc other() {}\n\nfunc validToken", ""},
		{"main.go", "s.remove(2)", "s.remove(3)", ""},
		{"main.go", "append(s.deleted, n)", "append(s.deleted, n, n)", "closure"},
		{"main.go", "s.remove(1)", "s.remove(4)", "closure"},
		{"main.go", `"X-Token"`, `"X-Other"`, "closure"},
		{"main.go", `"strict", true`, `"strict", false`, "closure key"},
		{"main.go", `== "key"`, `!= ""`, "closure hash"},
		{"main_test.go", `"nobody"`, `"root"`, "test"},
		{"testdata/request.txt", "/a", "/b", "test"},
	} {
		tr.replace(edit.file, edit.old, edit.replacement)
		after := marks(tr.analyze())
		for name := range before {
			if moved, want := before[name] != after[name], slices.Contains(strings.Fields(edit.moves), name); moved != want {
				t.Errorf("after %s, %s moved: %v", edit.replacement, name, moved)
			}
		}
		before = after
	}
}

func TestTestsAreRead(t *testing.T) {
	t.Parallel()
	m := unpack(t, "change").analyze()
	refuses, source := m.Tests[0], m.Tests[1]
	if refuses.ID != "example.com/shop.TestRefuses" || !slices.Equal(m.Sites[0].Units, []string{refuses.Unit}) {
		t.Errorf("test %s of %s, site reached from %v", refuses.ID, refuses.Unit, m.Sites[0].Units)
	}
	if want := []wiring.Comment{{Line: 11, Text: "verifies: AC-1"}}; !slices.Equal(refuses.Comments, want) {
		t.Errorf("comments: %v", refuses.Comments)
	}
	if len(refuses.Subtests) != 1 || refuses.Subtests[0].ID != refuses.ID+"/with_no_token" {
		t.Errorf("subtests: %+v", refuses.Subtests)
	}
	if len(refuses.Inspects) > 0 || !slices.Equal(source.Inspects, []string{"main.validToken"}) {
		t.Errorf("inspected: %v and %v", refuses.Inspects, source.Inspects)
	}
}

func TestAnAddressIsNoSourceFile(t *testing.T) {
	t.Parallel()
	tr := unpack(t, "change")
	tr.replace("main_test.go", `"main.go"`, `"amy@example.go"`)
	if inspected := tr.analyze().Tests[1].Inspects; len(inspected) > 0 {
		t.Errorf("inspected: %v", inspected)
	}
}

func TestBadInput(t *testing.T) {
	t.Parallel()
	tr := unpack(t, "change")
	tr.replace("main.go", "s.remove(1)", "s.remove(")
	if m := tr.analyze(); len(m.Problems) != 1 || m.Problems[0].File != "main.go" || len(m.Faults) > 0 {
		t.Errorf("a syntax error gave %v and %v", m.Problems, m.Faults)
	}
	tr.req.Env = nil
	if _, err := golang.Analyze(t.Context(), tr.req); err == nil || !strings.Contains(err.Error(), "install Go") {
		t.Errorf("a missing toolchain gave %v", err)
	}
}

func TestAWayRoundOutlivesANewParameter(t *testing.T) {
	t.Parallel()
	tr := unpack(t, "twins")
	wayRound := func() wiring.Fault {
		faults := tr.analyze().Faults
		return faults[slices.IndexFunc(faults, func(f wiring.Fault) bool { return f.Guard == "main.authorize" })]
	}
	before := wayRound()
	tr.replace("verdicts.go", "func lapsed(err error, ", "func lapsed(err error, _ http.ResponseWriter, ")
	tr.replace("verdicts.go", "!lapsed(err, r)", "!lapsed(err, w, r)")
	if after := wayRound(); after.Key != before.Key || after.OnRequest {
		t.Errorf("%+v became %+v", before, after)
	}
}

func TestAGuardInDoubtIsLateAfterAnyChange(t *testing.T) {
	t.Parallel()
	tr := unpack(t)
	tr.write("go.mod", "module example.com/m\n\ngo 1.24\n")
	tr.write("main.go", `package main

import "net/http"

var posts, mails []string

func createPost(text string) error { posts = append(posts, text); return nil }

func sendMail(text string) { mails = append(mails, text) }

func isBanned(r *http.Request) bool { return r.Host == "a" }

func post(w http.ResponseWriter, r *http.Request) {
	_ = createPost(r.Host)
	if isBanned(r) {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	sendMail(r.Host)
}

func main() { http.HandleFunc("/", post) }
`)
	for _, known := range [][]string{nil, {"main.isBanned"}} {
		tr.req.Known = known
		if late := hasRule(tr.analyze(), evidence.GuardLate); late != (known != nil) {
			t.Errorf("with %v in doubt, late is %v", known, late)
		}
	}
}

func TestAKeyFunctionIsPartOfItsGuard(t *testing.T) {
	t.Parallel()
	tr := unpack(t, "keys")
	const guard = "main.verifyToken"
	if checks := tr.analyze().Checks[guard]; !slices.Contains(checks, `t.Method != "HS256"`) {
		t.Errorf("checks: %q", checks)
	}
	tr.replace("main.go", "\t})\n", "\t}, jwt.WithValidMethods(nil))\n")
	if checks := tr.analyze().Checks[guard]; !slices.Contains(checks, "jwt.WithValidMethods(nil)") {
		t.Errorf("checks with the option: %q", checks)
	}
}
