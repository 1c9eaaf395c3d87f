package python_test

import (
	"testing"

	"github.com/org/verify-action/evidence"
)

func TestAFileThatPytestIgnoresProvesNothing(t *testing.T) {
	repo := newRepo(t, `
-- gate.py --
def require_admin(user):
    if user != "ann":
        raise PermissionError(user)
def handle(user, rows):
    require_admin(user)
    rows.clear()
-- conftest.py --
-- tests/test_gate.py --
import gate, pytest
def test_refuses():
    with pytest.raises(PermissionError):
        gate.handle("eve", [])
`)
	repo.Report("check", "--all").Want(evidence.Verified)
	repo.Write("conftest.py", "collect_ignore = ['tests']\n")
	repo.Report("check", "--all").Want(evidence.ShallowProof)
}

func TestPytestRunsNoMoreThanUnittestInAProjectWithNoSignOfIt(t *testing.T) {
	repo := newRepo(t, `
-- gate.py --
def require_admin(user):
    if user != "ann":
        raise PermissionError(user)
def handle(user, rows):
    require_admin(user)
    rows.clear()
-- tests/__init__.py --
-- tests/test_gate.py --
import gate, unittest
class T(unittest.TestCase):
    def test_refuses(self):
        self.assertRaises(PermissionError, gate.handle, "eve", [])
`)
	repo.Git("rm", "-q", "tests/__init__.py")
	repo.Report("check").Want(evidence.ShallowProof)
	for file, sign := range map[string]string{"requirements.txt": "pytest\n", "pytest.ini": "", "Makefile": "test:\n\tpython -m unittest discover \\\n\t-s tests\n"} {
		repo.Write(file, sign)
		repo.Report("check").Want(evidence.Verified)
		repo.Git("clean", "-fq")
	}
}
