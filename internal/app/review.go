package app

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/app/store"
	"github.com/org/verify-action/internal/github"
	"github.com/org/verify-action/internal/review"
)

const (
	// A review that keeps failing is given up after about five minutes, or after
	// about two hours if the failure is GitHub's.
	reviewAttempts = 10
	outageAttempts = 40
	// lagAttempts is how often a review waits for the API to show a push, or a new pull request.
	lagAttempts = 3
)

var (
	errLagging = errors.New("GitHub's API does not show the push yet")
	errGone    = errors.New("the pull request is gone")
)

// reviewer is one turn of a pull request or a merge group. Each of its steps is
// safe to repeat, and is recorded only after GitHub has it.
type reviewer struct {
	*App
	flow *review.Flow
	// about says which pull request or group this is.
	about message
	// job is the check that the subject waits for, and done its result. Both may be nil.
	job  *review.Job
	done *result
}

// review publishes a finished check, and then acts on what has happened since.
func (a *App) review(ctx context.Context, messages []message, attempt int) error {
	identity := a.identity.Load()
	slug, err := identity.Slug(ctx)
	if err != nil {
		return err
	}
	// GitHub tells the App of its own writes too.
	messages = slices.DeleteFunc(messages, func(m message) bool { return m.Event.Sender.Is(slug + "[bot]") })
	if len(messages) == 0 {
		return nil
	}
	r := &reviewer{App: a, about: messages[len(messages)-1].bare("")}
	repo, err := identity.Repo(ctx, r.about.Event.Installation, r.about.Event.Repo)
	if err != nil {
		return err
	}
	r.flow = &review.Flow{Repo: repo, App: slug, Teams: repo.Client}
	if err = r.load(ctx); err == nil {
		err = r.take(ctx, messages, attempt)
	}
	if github.Missing(err) && attempt > lagAttempts {
		return fmt.Errorf("%w: %w", errGone, err)
	}
	_, limited := errors.AsType[*github.Limited](err)
	patient := limited || github.Status(err) >= http.StatusInternalServerError && attempt < outageAttempts
	if err == nil || patient || attempt < reviewAttempts || ctx.Err() != nil {
		return err
	}
	a.log.Error("giving up", "subject", r.about.subject(), "error", err)
	const why = "Verify could not finish; the App's log says why. `/verify rerun` tries again."
	return errors.Join(r.endRuns(ctx, messages, "", why), r.drop(ctx, why))
}

func (r *reviewer) load(ctx context.Context) error {
	stored, err := r.db.Check(ctx, r.about.subject())
	if stored == nil || err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(stored.Request), &r.job); err != nil || stored.Result == nil {
		return err
	}
	return unpack(stored.Result, &r.done)
}

func (r *reviewer) take(ctx context.Context, messages []message, attempt int) error {
	if slices.ContainsFunc(messages, func(m message) bool { return m.Event.Action == "destroyed" }) {
		return r.drop(ctx, "The merge group has left the queue.")
	}
	settled, err := r.finish(ctx)
	if err != nil || settled && !slices.ContainsFunc(messages, func(m message) bool { return m.Step == "" }) {
		return err
	}
	var out review.Outcome
	for _, event := range distinct(messages) {
		if out, err = r.begin(ctx, event, r.heads(messages)); err != nil {
			return err
		}
	}
	if r.about.Event.Group != nil {
		return nil
	}
	if attempt <= lagAttempts && lagging(messages, out.Head) {
		return errLagging
	}
	if out.Closed {
		_, err := r.send(ctx, rand.Text(), r.about.bare(stepClean))
		return errors.Join(err, r.endRuns(ctx, messages, "", "The pull request was closed."))
	}
	return r.endRuns(ctx, messages, out.Head, "A newer push took its place.")
}

// finish publishes the result, if there is one. It reports whether that leaves nothing to do.
func (r *reviewer) finish(ctx context.Context) (settled bool, err error) {
	if r.done == nil {
		return false, nil
	}
	r.flow.Files = r.done.readFile
	report := r.done.Report
	if report == nil {
		report = r.flow.Failure(ctx, r.job, errors.New(r.done.Failure))
	}
	link, err := r.link(ctx, r.about, report)
	if err != nil {
		return false, err
	}
	out, err := r.flow.Finish(ctx, r.job, report, link)
	if err != nil {
		return false, err
	}
	for _, warning := range out.Warnings {
		r.log.Warn("the installation lacks a permission", "subject", r.about.subject(), "warning", warning)
	}
	r.job, r.done = nil, nil
	return out.Posted && !out.Wanted, r.db.DropCheck(ctx, r.about.subject())
}

