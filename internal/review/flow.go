// Package review is the flow of a pull request, which the Action and the App
// share. It reads the pull request, obeys commands and labels, works out the
// decisions and writes only what differs. It runs no check itself: Begin says
// what to check, and Finish takes the report.
//
// It keeps no state of its own. What it must remember is in the output of its
// check runs, which only its own App can write.
package review

import (
	"context"
	"errors"
	"fmt"

	"github.com/org/verify-action/checks"
	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/criteria"
	"github.com/org/verify-action/internal/github"
)

// Flow reviews the pull requests of one repository. Its methods may be repeated
// after any failure. Calls about one pull request should not overlap.
type Flow struct {
	Repo *github.Repo
	// App is the slug of the App that the client acts as.
	App string
	// Teams reads team memberships. Without it Repo's client is tried, and a
	// question that only teams can answer shows as unavailable.
	Teams *github.Client
	// Files, if set, is asked for a file at a commit before the API is. It gives
	// fs.ErrNotExist for an absent file, and any other error if it lacks the commit.
	Files func(ctx context.Context, commit, path string) ([]byte, error)
	// Changes, if set, is asked what head changes since it left base before the API
	// is, whose list can be cut short. It gives no patches.
	Changes func(ctx context.Context, base, head string) ([]github.File, error)
	// Dir is the checked folder below the repository's root.
	Dir string
	// Mode, if set, overrides the policy's.
	Mode evidence.Mode
	// ReadOnly writes nothing to GitHub. Provisional says that another job judges the
	// report again, so that a merge group can do without reading its pull request.
	ReadOnly, Provisional bool
	// Workflow is set in GitHub Actions, where a check run of another job cannot
	// be updated and nothing remembers a pull request's earlier heads.
	Workflow bool
}

// Recheck says when Begin asks for a check. A command that asks for one counts
// for all but Never and Done.
type Recheck int

// The values of Recheck.
const (
	// IfStale asks when the head or the requirements are not those of the last report.
	IfStale Recheck = iota
	Always
	IfAsked
	// Never is for a caller that cannot run code. It learns of a wish from Outcome.Wanted.
	Never
	// Done gives the job of a check that has run elsewhere, for Distrust and Finish.
	Done
)

// Trigger is why Begin is called.
type Trigger struct {
	Event github.Event
	// Earlier holds heads that the pull request had before, newest first.
	Earlier []string
	Recheck Recheck
	// NoForks makes Recheck Never for a fork, in a job that holds secrets.
	NoForks bool
}

// Job is one check to run. It can be stored as JSON.
type Job struct {
	// Key is the same for as long as the work is. A job with a new Key supersedes it.
	Key string `json:"key"`
	// Number is the pull request's; 0 for a merge group whose branch names none.
	Number int  `json:"number"`
	Group  bool `json:"group,omitempty"`
	// Head is the commit to check. Base is a commit of the branch BaseRef.
	Head          string          `json:"head"`
	Base          string          `json:"base"`
	BaseRef       string          `json:"base_ref"`
	DefaultBranch string          `json:"default_branch,omitempty"`
	Fork          bool            `json:"fork,omitempty"`
	Draft         bool            `json:"draft,omitempty"`
	Inputs        criteria.Inputs `json:"inputs"`
	Wish
	// Rounds is how many repair rounds earlier pushes have used.
	Rounds int `json:"rounds,omitempty"`
	// Accepted holds what owners have accepted, and Held a question that was
	// asked by hand and has no answer yet.
	Accepted []evidence.Decision `json:"accepted,omitempty"`
	Held     string              `json:"held,omitempty"`

	// Begun is what Finish needs to know of Begin.
	Begun begun `json:"begun"`
}

type begun struct {
	// Run is the check run that was started, if one could be, and App its owner.
	Run  int64       `json:"run,omitempty"`
	App  string      `json:"app,omitempty"`
	Seq  int         `json:"seq"`
	Pull github.Pull `json:"pull"`
	// Earlier is where the record was found.
	Earlier string  `json:"earlier,omitempty"`
	Reading reading `json:"reading"`
}

// Wish is what commands have asked of the next check.
type Wish struct {
	// Again asks for a check, whatever else is set.
	Again   bool `json:"again,omitempty"`
	NoCache bool `json:"no_cache,omitempty"`
	Repair  bool `json:"repair,omitempty"`
	Refresh bool `json:"refresh,omitempty"`
}

// Outcome is what a call did, and what is left to its caller.
type Outcome struct {
	// Number and Head are the pull request's as it was read; 0 if there is none.
	Number int
	Head   string
	Closed bool
	// Issues names the linked issues, as "#12" or "owner/repo#12".
	Issues []string
	// Job, if not nil, is the check to run and hand to Finish.
	Job *Job
	// Cancel asks to stop the running check, and Halted says that the record had one.
	// Wanted says that a command asks for a check which no Job was given for.
	Cancel, Halted, Wanted bool
	// View, if not nil, holds the report with its decisions and final verdict.
	// Posted says whether a check run shows it.
	View   *checks.View
	Posted bool
	// Warnings names what the token was not allowed to write.
	Warnings []string
}

