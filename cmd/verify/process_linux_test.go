package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never saw that " + what)
		}
	}
}

// detached is set-up that leaves a server running outside its process group.
func detached(r *testkit.Repo, pidFile, then string) {
	r.Write(".github/verify.yml", "tests:\n  setup:\n    - setsid sleep 600 & echo $! > "+pidFile+"\n    - "+then+"\n")
}

func running(pidFile string) bool {
	pid, err := os.ReadFile(pidFile)
	if err != nil || len(pid) == 0 {
		return false
	}
	stat, err := os.ReadFile("/proc/" + strings.TrimSpace(string(pid)) + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func TestNoProcessOutlivesACheck(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, notes)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		pidFile := filepath.Join(t.TempDir(), "pid")
		detached(r, pidFile, "sleep 600")
		cmd := r.Command(testkit.Binary(t, "verify"), "check", "--all")
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		eventually(t, "set-up started", func() bool { return running(pidFile) })
		if err := cmd.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		if _ = cmd.Wait(); signal == syscall.SIGINT && cmd.ProcessState.ExitCode() != 130 {
			t.Errorf("Ctrl-C gave %v", cmd.ProcessState)
		}
		eventually(t, "the server ended", func() bool { return !running(pidFile) })
	}

	pidFile := filepath.Join(t.TempDir(), "pid")
	detached(r, pidFile, "echo no database; exit 1")
	report := r.Report("check", "--all").Want(evidence.VerifierError)
	if !strings.Contains(report.Stderr, "no database") || running(pidFile) {
		t.Errorf("got %+v", report.Output)
	}
}

func TestAnOrphanThatHasEndedIsNotKeptUntilTheCheckEnds(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, ledger+`-- .github/verify.yml --
tests:
  budget: 1m
  setup:
    - orphan=$(sh -c 'sleep 0.1 & echo $!'); while [ -e /proc/$orphan ]; do sleep 0.1; done
`)
	if report := r.Report("check", "--all"); report.Verdict == evidence.VerifierError {
		t.Error(report.Summary())
	}
}
