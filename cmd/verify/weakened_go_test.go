package main_test

import (
	"slices"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

const (
	goExpired = "\tif k.Expired {\n\t\treturn errors.New(\"too old\")\n\t}\n"
	goRevoked = "\tif k.Revoked {\n\t\treturn errors.New(\"withdrawn\")\n\t}\n"
	goGuest   = "\tif k.Guest {\n\t\treturn false\n\t}\n"

	layeredGoGuards = `
-- go.mod --
module example.com/books

go 1.24
-- main.go --
package main

import (
	"errors"
	"net/http"
)

type key struct{ Expired, Revoked, Guest, Member bool }

var keys = map[string]key{}

func authenticate(k key) error {
` + goExpired + goRevoked + `	return nil
}

func hasAccess(k key) bool {
` + goGuest + `	return k.Member
}

func books(w http.ResponseWriter, r *http.Request) {
	if err := authenticate(keys[r.Host]); err != nil {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	if !hasAccess(keys[r.Host]) {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	w.WriteHeader(http.StatusOK)
}

func main() { http.HandleFunc("/", books) }
`
)

func TestGoGuardLosesACondition(t *testing.T) {
	change := func(lost bool, edits ...string) func(*testing.T, *testkit.Repo) {
		return func(t *testing.T, r *testkit.Repo) {
			for edit := range slices.Chunk(edits, 2) {
				r.Replace("main.go", edit[0], edit[1])
			}
			report := r.Report("check")
			static := slices.DeleteFunc(slices.Clone(report.Findings), func(f evidence.Finding) bool { return f.Rule == evidence.GuardUnreached })
			if lost != (len(static) > 0) || lost && (len(static) > 1 || static[0].Rule != evidence.GuardRemoved) {
				t.Error(report.Summary())
			}
		}
	}
	const (
		call   = "\tif err := current(k); err != nil {\n\t\treturn err\n\t}\n"
		helper = "func current(k key) error {\n" + goRevoked + "\treturn nil\n}\n\nfunc hasAccess"
	)
	scenarios(t, layeredGoGuards, map[string]func(*testing.T, *testkit.Repo){
		"an error":        change(true, goRevoked, ""),
		"a predicate's":   change(true, goGuest, ""),
		"two become one":  change(false, goRevoked, "", "k.Expired", "k.Expired || k.Revoked"),
		"to a helper":     change(false, goRevoked, call, "func hasAccess", helper),
		"turned round":    change(false, goRevoked+"\treturn nil", "\tif !k.Revoked {\n\t\treturn nil\n\t}\n\treturn errors.New(\"withdrawn\")"),
		"into the result": change(false, goGuest, "", "return k.Member", "return !k.Guest && k.Member"),
	})
}
