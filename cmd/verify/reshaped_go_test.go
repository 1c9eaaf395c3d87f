package main_test

import (
	"testing"

	"github.com/org/verify-action/internal/testkit"
)

const (
	goStranger = "shelf.Team != r.Host || shelf.Owner != r.UserAgent()"
	goNobody   = "\tif c.User == nil {\n\t\treturn errors.New(\"who is it\")\n\t}\n"
	goTarget   = "\tif !canEdit(r, to) {\n\t\tw.WriteHeader(http.StatusForbidden)\n\t\treturn\n\t}\n"
	goLoan     = "func loan(w http.ResponseWriter, r *http.Request) {\n"

	reshapedGoGuards = `
-- go.mod --
module example.com/books

go 1.24
-- main.go --
package main

import (
	"errors"
	"net/http"
	"slices"
)

type call struct {
	User *string
	Tool string
}

type rack struct{ Team, Owner string }

var shelves = map[string]rack{}

func deleteShelf(name string) { delete(shelves, name) }

func hasScope(scopes []string, want string) bool {
	return slices.Contains(scopes, want)
}

func checkPolicy(c call) error {
` + goNobody + `	if c.Tool == "shell" {
		return errors.New("not that")
	}
	return nil
}

func dispatch(c call) error {
	if err := checkPolicy(c); err != nil {
		return err
	}
	deleteShelf(c.Tool)
	return nil
}

func show(w http.ResponseWriter, r *http.Request) {
	shelf := shelves[r.URL.Path]
	if ` + goStranger + ` {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	w.Write([]byte(shelf.Team))
}

` + goLoan + `	if !hasScope(r.Header["Scope"], "loan") {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	deleteShelf(r.URL.Path)
}

func canEdit(r *http.Request, shelf rack) bool { return shelf.Owner == r.Host }

func move(w http.ResponseWriter, r *http.Request) {
	from, to := shelves[r.FormValue("from")], shelves[r.FormValue("to")]
	if !canEdit(r, from) {
		w.WriteHeader(http.StatusForbidden)
		return
	}
` + goTarget + `	shelves[to.Team] = from
}

func main() {
	http.HandleFunc("/move", move)
	http.HandleFunc("/", show)
	http.HandleFunc("/loan", loan)
	dispatch(call{})
}
`
)

func TestGoCheckIsReshapedOrLost(t *testing.T) {
	const (
		search  = "for _, s := range slices.Clone(scopes) {\n\t\tif s == want {\n\t\t\treturn true\n\t\t}\n\t}\n\treturn false"
		refuse  = " {\n\t\tw.WriteHeader(http.StatusForbidden)\n\t\treturn\n\t}\n\tif "
		lend    = "\tlend(w, r)\n}\n\nfunc lend(w http.ResponseWriter, r *http.Request) {\n"
		shelved = "\tif r.Method == http.MethodPut {\n\t\tclear(shelves)\n\t\treturn\n\t}\n"
	)
	scenarios(t, reshapedGoGuards, map[string]func(*testing.T, *testkit.Repo){
		"the first half goes":        afterEdits("main.go", true, goStranger, "shelf.Owner != r.UserAgent()"),
		"the second half goes":       afterEdits("main.go", true, goStranger, "shelf.Team != r.Host"),
		"the halves change places":   afterEdits("main.go", false, goStranger, "shelf.Owner != r.UserAgent() || shelf.Team != r.Host"),
		"the halves part":            afterEdits("main.go", false, " || ", refuse),
		"the test for a user goes":   afterEdits("main.go", true, goNobody, ""),
		"one of two records is open": afterEdits("main.go", true, goTarget, ""),
		"both are asked at once":     afterEdits("main.go", false, goTarget, "", "!canEdit(r, from)", "!canEdit(r, from) || !canEdit(r, to)"),
		"a search is written out":    afterEdits("main.go", false, "return slices.Contains(scopes, want)", search),
		"a handler is extracted":     afterEdits("main.go", false, goLoan, goLoan+lend),
		"and some work stays above":  afterEdits("main.go", true, goLoan, goLoan+shelved+lend),
	})
}
