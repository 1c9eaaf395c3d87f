package sandbox

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/proc"
)

// locators holds, for each language, a command that prints the folders it is
// installed in. Asking the program sees through version managers' shims.
var locators = [][]string{
	{"go", "env", "GOROOT"},
	{"python3", "-I", "-c", "import sys; print(sys.prefix); print(sys.base_prefix)"},
	{"node", "-p", "path.resolve(process.execPath, '../..')"},
}

// FindToolchains gives the folders of the Go, Python and Node.js on environ's
// PATH. It leaves out those that come with the system, which every job sees.
func FindToolchains(ctx context.Context, environ []string) []string {
	var dirs []string
	for _, locator := range locators {
		out, err := proc.Command(ctx, "/", environ, locator[0], locator[1:]...).Output()
		if err != nil {
			continue // a check that needs this language says that it is missing
		}
		for line := range strings.Lines(string(out)) {
			dir := filepath.Clean(strings.TrimSpace(line))
			if filepath.IsAbs(dir) && !slices.Contains([]string{"/", "/usr", "/usr/local"}, dir) && !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// Environment gives the variables that every job starts from. Of environ it
// takes nothing but those folders on PATH that a job can see.
func (s *Sandbox) Environment(environ []string) []string {
	var dirs []string
	for _, toolchain := range s.toolchains {
		dirs = append(dirs, filepath.Join(toolchain, "bin"))
	}
	for _, dir := range append(filepath.SplitList(proc.Getenv(environ, "PATH")), "/usr/local/bin", "/usr/bin", "/bin") {
		if filepath.IsAbs(dir) && s.Shows(dir) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return []string{
		"PATH=" + strings.Join(dirs, string(filepath.ListSeparator)),
		"USER=verify", "LANG=C.UTF-8", "CI=true", "GOTOOLCHAIN=local",
	}
}
