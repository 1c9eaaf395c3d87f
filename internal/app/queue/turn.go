package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"github.com/org/verify-action/internal/app/store"
)

const (
	// With maxBackoff, maxAttempts outlasts an outage of days.
	maxAttempts = 1000
	maxBackoff  = 5 * time.Minute
)

var errLeaseLost = errors.New("the turn has passed to another process")

// Turn is the pending deliveries of one subject.
type Turn struct {
	Subject string
	// Deliveries is in the order of arrival, and never empty.
	Deliveries []Delivery
	// Attempt counts from 1, and goes up with each failure.
	Attempt int
}

type worker struct {
	river.WorkerDefaults[ticket]
	q *Queue
}

func (*worker) NextRetry(job *river.Job[ticket]) time.Time {
	wait := min(time.Second<<min(job.Attempt-1, 16), maxBackoff)
	return time.Now().Add(wait/2 + rand.N(wait/2))
}

func (w *worker) Work(ctx context.Context, job *river.Job[ticket]) error {
	q := w.q
	if held, err := q.hold(ctx, job.Args, false); !held {
		return err
	}
	defer q.nudge()
	turn := &Turn{Subject: job.Args.Subject, Attempt: job.Attempt}
	err := q.take(ctx, job.Args, turn)
	interrupted := errors.Is(ctx.Err(), context.Canceled)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	_, snoozed := errors.AsType[*river.JobSnoozeError](err)
	switch {
	case err == nil:
		return q.end(ctx, job.Args, turn)
	case interrupted:
		return river.JobSnooze(0)
	case snoozed:
		return err
	}
	// While it waits for its retry, the turn does not use up its owner's share.
	_, holdErr := q.hold(ctx, job.Args, true)
	return errors.Join(err, holdErr)
}

// take calls the handler, and renews the lease meanwhile.
func (q *Queue) take(ctx context.Context, t ticket, turn *Turn) (err error) {
	fields := func(d *Delivery) []any { return []any{&d.ID, &d.Subject, &d.Owner, &d.Slow, &d.Body} }
	turn.Deliveries, err = store.Select(ctx, q.db, fields, `
		SELECT id, subject, owner, slow, body FROM deliveries
		WHERE subject = $1 AND body IS NOT NULL ORDER BY received_at, id`, t.Subject)
	if err != nil || len(turn.Deliveries) == 0 {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	var renewing sync.WaitGroup
	defer renewing.Wait()
	defer cancel(nil)
	renewing.Go(func() { q.renew(ctx, t, cancel) })
	if err := q.opts.Handle(ctx, turn); err != nil {
		return fmt.Errorf("%s: %w", turn.Subject, err)
	}
	return nil
}

// renew ends the turn before its lease does, if the lease cannot be extended.
func (q *Queue) renew(ctx context.Context, t ticket, cancel context.CancelCauseFunc) {
	margin := q.opts.Lease * 4 / 5
	lapse := time.AfterFunc(margin, func() { cancel(errLeaseLost) })
	defer lapse.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(q.opts.Lease / 5):
		}
		asked := time.Now()
		if held, err := q.hold(ctx, t, false); held {
			lapse.Reset(margin - time.Since(asked))
		} else if err == nil {
			cancel(errLeaseLost)
		}
	}
}

// hold extends the lease, and reports whether the ticket is still good.
func (q *Queue) hold(ctx context.Context, t ticket, resting bool) (bool, error) {
	return store.Changed(q.db.ExecContext(ctx, `UPDATE turns SET held_until = $1, resting = $2 WHERE subject = $3 AND ticket = $4`,
		q.leaseEnd(), flag(resting), t.Subject, t.Ticket))
}

// end gives up the turn and marks its deliveries as done.
func (q *Queue) end(ctx context.Context, t ticket, turn *Turn) error {
	return q.db.Transact(ctx, store.NoLock, func(tx *sql.Tx) error {
		held, err := store.Changed(tx.ExecContext(ctx, `DELETE FROM turns WHERE subject = $1 AND ticket = $2`, t.Subject, t.Ticket))
		for i := 0; held && err == nil && i < len(turn.Deliveries); i++ {
			_, err = tx.ExecContext(ctx, `UPDATE deliveries SET body = NULL WHERE id = $1`, turn.Deliveries[i].ID)
		}
		return err
	})
}
