// Package sandbox runs a pull request's code under bubblewrap: with no network,
// no view of the host beyond its programs and the folders named, and within limits.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/org/verify-action/internal/proc"
)

// Home is the home folder inside the sandbox. It starts empty and is discarded.
const Home = "/tmp/home"

// Limits bounds one run. Every field must be positive.
type Limits struct {
	Time time.Duration
	// Memory is the resident size of all processes together, in bytes. The
	// sandbox's /tmp and /dev/shm may each hold a quarter as much again.
	Memory int64
	// Processes counts threads too.
	Processes int
	// Disk is the size of all writable folders together, in bytes.
	Disk int64
	// Output is the size of standard output and standard error together, in bytes.
	Output int64
}

// LimitError says that a run was stopped at one of its Limits.
type LimitError struct {
	// Limit is "time", "memory", "processes", "disk" or "output".
	Limit string
	Value string
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("the run was stopped at the sandbox's limit on %s (%s); make the tests need less, or ask the App's operator to raise it", e.Limit, e.Value)
}

func overSize(limit string, bytes int64) *LimitError {
	return &LimitError{Limit: limit, Value: fmt.Sprintf("%d MiB", bytes>>20)}
}

// Job is one program to run. Its folders keep their paths inside the sandbox.
type Job struct {
	// Args starts with the program, which is looked up on Env's PATH.
	Args []string
	Dir  string
	// Env is the whole environment, but for HOME and TMPDIR, which the sandbox sets.
	Env      []string
	Writable []string
	Readable []string
	// Files gives the contents of read-only files, by path.
	Files map[string][]byte
	// Network shares the host's network. It is only for programs that run nothing
	// of a change's.
	Network bool

	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Sandbox runs jobs. It is safe for concurrent use.
type Sandbox struct {
	bwrap, prlimit string
	toolchains     []string
	limits         Limits
}

// New gives a sandbox that shows the system's programs and the toolchains, read-only.
// It runs a probe, and fails if that does not come out isolated.
func New(ctx context.Context, environ, toolchains []string, limits Limits) (*Sandbox, error) {
	bwrap, err := proc.LookPath(environ, "bwrap")
	if err != nil {
		return nil, errors.New("the sandbox needs bubblewrap 0.8 or later, and bwrap is not on PATH; install the package bubblewrap")
	}
	prlimit, err := proc.LookPath([]string{"PATH=/usr/bin:/bin"}, "prlimit")
	if err != nil {
		return nil, errors.New("the sandbox needs /usr/bin/prlimit; install the package util-linux")
	}
	s := &Sandbox{bwrap: bwrap, prlimit: prlimit, toolchains: toolchains, limits: limits}
	if err := s.probe(ctx); err != nil {
		return nil, fmt.Errorf("the sandbox does not work: %w. It needs bubblewrap 0.8 or later and unprivileged user namespaces; see docs/app.md", err)
	}
	return s, nil
}

// Shows reports whether every job can read the path.
func (s *Sandbox) Shows(path string) bool {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		resolved = path
	}
	holds := func(dir string) bool {
		if target, err := filepath.EvalSymlinks(dir); err == nil {
			dir = target
		}
		return Within(dir, resolved)
	}
	return slices.ContainsFunc(s.toolchains, holds) ||
		slices.ContainsFunc(systemPaths, holds) && !slices.ContainsFunc(hiddenPaths, holds)
}

// Within reports whether path is dir or lies under it. Links are not followed.
func Within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// Run runs a job to its end and leaves no process behind. The error is a
// *LimitError, the context's cause, or an *exec.ExitError.
func (s *Sandbox) Run(ctx context.Context, job Job) error {
	if len(job.Args) == 0 {
		return errors.New("the sandbox was given no program to run")
	}
	ctx, cancel := context.WithTimeoutCause(ctx, s.limits.Time, &LimitError{Limit: "time", Value: s.limits.Time.String()})
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	output := &outputBudget{limit: s.limits.Output, stop: stop}
	job.Stdout, job.Stderr = output.writer(job.Stdout), output.writer(job.Stderr)
	err := s.run(ctx, job, stop)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	// A short run can end between two looks of the watchdog.
	if over := s.limits.checkDisk(job.Writable); over != nil {
		return over
	}
	return err
}

// Output runs a job and gives its standard output. An error holds the end of
// its standard error.
func (s *Sandbox) Output(ctx context.Context, job Job) (string, error) {
	var stdout strings.Builder
	stderr := &proc.Tail{Limit: 2 << 10}
	job.Stdout, job.Stderr = &stdout, stderr
	err := s.Run(ctx, job)
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		err = fmt.Errorf("%w: %s", err, strings.TrimSpace(stderr.String()))
	}
	return stdout.String(), err
}
