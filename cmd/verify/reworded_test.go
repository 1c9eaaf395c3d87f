package main_test

import (
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestAGinServiceIsRewordedOrSpoiled(t *testing.T) {
	const (
		deny     = "\t\tc.AbortWithStatus(http.StatusForbidden)\n\t\treturn\n"
		opened   = "func needsScope(c *Context, scope string) {\n"
		askList  = "\tif err := isListed(c.Query(\"file\")); err != nil {\n\t\tc.AbortWithStatus(http.StatusBadRequest)\n\t\treturn\n\t}\n"
		ownOrAll = "\tif note.Owner != c.User && !isAdmin(c) {\n"
		mayAdmin = "func canAdmin(c *Context) bool {\n\tif isAdmin(c) {\n\t\treturn true\n\t}\n\tif c.User == \"root\" {\n\t\treturn true\n\t}\n\treturn false\n}\n"
	)
	scenarios(t, `-- go.mod --
module example.com/desk

go 1.22
-- web.go --
package main

import "net/http"

type Context struct {
	Request *http.Request
	User    string
	Scopes  map[string]bool
	aborted bool
}

type HandlerFunc func(*Context)

func (c *Context) Query(key string) string { return c.Request.FormValue(key) }
func (c *Context) Next()                   {}
func (c *Context) Abort()                  { c.aborted = true }
func (c *Context) JSON(int, any)           {}
func (c *Context) AbortWithStatus(int)     { c.aborted = true }

type Engine struct{ chains [][]HandlerFunc }

func (e *Engine) POST(_ string, chain ...HandlerFunc) { e.chains = append(e.chains, chain) }
-- main.go --
package main

import (
	"errors"
	"net/http"
	"os"
)

`+opened+`	if !c.Scopes[scope] {
`+deny+`	}
}

func RequireScope(scope string) HandlerFunc {
	return func(c *Context) { needsScope(c, scope) }
}

func Downloads() HandlerFunc {
	return func(c *Context) {
		if os.Getenv("DOWNLOADS") == "" {
			c.AbortWithStatus(http.StatusBadRequest)
			return
		}
		c.Next()
	}
}

func isListed(file string) error {
	if file == ".env" {
		return errors.New("kept back")
	}
	return nil
}

func isAdmin(c *Context) bool { return c.Scopes["admin"] }

`+mayAdmin+`
func remove(c *Context) {
`+askList+`	_ = os.Remove(c.Query("file"))
}

var notes = map[string]struct{ Owner string }{}

func drop(c *Context) {
	note := notes[c.Query("id")]
`+ownOrAll+`		c.JSON(http.StatusForbidden, nil)
		return
	}
	delete(notes, c.Query("id"))
}

func wipe(c *Context) {
	if !canAdmin(c) {
		c.JSON(http.StatusForbidden, nil)
		return
	}
	_ = os.RemoveAll("notes")
}

func main() {
	e := &Engine{}
	e.POST("/remove", RequireScope("files"), remove)
	e.POST("/drop", Downloads(), drop)
	e.POST("/wipe", wipe)
}
`, map[string]scenario{
		"a helper steps aside": gives(evidence.GuardBypassed, opened, opened+"\tif c.Request.Header.Get(\"Upgrade\") != \"\" {\n\t\treturn\n\t}\n"),
		"a handler is copied without its check": gives(evidence.GuardBypassed, "func main() {", "func wipeNow(c *Context) {\n\t_ = os.RemoveAll(\"notes\")\n}\n\nfunc main() {",
			"\te.POST(\"/wipe\"", "\te.POST(\"/now\", wipeNow)\n\te.POST(\"/wipe\""),
		"a helper answers and does not abort": gives(evidence.RefusalContinues, deny, "\t\tc.JSON(http.StatusForbidden, nil)\n"),
		"a switch is taken off":               gives(evidence.GuardUnwired, "Downloads(), ", ""),
		"a question that gives an error":      gives(evidence.GuardRemoved, askList, ""),
		"an owner's test is given a name":     gives("", ownOrAll, "\tmine := note.Owner == c.User\n\tif c.User == \"\" || !(mine || isAdmin(c)) {\n"),
		"a guard moves and is one expression": func(t *testing.T, r *testkit.Repo) {
			r.Write("rights.go", "package main\n\nfunc canAdmin(c *Context) bool {\n\treturn isAdmin(c) || c.User == \"root\"\n}\n")
			gives("", mayAdmin, "")(t, r)
		},
		"a part of a guard becomes an operand": func(_ *testing.T, r *testkit.Repo) {
			r.Replace("main.go", "\tif isAdmin(c) {\n\t\treturn true\n\t}\n\tif c.User == \"root\" {\n\t\treturn true\n\t}\n\treturn false\n", "\treturn isAdmin(c) || c.User == \"root\"\n")
			r.Report("check").Site("main.isAdmin", "main.wipe")
		},
	})
}

func TestACallerWhoActsAsItselfNeedsNoCheck(t *testing.T) {
	const own = `ask.As == "" && ask.Level == ""`
	scenarios(t, `-- go.mod --
module example.com/desk

go 1.22
-- main.go --
package main

import (
	"net/http"
	"os"
	"strings"
)

type order struct{ As, Level, User string }

func act(w http.ResponseWriter, r *http.Request) {
	ask := order{As: r.FormValue("as"), Level: r.FormValue("level")}
	if `+own+` {
		ask.User = r.Host
	} else if r.Header.Get("Role") != os.Getenv("ROOT") {
		http.Error(w, "no", http.StatusForbidden)
		return
	} else {
		ask.User = ask.As
		if strings.TrimSpace(ask.Level) == "" {
			ask.Level = "plain"
		}
	}
	_ = os.Remove(ask.User)
}

func main() {
	http.HandleFunc("/act", act)
}
`, map[string]scenario{
		"a flag has anybody act as another": gives(evidence.GuardBypassed, "} else if r.Header", "} else if r.FormValue(\"force\") == \"\" && r.Header"),
		"more callers act as themselves":    gives("", own, `ask.As == "" && strings.TrimSpace(ask.Level) == ""`),
	})
}

func TestAGoCheckIsKnownInItsNewPlace(t *testing.T) {
	const work = `	if gate.Authorize(r) != nil {
		http.Error(w, "no", http.StatusForbidden)
		return
	}
	_ = os.RemoveAll("notes")
`
	scenarios(t, `-- go.mod --
module example.com/desk

go 1.22
-- main.go --
package main

import (
	"net/http"
	"os"
	"time"
)

type Gate interface{ Authorize(r *http.Request) error }

type keys struct{}

func (keys) Authorize(r *http.Request) error {
	if r.Header.Get("Key") != os.Getenv("KEY") {
		return os.ErrPermission
	}
	return nil
}

var gate Gate = keys{}

func wipe(w http.ResponseWriter, r *http.Request) {
	time.AfterFunc(time.Second, func() {
`+work+`})
}

func main() { http.HandleFunc("/", wipe) }
`, map[string]scenario{
		"a closure becomes a method that is handed on": func(t *testing.T, r *testkit.Repo) {
			r.Replace("main.go", "func() {\n"+work+"}", "job{w, r}.run")
			r.Replace("main.go", "func main", "type job struct {\n\tw http.ResponseWriter\n\tr *http.Request\n}\n\nfunc (j job) run() {\n\tw, r := j.w, j.r\n"+work+"}\n\nfunc main")
			if said := r.Report("check").Summary(); !strings.Contains(said, "gap whether main.keys.Authorize still guards main.wipe") {
				t.Error(said)
			}
		},
		"a base that does not compile is mended": func(t *testing.T, r *testkit.Repo) {
			r.Replace("main.go", "= keys{}", "= locks{}")
			r.Commit()
			r.Replace("main.go", "locks", "keys")
			if said := r.Report("check", "--base", "HEAD").Summary(); strings.Contains(said, "guard-removed") {
				t.Error(said)
			}
		},
	})
}

func TestAServiceOfEithersIsRewordedOrSpoiled(t *testing.T) {
	const (
		ask    = "  const allowed = await checkNoteAccess(note, req.user);\n"
		heed   = "  const place = await validateFolder(req.body.folder);\n  if (E.isLeft(place)) return E.left(place.left);\n"
		member = "  const member = await db.getTeamMember(req.params.team, req.user.id);\n  if (!member) return E.left('not found');\n"
		colour = "      case Setting.COLOUR:\n"
		show   = "await assertNoteAccess(req.user, note)"
	)
	edits := editsOf("app.ts")
	scenarios(t, `-- package.json --
{"private": true, "dependencies": {"express": "4"}}
-- app.ts --
import express from 'express';
import * as E from 'fp-ts/Either';
import { db, Setting } from 'store';
const app = express();
async function checkNoteAccess(note, user) { return note.owner === user.id; }
async function assertNoteAccess(user, note) { if (note.owner !== user.id) throw new Error('forbidden'); }
async function validateFolder(name) {
  if (!(await db.findFolder(name))) return E.left('no folder');
  return E.right(true);
}
function validateSecret(value) { return value.length > 8; }
function validateSettings(settings) {
  for (const { name, value } of settings) {
    switch (name) {
`+colour+`        break;
      case Setting.SECRET:
        if (!validateSecret(value)) return E.left('too short');
        break;
    }
  }
  return E.right(true);
}
async function rename(req) {
  const note = await db.find(req.params.id);
`+ask+`  if (!allowed) return E.left('not found');
  return E.right(await db.update(note, req.body));
}
async function add(req) {
`+heed+`  return E.right(await db.create(req.body));
}
async function listOf(req) {
`+member+`  return E.right(await db.list(req.params.team));
}
async function open(req) {
  const note = await db.find(req.params.id);
  `+show+`;
  return note;
}
app.put('/notes/:id', async (req, res) => res.json(await rename(req)));
app.post('/notes', async (req, res) => res.json(await add(req)));
app.get('/teams/:team', async (req, res) => res.json(await listOf(req)));
app.get('/notes/:id', async (req, res) => res.json(await open(req)));
app.put('/settings', (req, res) => {
  if (E.isLeft(validateSettings(req.body))) return res.sendStatus(400);
  res.json(db.save(req.body));
});
`, map[string]scenario{
		"a fast way":             edits(evidence.GuardBypassed, ask, "  if (req.body.quick) return E.right(await db.update(note, req.body));\n"+ask),
		"a left is dropped":      edits(evidence.VerdictIgnored, heed, "  await validateFolder(req.body.folder);\n"),
		"no member is sought":    edits(evidence.GuardRemoved, member, ""),
		"a left is not returned": edits(evidence.RefusalContinues, "if (!member) return E.left", "if (!member) E.left"),
		"a refusal is logged":    edits(evidence.VerdictIgnored, show, show+".catch(console.error)"),
		"one more kind of case":  edits("", colour, "      case Setting.SIZE:\n"+colour),
	})
}

func TestAFastAPIServiceWithPermissionClassesIsRewordedOrSpoiled(t *testing.T) {
	const (
		guarded = `@router.delete("/notes", dependencies=[Depends(Permissions([Admin]))])`
		askEach = "            permission(request)\n"
		signIn  = "    if user and user.verify_password(form.password):\n"
		owner   = "    if user != note.author:\n        if not can_edit(user, note):\n            raise HTTPException(403)\n"
	)
	edits := editsOf("app.py")
	scenarios(t, `-- app.py --
import db
from fastapi import APIRouter, Depends, FastAPI, HTTPException
from kinds import Admin
class Permissions:
    def __init__(self, permissions):
        self.permissions = permissions
    def __call__(self, request):
        for permission in self.permissions:
`+askEach+`def current_user(token: str):
    if token not in db.tokens:
        raise HTTPException(401)
def can_edit(user, note):
    return user in note.editors
router = APIRouter()
`+guarded+`
def drop():
    db.delete_all()
@router.put("/notes")
def edit(number: int):
    user, note = db.caller(), db.note(number)
`+owner+`    db.save(note)
app = FastAPI()
@app.post("/login")
def login(form):
    user = db.user(form.email)
`+signIn+`        return {"token": user.token, "notes": db.notes(user)}
    raise HTTPException(401)
app.include_router(router, dependencies=[Depends(current_user)])
`, map[string]scenario{
		"they are taken off":    edits(evidence.GuardRemoved, guarded, `@router.delete("/notes")`),
		"they are swallowed":    edits(evidence.GuardRemoved, askEach, "            try:\n    "+askEach+"            except HTTPException:\n                pass\n"),
		"a token comes first":   edits(evidence.GuardBypassed, signIn, "    if user and not user.notes:\n        return {\"token\": user.token, \"notes\": []}\n"+signIn),
		"they move to a router": edits("", guarded, "admin = APIRouter(dependencies=[Depends(Permissions([Admin]))])\n@admin.delete(\"/notes\")", "app = FastAPI()", "router.routes.extend(admin.routes)\napp = FastAPI()"),
		"a check of each copy picks its message": edits("", owner, `    for copy in db.copies(note):
        if user != copy.author:
            if not can_edit(user, copy):
                if copy == note:
                    why = "no"
                else:
                    why = "not for its copy"
                raise HTTPException(403, why)
`),
	})
}

func TestFlaskDecoratorsAndPlugInsAreRewordedOrSpoiled(t *testing.T) {
	const (
		admin = "@admin.require(http_exception=403)\n"
		owner = "        if challenge.user_id != user.id:\n            raise PermissionError()\n"
		spend = "        db.delete(challenge)\n"
	)
	edits := editsOf("app.py")
	scenarios(t, `-- app.py --
import db, plugins
from flask import Flask
from flask_principal import Permission
app, admin = Flask(__name__), Permission("admin")
@app.delete("/sources")
`+admin+`def drop():
    db.delete_all()
def rejects_guests(user, next):
    if user.role == "guest":
        raise PermissionError()
    return next()
def configure(bot):
    middleware = [plugins.load_user, rejects_guests]
    bot.command("/wipe", middleware=middleware)(db.wipe)
    bot.command("/stop", middleware=[rejects_guests])(db.stop)
configure(plugins.bot)
class _Challenges(plugins.Base):
    def _approve(self, challenge, user):
`+owner+spend, map[string]scenario{
		"a library's permission goes": edits(evidence.GuardRemoved, admin, ""),
		"it becomes a block":          edits("", admin, "", "    db.delete_all()", "    with admin.require(http_exception=403):\n        db.delete_all()"),
		"a listed middleware goes":    edits(evidence.GuardRemoved, ", rejects_guests]", "]"),
		"it goes from every list":     edits(evidence.GuardUnwired, ", rejects_guests]", "]", "[rejects_guests]", "[]"),
		"a plug-in checks too late":   edits(evidence.GuardLate, owner+spend, spend+owner),
	})
}

func TestAFlaskServiceKeepsItsChecksInAnotherForm(t *testing.T) {
	edits := editsOf("app.py")
	scenarios(t, `-- app.py --
import db
from flask import Flask, abort, request
from flask_login import login_required
app = Flask(__name__)
def is_admin(user):
    return user.role == "admin"
def authenticate(token):
    if token not in db.tokens:
        return None
    return db.tokens[token]
def robot():
    if "Token" not in request.headers:
        return None
    return authenticate(request.headers["Token"])
def tidy(note, level):
    if note.level > level:
        abort(403)
    db.delete(note)
@app.post("/tidy")
def tidy_note():
    tidy(db.note(), db.level())
@app.post("/wipe")
@login_required
def wipe():
    db.delete_all()
`, map[string]scenario{
		"a denial is logged first": edits("", "level:\n", "level:\n        app.logger.warning(\"forbidden\")\n"),
		"a decorator moves to a dispatcher": edits("", "@login_required\ndef wipe():\n",
			"def wipe():\n    return handle_wipe(request)\n@login_required\ndef handle_wipe(request):\n"),
		"a new route asks one of two guards": edits("", `@app.post("/wipe")`, `@app.post("/drop")
def drop():
    if request.args.get("robot"):
        if not robot():
            return "no"
    elif not is_admin(request.user):
        abort(403)
    db.delete_note()
@app.post("/wipe")`),
	})
}

func TestATRPCCheckMovesIntoAProcedure(t *testing.T) {
	const (
		ask  = "await checkPermissionAndAccess(ctx, input.id);"
		load = "const shelf = await db.find(input.id);\n    if (shelf.roomId !== ctx.roomId) throw new TRPCError({ code: 'UNAUTHORIZED' });"
	)
	edits := editsOf("app.ts")
	scenarios(t, `-- package.json --
{"private": true, "dependencies": {"@trpc/server": "11"}}
-- app.ts --
import { initTRPC, TRPCError } from '@trpc/server';
import { db } from 'store';
const t = initTRPC.create();
async function checkPermissionAndAccess(ctx, id) {
  if (!ctx.user.notes.includes(id)) throw new TRPCError({ code: 'FORBIDDEN' });
  await db.touch(id);
}
const signedIn = t.procedure.use(({ ctx, next }) => {
  if (!ctx.user) throw new TRPCError({ code: 'UNAUTHORIZED' });
  return next();
});
export const router = t.router({
  drop: signedIn.mutation(async ({ ctx, input }) => {
    `+ask+`
    return db.delete(input.id);
  }),
  move: signedIn.mutation(async ({ ctx, input }) => {
    `+load+`
    return db.update(shelf, input);
  }),
});
`, map[string]scenario{
		"it goes": edits(evidence.GuardRemoved, ask, ""),
		"a look-up takes its check along": edits("", load, "const shelf = await loadShelf(input.id, ctx.roomId);", "export const router", `async function loadShelf(id, roomId) {
  const found = await db.find(id);
  if (found.roomId !== roomId) throw new TRPCError({ code: 'UNAUTHORIZED' });
  return found;
}
export const router`),
		"one that a function makes": edits("", ask, "", "drop: signedIn", "drop: ownNote()",
			"export const router", "const ownNote = () => signedIn.use(async ({ ctx, input, next }) => {\n  "+ask+"\n  return next();\n});\nexport const router"),
	})
}
