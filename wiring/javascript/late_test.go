package javascript_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
)

func TestKnownGuardIsLateFarBelowAWrite(t *testing.T) {
	const project = `-- app.js --
const app = require('express')();
function requireAdmin(req) { if (!req.admin) throw new ForbiddenError(); }
app.post('/books', (req) => {
  db.saveBook(req.body);
  const readers = db.readers();
  requireAdmin(req);
  mail.send(readers);
});
app.post('/drafts', (req) => {
  db.saveDraft(req.body);
  if (db.isFinished()) {
    requireAdmin(req);
    db.publish();
  }
});
`
	faults := analyze(t, project, wiring.Declaration{Guard: "app.requireAdmin"}).Faults
	if len(faults) == 0 || faults[0].Rule != evidence.GuardLate || faults[0].Line != 6 || len(faults) > 1 && faults[1].Rule == evidence.GuardLate {
		t.Errorf("got %+v, want guard-late at line 6 only", faults)
	}
}
