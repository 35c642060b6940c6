// Package atomicfile is the one way that a file is written: whole or not at all.
// A reader, or the next run after a crash, sees the old content or the new.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteBytes replaces the file at path with data. See [Write].
func WriteBytes(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// WriteJSON replaces the file at path with a value, as indented JSON. See [Write].
func WriteJSON(path string, value any) error {
	return Write(path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	})
}

// Copy replaces the file at path with what another holds. See [Write].
func Copy(path, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return Write(path, func(w io.Writer) error {
		_, err := io.Copy(w, source)
		return err
	})
}

// Write replaces the file at path with what fill writes to a buffered writer.
// If anything fails, the old file is untouched and nothing is left behind. The
// folder must exist. An old file's permissions are kept, and a link is followed.
func Write(path string, fill func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return fmt.Errorf("cannot write %s: it is not a regular file", path)
	}
	draft := filepath.Join(filepath.Dir(path), ".spanqa-"+rand.Text()+".tmp")
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(draft)
	defer file.Close()
	if err := complete(file, old, fill); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// Sweep removes the drafts that killed processes have left in a folder. The
// caller must know that no other process is writing there.
func Sweep(dir string) {
	drafts, _ := fs.Glob(os.DirFS(dir), ".spanqa-*.tmp")
	for _, name := range drafts {
		os.Remove(filepath.Join(dir, name))
	}
}

// complete fills the file, puts it safely on disk and closes it.
func complete(file *os.File, old fs.FileInfo, fill func(io.Writer) error) error {
	if old != nil {
		if err := file.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	buffered := bufio.NewWriterSize(file, 64<<10)
	if err := fill(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	return file.Close()
}
