package worker

import (
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes this process the parent of any descendant that detaches
// itself, as a database started by tests.setup does. It also keeps a write to a
// dead parent from ending the process before it has cleaned up.
func adoptOrphans() {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // process groups still apply without it
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
}

// killDescendants kills this process's children, and theirs as it inherits them.
func killDescendants() {
	const maxGenerations = 16
	for range maxGenerations {
		pids := children()
		if len(pids) == 0 {
			return
		}
		for _, pid := range pids {
			if syscall.Kill(pid, syscall.SIGKILL) == nil {
				_, _ = syscall.Wait4(pid, nil, 0, nil)
			}
		}
	}
}

func children() []int {
	var pids []int
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, stat := range stats {
		data, _ := os.ReadFile(stat) // the process may have ended
		// The line reads "pid (name) state parent ...", and the name may hold anything.
		rest := strings.Fields(string(data[strings.LastIndexByte(string(data), ')')+1:]))
		if len(rest) > 1 && rest[1] == strconv.Itoa(os.Getpid()) {
			if pid, err := strconv.Atoi(filepath.Base(filepath.Dir(stat))); err == nil {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}
