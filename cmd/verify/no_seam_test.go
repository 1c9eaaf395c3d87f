package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestAPageIsNoSeamOfTheServerThatItCalls(t *testing.T) {
	scenarios(t, `-- core/package.json --
{"name": "core"}
-- core/server.ts --
export class Controller {
  async deleteVault(id) {
    if (!this.session) throw new UnauthorizedError();
    await this.storage.delete(id);
  }
}
-- app/package.json --
{"name": "app", "dependencies": {"lit": "2"}}
-- app/menu.ts --
import { html } from 'lit';
import { Controller } from '../core/server';
const api = new Controller();
export class Menu {
  render() {
    return html`+"`<a @click=${() => api.deleteVault(1)}></a><b @click=${() => this.close()}></b>`"+`;
  }
}
`, map[string]scenario{
		"its callbacks are counted anew": givesIn("", "app/menu.ts", "<a @click", "<i @click=${() => this.open()}></i><a @click"),
		"the server's guard goes":        givesIn(evidence.GuardRemoved, "core/server.ts", "    if (!this.session) throw new UnauthorizedError();\n", ""),
	})
}

func TestAHandlerOfAnotherModuleIsNoOldOneRenamed(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, `-- app.py --
from flask import Flask
app = Flask(__name__)
-- files.py --
from flask import abort, request
from app import app
@app.post("/wipe")
def wipe():
    if not request.user.is_admin:
        abort(403)
    app.db.delete()
`)
	r.Git("rm", "-q", "files.py")
	r.Write("pages.py", "from app import app\n@app.get('/about')\ndef about():\n    return 'us'\n")
	r.Report("check").Want(evidence.NothingToVerify)
}
