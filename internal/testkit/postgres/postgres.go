//go:build unix

// Package postgres starts a PostgreSQL server for a test, on loopback.
package postgres

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/internal/testkit"
)

// nobody runs the server when the tests run as root, which it refuses.
const nobody = 65534

// Bin gives the folder of the server's programs.
func Bin(t testing.TB) string {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // the pattern is well formed
	if onPath, err := exec.LookPath("initdb"); err == nil {
		found = append([]string{onPath}, found...)
	}
	testkit.Need(t, "PostgreSQL", len(found) > 0)
	return filepath.Dir(found[len(found)-1])
}

// Start gives the address of a new, empty server that stops with the test.
func Start(t testing.TB) string {
	t.Helper()
	bin := Bin(t)
	dir, err := os.MkdirTemp("", "postgres") // unlike t.TempDir, another user can get to it
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	output := &proc.Tail{}
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(bin, name), args...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = dir, output, output
		if os.Geteuid() == 0 {
			check(t, os.Chown(dir, nobody, nobody))
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		}
		return cmd
	}
	if err := command("initdb", "--no-sync", "--no-locale", "--encoding=UTF8", "--auth=trust", "--username=verify", dir).Run(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}
	port := freePort(t)
	server := command("postgres", "-D", dir, "-h", "127.0.0.1", "-p", port, "-k", "")
	check(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGQUIT) // Wait returns whether or not it was still running
		_ = server.Wait()
	})
	for start := time.Now(); command("pg_isready", "-h", "127.0.0.1", "-p", port, "-U", "verify", "-d", "postgres").Run() != nil; {
		if time.Since(start) > time.Minute {
			t.Fatalf("PostgreSQL did not start:\n%s", output)
		}
		time.Sleep(100 * time.Millisecond)
	}
	return "postgres://verify@127.0.0.1:" + port + "/postgres?sslmode=disable"
}

// OnBoth runs a test on SQLite, for which address is empty, and on PostgreSQL.
func OnBoth(t *testing.T, test func(t *testing.T, address string)) {
	t.Run("SQLite", func(t *testing.T) { t.Parallel(); test(t, "") })
	t.Run("PostgreSQL", func(t *testing.T) { t.Parallel(); test(t, Start(t)) })
}

func freePort(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	check(t, listener.Close())
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
