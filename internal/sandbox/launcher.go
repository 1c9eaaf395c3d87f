package sandbox

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/org/verify-action/internal/worker"
)

// Launcher is the worker.Launcher of one pull request.
type Launcher struct {
	Sandbox *Sandbox
	// Home is the pull request's own folder. A program is given nothing outside it,
	// but for this executable and the folders below.
	Home string
	// Readable and Writable are given to every program.
	Readable, Writable []string
}

// Run implements worker.Launcher.
func (l *Launcher) Run(ctx context.Context, spec worker.Spec) error {
	writable := slices.Concat(spec.Trees, spec.Writable)
	self, err := os.Executable()
	if err != nil {
		return err
	}
	readable := slices.DeleteFunc(slices.Clone(spec.Readable), func(path string) bool { return path == self })
	for _, path := range slices.Concat(writable, readable) {
		if err := l.checkOwned(path); err != nil {
			return err
		}
	}
	return l.Sandbox.Run(ctx, Job{
		Args: spec.Argv, Dir: spec.Dir, Env: spec.Env,
		Writable: slices.Concat(writable, l.Writable), Readable: slices.Concat(spec.Readable, l.Readable),
		Stdin: spec.Stdin, Stdout: spec.Stdout, Stderr: spec.Stderr,
	})
}

// checkOwned refuses a path that leads out of Home. A change, or an earlier run
// of its code, may have put a link there, and a mount would follow it.
func (l *Launcher) checkOwned(path string) error {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	if !Within(l.Home, resolved) {
		return fmt.Errorf("%s leads out of the pull request's folder, so the sandbox will not show it; replace the link with the files themselves", filepath.Base(path))
	}
	return nil
}
