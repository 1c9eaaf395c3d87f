package javascript_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/org/verify-action/internal/testkit"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/javascript"
)

func fixture(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func analyze(t *testing.T, archive string, declared ...wiring.Declaration) *wiring.Map {
	t.Helper()
	request := wiring.Request{Dir: t.TempDir(), Discover: true, Declared: declared}
	parsed := txtar.Parse([]byte(archive))
	for _, f := range parsed.Files {
		request.Files = append(request.Files, f.Name)
	}
	request.Edited = request.Files // so that minor checks are described in every kind of code
	files, err := txtar.FS(parsed)
	if err != nil || os.CopyFS(request.Dir, files) != nil {
		t.Fatalf("cannot unpack the fixture: %v", err)
	}
	found, err := javascript.Analyze(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestSitesAndFaults(t *testing.T) {
	entries, _ := os.ReadDir("testdata")
	for _, entry := range entries {
		t.Run(entry.Name(), func(t *testing.T) {
			archive := fixture(t, entry.Name())
			found, seen := analyze(t, archive), map[string][]string{}
			for _, s := range found.Sites {
				seen[fmt.Sprint(s.File, ":", s.Line)] = []string{"site"}
			}
			for _, f := range found.Faults {
				seen[fmt.Sprint(f.File, ":", f.Line)] = []string{string(f.Rule)}
				t.Logf("%s:%d: %s", f.File, f.Line, f.Message)
			}
			for _, p := range found.Problems {
				seen[fmt.Sprint(p.File, ":", p.Line)] = []string{"problem"}
			}
			testkit.WantLines(t, archive, seen)
		})
	}
}

func TestRoutersThatAllHangOnEachOtherAreGoneThroughOnce(t *testing.T) {
	const routers = 40
	source := "const express = require('express');\nconst app = express();\n" +
		"app.use(function requireAuth(req, res, next) { if (!req.user) return res.sendStatus(401); next(); });\n"
	for i := range routers {
		source += fmt.Sprintf("const r%d = express.Router();\n", i)
		for j := range i {
			source += fmt.Sprintf("r%d.use('/a', r%d);\n", i, j)
		}
	}
	for range 200 {
		source += "r0.get('/', (req, res) => res.end());\n"
	}
	found := analyze(t, "-- app.js --\n"+source+"app.get('/me', (req, res) => res.json(req.user));\n")
	if !slices.ContainsFunc(found.Sites, func(s wiring.Site) bool { return slices.Equal(s.Covers, []string{"GET /me"}) }) {
		t.Errorf("sites: %+v", found.Sites)
	}
}

func TestJudgingAgainGivesWhatANewAnalysisDoes(t *testing.T) {
	for _, name := range []string{"express.txtar", "nest.txtar", "dispatch.txtar"} {
		first := analyze(t, fixture(t, name))
		declared := []wiring.Declaration{{Guard: first.Names[len(first.Names)/2]}}
		before, _ := json.Marshal(first)
		again, _ := json.Marshal(first.Again(wiring.Request{Declared: declared}))
		fresh, _ := json.Marshal(analyze(t, fixture(t, name), declared...))
		after, _ := json.Marshal(first)
		if !bytes.Equal(again, fresh) || bytes.Equal(again, before) || !bytes.Equal(before, after) {
			t.Errorf("%s:\nagain %s\nfresh %s", name, again, fresh)
		}
	}
}

func TestEachFixMendsItsFault(t *testing.T) {
	archive, fixes := fixture(t, "dispatch.txtar"), 0
	before := analyze(t, archive)
	for _, fault := range slices.DeleteFunc(slices.Clone(before.Faults), func(f wiring.Fault) bool { return f.Fix == nil }) {
		start := strings.Index(archive, "-- "+fault.File+" --\n") + len("-- "+fault.File+" --\n")
		fixed := archive
		for _, e := range slices.Backward(fault.Fix) {
			fixed = fixed[:start+e.Start] + e.Text + fixed[start+e.End:]
		}
		if after := analyze(t, fixed); len(after.Faults) != len(before.Faults)-1 || len(after.Problems) > 0 {
			t.Errorf("line %d: the fix %+v does not mend %s", fault.Line, fault.Fix, fault.Rule)
		}
		fixes++
	}
	if fixes < 7 {
		t.Errorf("only %d faults have a fix", fixes)
	}
}

func TestOwnRouterKeepsOrder(t *testing.T) {
	late := strings.NewReplacer("  app.use(requireLogin); // want: site\n", "", "  return http.", "  app.use(requireLogin);\n  return http.")
	if faults := analyze(t, late.Replace(fixture(t, "homemade.txtar"))).Faults; len(faults) != 1 || faults[0].Rule != "guard-late" {
		t.Errorf("got %+v, want one guard-late", faults)
	}
}

func TestKnownGuardIsLateAnywhereAfterADeletion(t *testing.T) {
	const project = `-- app.js --
const app = require('express')();
function requireAdmin(req) { if (!req.admin) throw new ForbiddenError(); }
app.delete('/books', (req) => {
  db.deleteBook(req.body);
  const readers = db.readers();
  requireAdmin(req);
  mail.send(readers);
});
`
	if faults := analyze(t, project).Faults; len(faults) > 0 {
		t.Errorf("discovered: got %+v, want no fault", faults)
	}
	if faults := analyze(t, project, wiring.Declaration{Guard: "app.requireAdmin"}).Faults; len(faults) != 1 || faults[0].Rule != "guard-late" {
		t.Errorf("declared: got %+v, want one guard-late", faults)
	}
}

func TestKnownGuardIsNotLateAfterWhatItNeedsOrExcludes(t *testing.T) {
	const project = `-- app.js --
const app = require('express')();
function verifyToken(token, keys) { if (!keys.fit(token)) throw new UnauthorizedError(); }
function isOwner(req) { return req.user.owns; }
app.post('/keys', (req) => {
  if (!provider.keys) provider.keys = createKeySet(provider.url);
  const keys = provider.keys;
  verifyToken(req.token, keys);
  db.readers();
});
app.delete('/shelf', (req, res) => {
  if (req.user.isMember) {
    db.deleteMember(req.user);
    return;
  } else if (!isOwner(req)) {
    return res.sendStatus(403);
  }
  db.deleteShelf();
});
app.post('/chained', (req, res) => {
  let owner, allowed;
  allowed = owner = isOwner(req);
  if (!allowed) return res.sendStatus(403);
  db.save();
});
`
	for _, f := range analyze(t, project, wiring.Declaration{Guard: "app.verifyToken"}, wiring.Declaration{Guard: "app.isOwner"}).Faults {
		t.Errorf("line %d: %s", f.Line, f.Message)
	}
}

func TestClientOfAFieldIsNotGuessedForIt(t *testing.T) {
	for _, s := range analyze(t, fixture(t, "controllers.txtar")).Sites {
		if s.File == "src/desks.js" && s.Seam != "desks.BackDesk.handle" {
			t.Errorf("got a site at %s", s.Seam)
		}
	}
}

func TestCallThroughALostAliasIsUnsure(t *testing.T) {
	unsure := map[string]bool{}
	for _, s := range analyze(t, fixture(t, "aliases.txtar")).Sites {
		unsure[s.Guard] = s.Unsure != ""
	}
	want := map[string]bool{"rights.isAuthorized": false, "roles.hasPermission": false, "client.Users.verifyToken": true, "client.requireOwner": true}
	if !maps.Equal(unsure, want) {
		t.Errorf("got %v, want %v", unsure, want)
	}
}

func TestNames(t *testing.T) {
	spellings := []string{"guards.Gate.evaluate", "Gate.evaluate", "src/guards.Gate.evaluate", "src/guards.ts:Gate.evaluate"}
	var declared []wiring.Declaration
	for _, name := range spellings {
		declared = append(declared, wiring.Declaration{Guard: name})
	}
	resolved := analyze(t, fixture(t, "dispatch.txtar"), declared...).Resolved
	for _, name := range spellings {
		if resolved[name] != spellings[0] {
			t.Errorf("%s resolves to %q", name, resolved[name])
		}
	}
	if seams := analyze(t, fixture(t, "express.txtar")).Seams; !slices.Contains(seams, "DELETE /admin/orders/:id") {
		t.Errorf("no seam has the mounted route's whole path: %q", seams)
	}
}

func TestTests(t *testing.T) {
	found := analyze(t, `
-- tools.js --
const isAllowed = (call) => call.ok;
export const dispatch = (call) => (isAllowed(call) ? run(call) : 'denied');
export function handleWipe(req, res) {
  if (req.user.role !== 'admin') return res.sendStatus(403);
  db.deleteAll();
}
-- tools.test.js --
import check, { describe } from 'node:test';
import { dispatch } from './tools.js';
describe.skip('tools', () => {
  // verifies: AC-1
  check('refuses', (t) => {
    t.test('a stranger', () => /x/.test('x'));
  });
  check('refuses', () => {});
  ['a', 'b'].forEach((name) => check(`+"`runs ${name}`"+`, () => {}));
  it.each([1])('row %d', () => {});
});
check('names its guard', () => assert.match(dispatch.toString(), /\bisAllowed\(/));
check('quotes a condition', () => assert.ok(readFileSync('tools.js', 'utf8').includes("role !== 'admin'")));
check('has a word', () => assert.ok(readFileSync('tools.js', 'utf8').includes('admin')));
check('has notes', () => assert.ok(readFileSync('NOTES'), 'the notes say that each call goes to isAllowed'));
-- page.spec.ts --
import { test } from '@playwright/test';
test('is left to the browser', () => {});
`)
	var got []string
	for _, test := range found.Tests {
		line := fmt.Sprint(strings.TrimPrefix(test.ID, "tools.test.js > "), test.Inspects)
		for _, sub := range test.Subtests {
			line += " / " + sub.Name
		}
		for _, comment := range test.Comments {
			line += " # " + comment.Text
		}
		got = append(got, line)
	}
	want := []string{
		"tools > refuses[] / a stranger # verifies: AC-1", "tools > refuses #2[]", "tools > runs ${name}[]", "tools > row %d[]",
		"names its guard[tools.isAllowed]", "quotes a condition[tools.handleWipe: req.user.role !== 'admin']", "has a word[]", "has notes[]",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestHashesIgnoreLayoutAndFollowDependencies(t *testing.T) {
	const project = "-- package.json --\n" + `{"dependencies": {"jsonwebtoken": "9.0.0"}}` + "\n-- a.js --\n" +
		"const jwt = require('jsonwebtoken');\nexports.handle = (req) => { jwt.verify(req.token, KEY); save(req); };\n"
	site := func(old, replacement string) wiring.Site {
		return analyze(t, strings.Replace(project, old, replacement, 1)).Sites[0]
	}
	first, moved, upgraded := site("", ""), site("{ jwt.verify", "{ // why\r\n\n jwt\n.verify"), site("9.0.0", "9.1.0")
	if moved.ID != first.ID || moved.Closure != first.Closure {
		t.Error("a comment and new lines changed the site")
	}
	if upgraded.Hash != first.Hash || upgraded.Closure == first.Closure {
		t.Error("a new version of the guard's package must change Closure alone")
	}
}

func TestWhichWaysRoundACallerCanChoose(t *testing.T) {
	const project = `-- a.js --
const isAllowed = (req) => req.key === KEY;
exports.handle = (req, res) => {
  if (DUE && !isAllowed(req)) return res.sendStatus(403);
  db.delete(req.id);
};
`
	for due, chosen := range map[string]bool{
		`req.headers['x-internal'] !== '1'`: true, `!req.query.debug`: true, `req.headers.authorization`: true, `req.agent`: true, `req.user != null`: true,
		`req.body.folder`: false, `req.body.name !== undefined`: false, `req.user.id !== req.params.id`: false, `req.user.role !== 'admin'`: false, `req.method !== 'GET'`: false,
	} {
		if faults := analyze(t, strings.Replace(project, "DUE", due, 1)).Faults; len(faults) != 1 || faults[0].OnRequest != chosen {
			t.Errorf("a check when %s: got %+v, want one bypass with OnRequest %t", due, faults, chosen)
		}
	}
}

func TestACallbackKeepsItsNameWhenAnotherIsPutBeforeIt(t *testing.T) {
	const project = `-- a.js --
const isAllowed = (user) => user.admin;
exports.listen = (socket) => {
  BEFORE
  socket.on('purge', (user) => { if (!isAllowed(user)) throw new Error('forbidden'); db.delete(); });
};
`
	alone := analyze(t, strings.Replace(project, "BEFORE", "", 1)).Sites
	second := analyze(t, strings.Replace(project, "BEFORE", "socket.on('ping', () => {});", 1)).Sites
	if len(alone) != 1 || len(second) != 1 || alone[0].ID != second[0].ID {
		t.Errorf("got %+v and then %+v", alone, second)
	}
}

func TestATestIsNotEditedByItsNeighbour(t *testing.T) {
	const project = `-- a.test.js --
import { describe, it, beforeEach } from 'node:test';
describe('shop', () => {
  let shop = 1;
  beforeEach(() => { shop = open(2); });
  it('sells', () => shop.sell());
  it('buys', () => shop.buy(3));
});
`
	hash := func(old, replacement string) string {
		return analyze(t, strings.Replace(project, old, replacement, 1)).Tests[0].Hash
	}
	if first := hash("", ""); hash("3", "4") != first || hash("2", "4") == first || hash("1", "4") == first {
		t.Error("a test must change with what it uses, and with nothing else")
	}
}

func TestUnreadableCodeCountsUnlessAToolMadeIt(t *testing.T) {
	m := analyze(t, "-- page.js --\nlet a = <%= b %>;\n-- plot.js --\n"+strings.Repeat("a(b);", 200)+"if(\n")
	if len(m.Gaps) != 2 || len(m.Problems) > 0 || !m.Gaps[0].Counts || m.Gaps[1].Counts {
		t.Errorf("got the gaps %+v and the problems %+v", m.Gaps, m.Problems)
	}
}

func TestALargeServedScriptIsListedAndNotRead(t *testing.T) {
	bundle := strings.Repeat("draw(1);\n", 30000) + "function last() {}\n"
	m := analyze(t, "-- static/pdf/worker.js --\n"+bundle+"-- src/large.js --\n"+bundle)
	if len(m.Gaps) != 1 || m.Gaps[0].What != "static/pdf/worker.js" || !slices.Equal(m.Names, []string{"large.last"}) {
		t.Errorf("got the gaps %+v and the names %v", m.Gaps, m.Names)
	}
}

func TestAPublishedPackageOffersItsMiddlewareThoughItHasARoute(t *testing.T) {
	for more, unwired := range map[string]int{``: 1, `, "files": ["*.js"], "private": true`: 1, `, "files": ["*.js"]`: 0} {
		m := analyze(t, `-- package.json --
{"exports": {"./auth": "./auth.js"}`+more+`}
-- auth.js --
export function requireToken(req, res, next) {
  if (!req.token) return res.sendStatus(401);
  next();
}
-- serve.js --
import express from 'express';
const app = express();
app.get('/', (req, res) => res.send('ok'));
`)
		if len(m.Faults) != unwired {
			t.Errorf("with %q: got %+v", more, m.Faults)
		}
	}
}