// begin acts on one event, and makes the stored check the one that is now wanted.
func (r *reviewer) begin(ctx context.Context, event github.Event, earlier []string) (review.Outcome, error) {
	out, err := r.flow.Begin(ctx, review.Trigger{Event: event, Earlier: earlier})
	if err == nil && event.Group == nil {
		err = r.setLinks(ctx, out)
	}
	switch {
	case err != nil || r.job == nil:
	case out.Closed:
		err = r.drop(ctx, "The pull request was closed.")
	case out.Cancel:
		err = r.drop(ctx, "`/verify rerun` checks again.")
	case event.Group == nil && out.Head != r.job.Head:
		err = r.drop(ctx, "A newer push took its place.")
	}
	if err != nil || out.Job == nil {
		return out, err
	}
	return out, r.want(ctx, out.Job)
}

// drop ends the stored check's run. The process that is running it notices, and stops.
func (r *reviewer) drop(ctx context.Context, why string) error {
	if r.job == nil {
		return nil
	}
	if err := r.flow.End(ctx, r.job, why); err != nil {
		return err
	}
	r.job = nil
	return r.db.DropCheck(ctx, r.about.subject())
}

func (r *reviewer) want(ctx context.Context, job *review.Job) error {
	request, err := json.Marshal(job)
	if err != nil {
		return err
	}
	check := store.Check{Subject: r.about.subject(), Owner: r.about.Event.Installation, Work: job.Key, Request: string(request)}
	if err := r.db.WantCheck(ctx, check); err != nil {
		return err
	}
	r.job = job
	_, err = r.send(ctx, rand.Text(), r.about.bare(stepCheck))
	return err
}

func (r *reviewer) setLinks(ctx context.Context, out review.Outcome) error {
	var issues []string
	for _, ref := range out.Issues {
		if strings.HasPrefix(ref, "#") {
			ref = r.about.Event.Repo + ref
		}
		issues = append(issues, "issue "+strings.ToLower(ref))
	}
	body, err := json.Marshal(r.about)
	if err != nil {
		return err
	}
	return r.db.SetLinks(ctx, store.Link{Subject: r.about.subject(), Owner: r.about.Event.Installation, Body: string(body)}, issues)
}

// heads gives the commits that the pull request is known to have had, the last known first.
func (r *reviewer) heads(messages []message) []string {
	var heads []string
	if r.job != nil {
		heads = append(heads, r.job.Head)
	}
	for _, m := range slices.Backward(messages) {
		heads = append(heads, m.Event.Before)
	}
	return heads
}

// endRuns cancels what a turn that crashed may have started on a commit other than head.
func (r *reviewer) endRuns(ctx context.Context, messages []message, head, why string) error {
	seen := map[string]bool{"": true, head: true}
	for _, m := range messages {
		commits := []string{m.Event.Head}
		if len(messages) > 1 {
			commits = append(commits, m.Event.Before)
		}
		for _, commit := range commits {
			if seen[commit] || m.Event.Name == "" {
				continue
			}
			seen[commit] = true
			if err := r.flow.Abandon(ctx, commit, why); err != nil {
				return err
			}
		}
	}
	return nil
}

// lagging reports whether head is one that a push is known to have replaced.
func lagging(messages []message, head string) bool {
	return slices.ContainsFunc(messages, func(m message) bool { return m.Event.Before == head }) &&
		!slices.ContainsFunc(messages, func(m message) bool { return m.Event.Before != "" && m.Event.Head == head })
}

// distinct gives the events that the flow must see one by one. It reads all else
// from GitHub, but not who pushed, pressed a button or, at first, moved the label.
func distinct(messages []message) []github.Event {
	var events []github.Event
	for _, m := range messages {
		e := m.Event
		if !slices.Contains([]string{"synchronize", "labeled", "unlabeled", "rerequested", "requested_action"}, e.Action) {
			continue
		}
		events = append(slices.DeleteFunc(events, func(other github.Event) bool {
			return other.Action == e.Action && other.Sender == e.Sender && other.Button == e.Button &&
				(other.Head == e.Head || e.Name == "pull_request")
		}), e)
	}
	if events == nil {
		return []github.Event{messages[len(messages)-1].Event}
	}
	return events
}
