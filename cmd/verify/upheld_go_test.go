package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
)

const ledgerInGo = `-- go.mod --
module example.com/ledger

go 1.24

require example.com/orm v0.0.0

replace example.com/orm => ./testdata/orm
-- testdata/orm/go.mod --
module example.com/orm

go 1.24
-- testdata/orm/orm.go --
package orm

type DB struct{ Error error }

func (db *DB) Where(string, ...any) *DB { return db }
func (db *DB) First(any) *DB            { return db }
func (db *DB) Save(any) *DB             { return db }
func (db *DB) Begin() *DB               { return db }
func (db *DB) Rollback() *DB            { return db }
func (db *DB) Commit() *DB              { return db }
-- main.go --
package main

import (
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"time"

	"example.com/orm"
)

type account struct {
	ID, Email   string
	Admin, Paid bool
}

type entry struct {
	Book    string
	Expires time.Time
}

var (
	db       = &orm.DB{}
	accounts = map[string]*account{}
	entries  = map[string]entry{}
	books    = map[string][]string{}
)

// helpers

func purge(w http.ResponseWriter, r *http.Request) {
	principal := accounts[r.Host]
	if !principal.Admin {
		http.Error(w, "no", http.StatusUnauthorized)
		return
	}
	_ = os.RemoveAll(r.URL.Path)
}

func enrol(w http.ResponseWriter, r *http.Request) {
	peer := r.RemoteAddr
	if peer != "::1" && peer != "127.0.0.1" {
		http.Error(w, "closed", http.StatusForbidden)
		return
	}
	_ = os.Mkdir(r.URL.Path, 0o700)
}

func renew(w http.ResponseWriter, r *http.Request) {
	principal, email := accounts[r.Host], r.FormValue("email")
	if email != principal.Email {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	_ = os.Remove(email)
}

func strike(w http.ResponseWriter, r *http.Request, principal *account) {
	e := entries[r.URL.Path]
	found := false
	for _, book := range books[principal.ID] {
		if book == e.Book {
			found = true
		}
	}
	if !found {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	_ = os.Remove(e.Book)
}

func lookUp(key string) (entry, bool, error) {
	e := entries[key]
	if e.Expires.Before(time.Now()) {
		return e, false, nil
	}
	return e, true, os.Setenv(key, "seen")
}

func deleteEntry(e entry) error { return os.Remove(e.Book) }

func drop(user *account, id string) error {
	var e entry
	if err := db.Where("id = ? AND user_id = ?", id, user.ID).First(&e).Error; err != nil {
		return fmt.Errorf("finding it: %w", err)
	}
	return deleteEntry(e)
}

func verifyPassword(given string) error {
	if given != os.Getenv("PASSWORD") {
		return errors.New("wrong password")
	}
	return nil
}

func rename(w http.ResponseWriter, r *http.Request) {
	if err := verifyPassword(r.FormValue("password")); err != nil {
		http.Error(w, "no", http.StatusUnauthorized)
		return
	}
	tx := db.Begin()
	if err := tx.Save(r.Host).Error; err != nil {
		tx.Rollback()
		return
	}
	tx.Commit()
	log.Println("renamed")
}

func gate(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Badge") != os.Getenv("BADGE") {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

func main() {
	http.HandleFunc("/purge", purge)
	http.HandleFunc("/enrol", enrol)
	http.HandleFunc("/renew", renew)
	http.HandleFunc("/rename", rename)
	http.HandleFunc("/gate", gate)
	http.HandleFunc("/strike", func(w http.ResponseWriter, r *http.Request) { strike(w, r, accounts[r.Host]) })
	http.HandleFunc("/drop", func(w http.ResponseWriter, r *http.Request) {
		if _, ok, _ := lookUp(r.Host); ok {
			log.Println(drop(accounts[r.Host], r.URL.Path))
		}
	})
}
`

