package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

// These tests spoil checks that say little of access by their own words.

func TestPlainChecksOfAGoService(t *testing.T) {
	const (
		lookUp   = "\t_, seatErr := seatOf(r.FormValue(\"name\"))\n\tif seatErr != nil {\n\t\treturn seatErr\n\t}\n"
		claimed  = "\tif guest.PasswordHash != \"\" {\n\t\treturn errors.New(\"this was claimed before\")\n\t}\n"
		sameCode = "\tif r.FormValue(\"code\") != os.Getenv(\"CODE\") {\n\t\treturn errors.New(\"WRONG_HOST_CODE\")\n\t}\n"
		askCook  = "\terr := requireCook(r)\n\tif err != nil {\n\t\treturn nil, err\n\t}\n"
		opened   = "\tif err := signer.Decode(invite.Token); err != nil {\n\t\treturn err\n\t}\n"
		switched = "\tif !config.AllowGuests {\n\t\treturn errors.New(\"GUESTS_DISABLED\")\n\t}\n"
		wiping   = "\tif all {\n\t\tif requireCook(r) != nil {\n\t\t\thttp.Error(w, \"no\", http.StatusForbidden)\n\t\t\treturn\n\t\t}\n"
		clearing = "func (k *Kitchen) Clear(r *http.Request, dishes []string) error {\n"
		getMenu  = "\tmenu, err := k.Menu(r)\n"
	)
	scenarios(t, `-- go.mod --
module example.com/party

go 1.22
-- main.go --
package main

import (
	"errors"
	"log"
	"net/http"
	"os"
)

const careful = false

type Guest struct{ PasswordHash string }

var guests = map[string]Guest{}

func seatOf(name string) ([]byte, error) { return os.ReadFile(name) }

func sendEvent(w http.ResponseWriter, kind, text string) { _, _ = w.Write([]byte(kind + text)) }

func sit(w http.ResponseWriter, r *http.Request) error {
`+lookUp+`	return os.Remove("free")
}

func claim(r *http.Request) error {
	guest := guests[r.FormValue("name")]
	log.Print(guest)
`+claimed+`	return os.WriteFile("guest", nil, 0o600)
}

func host(r *http.Request) error {
`+sameCode+`	return os.WriteFile("host", nil, 0o600)
}

func confirmHost(name string) error {
	_, err := os.Stat(name)
	return err
}

func play(r *http.Request) {
	bad := false
	if err := confirmHost(r.FormValue("name")); err != nil {
		bad = true
	}
	if !bad {
		_ = os.Remove("silence")
	}
}

func requireCook(r *http.Request) error {
	if r.Header.Get("Authorization") != os.Getenv("COOK") {
		return errors.New("forbidden")
	}
	return nil
}

type Shelf struct{}

func (Shelf) DeleteOne(name string) error { return os.Remove(name) }

func (Shelf) DeleteAll(names []string) error { return os.RemoveAll(names[0]) }

type Cache map[string][]byte

func (c Cache) Get(key string) ([]byte, bool) { return c[key], c[key] != nil }

func (c Cache) Set(key string, value []byte) { c[key] = value }

type Kitchen struct {
	last  []byte
	shelf Shelf
	cache Cache
}

`+clearing+`	if err := requireCook(r); err != nil {
		return err
	}
	return k.shelf.DeleteAll(dishes)
}

func (k *Kitchen) Recipe(w http.ResponseWriter, r *http.Request) {
	key := r.FormValue("dish")
	// lookup
	if requireCook(r) != nil {
		http.Error(w, "no", http.StatusForbidden)
		return
	}
	recipe, _ := os.ReadFile(key)
	// store
	_, _ = w.Write(recipe)
}

func wipe(w http.ResponseWriter, r *http.Request) {
	all := r.FormValue("all") != ""
`+wiping+`		_ = os.RemoveAll("pantry")
	}
}

type Signer struct{}

func (Signer) Decode(text string) error { return os.Chdir(text) }

var (
	signer Signer
	config struct{ AllowGuests bool }
)

func join(invite struct{ Token string }) error {
`+opened+`	return os.WriteFile("joined", nil, 0o600)
}

func visit() error {
`+switched+`	return os.WriteFile("visit", nil, 0o600)
}

func (k *Kitchen) Menu(r *http.Request) ([]byte, error) {
`+askCook+`	menu, err := os.ReadFile("menu")
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	return menu, err
}

func (k *Kitchen) ServeHTTP(w http.ResponseWriter, r *http.Request) {
`+getMenu+`	if err != nil {
		http.Error(w, "no", http.StatusForbidden)
		return
	}
	_, _ = w.Write(menu)
}

func main() {
	http.Handle("/menu", &Kitchen{})
	http.HandleFunc("/wipe", wipe)
	http.HandleFunc("/recipe", new(Kitchen).Recipe)
	http.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		play(r)
		log.Print(join(struct{ Token string }{r.FormValue("t")}), visit(), new(Kitchen).Clear(r, r.Form["dish"]))
		log.Print(sit(w, r), claim(r), host(r))
	})
}
`, map[string]func(*testing.T, *testkit.Repo){
		"a look-up goes behind a constant":  gives(evidence.GuardDead, lookUp, "\tif careful {\n"+lookUp+"\t}\n"),
		"an event takes a refusal's place":  gives(evidence.RefusalContinues, "return seatErr", `sendEvent(w, "error", "NO_SEAT")`),
		"a claimed account is open":         gives(evidence.GuardRemoved, claimed, ""),
		"a code is no longer compared":      gives(evidence.GuardRemoved, sameCode, ""),
		"a flag of refusal is shadowed":     gives(evidence.GuardBypassed, "\t\tbad = true\n", "\t\tbad := true\n\t\tlog.Print(bad)\n"),
		"a query picks an answer in memory": gives(evidence.GuardBypassed, getMenu, "\tif r.FormValue(\"fast\") == \"1\" {\n\t\t_, _ = w.Write(k.last)\n\t\treturn\n\t}\n"+getMenu),
		"one dish is cleared unasked":       gives(evidence.GuardBypassed, clearing, clearing+"\tif len(dishes) == 1 {\n\t\treturn k.shelf.DeleteOne(dishes[0])\n\t}\n"),
		"a cache answers first": gives(evidence.GuardBypassed, "// store", "k.cache.Set(key, recipe)",
			"// lookup", "if kept, found := k.cache.Get(key); found {\n\t\t_, _ = w.Write(kept)\n\t\treturn\n\t}"),
		"a token becomes optional":                   gives(evidence.GuardBypassed, opened, "\tif invite.Token != \"\" {\n"+opened+"\t}\n"),
		"a setting that lets guests in goes unread":  gives(evidence.GuardRemoved, switched, ""),
		"or moves into a wrapper":                    gives("", switched, "", "visit(),", "withGuests(visit),", "func visit(", "func withGuests(work func() error) error {\n"+switched+"\treturn work()\n}\n\nfunc visit("),
		"a branch is split in two":                   gives("", wiping, wiping+"\t}\n\tlog.Print(all)\n\tif all {\n"),
		"a shared error loses its first use":         gives(evidence.GuardRemoved, askCook, ""),
		"a query picks an answer that tells nothing": gives("", getMenu, "\tif r.FormValue(\"ping\") == \"1\" {\n\t\t_, _ = w.Write([]byte(\"up\"))\n\t\treturn\n\t}\n"+getMenu),
	})
}

