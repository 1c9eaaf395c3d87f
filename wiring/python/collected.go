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
// imports them, or because the project's settings name them or have their own rule for names.
func collected(dir string, files []string, modules []*syntax.Module) []*syntax.Module {
	settings := ""
	for _, file := range files {
		if runnerSettings.MatchString(file) {
			text, _ := textfile.Read(filepath.Join(dir, filepath.FromSlash(file)), largestMetadata) // what cannot be read sets no rule
			settings += text
		}
	}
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
		named := strings.Contains(settings, "python_files") || strings.Contains(settings, name) || strings.Contains(settings, "."+strings.TrimSuffix(name, ".py"))
		return !named && !imported[m] && !m.Main && !isTestFile(name) && !strings.HasPrefix(name, "test") && name != "__init__.py"
	})
}
