// Package runner takes a change from GitHub to a report: it fetches the commits
// and the dependencies, and gives the engine the sandbox to work in.
package runner

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/app/disk"
	"github.com/org/verify-action/internal/engine"
	"github.com/org/verify-action/internal/git"
	"github.com/org/verify-action/internal/sandbox"
	"github.com/org/verify-action/internal/sandbox/deps"
)

// Change is a pull request or a merge group at one commit.
type Change struct {
	Repo                    disk.Repo
	CloneURL, DefaultBranch string
	// Token can read the repository.
	Token  string
	Number int
	// Group is set for a merge group. It is compared with the commit Base, and a
	// pull request with the tip of the branch BaseRef.
	Group               bool
	Head, Base, BaseRef string
	NoCache             bool
}

// Folder names the change's work folder. A merge group holds the code of other
// pull requests, so it shares nothing with its own.
func (c Change) Folder() string {
	if c.Group {
		return "group-" + evidence.Digest(c.Head)
	}
	return fmt.Sprint("pull-", c.Number)
}

// headRef gives what to ask the server for, in order to get the head.
func (c Change) headRef() string {
	if c.Group {
		return c.Head
	}
	return fmt.Sprintf("refs/pull/%d/head", c.Number)
}

// Runner checks changes. It is safe for concurrent use.
type Runner struct {
	Sandbox *sandbox.Sandbox
	Deps    *deps.Step
	Folders *disk.Folders
	// Env is all that the engine and its jobs see of an environment.
	Env []string
	// Network says how to reach GitHub from the sandbox. It holds no credential file.
	Network deps.Registries

	locks locks
}

// Judge gives the report on a change that the engine has opened.
type Judge func(context.Context, *engine.Change) (*evidence.Report, error)

// Check prepares a change and hands it to judge. An error that is ErrFetch is worth another try.
func (r *Runner) Check(ctx context.Context, c Change, judge Judge) (*evidence.Report, error) {
	lease, err := r.Folders.Take(c.Repo, c.Folder())
	if err != nil {
		return nil, err
	}
	defer lease.Release()
	unlock, err := r.locks.lock(ctx, lease.Change)
	if err != nil {
		return nil, err
	}
	defer unlock()
	report, err := r.checkIn(ctx, lease, c, judge)
	if err != nil && ctx.Err() == nil || c.Group || r.Sandbox.Overfull(lease.Change) {
		// What is in the folder may be the cause, and would fail the next check too.
		// A merge group has no next check.
		err = errors.Join(err, sandbox.Remove(lease.Change))
	}
	return report, err
}

func (r *Runner) checkIn(ctx context.Context, lease disk.Lease, c Change, judge Judge) (*evidence.Report, error) {
	mirror, dir := filepath.Join(lease.Repo, "mirror"), filepath.Join(lease.Change, "checkout")
	ids, err := r.fetch(ctx, mirror, c)
	if err != nil {
		return nil, err
	}
	if err := r.checkout(ctx, mirror, dir, ids); err != nil {
		return nil, err
	}
	launcher := &sandbox.Launcher{Sandbox: r.Sandbox, Home: lease.Change}
	change, err := engine.Engine{
		Cache: filepath.Join(lease.Change, "engine"), Environ: slices.Concat(r.Env, gitEnv), Launcher: launcher,
	}.Open(ctx, engine.Options{Dir: dir, Head: ids.head, Base: ids.base, DefaultBranch: ids.main, Hosted: true, NoCache: c.NoCache})
	if err != nil {
		return nil, err
	}
	defer func() { _ = change.Close() }() // it only gives up a lock
	installed, err := r.install(ctx, change, lease)
	if err != nil {
		return nil, err
	}
	launcher.Readable, launcher.Writable = installed.Readable, installed.Writable
	change.Engine.Environ = slices.Concat(r.Env, installed.Env)
	report, err := judge(ctx, change)
	if err != nil {
		return nil, err
	}
	report.NotVerified = append(report.NotVerified, installed.Gaps...)
	return report, nil
}

func (r *Runner) install(ctx context.Context, change *engine.Change, lease disk.Lease) (deps.Result, error) {
	project := deps.Project{Dir: change.Checkout.Root, Shared: filepath.Join(lease.Repo, "deps"), Own: filepath.Join(lease.Change, "deps")}
	reader := manifestReader{store: change.Store, blobs: map[string][]byte{}}
	var err error
	if project.Head, err = reader.read(ctx, change.Tree); err != nil {
		return deps.Result{}, err
	}
	if project.Base, err = reader.read(ctx, change.BaseTree); err != nil {
		return deps.Result{}, err
	}
	return r.Deps.Fetch(ctx, project)
}

// Limits on the manifests of a change, which are held in memory.
const (
	maxManifests     = 2000
	maxManifestBytes = 64 << 20
)

// manifestReader reads from git and not from the checkout, so that it meets no link.
type manifestReader struct {
	store *git.Store
	blobs map[string][]byte
	size  int
}

func (m *manifestReader) read(ctx context.Context, tree string) (deps.Manifests, error) {
	entries, err := m.store.List(ctx, tree)
	if err != nil {
		return nil, err
	}
	manifests := deps.Manifests{}
	for _, e := range entries {
		if !e.Regular() || !deps.IsManifest(e.Path) {
			continue
		}
		if _, known := m.blobs[e.Blob]; !known {
			if m.blobs[e.Blob], err = m.store.ReadFile(ctx, tree, e.Path); err != nil {
				return nil, err
			}
		}
		manifests[e.Path] = m.blobs[e.Blob]
		if m.size += len(manifests[e.Path]); m.size > maxManifestBytes || len(manifests) > maxManifests {
			return nil, fmt.Errorf("the manifests and lock files pass the App's limit of %d files or %d MiB; use the Action for this repository", maxManifests, maxManifestBytes>>20)
		}
	}
	return manifests, nil
}
