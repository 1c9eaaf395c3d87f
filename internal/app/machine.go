package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/org/verify-action/internal/app/disk"
	"github.com/org/verify-action/internal/app/runner"
	"github.com/org/verify-action/internal/sandbox"
	"github.com/org/verify-action/internal/sandbox/deps"
)

// takeDataDir makes the data folder, gives its real path, and keeps other
// processes out of it until the file is closed.
func takeDataDir(dir string) (string, *os.File, error) {
	dir, err := realFolder(dir)
	if err != nil {
		return "", nil, fmt.Errorf("making the data folder: %w; set VERIFY_DATA_DIR to one that can be written", err)
	}
	lock, err := os.OpenFile(filepath.Join(dir, "lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return "", nil, fmt.Errorf("%w; set VERIFY_DATA_DIR to a folder that can be written", err)
	}
	if unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil {
		return "", nil, errors.Join(fmt.Errorf("another process is using %s; give each its own VERIFY_DATA_DIR", dir), lock.Close())
	}
	return dir, lock, nil
}

func realFolder(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// newRunner fails unless the sandbox works and hides every secret.
func newRunner(ctx context.Context, s settings) (*runner.Runner, error) {
	box, err := newSandbox(ctx, s)
	if err != nil {
		return nil, err
	}
	step := &deps.Step{Sandbox: box, Env: box.Environment(s.environ)}
	if _, err := box.Output(ctx, sandbox.Job{Args: []string{"git", "version"}, Env: step.Env}); err != nil {
		return nil, fmt.Errorf("git does not run in the sandbox: %w; install it under /usr, or add its folder to VERIFY_TOOLCHAINS", err)
	}
	if step.Registries, err = deps.ReadRegistries(s.environ, s.netrc, s.npmrc); err != nil {
		return nil, err
	}
	if step.StdCache, err = stdCache(s); err != nil {
		return nil, err
	}
	network, err := deps.ReadRegistries(s.environ, "", "")
	if err != nil {
		return nil, err
	}
	work, err := realFolder(filepath.Join(s.dataDir, "work"))
	return &runner.Runner{Sandbox: box, Deps: step, Folders: disk.New(work), Env: step.Env, Network: network}, err
}

func newSandbox(ctx context.Context, s settings) (*sandbox.Sandbox, error) {
	toolchains := s.toolchains
	if toolchains == nil {
		toolchains = sandbox.FindToolchains(ctx, s.environ)
	}
	box, err := sandbox.New(ctx, s.environ, toolchains, s.limits)
	if err != nil {
		return nil, err
	}
	for _, secret := range []string{s.dataDir, s.keyFile, s.netrc, s.npmrc} {
		if path, err := filepath.Abs(secret); secret != "" && err == nil && box.Shows(path) {
			return nil, fmt.Errorf("%s lies among the programs that pull requests can read; move it out of /usr and the toolchains %v", path, toolchains)
		}
	}
	return box, nil
}

// stdCache is in the user's cache folder where that can be written, so that it
// outlives a data folder.
func stdCache(s settings) (string, error) {
	if s.cacheDir != "" {
		if dir, err := realFolder(filepath.Join(s.cacheDir, "verify-app", "go-std")); err == nil {
			return dir, nil
		}
	}
	return realFolder(filepath.Join(s.dataDir, "go-std"))
}
