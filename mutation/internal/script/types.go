package script

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/org/verify-action/mutation"
)

// typeChecker is a Runner whose instrumented code escapes the type checks that the project's own run makes.
type typeChecker interface {
	// ChecksTypes reports whether a plain run of the unit may stop at a type error.
	ChecksTypes(unit string) bool
	IsTypeError(output string) bool
}

// checkTypes loads the instrumented files once as they are written, by running a test
// of as few units as get to them all. A unit that stops at a type error there has not
// run, whatever its instrumented form did. units holds the results of one unit each.
func (s *suite) checkTypes(ctx context.Context, units [][]mutation.Result) error {
	checker, checks := s.runner.(typeChecker)
	if !checks {
		return nil
	}
	loaded := map[string]bool{}
	for _, results := range units {
		passed := slices.DeleteFunc(slices.Clone(results), func(r mutation.Result) bool {
			return r.Status != mutation.Passed || !slices.ContainsFunc(codeRun(r), func(code string) bool { return !loaded[code] })
		})
		if len(passed) == 0 || !checker.ChecksTypes(passed[0].Unit) {
			continue
		}
		test := slices.MinFunc(passed, func(a, b mutation.Result) int { return cmp.Compare(a.Duration, b.Duration) })
		plain, err := s.Run(ctx, mutation.Trial{Test: test.Test, Plain: true})
		if err != nil {
			return err
		}
		stopped := plain.Status != mutation.Passed && checker.IsTypeError(plain.Output)
		for i, r := range results {
			if stopped {
				results[i] = mutation.Result{Test: r.Test, Unit: r.Unit, Command: r.Command, Status: mutation.NotRun, Unloadable: true, Output: plain.Output}
			}
			for _, code := range codeRun(results[i]) {
				loaded[code] = true
			}
		}
	}
	return nil
}

// codeRun gives the ids of the sites and sabotages that a test got to.
func codeRun(r mutation.Result) []string {
	return slices.AppendSeq(slices.Clone(r.Sabotages), maps.Keys(r.Reach))
}
