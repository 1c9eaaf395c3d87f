package javascript

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// manifest is a package.json.
type manifest struct {
	// dir is its folder, relative to the tree.
	dir string

	Main            string
	Exports         json.RawMessage
	Scripts         map[string]string
	Dependencies    map[string]string
	DevDependencies map[string]string
}

// project reads how the tree in dir runs its tests. It is not safe for concurrent use.
type project struct {
	dir       string
	env       []string
	manifests map[string]*manifest
	scripted  map[*manifest][]*command
	defaults  map[string]*command
}

func newProject(dir string, env []string) *project {
	return &project{dir, env, map[string]*manifest{}, map[*manifest][]*command{}, map[string]*command{}}
}

// packages gives the packages that hold a file, nearest first. The tree itself is always one.
func (p *project) packages(file string) []*manifest {
	var found []*manifest
	for dir := file; dir != "." && dir != "/"; {
		dir = path.Dir(dir)
		m, known := p.manifests[dir]
		if !known {
			if data, err := os.ReadFile(filepath.Join(p.dir, dir, "package.json")); err == nil || dir == "." {
				m = &manifest{dir: dir}
				// A field of another type is left empty, and the runner reports a broken file.
				_ = json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), m)
				p.scripted[m] = m.commands(p.env)
			}
			p.manifests[dir] = m
		}
		if m != nil {
			found = append(found, m)
		}
	}
	return found
}

var (
	runnerImport = regexp.MustCompile(`(?:from|require\(|import\(?)\s*['"](node:test|vitest|@jest/globals|mocha|ava|tap|tape|uvu|bun:test|@playwright/test)['"]`)
	// Node's mocks work under any runner.
	borrowedMock = regexp.MustCompile(`\{\s*mock\s*\}\s*(?:from|=\s*require\()\s*['"]node:test['"]`)
	loaderFlag   = regexp.MustCompile(`tsx|ts-node|swc|esbuild|babel|strip-types|transform-types|jiti|tsimp`)
)

// commandsFor lists the commands that may run a test file, the likeliest first.
func (p *project) commandsFor(unit string) ([]*command, error) {
	source, err := os.ReadFile(filepath.Join(p.dir, unit))
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read", unit)
	}
	imported := ""
	if m := runnerImport.FindSubmatch(borrowedMock.ReplaceAll(source, nil)); m != nil {
		imported = strings.Replace(string(m[1]), "@jest/globals", jest, 1)
	}
	if !slices.Contains([]string{"", vitest, jest, mocha, nodeTest}, imported) {
		return nil, fmt.Errorf("%s uses %s; Verify runs Vitest, Jest, Mocha and node:test", unit, imported)
	}
	packages := p.packages(unit)
	var named, others []*command
	for _, m := range packages {
		for _, c := range p.scripted[m] {
			switch {
			case imported != "" && c.runner != imported:
			case c.covers(unit):
				named = append(named, c)
			default:
				others = append(others, c)
			}
		}
	}
	// Node would run any file that it is given, though none of the project's scripts does.
	if len(named) == 0 && len(others) > 0 && !slices.ContainsFunc(others, func(c *command) bool { return !p.leavesOut(c, unit) }) {
		return nil, fmt.Errorf("no test script in package.json runs %s; add it to one", unit)
	}
	if found := append(named, others...); len(found) > 0 {
		return found, nil
	}
	return []*command{p.defaultCommand(packages, imported)}, nil
}

var (
	// plainNodeTest matches a script that starts Node's runner, with nothing for a shell to work out.
	plainNodeTest = regexp.MustCompile(`^(\w+=\S+ )*node [\w\s./*=,{}"'-]*$`)
	// gathering matches code that may find other files to load.
	gathering = regexp.MustCompile(`readdir|glob|import\(`)
)

// leavesOut tells whether a command that does not name a test file is sure not to run it, also by way of a file that it does name.
func (p *project) leavesOut(c *command, unit string) bool {
	stem := strings.TrimSuffix(path.Base(unit), path.Ext(unit))
	return c.runner == nodeTest && len(c.before) == 0 && plainNodeTest.MatchString(c.pkg.Scripts["test"]) && strings.Contains(c.pkg.Scripts["test"], "--test") &&
		!slices.ContainsFunc(c.args, func(arg string) bool {
			source, _ := os.ReadFile(filepath.Join(p.dir, c.pkg.dir, arg)) // a pattern or a folder loads nothing by itself
			return strings.Contains(string(source), stem) || gathering.Match(source)
		})
}

