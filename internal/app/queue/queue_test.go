//go:build unix

package queue

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/org/verify-action/internal/app/store"
	"github.com/org/verify-action/internal/testkit/postgres"
)

const patience = 2 * time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// rig is one database on which a test starts queues.
type rig struct {
	*testing.T
	db *store.DB
}

func TestQueue(t *testing.T) {
	postgres.OnBoth(t, func(t *testing.T, address string) {
		db, err := store.Open(t.Context(), address, t.TempDir())
		must(t, err)
		t.Cleanup(func() { must(t, db.Close()) })
		for name, test := range map[string]func(rig){
			"each delivery is worked off once, one turn of a subject at a time": onceEach,
			"a busy owner does not starve another":                              fairness,
			"slow turns do not hold up quick ones":                              lanes,
			"a turn that fails, panics or must wait is repeated":                repeats,
			"the turn of a dead process is taken over":                          takeover,
			"a turn that loses its lease is interrupted":                        lostLease,
			"a turn that a stop interrupts is taken up again":                   stopAndStart,
		} {
			t.Run(name, func(t *testing.T) { test(rig{t, db}) })
		}
	})
}

func (r rig) queue(handle func(context.Context, *Turn) error) *Queue {
	q, err := New(r.db, Options{
		Handle: handle, SlowWorkers: 1, QuickWorkers: 4, Share: 1, Timeout: patience, Lease: 10 * time.Second, Log: slog.New(slog.DiscardHandler),
	})
	must(r.T, err)
	r.Cleanup(func() { must(r.T, q.Stop(context.Background())) })
	return q
}

func (r rig) start(handle func(context.Context, *Turn) error) *Queue {
	q := r.queue(handle)
	must(r.T, q.Start(r.Context()))
	return q
}

func (r rig) add(q *Queue, subject string, owner int64, slow bool) {
	_, err := q.Add(r.Context(), Delivery{ID: r.Name() + subject, Subject: subject, Owner: owner, Slow: slow})
	must(r.T, err)
}

func (r rig) drain(q *Queue) {
	r.Helper()
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		pending, err := q.Pending(r.Context())
		if must(r.T, err); pending == 0 {
			return
		}
		if time.Since(start) > patience {
			r.Fatalf("%d deliveries are still pending", pending)
		}
	}
}

func (r rig) await(signal <-chan struct{}) {
	r.Helper()
	select {
	case <-signal:
	case <-time.After(patience):
		r.Fatal("the turn did not come")
	}
}

func onceEach(r rig) {
	var busy, handled sync.Map
	var total, fresh atomic.Int64
	handle := func(_ context.Context, turn *Turn) error {
		if _, overlaps := busy.LoadOrStore(turn.Subject, true); overlaps {
			r.Errorf("%s has two turns at once", turn.Subject)
		}
		defer busy.Delete(turn.Subject)
		time.Sleep(10 * time.Millisecond)
		for _, d := range turn.Deliveries {
			if _, again := handled.LoadOrStore(d.Body, true); again {
				r.Errorf("%s was handled twice", d.ID)
			}
			total.Add(1)
		}
		return nil
	}
	queues := []*Queue{r.start(handle)}
	if r.db.Shared() {
		queues = append(queues, r.start(handle))
	}
	var senders sync.WaitGroup
	for sender := range 10 {
		senders.Go(func() {
			for i := range 100 {
				id := fmt.Sprint("once", (i+sender*7)%100)
				isNew, err := queues[sender%len(queues)].Add(r.Context(), Delivery{ID: id, Subject: id[len(id)-1:], Body: id})
				if err != nil {
					r.Error(err)
				}
				fresh.Add(int64(flag(isNew)))
			}
		})
	}
	senders.Wait()
	r.drain(queues[0])
	if fresh.Load() != 100 || total.Load() != 100 {
		r.Errorf("of 100 deliveries, %d were new and %d handled", fresh.Load(), total.Load())
	}
	must(r.T, queues[0].Prune(r.Context(), time.Now().Add(time.Second)))
	if isNew, err := queues[0].Add(r.Context(), Delivery{ID: "once1", Subject: "1", Body: "again"}); !isNew || err != nil {
		r.Errorf("a pruned delivery is still known: %v", err)
	}
	r.drain(queues[0])
}

