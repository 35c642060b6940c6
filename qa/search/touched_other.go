//go:build !linux && !darwin

package search

import (
	"io/fs"
	"time"
)

// touched returns the zero time. On Windows a copy keeps every time of its original.
func touched(fs.FileInfo) time.Time { return time.Time{} }
