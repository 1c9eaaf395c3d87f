package javascript

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync/atomic"

	"github.com/org/verify-action/internal/proc"
)

// hostJob is the job file of a host; job.cjs describes the fields.
type hostJob struct {
	Root     string     `json:"root"`
	Unit     string     `json:"unit"`
	File     string     `json:"file"`
	Log      string     `json:"log"`
	Work     string     `json:"work"`
	Only     [][]string `json:"only"`
	Done     []string   `json:"done"`
	Skip     []string   `json:"skip"`
	Others   []string   `json:"others"`
	Site     string     `json:"site"`
	Kind     string     `json:"kind"`
	Sabotage string     `json:"sabotage"`
	Forgery  string     `json:"forgery"`
}

// hostKey tells which hosts can take each other's jobs.
type hostKey struct {
	root    string
	command *command
}

// host is a runner's process, which does one job after another; see host.cjs.
type host struct {
	key     hostKey
	cmd     *exec.Cmd
	jobFile string
	input   io.WriteCloser
	output  atomic.Pointer[proc.Tail]
	// marks yields, for each job, whether the process is fit for another. It is
	// closed when the process has ended.
	marks chan bool
	jobs  int
	fit   bool
	// passed holds the tests that have passed here with no mutant, after an earlier job.
	passed map[string]bool
}

// do runs a job, starting the process for the first, and gives what it printed.
func (h *host) do(ctx context.Context, job hostJob) (string, error) {
	data, err := json.Marshal(job)
	if err = errors.Join(err, os.WriteFile(h.jobFile, data, 0o600), os.WriteFile(job.Log, nil, 0o600)); err != nil {
		return "", err
	}
	h.output.Store(&proc.Tail{})
	if h.jobs++; h.jobs > 1 {
		_, _ = h.input.Write([]byte{'\n'}) // a process that has ended closes marks
	} else if err := h.start(); err != nil {
		return "", err
	}
	select {
	case h.fit = <-h.marks:
	case <-ctx.Done():
		h.fit = false
	}
	return h.output.Load().String(), nil
}

func (h *host) start() error {
	printed, printer, err := os.Pipe()
	if err != nil {
		return err
	}
	h.cmd.Stdout, h.cmd.Stderr = printer, printer
	if h.input, err = h.cmd.StdinPipe(); err == nil {
		err = h.cmd.Start()
	}
	if err = errors.Join(err, printer.Close()); err != nil {
		return errors.Join(err, printed.Close())
	}
	h.marks = make(chan bool, 1)
	go func() { _ = proc.Wait(h.cmd) }() // the event log, not the exit status, says how tests ended
	go h.listen(printed)
	return nil
}

func (h *host) listen(printed *os.File) {
	defer close(h.marks)
	defer func() { _ = printed.Close() }()
	lines := bufio.NewReader(printed)
	for {
		line, err := lines.ReadSlice('\n')
		text, mark, marked := bytes.Cut(line, []byte("\x00verify-"))
		_, _ = h.output.Load().Write(text)
		if marked {
			select {
			case h.marks <- string(mark) == "fit\n":
			default:
			}
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return
		}
	}
}

func (h *host) stop() {
	proc.Kill(h.cmd)
	_ = os.Remove(h.jobFile) // the next suite's own files replace any that stay
}
