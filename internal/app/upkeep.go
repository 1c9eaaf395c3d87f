package app

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/org/verify-action/internal/app/queue"
	"github.com/org/verify-action/internal/github"
)

const (
	upkeepSubject  = "upkeep"
	upkeepInterval = 5 * time.Minute
	// redeliveryWindow is how long GitHub keeps a delivery, and redeliveryOverlap
	// how late one may show up in its list.
	redeliveryWindow  = 3 * 24 * time.Hour
	redeliveryOverlap = 10 * time.Minute
	redeliveryMark    = "redelivery"
	// deliveryMemory outlasts the time in which Enterprise Server can repeat a delivery.
	deliveryMemory = 8 * 24 * time.Hour
	maxReportBytes = 1 << 30
	trimPause      = time.Minute
)

// scheduleUpkeep goes through the queue, so that one process at a time does the
// work and a failure is tried again.
func (a *App) scheduleUpkeep() {
	for {
		if _, err := a.queue.Add(a.life, queue.Delivery{ID: rand.Text(), Subject: upkeepSubject}); err != nil {
			a.log.Error("scheduling upkeep", "error", err)
		}
		select {
		case <-a.life.Done():
			return
		case <-time.After(upkeepInterval):
		}
	}
}

func (a *App) upkeep(ctx context.Context) error {
	now := time.Now()
	return errors.Join(
		a.queue.Prune(ctx, now.Add(-deliveryMemory)),
		a.db.PruneChecks(ctx, now.Add(-deliveryMemory)),
		a.db.PruneRuns(ctx, now, maxReportBytes),
		a.redeliver(ctx, now),
	)
}

// redeliver asks again for the deliveries that did not arrive. GitHub never repeats one by itself.
func (a *App) redeliver(ctx context.Context, now time.Time) error {
	last, err := a.db.Mark(ctx, redeliveryMark)
	if err != nil {
		return err
	}
	identity := a.identity.Load()
	attempts, err := identity.Attempts(ctx, now.Add(-min(now.Sub(last)+redeliveryOverlap, redeliveryWindow)))
	if github.Missing(err) {
		return nil // older Enterprise Servers keep no such list
	} else if err != nil {
		return err
	}
	for _, attempt := range missed(attempts) {
		a.metrics.redeliveries.Inc()
		err := identity.Redeliver(ctx, attempt)
		// GitHub refuses one that has just grown too old.
		if status := github.Status(err); err != nil && (status < http.StatusBadRequest || status >= http.StatusInternalServerError) {
			return err
		}
	}
	return a.db.SetMark(ctx, redeliveryMark, now)
}

// missed takes attempts, newest first, and gives one for each delivery that is
// worth asking for again, oldest first. One that the App has refused twice is not.
func missed(attempts []github.Attempt) []github.Attempt {
	settled := map[string]bool{}
	for _, attempt := range attempts {
		class := attempt.Status / 100
		settled[attempt.Delivery] = settled[attempt.Delivery] || class == 2 || class == 4 && attempt.Repeat
	}
	var wanted []github.Attempt
	for _, attempt := range slices.Backward(attempts) {
		if !settled[attempt.Delivery] {
			wanted, settled[attempt.Delivery] = append(wanted, attempt), true
		}
	}
	return wanted
}

// trimDisk keeps this machine's work folders within their limit.
func (a *App) trimDisk() {
	for {
		size, err := a.runner.Folders.Trim(a.settings.maxDisk)
		if a.metrics.disk.Set(float64(size)); err != nil {
			a.log.Error("trimming the work folders", "error", err)
		}
		select {
		case <-a.life.Done():
			return
		case <-time.After(trimPause):
		}
		select {
		case <-a.life.Done():
			return
		case <-a.checked:
		case <-time.After(time.Hour):
		}
	}
}
