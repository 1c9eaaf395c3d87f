// Package sandboxtest gives tests a real sandbox.
package sandboxtest

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/org/verify-action/internal/sandbox"
	"github.com/org/verify-action/internal/testkit"
)

// Limits gives limits that no test meets by accident.
func Limits() sandbox.Limits {
	return sandbox.Limits{Time: 10 * time.Minute, Memory: 4 << 30, Processes: 2048, Disk: 4 << 30, Output: 16 << 20}
}

// New gives a sandbox, or skips the test where bubblewrap does not work.
func New(t testing.TB, limits sandbox.Limits, toolchains ...string) *sandbox.Sandbox {
	t.Helper()
	s, err := sandbox.New(t.Context(), os.Environ(), toolchains, limits)
	if err != nil {
		testkit.Need(t, "a sandbox ("+err.Error()+")", false)
	}
	return s
}

// StdCache gives a folder for the compiled Go standard library that all tests
// share, so that it is compiled once.
func StdCache(t testing.TB) string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return t.TempDir()
	}
	return filepath.Join(cache, "verify-app", "go-std")
}
