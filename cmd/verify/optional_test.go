package main_test

import (
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

// Tests that build their own object still prove such a guard, so only the program's set-up tells.
func TestTheProgramStopsTurningAGuardOn(t *testing.T) {
	const python, web, budget = "agent/main.py", "agent/main.js", "{Budget: &Budget{5}}"
	scenarios(t, archive(t, "station"), map[string]func(*testing.T, *testkit.Repo){
		"Go, a part is left out":         gives(evidence.GuardBypassed, budget, "{}"),
		"Go, it is given by a function":  gives("", budget, "{}\n\tWithBudget(a, &Budget{5})"),
		"Python, a part is left out":     givesIn(evidence.GuardBypassed, python, "budget=Budget(), ", ""),
		"Python, it is given later":      givesIn("", python, "budget=Budget(), strict=True)", "strict=True)\n    agent.budget = Budget()"),
		"Python, a flag is left out":     givesIn(evidence.GuardBypassed, python, ", strict=True", ""),
		"Python, a flag is turned off":   givesIn(evidence.GuardBypassed, python, "strict=True", "strict=False"),
		"Python, flags are spread":       givesIn("", python, "strict=True", "**settings"),
		"Python, a record's is left out": givesIn(evidence.GuardBypassed, python, ", signed=True", ""),
		"JavaScript, a flag is left out": givesIn(evidence.GuardBypassed, web, ", strict: true", ""),
		"JavaScript, flags are spread":   givesIn("", web, "strict: true", "...settings"),
		"JavaScript, an option is gone":  givesIn(evidence.GuardBypassed, web, ", signed: true", ""),
	})
}

func TestChangesToAWiki(t *testing.T) {
	const (
		app, write = "wiki/app.py", "    if not has_permission(\"WRITE\"):\n        abort(403)\n"
		shelf      = "    if not can_access_shelf(shelf):\n        abort(403)\n"
		wrapper    = "def write_required(f):\n  @wraps(f)\n  def wrapper():\n" + write + "    return f()\n  return wrapper\n@write_required\n"
		removal    = "@app.post(\"/users/<uid>/remove\")\n@login_required\ndef remove(uid):\n    account = get_user(uid)\n    delete_user(account)\n"
	)
	scenarios(t, archive(t, "station"), map[string]func(*testing.T, *testkit.Repo){
		"detaches an extension":    givesIn(evidence.GuardUnwired, app, "CSRFProtect(app)", "CSRFProtect()"),
		"attaches it later":        givesIn("", app, "CSRFProtect(app)", "CSRFProtect()\ncsrf.init_app(app)"),
		"drops a feature's switch": givesIn(evidence.GuardRemoved, app, "    check_export_enabled()\n", ""),
		"drops a hook's secret":    givesIn(evidence.GuardRemoved, app, "    if given_hash != expected_hash:\n        abort(404)\n", ""),
		"drops a redirect":         givesIn(evidence.RefusalContinues, app, "return redirect(\"/door\")\n    return app", "redirect(\"/door\")\n    return app"),
		"takes a used token":       givesIn(evidence.RefusalContinues, app, "        return redirect(\"/door\")\n    account", "    account"),
		"lets users remove others": givesIn(evidence.GuardBypassed, app, "# last", removal),
		"lets users leave":         givesIn("", app, "# last", strings.Replace(removal, "get_user(uid)", "current_user", 1)),
		"decorates a helper":       givesIn("", app, write, "", "def tidy_drafts", wrapper+"def tidy_drafts"),
		"asks about nothing":       givesIn(evidence.GuardBypassed, app, shelf, "    if shelf is None:\n      if not can_access_shelf(shelf):\n        abort(403)\n"),
		"deletes all at once":      givesIn(evidence.GuardBypassed, app, "# first", "if request.form[\"all\"]:\n        return app.db.shelves(request.form).delete()"),
	})
}

func TestChangesUnderNestJS(t *testing.T) {
	const (
		guards, backups = "nest/guards.ts", "nest/backups.ts"

		disabled, update = "    if (this.checkAdminDisabled()) return null;\n", "    await this.db.update(settings);\n"
		twin             = "@Get(':id/copy')\n  copy(id) { const backup = this.backups.find(id); return { at: Date.now(), backup }; }"
		verified         = "const user = verify(context.switchToWs().getClient().token, 'key');\n      return user.admin;"
	)
	scenarios(t, archive(t, "station"), map[string]func(*testing.T, *testkit.Repo){
		"drops a guard that gives a field": givesIn(evidence.GuardRemoved, backups, "  @UseGuards(AdminGuard)\n", ""),
		"drops its documentation":          givesIn("", backups, "  @ApiBearerAuth()\n", ""),
		"believes a header":                givesIn(evidence.GuardBypassed, guards, "// admin", "if (request.headers['x-by'] === 'cron') return true;"),
		"opens all reads":                  givesIn(evidence.GuardBypassed, guards, "// rights", "if (method === 'GET') return true;"),
		"opens a preflight":                givesIn("", guards, "// rights", "if (method === 'OPTIONS') return true;"),
		"drops a gateway's guard":          givesIn(evidence.GuardRemoved, backups, "@UseGuards(SocketGuard)\n", ""),
		"no longer hangs up":               givesIn(evidence.GuardRemoved, backups, "client.disconnect();\n      return;", "client.emit('off');"),
		"adds an open twin":                givesIn(evidence.GuardBypassed, backups, "// more", twin),
		"adds a guarded twin":              givesIn("", backups, "// more", "@UseGuards(AdminGuard)\n  "+twin),
		"does not throw":                   givesIn(evidence.RefusalContinues, backups, "throw new HttpException", "new HttpException"),
		"asks after the update":            givesIn(evidence.GuardLate, backups, disabled+update, update+disabled),
		"names a comparison":               givesIn("", backups, "if (hash === signature) { console.log('good'); } else", "const same = hash === signature;\n  if (!same)"),
		"drops a helper's answer": givesIn(evidence.VerdictIgnored, guards, verified, "this.isAdmin(context);\n      return true;",
			"// helper", "isAdmin(context) {\n"+verified+"\n}"),
	})
}

func TestACallIsNotTakenForAMethodThatCannotTakeIt(t *testing.T) {
	repo := testkit.NewRepo(t, `
-- app.py --
from flask import Flask, abort, request
app = Flask(__name__)
class Page:
    def publish(self, text, author):
        if not author.is_admin:
            abort(403)
        app.db.insert(text)
        app.db.commit()
@app.post("/new")
def new():
    Page().publish(request.data, request.user)
@app.post("/upload")
def upload(file):
    file.publish(request.data)
@app.post("/page")
def page(found):
    found.publish(request.data, author=request.user)
`)
	if summary := repo.Report("guards").Summary(); !strings.Contains(summary, "at app.page") || strings.Contains(summary, "at app.upload") {
		t.Error(summary)
	}
}

func TestNoGuardIsSoughtInABrowsersOrAToolsCode(t *testing.T) {
	const idle = "export function checkToken(token) { if (!token) throw new Error('unauthorized'); }"
	repo := testkit.NewRepo(t, `
-- server.js --
require('express')().post('/', (req, res) => res.end());
-- ui/auth.ts --
import { Injectable } from '@angular/core';
socket.on('reconnect', () => {});
`+idle+`
-- redoc/standalone.js --
`+strings.Repeat("if(a){b()}", 200)+idle+`
-- own.js --
`+idle+"\n")
	report := repo.Report("guards")
	if report.Finding(evidence.GuardUnwired).File != "own.js" || len(report.Findings) != 1 || !strings.Contains(report.Summary(), "minified code") {
		t.Error(report.Summary())
	}
}
