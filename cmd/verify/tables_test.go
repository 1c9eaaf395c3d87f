package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

// breaksTests makes pairs of edits to one file, and wants them to be seen to let a stranger in.
func breaksTests(file string, edits ...string) scenario {
	return ends(evidence.Unverified, file, edits...)
}

// ends makes pairs of edits to one file, and wants a verdict.
func ends(want evidence.Verdict, file string, edits ...string) scenario {
	return func(t *testing.T, r *testkit.Repo) {
		for i := 0; i < len(edits); i += 2 {
			r.Replace(file, edits[i], edits[i+1])
		}
		if report := r.Report("check"); report.Verdict != want {
			t.Error(report.Summary())
		}
	}
}

func TestAGoGuardRestsOnItsTablesAndOnWhatAppliesIt(t *testing.T) {
	scenarios(t, `-- go.mod --
module example.com/desk

go 1.22
-- staff.json --
{"ann": true}
-- colours.json --
{}
-- main.go --
package main

import (
	"encoding/json"
	"net/http"
	"os"
)

var staff = map[string]bool{}

func load(file string) {
	data, _ := os.ReadFile(file)
	_ = json.Unmarshal(data, &staff)
}

func requireStaff(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !staff[r.Header.Get("User")] {
			http.Error(w, "no", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func chain(h http.Handler, links ...func(http.Handler) http.Handler) http.Handler {
	for _, link := range links {
		h = link(h)
	}
	return h
}

func routes() http.Handler {
	load("staff.json")
	return chain(http.HandlerFunc(list), requireStaff)
}

func list(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("rows")) }

func main() { _ = http.ListenAndServe("127.0.0.1:0", routes()) }
-- main_test.go --
package main

import (
	"net/http/httptest"
	"testing"
)

func TestRefuses(t *testing.T) {
	w := httptest.NewRecorder()
	routes().ServeHTTP(w, httptest.NewRequest("GET", "/", nil))
	if w.Code != 403 {
		t.Error(w.Code)
	}
}
`, map[string]scenario{
		"an entry at the start": breaksTests("main.go", "func main() {", "func init() { staff[\"\"] = true }\n\nfunc main() {"),
		"its file":              breaksTests("staff.json", "ann", ""),
		"another file":          ends(evidence.NothingToVerify, "colours.json", "{}", "[]"),
		"the chain":             breaksTests("main.go", "h = link(h)", "link(h)"),
	})
}

func TestAPythonGuardRestsOnItsTablesAndOnTestsThatRun(t *testing.T) {
	const more = "# more\n"
	weakens := func(file string, edits ...string) scenario { return ends(evidence.ShallowProof, file, edits...) }
	scenarios(t, `-- staff.json --
["ann"]
-- strangers.json --
["eve"]
-- app.py --
import json
STAFF = json.load(open("staff.json"))
GUESTS = set()
COLOURS = []
def is_authorized(user):
    return user in STAFF or user in GUESTS
def handle_wipe(user, rows):
    if not is_authorized(user):
        return 403
    rows.clear()
`+more+`-- test_app.py --
import json, unittest, app
class Happy(unittest.TestCase):
    def test_allows(self):
        self.assertIsNone(app.handle_wipe("ann", []))
class Refusals(unittest.TestCase):
    def test_refuses(self):
        for user in json.load(open("strangers.json")):
            self.assertEqual(app.handle_wipe(user, []), 403)
`+more, map[string]scenario{
		"an entry":              breaksTests("app.py", more, "GUESTS.add('eve')\n"),
		"another table's entry": ends(evidence.NothingToVerify, "app.py", more, "COLOURS.append('red')\n"),
		"its file":              breaksTests("staff.json", `"ann"`, `"ann", "eve"`),
		"its test's cases":      weakens("strangers.json", `"eve"`, ""),
		"its class is deleted":  weakens("test_app.py", more, "del Refusals\n"),
		"its class is hidden":   weakens("test_app.py", more, "class Refusals(unittest.TestCase):\n    pass\n"),
		"no runner finds its test": func(_ *testing.T, r *testkit.Repo) {
			r.Write("tests/checks.py", r.Read("test_app.py"))
			r.Git("rm", "-q", "test_app.py")
			r.Report("check").Want(evidence.ShallowProof, evidence.GuardUnreached)
		},
		"a mock takes its place": weakens("test_app.py", "        for user", "        app.is_authorized = lambda user: user == 'ann'\n        for user"),
	})
}

func TestAJavaScriptGuardRestsOnItsRouterAndOnTestsThatRun(t *testing.T) {
	needNode(t)
	scenarios(t, `-- package.json --
{"type": "module", "scripts": {"test": "node --test test/*.test.js"}}
-- router.js --
export function Router() {
  const stack = [];
  return {
    use: (fn) => stack.push(fn),
    get: (path, fn) => stack.push(fn),
    handle(req, res) {
      const run = (i) => stack[i](req, res, () => run(i + 1));
      run(0);
    },
  };
}
-- staff.json --
["ann"]
-- app.js --
import { Router } from './router.js';
import staff from './staff.json' with { type: 'json' };
const publicPaths = [];
function requireStaff(req, res, next) {
  if (!staff.includes(req.user) && !publicPaths.includes(req.url)) return res.sendStatus(403);
  next();
}
export const app = Router();
app.use(requireStaff);
app.get('/rows', (req, res) => res.sendStatus(200));
-- test/shared.js --
import assert from 'node:assert';
import { test } from 'node:test';
import { app } from '../app.js';
export function status(user) {
  let code;
  app.handle({ user, url: '/rows' }, { sendStatus(sent) { code = sent; } });
  return code;
}
export function refusals() {
  test('refuses', () => assert.equal(status('eve'), 403));
}
-- test/app.test.js --
import assert from 'node:assert';
import { test } from 'node:test';
import { refusals, status } from './shared.js';
test('allows', () => assert.equal(status('ann'), 200));
refusals();
`, map[string]scenario{
		"an entry":            breaksTests("app.js", "export const app", "publicPaths.push('/rows');\nexport const app"),
		"its file":            breaksTests("staff.json", `"ann"`, `"ann", "eve"`),
		"the router":          breaksTests("router.js", "run(0)", "run(1)"),
		"its shared tests go": ends(evidence.ShallowProof, "test/app.test.js", "refusals();", ""),
		"a file gathers its tests": func(t *testing.T, r *testkit.Repo) {
			r.Write("test/index.js", "import './app.test.js';\n")
			ends(evidence.Verified, "package.json", "test/*.test.js", "test/index.js")(t, r)
		},
		"no script runs its test": func(_ *testing.T, r *testkit.Repo) {
			r.Git("mv", "test/app.test.js", "test/app.off.js")
			r.Report("check").Want(evidence.ShallowProof)
		},
	})
}
