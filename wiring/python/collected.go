package python

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/internal/textfile"
)

var runnerSettings = regexp.MustCompile(`(^|/)(pyproject\.toml|setup\.cfg|tox\.ini|\.?pytest\.(ini|toml))$`)

// collected gives the test modules in which a runner looks for tests: by their names, because another
// imports them, or all of them where the project has its own rule for names.
func collected(dir string, files []string, modules []*syntax.Module) []*syntax.Module {
	ownRule := slices.ContainsFunc(files, func(file string) bool {
		if !runnerSettings.MatchString(file) {
			return false
		}
		text, _ := textfile.Read(filepath.Join(dir, filepath.FromSlash(file)), largestMetadata) // what cannot be read sets no rule
		return strings.Contains(text, "python_files")
	})
	tests := slices.DeleteFunc(slices.Clone(modules), func(m *syntax.Module) bool { return m.Role != syntax.Test || path.Base(m.File) == "conftest.py" })
	imported := map[*syntax.Module]bool{}
	for _, m := range tests {
		for n := range m.Top.Body.All() {
			if n.Kind == syntax.Import && n.Module != nil {
				imported[n.Module], imported[n.Module.Children[n.Parent.Text]] = true, true
			}
		}
	}
	return slices.DeleteFunc(tests, func(m *syntax.Module) bool {
		name := path.Base(m.File)
		return !ownRule && !imported[m] && !m.Main && !isTestFile(name) && !strings.HasPrefix(name, "test") && name != "__init__.py"
	})
}
