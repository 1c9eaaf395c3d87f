package deps

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/org/verify-action/internal/sandbox"
	"github.com/org/verify-action/internal/sandbox/sandboxtest"
)

type fixture struct {
	*registry
	step    *Step
	project Project
	root    string
}

func newFixture(t *testing.T, files map[string]string) *fixture {
	t.Parallel()
	box := sandboxtest.New(t, sandboxtest.Limits(), sandbox.FindToolchains(t.Context(), os.Environ())...)
	f := &fixture{registry: newRegistry(t), root: t.TempDir()}
	host := strings.TrimPrefix(f.url, "http://")
	must(t, Manifests{
		"netrc": []byte("machine 127.0.0.1 login reader password " + password + "\n"),
		"npmrc": []byte("//" + host + "/npm/:_authToken=" + password + "\n"),
	}.stage(f.root+"/secrets"))
	registries, err := ReadRegistries([]string{
		"GOPROXY=" + f.url + "/go", "GOSUMDB=off", "PIP_INDEX_URL=" + f.url + "/simple", "NPM_CONFIG_REGISTRY=" + f.url + "/npm/",
	}, f.root+"/secrets/netrc", f.root+"/secrets/npmrc")
	must(t, err)
	f.step = &Step{Sandbox: box, Env: box.Environment(os.Environ()), Registries: registries, StdCache: sandboxtest.StdCache(t)}
	tree := Manifests{}
	for name, text := range files {
		tree[name] = []byte(strings.ReplaceAll(text, "$URL", f.url))
	}
	f.project = Project{Dir: f.root + "/checkout", Shared: f.root + "/shared", Own: f.root + "/own", Head: tree.only(IsManifest)}
	must(t, tree.stage(f.project.Dir))
	return f
}

// fetch runs the step, and fails the test if any package's code ran.
func (f *fixture) fetch(t *testing.T) Result {
	t.Helper()
	result, err := f.step.Fetch(t.Context(), f.project)
	must(t, err)
	must(t, filepath.WalkDir(f.root, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Base(path) == "ran" {
			t.Errorf("the step ran code, which left %s", path)
		}
		return err
	}))
	return result
}

// run runs a line of shell as a check would.
func (f *fixture) run(t *testing.T, result Result, script string) string {
	t.Helper()
	out, err := f.step.offline(t.Context(), sandbox.Job{
		Args: []string{"sh", "-c", script}, Dir: f.project.Dir, Env: result.Env,
		Readable: append(result.Readable, f.project.Dir), Writable: result.Writable,
	})
	must(t, err)
	return strings.TrimSpace(out)
}

func goSum(prefix string, files map[string]string) string {
	all := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		_, _ = fmt.Fprintf(all, "%x  %s\n", sha256.Sum256([]byte(files[name])), prefix+name)
	}
	return "h1:" + base64.StdEncoding.EncodeToString(all.Sum(nil))
}

func TestGoModulesAreFetchedAndSharedCachesCannotBeWritten(t *testing.T) {
	f := newFixture(t, map[string]string{
		"go.mod": "module shop\n\ngo 1.22\n\nrequire example.test/greet v1.0.0\n",
		"go.sum": "example.test/greet v1.0.0 " + goSum("example.test/greet@v1.0.0/", greetModule) +
			"\nexample.test/greet v1.0.0/go.mod " + goSum("", map[string]string{"go.mod": greetModule["go.mod"]}) + "\n",
		"main.go":       "package main\n\nimport \"example.test/greet\"\n\nfunc main() { println(greet.Word) }\n",
		"broken/go.mod": "module broken\n\ngo 1.22\n\nrequire example.test/absent v1.0.0\n",
	})
	result := f.fetch(t)
	if len(result.Gaps) != 1 || result.Gaps[0].File != "broken/go.mod" || !strings.Contains(result.Gaps[0].Why, "nothing for [redacted]") {
		t.Errorf("gaps: %+v", result.Gaps)
	}
	if got := f.run(t, result, "go run -v . 2>&1"); got != "shop\nhello" {
		t.Errorf("only the change's own package should need compiling, got %q", got)
	}
	script := `for d in "$GOMODCACHE" ` + strings.Join(result.Readable, " ") + `; do touch "$d/x" 2>/dev/null && echo "$d"; done
		for f in $(find "$GOCACHE" -type l | head -20); do (: >>"$f") 2>/dev/null && echo "$f"; done; ls -A ~`
	if got := f.run(t, result, script); got != "" {
		t.Errorf("a check can write to or see %s", got)
	}
}

