// Package disk keeps the App's work folders: one for each repository and within
// it one for each pull request. All can be made again, so the least recently used
// are deleted when space runs short.
package disk

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/sandbox"
)

const (
	// maxIdle is how long an unused folder is kept, however much room there is.
	maxIdle = 7 * 24 * time.Hour
	changes = "changes"
	trash   = "trash"
)

// Repo names a repository's folder.
type Repo struct {
	Installation int64
	// ID tells a repository from an earlier one of the same name.
	ID   int64
	Name string
}

// Folders hands out the folders below a root that no other process uses.
type Folders struct {
	root string

	mu sync.Mutex
	// used counts the leases of each pull request's folder.
	used map[string]int
}

// New takes over root.
func New(root string) *Folders { return &Folders{root: root, used: map[string]int{}} }

// Lease is the use of a pull request's folder and its repository's. Neither is deleted before Release.
type Lease struct {
	Repo, Change string
	Release      func()
}

func (f *Folders) installation(id int64) string {
	return filepath.Join(f.root, strconv.FormatInt(id, 10))
}

func (f *Folders) path(repo Repo, change string) string {
	return filepath.Join(f.installation(repo.Installation), evidence.Digest(strconv.FormatInt(repo.ID, 10), repo.Name), changes, change)
}

// Take leases the folder of a change, which is named by one element of a path.
func (f *Folders) Take(repo Repo, change string) (Lease, error) {
	dir := f.path(repo, change)
	lease := Lease{Repo: filepath.Dir(filepath.Dir(dir)), Change: dir}
	f.mu.Lock()
	defer f.mu.Unlock()
	now := time.Now()
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.Chtimes(dir, now, now), os.Chtimes(lease.Repo, now, now)); err != nil {
		return Lease{}, err
	}
	f.used[dir]++
	lease.Release = func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.used[dir]--; f.used[dir] == 0 {
			delete(f.used, dir)
		}
	}
	return lease, nil
}

// Drop deletes the folder of a change, unless it is in use.
func (f *Folders) Drop(repo Repo, change string) error {
	_, err := f.discard(f.path(repo, change))
	return err
}

// DropInstallation deletes the folders of an installation. It reports false if one is in use.
func (f *Folders) DropInstallation(id int64) (bool, error) { return f.discard(f.installation(id)) }

// discard moves a folder out of the way under the lock, and deletes it afterwards.
func (f *Folders) discard(dir string) (gone bool, err error) {
	aside := filepath.Join(f.root, trash+"-"+rand.Text())
	f.mu.Lock()
	for used := range f.used {
		if sandbox.Within(dir, used) {
			f.mu.Unlock()
			return false, nil
		}
	}
	err = os.Rename(dir, aside)
	f.mu.Unlock()
	if err == nil {
		err = sandbox.Remove(aside)
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return err == nil, err
}

type folder struct {
	dir  string
	used time.Time
}

// find lists the folders that match a pattern, least recently used first.
func (f *Folders) find(pattern string) []folder {
	names, _ := fs.Glob(os.DirFS(f.root), pattern) // the patterns are well formed
	var found []folder
	for _, name := range names {
		dir := filepath.Join(f.root, name)
		if info, err := os.Lstat(dir); err == nil {
			found = append(found, folder{dir, info.ModTime()})
		}
	}
	slices.SortFunc(found, func(a, b folder) int { return a.used.Compare(b.used) })
	return found
}

// Trim deletes what has long been idle, then pull requests' folders and at last
// repositories' until the rest fits in limit. It gives the bytes that remain.
func (f *Folders) Trim(limit int64) (int64, error) {
	var problems []error
	for _, left := range f.find(trash + "-*") {
		problems = append(problems, sandbox.Remove(left.dir))
	}
	total := sandbox.Size(f.root)
	for _, candidate := range slices.Concat(f.find("*/*/"+changes+"/*"), f.find("*/*")) {
		if total <= limit && time.Since(candidate.used) < maxIdle {
			continue
		}
		size := sandbox.Size(candidate.dir)
		gone, err := f.discard(candidate.dir)
		if problems = append(problems, err); gone {
			total -= size
		}
	}
	return total, errors.Join(problems...)
}
