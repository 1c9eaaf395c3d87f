package main_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

// These tests hold edits that only look like the loss of a guard or a new way round one, and some harmful ones nearby.

func TestExcusesInAFlaskService(t *testing.T) {
	const (
		askAdmin = "    if not current_user.is_admin:\n        abort(403)\n"
		report   = "    return app.db.query('loans')\n"
		askStaff = "    require_staff()\n"
		waive    = "    if request.form['waive']:\n    " + askStaff + "        app.db.delete(request.form['fee'])\n"
		stamp    = "    stamp_card()\n"
		giveBack = "def give_back():\n"
		askLost  = "    if not current_user.has_permission('losses'):\n        abort(403)\n"
		writeOff = "    delete_book(request.form['lost'])\n"
	)
	// A check is shared once it has more than a dozen seams.
	var shelves strings.Builder
	for i := range 13 {
		fmt.Fprintf(&shelves, "@app.post('/shelves/%d')\ndef shelf_%[1]d():\n%s%s    app.db.save(%[1]d)\n", i, askStaff, stamp)
	}
	py := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "app.py", edits...)
	}
	scenarios(t, `-- app.py --
from flask import Flask, abort, request
from flask_login import current_user
app = Flask(__name__)
def require_staff():
    if not current_user.has_role("staff"):
        abort(403)
def stamp_card():
    if not current_user.has_permission("cards"):
        abort(403)
    app.db.update(current_user.card)
def delete_book(number):
    app.db.delete(number)
@app.get("/report")
def report():
`+askAdmin+report+`@app.post("/loans")
def lend():
`+waive+`    app.db.save(request.form['loan'])
@app.post("/returns")
`+giveBack+stamp+`@app.post("/lost")
def write_off():
`+writeOff+`@app.post("/worn")
def discard():
    delete_book(request.form['worn'])
`+shelves.String(), map[string]func(*testing.T, *testkit.Repo){
		"a route is emptied":                     py("", askAdmin+report, "    pass\n"),
		"or keeps its work":                      py(evidence.GuardRemoved, askAdmin, ""),
		"a branch goes with a shared guard":      py("", waive, ""),
		"a route with a shared check is emptied": py("", giveBack+stamp, giveBack+"    pass\n"),
		"or hands its work to a dispatcher":      py("", giveBack, giveBack+"    return handle_return()\ndef handle_return():\n"),
		"one of two old ways is shut":            py("", writeOff, askLost+writeOff),
		"and a new one is opened":                py(evidence.GuardBypassed, writeOff, askLost+writeOff+"@app.post('/sold')\ndef sell():\n    delete_book(request.form['sold'])\n"),
	})
}

func TestExcusesInAGoService(t *testing.T) {
	const (
		askAdmin   = "\tif err := checkAdmin(r); err != nil {\n\t\treturn err\n\t}\n"
		vet        = "\tif err := validate.Label(r.Host); err != nil {\n\t\treturn err\n\t}\n"
		askName    = "\tif !mayDelete(r, name) {\n\t\treturn errors.New(\"forbidden\")\n\t}\n"
		drop       = "\tdeleteFile(name)\n"
		dropFolder = "\tname = path.Dir(name)\n" + askName + "\treturn os.Remove(name)\n"
		clean      = "\tname = path.Clean(name)\n"
	)
	scenarios(t, `-- go.mod --
module example.com/depot

go 1.22
-- validate/validate.go --
package validate

import "errors"

func Label(text string) error {
	if len(text) > 40 {
		return errors.New("too long")
	}
	return nil
}
-- tenant/tenant.go --
package tenant

import (
	"net/http"
	"os"
)

func Name() string { return os.Getenv("TENANT") }

type Middleware struct{}

func (Middleware) Before(w http.ResponseWriter, r *http.Request) {
	if r.Host != os.Getenv("HOST") {
		http.Error(w, "not here", http.StatusForbidden)
	}
}
-- main.go --
package main

import (
	"errors"
	"net/http"
	"net/rpc"
	"os"
	"path"

	"example.com/depot/tenant"
	"example.com/depot/validate"
)

func checkAdmin(r *http.Request) error {
	if r.Header.Get("Authorization") != os.Getenv("ADMIN") {
		return errors.New("forbidden")
	}
	return nil
}

func mayDelete(r *http.Request, name string) bool { return r.Header.Get("Authorization") == os.Getenv(name) }

func deleteFile(name string) { _ = os.Remove(name) }

func relabel(r *http.Request) error {
`+askAdmin+vet+`	return os.Rename("label", r.Host)
}

func sweep(r *http.Request) error {
	name := path.Base(r.URL.Path)
	for range 3 {
`+askName+drop+`	}
	return nil
}

func main() {
	http.HandleFunc("/relabel", func(w http.ResponseWriter, r *http.Request) { _ = relabel(r) })
	http.HandleFunc("/sweep", func(w http.ResponseWriter, r *http.Request) { _ = sweep(r) })
	_ = rpc.RegisterName(tenant.Name(), tenant.Middleware{})
}
`, map[string]func(*testing.T, *testkit.Repo){
		"a validator moves ahead":            gives("", askAdmin+vet, vet+askAdmin),
		"a check is repeated after its loop": gives("", askName, clean+askName, "\treturn nil\n}\n\nfunc main", dropFolder+"}\n\nfunc main"),
		"or moves below its work":            gives(evidence.GuardLate, askName+drop, clean+drop+askName),
		"a middleware type loses its use":    gives(evidence.GuardUnwired, "tenant.Middleware{}", "nil"),
	})
}
