package main_test

import (
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

// wantProvenOnlyBy checks that a guard's site is proven, and is weak once its test no longer asserts the refusal.
func wantProvenOnlyBy(t *testing.T, r *testkit.Repo, guard, seam, test, assertion, without string) {
	t.Helper()
	if report := r.Report("check", "--all"); report.Site(guard, seam).Status != evidence.SiteProven {
		t.Error(report.Summary())
	}
	r.Replace(test, assertion, without)
	if report := r.Report("check", "--all"); report.Verdict != evidence.ShallowProof || report.Site(guard, seam).Status != evidence.SiteWeak {
		t.Error(report.Summary())
	}
}

func TestAGoVerdictInANamedConditionIsProven(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, strings.NewReplacer("func Wipe(", "func checkToken(token string) bool { return token == \"t\" }\n\nfunc Wipe(",
		byRole, "ok := r.Host != \"\" && checkToken(r.Header.Get(\"Token\"))\nif !ok {\n"+forbid+"}\n").Replace(desk))
	wantProvenOnlyBy(t, r, "desk.checkToken", "desk.Wipe", "desk_test.go", "t.Error", "t.Log")
}

func TestAPythonVerdictInANamedConditionIsProven(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, `-- app.py --
def check_token(token):
    return token == "t"
def handle_wipe(token, rows):
    ok = len(rows) > 0 and check_token(token)
    if not ok:
        return 403
    rows.clear()
-- test_app.py --
import unittest, app
class T(unittest.TestCase):
    def test_refuses(self):
        self.assertEqual(app.handle_wipe("x", [1]), 403)
`)
	wantProvenOnlyBy(t, r, "app.check_token", "app.handle_wipe", "test_app.py", "self.assertEqual", "print")
}

func TestADecoratorThatARuleMakesIsProven(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, `-- app.py --
def rule(holds):
    def run(view, user, rows):
        if not holds(user):
            raise PermissionError
        return view(user, rows)
    def decorator(view):
        def wrapper(user, rows):
            return run(view, user, rows)
        return wrapper
    return decorator
@rule
def keeper(user):
    return user == "keeper"
@keeper
def handle_wipe(user, rows):
    rows.clear()
-- test_app.py --
import contextlib, unittest, app
class T(unittest.TestCase):
    def test_refuses(self):
        with self.assertRaises(PermissionError):
            app.handle_wipe("guest", [1])
`)
	wantProvenOnlyBy(t, r, "app.keeper", "app.handle_wipe", "test_app.py", "self.assertRaises", "contextlib.suppress")
}
