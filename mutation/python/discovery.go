package python

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/textfile"
)

// This file tells which tests unittest's discovery would not find. Verify names each file, and so finds all.

const (
	// largestNote bounds the size of a file that is searched for commands.
	largestNote = 1 << 20
	// upToArgument matches a command that runs tests or enters their folder, up to the start of an argument.
	upToArgument = `((-m unittest|\bdiscover|manage\.py test)\b[^#\x60\n]*[ ="'/]|(\bcd|working-directory:) +(\./)?)`
)

var (
	// notes holds patterns for the files that may say how tests are run.
	notes = strings.Fields(`README* CONTRIBUTING* Makefile [Jj]ustfile Pipfile *.toml *.cfg *.ini *.sh *.yml *.yaml *requirements*
		requirements/* Dockerfile* Jenkinsfile noxfile.py setup.py run*.py scripts/* .github/workflows/* .circleci/*`)
	// otherRunner matches a runner's name, and a command that leaves it to the shell to find the tests.
	otherRunner = regexp.MustCompile(`\b(py\.?test|nose2|nosetests)\b|-m unittest\b[^#\x60\n]*/\*`)
	testModule  = regexp.MustCompile(`(^|/)test(s|_[^/]*)?\.py$`)
)

// discovery is what the run-time package needs to run no more than unittest would; see discovery.py.
type discovery struct {
	// Stranded says, by unit, why the project's command does not find it.
	Stranded map[string]string `json:"stranded"`
}

// discoveryIn gives nil for a project that shows a sign of another runner.
func (r *runner) discoveryIn(root string) *discovery {
	said := r.notesIn(".")
	if root != "." {
		said += r.notesIn(root)
	}
	if r.plan.Map == nil || otherRunner.MatchString(said) {
		return nil
	}
	// unittest runs no test that is a plain function.
	hasFunction := map[string]bool{}
	for _, test := range r.plan.Map.Tests {
		hasFunction[test.Unit] = hasFunction[test.Unit] || strings.Count(test.ID, "::") == 1
	}
	units := slices.DeleteFunc(slices.Collect(maps.Keys(hasFunction)), func(unit string) bool { return r.rootOf(unit) != root })
	if slices.ContainsFunc(units, func(unit string) bool { return hasFunction[unit] || r.hasConftest(unit) || r.importsPytest(unit) }) {
		return nil
	}
	return &discovery{r.stranded(root, units, said)}
}

func (r *runner) notesIn(folder string) string {
	var said strings.Builder
	dir := filepath.Join(r.plan.Dir, folder)
	for _, pattern := range notes {
		files, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are well formed
		for _, file := range files {
			if info, err := os.Lstat(filepath.Join(dir, file)); err == nil && info.Mode().IsRegular() {
				text, _ := textfile.Read(filepath.Join(dir, file), largestNote) // what is no text holds no command
				said.WriteString(file + "\n" + strings.ReplaceAll(text, "\\\n", " ") + "\n")
			}
		}
	}
	return said.String()
}

var pytestImport = regexp.MustCompile(`(?m)^(import|from) pytest\b`)

func (r *runner) importsPytest(unit string) bool {
	text, _ := textfile.Read(filepath.Join(r.plan.Dir, unit), largestNote) // the run reports a file that cannot be read
	return pytestImport.MatchString(text)
}

func (r *runner) hasConftest(unit string) bool {
	for folder := path.Dir(unit); !exists(r.plan.Dir, folder, "conftest.py"); folder = path.Dir(folder) {
		if folder == "." {
			return false
		}
	}
	return true
}

// startOf gives the highest folder from which discovery gets to a file: below its start, it only enters packages.
func startOf(file, root string, has func(file string) bool) string {
	folder := path.Dir(file)
	for folder != root && folder != "." && has(path.Join(folder, "__init__.py")) {
		folder = path.Dir(folder)
	}
	return folder
}

func within(folder, file string) bool {
	return folder == "." || strings.HasPrefix(file+"/", folder+"/")
}

// stranded picks the units that the change puts out of reach of the searches which found the base's tests,
// and that no command in the project's notes names.
func (r *runner) stranded(root string, units []string, said string) map[string]string {
	base := map[string]bool{}
	for _, file := range r.plan.BaseFiles {
		base[file] = true
	}
	inBase, inHead := func(file string) bool { return base[file] }, func(file string) bool { return exists(r.plan.Dir, file) }
	var starts []string
	// ownNames is set where the project has its own pattern for the names of test files.
	ownNames := commandNames(said, `(-p|--pattern|pattern)`)
	for _, file := range r.plan.BaseFiles {
		odd := strings.HasSuffix(file, "_test.py") || strings.HasSuffix(file, "_tests.py")
		if (odd || testModule.MatchString(file)) && r.rootOf(file) == root {
			starts, ownNames = append(starts, startOf(file, root, inBase)), ownNames || odd
		}
	}
	starts = slices.Compact(slices.Sorted(slices.Values(starts)))
	found := map[string]string{}
	for _, unit := range units {
		start := startOf(unit, root, inHead)
		if len(starts) == 0 || base[unit] && start == startOf(unit, root, inBase) {
			continue
		}
		above := slices.DeleteFunc(slices.Clone(starts), func(folder string) bool { return !within(folder, unit) })
		switch {
		case slices.ContainsFunc(above, func(folder string) bool { return within(start, folder) }):
			if name := path.Base(unit); !ownNames && !strings.HasPrefix(name, "test") && name != "__init__.py" {
				found[unit] = "unittest only searches files named test*.py; rename " + unit
			}
		case commandNames(said, strings.ReplaceAll(regexp.QuoteMeta(strings.TrimPrefix(start, root+"/")), "/", "[./]")):
		case len(above) > 0:
			found[unit] = fmt.Sprintf("unittest does not search %s, which is no package; add %[1]s/__init__.py", start)
		case len(starts) == 1 && slices.ContainsFunc(units, func(other string) bool { return startOf(other, root, inHead) == starts[0] }):
			found[unit] = fmt.Sprintf("unittest finds the other tests by searching %s; move %s there", starts[0], unit)
		}
	}
	return found
}

// commandNames reports whether a command that runs tests has an argument which starts with a match of a pattern.
func commandNames(said, pattern string) bool {
	return regexp.MustCompile(upToArgument + pattern + `\b`).MatchString(said)
}