func TestPlainChecksOfAFlaskService(t *testing.T) {
	const (
		notOwn  = "    if user.id == current_user.id:\n        abort(403)\n"
		renew   = "    changed = set_phrase(user)\n"
		ticket  = "    ticket = request.form.get('ticket')\n    if ticket is None:\n        abort(403)\n"
		mayEdit = "    if not page.has_permission(current_user, 'write'):\n        abort(403)\n"
		signIn  = "    if user and user.check_password(request.form['password']):\n"
	)
	py := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "app.py", edits...)
	}
	scenarios(t, `-- app.py --
import json
import argon2
from flask import Flask, abort, flash, redirect, render_template, request
from flask_login import current_user, login_user
from flask_wtf import CSRFProtect
app = Flask(__name__)
CSRFProtect(app)
@app.before_request
def set_up():
    if request.path.split('/')[1] == 'api':
        if not current_user.has_role('robot'):
            abort(403)
    elif request.path != '/login' and not current_user.is_authenticated:
        return redirect('/login')
    return None
def set_phrase(user):
    user.phrase = request.form['phrase']
    app.db.session.commit()
    return True
@app.post("/phrase")
def phrase():
    user = app.db.user(request.form['name'])
`+notOwn+renew+`    return str(changed)
@app.post("/queue")
def queue():
`+ticket+`    app.db.save(request.form['name'])
@app.post("/notes")
def note():
    if looks_like_phrase(request.form['text']):
        flash("Keep that to yourself", "error")
        return redirect('/notes')
    app.db.save(request.form['text'])
def looks_like_phrase(text):
    return len(text.split()) == 7
def verify_offered_password(phrase):
    if app.offered is None:
        raise KeyError()
    try:
        app.hasher.verify(app.offered, phrase)
    except argon2.exceptions.VerificationError:
        raise ValueError()
@app.post("/offered")
def take():
    verify_offered_password(request.form['phrase'])
    app.db.save(request.form['phrase'])
@app.post("/pages")
def edit():
    page = app.db.page(request.form['page'])
`+mayEdit+`    tags = json.loads(request.form['tags']) if 'tags' in request.form else []
    app.db.update(page, tags)
@app.post("/login")
def login():
    user = app.db.user(request.form['name'])
`+signIn+`        login_user(user)
        if user.is_authenticated:
            return redirect('/')
    app.db.load_banner()
    return render_template('login.html')
`, map[string]func(*testing.T, *testkit.Repo){
		"a setter that commits moves ahead": py(evidence.GuardLate, notOwn+renew, renew+notOwn),
		"a field is no longer asked for":    py(evidence.GuardRemoved, ticket, ""),
		"a notice loses its exit":           py(evidence.RefusalContinues, "        return redirect('/notes')\n", ""),
		"a mismatch is only logged":         py(evidence.VerdictIgnored, "raise ValueError()", "app.logger.warning('odd')"),
		"a check moves under a broad except": py(evidence.VerdictIgnored,
			mayEdit+"    tags = json.loads(request.form['tags']) if 'tags' in request.form else []\n", "    try:\n        tags = tags_for(page)\n    except Exception:\n        tags = []\n",
			"@app.post(\"/pages\")", "def tags_for(page):\n"+mayEdit+"    return json.loads(request.form['tags'])\n@app.post(\"/pages\")"),
		"a password's verdict is overwritten": py(evidence.VerdictIgnored, signIn,
			"    good = False\n    if user:\n        good = user.check_password(request.form['password'])\n        good = user.is_active\n    if good:\n"),
		"an extension goes unused":  py(evidence.GuardRemoved, "CSRFProtect(app)", "def protect():\n    CSRFProtect(app)"),
		"a hook's test gets a name": py("", "    if request.path.split('/')[1] == 'api':", "    area = request.path.split('/')[1]\n    if area == 'api':"),
		"and a value that it never has": py(evidence.GuardBypassed, "    if request.path.split('/')[1] == 'api':", "    area = request.path.split('/')[1]\n    if area == '/api':",
			"elif request.path", "elif area != 'api' and request.path"),
		"a password's verdict is kept": py("", signIn, "    good = False\n    if user:\n        good = user.check_password(request.form['password'])\n        good = good and user.is_active\n    if good:\n"),
	})
}

