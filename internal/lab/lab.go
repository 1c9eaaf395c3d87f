package lab

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/org/verify-action/internal/worker"
)

// Serve makes this process the engine's worker, and gives its exit status. A
// program that uses the engine calls it first thing when worker.Asked.
func Serve(stdin io.Reader, stdout io.Writer) int {
	return worker.Serve(context.Background(), stdin, stdout, func(ctx context.Context, job *Job, progress func(string)) (*Observations, error) {
		l := &lab{job: job, env: os.Environ(), progress: progress, seen: &Observations{}}
		l.run(ctx)
		return l.seen, nil
	})
}

// lab is the state of one job.
type lab struct {
	job *Job
	// env is what code under test may see.
	env      []string
	progress func(string)
	studies  []*study
	seen     *Observations
}

func (l *lab) run(ctx context.Context) {
	budget := time.Duration(l.job.Policy.Tests.Budget)
	ctx, cancel := context.WithTimeoutCause(ctx, budget,
		fmt.Errorf("the time budget of %s ended; raise tests.budget in the policy", budget))
	defer cancel()
	defer l.close()

	if err := l.setUp(ctx); err != nil {
		l.fail(err)
		return
	}
	if l.job.Try != "" {
		l.try(ctx)
		return
	}
	if l.job.Contracts.Only {
		l.tryContracts(ctx)
		return
	}
	for _, language := range Languages() {
		if !l.concerns(language) {
			continue
		}
		// Analysis is bounded by the size of the code, so the budget is for tests.
		s, err := l.analyse(context.WithoutCancel(ctx), language)
		if err != nil {
			l.fail(fmt.Errorf("analysing %s: %w", language.Name, err))
			continue
		}
		l.studies, l.seen.Studies = append(l.studies, s), append(l.seen.Studies, s.Study)
	}
	if l.job.Static || !l.job.PolicyElsewhere && len(UnknownNames(l.job.Policy, l.seen)) > 0 {
		return
	}
	l.traceCriteria()
	replay := l.planReplays()
	for _, s := range l.studies {
		s.prove(ctx)
	}
	l.tryContracts(ctx)
	l.tryCriteria(ctx)
	replay(ctx)
	l.seen.Unsteady = l.seen.Unsteady || ctx.Err() != nil
}

func (l *lab) fail(err error) {
	l.seen.Failure, l.seen.Unsteady = cmp.Or(l.seen.Failure, err.Error()), true
}

func (l *lab) close() {
	for _, s := range l.studies {
		s.head.close()
		s.base.close()
	}
}

// concerns reports whether the job needs this language looked at.
func (l *lab) concerns(language Language) bool {
	job := l.job
	if !slices.ContainsFunc(job.Head.Files, language.Owns) && !slices.ContainsFunc(job.Changed, language.Owns) {
		return false
	}
	if job.All || len(job.Policy.Guards) > 0 || job.HasCriteria() {
		return true
	}
	return slices.ContainsFunc(job.Changed, func(file string) bool {
		others := slices.ContainsFunc(Languages(), func(other Language) bool { return other.Owns(file) })
		return language.Owns(file) || !others && !Prose(file)
	})
}
