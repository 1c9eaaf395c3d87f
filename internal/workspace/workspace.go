// Package workspace keeps scratch copies of a checkout. Their paths are stable
// from run to run, because build caches are keyed by path.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"time"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/git"
)

// maxSlots bounds how many runs may work on one checkout at once.
const maxSlots = 32

// Workspace is the scratch space of one run on one checkout.
type Workspace struct {
	Checkout *git.Checkout
	Store    *git.Store
	// Home outlives the run and is shared by all runs on the checkout. Code under
	// test is given only folders below it, from Lay and Folder.
	Home string

	slot string
	lock *os.File
}

// CacheDir gives the folder for scratch copies and cached results.
func CacheDir(getenv func(string) string) string {
	if dir := getenv("VERIFY_CACHE_DIR"); dir != "" {
		return dir
	}
	if dir, err := os.UserCacheDir(); err == nil && os.MkdirAll(dir, 0o700) == nil {
		return filepath.Join(dir, "verify")
	}
	return filepath.Join(os.TempDir(), "verify-"+strconv.Itoa(os.Getuid()))
}

// Open takes scratch space for the checkout below cache.
func Open(ctx context.Context, cache string, checkout *git.Checkout) (*Workspace, error) {
	cache, err := realFolder(filepath.Join(cache, "checkouts"))
	if err != nil {
		return nil, fmt.Errorf("making the cache folder: %w; set VERIFY_CACHE_DIR to one that can be written", err)
	}
	w := &Workspace{Checkout: checkout, Home: filepath.Join(cache, evidence.Digest(checkout.Root))}
	if err := w.takeSlot(); err != nil {
		return nil, err
	}
	now := time.Now()
	err = errors.Join(os.Chtimes(w.Home, now, now), os.WriteFile(filepath.Join(w.Home, "origin"), []byte(checkout.Root), 0o600))
	if err == nil {
		w.Store, err = checkout.Store(ctx, filepath.Join(w.Home, "store"))
	}
	if err != nil {
		return nil, errors.Join(err, w.Close())
	}
	prune(cache, now)
	return w, nil
}

func realFolder(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return "", err
	}
	// A cache inside a checkout must not become part of the change.
	if err := os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

func (w *Workspace) takeSlot() error {
	for n := range maxSlots {
		w.slot = filepath.Join(w.Home, strconv.Itoa(n))
		if err := os.MkdirAll(w.slot, 0o700); err != nil {
			return err
		}
		lock, err := os.OpenFile(w.slot+".lock", os.O_CREATE|os.O_RDWR, 0o600)
		if err != nil {
			return err
		}
		if tryLock(lock) {
			w.lock = lock
			return nil
		}
		_ = lock.Close()
	}
	return fmt.Errorf("%d runs are already working on %s; wait for one to end", maxSlots, w.Checkout.Root)
}

// Close gives the scratch space back.
func (w *Workspace) Close() error { return w.lock.Close() }

// Folder gives the folder of this name, which may hold what an earlier run left.
func (w *Workspace) Folder(name string) (string, error) {
	dir := filepath.Join(w.slot, name)
	return dir, os.MkdirAll(dir, 0o700)
}

// Lay makes the Folder of this name hold exactly the tree, with the checkout's
// ignored files beside it, and gives its path: the counterpart of the Root.
func (w *Workspace) Lay(ctx context.Context, name, tree string) (string, error) {
	working, err := w.Store.WorkingTree(ctx)
	if err != nil {
		return "", err
	}
	changes, err := w.Store.Diff(ctx, working, tree)
	if err != nil {
		return "", err
	}
	tracked, err := w.Store.List(ctx, working)
	if err != nil {
		return "", err
	}
	m := newMirror(ctx, tracked, filepath.Dir(w.Home))
	var extract []string
	for _, c := range changes {
		if c.Old.Submodule() || c.New.Submodule() {
			continue
		}
		m.omit[c.Path] = true
		if c.New.Path != "" {
			extract = append(extract, c.Path)
		}
	}
	dir := filepath.Join(w.slot, name)
	if err := m.folder(w.Checkout.Root, dir, ""); err != nil {
		return "", fmt.Errorf("making a scratch copy of %s: %w", w.Checkout.Root, err)
	}
	for _, c := range changes {
		if c.New.Path == "" && m.omit[c.Path] {
			removeEmpty(dir, path.Dir(c.Path))
		}
	}
	return dir, w.Store.Extract(ctx, tree, dir, extract)
}

// removeEmpty removes a folder below root, and then its parents, as long as they are
// empty. No tree holds such a folder, and go:embed refuses one.
func removeEmpty(root, folder string) {
	for folder != "." && os.Remove(filepath.Join(root, folder)) == nil {
		folder = path.Dir(folder)
	}
}
