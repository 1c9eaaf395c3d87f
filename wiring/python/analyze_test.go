package python_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/python"
)

// analyze reads a project. Each line "declare GUARD SEAM [EFFECT]" above its files declares a guard.
func analyze(t *testing.T, archive *txtar.Archive) *wiring.Map {
	t.Helper()
	request := wiring.Request{Dir: t.TempDir(), Discover: true}
	files, err := txtar.FS(archive)
	if err == nil {
		err = os.CopyFS(request.Dir, files)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range archive.Files {
		request.Files = append(request.Files, f.Name)
	}
	request.Edited = request.Files // so that minor checks are described in every kind of code
	for line := range strings.Lines(string(archive.Comment)) {
		if w := append(strings.Fields(line), "", ""); w[0] == "declare" {
			request.Declared = append(request.Declared, wiring.Declaration{Guard: w[1], Seams: strings.Split(w[2], ","), Effect: w[3]})
		}
	}
	found, err := python.Analyze(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

var note = regexp.MustCompile(`# want (.*)`)

// wanted reads the comments "# want A; B". Each names a rule, or a site as
// "GUARD at SEAM" by the last parts of their names.
func wanted(archive *txtar.Archive) []string {
	var want []string
	for _, f := range archive.Files {
		for i, line := range strings.Split(string(f.Data), "\n") {
			if m := note.FindStringSubmatch(line); m != nil {
				for item := range strings.SplitSeq(m[1], "; ") {
					want = append(want, fmt.Sprintf("%s:%d: %s", f.Name, i+1, item))
				}
			}
		}
	}
	return want
}

func last(name string) string {
	if strings.Contains(name, ": ") {
		return "inline"
	}
	return name[strings.LastIndex(name, ".")+1:]
}

// observed lists the faults, and the sites that no fault breaks.
func observed(found *wiring.Map) []string {
	var got, broken []string
	for _, f := range found.Faults {
		got = append(got, fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Rule))
		if f.Rule != evidence.GuardBypassed {
			broken = append(broken, f.Sites...)
		}
	}
	for _, s := range found.Sites {
		if text := fmt.Sprintf("%s:%d: %s at %s", s.File, s.Line, last(s.Guard), last(s.Seam)); s.Unsure != "" {
			got = append(got, text+"?")
		} else if !slices.Contains(broken, s.ID) {
			got = append(got, text)
		}
	}
	for _, p := range found.Problems {
		got = append(got, fmt.Sprintf("%s:%d: problem", p.File, p.Line))
	}
	for _, g := range found.Gaps {
		got = append(got, fmt.Sprintf("%s:%d: gap", g.File, g.Line))
	}
	return got
}

func eachProject(t *testing.T, run func(*testing.T, *txtar.Archive)) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(path), func(t *testing.T) { run(t, archive) })
	}
}

func TestSitesAndFaults(t *testing.T) {
	eachProject(t, func(t *testing.T, archive *txtar.Archive) {
		got := observed(analyze(t, archive))
		for _, want := range wanted(archive) {
			if i := slices.Index(got, want); i >= 0 {
				got = slices.Delete(got, i, i+1)
			} else {
				t.Errorf("missing %s", want)
			}
		}
		for _, extra := range got {
			t.Errorf("unwanted %s", extra)
		}
	})
}

func TestEachFixMendsItsFault(t *testing.T) {
	fixes := 0
	eachProject(t, func(t *testing.T, archive *txtar.Archive) {
		before := analyze(t, archive)
		for _, fault := range before.Faults {
			if fault.Fix == nil {
				continue
			}
			fixes++
			after := analyze(t, edited(archive, fault.Fix))
			sites := len(before.Sites)
			if holder, _, inline := strings.Cut(fault.Guard, ": "); inline && len(after.Checks[holder]) > len(before.Checks[holder]) {
				sites-- // a sound condition in a guard is its body, and no site
			}
			if len(after.Faults) != len(before.Faults)-1 || len(after.Problems) != len(before.Problems) || len(after.Sites) < sites {
				t.Errorf("%s:%d: the fix %+v does not mend %s", fault.File, fault.Line, fault.Fix, fault.Rule)
			}
		}
	})
	if fixes < 12 {
		t.Errorf("only %d faults have a fix", fixes)
	}
}

