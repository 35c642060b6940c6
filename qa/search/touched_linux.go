package search

import (
	"io/fs"
	"syscall"
	"time"
)

// touched returns when a file last changed. Unlike its modification time, no copy or archive sets that.
// It is the zero time if the file system does not say.
func touched(info fs.FileInfo) time.Time {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return time.Unix(stat.Ctim.Unix())
	}
	return time.Time{}
}
