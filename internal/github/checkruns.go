package github

import (
	"context"
	"slices"
	"time"

	gh "github.com/google/go-github/v60/github"

	"github.com/org/verify-action/checks"
)

// annotationsPerRequest is GitHub's limit. Each update appends to those before it.
const annotationsPerRequest = 50

// CheckRun is a check run named checks.Name, as GitHub holds it.
type CheckRun struct {
	ID int64
	// App is the slug of the App that made it, which alone can change it.
	App        string
	ExternalID string
	// Conclusion is empty until the run has ended.
	Conclusion           string
	Completed            time.Time
	Title, Summary, Text string
	URL                  string
	Annotations          int
}

func checkRunOf(c *gh.CheckRun) CheckRun {
	out := c.GetOutput()
	return CheckRun{
		ID: c.GetID(), App: c.GetApp().GetSlug(), ExternalID: c.GetExternalID(),
		Conclusion: c.GetConclusion(), Completed: c.GetCompletedAt().Time, URL: c.GetHTMLURL(),
		Title: out.GetTitle(), Summary: out.GetSummary(), Text: out.GetText(), Annotations: out.GetAnnotationsCount(),
	}
}

// CheckRuns lists every check run named checks.Name on a commit, whoever made it.
func (r *Repo) CheckRuns(ctx context.Context, commit string) ([]CheckRun, error) {
	return list(ctx, r.Client, checkRunOf, func(page gh.ListOptions) ([]*gh.CheckRun, *gh.Response, error) {
		opts := &gh.ListCheckRunsOptions{CheckName: new(checks.Name), Filter: new("all"), ListOptions: page}
		result, resp, err := r.api.Checks.ListCheckRunsForRef(ctx, r.Owner, r.Name, commit, opts)
		if err != nil || result == nil {
			return nil, resp, err
		}
		return slices.DeleteFunc(result.CheckRuns, func(c *gh.CheckRun) bool { return c.GetName() != checks.Name }), resp, nil
	})
}

// CreateCheckRun makes one check run on a commit, even if GitHub fails after
// storing it. A run without a conclusion is in progress.
func (r *Repo) CreateCheckRun(ctx context.Context, commit, externalID string, want checks.Run) (CheckRun, error) {
	var run CheckRun
	step := nextStep(want, 0)
	err := r.retry(ctx, func() error {
		created, _, err := r.api.Checks.CreateCheckRun(ctx, r.Owner, r.Name, gh.CreateCheckRunOptions{
			Name: step.Name, HeadSHA: commit, ExternalID: &externalID, DetailsURL: step.DetailsURL,
			Status: step.Status, Conclusion: step.Conclusion, Output: step.Output, Actions: step.Actions,
		})
		run = checkRunOf(created)
		return err
	}, func() (bool, error) {
		runs, err := r.CheckRuns(ctx, commit)
		i := slices.IndexFunc(runs, func(c CheckRun) bool { return c.ExternalID == externalID && c.shows(step, 0) })
		if i >= 0 {
			run = runs[i]
		}
		return i >= 0, err
	})
	run.Annotations = len(step.Output.Annotations)
	if err != nil || run.Annotations == len(want.Annotations) {
		return run, err
	}
	return r.UpdateCheckRun(ctx, run, want)
}

// UpdateCheckRun brings a run to the wanted state. It takes the annotations that
// the run already has for the first of those wanted, and sends only the rest.
func (r *Repo) UpdateCheckRun(ctx context.Context, run CheckRun, want checks.Run) (CheckRun, error) {
	for {
		sent := min(run.Annotations, len(want.Annotations))
		step, id := nextStep(want, sent), run.ID
		err := r.retry(ctx, func() error {
			updated, _, err := r.api.Checks.UpdateCheckRun(ctx, r.Owner, r.Name, id, step)
			run = checkRunOf(updated)
			return err
		}, func() (bool, error) {
			stored, err := fetch(ctx, r.Client, func() (*gh.CheckRun, *gh.Response, error) {
				return r.api.Checks.GetCheckRun(ctx, r.Owner, r.Name, id)
			})
			run = checkRunOf(stored)
			return run.shows(step, sent), err
		})
		run.ID, run.Annotations = id, sent+len(step.Output.Annotations)
		if err != nil || run.Annotations == len(want.Annotations) {
			return run, err
		}
	}
}

// shows reports whether the run holds a step that came after so many annotations.
func (c CheckRun) shows(step gh.UpdateCheckRunOptions, before int) bool {
	return c.Conclusion == step.GetConclusion() && c.Summary == step.Output.GetSummary() &&
		c.Text == step.Output.GetText() && c.Annotations >= before+len(step.Output.Annotations)
}

// nextStep gives the request that follows so many annotations. The conclusion
// goes with the last of them, so that a completed run is whole.
func nextStep(want checks.Run, sent int) gh.UpdateCheckRunOptions {
	step := gh.UpdateCheckRunOptions{
		Name: checks.Name, Status: new("in_progress"), DetailsURL: optional(want.DetailsURL),
		Output: &gh.CheckRunOutput{Title: &want.Title, Summary: &want.Summary, Text: optional(want.Text)},
	}
	end := min(sent+annotationsPerRequest, len(want.Annotations))
	for _, a := range want.Annotations[sent:end] {
		step.Output.Annotations = append(step.Output.Annotations, &gh.CheckRunAnnotation{
			Path: &a.Path, StartLine: &a.Line, EndLine: &a.Line, AnnotationLevel: &a.Level, Title: &a.Title, Message: &a.Message,
		})
	}
	if want.Conclusion != "" && end == len(want.Annotations) {
		step.Status, step.Conclusion = new("completed"), &want.Conclusion
		for _, b := range want.Buttons {
			step.Actions = append(step.Actions, &gh.CheckRunAction{Label: b.Label, Description: b.Description, Identifier: b.ID})
		}
	}
	return step
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
