package golang_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"go/format"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	"gopkg.in/yaml.v3"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang"
)

// tree is a fixture on disk. The comment of its archive holds the request's own fields.
type tree struct {
	*testing.T
	req   wiring.Request
	files map[string]string
}

func unpack(t *testing.T, names ...string) *tree {
	t.Helper()
	tr := &tree{t, wiring.Request{Dir: t.TempDir(), Env: append(os.Environ(), "GOFLAGS=", "GOPROXY=off"), Discover: true}, map[string]string{}}
	for _, name := range names {
		archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
		tr.must(err)
		tr.must(yaml.Unmarshal(archive.Comment, &tr.req))
		for _, file := range archive.Files {
			tr.write(file.Name, string(file.Data))
		}
	}
	return tr
}

func (tr *tree) must(err error) {
	tr.Helper()
	if err != nil {
		tr.Fatal(err)
	}
}

func (tr *tree) write(name, content string) {
	path := filepath.Join(tr.req.Dir, name)
	tr.must(os.MkdirAll(filepath.Dir(path), 0o755))
	tr.must(os.WriteFile(path, []byte(content), 0o644))
	if !slices.Contains(tr.req.Files, name) {
		tr.req.Files = append(tr.req.Files, name)
	}
	tr.files[name] = content
}

func (tr *tree) replace(name, old, replacement string) {
	tr.Helper()
	if !strings.Contains(tr.files[name], old) {
		tr.Fatalf("%s does not hold %q", name, old)
	}
	tr.write(name, strings.Replace(tr.files[name], old, replacement, 1))
}

func (tr *tree) analyze() *wiring.Map {
	tr.Helper()
	m, err := golang.Analyze(tr.Context(), tr.req)
	tr.must(err)
	return m
}

// expect compares a map with the "// want" comments of the fixture. Each lists,
// between semicolons, all that is on its line: a site as "guard at seam", a fault
// as its rule, with a part of its message after a colon and "+fix" if it has a repair.
func (tr *tree) expect(m *wiring.Map) {
	tr.Helper()
	got := map[string][]string{}
	note := func(file string, line int, what string) {
		at := fmt.Sprint(file, ":", line)
		got[at] = append(got[at], what)
	}
	for _, s := range m.Sites {
		note(s.File, s.Line, s.Guard+" at "+s.Seam)
	}
	for _, f := range m.Faults {
		note(f.File, f.Line, string(f.Rule)+strings.Repeat("+fix", min(len(f.Fix), 1))+": "+f.Message)
	}
	for _, p := range m.Problems {
		note(p.File, p.Line, "problem: "+p.Message)
	}
	for name, content := range tr.files {
		for i, line := range strings.Split(content, "\n") {
			_, wants, _ := strings.Cut(line, "// want ")
			at := fmt.Sprint(name, ":", i+1)
			for want := range strings.FieldsFuncSeq(wants, func(r rune) bool { return r == ';' }) {
				if j := slices.IndexFunc(got[at], func(what string) bool { return matches(what, strings.TrimSpace(want)) }); j >= 0 {
					got[at] = slices.Delete(got[at], j, j+1)
				} else {
					tr.Errorf("%s: missing %s", at, want)
				}
			}
		}
	}
	for at, rest := range got {
		for _, what := range rest {
			tr.Errorf("%s: unexpected %s", at, what)
		}
	}
}

func matches(got, want string) bool {
	rule, part, _ := strings.Cut(want, ": ")
	if strings.Contains(rule, ".") {
		return got == want
	}
	return strings.HasPrefix(got, rule+": ") && strings.Contains(got, part)
}

// repair applies every fix, and checks that the code is still formatted, still
// compiles, and has lost exactly those faults.
func (tr *tree) repair(m *wiring.Map) {
	tr.Helper()
	var edits []evidence.Edit
	left := 0
	for _, f := range m.Faults {
		edits = append(edits, f.Fix...)
		left += 1 - min(len(f.Fix), 1)
	}
	if len(edits) == 0 {
		return
	}
	slices.SortStableFunc(edits, func(a, b evidence.Edit) int { return cmp.Or(cmp.Compare(a.File, b.File), b.Start-a.Start) })
	for _, e := range slices.Compact(edits) {
		tr.write(e.File, tr.files[e.File][:e.Start]+e.Text+tr.files[e.File][e.End:])
	}
	for _, e := range edits {
		source := []byte(strings.ReplaceAll(tr.files[e.File], "\r\n", "\n"))
		if formatted, err := format.Source(source); err != nil || !bytes.Equal(formatted, source) {
			tr.Fatalf("%s is not formatted after its repairs (%v):\n%s", e.File, err, diffLines(source, formatted))
		}
	}
	if after := tr.analyze(); len(after.Problems) > 0 || len(after.Faults) != left {
		tr.Errorf("want %d faults after the repairs, got %v and %+v", left, after.Problems, after.Faults)
	}
}

// diffLines gives the lines of a that b lacks.
func diffLines(a, b []byte) string {
	kept := strings.Split(string(b), "\n")
	return strings.Join(slices.DeleteFunc(strings.Split(string(a), "\n"), func(line string) bool { return slices.Contains(kept, line) }), "\n")
}

// expectAgain checks that a tree which is judged again, with its guards known, is judged as a new analysis would.
func (tr *tree) expectAgain(m *wiring.Map) {
	tr.Helper()
	known := tr.req
	for _, s := range m.Sites {
		known.Known = append(known.Known, s.Guard)
	}
	fresh, err := golang.Analyze(tr.Context(), known)
	tr.must(err)
	want, err := json.Marshal(fresh)
	tr.must(err)
	got, err := json.Marshal(m.Again(known))
	tr.must(err)
	if !bytes.Equal(got, want) {
		tr.Errorf("judged again:\n%s\nanew:\n%s", got, want)
	}
}

func TestFixtures(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatal("no fixtures:", err)
	}
	withStubs := []string{"frameworks", "discreet", "dropped", "laxer", "silent", "unaborted"}
	for _, file := range files {
		names := []string{strings.TrimSuffix(filepath.Base(file), ".txtar")}
		if slices.Contains([]string{"stubs", "change", "keys"}, names[0]) {
			continue // other tests use these
		} else if slices.Contains(withStubs, names[0]) {
			names = append(names, "stubs")
		}
		t.Run(names[0], func(t *testing.T) {
			t.Parallel()
			tr := unpack(t, names...)
			m := tr.analyze()
			tr.expect(m)
			tr.expectAgain(m)
			tr.repair(m)
		})
	}
}

func TestRepairsKeepCRLF(t *testing.T) {
	t.Parallel()
	tr := unpack(t, "faults")
	for name, content := range tr.files {
		tr.write(name, strings.ReplaceAll(content, "\n", "\r\n"))
	}
	m := tr.analyze()
	tr.expect(m)
	tr.repair(m)
	for name, content := range tr.files {
		if strings.Count(content, "\n") != strings.Count(content, "\r\n") {
			t.Errorf("%s has mixed line endings after its repairs", name)
		}
	}
}
