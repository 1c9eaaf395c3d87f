package main_test

import (
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func TestATestThatUnittestLeavesOutProvesNothing(t *testing.T) {
	const (
		file    = "shop/tests/test_app.py"
		refuses = `import unittest, app
class Refusals(unittest.TestCase):
    def test_refuses(self):
        self.assertEqual(app.handle_wipe("eve", []), 403)
`
		keepsNone = "def load_tests(loader, tests, pattern):\n    return loader.suiteClass()\n"
	)
	// after writes pairs of a file and its content, where none deletes the file.
	after := func(want evidence.Verdict, says string, files ...string) scenario {
		return func(t *testing.T, r *testkit.Repo) {
			for i := 0; i < len(files); i += 2 {
				if r.Write(files[i], files[i+1]); files[i+1] == "" {
					r.Git("rm", "-qf", files[i])
				}
			}
			if report := r.Report("check"); report.Verdict != want || !strings.Contains(report.Summary(), says) {
				t.Error(report.Verdict, report.Summary())
			}
		}
	}
	scenarios(t, `-- app.py --
def is_authorized(user):
    return user == "ann"
def handle_wipe(user, rows):
    if not is_authorized(user):
        return 403
    rows.clear()
-- shop/__init__.py --
-- shop/tests/__init__.py --
-- shop/tests/picking.py --
`+keepsNone+"-- "+file+" --\n"+refuses, map[string]scenario{
		"its file takes a load_tests": after(evidence.Unverified, "finds no test", file, refuses+"from shop.tests.picking import load_tests\n"),
		"its package has one":         after(evidence.ShallowProof, "load_tests in shop/tests/__init__.py", "shop/tests/__init__.py", keepsNone),
		"its package keeps all": after(evidence.Verified, "", "shop/tests/__init__.py",
			"def load_tests(loader, tests, pattern):\n    return loader.discover(__path__[0], pattern)\n"),
		"a folder above is no package": after(evidence.ShallowProof, "add shop/__init__.py", "shop/__init__.py", ""),
		"it moves to a plain folder":   after(evidence.ShallowProof, "add shop/tests/api/__init__.py", file, "", "shop/tests/api/test_app.py", refuses),
		"it moves, with its command": after(evidence.Verified, "", file, "", "shop/tests/api/test_app.py", refuses,
			"Makefile", "test:\n\tpython -m unittest discover -s shop/tests/api\n"),
		"its name is not searched for": after(evidence.ShallowProof, "rename", file, "", "shop/tests/app_test.py", refuses),
		"its folder never was a package": func(t *testing.T, r *testkit.Repo) {
			r.Git("mv", file, "shop/tests/test_old.py")
			r.Git("rm", "-q", "shop/tests/__init__.py")
			r.Commit()
			r.Git("mv", "shop/tests/test_old.py", file)
			r.Report("check", "--base", "HEAD").Want(evidence.Verified)
		},
	})
}

func TestAGoTestThatOnlyRunsVerboselyProvesNothing(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, desk)
	r.Replace("desk_test.go", "\trows[", "\tif !testing.Verbose() {\n\t\tt.Skip()\n\t}\n\trows[")
	r.Report("check").Want(evidence.ShallowProof, evidence.MutantSurvived)
	r.Replace("desk_test.go", "t.Skip()", `t.Log("quiet")`)
	r.Report("check").Want(evidence.Verified)
}
