package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Store holds trees: the checkout's own and those made from folders. Paths in
// a tree are relative to the checkout's Root. It is safe for concurrent use.
type Store struct {
	checkout *Checkout
	dir      string
	env      []string
}

// Store opens the private store in dir, and creates it if need be.
func (c *Checkout) Store(ctx context.Context, dir string) (*Store, error) {
	objects := filepath.Join(dir, "objects")
	if err := os.MkdirAll(filepath.Join(objects, "info"), 0o700); err != nil {
		return nil, err
	}
	gitDir := c.gitDir
	var err error
	if c.Versioned() {
		err = os.WriteFile(filepath.Join(objects, "info", "alternates"), []byte(c.objects+"\n"), 0o600)
	} else {
		gitDir = dir
		_, err = run(ctx, dir, c.env, nil, "init", "--quiet", "--bare", "--template=", ".")
	}
	env := append(slices.Clone(c.env), "GIT_DIR="+gitDir, "GIT_OBJECT_DIRECTORY="+objects)
	return &Store{checkout: c, dir: dir, env: env}, err
}

// view is the store with a work tree and an index of its own.
type view struct {
	dir, index string
	env        []string
}

func (s *Store) view(dir string) (view, func(), error) {
	tmp, err := os.MkdirTemp(s.dir, "index-")
	index := filepath.Join(tmp, "index")
	v := view{dir, index, append(slices.Clone(s.env), "GIT_WORK_TREE="+dir, "GIT_INDEX_FILE="+index)}
	return v, func() { _ = os.RemoveAll(tmp) }, err
}

func (v view) git(ctx context.Context, stdin io.Reader, args ...string) ([]byte, error) {
	return run(ctx, v.dir, v.env, stdin, args...)
}

func (v view) writeTree(ctx context.Context) (string, error) {
	// A partial clone lacks the content of what it has not checked out.
	out, err := v.git(ctx, nil, "write-tree", "--missing-ok")
	return strings.TrimSpace(string(out)), err
}

func (s *Store) git(ctx context.Context, args ...string) ([]byte, error) {
	return run(ctx, s.checkout.Root, s.env, nil, args...)
}

// WorkingTree gives the tree of the checkout as it is, uncommitted files included.
func (s *Store) WorkingTree(ctx context.Context) (string, error) {
	v, done, err := s.view(s.checkout.Root)
	if err != nil {
		return "", err
	}
	defer done()
	if err := copyIndex(s.checkout.index, v.index); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return v.addAll(ctx)
}

// copyIndex keeps the index's time, against which git decides whether it can
// trust the times of the files.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// Snapshot gives the tree of a folder that was laid out from the tree "from"
// and then edited. New files that git ignores are left out, and those that a sparse checkout lacks are kept.
func (s *Store) Snapshot(ctx context.Context, dir, from string) (string, error) {
	v, done, err := s.viewOf(ctx, dir, from)
	if err != nil {
		return "", err
	}
	defer done()
	absent, err := s.Absent(ctx)
	if err != nil {
		return "", err
	}
	return v.addAll(ctx, absent...)
}

// Absent gives the tracked files that a sparse checkout leaves out, in git's order.
func (s *Store) Absent(ctx context.Context) ([]string, error) {
	if !s.checkout.Versioned() {
		return nil, nil
	}
	out, err := run(ctx, s.checkout.Root, s.env, nil, "ls-files", "-z", "-t")
	var absent []string
	for _, line := range fields(out) {
		if file, skipped := strings.CutPrefix(line, "S "); skipped && !exists(s.checkout.Root, file) {
			absent = append(absent, file)
		}
	}
	return absent, err
}

func exists(dir, file string) bool {
	_, err := os.Lstat(filepath.Join(dir, file))
	return err == nil
}

func (s *Store) viewOf(ctx context.Context, dir, tree string) (view, func(), error) {
	v, done, err := s.view(dir)
	if err == nil {
		if _, err = v.git(ctx, nil, "read-tree", tree); err != nil {
			done()
		}
	}
	return v, done, err
}

