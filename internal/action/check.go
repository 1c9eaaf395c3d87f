package action

import (
	"context"
	"encoding/json"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/agents"
	"github.com/org/verify-action/internal/engine"
	"github.com/org/verify-action/internal/hosted"
	"github.com/org/verify-action/internal/review"
	"github.com/org/verify-action/internal/workspace"
)

// check runs the engine on the job's head, whatever commit is checked out.
func (a *action) check(ctx context.Context, job *review.Job) (*evidence.Report, error) {
	if a.clone == nil {
		return nil, engine.Usagef("%s is not in a git checkout; put actions/checkout before Verify, and check the input working-directory", a.dir)
	}
	options, err := a.clone.revisions(ctx, job, a.runner.log)
	if err != nil {
		return nil, err
	}
	options.Dir = a.dir
	e := engine.Engine{Cache: workspace.CacheDir(a.getenv), Environ: a.cleanEnviron(), Progress: a.runner.log}
	report, err := hosted.Check(ctx, e, options, job, agents.Access{Environ: e.Environ})
	if err != nil {
		return nil, err
	}
	return a.redacted(report)
}

// redacted gives the report without the tokens, which a test can find in a
// checkout that keeps its credentials, and print.
func (a *action) redacted(report *evidence.Report) (*evidence.Report, error) {
	data, err := json.Marshal(report)
	if err != nil {
		return nil, err
	}
	var clean evidence.Report
	return &clean, json.Unmarshal([]byte(a.redact(string(data))), &clean)
}
