package lab

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"

	"github.com/org/verify-action/internal/junit"
	"github.com/org/verify-action/internal/policy"
	"github.com/org/verify-action/wiring"
)

// isJUnitSource reports whether the file may declare a test of the policy's own command.
func (b *benches) isJUnitSource(file string) bool {
	data := slices.Contains([]string{".xml", ".json", ".snap", ".txt"}, path.Ext(file))
	return b.job.Policy.Tests.Holds(file) && !foreign(file) && !Prose(file) && !data
}

// skips reports whether the policy's tests.skip rules a case out.
func (b *benches) skips(c junit.Case) bool {
	return slices.ContainsFunc(b.job.Policy.Tests.Skip, func(pattern policy.Pattern) bool {
		skip := regexp.MustCompile(string(pattern)) // the policy has checked it
		return skip.MatchString(c.Name) || skip.MatchString(c.ID())
	})
}

// layTestsOverBase makes the base's test files, and their data, those of the head.
func (b *benches) layTestsOverBase() error {
	files := where(b.job.Changed, func(file string) bool { return filepath.IsLocal(file) && b.isOfTests(file) })
	b.laid = where(files, func(file string) bool { return slices.Contains(b.job.Head.Files, file) })
	return lay(b.job.Head, b.job.Base.Dir, files)
}

func (b *benches) isOfTests(file string) bool {
	return b.job.Policy.Tests.Holds(file) || slices.ContainsFunc(b.tests.Head, func(t wiring.Test) bool { return t.File == file })
}

// lay makes some files of a folder what they are in a tree, and removes those that the tree lacks.
func lay(from Tree, dir string, files []string) error {
	to, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = to.Close() }()
	// A file or a link may stand where a folder is to come, so all of them go first.
	for _, file := range slices.Sorted(slices.Values(files)) {
		if err := to.RemoveAll(file); err != nil && !errors.Is(err, syscall.ENOTDIR) {
			return err
		}
	}
	for _, file := range files {
		if slices.Contains(from.Files, file) {
			err = errors.Join(err, copyInto(to, os.DirFS(from.Dir), file))
		}
	}
	return err
}

func copyInto(to *os.Root, from fs.FS, file string) error {
	info, statErr := fs.Stat(from, file)
	data, readErr := fs.ReadFile(from, file)
	if err := errors.Join(statErr, readErr, to.MkdirAll(path.Dir(file), 0o755)); err != nil {
		return err
	}
	return to.WriteFile(file, data, info.Mode().Perm())
}
