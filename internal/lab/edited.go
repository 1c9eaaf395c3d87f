package lab

import (
	"slices"

	"github.com/org/verify-action/internal/compare"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/wiring"
)

// This file tells which tests a change leaves as they were.

// changedParts picks, among the results of some changed tests, each such test or else those of its specs that differ from the other tree's.
func changedParts(changed, others []wiring.Test, results []mutation.Result) func(test string) bool {
	var ids []string
	for _, t := range changed {
		specs, whole := compare.ChangedSpecs(t, others)
		if whole || slices.ContainsFunc(specs, func(spec wiring.Test) bool { _, ran := mutation.Find(results, spec.ID); return !ran }) {
			specs = []wiring.Test{t}
		}
		ids = append(ids, testIDs(specs)...)
	}
	return func(test string) bool { return slices.Contains(ids, test) }
}

func (s *study) baseTests() []wiring.Test {
	if s.Base == nil {
		return nil
	}
	return s.Base.Tests
}

// olderThanSeam gives a test for whether a change leaves a test as it is, and adds a site's seam.
// It holds for none where the change edits what else tests may use, such as a file of cases.
func (s *study) olderThanSeam() func(string, wiring.Site) bool {
	job, declared := s.lab.job, map[string]bool{}
	for _, t := range s.Head.Tests {
		declared[t.File] = true
	}
	if slices.ContainsFunc(job.Changed, func(file string) bool { return job.Policy.Tests.Holds(file) && !declared[file] }) {
		return nil
	}
	older := map[string]bool{}
	for _, t := range s.Head.Tests {
		older[t.ID] = !slices.Contains(job.Changed, t.File)
	}
	return func(test string, site wiring.Site) bool { return older[test] && s.maps.AddsSeam(site) }
}
