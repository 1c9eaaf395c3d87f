//go:build !linux

package workspace

import "io/fs"

// Both times read as unknown here.

func changeTime(fs.FileInfo) int64 { return 0 }

func accessTime(fs.FileInfo) int64 { return 0 }
