// Package engine checks a change. It reads git and the policy, lays the trees
// out, has the lab observe them in a worker process, and works the report out
// from what the lab saw. It runs none of the change's code itself, and knows
// nothing of GitHub.
package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/org/verify-action/internal/git"
	"github.com/org/verify-action/internal/policy"
	"github.com/org/verify-action/internal/worker"
	"github.com/org/verify-action/internal/workspace"
)

// Engine holds what all checks of one program share. The program must call
// lab.Serve when its arguments are worker.Asked.
type Engine struct {
	// Cache is the folder for scratch trees and cached results. Changes that must
	// not share anything get one each.
	Cache string
	// Environ is the program's environment. Git sees it; tests see an allow-listed part.
	Environ []string
	// Launcher starts the worker. Nil is worker.Direct.
	Launcher worker.Launcher
	// Progress, if set, is told each step, one call at a time.
	Progress func(string)
}

// Options says what to check.
type Options struct {
	Dir string
	// Head, if set, is a commit to check in place of Dir's working tree. Ignored
	// files, such as installed dependencies, still come from Dir.
	Head string
	// Base is the revision whose merge base with the head is the base. By default
	// it is the default branch.
	Base string
	// DefaultBranch is a revision at the default branch's tip, where the checkout's
	// own branches do not tell. A stacked change's policy comes from where its base
	// left that branch.
	DefaultBranch string
	// PolicyFile, if set, is used in place of the repository's policy.
	PolicyFile string
	// Hosted is for the Action and the App: the policy comes from the base alone,
	// and with none the check observes.
	Hosted bool
	// Sites, if not empty, keeps the check to the guards at these "file:line" positions.
	Sites []string

	// BaseOptional lets a folder with no base be checked, as All does.
	BaseOptional bool

	All, Observe, NoCache bool
}

// UsageError is a fault in what the user asked for, or in the policy.
type UsageError struct{ error }

// Unwrap gives the fault.
func (e UsageError) Unwrap() error { return e.error }

// IsUsage reports whether the error is the user's to mend, not a failure of Verify.
func IsUsage(err error) bool {
	return errors.As(err, new(UsageError)) || errors.As(err, new(*policy.Error))
}

// Usagef makes a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// Change is a checkout opened for checking: a base, a policy and a head. Its
// Workspace lays out and snapshots other trees, which Check can judge against the
// same base by the same policy. It runs one check at a time.
type Change struct {
	*workspace.Workspace
	Engine  Engine
	Options Options
	Policy  *policy.Policy
	// Head and Base are commits, and empty where there is none. Tree is the head's
	// tree, uncommitted files included.
	Head, Base     string
	Tree, BaseTree string
	// Judge is the commit that the policy, the owners and the lock come from.
	Judge string

	// ownPolicy is the path in the tree of a policy that was taken from the head.
	ownPolicy string
}

// Open finds the base and the policy. The caller must Close the change.
func (e Engine) Open(ctx context.Context, options Options) (*Change, error) {
	c, err := e.locate(ctx, options)
	if err != nil {
		return nil, err
	}
	if err = c.findBase(ctx); err == nil {
		err = c.loadPolicy(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// locate takes the workspace and finds the head.
func (e Engine) locate(ctx context.Context, options Options) (*Change, error) {
	if e.Launcher == nil {
		e.Launcher = worker.Direct{}
	}
	if e.Progress == nil {
		e.Progress = func(string) {}
	}
	checkout, err := git.Find(ctx, options.Dir, e.Environ)
	if errors.Is(err, git.ErrNoFolder) {
		return nil, UsageError{err}
	} else if err != nil {
		return nil, err
	}
	c := &Change{Engine: e, Options: options}
	if c.Workspace, err = workspace.Open(ctx, e.Cache, checkout); err != nil {
		return nil, err
	}
	if options.Head == "" {
		c.Head = checkout.Commit(ctx, "HEAD")
		c.Tree, err = c.Store.WorkingTree(ctx)
	} else if c.Head, err = c.commit(ctx, options.Head); err == nil {
		c.Tree, err = c.Store.Tree(ctx, c.Head)
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}
