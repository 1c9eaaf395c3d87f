package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gh "github.com/google/go-github/v60/github"
)

const (
	maxAttempts = 6
	// secondaryWait is what GitHub asks for when a rate limit names no time.
	secondaryWait = time.Minute
	pageSize      = 100
	maxPages      = 100
)

// ErrUnreachable is the error of an optional client that has given up on GitHub.
var ErrUnreachable = errors.New("GitHub's API could not be reached")

// Limited is a rate limit that lasts longer than the client will wait.
type Limited struct{ Until time.Time }

func (e *Limited) Error() string {
	return "GitHub's rate limit is spent until " + e.Until.UTC().Format(time.RFC3339) + "; try again then"
}

// Status gives the HTTP status of a failed call, or 0 if it has none.
func Status(err error) int {
	status, _ := answerOf(err)
	return status
}

// Missing reports whether the call failed because the thing is absent, deleted
// or hidden from the token.
func Missing(err error) bool {
	return Status(err) == http.StatusNotFound || Status(err) == http.StatusGone
}

// Forbidden reports whether the token lacks the permission for the call.
func Forbidden(err error) bool { return Status(err) == http.StatusForbidden }

// Outage reports whether a call that GitHub does serve failed for the moment.
func Outage(err error) bool {
	return Status(err) >= http.StatusBadGateway || errors.Is(err, errQueryLimit)
}

// answerOf gives the status and the headers that GitHub failed a call with.
func answerOf(err error) (int, http.Header) {
	if e, ok := errors.AsType[*gh.ErrorResponse](err); ok && e.Response != nil {
		return e.Response.StatusCode, e.Response.Header
	}
	if e, ok := errors.AsType[*ghinstallation.HTTPError](err); ok && e.Response != nil {
		return e.Response.StatusCode, e.Response.Header
	}
	return 0, nil
}

// retry calls call until it succeeds or fails for good. A write that meets a
// server error may still have taken effect, so landed, if not nil, is asked
// before it is sent again.
func (c *Client) retry(ctx context.Context, call func() error, landed func() (bool, error)) error {
	if c.offline.Load() {
		return ErrUnreachable
	}
	err := c.persist(ctx, call, landed)
	_, limited := errors.AsType[*Limited](err)
	if c.optional && ctx.Err() == nil && (limited || passing(err) && Status(err) == 0) {
		c.offline.Store(true)
		return ErrUnreachable
	}
	return err
}

func (c *Client) persist(ctx context.Context, call func() error, landed func() (bool, error)) error {
	for attempt := 1; ; attempt++ {
		err := call()
		wait, limited := rateLimit(err)
		switch {
		case limited && (wait > c.maxWait || attempt == maxAttempts):
			return &Limited{Until: time.Now().Add(wait)}
		case limited:
			wait = max(wait, c.backoff)
		case !passing(err) || attempt == maxAttempts || ctx.Err() != nil:
			return err
		default:
			wait = c.backoff<<(attempt-1) + rand.N(c.backoff)/2
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
		if landed != nil && !limited {
			if done, err := landed(); done || err != nil {
				return err
			}
		}
	}
}

// passing reports whether err is a server's or the network's, and may go away.
func passing(err error) bool {
	if status := Status(err); status != 0 {
		return status >= http.StatusInternalServerError && status != http.StatusNotImplemented
	}
	_, network := errors.AsType[*url.Error](err)
	return network && !errors.Is(err, ErrRefused) || errors.Is(err, io.ErrUnexpectedEOF)
}

// rateLimit gives how long to wait, if err is a rate limit of either kind.
func rateLimit(err error) (time.Duration, bool) {
	if e, ok := errors.AsType[*gh.RateLimitError](err); ok {
		return max(time.Until(e.Rate.Reset.Time), askedWait(e.Response.Header, 0)), true
	}
	if e, ok := errors.AsType[*gh.AbuseRateLimitError](err); ok {
		if e.RetryAfter != nil {
			return *e.RetryAfter, true
		}
		return secondaryWait, true
	}
	status, header := answerOf(err)
	if status != http.StatusForbidden && status != http.StatusTooManyRequests {
		return 0, false
	}
	limited := status == http.StatusTooManyRequests || header.Get("Retry-After") != "" ||
		header.Get("X-Ratelimit-Remaining") == "0" || strings.Contains(err.Error(), "rate limit")
	return askedWait(header, secondaryWait), limited
}

func askedWait(header http.Header, otherwise time.Duration) time.Duration {
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second
	}
	reset, err := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64)
	if err == nil && header.Get("X-Ratelimit-Remaining") == "0" {
		return time.Until(time.Unix(reset, 0))
	}
	return otherwise
}

// fetch retries a call that is safe to repeat.
func fetch[T any](ctx context.Context, c *Client, call func() (T, *gh.Response, error)) (T, error) {
	var result T
	err := c.retry(ctx, func() (err error) {
		result, _, err = call()
		return err
	}, nil)
	return result, err
}

// list reads every page of a listing and converts its items.
func list[From, To any](ctx context.Context, c *Client, convert func(From) To,
	page func(gh.ListOptions) ([]From, *gh.Response, error),
) ([]To, error) {
	var all []To
	opts := gh.ListOptions{PerPage: pageSize}
	for range maxPages {
		var items []From
		var resp *gh.Response
		err := c.retry(ctx, func() (err error) {
			items, resp, err = page(opts)
			return err
		}, nil)
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			all = append(all, convert(item))
		}
		if opts.Page = resp.NextPage; opts.Page == 0 {
			return all, nil
		}
	}
	return nil, fmt.Errorf("GitHub lists more than the limit of %d entries", maxPages*pageSize)
}
