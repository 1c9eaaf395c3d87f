package engine

import (
	"cmp"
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
