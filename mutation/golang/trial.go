package golang

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/mutation/golang/internal/gotool"
	"github.com/org/verify-action/mutation/golang/internal/instrument/probe"
)

const leftOut = "the policy's tests.skip leaves it out"

// Run gives as the Duration that of the whole process, with any TestMain.
func (s *suite) Run(ctx context.Context, trial mutation.Trial) (mutation.Result, error) {
	pkg, name, ok := s.locate(trial.Test)
	if !ok {
		return noSuchPackage(trial.Test), ctx.Err()
	}
	if s.skipped(pkg, name) {
		return s.bare(pkg, name, mutation.Skipped, leftOut), nil
	}
	builder := s.builder(trial.Plain)
	builder.Start(s.life, s.packages([]string{pkg.Path}), nil)
	binary, err := builder.Binary(ctx, pkg)
	if err != nil {
		return mutation.Result{}, err // a build that time cut short says nothing about the test
	}
	if binary.Path == "" {
		result := s.bare(pkg, name, mutation.NotRun, binary.Failure)
		result.Unloadable = binary.Failure != ""
		return result, nil
	}
	if s.plan.Serial {
		release, err := s.hold(ctx)
		if err != nil {
			return mutation.Result{}, err
		}
		defer release()
	}
	j := job{pkg: pkg, binary: binary.Path, skip: s.skippedSubtests(pkg), mutant: trial.Mutant, forgery: trial.Forgery.String(), plain: trial.Plain, limit: trial.Limit}
	if name == testMain {
		return s.runMain(ctx, j)
	}
	j.run, j.focus = []string{exactly(name)}, s.focus(pkg, name)
	result, err := s.runAlone(ctx, name, j)
	if err == nil && j.mutant != "" && result.Status == mutation.Failed && s.differsWhenQuiet() {
		return s.whenQuiet(ctx, j, result)
	}
	return result, err
}

func (s *suite) builder(plain bool) *gotool.Builder {
	if plain {
		return s.plain
	}
	return s.instrumented
}

func noSuchPackage(test string) mutation.Result {
	return mutation.Result{Test: test, Status: mutation.NotRun, Output: "the tree has no such package"}
}

func (s *suite) runAlone(ctx context.Context, name string, j job) (mutation.Result, error) {
	first, err := s.execute(ctx, j)
	if err != nil {
		return mutation.Result{}, err
	}
	final := first
	if blurred(first, j) {
		j.oneByOne = true
		again, err := s.execute(ctx, j)
		if err != nil {
			return mutation.Result{}, err
		}
		// Subtests that wait for each other do not work one by one.
		if s.pick(j, name, again).Status == s.pick(j, name, first).Status {
			final = again
		}
	}
	result := s.pick(j, name, final)
	result.Duration = final.took
	return result, nil
}

// blurred reports whether parallel subtests hide which of them saw something that matters.
func blurred(o outcome, j job) bool {
	if j.mutant != "" {
		return o.Blurred[probe.Panicked]
	}
	return slices.ContainsFunc(slices.Collect(maps.Keys(o.Blurred)), func(kind string) bool { return kind != probe.Reached })
}

// pick gives the result of one test of an outcome, also where it never started.
func (s *suite) pick(j job, name string, o outcome) mutation.Result {
	test := find(o.Tests, name)
	switch {
	case test != nil && test.Name == name:
		result, _ := s.result(j.pkg, test)
		return result
	case o.timedOut:
		return s.bare(j.pkg, name, mutation.TimedOut, o.Output.String())
	case test != nil && (test.Status == mutation.Skipped || test.Status == mutation.Crashed):
		return s.bare(j.pkg, name, test.Status, test.Output.String())
	case test == nil && !o.Complete && j.mutant != "":
		return s.bare(j.pkg, name, mutation.Crashed, o.Output.String())
	case o.Complete && (test == nil || test.Status == mutation.Passed):
		return s.bare(j.pkg, name, mutation.NotRun, "the build has no such test")
	}
	return s.bare(j.pkg, name, mutation.NotRun, notStarted(o.Output.String()))
}

func notStarted(output string) string {
	return "the test did not start: " + cmp.Or(strings.TrimSpace(output), "its program ended without a word; see TestMain")
}
