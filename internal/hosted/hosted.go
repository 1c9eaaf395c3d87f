// Package hosted does a review's job with the engine, in the same way for the
// Action and the App.
package hosted

import (
	"context"
	"errors"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/agents"
	"github.com/org/verify-action/internal/engine"
	"github.com/org/verify-action/internal/repair"
	"github.com/org/verify-action/internal/review"
)

// Check gives the report of a job's head, with a tested repair if there is one.
// Of the options the caller sets the folder and the revisions.
func Check(ctx context.Context, e engine.Engine, options engine.Options, job *review.Job, access agents.Access) (_ *evidence.Report, err error) {
	options.Hosted, options.NoCache = true, job.NoCache
	change, err := e.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, change.Close()) }()
	return Judge(ctx, change, job, access)
}

// Judge is Check for a change that its caller has opened.
func Judge(ctx context.Context, change *engine.Change, job *review.Job, access agents.Access) (*evidence.Report, error) {
	report, err := repair.Check(ctx, change, repair.Options{
		Criteria: job.Inputs, Access: access, Repair: job.Repair, RoundsSpent: job.Rounds, Accepted: job.Accepted, Held: job.Held,
		// A merge group is past repair, and its pull request has been challenged.
		NoModels: job.Draft || job.Group,
	})
	if err == nil && job.Refresh {
		err = change.Refresh(ctx, report)
	}
	return report, err
}
