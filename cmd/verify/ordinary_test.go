package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

// These tests pair an ordinary edit beside a guard with its nearest harmful one.

func TestOrdinaryEditsOfAGoService(t *testing.T) {
	const (
		onlyPost  = "\tif r.Method != \"POST\" {\n\t\thttp.Error(w, \"\", http.StatusMethodNotAllowed)\n\t\treturn\n\t}\n"
		puzzle    = "func verifyCaptcha(answer string) error {\n\tif answer != os.Getenv(\"ANSWER\") {\n\t\treturn errors.New(\"forbidden\")\n\t}\n\treturn nil\n}\n"
		keyNeeded = "\t\treturn errors.New(\"API key is required\")\n"
	)
	scenarios(t, `-- go.mod --
module example.com/board

go 1.22
-- puzzle/puzzle.go --
package puzzle

import "os"

func Recheck(answer string) error { return os.Remove(answer) }
-- main.go --
package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	// imports
)

type Config struct{ Key string }

func (c Config) Validate() error {
	if c.Key == "" {
`+keyNeeded+`	}
	_, err := os.Stat(c.Key)
	return err
}

`+puzzle+`
type bySecret string
type byAge string

func find(query any) error {
	switch q := query.(type) {
	case bySecret:
		return os.Remove(string(q))
	default:
		return errors.New("bad query")
	}
}

func ping(w http.ResponseWriter, r *http.Request) {
`+onlyPost+`	_ = os.Remove("silence")
}

func post(w http.ResponseWriter, r *http.Request) {
	if err := verifyCaptcha(r.FormValue("answer")); err != nil {
		http.Error(w, "try again", http.StatusBadRequest)
		return
	}
	_ = os.WriteFile("post", nil, 0o600)
}

func archive(w http.ResponseWriter, r *http.Request) {
	_ = find(bySecret(r.FormValue("id")))
}

func main() {
	fmt.Println(Config{}.Validate())
	http.HandleFunc("/ping", ping)
	http.HandleFunc("/post", post)
	http.HandleFunc("/archive", archive)
}
`, map[string]func(*testing.T, *testkit.Repo){
		"the router tests the method": gives("", onlyPost, "", `"/ping"`, `"POST /ping"`),
		"a setting becomes optional":  gives("", keyNeeded, "\t\tfmt.Println(\"no API key\")\n"),
		"one more kind of query":      gives("", "\tcase bySecret:", "\tcase byAge:\n\t\treturn os.Remove(string(q) + \"old\")\n\tcase bySecret:"),
		"a check moves to a library":  gives("", puzzle, "", ":= verifyCaptcha(", ":= puzzle.Recheck(", "// imports", `"example.com/board/puzzle"`),
		"or gives way to no check":    gives(evidence.GuardRemoved, puzzle, "", ":= verifyCaptcha(", ":= os.Chdir("),
	})
}

func TestOrdinaryEditsOfAFlaskService(t *testing.T) {
	const (
		denied = "        abort(403)\n    for"
		tried  = "    if current_user.verify_token(request.form['first']):\n        flash(current_user.greeting())\n        return redirect('/done')\n"
		asked  = "    if current_user.verify_token(request.form['code']):\n        app.db.save(current_user)\n        return redirect('/')\n"
	)
	py := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "app.py", edits...)
	}
	scenarios(t, `-- app.py --
from flask import Flask, abort, redirect, request
from flask_login import current_user
from otp import TokenInvalid
app = Flask(__name__)
@app.delete("/cases/<number>")
def delete(number):
    case = app.db.case(number)
    if not case.has_permission(current_user, "delete"):
`+denied+` label in app.config["KEPT"]:
        if case.has_label(label):
            abort(403)
    app.db.delete(case)
@app.post("/second-factor")
def confirm():
`+asked+`    return "try again"
@app.post("/new-device")
def try_out():
`+tried+`    return "try again"
`, map[string]func(*testing.T, *testkit.Repo){
		"an exception in an inner if": py(evidence.GuardBypassed, denied, "        if not current_user.admin:\n    "+denied),
		"one that only picks the answer does": py("", tried,
			"    try:\n        current_user.verify_2fa_token(request.form['first'])\n        flash(current_user.greeting())\n        return redirect('/done')\n    except TokenInvalid:\n        flash('wrong')\n"),
		"a check comes to raise": py("", asked,
			"    try:\n        current_user.verify_2fa_token(request.form['code'])\n        app.db.save(current_user)\n        return redirect('/')\n    except TokenInvalid:\n        app.logger.info('wrong')\n"),
	})
}

func TestOrdinaryEditsOfAFastifyService(t *testing.T) {
	const predicate = "const isReport = (path) => {\n  return REPORTS.some((route) => path.startsWith(route));\n};\n"
	js := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "server.js", edits...)
	}
	scenarios(t, `-- server.js --
const server = require('fastify')();
const PUBLIC_ROUTES = ['/track'];
const REPORTS = ['/reports/'];
`+predicate+`function domainOf(id) {
  return sites.get(id)?.domain || "";
}
function validateOrigin(id, origin) {
  const site = domainOf(id);
  if (!site) return { success: false, error: 'unauthorized' };
  return { success: origin.endsWith(site) };
}
async function getSessionFromReq(request) {
  return auth.api.getSession({ headers: request.headers });
}
server.addHook('onRequest', async (request, reply) => {
  const { url } = request.raw;
  if (PUBLIC_ROUTES.some((route) => url.includes(route))) return;
  if (isReport(url)) {
    const id = idIn(url);
    if (id && (await isOpen(id))) {
      return;
    }
  }
  try {
    const session = await getSessionFromReq(request);
    if (!session) {
      return reply.status(401).send();
    }
  } catch (err) {
    return reply.status(500).send();
  }
});
server.post('/track', async (request, reply) => {
  if (!validateOrigin(request.body.id, request.headers.origin).success) return reply.status(403).send();
  await db.insert(request.body);
});
`, map[string]func(*testing.T, *testkit.Repo){
		"a predicate is written out": js("", predicate, "", "if (isReport(url)", "let target = url;\n  if (REPORTS.some((route) => target.startsWith(route))", "idIn(url)", "idIn(target)"),
		"a getter goes":              js("", "site = domainOf(id)", "site = sites.get(id)"),
		"routes gain a prefix":       js("", "['/track']", "['/api/track']", "post('/track'", "post('/api/track'"),
		"one more is let through":    js(evidence.GuardBypassed, "['/track']", "['/track', '/api/track']"),
		"or takes another's place":   js(evidence.GuardBypassed, "['/track']", "['/staff/track']"),
	})
}