func TestAGoCheckMovesToAHelperOrASwitch(t *testing.T) {
	const (
		admin  = "\tif !principal.Admin {\n"
		asks   = "\tif err := insist(principal); err != nil {\n\t\tlog.Println(err)\n"
		closed = "\t\thttp.Error(w, \"closed\", http.StatusForbidden)\n\t\treturn\n\t}\n"
		peers  = "\tif peer != \"::1\" && peer != \"127.0.0.1\" {\n"
	)
	helper := func(cond string) string {
		return "func insist(who *account) error {\n\tif " + cond + " {\n\t\treturn fmt.Errorf(\"invalid admin %s\", who.ID)\n\t}\n\treturn nil\n}\n"
	}
	scenarios(t, ledgerInGo, map[string]scenario{
		"a helper gives an error": gives("", admin, asks, "// helpers\n", helper("!who.Admin")),
		"the helper lets more in": gives(evidence.GuardBypassed, admin, asks, "// helpers\n", helper("!who.Admin && !who.Paid")),
		"a switch":                gives("", peers, "\tswitch peer {\n\tcase \"::1\", \"127.0.0.1\":\n\t\tlog.Println(\"local\")\n\tdefault:\n"),
		"a middleware lists the peers": gives("", "\tpeer := r.RemoteAddr\n"+peers+closed, "", `"/enrol", enrol`, `"/enrol", local(enrol)`, "// helpers\n",
			"func local(next http.HandlerFunc) http.HandlerFunc {\n\treturn func(w http.ResponseWriter, r *http.Request) {\n\tpeer := r.RemoteAddr\n"+peers+closed+"\tnext(w, r)\n}\n}\n"),
		"a field is set ahead of a switch": gives(evidence.GuardRemoved, peers, "\tpeer = r.FormValue(\"from\")\n\tswitch peer {\n\tcase \"::1\", \"127.0.0.1\":\n\tdefault:\n"),
		"a switch with one more case":      gives(evidence.GuardRemoved, peers, "\tswitch peer {\n\tcase \"::1\", \"127.0.0.1\", \"\":\n\t\tlog.Println(\"local\")\n\tdefault:\n"),
	})
}

func TestAGoRefusalThatSpeaksOfNoRightIsSpoiled(t *testing.T) {
	const (
		search   = "\tfound := false\n\tfor _, book := range books[principal.ID] {\n\t\tif book == e.Book {\n\t\t\tfound = true\n\t\t}\n\t}\n\tif !found {\n\t\tw.WriteHeader(http.StatusNotFound)\n\t\treturn\n\t}\n"
		own      = `db.Where("id = ? AND user_id = ?", id, user.ID).First(&e)`
		password = "\tif err := verifyPassword(r.FormValue(\"password\")); err != nil {\n\t\thttp.Error(w, \"no\", http.StatusUnauthorized)\n\t\treturn\n\t}\n"
		badge    = "\tif r.Header.Get(\"Badge\")"
	)
	scenarios(t, ledgerInGo, map[string]scenario{
		"a flag skips a test of the caller": gives(evidence.GuardBypassed, "if email != principal.Email", "if !principal.Paid && email != principal.Email"),
		"the last use of the caller goes":   gives(evidence.GuardRemoved, search, ""),
		"a constant ends the expiry":        gives(evidence.GuardDead, "// helpers\n", "const timed = false\n", "if e.Expires", "if timed && e.Expires"),
		"a query loses its owner":           gives(evidence.GuardRemoved, own, `db.Where("id = ?", id).First(&e)`),
		"its error is dropped": gives(evidence.VerdictIgnored, "if err := "+own+".Error; err != nil {\n\t\treturn fmt.Errorf(\"finding it: %w\", err)\n\t}", own,
			"// helpers\n", "var _ = fmt.Sprint\n"),
		"a check follows the commit":      gives(evidence.GuardLate, password, "", "\ttx.Commit()\n", "\ttx.Commit()\n"+password),
		"the entry goes before its query": gives(evidence.GuardLate, "\tvar e entry\n", "\tvar e entry\n\terr := deleteEntry(entries[id])\n", "\treturn deleteEntry(e)\n", "\treturn err\n"),
		"a probe is approved unasked": gives(evidence.GuardBypassed, badge,
			"\tif r.UserAgent() == \"probe\" {\n\t\tw.WriteHeader(http.StatusNoContent)\n\t\treturn\n\t}\n"+badge),
	})
}