func edited(archive *txtar.Archive, edits []evidence.Edit) *txtar.Archive {
	out := &txtar.Archive{Comment: archive.Comment, Files: slices.Clone(archive.Files)}
	for _, e := range slices.Backward(edits) {
		f := &out.Files[slices.IndexFunc(out.Files, func(f txtar.File) bool { return f.Name == e.File })]
		f.Data = slices.Concat(f.Data[:e.Start], []byte(e.Text), f.Data[e.End:])
	}
	return out
}

const hashed = `
-- requirements.txt --
pyjwt==2.8.0
-- app.py --
import jwt
LIMIT = 3
def verify_token(token):
    return len(jwt.split(token)) == LIMIT
def unrelated():
    return 1
def handle(token, store):
    if not verify_token(token):
        return 401
    store.delete()
-- conftest.py --
import pytest
@pytest.fixture
def token():
    return "bad"
-- test_app.py --
import app, inspect
# verifies: AC-1
def test_refuses(token):
    """Strangers stay out."""
    assert app.handle(token, None) == 401
def test_is_there():
    assert "verify_token(" in inspect.getsource(app.handle)
`

func TestHashesFollowWhatAChangeAffects(t *testing.T) {
	base := analyze(t, txtar.Parse([]byte(hashed)))
	for _, c := range []struct {
		old, replacement    string
		site, closure, test bool
	}{
		{"def handle(token, store):", "\n# a comment\ndef handle( token,\n store ):", false, false, false},
		{"return 1", "return 2", false, false, false},
		{"return 401", "return 403", true, true, false},
		{"== LIMIT", ">= LIMIT", true, true, false},
		{"LIMIT = 3", "LIMIT = 4", false, true, false},
		{"2.8.0", "2.9.0", false, true, false},
		{`"bad"`, `"good"`, false, false, true},
		{"import app, inspect", "import app, inspect, pytest\npytestmark = pytest.mark.skip", false, false, true},
		{"def test_is_there", "def test_refuses(): pass\ndef test_is_there", false, false, true},
	} {
		head := analyze(t, txtar.Parse([]byte(strings.Replace(hashed, c.old, c.replacement, 1))))
		b, h := base.Sites[0], head.Sites[0]
		if b.ID != h.ID || (b.Hash != h.Hash) != c.site || (b.Closure != h.Closure) != c.closure || (base.Tests[0].Hash != head.Tests[0].Hash) != c.test {
			t.Errorf("%q: id %t, site %t, closure %t, test %t changed", c.replacement,
				b.ID != h.ID, b.Hash != h.Hash, b.Closure != h.Closure, base.Tests[0].Hash != head.Tests[0].Hash)
		}
	}
}

func TestTestsAreDescribed(t *testing.T) {
	found := analyze(t, txtar.Parse([]byte(hashed)))
	got := fmt.Sprint(found.Tests[0].ID, found.Tests[0].Comments, found.Tests[0].Inspects, found.Tests[1].Inspects, found.Sites[0].Units)
	if want := "test_app.py::test_refuses[{2 verifies: AC-1} {4 Strangers stay out.}] [] [app.verify_token] [test_app.py]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPolicySpellings(t *testing.T) {
	for _, name := range []string{"auth.Gate.check", "shop.auth.Gate.check", "src/shop/auth.py:Gate.check", "src/shop/auth.py::Gate::check", "Gate.check", "shop.Gate.check"} {
		found := analyze(t, txtar.Parse([]byte("declare "+name+` nothing
-- src/shop/__init__.py --
from .auth import Gate
-- src/shop/auth.py --
class Gate:
    def check(self): return False
`)))
		if found.Resolved[name] != "auth.Gate.check" || found.Resolved["nothing"] != "" {
			t.Errorf("%s resolves to %q", name, found.Resolved)
		}
	}
}
