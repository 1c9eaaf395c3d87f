// Package action is Verify as a step of a GitHub workflow. It joins the runner,
// the checkout and the engine to the flow of package review.
package action

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/org/verify-action/checks"
	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/engine"
	"github.com/org/verify-action/internal/github"
	"github.com/org/verify-action/internal/policy"
	"github.com/org/verify-action/internal/review"
)

// The exit statuses, which are those of the verify command.
const (
	exitOK = iota
	exitBlocked
	exitUsage
	exitError
)

const (
	backoff = 250 * time.Millisecond
	// anonymousBackoff is for a job with no token, which expects little of GitHub.
	anonymousBackoff = 10 * time.Millisecond
	// farewell is how long a cancelled job tries to end its check run. The runner
	// kills it soon after.
	farewell = 7 * time.Second
)

type action struct {
	settings
	runner runner
	flow   *review.Flow
	// clone is nil where the job has no checkout.
	clone *clone
	// fault is what kept the check from being done, if anything did.
	fault error
}

// Main runs the Action and gives its exit status.
func Main(ctx context.Context, environ []string, stdout io.Writer) int {
	a := &action{settings: settings{environ: environ}}
	a.runner = newRunner(&a.settings, stdout)
	status, err := a.run(ctx)
	if err = errors.Join(a.fault, err); err != nil {
		a.runner.say("error", err.Error())
	}
	if _, badPolicy := errors.AsType[*policy.Error](err); badPolicy || engine.IsUsage(err) {
		return exitUsage
	}
	return status
}

func (a *action) run(ctx context.Context) (int, error) {
	if err := a.read(); err != nil {
		return exitError, err
	}
	trigger, concerned, err := a.trigger()
	if !concerned {
		a.runner.log("Verify has nothing to do for this " + a.event.Name + " event.")
		return exitOK, err
	}
	if a.clone = openClone(ctx, &a.settings); a.clone != nil {
		defer a.clone.close()
	} else if trigger.Recheck == review.IfAsked {
		trigger.Recheck = review.Never
	}
	if err := a.connect(); err != nil {
		return exitError, err
	}
	out, err := a.flow.Begin(ctx, trigger)
	if err == nil && out.Job != nil {
		a.warn(out)
		out, err = a.complete(ctx, out.Job)
	}
	if err != nil {
		return exitError, advise(err)
	}
	a.warn(out)
	return a.conclude(ctx, out, trigger)
}

func (a *action) connect() error {
	options := github.Options{
		URL: a.getenv("GITHUB_API_URL"), GraphQLURL: a.getenv("GITHUB_GRAPHQL_URL"),
		Token: a.token, Routes: github.WorkflowRoutes(), Backoff: backoff,
	}
	options.NoGraphQL = options.GraphQLURL == ""
	// A job that writes nothing can work from the event and the checkout alone.
	readOnly := a.step == stepRun || a.token == ""
	if options.Optional = readOnly; a.token == "" {
		options.Offline, options.Backoff, options.MaxWait = options.URL == "", anonymousBackoff, time.Second
	}
	client, err := github.New(options)
	if err != nil {
		return engine.Usagef("GITHUB_API_URL: %w", err)
	}
	a.flow = &review.Flow{
		Repo: client.Repo(a.event.Repo), App: a.app, Dir: a.below, Mode: a.mode,
		Workflow: true, ReadOnly: readOnly, Provisional: a.step == stepRun,
	}
	if a.clone != nil {
		a.flow.Files, a.flow.Changes, a.flow.Dir = a.clone.readFile, a.clone.changes, strings.TrimSuffix(a.clone.Prefix, "/")
	}
	if options.Token = a.ownersToken; options.Token != "" {
		a.flow.Teams, err = github.New(options)
	}
	return err
}

// complete gets the job's report and publishes it. Whatever happens, the check run ends.
func (a *action) complete(ctx context.Context, job *review.Job) (out review.Outcome, err error) {
	defer func() {
		if err != nil {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewell)
			defer cancel()
			err = errors.Join(err, a.flow.End(ctx, job, "The workflow's job ended before there was a result."))
		}
	}()
	obtain := a.check
	if a.step == stepPublish {
		obtain = a.receive
	}
	var report *evidence.Report
	if report, a.fault = obtain(ctx, job); ctx.Err() != nil {
		a.fault = nil
		return out, errors.New("the job was cancelled")
	} else if a.fault != nil {
		report = a.flow.Failure(ctx, job, errors.New(a.redact(a.fault.Error())))
	}
	if out, err = a.flow.Finish(ctx, job, report, ""); out.View == nil && a.step != stepPublish {
		// Another check took its place on GitHub. This job still must not pass by that accident.
		report.Mode = cmp.Or(a.mode, report.Mode)
		out.View, out.Posted = &checks.View{Report: report, Dir: a.flow.Dir}, true
	}
	return out, err
}

func (a *action) warn(out review.Outcome) {
	for _, warning := range out.Warnings {
		a.runner.say("warning", "Verify "+warning)
	}
}

// conclude shows the outcome to the runner and gives the exit status. Only a job
// that gates the change fails for a verdict: not a command's, and not step run,
// whose result an owner may yet accept.
func (a *action) conclude(ctx context.Context, out review.Outcome, trigger review.Trigger) (int, error) {
	if err := a.steerWorkflow(ctx, out); err != nil {
		return exitError, err
	}
	if out.View == nil {
		a.runner.log("Verify has no result to show: the pull request is closed, has moved on, or is still being checked.")
		return exitOK, nil
	}
	report := out.View.Report
	if err := a.writeReport(report); err != nil {
		return exitError, err
	}
	if err := a.runner.show(*out.View, !out.Posted && a.step != stepRun); err != nil {
		return exitError, err
	}
	checked := trigger.Recheck == review.Always || trigger.Recheck == review.Done
	switch {
	case !report.Blocks() || a.step == stepRun || !checked || a.event.Workflow != nil && out.Posted:
		return exitOK, nil
	case report.Verdict == evidence.VerifierError || report.Verdict == evidence.BuilderError:
		return exitError, nil
	}
	return exitBlocked, nil
}

// advise adds the next step to an error from GitHub.
func advise(err error) error {
	switch status := github.Status(err); {
	case github.Forbidden(err), github.Missing(err), status == http.StatusUnauthorized:
		return engine.Usagef("%w; check the input token and the job's permissions", err)
	case status != 0:
		return errors.Join(err, errors.New("GitHub kept failing; run the job again"))
	}
	return err
}
