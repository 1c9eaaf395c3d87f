package lab

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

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
	base, err := os.OpenRoot(b.job.Base.Dir)
	if err != nil {
		return err
	}
	defer func() { _ = base.Close() }()
	for _, file := range b.job.Changed {
		holdsTests := slices.ContainsFunc(b.tests.Head, func(t wiring.Test) bool { return t.File == file })
		if !filepath.IsLocal(file) || !holdsTests && !b.job.Policy.Tests.Holds(file) {
			continue
		}
		if err := base.RemoveAll(file); err != nil {
			return err
		}
		if !slices.Contains(b.job.Head.Files, file) {
			continue
		}
		if err := copyInto(base, b.tests.Files, file); err != nil {
			return err
		}
		b.laid = append(b.laid, file)
	}
	return nil
}

func copyInto(to *os.Root, from fs.FS, file string) error {
	info, statErr := fs.Stat(from, file)
	data, readErr := fs.ReadFile(from, file)
	if err := errors.Join(statErr, readErr, to.MkdirAll(path.Dir(file), 0o755)); err != nil {
		return err
	}
	return to.WriteFile(file, data, info.Mode().Perm())
}
