package queue

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/org/verify-action/internal/app/store"
)

const (
	// Admission pauses before each round, and for up to maxPauses while a burst of
	// deliveries lasts. Acknowledging those is urgent and their work is not, and
	// waiting merges more of them into one turn.
	admitPause = 50 * time.Millisecond
	maxPauses  = 100
	// admitInterval is how soon a process notices what another one left.
	admitInterval = time.Second
)

// ticket is a River job's claim to a subject. A job whose ticket is no longer in
// the table of turns does nothing.
type ticket struct {
	Subject string `json:"subject"`
	Ticket  string `json:"ticket"`
}

func (ticket) Kind() string { return "turn" }

// line is one owner's place in one lane.
type line struct {
	owner int64
	slow  bool
}

type admission struct {
	ticket
	line
}

func (q *Queue) nudge() {
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

func (q *Queue) admitAll(ctx context.Context) {
	ticker := time.NewTicker(admitInterval)
	defer ticker.Stop()
	var err error
	for {
		if err = errors.Join(err, q.admit(ctx)); err != nil && ctx.Err() == nil {
			q.opts.Log.Error("admitting jobs", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-q.wake:
			err = nil
		case <-ticker.C:
			err = q.reclaim(ctx)
		}
		q.pause(ctx)
	}
}

func (q *Queue) pause(ctx context.Context) {
	for range maxPauses {
		time.Sleep(admitPause)
		if !q.intake.inBurst() || ctx.Err() != nil {
			return
		}
	}
}

// admit gives a turn and a job to each waiting subject whose owner has room.
// Should the process die between the two, reclaim frees the turn.
func (q *Queue) admit(ctx context.Context) error {
	var admitted []admission
	err := q.db.Transact(ctx, store.AdmissionLock, func(tx *sql.Tx) (err error) {
		admitted, err = q.choose(ctx, tx)
		for i := 0; i < len(admitted) && err == nil; i++ {
			a := admitted[i]
			_, err = tx.ExecContext(ctx, `INSERT INTO turns (subject, ticket, owner, slow, held_until) VALUES ($1, $2, $3, $4, $5)`,
				a.Subject, a.Ticket, a.owner, flag(a.slow), q.leaseEnd())
		}
		return err
	})
	if err != nil || len(admitted) == 0 {
		return err
	}
	return q.enqueue(context.WithoutCancel(ctx), admitted)
}

func (q *Queue) choose(ctx context.Context, tx *sql.Tx) ([]admission, error) {
	active, err := store.Select(ctx, tx, func(l *line) []any { return []any{&l.owner, &l.slow} },
		`SELECT owner, slow FROM turns WHERE resting = 0`)
	if err != nil {
		return nil, err
	}
	waiting, err := store.Select(ctx, tx, func(a *admission) []any { return []any{&a.Subject, &a.owner, &a.slow} }, `
		SELECT subject, MAX(owner), MAX(slow) FROM deliveries
		WHERE body IS NOT NULL AND subject NOT IN (SELECT subject FROM turns)
		GROUP BY subject ORDER BY MIN(received_at), subject`)
	taken := map[line]int{}
	for _, l := range active {
		taken[l]++
	}
	share := map[bool]int{true: q.opts.Share, false: q.opts.QuickWorkers}
	var chosen []admission
	for _, a := range waiting {
		if taken[a.line]++; taken[a.line] <= share[a.slow] {
			a.Ticket = rand.Text()
			chosen = append(chosen, a)
		}
	}
	return chosen, err
}

func (q *Queue) enqueue(ctx context.Context, admitted []admission) error {
	var params []river.InsertManyParams
	for _, a := range admitted {
		lane := quickLane
		if a.slow {
			lane = slowLane
		}
		params = append(params, river.InsertManyParams{Args: a.ticket, InsertOpts: &river.InsertOpts{Queue: lane}})
	}
	inserted, err := q.river.InsertMany(ctx, params)
	if err != nil {
		return err
	}
	return q.db.Transact(ctx, store.NoLock, func(tx *sql.Tx) (err error) {
		for i := 0; i < len(admitted) && err == nil; i++ {
			_, err = tx.ExecContext(ctx, `UPDATE turns SET job = $1 WHERE subject = $2 AND ticket = $3`,
				inserted[i].Job.ID, admitted[i].Subject, admitted[i].Ticket)
		}
		return err
	})
}

// waitingStates are those of a job that River will still hand to a worker.
var waitingStates = []rivertype.JobState{rivertype.JobStateAvailable, rivertype.JobStateScheduled, rivertype.JobStateRetryable}

// reclaim frees the turns of processes that have died. River itself would wait
// for longer than the longest check before it did so.
func (q *Queue) reclaim(ctx context.Context) error {
	type lapsed struct {
		ticket
		job int64
	}
	now := time.Now().UnixMilli()
	turns, err := store.Select(ctx, q.db, func(l *lapsed) []any { return []any{&l.Subject, &l.Ticket, &l.job} },
		`SELECT subject, ticket, job FROM turns WHERE held_until < $1`, now)
	for i := 0; i < len(turns) && err == nil; i++ {
		t := turns[i]
		var job *rivertype.JobRow
		switch job, err = q.river.JobGet(ctx, t.job); {
		case err == nil && slices.Contains(waitingStates, job.State):
			_, err = q.db.ExecContext(ctx, `UPDATE turns SET held_until = $1 WHERE subject = $2 AND ticket = $3`, q.leaseEnd(), t.Subject, t.Ticket)
		case err == nil || errors.Is(err, rivertype.ErrNotFound):
			_, err = q.db.ExecContext(ctx, `DELETE FROM turns WHERE subject = $1 AND ticket = $2 AND held_until < $3`, t.Subject, t.Ticket, now)
		}
	}
	return err
}

func (q *Queue) leaseEnd() int64 { return time.Now().Add(q.opts.Lease).UnixMilli() }
