package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/sourcegraph/conc/panics"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/agents"
	"github.com/org/verify-action/internal/app/runner"
	"github.com/org/verify-action/internal/app/store"
	"github.com/org/verify-action/internal/engine"
	"github.com/org/verify-action/internal/hosted"
	"github.com/org/verify-action/internal/policy"
	"github.com/org/verify-action/internal/review"
)

const (
	// fetchAttempts is how often a fetch is tried before the check says that it failed.
	fetchAttempts = 5
	// wantedInterval is how soon a check notices that it was cancelled or superseded.
	wantedInterval = 500 * time.Millisecond
)

var errUnwanted = errors.New("the check is no longer wanted")

// result is what a check leaves for the review that publishes it.
type result struct {
	// Report is nil if there is a Failure.
	Report  *evidence.Report `json:"report,omitempty"`
	Failure string           `json:"failure,omitempty"`
	// Files holds the policy and the owners of the commit Base, which saves asking
	// the API for them. An absent file is nil.
	Base  string            `json:"base,omitempty"`
	Files map[string][]byte `json:"files,omitempty"`
}

func (r *result) readFile(_ context.Context, commit, path string) ([]byte, error) {
	data, known := r.Files[path]
	switch {
	case !known || commit != r.Base:
		return nil, errors.ErrUnsupported
	case data == nil:
		return nil, fs.ErrNotExist
	}
	return data, nil
}

// keepFiles fills Files. What it cannot read is left to the API.
func (r *result) keepFiles(ctx context.Context, change *engine.Change, base string) {
	entries, err := change.Store.List(ctx, base)
	if err != nil {
		return
	}
	r.Base, r.Files = base, map[string][]byte{}
	for _, path := range slices.Concat(policy.Paths(), policy.CodeownersPaths()) {
		r.Files[path] = nil
	}
	for _, entry := range entries {
		if _, wanted := r.Files[entry.Path]; wanted {
			data, err := change.Store.ReadFile(ctx, base, entry.Path)
			if r.Files[entry.Path] = append([]byte{}, data...); err != nil {
				delete(r.Files, entry.Path)
			}
		}
	}
}

// checkTime bounds a whole check: the fetches, the tests, and the rounds of a repair.
func (a *App) checkTime() time.Duration { return 3 * a.settings.limits.Time }

// check runs the check that a subject waits for, and has the result published.
func (a *App) check(ctx context.Context, m message, attempt int) error {
	stored, err := a.db.Check(ctx, m.subject())
	if stored == nil && err == nil && m.Step == stepClean {
		return a.runner.Folders.Drop(m.repo(), runner.Change{Number: m.Event.Number}.Folder())
	}
	if stored == nil || err != nil {
		return err
	}
	if stored.Result == nil {
		done, err := a.runWhileWanted(ctx, m, stored, attempt)
		if errors.Is(err, errUnwanted) {
			return nil
		}
		if err == nil {
			stored.Result, err = pack(done)
		}
		if err == nil {
			err = a.db.FinishCheck(ctx, stored)
		}
		if err != nil {
			return err
		}
	}
	_, err = a.send(ctx, rand.Text(), m.bare(stepPublish))
	return err
}

// runWhileWanted gives an error only if the check should be tried again, or is unwanted.
// Any other failure is its result.
func (a *App) runWhileWanted(ctx context.Context, m message, stored *store.Check, attempt int) (*result, error) {
	var job review.Job
	if err := json.Unmarshal([]byte(stored.Request), &job); err != nil {
		return nil, err
	}
	token, err := a.identity.Load().FetchToken(ctx, m.Event.Installation, m.Event.Repo)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go a.watch(ctx, stored, cancel)

	done := &result{}
	switch err = a.run(ctx, m, &job, token, done); {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.Is(err, runner.ErrFetch) && attempt < fetchAttempts:
		a.identity.Load().ForgetTokens(m.Event.Installation)
		return nil, err
	case err != nil:
		a.log.Warn("check failed", "subject", m.subject(), "head", job.Head, "error", err)
		done.Report, done.Failure = nil, redact(err.Error())
	}
	return done, nil
}

// watch cancels a check once another has taken its place, whichever process learns of that.
func (a *App) watch(ctx context.Context, stored *store.Check, cancel context.CancelCauseFunc) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wantedInterval):
		}
		if wanted, err := a.db.Wanted(ctx, stored); err == nil && !wanted {
			cancel(errUnwanted)
		}
	}
}

func (a *App) run(ctx context.Context, m message, job *review.Job, token string, done *result) (err error) {
	ctx, cancel := context.WithTimeout(ctx, a.checkTime())
	defer cancel()
	defer a.measureCheck(ctx, done)()
	change := runner.Change{
		Repo: m.repo(), CloneURL: cmp.Or(job.Begun.Pull.CloneURL, m.Event.CloneURL), DefaultBranch: job.DefaultBranch, Token: token,
		Number: job.Number, Group: job.Group, Head: job.Head, Base: job.Base, BaseRef: job.BaseRef, NoCache: job.NoCache,
	}
	crash := panics.Try(func() {
		done.Report, err = a.runner.Check(ctx, change, func(ctx context.Context, opened *engine.Change) (*evidence.Report, error) {
			done.keepFiles(ctx, opened, job.Base)
			return hosted.Judge(ctx, opened, job, agents.Access{Environ: a.settings.environ, Operator: true})
		})
	})
	switch {
	case crash != nil:
		a.log.Error("check crashed", "subject", m.subject(), "error", crash.AsError())
		return errors.New("the App itself failed; its log has the details")
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("the check took longer than the App's limit of %s; lower tests.budget or skip slow tests", a.checkTime())
	}
	return err
}

// measureCheck counts a check as running until the function that it gives is called.
func (a *App) measureCheck(ctx context.Context, done *result) (ended func()) {
	start := time.Now()
	a.metrics.running.Inc()
	return func() {
		a.metrics.running.Dec()
		select {
		case a.checked <- struct{}{}:
		default:
		}
		if errors.Is(ctx.Err(), context.Canceled) {
			return
		}
		verdict := evidence.VerifierError
		if done.Report != nil {
			verdict = done.Report.Verdict
		}
		a.metrics.checks.WithLabelValues(string(verdict)).Inc()
		a.metrics.checking.Observe(time.Since(start).Seconds())
	}
}
