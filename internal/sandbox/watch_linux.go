package sandbox

import (
	"bytes"
	"context"
	"os"
	"strconv"
	"strings"
	"time"
)

const (
	processInterval = 250 * time.Millisecond
	diskInterval    = 2 * time.Second
)

// watch stops a run whose processes or folders have passed a limit.
func (l Limits) watch(ctx context.Context, root int, writable []string, stop context.CancelCauseFunc) {
	go poll(ctx, diskInterval, stop, func() error { return l.checkDisk(writable) })
	poll(ctx, processInterval, stop, func() error { return l.checkProcesses(root) })
}

// poll spends at most a twentieth of its time on check, however slow that is.
func poll(ctx context.Context, interval time.Duration, stop context.CancelCauseFunc, check func() error) {
	for wait := interval; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		start := time.Now()
		if err := check(); err != nil {
			stop(err)
			return
		}
		wait = min(max(interval, 20*time.Since(start)), 10*interval)
	}
}

type process struct {
	pid, threads int
	resident     int64
}

// checkProcesses adds up the descendants of root. None can leave that tree: an
// orphan is adopted by the first process of the sandbox.
func (l Limits) checkProcesses(root int) error {
	children := processTable()
	threads, resident := 0, int64(0)
	for queue := []int{root}; len(queue) > 0; queue = queue[1:] {
		for _, child := range children[queue[0]] {
			threads, resident = threads+child.threads, resident+child.resident
			queue = append(queue, child.pid)
		}
		delete(children, queue[0])
	}
	if threads > l.Processes {
		return &LimitError{Limit: "processes", Value: strconv.Itoa(l.Processes)}
	}
	if resident > l.Memory {
		return overSize("memory", l.Memory)
	}
	return nil
}

// Positions in /proc/PID/stat, counted from the field after the program's name.
const (
	parentField   = 1
	threadsField  = 17
	residentField = 21
)

// processTable lists the host's processes by parent. One that ends meanwhile is left out.
func processTable() map[int][]process {
	entries, _ := os.ReadDir("/proc")
	children := map[int][]process{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) <= residentField {
			continue
		}
		parent, _ := strconv.Atoi(fields[parentField])
		threads, _ := strconv.Atoi(fields[threadsField])
		pages, _ := strconv.ParseInt(fields[residentField], 10, 64)
		children[parent] = append(children[parent], process{pid, threads, pages * int64(os.Getpagesize())})
	}
	return children
}
