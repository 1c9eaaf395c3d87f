package main_test

import (
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

const accounts = `-- package.json --
{"main": "app.js"}
-- app.js --
const express = require('express');
const { sessions, db, store } = require('parts');
const app = express();
function requireUser(req, res, next) {
  const user = sessions[req.headers.authorization];
  if (!user) return res.status(401).end();
  if (user.suspended) return res.status(403).end();
  req.user = user;
  next();
}
function requireAdmin(req, res, next) {
  if (!req.user.admin) return res.status(403).end();
  next();
}
async function getNote(id) {
  return db.note.findFirst({ where: { id } });
}
async function dropNote(req, res) {
  const note = await getNote(req.params.id);
  if (!note) return res.status(404).end();
  if (note.ownerUid !== req.user.uid) return res.status(403).end();
  await store.deleteNote(note);
  res.end();
}
async function promote(req, res) {
  const userId = req.params.id;
  await store.updateUser(userId, { role: 'admin' });
  res.end();
}
app.use(requireUser);
app.delete('/notes/:id', dropNote);
app.post('/users/:id', requireAdmin, promote);
// more
app.listen(0);
`

func TestOnlyALikeCheckTakesThePlaceOfALostOne(t *testing.T) {
	const suspended, use = "  if (user.suspended) return res.status(403).end();\n", "app.use(requireUser);"
	const owner = "  if (note.ownerUid !== req.user.uid) return res.status(403).end();\n"
	beside := func(test string) string {
		return "function checkCaller(req, res, next) {\n  if (" + test + ") return res.status(403).end();\n  next();\n}\n" + use + "\napp.use(checkCaller);"
	}
	const route = "async function rename(req, res) {\n  if (req.user.suspended) return res.status(403).end();\n  await store.saveName(req.body);\n  res.end();\n}\napp.put('/name', rename);"
	update := func(id string) string {
		return "async function setTheme(req, res) {\n  const userId = " + id + ";\n  await store.updateUser(userId, { theme: req.body.theme });\n  res.end();\n}\napp.put('/theme/:id', setTheme);"
	}
	edit := editsOf("app.js")
	scenarios(t, accounts, map[string]scenario{
		"it moves to another middleware":   edit("", suspended, "", use, beside("req.user.suspended")),
		"a check of the origin comes":      edit(evidence.GuardRemoved, suspended, "", use, beside("req.headers.origin !== 'shop'")),
		"a new route has one of its own":   edit(evidence.GuardRemoved, suspended, "", "// more", route),
		"another handler asks whose it is": edit(evidence.GuardRemoved, owner, "", "  const userId =", "  const note = await getNote(req.body.note);\n"+owner+"  const userId ="),
		"sign-in gains a part as a role goes": edit(evidence.GuardRemoved, ", requireAdmin, promote", ", promote", "  req.user = user;", "  if (isTokenExpired(user)) return res.status(403).end();\n  req.user = user;",
			"// more", "app.post('/purge', requireAdmin, (req, res) => store.deleteAll());\nfunction isTokenExpired(user) { return user.until < Date.now(); }"),
		"a new route edits anybody":         edit(evidence.GuardBypassed, "// more", update("req.params.id")),
		"a new route edits only its caller": edit("", "// more", update("req.user.uid")),
	})
}

func TestAnOwnersTestThatMovesIntoALookUpIsListed(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, accounts)
	r.Replace("app.js", "  if (note.ownerUid !== req.user.uid) return res.status(403).end();\n", "")
	r.Replace("app.js", "getNote(req.params.id)", "getNote(req.params.id, req.user.uid)")
	r.Report("check").Finding(evidence.GuardRemoved)

	r.Replace("app.js", "getNote(id)", "getNote(id, ownerUid)")
	r.Replace("app.js", "{ id }", "{ id, ownerUid }")
	if report := r.Report("check"); report.Verdict != evidence.ShallowProof || !strings.Contains(report.Summary(), "still guards") {
		t.Error(report.Summary())
	}
}
