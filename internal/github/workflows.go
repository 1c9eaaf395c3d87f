package github

import (
	"context"
	"errors"
	"net/http"

	gh "github.com/google/go-github/v60/github"
)

// WorkflowRoutes lets a client restart and cancel workflow runs. Only the Action needs them.
func WorkflowRoutes() []Route {
	return []Route{
		{http.MethodGet, repoPath + "/actions/workflows/*/runs"},
		{http.MethodPost, repoPath + "/actions/runs/*/rerun"},
		{http.MethodPost, repoPath + "/actions/runs/*/cancel"},
	}
}

// WorkflowRun is one run of a workflow.
type WorkflowRun struct {
	ID int64
	// Conclusion is empty until the run has ended.
	Conclusion string
}

// WorkflowRuns lists the runs of a workflow file on a commit, newest first.
func (r *Repo) WorkflowRuns(ctx context.Context, file, commit string) ([]WorkflowRun, error) {
	convert := func(w *gh.WorkflowRun) WorkflowRun { return WorkflowRun{ID: w.GetID(), Conclusion: w.GetConclusion()} }
	return list(ctx, r.Client, convert, func(page gh.ListOptions) ([]*gh.WorkflowRun, *gh.Response, error) {
		opts := &gh.ListWorkflowRunsOptions{HeadSHA: commit, ListOptions: page}
		result, resp, err := r.api.Actions.ListWorkflowRunsByFileName(ctx, r.Owner, r.Name, file, opts)
		if err != nil {
			return nil, resp, err
		}
		return result.WorkflowRuns, resp, nil
	})
}

// RerunWorkflow starts a finished run again.
func (r *Repo) RerunWorkflow(ctx context.Context, id int64) error {
	return r.retry(ctx, func() error {
		_, err := r.api.Actions.RerunWorkflowByID(ctx, r.Owner, r.Name, id)
		return err
	}, nil)
}

// CancelWorkflow stops a run.
func (r *Repo) CancelWorkflow(ctx context.Context, id int64) error {
	return r.retry(ctx, func() error {
		_, err := r.api.Actions.CancelWorkflowRunByID(ctx, r.Owner, r.Name, id)
		if _, accepted := errors.AsType[*gh.AcceptedError](err); accepted {
			return nil
		}
		return err
	}, nil)
}
