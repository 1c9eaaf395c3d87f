package javascript

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// maxJobs bounds the jobs of one host, since ES modules are never unloaded.
const maxJobs = 200

// pool keeps hosts between jobs. The zero value is ready.
//
// Jest isolates each job itself. Under the other runners the project's modules are
// loaded anew but its dependencies keep their state, so a failure in a used host
// counts only if the test passes there with no mutant. Otherwise the job is done
// again in a new process.
type pool struct {
	mu   sync.Mutex
	idle []*host
	// cold holds the units that have shown that they need a process of their own.
	cold sync.Map
}

func (p *pool) run(ctx context.Context, key hostKey, job hostJob, create func() (*host, error)) (string, error) {
	if _, cold := p.cold.Load(job.Unit); !cold {
		if h := p.take(key); h != nil {
			output, trusted, err := p.reuse(ctx, h, job)
			if trusted || err != nil || ctx.Err() != nil {
				return output, err
			}
		}
	}
	h, err := create()
	if err != nil {
		return "", err
	}
	defer p.release(h)
	return h.do(ctx, job)
}

// reuse runs a job in a used host, and tells whether its result can be trusted.
func (p *pool) reuse(ctx context.Context, h *host, job hostJob) (output string, trusted bool, err error) {
	defer p.release(h)
	output, err = h.do(ctx, job)
	if err != nil || ctx.Err() != nil || h.key.command.runner == jest && h.fit {
		return output, true, err
	}
	tests, mutated := fmt.Sprint(job.Unit, job.Only), job.Site+job.Sabotage+job.Forgery != ""
	switch {
	case allPassed(job.Log):
		h.passed[tests] = h.passed[tests] || !mutated
		return output, true, nil
	case !mutated:
		h.fit = false
		// A red test among many says nothing about the file's other tests.
		if job.Only != nil {
			p.cold.Store(job.Unit, true)
		}
		return output, false, nil
	case h.passed[tests]:
		return output, true, nil
	}
	job.Site, job.Sabotage, job.Forgery, job.Log = "", "", "", job.Log+".control"
	defer func() { _ = os.Remove(job.Log) }()
	fit := h.fit
	_, err = h.do(ctx, job)
	h.passed[tests] = allPassed(job.Log)
	h.fit = h.fit && fit && h.passed[tests]
	return output, h.passed[tests], err
}

var trouble = regexp.MustCompile(`"status":"(failed|crashed|timed-out|not-run)"|\{"e":"error"`)

func allPassed(log string) bool {
	events, err := os.ReadFile(log)
	ended := strings.Contains(string(events), `"e":"end"`) && strings.Contains(string(events), `{"e":"done"}`)
	return err == nil && (ended && !trouble.Match(events) || strings.Contains(string(events), uncollected))
}

func (p *pool) take(key hostKey) *host {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, h := range slices.Backward(p.idle) {
		if h.key == key {
			p.idle = slices.Delete(p.idle, i, i+1)
			return h
		}
	}
	return nil
}

func (p *pool) release(h *host) {
	if !h.fit || h.jobs >= maxJobs {
		h.stop()
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.idle = append(p.idle, h); len(p.idle) > 2*runtime.GOMAXPROCS(0) {
		p.idle[0].stop()
		p.idle = p.idle[1:]
	}
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, h := range p.idle {
		h.stop()
	}
	p.idle = nil
}
