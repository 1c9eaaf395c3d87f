package main_test

import (
	"testing"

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
	const (
		call   = "\tif err := current(k); err != nil {\n\t\treturn err\n\t}\n"
		helper = "func current(k key) error {\n" + goRevoked + "\treturn nil\n}\n\nfunc hasAccess"
	)
	scenarios(t, layeredGoGuards, map[string]func(*testing.T, *testkit.Repo){
		"an error":                  afterEdits("main.go", true, goRevoked, ""),
		"a predicate's":             afterEdits("main.go", true, goGuest, ""),
		"beside a rename":           afterEdits("main.go", true, goRevoked, "", "authenticate(k key)", "authenticate(given key)", "k.Expired", "given.Expired"),
		"only a rename":             afterEdits("main.go", false, "authenticate(k key)", "authenticate(given key)", "k.Expired", "given.Expired", "k.Revoked", "given.Revoked"),
		"as the guard is renamed":   afterEdits("main.go", true, goRevoked, "", "authenticate(k ", "verifyKey(k ", "authenticate(", "verifyKey("),
		"the guard is only renamed": afterEdits("main.go", false, "authenticate(k ", "verifyKey(k ", "authenticate(", "verifyKey("),
		"two count only together":   afterEdits("main.go", true, goRevoked, "", "k.Expired", "k.Expired && k.Revoked"),
		"two become one":            afterEdits("main.go", false, goRevoked, "", "k.Expired", "k.Expired || k.Revoked"),
		"to a helper":               afterEdits("main.go", false, goRevoked, call, "func hasAccess", helper),
		"turned round":              afterEdits("main.go", false, goRevoked+"\treturn nil", "\tif !k.Revoked {\n\t\treturn nil\n\t}\n\treturn errors.New(\"withdrawn\")"),
		"into the result":           afterEdits("main.go", false, goGuest, "", "return k.Member", "return !k.Guest && k.Member"),
	})
}
