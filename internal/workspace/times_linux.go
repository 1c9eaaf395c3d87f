package workspace

import (
	"io/fs"
	"syscall"
)

// changeTime gives when the file's inode last changed, which no program can set.
func changeTime(info fs.FileInfo) int64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ctim.Nano()
	}
	return 0
}

func accessTime(info fs.FileInfo) int64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Atim.Nano()
	}
	return 0
}