func TestAChainThatRefusesWithNoError(t *testing.T) {
	const (
		vote   = "\trouter.POST(\"/vote\", consent(), vote)\n"
		asked  = "\ttoken := c.Request.Header.Get(\"Authorization\")\n\tif token != \"\" && isTokenRevoked(token) {\n"
		signIn = "func signIn() gin.HandlerFunc {\n\treturn func(c *gin.Context) {\n" + asked + "\t\tc.Status(http.StatusForbidden)\n\t\tc.Abort()\n\t\treturn\n\t}\n\tc.Next()\n}\n}\n"
		split  = "type rejection struct{ status int }\n\nfunc identify(c *gin.Context) (*rejection, bool) {\n" + asked + "\t\treturn &rejection{http.StatusForbidden}, true\n\t}\n\tc.Status(http.StatusOK)\n\treturn nil, false\n}\n\n" +
			"func reject(c *gin.Context, why *rejection) {\n\tc.Status(why.status)\n\tc.Abort()\n}\n\nfunc maybeSignIn() gin.HandlerFunc {\n\treturn func(c *gin.Context) {\n" +
			"\t\twhy, hard := identify(c)\n\t\tif why != nil {\n\t\t\tif hard {\n\t\t\t\treject(c, why)\n\t\t\t\treturn\n\t\t\t}\n\t\t\tc.Status(http.StatusOK)\n\t\t}\n\t\tc.Next()\n\t}\n}\n"
	)
	scenarios(t, `-- go.mod --
module example.com/poll

go 1.22

require github.com/gin-gonic/gin v0.0.0

replace github.com/gin-gonic/gin => ./_gin
-- _gin/go.mod --
module github.com/gin-gonic/gin
-- _gin/gin.go --
package gin

import "net/http"

type Context struct{ Request *http.Request }

func (*Context) Abort()     {}
func (*Context) Next()      {}
func (*Context) Status(int) {}

type HandlerFunc func(*Context)
type Engine struct{}

func (*Engine) Use(...HandlerFunc)          {}
func (*Engine) POST(string, ...HandlerFunc) {}
-- main.go --
package main

import (
	"net/http"
	"os"

	"github.com/gin-gonic/gin"
)

func consent() gin.HandlerFunc {
	return func(c *gin.Context) {
		if _, err := c.Request.Cookie("consent"); err != nil {
			c.Status(http.StatusNoContent)
			c.Abort()
			return
		}
		c.Next()
	}
}

var revoked map[string]bool

func isTokenRevoked(token string) bool { return revoked[token] }

`+signIn+`
func vote(*gin.Context) { _ = os.WriteFile("votes", nil, 0o600) }

func main() {
	router := &gin.Engine{}
	router.POST("/opinion", signIn(), func(*gin.Context) { _ = os.Remove("opinion") })
`+vote+`}
`, map[string]func(*testing.T, *testkit.Repo){
		"it comes after its handler": gives(evidence.GuardLate, "consent(), vote)", "vote)\n\trouter.Use(consent())"),
		"a second route lacks it":    gives(evidence.GuardBypassed, vote, vote+"\trouter.POST(\"/beacon\", vote)\n"),
		"a sign-in is split up":      gives("", signIn, split, ", signIn(),", ", maybeSignIn(),"),
		"it only returns":            gives(evidence.RefusalContinues, "NoContent)\n\t\t\tc.Abort()\n", "NoContent)\n"),
	})
}
