package repair

import (
	"context"
	"sync"
	"time"

	"github.com/sourcegraph/conc"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/gate"
	"github.com/org/verify-action/loop"
)

// heartbeat is the most time that a killed loop can forget having spent.
const heartbeat = time.Second

// meter measures a loop against its budgets. It is safe for concurrent use.
type meter struct {
	limits evidence.Spent

	mu       sync.Mutex
	spent    evidence.Spent
	at       time.Time
	commands int
	save     func(evidence.Spent)
}

// run starts the clock, and has save told what is spent until stop is called.
func (m *meter) run(save func(evidence.Spent)) (stop func()) {
	m.at, m.save = time.Now(), save
	m.read()
	ticker, done := time.NewTicker(heartbeat), make(chan struct{})
	var beating conc.WaitGroup
	beating.Go(func() {
		for {
			select {
			case <-ticker.C:
				m.read()
			case <-done:
				return
			}
		}
	})
	return func() {
		ticker.Stop()
		close(done)
		beating.Wait()
	}
}

// update brings the times up to date, applies change, and saves the result.
func (m *meter) update(change func()) evidence.Spent {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	elapsed := now.Sub(m.at).Seconds()
	m.at, m.spent.Seconds = now, m.spent.Seconds+elapsed
	if m.commands > 0 {
		m.spent.CommandSeconds += elapsed
	}
	change()
	m.save(m.spent)
	return m.spent
}

func (m *meter) read() evidence.Spent { return m.update(func() {}) }

// Call implements agents.Meter.
func (m *meter) Call() (err error) {
	m.update(func() {
		if err = exhausted(m.spent, m.limits); err == nil {
			m.spent.ModelCalls++
		}
	})
	return err
}

// Add implements agents.Meter.
func (m *meter) Add(tokens int64, cost float64) {
	m.update(func() { m.spent.Tokens, m.spent.Cost = m.spent.Tokens+max(tokens, 0), m.spent.Cost+max(cost, 0) })
}

func exhausted(spent, limits evidence.Spent) error {
	if reason := loop.Exhausted(spent, limits); reason != "" {
		return &gate.Refusal{Gate: "budget", Verdict: evidence.BudgetExhausted, Reason: reason}
	}
	return nil
}

// within calls work with a context that ends when one budget of time does. limit
// holds that budget alone, and left is the seconds that remain of it.
func within(ctx context.Context, limit evidence.Spent, left float64, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(left*float64(time.Second)), exhausted(limit, limit))
	defer cancel()
	err := work(ctx)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// turn holds an agent's turn to the wall time.
func (m *meter) turn(ctx context.Context, work func(context.Context) error) error {
	return within(ctx, evidence.Spent{Seconds: m.limits.Seconds}, m.limits.Seconds-m.read().Seconds, work)
}

// command holds a command to the command time, and counts it.
func (m *meter) command(ctx context.Context, work func(context.Context) error) error {
	spent := m.update(func() { m.commands++ })
	defer m.update(func() { m.commands-- })
	return within(ctx, evidence.Spent{CommandSeconds: m.limits.CommandSeconds}, m.limits.CommandSeconds-spent.CommandSeconds, work)
}