func fairness(r rig) {
	var order []string
	q := r.queue(func(_ context.Context, turn *Turn) error { order = append(order, turn.Subject); return nil })
	for i := range 8 {
		r.add(q, fmt.Sprint("busy", i), 1, true)
	}
	r.add(q, "other", 2, true)
	must(r.T, q.Start(r.Context()))
	r.drain(q)
	must(r.T, q.Stop(r.Context()))
	if len(order) != 9 || slices.Index(order, "other") > 1 {
		r.Errorf("the order was %v", order)
	}
}

func lanes(r rig) {
	slowBegan, quickDone := make(chan struct{}), make(chan struct{})
	q := r.start(func(_ context.Context, turn *Turn) error {
		if turn.Subject == "quick" {
			close(quickDone)
		} else {
			close(slowBegan)
			<-quickDone
		}
		return nil
	})
	r.add(q, "slow", 1, true)
	r.await(slowBegan)
	r.add(q, "quick", 1, false)
	r.drain(q)
}

func repeats(r rig) {
	var attempts []int
	q := r.start(func(_ context.Context, turn *Turn) error {
		switch attempts = append(attempts, turn.Attempt); len(attempts) {
		case 1:
			return errors.New("failed")
		case 2:
			return Later(time.Now())
		case 3:
			panic("broke")
		}
		return nil
	})
	r.add(q, "repeat", 1, false)
	r.drain(q)
	must(r.T, q.Stop(r.Context()))
	if want := []int{1, 2, 2, 3}; !slices.Equal(attempts, want) {
		r.Errorf("the attempts were %v, want %v", attempts, want)
	}
}

func takeover(r rig) {
	q := r.start(func(context.Context, *Turn) error { return nil })
	_, err := r.db.Exec(`INSERT INTO turns (subject, ticket, owner, slow, held_until) VALUES ('orphan', 'dead', 1, 0, $1)`, time.Now().Add(time.Second).UnixMilli())
	must(r.T, err)
	r.add(q, "orphan", 1, false)
	r.drain(q)
}

// interruptible blocks in its first turn until that is interrupted.
func interruptible(began chan<- struct{}, cause *error) func(context.Context, *Turn) error {
	var turns atomic.Int64
	return func(ctx context.Context, _ *Turn) error {
		if turns.Add(1) > 1 {
			return nil
		}
		close(began)
		<-ctx.Done()
		*cause = context.Cause(ctx)
		return ctx.Err()
	}
}

func lostLease(r rig) {
	var cause error
	began := make(chan struct{})
	q := r.start(interruptible(began, &cause))
	r.add(q, "lost", 1, false)
	r.await(began)
	_, err := r.db.Exec(`DELETE FROM turns`)
	must(r.T, err)
	r.drain(q)
	must(r.T, q.Stop(r.Context()))
	if !errors.Is(cause, errLeaseLost) {
		r.Errorf("the turn ended with %v", cause)
	}
}

func stopAndStart(r rig) {
	var cause error
	began := make(chan struct{})
	handle := interruptible(began, &cause)
	q := r.start(handle)
	r.add(q, "stopped", 1, true)
	r.await(began)
	ctx, cancel := context.WithTimeout(r.Context(), 50*time.Millisecond)
	defer cancel()
	must(r.T, q.Stop(ctx))
	if pending, _ := q.Pending(r.Context()); pending != 1 || !strings.Contains(fmt.Sprint(cause), "stop") {
		r.Errorf("%d deliveries are pending, and the turn ended with %v", pending, cause)
	}
	r.drain(r.start(handle))
}
