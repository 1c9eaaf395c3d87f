package golang

import (
	"bufio"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/org/verify-action/mutation"
)

// This file sets aside the failures that only come of Verify's running tests with -test.v.

var (
	asksVerbose = regexp.MustCompile(`(?s)"testing".*\bVerbose\b|\btest\.v\b`)
	failedTest  = regexp.MustCompile(`--- FAIL: (\S+)`)
)

// mindsVerbose reports whether any code in a tree may ask if its tests are verbose.
func mindsVerbose(dir string) (minds bool) {
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, _ error) error { // the build reports what cannot be read
		switch {
		case entry == nil:
		case entry.Name() == "vendor" || entry.Name() == "node_modules":
			return fs.SkipDir
		case entry.Type().IsRegular() && strings.HasSuffix(name, ".go"):
			source, _ := os.ReadFile(name)
			text := string(source)
			if minds = (strings.Contains(text, "Verbose") || strings.Contains(text, "test.v")) && asksVerbose.MatchString(text); minds {
				return fs.SkipAll
			}
		}
		return nil
	})
	return minds
}

// whenQuiet runs a test that has failed once more, as plain "go test" would, and keeps only the failures that come again.
func (s *suite) whenQuiet(ctx context.Context, j job, result mutation.Result) (mutation.Result, error) {
	j.quiet = true
	err := s.start(ctx, j, append(j.flags(), j.focus...), func(log *os.File, _ time.Duration, end ending) error {
		failed := map[string]bool{}
		lines := bufio.NewScanner(log)
		for lines.Buffer(nil, maxOutput); lines.Scan(); {
			if m := failedTest.FindSubmatch(lines.Bytes()); m != nil {
				failed[j.pkg.Path+"."+string(m[1])] = true
			}
		}
		// A process that fails and names no test has crashed or hung, which no plain run would miss.
		if len(failed) > 0 || !end.failed {
			keepFailures(&result, failed)
		}
		return nil
	})
	return result, err
}

// keepFailures has all other tests pass. A spec is no test to package testing, and goes by its suite.
func keepFailures(r *mutation.Result, failed map[string]bool) {
	if r.Status == mutation.Failed && !failed[r.Test] && (!r.Separate || len(failed) == 0) {
		r.Status, r.Output = mutation.Passed, "it only fails under go test -v"
	}
	for i := range r.Subtests {
		keepFailures(&r.Subtests[i], failed)
	}
}
