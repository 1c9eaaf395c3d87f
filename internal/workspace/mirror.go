package workspace

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/org/verify-action/internal/git"
)

// Ignored files are copied up to these sizes, and linked beyond them.
const (
	maxIgnoredFile  = 32 << 20
	maxIgnoredTotal = 1 << 30
)

// mirror makes one folder equal to another, touching only what differs. It
// never follows a link in the copy, where code under test has run.
type mirror struct {
	ctx     context.Context
	cache   string
	tracked map[string]bool
	// omit holds the paths to leave out.
	omit map[string]bool
	room int64
}

func newMirror(ctx context.Context, tracked []git.Entry, cache string) *mirror {
	m := &mirror{ctx: ctx, cache: cache, tracked: map[string]bool{}, omit: map[string]bool{}, room: maxIgnoredTotal}
	for _, e := range tracked {
		for p := e.Path; p != "." && !m.tracked[p]; p = path.Dir(p) {
			m.tracked[p] = true
		}
	}
	return m
}

func (m *mirror) folder(from, to, rel string) error {
	return m.each(from, to, rel, func(from, to, rel string, info fs.FileInfo) error {
		switch {
		case info.IsDir() && !m.tracked[rel] && holdsDependencies(from):
			return m.dependencies(from, to, rel)
		case info.IsDir():
			return m.folder(from, to, rel)
		case !m.tracked[rel] && (info.Size() > maxIgnoredFile || info.Size() > m.room):
			return link(from, to)
		case !m.tracked[rel]:
			m.room -= info.Size()
		}
		return copyEntry(from, to, info)
	})
}

// holdsDependencies reports whether the folder is node_modules or a virtual environment.
func holdsDependencies(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, "pyvenv.cfg"))
	return err == nil || filepath.Base(dir) == "node_modules"
}

// dependencies links each package instead of copying it. Links that are there
// already stay as they are, so a workspace's packages resolve inside the copy.
func (m *mirror) dependencies(from, to, rel string) error {
	return m.each(from, to, rel, func(from, to, rel string, info fs.FileInfo) error {
		switch name := info.Name(); {
		case !info.IsDir():
			return copyEntry(from, to, info)
		case strings.HasPrefix(name, "@"):
			return m.dependencies(from, to, rel)
		case name == ".cache" || strings.HasPrefix(name, ".vite"):
			return nil // tools write there, so the copy keeps its own
		default:
			return link(from, to)
		}
	})
}

// each makes "to" a folder, visits the entries of "from", and removes the rest.
func (m *mirror) each(from, to, rel string, visit func(from, to, rel string, info fs.FileInfo) error) error {
	entries, err := os.ReadDir(from)
	if err = errors.Join(m.ctx.Err(), err, makeFolder(to)); err != nil {
		return err
	}
	keep := map[string]bool{}
	for _, entry := range entries {
		name, source := entry.Name(), filepath.Join(from, entry.Name())
		below := path.Join(rel, name)
		if name == ".git" || source == m.cache || m.omit[below] {
			continue
		}
		info, err := entry.Info()
		if err == nil {
			err = visit(source, filepath.Join(to, name), below, info)
		}
		unreadable := errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist)
		if err != nil && (m.tracked[below] || !unreadable) {
			return err
		}
		keep[name] = err == nil
	}
	stale, err := os.ReadDir(to)
	for _, entry := range stale {
		if !keep[entry.Name()] {
			err = errors.Join(err, removeAll(filepath.Join(to, entry.Name())))
		}
	}
	return err
}

func makeFolder(dir string) error {
	if info, err := os.Lstat(dir); err == nil && info.IsDir() {
		if info.Mode().Perm()&0o700 == 0o700 {
			return nil
		}
		return os.Chmod(dir, 0o755)
	}
	return errors.Join(removeAll(dir), os.Mkdir(dir, 0o755))
}

func copyEntry(from, to string, info fs.FileInfo) error {
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return link(target, to)
	}
	old, err := os.Lstat(to)
	if err == nil && old.Mode() == info.Mode() && old.Size() == info.Size() && old.ModTime().Equal(info.ModTime()) && !touchedSince(info, old) {
		return nil
	}
	if err := removeAll(to); err != nil || !info.Mode().IsRegular() {
		return err
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	copied, err := os.OpenFile(to, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Chmod(info.Mode().Perm()), copied.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// touchedSince catches an edit that kept the file's size and time.
func touchedSince(source, copied fs.FileInfo) bool {
	return changeTime(source) != 0 && changeTime(source) >= changeTime(copied)
}

func link(target, to string) error {
	if old, err := os.Readlink(to); err == nil && old == target {
		return nil
	}
	return errors.Join(removeAll(to), os.Symlink(target, to))
}

// removeAll also removes folders that a test made read-only.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(p string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(p, 0o700) // RemoveAll reports what still fails
		}
		return nil
	})
	return os.RemoveAll(dir)
}
