package worker

import (
	"context"
	"io"

	"github.com/org/verify-action/internal/proc"
)

// Launcher runs a program that touches code under test: directly, or in a sandbox.
type Launcher interface {
	// Run returns when the program has ended, with an *exec.ExitError if it failed.
	// When ctx ends it kills the program and all that it started.
	Run(ctx context.Context, spec Spec) error
}

// Spec is a program to run and what it needs to see.
type Spec struct {
	Argv []string
	Dir  string
	Env  []string
	// Trees holds the scratch trees, whose dependencies must be at hand. They and
	// Writable can be written, and Readable only read, each at its own path.
	Trees, Writable, Readable []string

	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Direct is the Launcher with no sandbox.
type Direct struct{}

// Run implements Launcher.
func (Direct) Run(ctx context.Context, spec Spec) error {
	cmd := proc.Command(ctx, spec.Dir, spec.Env, spec.Argv[0], spec.Argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = spec.Stdin, spec.Stdout, spec.Stderr
	return proc.Run(cmd)
}
