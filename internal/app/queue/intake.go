package queue

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/org/verify-action/internal/app/store"
)

// writeTimeout is about as long as GitHub waits for an answer.
const writeTimeout = 10 * time.Second

// intake gathers the deliveries that arrive during one commit into the next, so
// that they share its wait for the disk.
type intake struct {
	writing sync.Mutex
	mu      sync.Mutex
	open    *batch
	// waiting counts the calls of Add under way, and crowded is when several last were.
	waiting atomic.Int64
	crowded atomic.Pointer[time.Time]
}

// In a burst, burstSize deliveries wait at once, at least every burstGap.
const (
	burstSize = 3
	burstGap  = 500 * time.Millisecond
)

func (in *intake) inBurst() bool {
	last := in.crowded.Load()
	return last != nil && time.Since(*last) < burstGap
}

type batch struct {
	entries []*entry
	done    chan struct{}
	err     error
}

type entry struct {
	Delivery
	fresh bool
}

// Add returns once the delivery is on disk. It reports false for a repeat, which changes nothing.
func (q *Queue) Add(ctx context.Context, d Delivery) (fresh bool, err error) {
	in, e := &q.intake, &entry{Delivery: d}
	defer in.waiting.Add(-1)
	if in.waiting.Add(1) >= burstSize {
		in.crowded.Store(new(time.Now()))
	}
	in.mu.Lock()
	first := in.open == nil
	if first {
		in.open = &batch{done: make(chan struct{})}
	}
	b := in.open
	b.entries = append(b.entries, e)
	in.mu.Unlock()

	if first {
		in.writing.Lock()
		in.mu.Lock()
		in.open = nil
		in.mu.Unlock()
		b.err = q.write(ctx, b.entries)
		in.writing.Unlock()
		close(b.done)
		q.nudge()
	}
	<-b.done
	return e.fresh, b.err
}

func (q *Queue) write(ctx context.Context, entries []*entry) error {
	// The batch holds other callers' deliveries too.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	// Two processes that take their rows in the same order cannot deadlock.
	slices.SortStableFunc(entries, func(a, b *entry) int { return cmp.Compare(a.ID, b.ID) })
	return q.db.Persist(ctx, func(tx *sql.Tx) error {
		insert, err := tx.PrepareContext(ctx, `
			INSERT INTO deliveries (id, subject, owner, slow, body, received_at) VALUES ($1, $2, $3, $4, $5, $6)
			ON CONFLICT (id) DO NOTHING`)
		if err != nil {
			return err
		}
		defer func() { _ = insert.Close() }()
		now := time.Now().UnixMilli()
		for _, e := range entries {
			if e.fresh, err = store.Changed(insert.ExecContext(ctx, e.ID, e.Subject, e.Owner, flag(e.Slow), e.Body, now)); err != nil {
				return err
			}
		}
		return nil
	})
}
