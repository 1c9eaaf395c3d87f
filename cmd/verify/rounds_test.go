package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
)

func TestAGoCheckOfEachItemIsRewritten(t *testing.T) {
	const (
		deny  = "http.Error(w, \"no\", http.StatusForbidden)\nreturn\n"
		each  = "for _, doc := range docs {\nif doc.OwnerID != user.ID {\n" + deny + "}\n}\n"
		ask   = "if !ownsAll(user, docs) {\n" + deny + "}\n"
		owns  = "func ownsAll(user User, docs []Doc) bool {\nfor _, doc := range docs {\nif doc.OwnerID != user.ID {\nreturn false\n}\n"
		track = "ok := true\nfor _, doc := range docs {\nok = "
		test  = "doc.OwnerID == user.ID\n}\nif !ok {\n" + deny + "}\n"
		show  = "if !mayRead(user, doc) {\n"
	)
	scenarios(t, `-- go.mod --
module example.com/desk

go 1.24
-- main.go --
package main

import "net/http"

type User struct{ ID string }
type Doc struct{ ID, OwnerID, Body string }

var users, stored = map[string]User{}, map[string][]Doc{}

func signedIn(r *http.Request) User { return users[r.Header.Get("Cookie")] }
func load(id string) Doc { return stored[id][0] }
func mayRead(user User, doc Doc) bool { return doc.OwnerID == user.ID }
func deleteAll(id string) { delete(stored, id) }

func wipe(w http.ResponseWriter, r *http.Request) {
user, docs := signedIn(r), stored[r.URL.Path]
`+each+`deleteAll(r.URL.Path)
}

func read(w http.ResponseWriter, r *http.Request) {
user := signedIn(r)
doc := load(r.URL.Path)
`+show+deny+`}
w.Write([]byte(doc.ID + doc.Body))
}

// helpers
func main() {
http.HandleFunc("/wipe", wipe)
http.HandleFunc("/read", read)
}
`, map[string]scenario{
		"extracted":                           gives("", each, ask, "// helpers", owns+"}\nreturn true\n}"),
		"extracted, with one item":            gives(evidence.GuardBypassed, each, ask, "// helpers", owns+"return true\n}\nreturn true\n}"),
		"checked first, in a loop of its own": gives("", each, "for i, doc := range docs {\nif doc.OwnerID != user.ID {\nprintln(i)\n"+deny+"}\n}\nfor _, doc := range docs {\nprintln(doc.ID)\n}\n"),
		"a break":                             gives(evidence.GuardBypassed, "}\n}\ndeleteAll", "}\nbreak\n}\ndeleteAll"),
		"every verdict counts":                gives("", each, track+"ok && "+test),
		"the last verdict counts":             gives(evidence.GuardBypassed, each, track+test),
		"the record is sent early":            gives(evidence.GuardBypassed, show, "if r.FormValue(\"raw\") == \"1\" {\nw.Write([]byte(doc.Body))\nreturn\n}\n"+show),
		"a ping is answered early":            gives("", show, "if r.FormValue(\"ping\") == \"1\" {\nw.Write([]byte(\"doc\"))\nreturn\n}\n"+show),
	})
}

func TestAJavaScriptCheckOfEachItemIsRewritten(t *testing.T) {
	const (
		one   = "if (doc.ownerId !== user.id) return res.sendStatus(403);"
		each  = "for (const doc of docs) { " + one + " }"
		owner = "if (note.ownerId !== user.id && !user.isAdmin) return res.sendStatus(403);"
		fits  = "function fits(user, note) { return note.ownerId === user.id || user.isAdmin; }"
		flag  = "if (!req.query.preview && req.body.ownerId !== req.user.id) throw createError(403);"
	)
	edits := editsOf("server.js")
	scenarios(t, `-- package.json --
{"name": "desk", "private": true}
-- server.js --
const app = require('express')();
const db = require('db');
// helpers
function assertAdmin(req) {
  const { role } = req.user;
  if (role !== 'admin') throw createError(403);
}
app.post('/wipe', async (req, res) => {
  const user = req.user, docs = await db.list(req.body.ids);
  `+each+`
  await db.deleteAll(docs);
  res.sendStatus(204);
});
app.post('/note', async (req, res) => {
  const user = req.user, note = await db.find(req.body.id);
  `+owner+`
  await db.delete(note.id);
  res.sendStatus(204);
});
app.post('/grant/:role', async (req, res) => {
  const { role } = req.params;
  if (role === 'admin' && !req.user.isAdmin) return res.sendStatus(403);
  res.json(await db.updateRole(role));
});
app.post('/reset', async (req, res) => {
  assertAdmin(req);
  res.json(await db.deleteUsers());
});
app.post('/purge', async (req, res) => {
  `+flag+`
  await db.deleteLogs(req.body.age);
  res.sendStatus(204);
});
app.listen(0);
`, map[string]scenario{
		"forEach":                 edits(evidence.RefusalContinues, each, "docs.forEach((doc) => { "+one+" });"),
		"forEach with a flag":     edits("", each, "docs.forEach((doc) => { "+one+" });\n  if (res.headersSent) return;"),
		"awaited":                 edits("", owner, "if (!(await fits(user, note))) return res.sendStatus(403);", "// helpers", "async "+fits),
		"not awaited":             edits(evidence.VerdictIgnored, owner, "if (!fits(user, note)) return res.sendStatus(403);", "// helpers", "async "+fits),
		"a role is claimed":       edits(evidence.GuardBypassed, "{ role } = req.user", "{ role } = req.body"),
		"the role to grant moves": edits("", "{ role } = req.params", "{ role } = req.body"),
		"a role is looked up":     edits("", "{ role } = req.user", "{ role } = db.holderOf(req.query.token)"),
		"extracted beside an edit of the work": edits("", flag, "checkAccess(req);", "deleteLogs(req.body.age)", "deleteLogs(req.body.age, true)", "// helpers",
			"function checkAccess(req) {\n  if (req.query.preview) return;\n  assertOwner(req);\n}\nfunction assertOwner(req) {\n  if (req.body.ownerId !== req.user.id) throw createError(403);\n}"),
	})
}

func TestAPythonCheckFallsOutOfItsLoop(t *testing.T) {
	const one = "        if doc.owner_id != user.id:\n            abort(403)\n"
	edits := editsOf("app.py")
	scenarios(t, `-- app.py --
import db, logging
from flask import Flask, abort, g, request
app = Flask(__name__)
@app.post("/wipe")
def wipe():
    user = g.user
    docs = db.docs(request.json["ids"])
    for doc in docs:
        logging.info(doc.id)
`+one+`        if user.role == "guest":
            abort(403)
    db.delete_all(docs)
`, map[string]scenario{
		"that of the item":       edits(evidence.GuardBypassed, one, "", "        if user.role == \"guest\":\n            abort(403)\n", "    if doc.owner_id != user.id:\n        abort(403)\n    if user.role == \"guest\":\n        abort(403)\n"),
		"turned round, in short": edits(evidence.GuardBypassed, one, "        doc.owner_id == user.id and abort(403)\n"),
		"that of the caller":     edits("", "        if user.role == \"guest\":\n            abort(403)\n", "    if user.role == \"guest\":\n        abort(403)\n"),
	})
}
