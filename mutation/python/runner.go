package python

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/mutation/internal/script"
)

// runner is the script.Runner for pytest and unittest. Test ids are pytest's node
// ids, relative to the plan's Dir.
type runner struct {
	plan mutation.Plan
	// home holds the run-time package and its files.
	home string

	mu       sync.Mutex
	projects map[string]*project
}

func (r *runner) Unit(test string) string {
	if unit, _, found := strings.Cut(test, "::"); found && strings.HasSuffix(unit, ".py") {
		return unit
	}
	return ""
}

func (r *runner) Parent(test string) string {
	unit, name, _ := strings.Cut(test, "::")
	if function, _, isCase := strings.Cut(name, "["); isCase {
		return unit + "::" + function
	}
	return ""
}

func (r *runner) Command(unit, test string) string {
	root, prefix := r.rootOf(unit), ""
	if root != "." {
		prefix, test = proc.Quote("cd", root)+" && ", strings.TrimPrefix(test, root+"/")
	}
	r.mu.Lock()
	p := r.projects[root]
	r.mu.Unlock()
	if p == nil || p.runsWith() == "pytest" {
		return prefix + proc.Quote("python", "-m", "pytest", test)
	}
	dotted := strings.NewReplacer(".py::", ".", "::", ".", "/", ".").Replace(strings.TrimSuffix(test, ".py"))
	if p.runsWith() == "django" {
		return prefix + proc.Quote("python", "manage.py", "test", dotted)
	}
	return prefix + proc.Quote("python", "-m", "unittest", dotted)
}

// Run does a job in a fork of the project's host where that is the same as a
// fresh process, and in a fresh process otherwise.
func (r *runner) Run(ctx context.Context, job script.Job) (string, error) {
	p, err := r.projectOf(ctx, job.Unit)
	if err != nil {
		return "", err
	}
	if !exists(r.plan.Dir, job.Unit) {
		return job.Unit + " does not exist", nil
	}
	folder, err := os.MkdirTemp(r.home, "job-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	req := request{Unit: job.Unit, Tests: job.Tests, Done: job.Done, Mutant: job.Mutant.ID, Forgery: job.Forgery.String(), Plain: job.Plain, Log: job.Log, Folder: folder}
	if !job.Plain && slices.Contains(p.units, job.Unit) {
		p.start.Do(func() { p.host = r.startHost(ctx, p) })
		if p.host.takes(ctx, job.Mutant) && p.host.run(ctx, req) {
			var tail proc.Tail
			output, _ := os.ReadFile(filepath.Join(folder, "output")) // a job that was cancelled early has none
			_, _ = tail.Write(output)
			return tail.String(), nil
		}
	}
	return r.runFresh(ctx, p, req)
}

func (r *runner) runFresh(ctx context.Context, p *project, req request) (string, error) {
	cmd, err := r.command(ctx, p, req.Folder, []string{req.Unit}, &req)
	if err != nil {
		return "", err
	}
	var output proc.Tail
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := proc.Run(cmd); err != nil && ctx.Err() == nil && !errors.As(err, new(*exec.ExitError)) {
		return "", fmt.Errorf("starting %s: %w; repair the project's Python environment", p.python, err)
	}
	return advised(output.String()), nil
}

// advised puts the next step first where pytest could not even load its conftest.py.
func advised(output string) string {
	if _, rest, missing := strings.Cut(output, "ModuleNotFoundError: "); missing {
		cause, _, _ := strings.Cut(rest, "\n")
		return cause + "; install the project's dependencies (pip install -r requirements.txt, pip install -e . or uv sync)\n" + output
	}
	return output
}

// command prepares the run-time package to collect units, then to run a job or with none to serve.
func (r *runner) command(ctx context.Context, p *project, folder string, units []string, job *request) (*exec.Cmd, error) {
	o := order{Job: job, Marker: p.marker, Discovery: p.discovery}
	for _, unit := range units {
		if exists(r.plan.Dir, unit) {
			o.Files = append(o.Files, filepath.FromSlash(strings.TrimPrefix(unit, p.root+"/")))
		}
	}
	text, err := json.Marshal(o)
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(folder, "order-*.json")
	if err != nil {
		return nil, err
	}
	_, err = file.Write(text)
	cmd := proc.Command(ctx, filepath.Join(r.plan.Dir, p.root), p.env, p.python, "-m", "verify_runtime", file.Name())
	return cmd, errors.Join(err, file.Close())
}

func (r *runner) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, p := range r.projects {
		if p.start.Do(func() {}); p.host != nil {
			p.host.stop()
		}
	}
	return nil
}
