package review

import (
	"context"
	"io/fs"
	"slices"
	"strconv"

	"github.com/org/verify-action/checks"
	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/criteria"
	"github.com/org/verify-action/internal/github"
)

// proceed takes the one step that the record calls for: halting the running
// check, starting one, or publishing the last report with the latest answers.
// While a check runs it writes nothing, and Finish hears everything again.
func (s *session) proceed(ctx context.Context, recheck Recheck) error {
	rec, inputs := s.record, s.inputsKey()
	onHead := s.runHead == s.pull.Head
	current := onHead && rec.Running.Inputs == inputs
	switch {
	case s.out.Cancel && onHead && rec.Running.Key != "" && recheck != Always && recheck != Done:
		return s.halt(ctx)
	case recheck == Done:
		return s.start(ctx, running{Inputs: inputs, Wish: s.granted})
	case recheck == Always, rec.Wish.Again && recheck != Never:
		wish := rec.Wish
		rec.Wish = Wish{}
		return s.start(ctx, running{Inputs: inputs, Wish: wish})
	case recheck == IfStale && current && s.run.Conclusion == "" && s.newPusher:
		return s.saveRunning(ctx)
	case recheck == IfStale && current && s.run.Conclusion == "":
		s.out.Job = s.job()
		return nil
	case recheck == IfStale && current:
		return s.start(ctx, rec.Running)
	case onHead && rec.Halted != "" && (rec.Halted == inputs || recheck != IfStale):
		return nil
	case recheck == IfStale && (rec.Key != inputs || rec.Running.Key != "" || rec.Halted != "" || rec.Report == nil):
		return s.start(ctx, running{Inputs: inputs})
	case rec.Running.Key == "" && rec.Head == s.pull.Head && rec.Report != nil:
		if err := s.reconcile(ctx); err != nil {
			return err
		}
		if err := s.lapse(ctx); err != nil {
			return err
		}
		return s.publish(ctx, s.settledRun())
	}
	return nil
}

// settledRun gives the finished run to update in place, or none if a new one must be made.
func (s *session) settledRun() github.CheckRun {
	if s.Workflow {
		return s.begun
	}
	return s.run
}

// openRun gives the unfinished run on the head that may be taken over, if any.
func (s *session) openRun(externalID string) github.CheckRun {
	at := slices.IndexFunc(s.runs, func(run github.CheckRun) bool { return run.Conclusion == "" && run.ExternalID == externalID })
	if at < 0 || s.Workflow {
		return s.begun
	}
	return s.runs[at]
}

func (s *session) halt(ctx context.Context) error {
	s.record.Halted, s.record.Running, s.out.Halted = s.record.Running.Inputs, running{}, true
	text, err := s.nextRecord()
	if err != nil {
		return err
	}
	return s.putRun(ctx, s.openRun(s.externalID()), s.externalID(), checks.Cancelled("`/verify rerun` checks again.", text))
}

func (s *session) start(ctx context.Context, check running) error {
	rec := s.record
	s.observeRepairs(ctx)
	check.Key = evidence.Digest(check.Inputs, strconv.Itoa(rec.Number), strconv.Itoa(rec.Seq))
	rec.Running, rec.Halted, s.out.Cancel = check, "", false
	return s.saveRunning(ctx)
}

// saveRunning writes the record to a run in progress, and gives out its job.
func (s *session) saveRunning(ctx context.Context) error {
	text, err := s.nextRecord()
	if err != nil {
		return err
	}
	if err := s.putRun(ctx, s.openRun(s.externalID()), s.externalID(), checks.Started(text)); err != nil {
		return err
	}
	s.out.Job = s.job()
	return nil
}

// observeRepairs notes the offered repairs that the head now holds.
func (s *session) observeRepairs(ctx context.Context) {
	// A file that cannot be read now is looked at again with the next push.
	_ = s.record.Repairs.Observe(s.headReader(ctx))
}

// headReader reads the head's files, each once.
func (s *session) headReader(ctx context.Context) func(string) ([]byte, error) {
	read := map[string][]byte{}
	return func(name string) ([]byte, error) {
		if !fs.ValidPath(name) {
			return nil, fs.ErrNotExist
		}
		if data, found := read[name]; found {
			return data, nil
		}
		data, err := s.readFile(ctx, s.pull.Head, name)
		if err == nil {
			read[name] = data
		}
		return data, err
	}
}

// job gives the job of the record's running check.
func (s *session) job() *Job {
	rec, pull := s.record, s.pull
	job := &Job{
		Key: rec.Running.Key, Number: pull.Number, Wish: rec.Running.Wish, Rounds: rec.Repairs.Rounds(),
		Head: pull.Head, Base: pull.Base, BaseRef: pull.BaseRef, DefaultBranch: pull.DefaultBranch, Fork: pull.Fork, Draft: pull.Draft,
		Inputs: criteria.Inputs{Sources: s.sources, Claims: rec.Claims},
		Begun:  begun{Run: s.run.ID, App: s.app, Seq: rec.Seq, Pull: pull, Earlier: s.runHead, Reading: s.reading},
	}
	job.Begun.Pull.Body = ""
	if pull.Author.Login != "" {
		job.Inputs.Author = "@" + pull.Author.Login
	}
	if rec.Report != nil {
		job.Inputs.Earlier = rec.Report.Criteria
	}
	job.Accepted = slices.DeleteFunc(slices.Clone(rec.Answers), func(d evidence.Decision) bool { return d.Status != evidence.Accepted })
	for _, d := range rec.shown().Decisions {
		if d.AskedBy != "" && d.Status != evidence.Accepted {
			job.Held = d.Question
		}
	}
	return job
}
