package github

import (
	"context"
	"errors"
	"time"

	gh "github.com/google/go-github/v60/github"
)

// Attempt is one try of GitHub's to deliver a webhook.
type Attempt struct {
	ID int64
	// Delivery is the same for all attempts at one delivery.
	Delivery string
	// Status is what the App answered, or 0 if it did not.
	Status int
	// Repeat is set for all attempts but the first.
	Repeat bool
}

// Attempts lists the attempts since a time, newest first.
func (a *App) Attempts(ctx context.Context, since time.Time) ([]Attempt, error) {
	var attempts []Attempt
	opts := &gh.ListCursorOptions{PerPage: pageSize}
	for {
		var page []*gh.HookDelivery
		var resp *gh.Response
		err := a.client.retry(ctx, func() (err error) {
			page, resp, err = a.client.api.Apps.ListHookDeliveries(ctx, opts)
			return err
		}, nil)
		if err != nil {
			return nil, err
		}
		recent := false
		for _, d := range page {
			if !d.GetDeliveredAt().Before(since) {
				recent = true
				attempts = append(attempts, Attempt{ID: d.GetID(), Delivery: d.GetGUID(), Status: d.GetStatusCode(), Repeat: d.GetRedelivery()})
			}
		}
		if !recent || resp.Cursor == "" || resp.Cursor == opts.Cursor {
			return attempts, nil
		}
		opts.Cursor = resp.Cursor
	}
}

// Redeliver asks GitHub to make another attempt.
func (a *App) Redeliver(ctx context.Context, attempt Attempt) error {
	return a.client.retry(ctx, func() error {
		_, _, err := a.client.api.Apps.RedeliverHookDelivery(ctx, attempt.ID)
		if _, accepted := errors.AsType[*gh.AcceptedError](err); accepted {
			return nil
		}
		return err
	}, nil)
}