// addAll gives the tree of the view's folder. The sorted files of kept stay in it although they are not there.
func (v view) addAll(ctx context.Context, kept ...string) (string, error) {
	out, err := v.git(ctx, nil, "ls-files", "-z", "--others", "--modified", "--deleted", "--exclude-standard",
		"-x", "node_modules", "-x", ".venv", "-x", "/venv", "-x", "__pycache__", "-x", ".pytest_cache")
	if err != nil {
		return "", err
	}
	paths := slices.DeleteFunc(fields(out), func(file string) bool {
		_, found := slices.BinarySearch(kept, file)
		return found && !exists(v.dir, file)
	})
	// A file that has become a plain folder can only be taken out; what the folder holds is listed by itself.
	folders := slices.DeleteFunc(slices.Clone(paths), func(file string) bool { return !isPlainFolder(v.dir, file) })
	paths = slices.DeleteFunc(paths, func(file string) bool { return slices.Contains(folders, file) })
	if err := v.update(ctx, folders, "--force-remove"); err != nil {
		return "", err
	}
	if err := v.update(ctx, paths, "--add", "--remove", "--replace"); err != nil {
		return "", err
	}
	return v.writeTree(ctx)
}

func (v view) update(ctx context.Context, paths []string, flags ...string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := v.git(ctx, strings.NewReader(strings.Join(paths, "\x00")), slices.Concat([]string{"update-index"}, flags, []string{"-z", "--stdin"})...)
	return err
}

// isPlainFolder tells a folder from a file, a link and another repository.
func isPlainFolder(dir, file string) bool {
	info, err := os.Lstat(filepath.Join(dir, file))
	return err == nil && info.IsDir() && !exists(dir, filepath.Join(file, ".git"))
}

// Extract writes the given files of a tree into dir, over whatever is there.
func (s *Store) Extract(ctx context.Context, tree, dir string, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	v, done, err := s.viewOf(ctx, dir, tree)
	if err != nil {
		return err
	}
	defer done()
	_, err = v.git(ctx, strings.NewReader(strings.Join(paths, "\x00")), "checkout-index", "--force", "-z", "--stdin")
	return err
}

// Apply gives the tree that results from a patch.
func (s *Store) Apply(ctx context.Context, tree, patch string) (string, error) {
	v, done, err := s.viewOf(ctx, s.checkout.Root, tree)
	if err != nil {
		return "", err
	}
	defer done()
	if _, err := v.git(ctx, strings.NewReader(patch), "apply", "--cached", "--whitespace=nowarn"); err != nil {
		return "", err
	}
	return v.writeTree(ctx)
}

// Tree gives the tree of a commit.
func (s *Store) Tree(ctx context.Context, commit string) (string, error) {
	out, err := s.git(ctx, "rev-parse", "--verify", commit+"^{tree}")
	return strings.TrimSpace(string(out)), err
}

// Entry is one file of a tree.
type Entry struct {
	Path string
	// Mode is git's: 100644, 100755, 120000 for a link, 160000 for a submodule.
	Mode string
	Blob string
}

// Regular reports whether the entry is neither a link nor a submodule.
func (e Entry) Regular() bool { return strings.HasPrefix(e.Mode, "100") }

// Submodule reports whether the entry stands for another repository.
func (e Entry) Submodule() bool { return e.Mode == "160000" }

// List gives the files of a tree or a commit, in git's order.
func (s *Store) List(ctx context.Context, tree string) ([]Entry, error) {
	out, err := s.git(ctx, "ls-tree", "-r", "-z", "--full-tree", tree)
	var entries []Entry
	for _, line := range fields(out) {
		meta, path, _ := strings.Cut(line, "\t")
		parts := strings.Fields(meta)
		entries = append(entries, Entry{Path: path, Mode: parts[0], Blob: parts[2]})
	}
	return entries, err
}

// MaxFileSize is the largest file that ReadFile reads.
const MaxFileSize = 16 << 20

// ReadFile reads a regular file of a tree or a commit. Where there is none, the
// error is fs.ErrNotExist.
func (s *Store) ReadFile(ctx context.Context, tree, path string) ([]byte, error) {
	out, err := s.git(ctx, "ls-tree", "-z", "--long", "--full-tree", tree, "--", ":(literal)"+path)
	if err != nil {
		return nil, err
	}
	meta := strings.Fields(string(out))
	if len(meta) < 4 || meta[1] != "blob" {
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	if !(Entry{Mode: meta[0]}).Regular() {
		return nil, fmt.Errorf("%s is a symbolic link, which Verify does not follow; commit the file itself", path)
	}
	if size, _ := strconv.Atoi(meta[3]); size > MaxFileSize {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, MaxFileSize>>20)
	}
	return s.git(ctx, "cat-file", "blob", meta[2])
}