func TestPythonGetsWheelsAndNothingIsBuilt(t *testing.T) {
	f := newFixture(t, map[string]string{
		"pyproject.toml":          "[project]\nname = 'shop'\n[dependency-groups]\ndev = ['greet>=1']\n",
		"setup.py":                "open('ran', 'w')\n",
		"requirements.txt":        "-e .\n--index-url $URL/elsewhere\nother @ $URL/other.whl\n",
		"source/requirements.txt": "built\n",
	})
	result := f.fetch(t)
	if got := f.run(t, result, `.venv/bin/python -c 'import greet; print(greet.WORD)'`); got != "hello" {
		t.Errorf("got %q", got)
	}
	if len(result.Gaps) != 2 || !strings.Contains(result.Gaps[0].Why, "other @") || result.Gaps[1].File != "source/requirements.txt" {
		t.Errorf("gaps: %+v", result.Gaps)
	}
	if want := []string{"/simple/greet/", "/greet-1.0-py3-none-any.whl", "/simple/built/"}; !slices.Equal(slices.Compact(f.requests()), want) {
		t.Errorf("asked for %v", f.requests())
	}
}

func TestNodeGetsPackagesAndNoScriptRuns(t *testing.T) {
	f := newFixture(t, map[string]string{
		"package.json":        `{"scripts":{"prepare":"touch ran"},"dependencies":{"lib":"workspace:*","far":"$URL/far.tgz"}}`,
		".npmrc":              "registry=$URL/elsewhere/\nignore-scripts=false\n",
		"pnpm-workspace.yaml": "packages: [lib]\ncatalog: {greet: ^1.0.0}\n",
		"lib/package.json":    `{"name":"lib","version":"1.0.0","scripts":{"prepare":"touch ran"},"dependencies":{"greet":"catalog:"}}`,
		"lib/index.js":        "exports.word = require('greet').word\n",
	})
	result := f.fetch(t)
	if got := f.run(t, result, `node -p 'require("lib").word'`); got != "hello" {
		t.Errorf("got %q", got)
	}
	if len(result.Gaps) != 1 || !strings.HasSuffix(result.Gaps[0].Why, "leaves out far") {
		t.Errorf("gaps: %+v", result.Gaps)
	}
	f.fetch(t)
	if want := []string{"/npm/greet", "/npm/greet/-/greet-1.0.0.tgz"}; !slices.Equal(f.requests(), want) {
		t.Errorf("two runs asked for %v", f.requests())
	}
}

func TestALockFileCannotChooseTheHost(t *testing.T) {
	other := newRegistry(t)
	f := newFixture(t, map[string]string{
		"package.json": `{"dependencies":{"greet":"1.0.0"}}`,
		"package-lock.json": `{"lockfileVersion":3,"packages":{"":{"dependencies":{"greet":"1.0.0"}},
			"node_modules/greet":{"version":"1.0.0","resolved":"` + other.url + `/npm/greet/-/greet-1.0.0.tgz"}}}`,
	})
	if got := f.run(t, f.fetch(t), `node -p 'require("greet").word'`); got != "hello" || len(other.requests()) > 0 {
		t.Errorf("got %q, and the other host was asked for %v", got, other.requests())
	}
}

func TestPythonNeeds(t *testing.T) {
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"includes, hashes and comments": {map[string]string{
			"requirements-dev.txt":  "-r requirements/base.txt\n-c constraints.txt\npytest  # runner\n-r requirements-dev.txt\n",
			"requirements/base.txt": "a[x]==1.0 ; python_version < '4' \\\n  --hash=sha256:00\r\n./local\n",
			"requirements-docs.txt": "sphinx\n",
			"constraints.txt":       "b<2\nc==1 --pre\n",
		}, "a[x]==1.0 ; python_version < '4',pytest | b<2 | ./local"},
		"extras, groups and a lock": {map[string]string{
			"pyproject.toml": `project = {name = "My_App", dependencies = ["a", "sibling"], optional-dependencies = {test = ["my-app[web]"], web = ["b"], docs = ["c"]}}
dependency-groups = {dev = [{include-group = "lint"}], lint = ["d"]}
tool.uv.sources.sibling = {workspace = true}`,
			"uv.lock": `package = [{name = "a", version = "1"}, {name = "b", version = "1"}, {name = "b", version = "2"}]`,
		}, "a,d,b | a==1 | sibling"},
		"Poetry": {map[string]string{
			"pyproject.toml": `[tool.poetry.dependencies]
python = "^3.9"
a = "^1.2"
b = {version = "^0.3.1", extras = ["x", "y"]}
c = "~2.1"
d = "1.0"
e = {git = "elsewhere"}
f = "*"`,
		}, "a>=1.2,<2,b[x,y]>=0.3.1,<0.4,c>=2.1,<2.2,d==1.0,f |  | e"},
	} {
		m := Manifests{}
		for file, text := range c.files {
			m[file] = []byte(text)
		}
		n, err := readNeeds(m.only(IsManifest), ".")
		if got := strings.Join(n.packages, ",") + " | " + strings.Join(n.pins, ",") + " | " + strings.Join(n.refused, ","); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
