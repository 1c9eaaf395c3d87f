package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
)

func TestAPythonCheckThatComesToJudgeEveryCopyIsNoBypass(t *testing.T) {
	const one = "    if g.user != card.creator:\n        if not has_permission(g.user, card):\n            abort(403)\n"
	const each = "    cards = [card]\n    for other in cards:\n        if g.user != other.creator:\n            if not has_permission(g.user, other):\n                abort(403)\n"
	edit := editsOf("app.py")
	scenarios(t, `-- app.py --
from flask import Flask, abort, g

import store

app = Flask(__name__)


def has_permission(user, card):
    return user.role in card.roles


@app.delete("/cards/<number>")
def drop(number):
    card = store.card(number)
`+one+`    store.delete_card(card)
    return {}
`, map[string]scenario{"in a loop": edit("", one, each)})
}

func TestAPredicateThatAsksLeaveAllowsWhenTrue(t *testing.T) {
	const ask = "  if (!(await hasPermission(user, 'ban'))) return false;\n"
	edit := editsOf("app.js")
	scenarios(t, `-- package.json --
{"main": "app.js"}
-- app.js --
const express = require('express');
const { hasPermission, store } = require('parts');
const app = express();
async function canBlockUser(user, room) {
`+ask+`  if (room && !(await store.moderates(user, room))) return false;
  return true;
}
app.post('/ban', async (req, res) => {
  if (!(await canBlockUser(req.user, req.query.room))) return res.status(403).end();
  await store.deleteUser(req.body.id);
  res.end();
});
app.listen(0);
`, map[string]scenario{
		"an early yes": edit(evidence.GuardBypassed, ask, "  if (!room) return true;\n"+ask),
		"an early no":  edit("", ask, "  if (!room) return false;\n"+ask),
	})
}

func TestAnOldWayForOneKindOfErrorIsNotTheCallersChoice(t *testing.T) {
	edit := editsOf("main.go")
	scenarios(t, `-- go.mod --
module example.com/panel

go 1.22
-- main.go --
package main

import (
	"errors"
	"net/http"
	"os"
)

func HasPermission(r *http.Request) bool { return r.Header.Get("Authorization") == os.Getenv("ADMIN") }

func isHarmless(err error) bool { return errors.Is(err, os.ErrNotExist) }

func explain(w http.ResponseWriter, r *http.Request, err error) {
	harmless := isHarmless(err)
	if harmless || HasPermission(r) {
		_ = os.WriteFile("shown", []byte(err.Error()), 0o600)
	}
	w.WriteHeader(http.StatusTeapot)
}

func main() {
	http.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { explain(w, r, r.ParseForm()) })
	_ = http.ListenAndServe("127.0.0.1:0", nil)
}
`, map[string]scenario{"its guard is edited": edit("", `"ADMIN"`, `"ADMIN_TOKEN"`)})
}

func TestAProcedureThatIsBuiltOnAnotherKeepsItsCheck(t *testing.T) {
	const own = "t.procedure.use(({ ctx, next }) => {\n  if (!ctx.session || ctx.user.role !== 'admin')"
	const asksRole = ".use(({ ctx, next }) => {\n  const isAdmin = ctx.user.role === 'admin';\n  if (!isAdmin)"
	edit := editsOf("app.ts")
	scenarios(t, `-- package.json --
{"main": "app.ts"}
-- app.ts --
import { initTRPC, TRPCError } from '@trpc/server';
import { store } from 'parts';
const t = initTRPC.create();
const protectedProcedure = t.procedure.use(({ ctx, next }) => {
  if (!ctx.session) throw new TRPCError({ code: 'UNAUTHORIZED' });
  return next();
});
const adminProcedure = `+own+` throw new TRPCError({ code: 'UNAUTHORIZED' });
  return next();
});
export const router = t.router({
  save: protectedProcedure.mutation(({ input }) => store.save(input)),
  purge: adminProcedure.mutation(() => store.deleteAll()),
  ban: adminProcedure.mutation(({ input }) => store.deleteUser(input)),
});
`, map[string]scenario{
		"on the one that asks for a session": edit(evidence.GuardActivated, own, "protectedProcedure"+asksRole),
		"on none":                            edit(evidence.GuardRemoved, own, "t.procedure"+asksRole),
	})
}
