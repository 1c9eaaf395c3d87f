package javascript_test

import (
	"slices"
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
app.delete('/books', (req) => {
  if (db.has(req.body)) db.drop(req.body);
  requireAdmin(req);
});
`
	var lines []int
	for _, f := range analyze(t, project, wiring.Declaration{Guard: "app.requireAdmin"}).Faults {
		if f.Rule == evidence.GuardLate {
			lines = append(lines, f.Line)
		}
	}
	if want := []int{6, 18}; !slices.Equal(lines, want) {
		t.Errorf("late at lines %v, want %v", lines, want)
	}
}
