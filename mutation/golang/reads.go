package golang

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/mutation/golang/internal/gotool"
)

// openedFile names the file in which a package's baseline lists what it opens.
// It is the list on which the go command's own test cache rests.
func (s *suite) openedFile(pkg gotool.Package) string {
	return filepath.Join(s.logs(), fmt.Sprintf("opened-%.8x", sha256.Sum256([]byte(pkg.Path))))
}

// outsideReads gives the paths outside the tree on which a job's results may rest.
func (s *suite) outsideReads(j job) []string {
	list, _ := os.ReadFile(j.opened) // a binary that crashed early leaves none
	var paths []string
	dir := j.pkg.Dir
	for line := range strings.Lines(string(list)) {
		operation, path, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		if operation == "chdir" {
			dir = path
		} else if (operation == "open" || operation == "stat") && s.lasting(filepath.Clean(path)) {
			paths = append(paths, filepath.Clean(path))
		}
	}
	return paths
}

// lasting leaves out the suite's own files, the system's live ones, and the
// temporary folder itself, which changes all the time.
func (s *suite) lasting(path string) bool {
	below := func(dir string) bool {
		rel, err := filepath.Rel(dir, path)
		return err == nil && filepath.IsLocal(rel)
	}
	temp := filepath.Clean(cmp.Or(proc.Getenv(s.plan.Env, "TMPDIR"), os.TempDir()))
	return path != temp && !slices.ContainsFunc([]string{s.plan.Dir, s.plan.Work, "/proc", "/sys", "/dev"}, below)
}
