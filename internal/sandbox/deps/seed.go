package deps

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// cacheEntries matches the entries of a Go build cache.
const cacheEntries = "[0-9a-f][0-9a-f]/*-[ad]"

// seed links the entries of other Go build caches into one. The others are
// mounted read-only, so a job can replace a link but not what it points to.
// Links cost no disk and, unlike an overlay, work on every file system.
func seed(cache string, from ...string) error {
	root, err := os.OpenRoot(cache)
	if err != nil {
		return err
	}
	defer root.Close()
	present, err := pruneLinks(root)
	if err != nil {
		return err
	}
	for _, source := range from {
		entries, err := fs.Glob(os.DirFS(source), cacheEntries)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if !present[entry] {
				// An entry that cannot be linked is compiled again.
				_ = root.Mkdir(path.Dir(entry), 0o700)
				present[entry] = root.Symlink(filepath.Join(source, entry), entry) == nil
			}
		}
	}
	return nil
}

// pruneLinks removes the links whose entries Go has since trimmed, because it
// could not write those again. It gives the entries that remain.
func pruneLinks(root *os.Root) (map[string]bool, error) {
	entries, err := fs.Glob(root.FS(), cacheEntries)
	present := map[string]bool{}
	for _, entry := range entries {
		_, missing := os.Stat(filepath.Join(root.Name(), entry))
		present[entry] = missing == nil || root.Remove(entry) != nil
	}
	return present, err
}
