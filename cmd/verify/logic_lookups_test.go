package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
)

func TestAPythonChangeOpensAnothersRecord(t *testing.T) {
	const (
		own    = "Key.query.filter_by(id=number, user_id=current_user.id).first_or_404()"
		anyKey = "Key.query.filter_by(id=number).first_or_404()"
		owner  = "    if note.user_id != current_user.id:\n        abort(403)\n"
		rename = "    note = store.note(number)\n" + owner + "    store.update_note(note, request.json)\n    return {}\n"
		second = "@app.patch(\"/v2/notes/<number>\")\n@login_required\ndef patch_note(number):\n"
		skip   = "            failed.append(number)\n            continue\n"
		ask    = "    allowed, why = check_permission(current_user)\n    if not allowed:\n"
	)
	edit := editsOf("app.py")
	scenarios(t, `-- app.py --
from flask import Flask, abort, request
from flask_login import current_user, login_required

import store
from store import Key

app = Flask(__name__)


def check_permission(user):
    if user.role != "admin":
        return False, "not an admin"
    return True, ""


@app.delete("/keys/<number>")
@login_required
def drop_key(number):
    key = `+own+`
    store.session.delete(key)
    return {}


@app.put("/notes/<number>")
@login_required
def put_note(number):
`+rename+`

# more


@app.delete("/notes")
@login_required
def drop_notes():
    failed = []
    for number in request.json:
        card = store.card(number)
        if card.owner_id != current_user.id:
`+skip+`        store.delete_card(card)
    return {"failed": failed}


@app.post("/purge")
def purge():
`+ask+`        abort(403)
    store.delete_all()
    return {}
`, map[string]scenario{
		"the filter is dropped":         edit(evidence.GuardRemoved, own, anyKey),
		"the filter becomes a test":     edit("", own, anyKey+"\n    if key.user_id != current_user.id:\n        abort(404)"),
		"the filter is spelled anew":    edit("", own, "Key.query.filter(Key.id == number, Key.user_id == current_user.id).first_or_404()"),
		"the caller's own list is read": edit("", own, "current_user.keys.filter_by(id=number).first_or_404()"),
		"a helper looks it up":          edit("", own, "own_key(number)", "# more", "def own_key(number):\n    return "+own),
		"a method looks it up":          edit("", own, "Key.mine(number)"),
		"a copy asks nobody":            edit(evidence.GuardBypassed, "# more", second+"    note = store.note(number)\n    store.update_note(note, request.json)\n    return {}"),
		"a copy asks too":               edit("", "# more", second+rename),
		"a copy finds only one's own":   edit("", "# more", second+"    note = store.note_of(current_user, number)\n    store.update_note(note, request.json)\n    return {}"),
		"an item is noted and deleted":  edit(evidence.RefusalContinues, skip, "            failed.append(number)\n"),
		"an item's work moves to else":  edit("", skip+"        store.delete_card(card)", "            failed.append(number)\n        else:\n            store.delete_card(card)"),
		"a pair is tested as one":       edit(evidence.VerdictIgnored, ask, "    if not check_permission(current_user):\n"),
		"its first value is tested":     edit("", ask, "    if not check_permission(current_user)[0]:\n"),
	})
}

func TestAGoChangeWidensAnExemption(t *testing.T) {
	const (
		exempt = `"/rest/version",`
		vet    = "\tif err := pair.Validate(); err != nil {\n"
		second = "\t// more\n"
	)
	edit := editsOf("main.go")
	scenarios(t, `-- go.mod --
module example.com/sync

go 1.23
-- main.go --
package main

import (
	"crypto/rsa"
	"net/http"
	"os"
	"slices"
)

func needsNoKey(path string) bool {
	noAuthPaths := []string{
		`+exempt+` // for "/status" pages
	}
	return slices.Contains(noAuthPaths, path)
}

func requireKey(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !needsNoKey(r.URL.Path) && r.Header.Get("Key") != os.Getenv("KEY") {
			http.Error(w, "no", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func apply(name string, pair *rsa.PrivateKey, quick bool) error {
`+vet+`		return err
	}
	return os.Remove(name)
}

func main() {
	mux := http.NewServeMux()
	mux.HandleFunc("/rest/version", func(http.ResponseWriter, *http.Request) {})
`+second+`	if len(os.Args) > 2 {
		_ = apply(os.Args[1], new(rsa.PrivateKey), os.Args[2] == "")
	}
	_ = http.ListenAndServe("", requireKey(mux))
}
`, map[string]scenario{
		"a private path is listed":   edit(evidence.GuardBypassed, exempt, exempt+` "/rest/config",`),
		"a public path is listed":    edit("", exempt, exempt+` "/favicon.ico",`),
		"a comment names another":    edit("", `"/status"`, `"/rest/config"`),
		"a named check is skipped":   edit(evidence.GuardBypassed, vet, "\tif err := pair.Validate(); err != nil && !quick {\n"),
		"it is skipped for no value": edit("", vet, "\tif pair != nil {\n"+vet, "\treturn os.Remove", "\t}\n\treturn os.Remove"),
	})
}

func TestATypeScriptChangeSpendsACodeTooLate(t *testing.T) {
	const (
		spend  = "  await consumeResetToken(req.body.token);\n"
		save   = "  await db.updatePassword(req.body.name, req.body.password);\n"
		member = "  await assertMember(req.user, req.params.team);\n"
		tenant = "post.teamId !== req.user.teamId"
	)
	edit := editsOf("app.ts")
	scenarios(t, `-- package.json --
{"name": "teams", "main": "app.ts", "dependencies": {"express": "5"}}
-- app.ts --
import express from 'express';
import { db, NotFound } from 'store';

const app = express();

async function consumeResetToken(token) {
  if (!(await db.take(token))) {
    throw new NotFound('link');
  }
}

async function assertMember(user, team) {
  if (!(await db.seat(user, team))) {
    throw new NotFound('team');
  }
}

app.post('/reset', async (req, res) => {
`+spend+save+`  res.json({});
});

app.delete('/teams/:team', async (req, res) => {
`+member+`  await db.deleteTeam(req.params.team);
  res.json({});
});

app.delete('/posts/:id', async (req, res) => {
  const post = await db.findPost(req.params.id);
  if (`+tenant+`) {
    throw new NotFound('post');
  }
  await db.deletePost(post);
  res.json({});
});
`, map[string]scenario{
		"the password is saved first":  edit(evidence.GuardLate, spend+save, save+spend),
		"only if a token is sent":      edit(evidence.GuardBypassed, spend, "  if (req.body.token) {\n  "+spend+"  }\n"),
		"a member's test is swallowed": edit(evidence.VerdictIgnored, member, "  try {\n  "+member+"  } catch (err) {\n    console.warn(err);\n  }\n"),
		"a choice skips the tenant":    edit(evidence.GuardBypassed, tenant, "req.query.force ? false : "+tenant),
		"the record may be missing":    edit("", tenant, "post?.teamId !== req.user.teamId"),
	})
}
