package main_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestAScriptWrapperLosesAnOption(t *testing.T) {
	const project = `-- app.js --
const app = require('express')();
const guarded = (handler, options = {}) => (req, res) => {
  if (!req.user) return res.sendStatus(401);
  if (options.staff && !req.user.staff) return res.sendStatus(403);
  if (options.quiet) res.removeHeader('Server');
  return handler(req, res);
};
function wipe(req, res) {
  // first
  res.json(db.deleteAll());
}
app.post('/wipe', guarded(wipe, { quiet: true, staff: true }));
`
	gives := func(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
		return givesIn(want, "app.js", edits...)
	}
	scenarios(t, project, map[string]func(*testing.T, *testkit.Repo){
		"that denies":         gives(evidence.GuardRemoved, ", staff: true", ""),
		"by turning it off":   gives(evidence.GuardRemoved, "staff: true", "staff: false"),
		"that denies nothing": gives("", "quiet: true, ", ""),
		"to the handler":      gives("", ", staff: true", "", "// first", "if (!req.user.staff) return res.sendStatus(403);"),
		"to a constant":       gives("", "{ quiet: true, staff: true }", "RULES", "function wipe", "const RULES = { staff: true };\nfunction wipe"),
		"to a new name":       gives("", "staff: true", "librarian: true", "options.staff", "options.librarian"),
	})
}
