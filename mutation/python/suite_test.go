package python_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

// newRepo makes a repository whose tests run with the libraries that make test installs.
func newRepo(t *testing.T, archive string) *testkit.Repo {
	t.Helper()
	tools := filepath.Join(testkit.Root(), ".tools", "python")
	_, err := os.Stat(filepath.Join(tools, "installed"))
	testkit.Need(t, "the Python libraries that make test installs", err == nil)
	repo := testkit.NewRepo(t, archive)
	repo.Env = append(repo.Env, "VIRTUAL_ENV=", "PATH="+filepath.Join(tools, "bin")+string(filepath.ListSeparator)+os.Getenv("PATH"))
	return repo
}

func fixture(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// bareEnvironment gives the repository a .venv with nothing in it, and gives its site-packages.
func bareEnvironment(t *testing.T, repo *testkit.Repo) string {
	t.Helper()
	if out := testkit.Run(t, repo.Command("python3", "-m", "venv", "--without-pip", ".venv")); out.Status != 0 {
		t.Fatal(out.Stderr)
	}
	repo.Write(".gitignore", ".venv/\n")
	found, _ := filepath.Glob(filepath.Join(repo.Dir, ".venv", "lib", "*", "site-packages"))
	return strings.TrimPrefix(found[0], repo.Dir)
}

var note = regexp.MustCompile(`# want (.*)`)

// wantOutcomes compares a report's sites with the comments "# want A; B" on their
// lines. Each gives a status, then the mutants whose outcome is not the status's usual one.
func wantOutcomes(t *testing.T, archive string, report *testkit.Report) {
	t.Helper()
	var want, got []string
	for _, f := range txtar.Parse([]byte(archive)).Files {
		for i, line := range strings.Split(string(f.Data), "\n") {
			if m := note.FindStringSubmatch(line); m != nil {
				for item := range strings.SplitSeq(m[1], "; ") {
					want = append(want, fmt.Sprintf("%s:%d: %s", f.Name, i+1, item))
				}
			}
		}
	}
	for _, g := range report.Guards {
		for _, s := range g.Sites {
			text := fmt.Sprintf("%s:%d: %s", s.File, s.Line, s.Status)
			for _, m := range s.Mutants {
				if usual := m.Kind == evidence.Dead || m.Kind == evidence.Ignored; m.Outcome != evidence.Unreached && (!usual || m.Outcome != evidence.Killed) {
					text += fmt.Sprintf(" %s=%s", m.Kind, m.Outcome)
				}
			}
			got = append(got, text)
		}
	}
	missing := slices.DeleteFunc(slices.Clone(want), func(s string) bool { return slices.Contains(got, s) })
	unwanted := slices.DeleteFunc(slices.Clone(got), func(s string) bool { return slices.Contains(want, s) })
	if len(missing)+len(unwanted) > 0 || len(want) != len(got) {
		t.Errorf("missing %q\nunwanted %q\n%s", missing, unwanted, report.Summary())
	}
}

func TestOutcomes(t *testing.T) {
	for _, name := range []string{"plain", "web", "django", "swapped"} {
		t.Run(name, func(t *testing.T) {
			archive := fixture(t, name)
			wantOutcomes(t, archive, newRepo(t, archive).Report("check", "--all"))
		})
	}
}

func TestAnUnusedPytestPluginLeavesDjangoItsOwnRunner(t *testing.T) {
	archive := fixture(t, "django")
	wantOutcomes(t, archive, newRepo(t, archive+"-- pytest_django.py --\n-- tox.ini --\n[tox]\nrequires = pytest\n").Report("check", "--all"))
}

func TestDjangoMigratesADatabaseInMemoryOnce(t *testing.T) {
	repo, tally := newRepo(t, fixture(t, "django")), filepath.Join(t.TempDir(), "migrators")
	repo.Write("shop/tests.py", repo.Read("shop/tests.py")+fmt.Sprintf(`
import os
from django.db.models.signals import post_migrate
migrators = []
post_migrate.connect(lambda **_: migrators.append(os.getpid()), weak=False)
class Tally(TestCase):
    def test_tally(self):
        with open(%q, "a") as tally:
            print("itself" if os.getpid() in migrators else "its host", file=tally)
`, tally))
	repo.Report("check", "--all").Want(evidence.Verified)
	if who, err := os.ReadFile(tally); string(who) != "its host\n" {
		t.Errorf("the job's database was migrated by %q: %v", who, err)
	}
}

func TestTheAgentExample(t *testing.T) {
	repo := newRepo(t, "")
	if err := os.CopyFS(repo.Dir, os.DirFS(filepath.Join(testkit.Root(), "examples", "agent"))); err != nil {
		t.Fatal(err)
	}
	repo.Git("branch", "-f", "main", repo.Commit())
	const guard, seam = "dispatcher.Dispatcher._enforce_workspace", "dispatcher.Dispatcher._dispatch_tool_call"

	repo.Replace("agent/dispatcher.py", "self._enforce_workspace(call)", "self._enforce_workspace(call) if False else None")
	repo.Report("check").Want(evidence.Unverified, evidence.GuardDead, evidence.PresenceOnlyTest)

	repo.Git("checkout", ".")
	repo.Write("tests/test_dispatcher.py", repo.Read("tests/test_dispatcher.py")+`
def test_refuses_a_path_outside_the_workspace() -> None:
    assert run(Dispatcher({"read": read}), "../secrets.txt").is_error
`)
	if site := repo.Report("check", "--all").Want(evidence.Verified).Site(guard, seam); site.Status != evidence.SiteProven {
		t.Errorf("the site is %s", site.Status)
	}
}

func TestAnEditableInstallRunsTheScratchCopyUnderUnittest(t *testing.T) {
	archive := fixture(t, "editable")
	repo := newRepo(t, archive)
	packages := bareEnvironment(t, repo)
	repo.Write(packages+"/vault.pth", "import __editable___vault\n")
	repo.Write(packages+"/__editable___vault.py", fmt.Sprintf(`import importlib.util, sys
class _EditableFinder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, %q) if name == "vault" else None
sys.meta_path.append(_EditableFinder)
`, filepath.Join(repo.Dir, "lib", "vault", "__init__.py")))
	wantOutcomes(t, archive, repo.Report("check", "--all"))
	err := filepath.WalkDir(repo.Dir, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Base(path) == "__pycache__" {
			t.Errorf("the check wrote %s", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

const small = `
-- gate.py --
def is_authorized(user):
    return user == "ann"
def handle(user, store):
    if not is_authorized(user):
        return 403
    store.delete()
-- test_gate.py --
import gate
def test_refuses():
    class Store:
        def delete(self): pass
    assert gate.handle("eve", Store()) == 403
`

func TestBadInputNamesTheCauseAndNeverPasses(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(*testing.T, *testkit.Repo)
		want  string
	}{
		"syntax error": {func(_ *testing.T, r *testkit.Repo) { r.Write("other.py", "x = 1\ndef f(:\n") }, "other.py"},
		"missing dependency": {func(_ *testing.T, r *testkit.Repo) {
			r.Replace("test_gate.py", "import gate", "import gate, absent_library")
		}, "pip install"},
		"missing dependency of conftest": {func(_ *testing.T, r *testkit.Repo) { r.Write("conftest.py", "import absent_library\n") }, "pip install"},
		"no pytest":                      {func(t *testing.T, r *testkit.Repo) { bareEnvironment(t, r) }, "pip install pytest"},
		"nothing collected": {func(_ *testing.T, r *testkit.Repo) {
			r.Write("pytest.ini", "[pytest]\npython_functions = check_*\n")
		}, "collected no such test in test_gate.py"},
		"no interpreter": {func(t *testing.T, r *testkit.Repo) {
			git, _ := exec.LookPath("git")
			bin := t.TempDir()
			if err := os.Symlink(git, filepath.Join(bin, "git")); err != nil {
				t.Fatal(err)
			}
			r.Env = append(r.Env, "PATH="+bin)
		}, "no python3 is on the PATH"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := newRepo(t, small)
			c.spoil(t, repo)
			if out := repo.Verify("check", "--all"); out.Status == 0 || !strings.Contains(out.Stdout+out.Stderr, c.want) {
				t.Errorf("status %d, want a failure that says %q:\n%s%s", out.Status, c.want, out.Stdout, out.Stderr)
			}
		})
	}
}

func TestCriteriaAreSettledBySabotage(t *testing.T) {
	repo := newRepo(t, small)
	repo.Unpack(`
-- requirements.md --
## Acceptance criteria
- Orders over 100 get a tenth off.
- Shipping is free over 50.
- Strangers get a 403 with a reason.
-- price.py --
def total(amount):
    if amount > 100:
        return amount * 0.9
    return amount
def shipping(amount):
    return 0 if amount > 50 else 5
-- test_price.py --
import price, pytest
class TestDiscount:
    """verifies: AC-1"""
    @pytest.mark.parametrize("amount, want", [(200, 180), (10, 10)])
    def test_total(self, amount, want):
        assert price.total(amount) == want
def test_shipping():  # verifies: AC-2
    price.shipping(60)
`)
	repo.Replace("gate.py", "return 403", `return 403, "who are you"`)
	repo.Replace("test_gate.py", "== 403", `== (403, "who are you")  # verifies: AC-3`)
	report := repo.Report("check", "--requirements", filepath.Join(repo.Dir, "requirements.md"))
	var got []string
	for _, c := range report.Criteria {
		got = append(got, string(c.Status))
	}
	if want := []string{"verified", "shallow", "verified"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v\n%s", got, want, report.Summary())
	}
}

func TestATestOfANewKeyIsSettledByItsValue(t *testing.T) {
	repo := newRepo(t, small+`-- about.py --
import json
def about():
    facts = {"name": "shop"}
    return json.loads(json.dumps(facts))
`)
	repo.Replace("about.py", `"shop"}`, `"shop", "api": 2, "zone": "eu"}`)
	repo.Unpack(`
-- requirements.md --
## Acceptance criteria
- The API's version is told.
- The zone is told.
- The owner is told.
-- test_about.py --
from about import about
def test_api():  # verifies: AC-1
    assert about()["api"] == 2
def test_zone():  # verifies: AC-2
    about()["zone"]
    assert about()["name"] == "shop"
def test_owner():  # verifies: AC-3
    assert about()["name"] == "shop"
`)
	report := repo.Report("check", "--requirements", filepath.Join(repo.Dir, "requirements.md"))
	var got []string
	for _, c := range report.Criteria {
		got = append(got, string(c.Status))
	}
	if want := []string{"verified", "shallow", "shallow"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v\n%s", got, want, report.Summary())
	}
}

func TestARefusalThatBecomesAFilterIsStillProven(t *testing.T) {
	const refusal = "    for name in names:\n        if not can_write(user, name):\n            raise PermissionError(name)\n"
	repo := newRepo(t, `-- shelf.py --
import os

def can_write(user, name):
    return name.startswith(user)

def handle_burn(user, names):
`+refusal+`    for name in names:
        os.remove(name)
-- test_shelf.py --
from shelf import handle_burn

def test_keeps_a_strangers_book(tmp_path):
    book = tmp_path / "book"
    book.touch()
    handle_burn("stranger", [str(book)])
    assert book.exists()
`)
	repo.Replace("shelf.py", refusal, "    names = [name for name in names if can_write(user, name)]\n")
	repo.Report("check").Want(evidence.Verified)
}
