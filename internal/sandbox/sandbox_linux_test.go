package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/org/verify-action/internal/sandbox"
	"github.com/org/verify-action/internal/sandbox/sandboxtest"
	"github.com/org/verify-action/internal/worker"
)

var env = []string{"PATH=/usr/bin:/bin"}

func shell(script string, args ...string) []string {
	return append([]string{"sh", "-c", script, "sh"}, args...)
}

// TestMain lets a job use this program for what a shell cannot do.
func TestMain(m *testing.M) {
	switch os.Getenv("ROLE") {
	case "dial":
		_, err := net.Dial("tcp", os.Args[1])
		fmt.Print(err)
	case "socket":
		_, err := unix.Socket(unix.AF_VSOCK, unix.SOCK_STREAM, 0)
		fmt.Print(err)
	default:
		m.Run()
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAJobSeesOnlyWhatItIsGiven(t *testing.T) {
	t.Setenv("PLANTED", "planted-variable")
	s := sandboxtest.New(t, sandboxtest.Limits())
	dir := t.TempDir()
	for _, name := range []string{"writable", "readable", "other"} {
		must(t, os.Mkdir(filepath.Join(dir, name), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name, "file"), []byte(name), 0o600))
	}
	for name, c := range map[string]struct{ script, want string }{
		"its folders":         {`cat readable/file writable/file`, "readablewritable"},
		"no other folder":     {`ls`, "readable\nwritable\n"},
		"writes to one":       {`for d in readable writable . /usr /etc /dev; do touch $d/new 2>/dev/null && echo $d; done; true`, "writable\n.\n"},
		"no variable of ours": {`cat /proc/*/environ | grep -ac planted-variable; echo $GIVEN`, "0\nyes\n"},
		"no process of ours":  {`cat /proc/*/comm | grep -c '[.]test'; true`, "0\n"},
		"no host settings":    {`ls /etc/shadow /etc/ssh /root /run /var /sys 2>/dev/null; true`, ""},
		"is not root":         {`id -un`, "verify\n"},
		"no new namespace":    {`unshare --user true 2>/dev/null || echo refused`, "refused\n"},
		"a given file":        {`cat ~/given`, "contents"},
	} {
		got, err := s.Output(t.Context(), sandbox.Job{
			Args: shell(c.script), Dir: dir, Env: append([]string{"GIVEN=yes"}, env...),
			Writable: []string{dir + "/writable"}, Readable: []string{dir + "/readable"},
			Files: map[string][]byte{sandbox.Home + "/given": []byte("contents")},
		})
		// The folder above the mounts is the sandbox's own. It can be written only where it lies in /tmp.
		if !sandbox.Within("/tmp", dir) {
			c.want = strings.Replace(c.want, "\n.\n", "\n", 1)
		}
		if err != nil || got != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "new")); err == nil {
		t.Error("a job wrote outside its folders")
	}
}

