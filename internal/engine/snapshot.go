package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/git"
)

// SnapshotFailed is why the services gave no lock.
type SnapshotFailed struct{ error }

// Snapshot runs the probes of the head's own policy and gives the lock that records them.
func (c *Change) Snapshot(ctx context.Context) ([]byte, error) {
	k, err := c.begin(ctx, c.Tree)
	if err != nil {
		return nil, err
	}
	edited, err := k.editedPolicy(ctx)
	if err != nil {
		return nil, err
	}
	if len(edited.Contracts) == 0 {
		return nil, ErrNoContracts
	}
	job := &k.job.Contracts
	job.Only, job.Snapshot, job.Edited, k.job.Base = true, true, edited.Contracts, nil
	if err := k.observe(ctx, func(string) {}); err != nil {
		return nil, err
	}
	if k.seen.Failure != "" {
		return nil, SnapshotFailed{errors.New(k.seen.Failure)}
	}
	return k.seen.Contracts.Lock, nil
}

// ErrNoContracts is the error for a policy with nothing to probe.
var ErrNoContracts = Usagef(`the policy has no "contracts"; see docs/contracts.md for how to add one`)

// Refresh offers a new snapshot as the report's repair, or lists why there is none.
func (c *Change) Refresh(ctx context.Context, report *evidence.Report) error {
	lock, err := c.Snapshot(ctx)
	if IsUsage(err) || errors.As(err, new(SnapshotFailed)) {
		report.NotVerified = append(report.NotVerified, evidence.Gap{What: "a new contract lock", Why: err.Error()})
		return nil
	} else if err != nil {
		return err
	}
	blob, err := c.Store.Blob(ctx, string(lock))
	if err != nil {
		return err
	}
	path := c.LockPath()
	tree, err := c.Store.With(ctx, c.Tree, []git.Change{{Path: path, New: git.Entry{Path: path, Mode: "100644", Blob: blob}}})
	if err != nil || tree == c.Tree {
		return err
	}
	patch, err := c.Store.Patch(ctx, c.Tree, tree)
	report.Repairs = evidence.List[evidence.Repair]{{
		Patch: patch, Tree: tree, By: "verify contract snapshot",
		Shown: []string{fmt.Sprintf("Every probe's response meets this %s, which an owner accepts once it is committed.", path)},
	}}
	return err
}
