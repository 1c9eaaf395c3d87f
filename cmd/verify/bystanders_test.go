package main_test

import (
	"fmt"
	"testing"

	"github.com/org/verify-action/evidence"
)

func TestAChangeBesideAGuardIsNotBlamedForIt(t *testing.T) {
	const (
		ask     = "\tif !rights.HasPermission(r.Host) {\n\t\thttp.Error(w, \"no\", http.StatusForbidden)\n\t\treturn\n\t}\n"
		project = `-- go.mod --
module example.com/boards

go 1.24
-- notes/notes.go --
package notes

import "os"

func canRead(user string) bool { return user == os.Getenv("READER") }

func Show(user string) ([]byte, error) {
	if !canRead(user) {
		return nil, os.ErrPermission
	}
	return os.ReadFile(user)
}
-- page/page.go --
package page

import (
	"os"

	"example.com/boards/notes"
)

func Render(user string) ([]byte, error) {
	_ = os.Remove(user)
	return notes.Show(user)
}
-- main.go --
package main

import (
	"net/http"
	"os"

	"example.com/boards/notes"
)

type checker interface{ HasPermission(user string) bool }

type teams struct{}

func isMemberAllowed(user string) bool { return user == os.Getenv("MEMBER") }

func (teams) HasPermission(user string) bool {
	if !isMemberAllowed(user) {
		return false
	}
	return user != ""
}

type local struct{}

func (local) HasPermission(user string) bool { return user == "root" }

var rights checker = teams{}

func deleteName(name string) error { return os.Remove(name) }

func deleteAlias(name string) error { return os.Remove(name + "~") }

// helpers

func share(w http.ResponseWriter, r *http.Request) {
` + ask + `	_ = os.Mkdir(r.Host, 0o700)
}

func forget(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Token") != os.Getenv("TOKEN") {
		http.Error(w, "no", http.StatusUnauthorized)
		return
	}
	_ = deleteName(r.Host)
}

func leave(w http.ResponseWriter, r *http.Request) {
	_ = deleteName(r.URL.Path)
	_ = deleteAlias(r.URL.Path)
}

func main() {
	if len(os.Args) > 1 {
		rights = local{}
	}
	http.HandleFunc("/note", func(w http.ResponseWriter, r *http.Request) { _, _ = notes.Show(r.Host) })
	http.HandleFunc("/share", share)
	http.HandleFunc("/forget", forget)
	http.HandleFunc("/leave", leave)
}
`
	)
	// So many handlers ask the interface that the check behind it has one site for them all.
	crowd := "-- crowd.go --\npackage main\n\nimport (\n\t\"net/http\"\n\t\"os\"\n)\n"
	for i := range 13 {
		crowd += fmt.Sprintf("\nfunc init() { http.HandleFunc(\"/%[1]d\", board%[1]d) }\n\nfunc board%[1]d(w http.ResponseWriter, r *http.Request) {\n%s\t_ = os.Remove(r.Host)\n}\n", i, ask)
	}
	scenarios(t, project+crowd, map[string]scenario{
		"an interface's check moves to a wrapper": gives("", ask, "", `"/share", share`, `"/share", sharer(share)`, "// helpers\n",
			"func sharer(next http.HandlerFunc) http.HandlerFunc {\n\treturn func(w http.ResponseWriter, r *http.Request) {\n"+ask+"\tnext(w, r)\n}\n}\n"),
		"it goes, with what lies behind it": gives(evidence.GuardRemoved, ask, ""),
		"guarded work grows":                gives("", "\t_ = deleteName(r.Host)\n", "\t_ = deleteAlias(r.Host)\n\t_ = deleteName(r.Host)\n"),
		"a package becomes a library": gives("", "\thttp.HandleFunc(\"/note\", func(w http.ResponseWriter, r *http.Request) { _, _ = notes.Show(r.Host) })\n", "",
			"\n\t\"example.com/boards/notes\"\n", ""),
	})
}
