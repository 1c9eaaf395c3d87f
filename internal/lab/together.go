package lab

import (
	"context"

	"github.com/org/verify-action/mutation"
)

// togetherRuns is how often a unit is run whole, to tell a test that depends on
// the others from one that is flaky.
const togetherRuns = 2

// amongOthers gives a test's result when its whole unit runs on the original
// code. It has no status unless the test ends in the same way each time.
func (s *side) amongOthers(ctx context.Context, test mutation.Result) mutation.Result {
	var last mutation.Result
	for n, results := range s.runTogether(ctx, test.Unit) {
		result, _ := mutation.Find(results, test.Test)
		if n > 0 && result.Status != last.Status {
			return mutation.Result{}
		}
		if last = result; len(results) > 0 {
			last.Command = results[0].Command
		}
	}
	return last
}

func (s *side) runTogether(ctx context.Context, unit string) [][]mutation.Result {
	suite, can := s.suite.(mutation.Ensemble)
	if runs, known := s.together[unit]; known || !can {
		return runs
	}
	s.study.lab.progress("running together: the tests of " + unit)
	var runs [][]mutation.Result
	for range togetherRuns {
		results, err := suite.Together(ctx, unit)
		if err != nil {
			return nil
		}
		runs = append(runs, results)
	}
	s.together[unit] = runs
	return runs
}
