package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/org/verify-action/checks"
	"github.com/org/verify-action/internal/app/disk"
	"github.com/org/verify-action/internal/app/queue"
	"github.com/org/verify-action/internal/app/web"
	"github.com/org/verify-action/internal/github"
)

// actions lists what the App acts on, by event.
var actions = map[string][]string{
	"pull_request":  {"opened", "synchronize", "reopened", "ready_for_review", "converted_to_draft", "edited", "labeled", "unlabeled", "closed"},
	"issue_comment": {"created", "edited", "deleted"},
	"issues":        {"edited", "deleted", "transferred"},
	"check_run":     {"rerequested", "requested_action"},
	"check_suite":   {"rerequested"},
	"merge_group":   {"checks_requested", "destroyed"},
	"installation":  {"created", "deleted", "suspend", "unsuspend", "new_permissions_accepted"},
}

// message is the body of a delivery in the queue.
type message struct {
	Event github.Event `json:"event"`
	// Origin is the address at which the App got the event.
	Origin string `json:"origin,omitempty"`
	// Step is set when the App itself sent the message.
	Step step `json:"step,omitempty"`
}

type step string

const (
	// stepCheck asks for the subject's check to be run, and stepPublish for its result
	// to be shown. stepClean asks for its folder to be deleted once no check uses it.
	stepCheck   step = "check"
	stepClean   step = "clean"
	stepPublish step = "publish"
)

// subject names what the event is about.
func (m message) subject() string {
	e, repo := m.Event, strings.ToLower(m.Event.Repo)
	switch {
	case e.Name == "installation":
		return fmt.Sprint("installation ", e.Installation)
	case e.Group != nil:
		return fmt.Sprintf("group %s@%s", repo, e.Head)
	case e.Number != 0:
		return fmt.Sprintf("pull %s#%d", repo, e.Number)
	case e.Issue != 0:
		return fmt.Sprintf("issue %s#%d", repo, e.Issue)
	}
	return fmt.Sprintf("commit %s@%s", repo, e.Head)
}

// bare gives a message about the same pull request or group that tells of no one's deed.
func (m message) bare(s step) message {
	e := m.Event
	return message{Origin: m.Origin, Step: s, Event: github.Event{
		Repo: e.Repo, RepoID: e.RepoID, CloneURL: e.CloneURL, DefaultBranch: e.DefaultBranch, Installation: e.Installation,
		Number: e.Number, Group: e.Group, Head: e.Head,
	}}
}

func (m message) repo() disk.Repo {
	return disk.Repo{Installation: m.Event.Installation, ID: m.Event.RepoID, Name: strings.ToLower(m.Event.Repo)}
}

// matters reports whether an event could change what the App shows.
func matters(e github.Event) bool {
	switch {
	case !slices.Contains(actions[e.Name], e.Action) || e.Installation == 0:
		return false
	case e.Action == "labeled" || e.Action == "unlabeled":
		return strings.EqualFold(e.Label, checks.Label)
	case e.Name != "issue_comment":
		return e.Name == "installation" || e.Repo != ""
	case e.Number == 0 || e.Comment == nil:
		return false
	case e.Action == "created":
		return strings.Contains(strings.ToLower(e.Comment.Body), "verify")
	}
	// The App puts its own comment right when someone has changed it.
	return e.Comment.Author.Bot && !e.Sender.Is(e.Comment.Author.Login)
}

// accept stores a delivery that matters. It asks nothing of GitHub.
func (a *App) accept(ctx context.Context, hook web.Hook) (string, error) {
	if actions[hook.Event] == nil {
		return "ignored", nil
	}
	event, err := github.ParseEvent(hook.Event, hook.Payload)
	if err != nil {
		return "", fmt.Errorf("%w: %w", web.ErrPayload, err)
	}
	if !matters(event) {
		return "ignored", nil
	}
	// A job reads these again, so nobody's text need be kept.
	event.Pull, event.Comment = nil, nil
	fresh, err := a.send(ctx, hook.ID, message{Event: event, Origin: hook.Origin})
	if !fresh {
		return "duplicate", err
	}
	return "stored", err
}

