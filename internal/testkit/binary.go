// Package testkit drives the built programs against real git repositories.
package testkit

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

// Root gives the top of this repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Need skips the test when something that it needs is absent. Under .ci/run,
// where nothing may be absent, it fails the test.
func Need(t testing.TB, what string, present bool) {
	t.Helper()
	if !present && os.Getenv("VERIFY_TEST_STRICT") != "" {
		t.Fatalf("this test needs %s", what)
	} else if !present {
		t.Skipf("this test needs %s", what)
	}
}

// Shared gives the path of a file among the shared cases beside the repository.
func Shared(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), "..", "shared", name)
	_, err := os.Stat(path)
	Need(t, "../shared/"+name, err == nil)
	return path
}

var builds sync.Map

// Binary builds cmd/<name> into bin/ and gives its path. The go command leaves a
// binary alone that is up to date, so packages share one build.
func Binary(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), "bin", name)
	build, _ := builds.LoadOrStore(name, sync.OnceValue(func() error {
		cmd := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, "./cmd/"+name)
		cmd.Dir = Root()
		if out, err := cmd.CombinedOutput(); err != nil {
			return errors.Join(err, errors.New(string(out)))
		}
		return nil
	}))
	if err := build.(func() error)(); err != nil {
		t.Fatalf("building %s: %v", name, err)
	}
	return path
}

// Output is how a program ended.
type Output struct {
	Stdout, Stderr string
	Status         int
}

// Run runs a prepared command to its end.
func Run(t testing.TB, cmd *exec.Cmd) Output {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatalf("running %v: %v", cmd.Args, err)
	}
	return Output{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}
