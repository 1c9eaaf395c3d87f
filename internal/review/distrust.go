package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/github"
	"github.com/org/verify-action/internal/policy"
)

// Distrust takes a report from a job that ran the change's code, and so may have
// been forged. It keeps what the report observed, and works out again all that
// it concluded: the mode, warnings, dismissals and whether the change edits its
// own judge. Finish then does the same for the decisions and the verdict.
// workflows holds the paths of those that made the report, which are judges too.
func (f *Flow) Distrust(ctx context.Context, job *Job, report *evidence.Report, workflows []string) (*evidence.Report, error) {
	switch {
	case report.Schema != evidence.Schema:
		return nil, fmt.Errorf("the report has schema %d, not %d; use one version of Verify in both jobs", report.Schema, evidence.Schema)
	case report.Head != "" && report.Head != job.Head:
		return nil, fmt.Errorf("the report is about the commit %.12s, not %.12s", report.Head, job.Head)
	}
	s := f.resume(job)
	p, err := s.policy(ctx)
	if err != nil {
		return nil, err
	}
	edits, err := s.judgeEdits(ctx, p, job, workflows)
	if err != nil {
		return nil, err
	}
	r := clone(report)
	r.Findings = append(slices.DeleteFunc(r.Findings, func(f evidence.Finding) bool {
		return f.Rule == evidence.PolicyChanged || f.Rule == evidence.CriterionChanged ||
			slices.ContainsFunc(edits, func(edit evidence.Finding) bool { return edit.ID == f.ID })
	}), edits...)
	r.NotVerified = slices.DeleteFunc(r.NotVerified, func(g evidence.Gap) bool { return g.ID == unlistedID }) // this job asks for itself
	r.NotVerified = append(r.NotVerified, unexplained(r)...)
	r.Mode = modeOf(p)
	p.Apply(r, time.Now())
	return r, nil
}

// unexplained gives a gap where a report shows something unproven and nothing
// that counts for it. A guard's finding may be old; a criterion's never is.
func unexplained(r *evidence.Report) []evidence.Gap {
	faults := slices.DeleteFunc(slices.Clone(r.Findings), func(f evidence.Finding) bool { return f.Rule == evidence.PolicyChanged })
	unproven := slices.ContainsFunc(r.Criteria, func(c evidence.Criterion) bool {
		counts := func(f evidence.Finding) bool {
			return f.New && f.Rule.LeadsTo() != "" && (f.ID == c.Finding || f.Criterion == c.ID)
		}
		return c.Status != evidence.StatusVerified && !c.Later && !slices.ContainsFunc(faults, counts)
	})
	survived := func(m evidence.Mutant) bool { return m.Outcome == evidence.Survived }
	for _, g := range r.Guards {
		unproven = unproven || len(faults) == 0 && slices.ContainsFunc(g.Sites, func(s evidence.Site) bool {
			return s.Status != evidence.SiteProven || slices.ContainsFunc(s.Mutants, survived)
		})
	}
	if !unproven || slices.ContainsFunc(r.NotVerified, func(g evidence.Gap) bool { return g.Counts }) {
		return nil
	}
	return []evidence.Gap{{
		ID: evidence.Digest("unexplained", r.Tree), Counts: true,
		What: "the report itself", Why: "it shows a guard or a criterion that is not proven, and no finding for it",
	}}
}

// judgeEdits gives a finding for each part of its own judge that the change edits.
func (s *session) judgeEdits(ctx context.Context, p *policy.Policy, job *Job, workflows []string) ([]evidence.Finding, error) {
	files, whole, err := s.listChange(ctx, job)
	if err != nil {
		return nil, fmt.Errorf("listing the changed files: %w", err)
	}
	var findings []evidence.Finding
	var readErr error
	judge := func(name, blob string) {
		before := sync.OnceValue(func() []byte {
			data, err := s.readFile(ctx, job.Base, name)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				readErr = err
			}
			return data
		})
		part := cmp.Or(p.Judges(name, before), p.Judges(s.fromDir(name), before))
		if part == "" && (slices.Contains(workflows, name) || slices.Contains(workflows, github.WorkflowPath(name))) {
			part = "the workflow that runs Verify"
		}
		if part != "" {
			findings = append(findings, policy.Changed(s.fromDir(name), part, blob))
		}
	}
	for _, file := range files {
		judge(file.Path, file.Blob)
		if file.OldPath != "" {
			judge(file.OldPath, "")
		}
	}
	if !whole {
		findings = append(findings, evidence.Finding{
			ID: evidence.Digest(string(evidence.PolicyChanged), "unlisted"), Hash: evidence.Digest(job.Head),
			Rule: evidence.PolicyChanged, New: true, Remedy: "have an owner look at .github/, or split the change",
			Message: "the change has more files than GitHub lists, so it may edit the policy or the workflow by which it is judged",
		})
	}
	return findings, readErr
}

// listChange lists the changed files, and reports whether that is all of them.
func (s *session) listChange(ctx context.Context, job *Job) (files []github.File, whole bool, err error) {
	if s.Changes != nil {
		if files, err := s.Changes(ctx, job.Base, job.Head); err == nil {
			return files, true, nil
		}
	}
	if job.Number != 0 {
		if files, err = s.changedFiles(ctx); !github.Missing(err) {
			return files, len(files) >= s.pull.ChangedFiles, err
		}
	}
	comparison, err := s.Repo.Compare(ctx, job.Base, job.Head)
	return comparison.Files, !comparison.Cut, err
}

// fromDir gives a path from the repository's root as a report has it: from the checked folder.
func (s *session) fromDir(name string) string {
	dir := path.Clean(s.Dir)
	if dir == "." {
		return name
	}
	if below, inside := strings.CutPrefix(name, dir+"/"); inside {
		return below
	}
	return strings.Repeat("../", strings.Count(dir, "/")+1) + name
}
