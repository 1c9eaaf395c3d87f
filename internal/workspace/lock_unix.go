//go:build unix

package workspace

import (
	"os"
	"syscall"
)

// tryLock takes a lock that lasts until the file is closed or the process ends.
func tryLock(f *os.File) bool {
	return syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}