func TestAJobHasNoNetworkUnlessAsked(t *testing.T) {
	s := sandboxtest.New(t, sandboxtest.Limits())
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { must(t, listener.Close()) }()
	self, err := os.Executable()
	must(t, err)
	for _, c := range []struct {
		role    string
		network bool
		want    string
	}{
		{"dial", false, "connection refused"},
		{"dial", true, "<nil>"},
		{"socket", false, "address family not supported"},
	} {
		got, err := s.Output(t.Context(), sandbox.Job{
			Args: []string{self, listener.Addr().String()}, Env: []string{"ROLE=" + c.role}, Readable: []string{self}, Network: c.network,
		})
		if err != nil || !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestEachLimitStopsAJob(t *testing.T) {
	for _, c := range []struct {
		limit, script string
		set           func(*sandbox.Limits)
	}{
		{"time", `sleep 60`, func(l *sandbox.Limits) { l.Time = 3 * time.Second }},
		{"memory", `for i in 1 2 3; do (x=$(head -c 12000000 /dev/zero | tr '\0' x); sleep 60; true) & done; wait`, func(l *sandbox.Limits) { l.Memory = 32 << 20 }},
		{"processes", `for i in $(seq 25); do sleep 60 & done; wait`, func(l *sandbox.Limits) { l.Processes = 20 }},
		{"disk", `mkdir d; head -c 1500000 /dev/zero >d/f; chmod 0 d; sleep 60`, func(l *sandbox.Limits) { l.Disk = 1 << 20 }},
		{"disk", `seq 400 | xargs touch`, func(l *sandbox.Limits) { l.Disk = 1 << 20 }},
		{"output", `head -c 2000000 /dev/zero >&2; sleep 60`, func(l *sandbox.Limits) { l.Output = 1 << 20 }},
	} {
		t.Run(c.limit, func(t *testing.T) {
			t.Parallel()
			limits, dir := sandboxtest.Limits(), t.TempDir()
			c.set(&limits)
			err := sandboxtest.New(t, limits).Run(t.Context(), sandbox.Job{Args: shell(c.script), Dir: dir, Env: env, Writable: []string{dir}})
			if over, _ := errors.AsType[*sandbox.LimitError](err); over == nil || over.Limit != c.limit {
				t.Errorf("got %v", err)
			}
			must(t, sandbox.Remove(dir))
		})
	}
}

func TestNoProcessOutlivesItsJob(t *testing.T) {
	s := sandboxtest.New(t, sandboxtest.Limits())
	for name, then := range map[string]string{"ends": "exit 3", "is cancelled": "sleep 60"} {
		lock := filepath.Join(t.TempDir(), "lock")
		must(t, os.WriteFile(lock, nil, 0o600))
		ctx, cancel := context.WithCancel(t.Context())
		job := sandbox.Job{Args: shell(`exec 9<"$1"; flock 9; setsid sleep 60 >/dev/null 2>&1 & echo started; `+then, lock), Env: env, Readable: []string{lock}}
		if name == "is cancelled" {
			job.Stdout = onWrite(cancel)
		}
		err := s.Run(ctx, job)
		cancel()
		if exit, _ := errors.AsType[*exec.ExitError](err); !errors.Is(err, context.Canceled) && (exit == nil || exit.ExitCode() != 3) {
			t.Errorf("a job that %s: got %v", name, err)
		}
		if err := exec.Command("flock", "--timeout", "30", lock, "true").Run(); err != nil {
			t.Errorf("a job that %s left a process that holds its lock", name)
		}
	}
}

type onWrite func()

func (f onWrite) Write(p []byte) (int, error) { f(); return len(p), nil }

func TestTheProbeRefusesASandboxThatIsNone(t *testing.T) {
	dir := t.TempDir()
	if _, err := sandbox.New(t.Context(), []string{"PATH=" + dir}, nil, sandboxtest.Limits()); err == nil || !strings.Contains(err.Error(), "install the package bubblewrap") {
		t.Errorf("with no bwrap: got %v", err)
	}
	must(t, os.WriteFile(filepath.Join(dir, "bwrap"), []byte("#!/bin/sh\nshift 3\nexec \"$@\"\n"), 0o700))
	if _, err := sandbox.New(t.Context(), []string{"PATH=" + dir}, nil, sandboxtest.Limits()); err == nil || !strings.Contains(err.Error(), "shares the namespace") {
		t.Errorf("with a bwrap that isolates nothing: got %v", err)
	}
}

func TestTheLauncherFollowsNoLinkOutOfItsHome(t *testing.T) {
	home, other := t.TempDir(), t.TempDir()
	launcher := &sandbox.Launcher{Sandbox: sandboxtest.New(t, sandboxtest.Limits()), Home: home}
	must(t, os.Symlink(other, filepath.Join(home, "link")))
	run := func(spec worker.Spec) error {
		spec.Argv, spec.Env = []string{"true"}, env
		return launcher.Run(t.Context(), spec)
	}
	must(t, run(worker.Spec{Trees: []string{home}}))
	for _, spec := range []worker.Spec{{Trees: []string{home + "/link"}}, {Writable: []string{other}}, {Readable: []string{home + "/link"}}} {
		if err := run(spec); err == nil || !strings.Contains(err.Error(), "leads out") {
			t.Errorf("%+v: got %v", spec, err)
		}
	}
}
