// Package worker runs a job in a child process, so that it can be sandboxed.
// The child is this same program, started with Arg. It reads one JSON job from
// standard input, writes one JSON message a line, and gives up when its
// standard input closes.
package worker

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
)

// Arg, as a program's only argument, asks it to be a worker.
const Arg = "__worker"

const (
	// maxMessage bounds what a worker can make its parent hold.
	maxMessage = 256 << 20
	// maxCrash bounds what is reported of a crash.
	maxCrash = 3 << 10
	// grace is how long a cancelled worker has to end its own children.
	grace = 5 * time.Second
)

type message[R any] struct {
	Progress string `json:"progress,omitempty"`
	Error    string `json:"error,omitempty"`
	Result   *R     `json:"result,omitempty"`
}

// opening keeps the start of a worker's error output, where a crash gives its cause.
type opening []byte

func (o *opening) Write(p []byte) (int, error) {
	*o = append(*o, p[:min(len(p), maxCrash-len(*o))]...)
	return len(p), nil
}

// Asked reports whether a program's arguments, less its name, ask for a worker.
func Asked(args []string) bool { return len(args) == 1 && args[0] == Arg }

// Call runs the job in a worker. spec gives its folders and environment.
func Call[R any](ctx context.Context, launcher Launcher, spec Spec, job any, progress func(string)) (*R, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// A real pipe closes when this process dies, even by SIGKILL.
	stdin, jobs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _, _ = stdin.Close(), jobs.Close() }()
	go func() { _ = json.NewEncoder(jobs).Encode(job) }() // a worker that gets no job says so

	killCtx, kill := context.WithCancel(context.WithoutCancel(ctx))
	defer kill()
	defer context.AfterFunc(ctx, func() {
		_ = jobs.Close()
		time.AfterFunc(grace, kill)
	})()

	messages, stdout := io.Pipe()
	var stderr opening
	spec.Argv, spec.Readable = []string{self, Arg}, append(spec.Readable, self)
	spec.Stdin, spec.Stdout, spec.Stderr = stdin, stdout, &stderr
	ended := make(chan error, 1)
	go func() {
		ended <- launcher.Run(killCtx, spec)
		_ = stdout.Close()
	}()
	last, readErr := read[R](messages, progress)
	if readErr != nil {
		kill()
		_ = messages.Close()
	}
	runErr := <-ended
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case last.Error != "":
		return nil, errors.New(last.Error)
	case last.Result == nil || readErr != nil:
		return nil, fmt.Errorf("the worker ended with no result (%w): %s", errors.Join(readErr, runErr), strings.TrimSpace(strings.ToValidUTF8(string(stderr), "")))
	}
	return last.Result, nil
}

func read[R any](r io.Reader, progress func(string)) (message[R], error) {
	var last message[R]
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxMessage)
	for lines.Scan() {
		var m message[R]
		if err := json.Unmarshal(lines.Bytes(), &m); err != nil {
			return last, err
		}
		if m.Progress != "" {
			progress(m.Progress)
		} else {
			last = m
		}
	}
	return last, lines.Err()
}

// Serve is the worker's side of Call. It gives the process's exit status, and
// leaves no descendant running.
func Serve[J, R any](ctx context.Context, stdin io.Reader, stdout io.Writer, do func(context.Context, *J, func(string)) (*R, error)) int {
	adoptOrphans()
	defer killDescendants()
	var mu sync.Mutex
	send := func(m message[R]) error {
		mu.Lock()
		defer mu.Unlock()
		return json.NewEncoder(stdout).Encode(m)
	}
	var job J
	var last message[R]
	err := json.NewDecoder(stdin).Decode(&job)
	if err == nil {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		go func() {
			_, _ = io.Copy(io.Discard, stdin)
			cancel()
			// Work that ignores the context must not outlive its parent.
			time.Sleep(grace / 2)
			killDescendants()
			os.Exit(1)
		}()
		last.Result, err = do(ctx, &job, func(text string) { _ = send(message[R]{Progress: text}) })
	}
	if err != nil {
		last = message[R]{Error: err.Error()}
	}
	if send(last) != nil {
		return 1
	}
	return 0
}
