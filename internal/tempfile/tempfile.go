// Package tempfile makes files for what does not fit in memory, and leaves none behind.
package tempfile

import "os"

// A File is gone once it is closed.
type File struct {
	*os.File
	listed bool
}

// New returns an empty file in a folder, or for "" in that for temporary files.
func New(dir string) (*File, error) {
	file, err := os.CreateTemp(dir, ".spanqa-")
	if err != nil {
		return nil, err
	}
	// It is removed at once where the system allows it, so that a crash leaves nothing.
	return &File{File: file, listed: os.Remove(file.Name()) != nil}, nil
}

// Close closes and removes the file.
func (f *File) Close() error {
	if f.listed {
		defer os.Remove(f.Name())
	}
	return f.File.Close()
}
