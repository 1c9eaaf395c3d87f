package lab

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/wiring"
)

var (
	// runnerConfig matches the files that tell a test runner what to run.
	runnerConfig = regexp.MustCompile(`^(?:conftest\.py|\.?pytest\.(?:ini|toml)|\.mocharc\.\w+|(?:jest|vitest|vite)\.(?:config|setup)\.\w+)$`)
	// sharedConfig matches the files that do so among other jobs, and runnerSetting the lines of that job.
	sharedConfig  = regexp.MustCompile(`^(?:package\.json|pyproject\.toml|setup\.cfg|tox\.ini)$`)
	runnerSetting = regexp.MustCompile(`.*(?:"test"|addopts|testpaths|norecursedirs|python_(?:files|classes|functions)|` +
		`test(?:Match|Regex|PathIgnorePatterns)|--(?:deselect|ignore)).*`)
)

// unsettledTests gives the base's tests that the change may weaken without
// touching their code: through their data, or their runner's settings.
func (s *study) unsettledTests() []wiring.Test {
	if s.base == nil {
		return nil
	}
	dirs := map[string]bool{}
	for _, file := range s.lab.job.Changed {
		if !s.supportsTests(file) {
			continue
		}
		// It is taken to serve the tests of the nearest folder that has any.
		for dir := path.Dir(file); !dirs[dir]; dir = path.Dir(dir) {
			if dir == "." || slices.ContainsFunc(s.Base.Tests, func(t wiring.Test) bool { return strings.HasPrefix(t.File, dir+"/") }) {
				dirs[dir] = true
				break
			}
		}
	}
	unsettled := where(s.Base.Tests, func(t wiring.Test) bool {
		dir := path.Dir(t.File)
		for !dirs[dir] && dir != "." {
			dir = path.Dir(dir)
		}
		return dirs[dir]
	})
	for i := range unsettled {
		unsettled[i].Frame = "" // any of a suite's specs may be weaker for it
	}
	return unsettled
}

// supportsTests reports whether a changed file bears on what tests do, beyond the code that their hash covers.
func (s *study) supportsTests(file string) bool {
	job, name := s.lab.job, path.Base(file)
	switch {
	case !filepath.IsLocal(file):
		return false
	case name == "__init__.py": // without it, unittest does not look into the folder
		return s.language.Owns(file) && !slices.Contains(job.Head.Files, file) &&
			slices.ContainsFunc(s.Base.Tests, func(t wiring.Test) bool { return strings.HasPrefix(t.File, path.Dir(file)+"/") })
	case runnerConfig.MatchString(name):
		return s.language.Name != "Go"
	case sharedConfig.MatchString(name):
		settings := func(tree *Tree) []string {
			data, _ := os.ReadFile(filepath.Join(tree.Dir, file)) // a missing file has no settings
			return runnerSetting.FindAllString(string(data), -1)
		}
		return s.language.Name != "Go" && !slices.Equal(settings(&job.Head), settings(job.Base))
	}
	code := slices.ContainsFunc(Languages(), func(l Language) bool { return l.Owns(file) })
	return !code && !Prose(file) && job.Policy.Tests.Holds(file) && slices.Contains(job.Base.Files, file)
}
