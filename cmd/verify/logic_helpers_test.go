package main_test

import (
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

const shelf = `-- go.mod --
module example.com/shelf

go 1.22
-- books.go --
package main

import (
	"errors"
	"io"
	"net/http"
	"os"
)

type Book struct {
	Name, Owner string
	Readers     map[string]*http.Request
}

var books = map[string]*Book{}

func lookUp(name string) (*Book, error) {
	if books[name] == nil {
		return nil, errors.New("no such book")
	}
	return books[name], nil
}

func discard(name string) error { return os.Remove(name) }

func withdraw(name, caller string) error {
	book, err := lookUp(name)
	if err != nil {
		return err
	}
	if book.Owner != caller {
		return errors.New("no such book")
	}
	return discard(name)
}

func recall(name, caller string) error {
	if os.Getenv("ADMIN") != caller {
		return errors.New("no such book")
	}
	return discard(name + ".loan")
}

func lend(name, id string, r *http.Request) error {
	book, err := lookUp(name)
	if err != nil {
		return err
	}
	if r.FormValue("password") != os.Getenv("DESK") {
		return errors.New("try again")
	}
	book.Readers[id] = r
	return nil
}

func limitUpload(r *http.Request) { r.Body = io.NopCloser(io.LimitReader(r.Body, 512)) }

func tidyForm(r *http.Request) { r.Form = nil }
-- main.go --
package main

import "net/http"

func remove(w http.ResponseWriter, r *http.Request) {
	limitUpload(r)
	tidyForm(r)
	name := r.FormValue("name")
	// remove
	if err := withdraw(name, r.FormValue("by")); err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
	}
}

func main() {
	http.HandleFunc("/remove", remove)
	http.HandleFunc("/recall", func(w http.ResponseWriter, r *http.Request) { _ = recall(r.FormValue("name"), r.FormValue("by")) })
	http.HandleFunc("/lend", func(w http.ResponseWriter, r *http.Request) { _ = lend(r.FormValue("name"), r.FormValue("id"), r) })
}
`

func TestANewGoBranchLeavesOutAHelperThatHoldsTheCheck(t *testing.T) {
	branch := func(work string) []string {
		return []string{"\t// remove\n", "\tif r.FormValue(\"quick\") != \"\" {\n\t\t" + work + "\n\t\treturn\n\t}\n"}
	}
	const neverCompiled = "-- old/old.go --\npackage old\n\nvar n int = \"\"\n"
	scenarios(t, shelf+neverCompiled, map[string]scenario{
		"it does the helper's work": func(t *testing.T, r *testkit.Repo) {
			gives(evidence.GuardBypassed, branch("_ = discard(name)")...)(t, r)
			if said := r.Report("check").Summary(); !strings.Contains(said, "`book.Owner != caller` in main.withdraw") {
				t.Errorf("the check is not named:\n%s", said)
			}
		},
		"it does so in the background":        gives(evidence.GuardBypassed, branch("go func() { _ = discard(name) }()")...),
		"it does what comes before the check": gives("", branch("_, _ = lookUp(name)")...),
		"it calls another that checks":        gives("", branch(`_ = recall(name, r.FormValue("by"))`)...),
		"it only answers":                     gives("", branch("w.WriteHeader(http.StatusNoContent)")...),
	})
}

func TestAGoChangeStrandsWhatKeptCallersOut(t *testing.T) {
	const (
		askDesk = "\tif r.FormValue(\"password\") != os.Getenv(\"DESK\") {\n\t\treturn errors.New(\"try again\")\n\t}\n"
		enter   = "\tbook.Readers[id] = r\n"
	)
	scenarios(t, shelf, map[string]scenario{
		"a limit loses its last use":        gives(evidence.GuardUnwired, "\tlimitUpload(r)\n", ""),
		"a limit is written out":            gives("", "\tlimitUpload(r)\n", "\tr.Body = http.MaxBytesReader(w, r.Body, 512)\n"),
		"a chore loses its last use":        gives("", "\ttidyForm(r)\n", ""),
		"a reader is entered before a test": givesIn(evidence.GuardLate, "books.go", askDesk+enter, enter+askDesk),
	})
}

func TestAPythonChangeGoesRoundAHelperOrStrandsACheck(t *testing.T) {
	const (
		call     = "    return archive_for(request.user, name)\n"
		askSize  = "    if len(name) > 40:\n        raise ValueError(\"too long\")\n"
		askTaken = "    if name in store.names():\n        raise ValueError(\"taken\")\n"
		create   = "    store.create_folder(name)\n"
	)
	branch := func(test, work string) string {
		return "    if " + test + ":\n        " + work + "\n        return 'done'\n" + call
	}
	edit := editsOf("app.py")
	scenarios(t, `-- app.py --
import logging

from flask import Flask, request

import store

app = Flask(__name__)


def archive_for(user, name):
    folder = store.find(name)
    if folder.owner != user.id:
        return "no such folder", 404
    store.delete_folder(name)
    return "done"


def visitor(request):
    state = store.sign_in(request)
    if state != "ok":
        return
    return store.profile(request)


@app.post("/archive/<name>")
def archive(name):
`+call+`

@app.post("/folders/<name>")
def add(name):
    visitor(request)
`+askSize+askTaken+create+`    return "made"
`, map[string]scenario{
		"a shortcut does the helper's work":    edit(evidence.GuardBypassed, call, branch("name.startswith('tmp')", "store.delete_folder(name)")),
		"a shortcut is for those with a right": edit("", call, branch("request.user.is_admin", "store.delete_folder(name)")),
		"a shortcut only looks":                edit("", call, branch("request.args.get('dry')", "store.find(name)")),
		"a test slips behind a raise":          edit(evidence.GuardDead, askTaken, "        if name in store.names():\n            raise ValueError(\"taken\")\n"),
		"a test is for a negative length":      edit(evidence.GuardDead, askTaken, "    if len(name) < 0:\n        if name in store.names():\n            raise ValueError(\"taken\")\n"),
		"a test of input follows the work":     edit(evidence.GuardLate, askSize+askTaken+create, askTaken+create+askSize),
		"a test is for a shorter name":         edit("", askTaken, "    if len(name) - len(request.path) < 0:\n        raise ValueError(\"short\")\n"+askTaken),
		"a shortcut clears a cache":            edit("", call, branch("request.args.get('stale')", "app.cache.delete_folder(name)")),
		"two tests change places":              edit("", askSize+askTaken, askTaken+askSize),
		"a failed sign-in is only logged":      edit(evidence.RefusalContinues, "        return\n", "        logging.info('auth gave %s', state)\n"),
	})
}

func TestChecksAreChainedThroughPromises(t *testing.T) {
	const (
		askSeat  = "    if (!seated) {\n      return;\n    }\n"
		askRoom  = "      if (count > room.maxGuests) {\n        return { success: false, reason: 'the guest limit was reached' };\n      }\n"
		announce = "      hall.sendMessage(room, req.body);\n"
		ask      = "  hall.isSeated(req.user, room).then(seated => {\n"
		remove   = "app.delete('/rooms/:id', { preHandler: requireAdmin }, closeRoom);\n"
	)
	edit := editsOf("app.js")
	scenarios(t, `-- package.json --
{"name": "hall", "main": "app.js", "dependencies": {"fastify": "5"}}
-- app.js --
const app = require('fastify')();
const hall = require('hall');

async function requireAdmin(req, reply) {
  if (!req.user.isAdmin) {
    return reply.code(403).send();
  }
}

function closeRoom(req) {
  return hall.deleteRoom(req.params.id);
}

app.post('/say', (req) => {
  const room = req.query.room;
`+ask+askSeat+`    return hall.countGuests(room).then(count => {
`+askRoom+announce+`    });
  });
});
`+remove+`app.listen();
`, map[string]scenario{
		"an answer is no longer heeded": edit(evidence.VerdictIgnored, askSeat, "", "seated =>", "() =>"),
		"a limit is dropped":            edit(evidence.GuardRemoved, askRoom, ""),
		"the work leaves its callback":  edit(evidence.GuardLate, announce, "", askSeat, askSeat+announce),
		"the chain becomes an await": edit("", ask, "  const seated = await hall.isSeated(req.user, room);\n", "(req) => {\n  const room", "async (req) => {\n  const room",
			"    });\n  });\n", "    });\n"),
		"a handler gets a second route":    edit(evidence.GuardBypassed, remove, remove+"app.post('/rooms/:id/close', closeRoom);\n"),
		"a second route is behind a hook":  edit("", remove, remove+"app.register(async (admin) => {\n  admin.addHook('preHandler', requireAdmin);\n  admin.post('/rooms/:id/close', closeRoom);\n});\n"),
		"a second route has the guard too": edit("", remove, remove+"app.post('/rooms/:id/close', { preHandler: requireAdmin }, closeRoom);\n"),
	})
}

func TestAnExpressHandlerGetsASecondRoute(t *testing.T) {
	const listen = "app.listen();\n"
	edit := editsOf("app.js")
	scenarios(t, `-- app.js --
const app = require('express')();
const store = require('store');

function requireAdmin(req, res, next) {
  if (!req.user.isAdmin) return res.sendStatus(403);
  next();
}

function purge(req, res) {
  res.json(store.deleteAll());
}

function serveIndex(req, res) {
  res.sendFile('index.html');
}

app.delete('/all', requireAdmin, purge);
app.get('/console', requireAdmin, serveIndex);
`+listen, map[string]scenario{
		"with no guard":                   edit(evidence.GuardBypassed, listen, "app.post('/purge', purge);\n"+listen),
		"below a guarded prefix":          edit("", listen, "app.use('/admin', requireAdmin);\napp.post('/admin/purge', purge);\n"+listen),
		"beside a guarded prefix":         edit(evidence.GuardBypassed, listen, "app.use('/admin', requireAdmin);\napp.post('/admin/purge', purge);\napp.post('/purge', purge);\n"+listen),
		"that only sends the app's shell": edit("", listen, "app.get('/about', serveIndex);\n"+listen),
	})
}
