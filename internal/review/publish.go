package review

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/org/verify-action/checks"
	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/github"
)

// The permissions that writing takes, as a workflow names them.
const (
	checksWrite = "checks: write"
	pullsWrite  = "pull-requests: write"
)

// adopt makes a job's report the record's, and publishes it.
func (s *session) adopt(ctx context.Context, job *Job, report *evidence.Report, detailsURL string) error {
	rec, before := s.record, s.record.shown()
	rec.Key = rec.Running.Inputs
	rec.Running, rec.Halted, rec.Shown = running{}, "", time.Time{}
	if err := s.take(ctx, job, report, detailsURL); err != nil {
		return err
	}
	rec.succeed(before)
	if err := s.lapse(ctx); err != nil {
		return err
	}
	if err := s.offerRepair(ctx, job.Refresh); err != nil {
		return err
	}
	return s.publish(ctx, s.jobRun(job))
}

// take puts a job's report in the record, and holds it against the requirements.
func (s *session) take(ctx context.Context, job *Job, report *evidence.Report, detailsURL string) error {
	r := clone(report)
	r.Head, r.Mode = job.Head, cmp.Or(s.Mode, r.Mode)
	r.Decisions = s.ownQuestions(r)
	unsettle(r)
	s.record.Report, s.record.Head, s.record.BaseRef, s.record.DetailsURL = r, job.Head, job.BaseRef, detailsURL
	return s.reconcile(ctx)
}

// ownQuestions gives the questions that only the report knows of, with nothing
// but their words. Those about findings are opened anew, no check answers a
// question, and none may stand in for another that has its id.
func (s *session) ownQuestions(r *evidence.Report) []evidence.Decision {
	others := questions(&evidence.Report{Decisions: s.record.Asks, Findings: slices.Concat(r.Findings, s.record.Changed)})
	var own []evidence.Decision
	for _, d := range r.Waiting() {
		if d.Finding == "" && d.AskedBy == "" && !slices.ContainsFunc(others, func(other evidence.Decision) bool { return other.ID == d.ID }) {
			own = append(own, evidence.Decision{ID: d.ID, Hash: d.Hash, Question: d.Question, Status: evidence.Open})
		}
	}
	return own
}

// jobRun gives the run that was started for a job. It gives none if that has
// ended, because a finished run cannot be opened again.
func (s *session) jobRun(job *Job) github.CheckRun {
	at := slices.IndexFunc(s.runs, func(run github.CheckRun) bool { return run.ID == job.Begun.Run })
	switch {
	case at < 0:
		return github.CheckRun{ID: job.Begun.Run}
	case s.runs[at].Conclusion != "":
		return github.CheckRun{}
	}
	return s.runs[at]
}

// view gives the record's report as it is to be shown.
func (s *session) view(ctx context.Context, commands bool) (*checks.View, error) {
	report := s.record.shown()
	if err := s.address(ctx, report); err != nil {
		return nil, err
	}
	v := &checks.View{Report: report, Dir: s.Dir, DetailsURL: s.record.DetailsURL, Commands: commands}
	if s.pull.RepoURL != "" {
		v.BlobURL = s.pull.RepoURL + "/blob/" + report.Head
	}
	s.out.View = v
	return v, nil
}

// publish writes what differs of the label, the comment and the check run. The
// run goes last: it holds the record, so until then a retry does all of it again.
// With no run to update it makes one.
func (s *session) publish(ctx context.Context, run github.CheckRun) error {
	v, err := s.view(ctx, true)
	if err != nil || s.ReadOnly {
		return err
	}
	if err := s.putLabel(ctx, len(v.Report.Waiting()) > 0); err != nil {
		return err
	}
	if err := s.putComment(ctx, *v); err != nil {
		return err
	}
	want := v.Run()
	if err := s.heedTwins(ctx, &want); err != nil {
		return err
	}
	if s.Workflow {
		want.Buttons = nil // a press reaches only an App
	}
	if want.Text, err = s.record.encode(); err != nil {
		return err
	}
	if s.begun.ID == 0 && s.run.Conclusion == want.Conclusion && s.run.Summary == want.Summary && s.unchanged(want.Text) {
		s.out.Posted = true
		return nil
	}
	if want.Text, err = s.nextRecord(); err != nil {
		return err
	}
	if run.Conclusion != "" {
		want.Annotations = nil // those that it has cannot be taken back
	}
	err = s.putRun(ctx, run, s.externalID(), want)
	s.out.Posted = s.run.ID != 0
	return err
}

// unchanged reports whether text holds the same record as the session's run.
func (s *session) unchanged(text string) bool {
	stored := decodeRecord(s.run.Text)
	if stored == nil {
		return false
	}
	stored.Shown = s.record.Shown
	again, err := stored.encode()
	return err == nil && again == text
}

// nextRecord gives the record as the text of the check run that is written next.
func (s *session) nextRecord() (string, error) {
	s.record.Number = s.pull.Number
	s.record.Seq++
	return s.record.encode()
}

// putRun updates a run, or makes one if it has no id, and keeps the result as the session's.
func (s *session) putRun(ctx context.Context, run github.CheckRun, externalID string, want checks.Run) (err error) {
	s.run = github.CheckRun{}
	if s.ReadOnly {
		return nil
	}
	if run.ID == s.begun.ID {
		s.begun = github.CheckRun{}
	}
	if run.ID != 0 {
		run, err = s.Repo.UpdateCheckRun(ctx, run, want)
	} else {
		run, err = s.Repo.CreateCheckRun(ctx, s.pull.Head, externalID, want)
	}
	if err == nil {
		s.run, s.app = run, cmp.Or(run.App, s.app)
	}
	return s.tolerate(err, "the check run", checksWrite)
}

// putLabel keeps the label on while a decision waits. A draft is not given it.
func (s *session) putLabel(ctx context.Context, waiting bool) (err error) {
	on := s.pull.HasLabel(checks.Label)
	want := waiting && (on || !s.pull.Draft)
	switch {
	case want && !on:
		err = s.Repo.AddLabel(ctx, s.pull.Number, checks.Label)
	case on && !want:
		err = s.Repo.RemoveLabel(ctx, s.pull.Number, checks.Label)
	}
	if s.record.Labelled = on; err == nil {
		s.record.Labelled = want
	}
	return s.tolerate(err, "the label", pullsWrite)
}

// putComment keeps one comment up to date. A quiet report starts none.
func (s *session) putComment(ctx context.Context, v checks.View) error {
	if v.DetailsURL == "" && s.pull.RepoURL != "" {
		v.DetailsURL = s.pull.RepoURL + "/pull/" + s.externalID() + "/checks"
	}
	body, own := marker("comment", s.pull.Head)+v.Comment(), s.marked(s.comments, "comment", "")
	var err error
	if len(own) > 0 && strings.TrimSpace(own[0].Body) != strings.TrimSpace(body) {
		err = s.Repo.EditComment(ctx, own[0].ID, body)
	}
	if (len(own) == 0 || github.Missing(err)) && !v.Quiet() {
		err = s.post(ctx, body)
	}
	// Two jobs that finished together may each have posted one.
	for i := 1; i < len(own) && err == nil; i++ {
		err = s.Repo.DeleteComment(ctx, own[i].ID)
	}
	return s.tolerate(err, "the comment", pullsWrite)
}
