package javascript

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/mutation/internal/script"
)

// runner is the script.Runner: it finds the command for each test file and has a host run it.
type runner struct {
	plan mutation.Plan
	// tree is the instrumented counterpart of plan.Dir, and altered its rewritten files.
	tree    string
	altered []string
	// declared holds the ids of the tests that the source declares, by unit.
	declared map[string][]string
	hosts    pool

	mu       sync.Mutex
	project  *project
	commands map[string][]*command

	building sync.Mutex
	// built holds the steps that have run, each with the type errors that failed it.
	built map[step]string
}

func newRunner(plan mutation.Plan, tree string, altered []string) *runner {
	r := &runner{
		plan: plan, tree: tree, altered: altered, declared: map[string][]string{},
		project: newProject(plan.Dir, plan.Env), commands: map[string][]*command{}, built: map[step]string{},
	}
	if plan.Map != nil {
		for _, test := range plan.Map.Tests {
			r.declared[test.Unit] = append(r.declared[test.Unit], test.ID)
		}
	}
	return r
}

func (r *runner) Close() error {
	r.hosts.close()
	return nil
}

func (r *runner) commandsFor(unit string) (commands []*command, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.commands[unit] == nil {
		r.commands[unit], err = r.project.commandsFor(unit)
	}
	return r.commands[unit], err
}

// uncollected is the event by which a host says that its configuration leaves a file out.
const uncollected = `{"e":"uncollected"}`

// Run tries the unit's commands until one collects it.
func (r *runner) Run(ctx context.Context, job script.Job) (string, error) {
	commands, err := r.commandsFor(job.Unit)
	if err != nil {
		return "", giveUp(job.Log, err)
	}
	for i, c := range commands {
		output, err := r.runWith(ctx, c, job)
		if err != nil || ctx.Err() != nil {
			return output, err
		}
		log, err := os.ReadFile(job.Log)
		if bytes.Contains(log, []byte(uncollected)) || c.runner == mocha && strings.HasPrefix(output, "Error: No test files found") {
			continue
		}
		r.mu.Lock()
		r.commands[job.Unit] = commands[i:]
		missing := r.project.notInstalled(c, job.Unit)
		r.mu.Unlock()
		if missing != nil && !bytes.Contains(log, []byte(`"e":"end"`)) && notFound.MatchString(output+string(log)) {
			err = giveUp(job.Log, missing)
		}
		return output, err
	}
	return "", giveUp(job.Log, fmt.Errorf("%s does not collect %s; add it to a test script in package.json, or to the runner's configuration", commands[0].runner, job.Unit))
}

var notFound = regexp.MustCompile(`Cannot find (module|package)|MODULE_NOT_FOUND|Failed to (load|resolve)|not found`)

// giveUp writes the log of a job that could not run.
func giveUp(log string, why error) error {
	event, err := json.Marshal(map[string]string{"e": "error", "output": why.Error()})
	return errors.Join(err, os.WriteFile(log, append(event, '\n'), 0o600))
}

func (r *runner) runWith(ctx context.Context, c *command, job script.Job) (string, error) {
	key := hostKey{r.tree, c}
	if job.Plain {
		key.root = r.plan.Dir
	}
	if typeErrors := r.build(ctx, key, job.Unit); typeErrors != "" && job.Plain {
		return "", giveUp(job.Log, errors.New(typeErrors))
	}
	root := filepath.ToSlash(key.root)
	spec := hostJob{
		Root: root, Unit: job.Unit, File: path.Join(root, c.compiled(key.root, job.Unit)), Log: job.Log,
		Work: filepath.ToSlash(r.plan.Work), Done: job.Done, Skip: r.plan.Skip,
		Site: job.Mutant.Site, Kind: string(job.Mutant.Kind), Forgery: job.Forgery.String(),
	}
	if job.Mutant.Site == "" {
		spec.Sabotage = job.Mutant.ID
	}
	for _, test := range job.Tests {
		spec.Only = append(spec.Only, selector(test))
	}
	for unit := range r.declared {
		if c.runner == mocha && unit != job.Unit {
			spec.Others = append(spec.Others, path.Join(root, c.compiled(key.root, unit)))
		}
	}
	output, err := r.hosts.run(ctx, key, spec, func() (*host, error) { return r.newHost(key, job.Unit) })
	return strings.ReplaceAll(output, root+"/", ""), err
}

// withPrograms puts the programs of installed packages on the PATH, as npm does.
func withPrograms(env []string, dir string) []string {
	var folders []string
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		folders = append(folders, filepath.Join(dir, "node_modules", ".bin"))
	}
	return append(slices.Clone(env), "PATH="+strings.Join(append(folders, proc.Getenv(env, "PATH")), string(filepath.ListSeparator)))
}

// nodeFlags adds tsx, where it is installed, for a TypeScript test that no script runs.
func (r *runner) nodeFlags(c *command, unit string) []string {
	if c.node == nil && c.runner == nodeTest && installed(filepath.Join(r.plan.Dir, path.Dir(unit)), "tsx") != "" {
		return []string{"--import=tsx"}
	}
	return c.node
}

// exposeModules lets fresh.cjs drop the project's ES modules between jobs.
const exposeModules = "--expose-internals"

func (r *runner) newHost(key hostKey, unit string) (*host, error) {
	c, dir := key.command, filepath.Join(key.root, key.command.pkg.dir)
	own := func(name string) string { return filepath.Join(r.plan.Work, "runtime", name) }
	home := installed(filepath.Join(key.root, path.Dir(unit)), c.runner)
	if home == "" {
		home = filepath.Join(dir, "node_modules", c.runner)
	}
	words := slices.Concat(c.prefix, []string{"node"}, r.nodeFlags(c, unit), map[string][]string{
		vitest:   slices.Concat([]string{own("vitest.cjs"), filepath.Join(home, "package.json")}, c.args),
		jest:     slices.Concat([]string{own("jest.cjs"), filepath.Join(home, "package.json")}, c.args),
		mocha:    slices.Concat([]string{exposeModules, filepath.Join(home, "bin", "mocha")}, c.args, []string{"--require", own("mocha.cjs"), "--no-parallel", "--no-bail", "--no-watch", "--reporter=dot"}),
		nodeTest: {exposeModules, own("node-test.cjs")},
	}[c.runner])
	jobFile, err := os.CreateTemp(filepath.Join(r.plan.Work, "runtime"), "job-*.json")
	if err != nil {
		return nil, err
	}
	env := append(withPrograms(r.plan.Env, dir), c.env...)
	preload, err := json.Marshal(own("preload.cjs"))
	env = append(env, "VERIFY_JS_JOB="+jobFile.Name(), fmt.Sprintf("NODE_OPTIONS=--require %s %s", preload, proc.Getenv(env, "NODE_OPTIONS")))
	// The process outlives the job that starts it; the pool ends it.
	cmd := proc.Command(context.Background(), dir, env, words[0], words[1:]...)
	return &host{key: key, cmd: cmd, jobFile: jobFile.Name(), passed: map[string]bool{}}, errors.Join(err, jobFile.Close())
}