// covers tells whether the command names no file or folder, or one that holds the unit.
func (c *command) covers(unit string) bool {
	covers := true
	for i, arg := range c.args {
		if strings.HasPrefix(arg, "-") || i > 0 && takesValue(c.args[i-1]) && c.runner != nodeTest {
			continue
		}
		pattern := path.Join(c.pkg.dir, arg)
		if ok, _ := doublestar.Match(pattern, unit); ok || strings.HasPrefix(unit, pattern) {
			return true
		}
		covers = false
	}
	return covers
}

// switches matches the runners' common flags that take no value.
var switches = regexp.MustCompile(`^--(recursive|exit|bail|parallel|forbid-only|check-leaks|full-trace|colors?|run|runInBand|ci|silent|verbose|coverage|forceExit|no-.*)$`)

func takesValue(arg string) bool {
	return strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") && !switches.MatchString(arg)
}

// defaultCommand stands in where no script starts a runner directly.
func (p *project) defaultCommand(packages []*manifest, runner string) *command {
	for _, m := range packages {
		for _, name := range []string{vitest, jest, mocha} {
			if runner == "" && m.DevDependencies[name]+m.Dependencies[name] != "" {
				runner = name
			}
		}
	}
	runner = cmp.Or(runner, nodeTest)
	key := packages[0].dir + " " + runner
	if p.defaults[key] == nil {
		p.defaults[key] = &command{pkg: packages[0], runner: runner}
		if runner == mocha {
			p.defaults[key].args = []string{"--ignore=**/node_modules/**", "**/*.{test,spec}.*[jt]s", "test/**/*.*[jt]s"}
		}
	}
	return p.defaults[key]
}

// installed gives the folder of a package as seen from dir, or "".
func installed(dir, name string) string {
	for ; ; dir = filepath.Dir(dir) {
		if found, err := filepath.EvalSymlinks(filepath.Join(dir, "node_modules", name)); err == nil {
			return found
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// notInstalled names a package that a unit may need and that is missing, with the
// command that installs it. It gives nil when all are there.
func (p *project) notInstalled(c *command, unit string) error {
	var names []string
	if c.runner != nodeTest {
		names = append(names, c.runner)
	}
	m := p.packages(unit)[0]
	for _, name := range slices.Concat(names, slices.Sorted(maps.Keys(m.Dependencies)), slices.Sorted(maps.Keys(m.DevDependencies))) {
		if installed(filepath.Join(p.dir, m.dir), name) == "" {
			return fmt.Errorf("%s is not installed; run `%s` first, or add that to tests.setup in the policy", name, p.installCommand(unit))
		}
	}
	return nil
}

func (p *project) installCommand(unit string) string {
	locks := [][2]string{{"pnpm-lock.yaml", "pnpm install"}, {"yarn.lock", "yarn install"}, {"bun.lock", "bun install"}, {"package-lock.json", "npm ci"}}
	packages := p.packages(unit)
	for _, m := range packages {
		for _, lock := range locks {
			if _, err := os.Stat(filepath.Join(p.dir, m.dir, lock[0])); err == nil {
				return inFolder(m.dir, lock[1])
			}
		}
	}
	return inFolder(packages[0].dir, "npm install")
}

// compiled gives the file that a build has made of a TypeScript test below root, for
// a command that cannot load TypeScript itself. Otherwise it gives the unit.
func (c *command) compiled(root, unit string) string {
	ext := path.Ext(unit)
	if len(c.before) == 0 || c.runner == vitest || !isTypeScript(unit) || loaderFlag.MatchString(fmt.Sprint(c.node, c.args, c.env)) ||
		c.runner != nodeTest && c.covers(unit) {
		return unit
	}
	want := strings.TrimSuffix(unit, ext) + strings.TrimSuffix(strings.Replace(ext, "ts", "js", 1), "x")
	best, longest := unit, 0
	_ = fs.WalkDir(os.DirFS(root), c.pkg.dir, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && entry.Name() == "node_modules" {
			return fs.SkipDir
		}
		for tail := want; path.Base(file) == path.Base(want) && len(tail) > longest; _, tail, _ = strings.Cut(tail, "/") {
			if strings.HasSuffix("/"+file, "/"+tail) {
				best, longest = file, len(tail)
			}
		}
		return nil
	})
	return best
}
