package action

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/org/verify-action/checks"
	"github.com/org/verify-action/internal/engine"
	"github.com/org/verify-action/internal/github"
	"github.com/org/verify-action/internal/markdown"
	"github.com/org/verify-action/internal/review"
)

// trigger says what the event asks of this step, and whether it concerns Verify at all.
func (a *action) trigger() (t review.Trigger, concerned bool, err error) {
	e := a.event
	// These events hold secrets and a token that can write, even for a fork.
	t = review.Trigger{Event: e, NoForks: e.Name != "pull_request" && a.step != stepPublish}
	check, obey := review.Always, review.IfAsked
	if a.step == stepPublish {
		check, obey = review.Done, review.Never
	}
	switch e.Name {
	case "pull_request", "pull_request_target":
		if e.Pull == nil {
			return t, false, engine.Usagef("the %s event holds no pull request; check GITHUB_EVENT_PATH", e.Name)
		}
		if e.Action == "labeled" || e.Action == "unlabeled" {
			t.Recheck = obey
			return t, strings.EqualFold(e.Label, checks.Label) && a.step != stepRun, nil
		}
		if t.Recheck = check; t.NoForks && e.Pull.Fork {
			return t, false, engine.Usagef("Verify runs no fork's code on %s, which holds secrets; use the two workflows that verify init writes", e.Name)
		}
		return t, e.Action != "closed", nil
	case "merge_group":
		if t.Recheck = check; e.Group == nil {
			return t, false, engine.Usagef("the merge_group event holds no merge group; check GITHUB_EVENT_PATH")
		}
		return t, e.Action != "destroyed", nil
	case "issue_comment":
		t.Recheck = obey
		return t, e.Action == "created" && e.Number != 0 && e.Comment != nil && review.HasCommand(e.Comment.Body) && a.step != stepRun, nil
	case "workflow_run":
		if a.step != stepPublish || e.Workflow == nil {
			return t, false, engine.Usagef("on workflow_run Verify only publishes; set the input step to publish")
		}
		if t.Recheck = check; e.Workflow.Conclusion == "skipped" || e.Workflow.Conclusion == "cancelled" {
			t.Recheck = obey
		}
		return t, e.Workflow.Event == "pull_request" || e.Workflow.Event == "merge_group", nil
	}
	return t, false, engine.Usagef("Verify checks pull requests, and this is a %s event; "+
		"run it on pull_request, merge_group, issue_comment or workflow_run", e.Name)
}

// steerWorkflow does for a job that runs no code what a command asks: it starts
// the workflow that does again, or cancels it.
func (a *action) steerWorkflow(ctx context.Context, out review.Outcome) error {
	// Step run leaves no sign that it is running, and step all does.
	cancel := out.Cancel && a.event.Comment != nil && (a.step == stepPublish || out.Halted)
	// After a cancelled run the wish is still there, and only a person renews it.
	again := out.Wanted && (a.event.Comment != nil || a.event.Workflow != nil && a.event.Workflow.Conclusion == "success")
	if !cancel && !again || a.flow.ReadOnly {
		return nil
	}
	repo := a.flow.Repo
	runs, err := repo.WorkflowRuns(ctx, a.workflow, out.Head)
	runs = slices.DeleteFunc(runs, func(run github.WorkflowRun) bool { return run.Conclusion == "skipped" })
	switch {
	case err != nil:
	case cancel && len(runs) > 0 && runs[0].Conclusion == "":
		err = repo.CancelWorkflow(ctx, runs[0].ID)
	case again && len(runs) == 0:
		err = fmt.Errorf("it has not run on %.7s", out.Head)
	case again && runs[0].Conclusion != "":
		err = repo.RerunWorkflow(ctx, runs[0].ID)
	}
	if err == nil {
		return nil
	}
	a.runner.say("warning", fmt.Sprintf("Verify could not steer the workflow %s: %v", a.workflow, err))
	_, err = repo.AddComment(ctx, out.Number, "Verify could not restart or cancel the workflow "+markdown.Code(a.workflow)+
		". Do that from the Actions tab, or give this job `actions: write` and the input `workflow`.")
	return err
}
