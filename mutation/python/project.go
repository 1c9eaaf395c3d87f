package python

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/org/verify-action/internal/proc"
)

// jobVariable tells the programs that a test starts which job they belong to.
const jobVariable = "VERIFY_PYTHON_JOB"

var (
	projectFiles = strings.Fields("pyproject.toml pytest.ini setup.cfg setup.py tox.ini manage.py Pipfile requirements.txt")
	venvNames    = strings.Fields(".venv venv .env env")
)

// project is a folder whose tests run from one place, with one interpreter.
type project struct {
	// root is relative to the plan's Dir.
	root   string
	python string
	env    []string
	units  []string
	// marker is the file in which the run-time package names the runner that it uses.
	marker    string
	discovery *discovery

	start sync.Once
	host  *host
}

// runsWith gives "pytest", "unittest" or "django".
func (p *project) runsWith() string {
	name, _ := os.ReadFile(p.marker) // before the first run there is none
	return cmp.Or(string(name), "pytest")
}

func exists(parts ...string) bool {
	_, err := os.Stat(filepath.Join(parts...))
	return err == nil
}

// rootOf gives the nearest folder above a test file that describes a project.
func (r *runner) rootOf(unit string) string {
	folder := path.Dir(unit)
	for ; folder != "."; folder = path.Dir(folder) {
		if !strings.HasPrefix(path.Base(folder), "test") && slices.ContainsFunc(projectFiles, func(name string) bool { return exists(r.plan.Dir, folder, name) }) {
			break
		}
	}
	return folder
}

func (r *runner) projectOf(ctx context.Context, unit string) (*project, error) {
	root := r.rootOf(unit)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.projects[root] != nil {
		return r.projects[root], nil
	}
	python, venv, err := r.interpreter(ctx, root)
	if err != nil {
		return nil, err
	}
	r.projects[root] = &project{
		root: root, python: python, env: r.environment(root, venv), discovery: r.discoveryIn(root),
		marker: filepath.Join(r.home, fmt.Sprint("runner-", len(r.projects))),
	}
	return r.projects[root], nil
}

// environment puts the run-time package and the project's source first on the
// module path, and forbids bytecode, which would be written into the user's
// virtual environment.
func (r *runner) environment(root, venv string) []string {
	search := []string{r.home}
	if source := filepath.Join(r.plan.Dir, root, "src"); exists(source) && !exists(source, "__init__.py") {
		search = append(search, source)
	}
	search = append(search, filepath.SplitList(proc.Getenv(r.plan.Env, "PYTHONPATH"))...)
	env := slices.DeleteFunc(slices.Clone(r.plan.Env), func(entry string) bool { return strings.HasPrefix(entry, jobVariable+"=") })
	env = append(env, "PYTHONPATH="+strings.Join(search, string(filepath.ListSeparator)), "PYTHONDONTWRITEBYTECODE=1")
	if venv != "" {
		env = append(env, "VIRTUAL_ENV="+venv, "PATH="+filepath.Dir(pythonIn(venv))+string(filepath.ListSeparator)+proc.Getenv(env, "PATH"))
	}
	return env
}

func pythonIn(venv string) string {
	for _, name := range []string{"bin/python", "bin/python3", "Scripts/python.exe", "python.exe"} {
		if venv != "" && exists(venv, name) {
			return filepath.Join(venv, name)
		}
	}
	return ""
}

// interpreter finds the project's Python: in a virtual environment in or above its
// folder, the active one, that of Poetry or Pipenv, behind pytest, or on the PATH.
func (r *runner) interpreter(ctx context.Context, root string) (python, venv string, err error) {
	for _, venv := range append(r.localEnvironments(root), proc.Getenv(r.plan.Env, "VIRTUAL_ENV")) {
		if python := pythonIn(venv); python != "" {
			return python, venv, nil
		}
		if venv != "" && exists(venv, "pyvenv.cfg") {
			return "", "", fmt.Errorf("the virtual environment %s has no interpreter; create it again with: python3 -m venv %[1]s", venv)
		}
	}
	if venv := r.managedEnvironment(ctx, root); pythonIn(venv) != "" {
		return pythonIn(venv), venv, nil
	}
	for _, name := range []string{behindPytest(r.plan.Env), "python3", "python"} {
		if python, err := proc.LookPath(r.plan.Env, name); err == nil && exists(python) {
			return python, "", nil
		}
	}
	return "", "", fmt.Errorf("the tests in %s need Python, and no python3 is on the PATH; install it, or create the project's .venv", root)
}

func (r *runner) localEnvironments(root string) []string {
	var found []string
	for folder := root; ; folder = path.Dir(folder) {
		for _, tree := range []string{r.plan.Dir, r.plan.Origin} {
			for _, name := range venvNames {
				if venv, err := filepath.EvalSymlinks(filepath.Join(tree, folder, name)); err == nil && tree != "" && exists(venv, "pyvenv.cfg") {
					found = append(found, venv)
				}
			}
		}
		if folder == "." {
			return found
		}
	}
}

// managedEnvironment asks Poetry or Pipenv, which keep environments outside the project.
func (r *runner) managedEnvironment(ctx context.Context, root string) string {
	dir := filepath.Join(r.plan.Origin, root)
	for _, command := range [][]string{{"poetry.lock", "poetry", "env", "info", "--path"}, {"Pipfile", "pipenv", "--venv"}} {
		if exists(dir, command[0]) {
			if out, err := proc.Command(ctx, dir, r.plan.Env, command[1], command[2:]...).Output(); err == nil {
				return strings.TrimSpace(string(out))
			}
		}
	}
	return ""
}

// behindPytest gives the interpreter that the pytest on the PATH names in its first line, or "".
func behindPytest(env []string) string {
	script, err := proc.LookPath(env, "pytest")
	if err != nil {
		return ""
	}
	file, err := os.Open(script)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	lines := bufio.NewScanner(file)
	lines.Scan()
	if python, ok := strings.CutPrefix(lines.Text(), "#!"); ok && strings.Contains(filepath.Base(python), "python") {
		return python
	}
	return ""
}
