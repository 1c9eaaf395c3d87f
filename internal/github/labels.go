package github

import (
	"context"
	"net/url"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"
)

// AddLabel puts a label on. GitHub creates one that it does not know.
func (r *Repo) AddLabel(ctx context.Context, number int, name string) error {
	_, err := fetch(ctx, r.Client, func() ([]*gh.Label, *gh.Response, error) {
		return r.api.Issues.AddLabelsToIssue(ctx, r.Owner, r.Name, number, []string{name})
	})
	return err
}

// RemoveLabel takes a label off, unless it is off already.
func (r *Repo) RemoveLabel(ctx context.Context, number int, name string) error {
	return r.remove(ctx, func() (*gh.Response, error) {
		return r.api.Issues.RemoveLabelForIssue(ctx, r.Owner, r.Name, number, url.PathEscape(name))
	})
}

// LabelEvent is someone putting a label on or taking it off.
type LabelEvent struct {
	ID    int64
	Added bool
	Actor User
	At    time.Time
}

// LabelEvents lists what happened to one label, oldest first.
func (r *Repo) LabelEvents(ctx context.Context, number int, name string) ([]LabelEvent, error) {
	convert := func(id int64, kind string, label *gh.Label, actor *gh.User, at gh.Timestamp) *LabelEvent {
		if kind != "labeled" && kind != "unlabeled" || !strings.EqualFold(label.GetName(), name) {
			return nil
		}
		return &LabelEvent{ID: id, Added: kind == "labeled", Actor: userOf(actor), At: at.Time}
	}
	entries, err := list(ctx, r.Client, func(e *gh.Timeline) *LabelEvent {
		return convert(e.GetID(), e.GetEvent(), e.Label, e.Actor, e.GetCreatedAt())
	}, func(page gh.ListOptions) ([]*gh.Timeline, *gh.Response, error) {
		return r.api.Issues.ListIssueTimeline(ctx, r.Owner, r.Name, number, &page)
	})
	if Missing(err) {
		entries, err = list(ctx, r.Client, func(e *gh.IssueEvent) *LabelEvent {
			return convert(e.GetID(), e.GetEvent(), e.Label, e.Actor, e.GetCreatedAt())
		}, func(page gh.ListOptions) ([]*gh.IssueEvent, *gh.Response, error) {
			return r.api.Issues.ListIssueEvents(ctx, r.Owner, r.Name, number, &page)
		})
	}
	var events []LabelEvent
	for _, e := range entries {
		if e != nil {
			events = append(events, *e)
		}
	}
	return events, err
}
