package main_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

// manyHandlers gives more sites than are proven together. The test gets to the first and the last.
func manyHandlers(test string) string {
	var app strings.Builder
	for i := range 45 {
		fmt.Fprintf(&app, "def handle_%d(token, rows):\n    if not is_authorized(token):\n        return 403\n    rows.clear()\n    return done()\n", i)
	}
	return "-- app.py --\ndef is_authorized(token):\n    return token == 'a'\ndef done():\n    return 200\n" + app.String() +
		"-- test_app.py --\nimport os, unittest, app\nclass T(unittest.TestCase):\n    def test_it(self):\n" + test
}

func TestTheBaseIsAskedAboutEachLotOfSites(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, manyHandlers("        self.assertEqual(app.handle_0('', []), 403)\n        app.handle_44('', [])\n"))
	r.Replace("app.py", "return 200", "return 204")
	report := r.Report("check")
	isNew := func(f evidence.Finding) bool { return f.New }
	if report.Verdict != evidence.Verified || len(report.Findings) != 44 || slices.ContainsFunc(report.Findings, isNew) {
		t.Error(report.Summary())
	}
}

func TestAKillIsTakenBackWhenItsTestProvesFlakyInALaterLot(t *testing.T) {
	t.Parallel()
	spoiled := fmt.Sprintf("%q", filepath.Join(t.TempDir(), "spoiled"))
	r := testkit.NewRepo(t, manyHandlers(`        for i in range(44):
            self.assertEqual(getattr(app, 'handle_%d' % i)('', []), 403)
        if app.handle_44('', []) != 403:
            open(`+spoiled+`, 'w').close()
        self.assertFalse(os.path.exists(`+spoiled+`))
`))
	report := r.Report("check", "--all")
	if site := report.Site("app.is_authorized", "app.handle_0"); site.Status != evidence.SiteInconclusive {
		t.Errorf("%+v", site)
	}
}