// send puts a message in the queue, unless one with this id has been there.
func (a *App) send(ctx context.Context, id string, m message) (fresh bool, err error) {
	body, err := json.Marshal(m)
	if err != nil {
		return false, err
	}
	d := queue.Delivery{ID: id, Subject: m.subject(), Owner: m.Event.Installation, Body: string(body)}
	if m.Step == stepCheck || m.Step == stepClean {
		d.Subject, d.Slow = "check "+d.Subject, true
	}
	return a.queue.Add(ctx, d)
}

// handle does one turn of the queue, and decides whether a failure is tried again.
func (a *App) handle(ctx context.Context, turn *queue.Turn) error {
	start := time.Now()
	err := a.dispatch(ctx, turn)
	outcome, result := "done", err
	limited, isLimited := errors.AsType[*github.Limited](err)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		outcome = "interrupted"
	case isLimited:
		outcome, result = "rate-limited", queue.Later(limited.Until)
	case errors.Is(err, github.ErrNotInstalled) || errors.Is(err, errGone):
		outcome, result = "dropped", nil
	default:
		outcome = "failed"
		if github.Status(err) == http.StatusUnauthorized {
			a.identity.Load().ForgetTokens(turn.Deliveries[0].Owner)
		}
	}
	a.metrics.turns.WithLabelValues(outcome).Inc()
	log := a.log.With("subject", turn.Subject, "outcome", outcome, "delivery", turn.Deliveries[0].ID,
		"deliveries", len(turn.Deliveries), "attempt", turn.Attempt, "seconds", float64(time.Since(start).Milliseconds())/1000)
	if err != nil {
		log.Warn("job", "error", err)
	} else {
		log.Info("job")
	}
	return result
}

func (a *App) dispatch(ctx context.Context, turn *queue.Turn) error {
	if turn.Subject == upkeepSubject {
		return a.upkeep(ctx)
	}
	messages := make([]message, len(turn.Deliveries))
	for i, d := range turn.Deliveries {
		if err := json.Unmarshal([]byte(d.Body), &messages[i]); err != nil {
			return err
		}
	}
	last, id := messages[len(messages)-1], turn.Deliveries[len(messages)-1].ID
	switch kind, _, _ := strings.Cut(turn.Subject, " "); kind {
	case "check":
		return a.check(ctx, last, turn.Attempt)
	case "installation":
		return a.installationChanged(ctx, last.Event)
	case "issue":
		return a.issueChanged(ctx, id, last)
	case "commit":
		return a.findPulls(ctx, turn, messages)
	}
	return a.review(ctx, messages, turn.Attempt)
}

// installationChanged drops the tokens, which may have lost or lack a permission.
// An installation that is deleted leaves nothing behind.
func (a *App) installationChanged(ctx context.Context, e github.Event) error {
	a.identity.Load().ForgetTokens(e.Installation)
	if e.Action != "deleted" {
		return nil
	}
	if err := a.db.Forget(ctx, e.Installation); err != nil {
		return err
	}
	gone, err := a.runner.Folders.DropInstallation(e.Installation)
	if !gone && err == nil {
		return errors.New("a check of the installation has not stopped yet")
	}
	return err
}

// issueChanged wakes the pull requests that take requirements from an issue.
func (a *App) issueChanged(ctx context.Context, id string, m message) error {
	links, err := a.db.Linked(ctx, m.subject())
	for i := 0; i < len(links) && err == nil; i++ {
		l := links[i]
		_, err = a.queue.Add(ctx, queue.Delivery{ID: id + " " + l.Subject, Subject: l.Subject, Owner: l.Owner, Body: l.Body})
	}
	return err
}

// findPulls passes on the events that name only a commit, as those of a fork's check runs do.
func (a *App) findPulls(ctx context.Context, turn *queue.Turn, messages []message) error {
	e := messages[0].Event
	repo, err := a.identity.Load().Repo(ctx, e.Installation, e.Repo)
	if err != nil {
		return err
	}
	pulls, err := repo.PullsAt(ctx, e.Head, "")
	for _, pull := range pulls {
		for i := 0; i < len(messages) && err == nil; i++ {
			m := messages[i]
			m.Event.Number = pull.Number
			_, err = a.send(ctx, turn.Deliveries[i].ID+" "+m.subject(), m)
		}
	}
	return err
}
