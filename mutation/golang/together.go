package golang

import (
	"context"

	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/mutation/golang/internal/gotool"
)

// testMain names the result of a package whose binary fails although none of its
// tests does, as when TestMain finds a leak.
const testMain = "TestMain"

// Together implements mutation.Ensemble.
func (s *suite) Together(ctx context.Context, unit string) ([]mutation.Result, error) {
	pkg, ok := s.layout.Package(unit)
	if !ok {
		return nil, nil
	}
	s.plain.Start(s.life, []gotool.Package{pkg}, nil)
	results, err := s.runBatch(ctx, batch{pkg: pkg, plain: true})
	for i := range results {
		results[i].Command = s.command(pkg, "")
	}
	return results, err
}

// runMain runs all of a binary's tests for its exit status.
func (s *suite) runMain(ctx context.Context, j job) (mutation.Result, error) {
	o, err := s.execute(ctx, j)
	if err != nil {
		return mutation.Result{}, err
	}
	return s.mainResult(j.pkg, o), nil
}

func (s *suite) mainResult(pkg gotool.Package, o outcome) mutation.Result {
	result := s.bare(pkg, testMain, mutation.Passed, o.Output.String())
	result.Command = s.command(pkg, "")
	if o.failed {
		result.Status = mutation.Failed
	}
	return result
}

func isFailure(r mutation.Result) bool {
	return r.Status != mutation.Passed && r.Status != mutation.Skipped
}
