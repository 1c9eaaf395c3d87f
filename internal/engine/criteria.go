package engine

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/criteria"
	"github.com/org/verify-action/mutation"
)

// reportCriteria adds the criteria, with their findings, evidence and gaps, to
// the report. It reads the sources itself, so that the lab cannot leave one out.
func (k *check) reportCriteria() {
	seen := cmp.Or(k.seen.Criteria, &criteria.Observations{Unlisted: "the check ended early"})
	criteria.Read(k.job.Criteria).Settle(k.report, *seen)
	k.dropRepeatedFailures()
}

// drafts gives the change's commits after which it edited a requirements file.
// They only keep tags from drifting, so what cannot be read is left out.
func (k *check) drafts(ctx context.Context) []criteria.Draft {
	const maxDrafts = 20
	sources := k.job.Criteria.Sources
	var edited []string
	for _, source := range sources {
		if source.Kind == criteria.File && slices.Contains(k.job.Changed, source.Name) {
			edited = append(edited, path.Clean(k.Checkout.Prefix+source.Name))
		}
	}
	if len(edited) == 0 {
		return nil
	}
	read := func(commit, file string) string {
		data, _ := k.Store.ReadFile(ctx, commit, path.Clean(k.Checkout.Prefix+file))
		return string(data)
	}
	var drafts []criteria.Draft
	for _, commit := range append(k.Checkout.BeforeEdits(ctx, k.Base, k.Head, edited, maxDrafts), k.Head) {
		draft := criteria.Draft{Sources: slices.Clone(sources), Tagged: map[string]string{}}
		for i, source := range sources {
			if slices.Contains(k.job.Changed, source.Name) {
				draft.Sources[i].Text = read(commit, source.Name)
			}
		}
		if commit == k.Base || slices.Equal(draft.Sources, sources) {
			continue
		}
		for _, file := range k.job.Changed {
			if k.Policy.Tests.Holds(file) {
				if text := read(commit, file); criteria.HasTag(text) {
					draft.Tagged[file] = text
				}
			}
		}
		drafts = append(drafts, draft)
	}
	return drafts
}

// dropRepeatedFailures removes a tests-failed finding where criterion-failed
// findings name all that fails in the test.
func (k *check) dropRepeatedFailures() {
	named := map[string]bool{}
	for _, c := range k.report.Criteria {
		if i := slices.IndexFunc(c.Links, func(l evidence.Link) bool { return l.Status == evidence.StatusFailed }); i >= 0 {
			named[c.Links[i].Test] = true
		}
	}
	for _, s := range k.seen.Studies {
		for _, failure := range s.Failures {
			if id := evidence.Digest(string(evidence.TestsFailed), failure.Test); failsOnlyIn(failure, named) {
				k.report.Findings = slices.DeleteFunc(k.report.Findings, func(f evidence.Finding) bool { return f.ID == id })
			}
		}
	}
}

func failsOnlyIn(r mutation.Result, tests map[string]bool) bool {
	red := slices.DeleteFunc(slices.Clone(r.Subtests), func(sub mutation.Result) bool {
		return sub.Status == mutation.Passed || sub.Status == mutation.Skipped
	})
	return tests[r.Test] || len(red) > 0 && !slices.ContainsFunc(red, func(sub mutation.Result) bool { return !failsOnlyIn(sub, tests) })
}
