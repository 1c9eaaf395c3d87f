package engine

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/policy"
)

func (c *Change) commit(ctx context.Context, rev string) (string, error) {
	if id := c.Checkout.Commit(ctx, rev); id != "" {
		return id, nil
	}
	return "", Usagef("unknown revision %q; check its spelling, or fetch it with git fetch", rev)
}

// findBase sets the base and the judge. Under All, having none is no error.
func (c *Change) findBase(ctx context.Context) error {
	defaults := c.Checkout.DefaultBranches(ctx)
	if tip := c.Options.DefaultBranch; tip != "" {
		defaults = []string{c.Checkout.Commit(ctx, tip)}
	}
	base, tip, err := c.mergeBase(ctx, defaults)
	if err != nil {
		if (c.Options.All || c.Options.BaseOptional) && c.Options.Base == "" {
			return nil
		}
		return err
	}
	c.Base, c.Judge = base, base
	if c.Options.Hosted {
		// A branch that was cut before the policy was tightened must not escape it.
		c.Judge = tip
	}
	var forks []string
	for _, branch := range defaults {
		forks = append(forks, c.Checkout.MergeBase(ctx, c.Judge, branch))
	}
	if len(forks) > 0 && forks[0] != "" && !slices.Contains(forks, c.Judge) {
		c.Judge = forks[0]
	}
	c.BaseTree, err = c.Store.Tree(ctx, base)
	return err
}

// mergeBase gives the base, and the tip of the revision that it was found from.
func (c *Change) mergeBase(ctx context.Context, defaults []string) (base, tip string, err error) {
	rev := c.Options.Base
	switch {
	case !c.Checkout.Versioned():
		return "", "", Usagef("%s is not in a git repository, so there is no change to check; use --all, without --base, to check every guard (%s)",
			c.Options.Dir, c.Checkout.Refusal)
	case c.Head == "":
		return "", "", Usagef("the repository has no commit to compare with; make one, or use --all to check every guard")
	case rev == "" && len(defaults) == 0:
		return "", "", Usagef("cannot tell which branch is the default; name the base with --base, or use --all")
	case rev == "":
		rev = defaults[0]
	}
	if tip, err = c.commit(ctx, rev); err != nil {
		return "", "", err
	}
	if base = c.Checkout.MergeBase(ctx, tip, c.Head); base != "" {
		return base, tip, nil
	}
	return "", "", Usagef("%s and the head have no common history; in a shallow clone, run git fetch --unshallow", rev)
}

// loadPolicy takes the policy from the option, the base or the folder, in that order.
func (c *Change) loadPolicy(ctx context.Context) (err error) {
	if file := c.Options.PolicyFile; file != "" {
		if err = c.readPolicy(file, file); errors.Is(err, fs.ErrNotExist) {
			return Usagef("the policy %s does not exist; check the path given to --policy", file)
		}
		return err
	}
	if c.Judge != "" && (c.Options.Hosted || !c.Options.All) {
		if c.Policy, err = c.policyAt(ctx, c.Judge); err != nil || c.Policy.File != "" || c.Options.Hosted {
			return err
		}
	}
	// In a stack that brings the first policy, the base's judges what is built on it.
	if c.Judge != c.Base && !c.Options.All {
		if c.Policy, err = c.policyAt(ctx, c.Base); err != nil || c.Policy.File != "" {
			c.Judge = c.Base
			return err
		}
	}
	for _, file := range policy.Paths() {
		if err := c.readPolicy(filepath.Join(c.Checkout.Dir(), file), file); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	c.Policy = policy.Default()
	return nil
}

// policyAt gives the policy of a commit or a tree, or the default if it has none.
func (c *Change) policyAt(ctx context.Context, tree string) (*policy.Policy, error) {
	for _, file := range c.policyPaths() {
		data, err := c.Store.ReadFile(ctx, tree, file)
		if err == nil {
			return policy.Parse(c.Relative(file), data)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, UsageError{err}
		}
	}
	return policy.Default(), nil
}

// policyPaths lists where in a tree the policy may be: in the folder, else at the root.
func (c *Change) policyPaths() []string {
	var paths []string
	for _, prefix := range slices.Compact([]string{c.Checkout.Prefix, ""}) {
		for _, file := range policy.Paths() {
			paths = append(paths, prefix+file)
		}
	}
	return paths
}

func (c *Change) readPolicy(path, name string) error {
	f, err := os.Open(path)
	if err != nil {
		return UsageError{err}
	}
	defer func() { _ = f.Close() }()
	data, err := io.ReadAll(io.LimitReader(f, policy.MaxSize+1))
	if err != nil {
		return UsageError{err}
	}
	if abs, err := filepath.Abs(path); err == nil {
		abs, _ = filepath.EvalSymlinks(abs)
		if rel, err := filepath.Rel(c.Checkout.Root, abs); err == nil {
			c.ownPolicy = filepath.ToSlash(rel)
		}
	}
	c.Policy, err = policy.Parse(name, data)
	return err
}

// Relative turns a path in a tree into a path as reports give it: from the checked folder.
func (c *Change) Relative(file string) string {
	prefix := c.Checkout.Prefix
	if rel, ok := strings.CutPrefix(file, prefix); ok {
		return rel
	}
	return strings.Repeat("../", strings.Count(prefix, "/")) + file
}
