package lab

import (
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/wiring"
)

const (
	// maxTried bounds the tests that one name or file may stand for.
	maxTried = 20
	tryLimit = 2 * time.Minute
	// confirmations is how often a failure must come again, with no instrumentation.
	confirmations = 2
)

// Tried is what the lab saw of the tests that Job.Try names.
type Tried struct {
	Results []TriedTest
	// Why, if set, says why no test could be run.
	Why string
}

// TriedTest is one test's result.
type TriedTest struct {
	mutation.Result
	// Flaky is set for a failure that did not come again.
	Flaky bool
	// Faulty is set for a crash whose trace does not pass through changed code, such
	// as a misspelt name: where there is no compiler, the test's own mistake.
	Faulty bool
}

// try runs the tests that the job names, each by itself, on the head alone.
func (l *lab) try(ctx context.Context) {
	name := l.job.Try
	l.seen.Tried.Why = "there is no test " + name
	isFile := slices.Contains(l.job.Head.Files, name)
	if isFile {
		l.seen.Tried.Why = name + " holds no test that Verify can run"
	}
	for _, language := range Languages() {
		if isFile && !language.Owns(name) || !slices.ContainsFunc(l.job.Head.Files, language.Owns) {
			continue
		}
		s := &study{Study: &Study{Language: language.Name}, lab: l, language: language}
		s.head = &side{study: s, name: "head", tree: l.job.Head}
		l.studies = append(l.studies, s)
		err := s.head.analyse(ctx, l.request())
		if err == nil {
			err = s.try(ctx, name, &l.seen.Tried)
		}
		if err != nil {
			l.fail(err)
		}
		if err != nil || len(l.seen.Tried.Results) > 0 {
			return
		}
	}
}

func (s *study) try(ctx context.Context, name string, tried *Tried) error {
	problems := s.head.code.Problems
	if i := slices.IndexFunc(problems, func(p wiring.Problem) bool { return p.File == name }); i >= 0 {
		tried.Why = fmt.Sprintf("it does not compile: %s:%d: %s", name, problems[i].Line, problems[i].Message)
		return nil
	}
	ids, units := named(s.head.code.Tests, name)
	if len(ids) > maxTried {
		tried.Why = fmt.Sprintf("it stands for %d tests, and the limit is %d", len(ids), maxTried)
	}
	if len(ids) == 0 || len(ids) > maxTried {
		return nil
	}
	if err := s.head.open(ctx, nil, units, s.changedCode()); err != nil && len(problems) > 0 {
		tried.Why = "it does not compile: " + problems[0].Message
		return nil
	} else if err != nil {
		return err
	}
	for _, id := range ids {
		s.lab.progress("running " + id)
		result, err := s.tryTest(ctx, id)
		if err != nil {
			return err
		}
		tried.Why, tried.Results = "", append(tried.Results, result)
	}
	return nil
}

// named finds tests by their file, their id, or the end of their id, which
// "/subtest" may follow.
func named(tests []wiring.Test, name string) (ids, units []string) {
	for _, t := range tests {
		var id string
		short := slices.ContainsFunc([]string{".", "/", "::"}, func(mark string) bool { return strings.HasSuffix(t.ID, mark+name) })
		switch {
		case name == t.File || name == t.ID || name == t.Name || short:
			id = t.ID
		case strings.HasPrefix(name, t.ID+"/"):
			id = name
		case strings.HasPrefix(name, t.Name+"/"):
			id = t.ID + strings.TrimPrefix(name, t.Name)
		default:
			continue
		}
		ids, units = append(ids, id), append(units, t.Unit)
	}
	return ids, units
}

// changedCode gives the change's lines in this language. Under All, all code is judged.
func (s *study) changedCode() map[string][]mutation.Lines {
	changed := maps.Clone(s.lab.job.Hunks)
	if s.lab.job.All {
		changed = s.lab.wholeFiles()
	}
	maps.DeleteFunc(changed, func(file string, _ []mutation.Lines) bool { return !s.language.Owns(file) })
	return changed
}

func (s *study) tryTest(ctx context.Context, id string) (TriedTest, error) {
	first, err := s.head.suite.Run(ctx, mutation.Trial{Test: id, Limit: tryLimit})
	tried := TriedTest{Result: first}
	for range confirmations {
		if err != nil || tried.Flaky || !tried.Fails() {
			break
		}
		var again mutation.Result
		again, err = s.head.suite.Run(ctx, mutation.Trial{Test: id, Plain: true, Limit: tryLimit})
		tried.Flaky = again.Status != first.Status
		tried.Faulty = again.Status == mutation.Crashed && !s.inChangedCode(first.Output+"\n"+again.Output)
	}
	return tried, err
}

// inChangedCode reports whether output has a position in a changed file that is no test.
func (s *study) inChangedCode(output string) bool {
	for file := range s.changedCode() {
		position := regexp.MustCompile(`(^|[\s/\\("])` + regexp.QuoteMeta(path.Base(file)) + `(:|", line )\d`)
		if !s.lab.job.Policy.Tests.Holds(file) && position.MatchString(output) {
			return true
		}
	}
	return false
}

// Fails reports whether the test fails an assertion or crashes the changed code, every time.
func (t TriedTest) Fails() bool {
	return !t.Flaky && !t.Faulty && (t.Status == mutation.Failed || t.Status == mutation.Crashed)
}
