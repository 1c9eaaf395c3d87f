package engine

import (
	"context"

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

// OwnPolicy gives the path from the Root of a policy that was read from a folder,
// or "" if it came from the Judge or there is none.
func (c *Change) OwnPolicy() string { return c.ownPolicy }
