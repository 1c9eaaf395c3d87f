package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestAPythonPackageThatIsRunFromWithin(t *testing.T) {
	const (
		ask     = "    order.check_authorized()\n"
		owner   = "    if order.user_id != user.id:\n        raise HTTPException(403)\n"
		fields  = "    if 'role' in body:\n        raise Problem('not allowed to set a role', 400)\n    if 'plan' in body:\n        raise Problem('not allowed to pick a plan', 400)\n"
		project = `-- shop/__init__.py --
-- shop/main.py --
from fastapi import Depends, FastAPI, HTTPException
import auth.security as security
import orders.models as models
import orders.crud as crud
app = FastAPI()
class Problem(Exception):
    pass
@app.put("/orders/{key}", dependencies=[Depends(security.check_token)])
def rename(key, name):
    order = models.Order.query.filter(key=key).first()
` + ask + `    order.name = name
    order.save()
@app.put("/orders")
def edit(body, user):
    order = crud.order_by_key(body.key)
` + owner + `    crud.edit_order(body)
@app.put("/me")
def edit_me(body):
` + fields + `    app.people.update(body)
@app.post("/export")
def export(orders, user):
    chosen = []
    for order in orders:
        # first
        if order.user_id != user.id:
            raise HTTPException(403)
        chosen.append(order)
    return app.files.write(chosen)
class Feed:
    async def _can_view(self, data) -> bool:
        return await self.user.groups.contains(data.group)
    async def updated(self, event):
        if await self._can_view(event):
            await self.emit(event)
app.feeds = [Feed().updated]
-- shop/auth/__init__.py --
-- shop/auth/security.py --
from fastapi import HTTPException
def check_token(token):
    if token != "a":
        raise HTTPException(401)
-- shop/orders/__init__.py --
-- shop/orders/crud.py --
from mapper import db
def order_by_key(key):
    return db.get(key)
def edit_order(body):
    return db.merge(body)
-- shop/orders/models.py --
from fastapi import HTTPException
from mapper import Model, current_user
class Order(Model):
    def check_authorized(self):
        if self.user_id != current_user.id:
            raise HTTPException(403)
`
	)
	py := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "shop/main.py", edits...)
	}
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"has no idle guard": func(t *testing.T, r *testkit.Repo) {
			if report := r.Report("guards"); len(report.Findings) > 0 {
				t.Error(report.Summary())
			}
		},
		"loses a dependency":              py(evidence.GuardRemoved, ", dependencies=[Depends(security.check_token)]", ""),
		"asks a record's method too late": py(evidence.GuardLate, ask, "", "order.save()\n", "order.save()\n"+ask),
		"checks what it has edited":       py(evidence.GuardLate, "    crud.edit_order(body)\n", "", "crud.order_by_key(body.key)", "crud.edit_order(body)"),
		"takes some items unchecked":      py(evidence.GuardBypassed, "# first", "if order.parent is None:\n            chosen.append(order)\n            continue"),
		"leaves some items out":           py("", "# first", "if order.parent is None:\n            continue"),
		"does not await a question":       py(evidence.VerdictIgnored, "await self._can_view", "self._can_view"),
		"names those that it does not":    py("", fields, "    disallowed = set(body) - {'name'}\n    if disallowed:\n        raise Problem(f'no update of {disallowed}', 400)\n"),
		"lists the fields that it allows": py("", fields, "    others = set(body) - {'name'}\n    if others:\n        raise Problem(f'not allowed to update {\", \".join(others)}', 400)\n"),
	})
}

func TestAScriptLooksAtItsSetUpAndAtASpareFact(t *testing.T) {
	t.Parallel()
	report := testkit.NewRepo(t, `-- server.js --
const app = require('express')();
function validateAuthConfiguration() {
  if (!process.env.LOGIN) console.warn('nobody can sign in');
  return { login: process.env.LOGIN };
}
async function isAdmin(user) {
  return user.role === 'admin';
}
async function visibleTo(user) {
  const admin = await isAdmin(user);
  return { owner: user.id };
}
app.get('/notes', async (req, res) => res.json(await db.find(await visibleTo(req.user))));
app.delete('/notes', async (req, res) => {
  const admin = await isAdmin(req.user);
  res.json(await db.deleteAll());
});
validateAuthConfiguration();
app.listen(80);
`).Report("guards")
	if f := report.Findings; len(f) != 1 || f[0].Rule != evidence.VerdictIgnored || f[0].Line != 15 {
		t.Error(report.Summary())
	}
}