// Begin handles any event of a pull request or a merge group. It obeys all that
// people have said since the last call. Then it either starts a check run and
// gives a Job, or brings what is published up to date with the last report.
func (f *Flow) Begin(ctx context.Context, t Trigger) (Outcome, error) {
	if t.Event.Group != nil {
		return f.beginGroup(ctx, t)
	}
	s := f.newSession()
	if found, err := s.locate(ctx, t); !found || err != nil {
		return s.out, err
	}
	if t.NoForks && s.pull.Fork {
		t.Recheck = Never
	}
	err := s.begin(ctx, t)
	if s.begun.ID != 0 {
		_, unended := s.Repo.UpdateCheckRun(ctx, s.begun, checks.Cancelled("There was no report to show. `/verify rerun` checks again.", ""))
		err = errors.Join(err, unended)
	}
	return s.out, err
}

func (s *session) begin(ctx context.Context, t Trigger) error {
	if err := s.recall(ctx, t); err != nil {
		return err
	}
	if err := s.readSources(ctx); err != nil {
		return err
	}
	if t.Recheck == Done {
		s.granted, s.record.Wish = s.record.Wish, Wish{}
	}
	if err := s.listen(ctx, t.Event); err != nil {
		return err
	}
	err := s.proceed(ctx, t.Recheck)
	s.out.Wanted = s.record.Wish.Again
	return err
}

// Finish publishes a job's report. detailsURL, if not empty, is the report's own
// page. The result of a job that was superseded is dropped, and its run ended.
func (f *Flow) Finish(ctx context.Context, job *Job, report *evidence.Report, detailsURL string) (Outcome, error) {
	s := f.resume(job)
	if job.Group {
		err := s.finishGroup(ctx, job, report, detailsURL)
		return s.out, err
	}
	if err := s.readPull(ctx, job.Number, &job.Begun.Pull); err != nil {
		return s.out, err
	}
	if s.pull.Head != job.Head {
		return s.out, f.End(ctx, job, "A newer push took its place.")
	}
	if err := s.load(ctx, []string{job.Begun.Earlier}, false); err != nil {
		return s.out, err
	}
	if job.Begun.Run != 0 && s.record.Seq > job.Begun.Seq && s.record.Running.Key != job.Key {
		if s.run.ID == job.Begun.Run {
			return s.out, nil
		}
		return s.out, f.End(ctx, job, "A newer check took its place.")
	}
	if err := s.listen(ctx, github.Event{}); err != nil {
		return s.out, err
	}
	err := s.adopt(ctx, job, report, detailsURL)
	s.out.Wanted = s.record.Wish.Again
	return s.out, err
}

// Failure gives the report of a job that could not be done.
func (f *Flow) Failure(ctx context.Context, job *Job, cause error) *evidence.Report {
	report := &evidence.Report{
		Schema: evidence.Schema, Mode: evidence.Enforce, Head: job.Head,
		Stop: &evidence.Stop{Verdict: evidence.VerifierError, Reason: cause.Error()},
	}
	if p, err := f.resume(job).policy(ctx); err == nil {
		report.Mode = modeOf(p)
	}
	report.Judge()
	return report
}

// End cancels a job's check run, unless that has ended.
func (f *Flow) End(ctx context.Context, job *Job, why string) error {
	if job.Begun.Run == 0 {
		return nil
	}
	return f.cancelRuns(ctx, job.Head, why, func(run github.CheckRun) bool { return run.ID == job.Begun.Run })
}

// Abandon cancels the App's unfinished check runs on a commit.
func (f *Flow) Abandon(ctx context.Context, commit, why string) error {
	return f.cancelRuns(ctx, commit, why, f.newSession().ownsRun)
}

func (f *Flow) cancelRuns(ctx context.Context, commit, why string, match func(github.CheckRun) bool) error {
	runs, err := f.Repo.CheckRuns(ctx, commit)
	if err != nil && !github.Missing(err) {
		return fmt.Errorf("listing the check runs of %s: %w", commit, err)
	}
	for _, run := range runs {
		if run.Conclusion == "" && match(run) {
			if _, err := f.Repo.UpdateCheckRun(ctx, run, checks.Cancelled(why, run.Text)); err != nil {
				return fmt.Errorf("cancelling the check run: %w", err)
			}
		}
	}
	return nil
}

// interrupted reports whether err says to try the whole call again later,
// rather than to carry on without an answer.
func interrupted(ctx context.Context, err error) bool {
	_, limited := errors.AsType[*github.Limited](err)
	return limited || err != nil && ctx.Err() != nil
}
