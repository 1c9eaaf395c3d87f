package javascript

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
)

var (
	foreignPath = regexp.MustCompile(`(^|/)(node_modules|vendor|testdata|dist|coverage|\.next|\.yarn)/|\.d\.[cm]?ts$|[.-](min|bundle)\.js$`)
	// testName matches the files that a runner takes by their name, and testPath all test code.
	testName  = regexp.MustCompile(`([._-](test|spec)|(^|/)test(-[^/]*)?)\.[cm]?[jt]sx?$`)
	testPath  = regexp.MustCompile(`(^|/)(tests?|__tests__|__mocks__|__fixtures__|specs?|e2e|cypress|([^/]*\.)?test-?(utils|helpers))[/.]|(^|/)(setupTests|(vitest|jest)[.-]setup)\.`)
	asidePath = regexp.MustCompile(`(^|/)(examples?|samples?|demos?|docs?|benchmarks?|bench|migrations|seeds|seeders|\.[^/]+)/|^(\w+/[\w.-]+/)?scripts/` +
		`|(^|/)\.[^/]*$|\.(stories|examples?)\.\w+$|(^|/)(vite|vitest|jest|webpack|rollup|babel|eslint|tsup|next|tailwind|postcss|playwright)\.config\.\w+$`)
	// routedPath matches the folders in which names are parts of a URL, whatever they are.
	routedPath = regexp.MustCompile(`(^|/)(app/(.*/)?route|pages/api/.*)\.[jt]sx?$`)
	mainBlock  = regexp.MustCompile(`require\.main\s*===?\s*module|import\.meta\.main|process\.argv\[1\]`)
)

func isForeign(file string) bool { return foreignPath.MatchString(file) }

func isSource(file string) bool {
	return slices.Contains(extensions, path.Ext(file)) && !isForeign(file)
}

func roleOf(file string) syntax.Role {
	switch {
	case testName.MatchString(file) || strings.Contains(file, "__tests__/"):
		return syntax.Test
	case testPath.MatchString(file) && !routedPath.MatchString(file):
		return syntax.Test
	case asidePath.MatchString(file) && !routedPath.MatchString(file):
		return syntax.Aside
	}
	return syntax.Production
}

// describe gives a module its name and its role.
func describe(m *syntax.Module) {
	m.Name = strings.TrimSuffix(path.Base(m.File), path.Ext(m.File))
	m.Role = roleOf(m.File)
	m.Main = bytes.HasPrefix(m.Source, []byte("#!")) || mainBlock.Match(m.Source)
}

// markEntries finds the modules that each package starts, and those that it offers to other projects.
func (r *resolver) markEntries() {
	for _, pkg := range r.manifests {
		mark := func(files []string, set func(*syntax.Module)) {
			for _, file := range files {
				if m := r.source(path.Join(pkg.dir, file)); m != nil && file != "" {
					set(m)
				}
			}
		}
		started := leaves(pkg.Bin)
		for _, word := range strings.Fields(pkg.Scripts["start"] + " " + pkg.Scripts["dev"]) {
			if strings.ContainsAny(word, "/.") {
				started = append(started, word)
			}
		}
		mark(started, func(m *syntax.Module) { m.Main = true })
		if pkg.Private && pkg.Exports == nil {
			continue
		}
		offered := append(leaves(pkg.Exports), pkg.Main, pkg.Module)
		if strings.Join(offered, "") == "" && len(started) == 0 {
			offered = []string{"src/index", "index"}
		}
		mark(offered, func(m *syntax.Module) {
			m.Public = !m.Main
			m.Published = m.Public && !pkg.Private && pkg.Exports != nil && len(pkg.Files) > 0
		})
	}
}
