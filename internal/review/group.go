package review

import (
	"cmp"
	"context"
	"slices"

	"github.com/org/verify-action/checks"
	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/github"
)

// groupID is the external id of a merge group's check run.
const groupID = "merge-group"

// beginGroup starts the check of a merge queue's commit. The group inherits the
// requirements and the decisions of its pull request, and writes only a check run.
func (f *Flow) beginGroup(ctx context.Context, t Trigger) (Outcome, error) {
	s, e := f.newSession(), t.Event
	if e.Action == "destroyed" || t.Recheck == Never || t.Recheck == IfAsked {
		return s.out, nil
	}
	if err := s.inherit(ctx, e.Number); err != nil {
		return s.out, err
	}
	if s.pull.Number != 0 {
		if err := s.readSources(ctx); err != nil {
			return s.out, err
		}
	}
	s.pull.Head, s.pull.DefaultBranch = e.Head, cmp.Or(s.pull.DefaultBranch, e.DefaultBranch)
	s.pull.BaseRef = cmp.Or(e.Group.BaseRef, s.pull.DefaultBranch)
	s.pull.Base = cmp.Or(e.Group.Base, s.pull.Base, s.pull.BaseRef)
	if err := s.look(ctx, e.Head); err != nil {
		return s.out, err
	}
	judged := func(run github.CheckRun) bool {
		return run.ExternalID == groupID && run.Conclusion != "" && run.Conclusion != "cancelled"
	}
	if t.Recheck == IfStale && slices.ContainsFunc(s.runs, judged) {
		return s.out, nil
	}
	if s.run = s.openRun(groupID); s.run.ID == 0 {
		if err := s.putRun(ctx, s.run, groupID, checks.Started("")); err != nil {
			return s.out, err
		}
	}
	s.record.Running = running{Key: evidence.Digest(groupID, e.Head)}
	s.out.Job = s.job()
	s.out.Job.Group = true
	return s.out, nil
}

// inherit reads a group's pull request and its record, if there is one.
func (s *session) inherit(ctx context.Context, number int) error {
	if number == 0 {
		return nil
	}
	if err := s.readPull(ctx, number, nil); github.Missing(err) || s.Provisional && s.denied(err) {
		return nil
	} else if err != nil {
		return err
	}
	return s.load(ctx, nil, false)
}

func (s *session) finishGroup(ctx context.Context, job *Job, report *evidence.Report, detailsURL string) error {
	if err := s.inherit(ctx, job.Number); err != nil {
		return err
	}
	s.pull, s.record.Cancelled = job.Begun.Pull, nil
	if err := s.look(ctx, job.Head); err != nil {
		return err
	}
	if err := s.take(ctx, job, report, detailsURL); err != nil {
		return err
	}
	s.record.Report.Repairs = nil
	v, err := s.view(ctx, false)
	if err != nil {
		return err
	}
	want := v.Run()
	done := func(run github.CheckRun) bool { return run.ID == job.Begun.Run && run.Conclusion == want.Conclusion }
	if !slices.ContainsFunc(s.runs, done) {
		err = s.putRun(ctx, s.jobRun(job), groupID, want)
	}
	s.out.Posted = s.run.ID != 0
	return err
}
