package python

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/mutation"
)

// stopGrace is how long a host gets to end a job, or all its jobs and itself.
const stopGrace = 3 * time.Second

// order is what the run-time package is started with; see __main__.py.
type order struct {
	Files []string `json:"files"`
	Job   *request `json:"job"`
	// Marker is the file in which it says which runner it uses.
	Marker    string     `json:"marker"`
	Discovery *discovery `json:"discovery"`
}

// request is a job, or with Cancel the wish to kill one; see suite.py.
type request struct {
	ID      int      `json:"id"`
	Cancel  bool     `json:"cancel"`
	Unit    string   `json:"unit"`
	Tests   []string `json:"tests"`
	Done    []string `json:"done"`
	Mutant  string   `json:"mutant"`
	Forgery string   `json:"forgery"`
	Plain   bool     `json:"plain"`
	Log     string   `json:"log"`
	// Folder is the job's own, for its output and its temporary files.
	Folder string `json:"folder"`
}

// answer is first a host's greeting, then the end of the job ID.
type answer struct {
	ID int `json:"id"`
	// Safe is set when forks of the host share nothing.
	Safe bool `json:"safe"`
	// Early names the sites and sabotages whose code ran while the tests were imported.
	Early []string `json:"early"`
}

// host is a process that has imported a project's tests, and forks for each job.
type host struct {
	// greeting may be read once greeted is closed. gone is closed when the process has ended.
	greeting      answer
	greeted, gone chan struct{}
	kill          context.CancelFunc

	mu       sync.Mutex
	requests io.WriteCloser
	waiting  []chan struct{}
}

// startHost gives nil where the process cannot be started; a fresh process then says why.
func (r *runner) startHost(ctx context.Context, p *project) *host {
	ctx, kill := context.WithCancel(context.WithoutCancel(ctx))
	h := &host{greeted: make(chan struct{}), gone: make(chan struct{}), kill: kill}
	cmd, err := r.command(ctx, p, r.home, p.units, nil)
	var answers io.Reader
	if err == nil {
		h.requests, err = cmd.StdinPipe()
	}
	if err == nil {
		answers, err = cmd.StdoutPipe()
	}
	if err != nil || cmd.Start() != nil {
		kill()
		return nil
	}
	go func() {
		defer close(h.gone)
		h.listen(json.NewDecoder(answers))
		_ = proc.Wait(cmd) // jobs that it did not finish are run again in fresh processes
	}()
	return h
}

func (h *host) listen(answers *json.Decoder) {
	err := answers.Decode(&h.greeting)
	close(h.greeted)
	for a := (answer{}); err == nil && answers.Decode(&a) == nil; {
		h.mu.Lock()
		if a.ID >= 0 && a.ID < len(h.waiting) && h.waiting[a.ID] != nil {
			close(h.waiting[a.ID])
			h.waiting[a.ID] = nil
		}
		h.mu.Unlock()
	}
}

// takes tells whether a fork can run under a mutant: not if its code has already run.
func (h *host) takes(ctx context.Context, m mutation.Mutant) bool {
	if h == nil {
		return false
	}
	select {
	case <-h.greeted:
		return h.greeting.Safe && !slices.Contains(h.greeting.Early, m.ID) && !slices.Contains(h.greeting.Early, m.Site)
	case <-ctx.Done():
		return false
	}
}

// run does a job, and tells whether the host saw it to its end.
func (h *host) run(ctx context.Context, req request) bool {
	ended := make(chan struct{})
	h.mu.Lock()
	req.ID, h.waiting = len(h.waiting), append(h.waiting, ended)
	h.mu.Unlock()
	h.send(req)
	select {
	case <-ended:
		return true
	case <-h.gone:
		return false
	case <-ctx.Done():
	}
	h.send(request{ID: req.ID, Cancel: true})
	select {
	case <-ended:
	case <-h.gone:
	case <-time.After(stopGrace):
	}
	return true
}

func (h *host) send(req request) {
	line, _ := json.Marshal(req)                // strings and numbers always encode
	_, _ = h.requests.Write(append(line, '\n')) // a host that has died shows as gone
}

// stop lets the host kill its jobs, which are in process groups of their own.
func (h *host) stop() {
	_ = h.requests.Close()
	select {
	case <-h.gone:
	case <-time.After(stopGrace):
	}
	h.kill()
	<-h.gone
}
