package worker

import (
	"bytes"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes this process the parent of any descendant that detaches
// itself, as a database started by tests.setup does. It also keeps a write to a
// dead parent from ending the process before it has cleaned up.
func adoptOrphans() {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // process groups still apply without it
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go buryOrphans()
}

// buryOrphans waits for the adopted processes that have ended, which would otherwise count against a limit on processes.
// One that this process starts leads its group or is in this one, and is waited for by its starter.
func buryOrphans() {
	for range time.Tick(time.Second) {
		for _, c := range children() {
			if c.ended && c.group != c.pid && c.group != syscall.Getpgrp() {
				_, _ = syscall.Wait4(c.pid, nil, syscall.WNOHANG, nil) // killDescendants may have been first
			}
		}
	}
}

// killDescendants kills this process's children, and theirs as it inherits them.
func killDescendants() {
	const maxGenerations = 16
	for range maxGenerations {
		left := children()
		if len(left) == 0 {
			return
		}
		for _, c := range left {
			if syscall.Kill(c.pid, syscall.SIGKILL) == nil {
				_, _ = syscall.Wait4(c.pid, nil, 0, nil)
			}
		}
	}
}

type child struct {
	pid, group int
	ended      bool
}

func children() []child {
	var found []child
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, stat := range stats {
		data, _ := os.ReadFile(stat) // the process may have ended
		// The line reads "pid (name) state parent group ...", and the name may hold anything.
		pid, _, _ := strings.Cut(string(data), " ")
		var c child
		var state string
		var parent int
		_, err := fmt.Sscan(pid+string(data[bytes.LastIndexByte(data, ')')+1:]), &c.pid, &state, &parent, &c.group)
		if c.ended = state == "Z"; err == nil && parent == os.Getpid() {
			found = append(found, c)
		}
	}
	return found
}
