package sandbox

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/org/verify-action/internal/proc"
)

func (s *Sandbox) run(ctx context.Context, job Job, stop context.CancelCauseFunc) error {
	// bubblewrap dies with the thread that started it, so that thread must stay.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	// Its own environment is empty: a variable such as LD_PRELOAD would act outside the sandbox.
	cmd := proc.Command(ctx, "", nil, s.bwrap)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = job.Stdin, job.Stdout, job.Stderr
	defer func() {
		for _, file := range cmd.ExtraFiles {
			_ = file.Close() // it lives in memory
		}
	}()
	if err := s.prepare(cmd, job); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	watching, done := context.WithCancel(ctx)
	defer done()
	go s.limits.watch(watching, cmd.Process.Pid, job.Writable, stop)
	return proc.Wait(cmd)
}

// prepare fills in the command line. The options go through a file, which keeps
// the job's environment out of the host's process list.
func (s *Sandbox) prepare(cmd *exec.Cmd, job Job) error {
	options := s.options(job)
	files := generatedFiles(job)
	maps.Copy(files, job.Files)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		fd, err := attach(cmd, files[path])
		if err != nil {
			return err
		}
		options = append(options, "--ro-bind-data", fd, path)
	}
	filter, err := syscallFilter()
	if err != nil {
		return err
	}
	fd, err := attach(cmd, filter)
	if err != nil {
		return err
	}
	options = append(options, "--seccomp", fd, "--remount-ro", "/")
	if slices.ContainsFunc(options, func(option string) bool { return strings.ContainsRune(option, 0) }) {
		return errors.New("a variable or a path for the sandbox holds a NUL character; remove it from tests.env")
	}
	if fd, err = attach(cmd, []byte(strings.Join(options, "\x00")+"\x00")); err != nil {
		return err
	}
	cmd.Args = slices.Concat(cmd.Args, []string{"--args", fd, "--", s.prlimit}, s.limits.rlimits(), []string{"--"}, job.Args)
	return nil
}

// rlimits are backstops that the kernel applies between two looks of the
// watchdog. They are set above the limits, so that the watchdog names the cause.
func (l Limits) rlimits() []string {
	return []string{
		"--core=0",
		fmt.Sprint("--data=", capped(unix.RLIMIT_DATA, 2*l.Memory)),
		fmt.Sprint("--nproc=", capped(unix.RLIMIT_NPROC, 2*int64(l.Processes))),
		fmt.Sprint("--fsize=", capped(unix.RLIMIT_FSIZE, 2*l.Disk)),
	}
}

// capped keeps a limit within this process's own, which a job cannot raise.
func capped(resource int, wanted int64) uint64 {
	var own unix.Rlimit
	if unix.Getrlimit(resource, &own) != nil {
		return uint64(wanted)
	}
	return min(own.Max, uint64(wanted))
}

// attach hands data to the command as an open file, and gives its number there.
func attach(cmd *exec.Cmd, data []byte) (string, error) {
	fd, err := unix.MemfdCreate("sandbox", unix.MFD_CLOEXEC)
	if err != nil {
		return "", os.NewSyscallError("memfd_create", err)
	}
	file := os.NewFile(uintptr(fd), "sandbox")
	cmd.ExtraFiles = append(cmd.ExtraFiles, file)
	_, err = file.WriteAt(data, 0)
	return strconv.Itoa(2 + len(cmd.ExtraFiles)), err
}
