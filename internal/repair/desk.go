package repair

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/agents"
	"github.com/org/verify-action/internal/git"
	"github.com/org/verify-action/internal/worker"
)

// maxDiff bounds the diff in a bundle.
const maxDiff = 96 << 10

// desk is a tree laid out for one agent.
type desk struct {
	agents.Desk
	// root is the folder, and tree what was laid out in it.
	root, tree string
}

// lay gives an agent a scratch copy of its own. A resumed run uses new folders,
// because an agent of the killed one may still be writing to the old.
func (r *run) lay(ctx context.Context, name, tree string) (*desk, error) {
	if r.Resumes > 0 {
		name = fmt.Sprintf("%s-%d", name, r.Resumes)
	}
	root, err := r.change.Lay(ctx, name, tree)
	if err != nil {
		return nil, err
	}
	d := &desk{root: root, tree: tree}
	d.Dir, d.Meter = filepath.Join(root, filepath.FromSlash(r.change.Checkout.Prefix)), r.meter
	d.Launch = func(ctx context.Context, argv, env []string, stdin io.Reader, stdout, stderr io.Writer) error {
		return r.meter.command(ctx, func(ctx context.Context) error {
			return r.change.Engine.Launcher.Run(ctx, worker.Spec{
				Argv: argv, Dir: d.Dir, Env: append(r.change.Policy.Tests.Environment(r.change.Engine.Environ), env...),
				Trees: []string{root}, Readable: []string{r.change.Checkout.Root},
				Stdin: stdin, Stdout: stdout, Stderr: stderr,
			})
		})
	}
	entries, err := r.change.Store.List(ctx, tree)
	for _, e := range entries {
		if file, inside := strings.CutPrefix(e.Path, r.change.Checkout.Prefix); inside && e.Regular() {
			d.Files = append(d.Files, file)
		}
	}
	return d, err
}

// layForJudge is lay for a verifier or a panel member. A change cannot weaken its
// own judge, so the agent's script comes from where the policy did.
func (r *run) layForJudge(ctx context.Context, name string, agent *agents.Agent) (*desk, error) {
	c, tree := r.change, r.State.Tree
	if script := agent.Script(); script != "" && c.OwnPolicy() == "" && c.Judge != "" {
		changes, err := c.Store.Diff(ctx, tree, c.Judge)
		if err != nil {
			return nil, err
		}
		changes = slices.DeleteFunc(changes, func(change git.Change) bool {
			return change.Path != r.path(script) || change.New.Path == "" && !c.Options.Hosted
		})
		if tree, err = c.Store.With(ctx, tree, changes); err != nil {
			return nil, err
		}
	}
	return r.lay(ctx, name, tree)
}

// edits gives what has been changed on a desk.
func (r *run) edits(ctx context.Context, d *desk) ([]git.Change, error) {
	tree, err := r.change.Store.Snapshot(ctx, d.root, d.tree)
	if err != nil {
		return nil, err
	}
	return r.change.Store.Diff(ctx, d.tree, tree)
}

// scripts gives the paths of the agents' own programs, with what each is.
func (r *run) scripts() map[string]string {
	scripts := map[string]string{}
	for _, agent := range append(r.panelists(), r.builder, r.verifier) {
		if agent != nil && agent.Script() != "" {
			scripts[agent.Script()] = fmt.Sprintf("the %s's program", agent.Role)
		}
	}
	return scripts
}

// subject describes the current tree to an agent.
func (r *run) subject(ctx context.Context) (agents.Subject, error) {
	report := r.State.Report
	s := agents.Subject{Task: r.options.Task, Tree: report.Tree, Criteria: report.Criteria}
	for _, source := range r.options.Criteria.Sources {
		s.Requirements = append(s.Requirements, agents.Requirement{Source: source.Name, Text: source.Text})
	}
	for _, f := range report.Findings {
		if report.Counts(f) {
			f.Fix = nil
			s.Findings = append(s.Findings, f)
		}
	}
	var err error
	s.Diff, err = r.diff(ctx)
	return s, err
}

// diff gives the change as it now is, less the agents' programs: neither agent
// is to learn from it how the other works.
func (r *run) diff(ctx context.Context) (string, error) {
	c := r.change
	if c.BaseTree == "" {
		return "", nil
	}
	changes, err := c.Store.Diff(ctx, c.BaseTree, r.State.Tree)
	if err != nil {
		return "", err
	}
	scripts := r.scripts()
	tree, err := c.Store.With(ctx, c.BaseTree, slices.DeleteFunc(changes, func(change git.Change) bool {
		return scripts[c.Relative(change.Path)] != ""
	}))
	if err != nil {
		return "", err
	}
	diff, err := c.Store.Patch(ctx, c.BaseTree, tree)
	if len(diff) > maxDiff {
		diff = strings.ToValidUTF8(diff[:maxDiff], "") + "\n(the diff is cut here; read the files)\n"
	}
	return diff, err
}

// cited gives the report's evidence with these ids.
func cited(report *evidence.Report, ids []string) []evidence.Evidence {
	return slices.DeleteFunc(slices.Clone(report.Evidence), func(e evidence.Evidence) bool { return !slices.Contains(ids, e.ID) })
}
