package engine

import (
	"context"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/lab"
)

// Try runs one test of a tree, or the tests of one file, and records whether they
// execute the change's code. failure, if set, says why the lab could not work.
func (c *Change) Try(ctx context.Context, tree, test string) (tried lab.Tried, failure string, err error) {
	k, err := c.begin(ctx, tree)
	if err != nil {
		return lab.Tried{}, "", err
	}
	k.job.Try, k.job.Base = test, nil
	if err := k.observe(ctx, func(string) {}); err != nil {
		return lab.Tried{}, "", err
	}
	return k.seen.Tried, k.seen.Failure, nil
}

// Compare analyses a tree with the change's own tree as its base, and runs no
// test. It tells what an edit does to guards that the real base never had.
func (c *Change) Compare(ctx context.Context, tree string) (*evidence.Report, error) {
	edit := *c
	edit.Base, edit.BaseTree = c.Tree, c.Tree
	k, err := edit.begin(ctx, tree)
	if err != nil {
		return nil, err
	}
	k.job.Static = true
	if err := k.observe(ctx, func(string) {}); err != nil {
		return nil, err
	}
	return k.compose(ctx)
}

// OwnPolicy gives the path from the Root of a policy that was read from a folder,
// or "" if it came from the Judge or there is none.
func (c *Change) OwnPolicy() string { return c.ownPolicy }
