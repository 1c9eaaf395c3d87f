package engine

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/contracts"
	"github.com/org/verify-action/internal/criteria"
	"github.com/org/verify-action/internal/git"
	"github.com/org/verify-action/internal/lab"
	"github.com/org/verify-action/internal/worker"
	"github.com/org/verify-action/mutation"
)

// Inputs says which tree to check, and against which requirements.
type Inputs struct {
	// Tree is by default the change's own.
	Tree     string
	Criteria criteria.Inputs
	// ContractsOnly leaves guards and tests out.
	ContractsOnly bool
}

// check is the state of one call of Check.
type check struct {
	*Change
	tree string
	// changes holds all that differs from the base, also outside the checked folder.
	changes []git.Change
	job     *lab.Job
	seen    *lab.Observations
	report  *evidence.Report
	// lock is the contract lock that judges the change, or lockErr why there is none.
	lock    *contracts.Lock
	lockErr error
}

// Check judges a tree against the change's base. A failure of the lab is a report
// that ends verifier-error; an error is bad usage, a cancelled context, or a
// failure of git or the disk.
func (c *Change) Check(ctx context.Context, inputs Inputs) (*evidence.Report, error) {
	k, err := c.begin(ctx, cmp.Or(inputs.Tree, c.Tree))
	if err != nil {
		return nil, err
	}
	k.job.Criteria = inputs.Criteria
	k.job.Criteria.Drafts = k.drafts(ctx)
	// Asked for contracts alone, the question is whether they hold, not who is to blame.
	k.job.Contracts.Only, k.job.All = inputs.ContractsOnly, k.job.All || inputs.ContractsOnly
	k.planContracts(ctx)
	if k.idle() {
		k.seen = &lab.Observations{}
	} else if err := k.observeOnce(ctx); err != nil {
		return nil, err
	}
	return k.compose(ctx)
}

// begin works out the job, short of its folders.
func (c *Change) begin(ctx context.Context, tree string) (*check, error) {
	job := &lab.Job{
		Policy: c.Policy, All: c.Options.All, Sites: c.Options.Sites,
		Origin: c.Checkout.Dir(), Unchanged: tree == c.BaseTree, PolicyElsewhere: c.policyElsewhere(ctx),
	}
	k := &check{Change: c, tree: tree, job: job}
	var err error
	if job.Head, err = c.list(ctx, tree); err != nil || c.Base == "" || job.Unchanged {
		return k, err
	}
	job.Base = &lab.Tree{}
	if *job.Base, err = c.list(ctx, c.BaseTree); err != nil {
		return nil, err
	}
	if k.changes, err = c.Store.Diff(ctx, c.BaseTree, tree); err != nil {
		return nil, err
	}
	for _, change := range k.changes {
		job.Changed = append(job.Changed, c.Relative(change.Path))
	}
	hunks, err := c.Store.Hunks(ctx, c.BaseTree, tree)
	job.Hunks = map[string][]mutation.Lines{}
	for file, ranges := range hunks {
		if rel, inside := strings.CutPrefix(file, c.Checkout.Prefix); inside {
			for _, r := range ranges {
				job.Hunks[rel] = append(job.Hunks[rel], mutation.Lines(r))
			}
		}
	}
	return k, err
}

// policyElsewhere reports whether the policy in use is another than the base's own.
func (c *Change) policyElsewhere(ctx context.Context) bool {
	if c.Judge == c.Base || c.ownPolicy != "" || c.Policy.File == "" {
		return false
	}
	file := path.Clean(c.Checkout.Prefix + c.Policy.File)
	used, _ := c.Store.ReadFile(ctx, c.Judge, file)
	own, err := c.Store.ReadFile(ctx, c.Base, file)
	return err != nil || !bytes.Equal(used, own)
}

// Files lists the regular files of a tree that lie in the checked folder.
func (c *Change) Files(ctx context.Context, tree string) ([]string, error) {
	listed, err := c.list(ctx, tree)
	return listed.Files, err
}

// list gives those and its links.
func (c *Change) list(ctx context.Context, tree string) (listed lab.Tree, err error) {
	entries, err := c.Store.List(ctx, tree)
	for _, e := range entries {
		if rel, inside := strings.CutPrefix(e.Path, c.Checkout.Prefix); inside && e.Regular() {
			listed.Files = append(listed.Files, rel)
		} else if inside && !e.Submodule() {
			listed.Links = append(listed.Links, rel)
		}
	}
	return listed, err
}

// idle reports whether the lab could find nothing: only prose has changed, and
// nothing is asked of the change.
func (k *check) idle() bool {
	job := k.job
	return !job.All && !job.HasCriteria() && len(k.Policy.Guards) == 0 && len(k.Policy.Contracts) == 0 &&
		!slices.ContainsFunc(job.Changed, func(file string) bool { return !lab.Prose(file) })
}

// observe lays the trees out and has the lab work on them. prepare is called with
// the head's root, once it is laid out.
func (k *check) observe(ctx context.Context, prepare func(root string)) error {
	k.Engine.Progress("copying the tree")
	spec := worker.Spec{Readable: []string{k.Checkout.Root}}
	lay := func(name, tree string, into *lab.Tree) error {
		root, err := k.Lay(ctx, name, tree)
		into.Dir = filepath.Join(root, filepath.FromSlash(k.Checkout.Prefix))
		spec.Trees = append(spec.Trees, root)
		return err
	}
	err := lay("head", k.tree, &k.job.Head)
	if err == nil && k.job.Base != nil {
		err = lay("base", k.BaseTree, k.job.Base)
	}
	if err == nil {
		k.job.Work, err = k.Folder("work")
	}
	if err != nil {
		return err
	}
	prepare(spec.Trees[0])
	spec.Dir, spec.Writable = spec.Trees[0], []string{k.job.Work}
	return k.callLab(ctx, spec)
}

func (k *check) callLab(ctx context.Context, spec worker.Spec) error {
	spec.Env = k.Policy.Tests.Environment(k.Engine.Environ)
	seen, err := worker.Call[lab.Observations](ctx, k.Engine.Launcher, spec, k.job, k.Engine.Progress)
	if err != nil {
		seen = &lab.Observations{Failure: err.Error(), Unsteady: true}
	}
	k.seen = seen
	return ctx.Err()
}
