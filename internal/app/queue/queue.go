// Package queue turns stored deliveries into River jobs.
//
// Deliveries about one subject, such as a pull request, are worked off together
// in a turn, and a subject has one turn at a time among all processes. An owner
// has only its share of turns in River at once and the rest wait outside it, so
// River's first come, first served goes round the owners.
package queue

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivertype"

	"github.com/org/verify-action/internal/app/store"
)

// Delivery is one thing that happened.
type Delivery struct {
	// ID is the same for repeats of a delivery.
	ID      string
	Subject string
	// Owner is whom the work is for. Owners get equal service.
	Owner int64
	// Slow is set on all deliveries of a subject whose turns are long. Those have
	// workers of their own, so they never hold up the rest.
	Slow bool
	Body string
}

// Options configures a Queue. Every field must be set.
type Options struct {
	// Handle does one turn. After an error or a crash it is called again with the
	// same deliveries and any newer ones, so it must be safe to repeat.
	Handle func(context.Context, *Turn) error
	// SlowWorkers and QuickWorkers are the turns that this process runs at once.
	SlowWorkers, QuickWorkers int
	// Share is the slow turns that one owner may have at once, among all processes.
	Share int
	// Timeout bounds one call of Handle.
	Timeout time.Duration
	// Lease is how long a process may be silent before others take over its turns.
	Lease time.Duration
	Log   *slog.Logger
}

// The lanes, which are River's queues.
const (
	quickLane = "quick"
	slowLane  = "slow"
)

// jobs is the part of River's client that is the same for every database.
type jobs interface {
	InsertMany(context.Context, []river.InsertManyParams) ([]*rivertype.JobInsertResult, error)
	JobGet(context.Context, int64) (*rivertype.JobRow, error)
	Start(context.Context) error
	Stop(context.Context) error
	StopAndCancel(context.Context) error
}

// Queue stores deliveries and works them off.
type Queue struct {
	db    *store.DB
	opts  Options
	river jobs

	intake   intake
	wake     chan struct{}
	stop     context.CancelFunc
	admitter sync.WaitGroup
}

// New gives a queue that stores deliveries at once, and works from Start on.
func New(db *store.DB, opts Options) (*Queue, error) {
	q := &Queue{db: db, opts: opts, wake: make(chan struct{}, 1)}
	config := &river.Config{
		Workers: river.NewWorkers(),
		Queues: map[string]river.QueueConfig{
			quickLane: {MaxWorkers: opts.QuickWorkers},
			slowLane:  {MaxWorkers: opts.SlowWorkers},
		},
		FetchCooldown:               20 * time.Millisecond,
		JobTimeout:                  opts.Timeout,
		RescueStuckJobsAfter:        2 * opts.Timeout,
		MaxAttempts:                 maxAttempts,
		CompletedJobRetentionPeriod: time.Hour,
		Logger:                      opts.Log,
	}
	river.AddWorker(config.Workers, &worker{q: q})
	var err error
	if db.Shared() {
		q.river, err = river.NewClient(riverpgxv5.New(db.Pool), config)
	} else {
		q.river, err = river.NewClient(riversqlite.New(db.DB), config)
	}
	return q, err
}

// Start begins to work. Only Stop ends that.
func (q *Queue) Start(ctx context.Context) error {
	if !q.db.Shared() {
		// No other process can hold a turn, so there is no lease to wait out.
		if _, err := q.db.ExecContext(ctx, `DELETE FROM turns`); err != nil {
			return err
		}
	}
	ctx = context.WithoutCancel(ctx)
	if err := q.river.Start(ctx); err != nil {
		return err
	}
	ctx, q.stop = context.WithCancel(ctx)
	q.admitter.Go(func() { q.admitAll(ctx) })
	return nil
}

// Stop lets running turns finish until ctx ends, then interrupts them. Those are
// taken up again by another process, or after the next Start.
func (q *Queue) Stop(ctx context.Context) error {
	if q.stop == nil {
		return nil
	}
	q.stop()
	q.admitter.Wait()
	if q.river.Stop(ctx) == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	return q.river.StopAndCancel(ctx)
}

// Pending counts the deliveries that are not yet worked off.
func (q *Queue) Pending(ctx context.Context) (int, error) {
	var n int
	err := q.db.QueryRowContext(ctx, `SELECT COUNT(*) FROM deliveries WHERE body IS NOT NULL`).Scan(&n)
	return n, err
}

// Prune forgets the deliveries that arrived before a time, done or not.
func (q *Queue) Prune(ctx context.Context, before time.Time) error {
	_, err := q.db.ExecContext(ctx, `DELETE FROM deliveries WHERE received_at < $1`, before.UnixMilli())
	return err
}

// Later gives an error that has the turn repeated at a time, without counting as a failure.
func Later(at time.Time) error { return river.JobSnooze(max(time.Until(at), time.Second)) }

func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}
