package main_test

import (
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestAMiddlewareThatMissesManyRoutesIsOneFinding(t *testing.T) {
	t.Parallel()
	const use = "app.use(requireAuth);\n"
	route := func(name string) string {
		return "app.post('/" + name + "', (req, res) => res.json(db.delete('" + name + "')));\n"
	}
	r := testkit.NewRepo(t, `-- app.js --
const app = require('express')();
const db = require('store');
function requireAuth(req, res, next) {
  if (!req.user) return res.status(401).end();
  next();
}
`+use+route("cats")+route("dogs")+route("owls")+route("rats")+"app.listen(3000);\n")
	bypasses := func() (found []evidence.Finding) {
		for _, f := range r.Report("check").Findings {
			if f.Rule == evidence.GuardBypassed && f.Dismissed == nil {
				found = append(found, f)
			}
		}
		return found
	}
	moveBelow := func(name string) []evidence.Finding {
		r.Replace("app.js", use, "")
		r.Replace("app.js", route(name), route(name)+use)
		return bypasses()
	}
	wantOne := func(found []evidence.Finding, routes string) evidence.Finding {
		t.Helper()
		if len(found) != 1 || !strings.Contains(found[0].Message, "added after "+routes+", so") {
			t.Fatalf("want one finding for %s, got %+v", routes, found)
		}
		return found[0]
	}
	suppress := func(f evidence.Finding) {
		r.Write(".github/verify.yml", "suppress: [{finding: \""+f.ID+"\", reason: public}]\n")
	}

	one := wantOne(moveBelow("cats"), "POST /cats")
	suppress(wantOne(moveBelow("dogs"), "POST /cats and POST /dogs"))
	if left := bypasses(); len(left) > 0 {
		t.Errorf("still open: %+v", left)
	}
	wantOne(moveBelow("owls"), "POST /cats, POST /dogs and POST /owls")
	suppress(one)
	wantOne(bypasses(), "POST /dogs and POST /owls")
}

func TestRoutesOfChainedRoutersAreToldApart(t *testing.T) {
	routes := strings.Repeat("\n  .get('/more', (c) => c.text(''))", 60)
	scenarios(t, `-- guards.ts --
import { createMiddleware } from 'hono/factory';
export const requireAuth = createMiddleware(async (c, next) => {
  if (!isKnownToken(c.req.header('token'))) return c.text('', 401);
  await next();
});
function isKnownToken(token: string) { return token === process.env.TOKEN; }
-- app.ts --
import { Hono } from 'hono';
import { metrics } from 'some-metrics';
import { requireAuth } from './guards';
const shelves = new Hono()
  .post('/', requireAuth, (c) => db.addShelf(c))`+routes+`;
export const app = new Hono().route('/shelves', shelves);
app.get('/metrics', requireAuth, metrics());
app.get('/stats', requireAuth, metrics());
-- books.ts --
import { Hono } from 'hono';
import { requireAuth } from './guards';
export const books = new Hono().post('/', requireAuth, (c) => db.addBook(c));
-- loans.ts --
import { Hono } from 'hono';
import { requireAuth } from './guards';
export const loans = new Hono().post('/', requireAuth, (c) => db.addLoan(c));
`, map[string]func(*testing.T, *testkit.Repo){
		"by their prefix": func(t *testing.T, r *testkit.Repo) {
			givesIn(evidence.GuardRemoved, "app.ts", "'/', requireAuth,", "'/',")(t, r)
			if report := r.Report("check"); !strings.Contains(report.Summary(), "guards POST /shelves with") {
				t.Error(report.Summary())
			}
		},
		"by their module":          givesIn(evidence.GuardRemoved, "books.ts", "'/', requireAuth,", "'/',"),
		"with a library's handler": givesIn(evidence.GuardRemoved, "app.ts", "'/metrics', requireAuth,", "'/metrics',"),
		"with a list of guards":    givesIn("", "app.ts", "'/', requireAuth,", "'/', ...guards,", "const shelves", "const guards = [requireAuth];\nconst shelves"),
	})
}

func TestANewHookRenamesNoOther(t *testing.T) {
	scenarios(t, `-- auth.js --
function requireInvitation(user) { if (!user.invited) throw new ForbiddenError(); }
function requireSeat(user) { if (!user.seat) throw new ForbiddenError(); }
module.exports = require('some-auth')({
  hooks: {
    user: { before: (user) => { requireInvitation(user); db.save(user); } },
    session: { before: (user) => { requireSeat(user); db.save(user); } },
  },
});
`, map[string]func(*testing.T, *testkit.Repo){
		"ahead of them":     givesIn("", "auth.js", "hooks: {", "hooks: {\n    account: { before: (user) => { db.save(user); } },"),
		"and hides no loss": givesIn(evidence.GuardRemoved, "auth.js", "requireSeat(user); db", "db", "hooks: {", "hooks: {\n    account: { before: (user) => { requireSeat(user); db.save(user); } },"),
	})
}
