package workspace

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/org/verify-action/internal/git"
)

// Stamp describes a file or a folder's listing so that any edit changes it. A
// path that does not exist has a stamp too.
func Stamp(file string) string {
	info, err := os.Stat(file)
	if err != nil {
		return "absent"
	}
	return fmt.Sprint(info.Mode(), info.Size(), info.ModTime().UnixNano(), changeTime(info))
}

// StampUntracked stamps all that Lay puts beside a tree's files: ignored files,
// dependencies, submodules, and what links lead to.
func (w *Workspace) StampUntracked(tracked []git.Entry) (string, error) {
	regular := map[string]bool{}
	for _, e := range tracked {
		regular[e.Path] = e.Regular()
	}
	root, cache, hash := w.Checkout.Root, filepath.Dir(w.Home), sha256.New()
	err := fs.WalkDir(os.DirFS(root), ".", func(file string, entry fs.DirEntry, err error) error {
		abs := filepath.Join(root, file)
		switch {
		case err != nil || regular[file]:
			return nil //nolint:nilerr // what cannot be read here is not laid out either
		case entry.IsDir() && (path.Base(file) == ".git" || abs == cache):
			return fs.SkipDir
		case !entry.IsDir():
			_, err = io.WriteString(hash, file+"\x00"+Stamp(abs)+"\x00")
		}
		return err
	})
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

// longAgo is an access time that any read replaces, also under relatime.
var longAgo = time.Unix(1, 0)

// Watch arms files below dir, and gives a function that lists those that any
// process has read since. Where the file system does not tell, it lists them all.
func Watch(dir string, files []string) func() []string {
	arm := func(file string) bool { return os.Chtimes(filepath.Join(dir, file), longAgo, time.Time{}) == nil }
	untouched := func(file string) bool {
		info, err := os.Lstat(filepath.Join(dir, file))
		return err == nil && accessTime(info) == longAgo.UnixNano()
	}
	tells := false
	if len(files) > 0 && arm(files[0]) && untouched(files[0]) {
		_, err := os.ReadFile(filepath.Join(dir, files[0]))
		tells = err == nil && !untouched(files[0])
	}
	for _, file := range files {
		tells = tells && arm(file)
	}
	return func() []string {
		var read []string
		for _, file := range files {
			if !tells || !untouched(file) {
				read = append(read, file)
			}
		}
		return read
	}
}
