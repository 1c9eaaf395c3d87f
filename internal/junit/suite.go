package junit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/mutation"
)

// Suite is a test command in one folder. The command always runs every test, so
// the nth Run of any test is answered from the command's nth run. It is not for
// concurrent use.
type Suite struct {
	Dir  string
	Env  []string
	Argv []string
	// Reports holds patterns, relative to Dir, for the files that the command writes.
	Reports []string

	runs  []run
	asked map[string]int
}

// run is one run of the command. problem says why it gave no report.
type run struct {
	cases    []Case
	problem  error
	duration time.Duration
}

// Cases gives the cases of the command's first run.
func (s *Suite) Cases(ctx context.Context) ([]Case, error) {
	r, err := s.nth(ctx, 0)
	return r.cases, errors.Join(err, r.problem)
}

// Run gives a test's result in the next run of the command that it has not been
// asked about. Of cases with one id, the worst stands.
func (s *Suite) Run(ctx context.Context, trial mutation.Trial) (mutation.Result, error) {
	if s.asked == nil {
		s.asked = map[string]int{}
	}
	r, err := s.nth(ctx, s.asked[trial.Test])
	s.asked[trial.Test]++
	result := mutation.Result{
		Test: trial.Test, Status: mutation.NotRun, Output: "it is not in the JUnit report",
		Duration: r.duration, Command: s.commandLine(),
	}
	if r.problem != nil {
		result.Output = r.problem.Error()
	}
	rank := []mutation.Status{mutation.NotRun, mutation.Passed, mutation.Skipped, mutation.Crashed, mutation.Failed}
	for _, c := range r.cases {
		if c.ID() == trial.Test && slices.Index(rank, c.Status) > slices.Index(rank, result.Status) {
			result.Status, result.Output = c.Status, c.Output
		}
	}
	return result, err
}

// Mutants gives none: the suite cannot alter code that Verify does not analyse.
func (s *Suite) Mutants() []mutation.Mutant { return nil }

func (s *Suite) commandLine() string {
	if len(s.Reports) > 0 {
		return proc.Quote(s.Argv...)
	}
	return "VERIFY_JUNIT=/dev/stdout " + proc.Quote(s.Argv...)
}

func (s *Suite) nth(ctx context.Context, n int) (run, error) {
	for len(s.runs) <= n {
		start := time.Now()
		cases, problem := s.execute(ctx)
		if ctx.Err() != nil {
			return run{}, context.Cause(ctx)
		}
		s.runs = append(s.runs, run{cases, problem, time.Since(start)})
	}
	return s.runs[n], nil
}

// execute runs the command. Its exit status does not matter: only a report that
// this very run wrote does.
func (s *Suite) execute(ctx context.Context) ([]Case, error) {
	scratch, err := os.MkdirTemp("", "verify-junit-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	for _, stale := range s.reportFiles() {
		if err := os.Remove(stale); err != nil {
			return nil, err
		}
	}
	own := filepath.Join(scratch, "junit.xml")
	stdout, stderr := &proc.Tail{Limit: maxReport}, &proc.Tail{Limit: 1 << 10}
	cmd := proc.Command(ctx, s.Dir, append(slices.Clone(s.Env), "VERIFY_JUNIT="+own), s.Argv[0], s.Argv[1:]...)
	cmd.Stdout, cmd.Stderr = stdout, stderr
	exit := proc.Run(cmd)
	files := s.reportFiles()
	if _, err := os.Stat(own); err == nil {
		files = []string{own}
	}
	if len(files) > 0 {
		return parseFiles(files)
	}
	cases, err := Parse([]byte(stdout.String()))
	if err != nil {
		said := strings.TrimSpace(stderr.String())
		if exit != nil {
			said = exit.Error() + "\n" + said
		}
		return nil, fmt.Errorf("%s wrote no JUnit report; check tests.junit in the policy\n%s", proc.Quote(s.Argv...), said)
	}
	return cases, nil
}

func (s *Suite) reportFiles() []string {
	var files []string
	for _, pattern := range s.Reports {
		// The policy has checked the pattern.
		found, _ := doublestar.Glob(os.DirFS(s.Dir), path.Clean(pattern), doublestar.WithFilesOnly(), doublestar.WithNoFollow())
		for _, file := range found {
			files = append(files, filepath.Join(s.Dir, file))
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func parseFiles(files []string) ([]Case, error) {
	var all []Case
	for _, file := range files {
		if info, err := os.Stat(file); err == nil && info.Size() > maxReport {
			return nil, fmt.Errorf("the JUnit report %s is larger than the limit of %d MiB", filepath.Base(file), maxReport>>20)
		}
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		cases, err := Parse(data)
		if err != nil {
			return nil, fmt.Errorf("reading the JUnit report %s: %w", filepath.Base(file), err)
		}
		all = append(all, cases...)
	}
	return all, nil
}
