package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
)

// blockSize is what an entry is taken to cost besides its contents, so that
// empty files count too.
const blockSize = 4 << 10

func (l Limits) checkDisk(writable []string) error {
	var size int64
	for _, dir := range writable {
		size += Size(dir)
	}
	if size > l.Disk {
		return overSize("disk", l.Disk)
	}
	return nil
}

// Overfull reports whether a folder holds more than a job may write.
func (s *Sandbox) Overfull(dir string) bool { return s.limits.checkDisk([]string{dir}) != nil }

// Size gives the bytes that a folder takes. It follows no link, and makes a
// folder that a job has locked readable again, so nothing can hide in one.
func Size(dir string) int64 { return measure(dir, 0o500) }

// measure gives each folder on its way at least the permissions in need.
func measure(dir string, need fs.FileMode) int64 {
	root, err := os.OpenRoot(filepath.Dir(dir))
	if err != nil {
		return 0
	}
	defer root.Close()
	return sizeOf(root, filepath.Base(dir), need)
}

// sizeOf goes by open folders, not by paths, so a job that swaps a folder for a
// link cannot lead it elsewhere. What vanishes meanwhile counts as nothing.
func sizeOf(parent *os.Root, name string, need fs.FileMode) int64 {
	info, err := parent.Lstat(name)
	if err != nil {
		return 0
	}
	if !info.IsDir() {
		return blockSize + info.Size()
	}
	if info.Mode().Perm()&need != need {
		_ = parent.Chmod(name, info.Mode().Perm()|need) // opening it fails if this did
	}
	dir, err := parent.OpenRoot(name)
	if err != nil {
		return blockSize
	}
	defer dir.Close()
	size := int64(blockSize)
	entries, _ := fs.ReadDir(dir.FS(), ".")
	for _, entry := range entries {
		size += sizeOf(dir, entry.Name(), need)
	}
	return size
}

// Remove deletes a folder that jobs have written to, locked folders included.
func Remove(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	measure(dir, 0o700)
	return os.RemoveAll(dir)
}
