package search

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/spanqa/spanqa/internal/atomicfile"
)

// The files in an index's folder. Nothing else there is touched.
const (
	manifestFile = "spanqa-index.json" // written last, so a store without it was never used
	lockFile     = "spanqa-index.lock"
	storeFolder  = "spanqa-index.bleve"
)

// format changes with the layout of the store, and with the terms or parts that a text gives.
const format = 1

type manifest struct {
	Format int    `json:"format"`
	Lang   string `json:"lang"`
}

// Exists reports whether an index was made in a folder. Unlike [Open], it writes nothing there.
func Exists(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, manifestFile))
	return !errors.Is(err, fs.ErrNotExist)
}

// openDir opens or makes the index in a folder, and returns its language.
func (x *Index) openDir(dir, tag string, rebuild bool) (string, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	x.lock = flock.New(filepath.Join(dir, lockFile))
	if locked, err := x.lock.TryLock(); !locked {
		return "", cmp.Or(err, ErrBusy)
	}
	manifestPath, storePath := filepath.Join(dir, manifestFile), filepath.Join(dir, storeFolder)
	switch saved, err := os.ReadFile(manifestPath); {
	case err == nil:
		if kept, err := x.reopen(saved, storePath, tag); !rebuild || !errors.Is(err, ErrUnusable) {
			return kept, err
		}
	case !errors.Is(err, fs.ErrNotExist):
		return "", err
	}

	if err := cmp.Or(os.RemoveAll(manifestPath), os.RemoveAll(storePath)); err != nil {
		return "", err
	}
	if err := x.create(storePath); err != nil {
		return "", err
	}
	fresh, _ := json.Marshal(manifest{format, tag}) // it has nothing that could fail
	return tag, atomicfile.WriteBytes(manifestPath, fresh)
}

// reopen opens the store that a manifest describes. After an error it is closed.
func (x *Index) reopen(saved []byte, storePath, tag string) (_ string, err error) {
	defer func() {
		if damage := recover(); damage != nil { // bolt and zap panic on bytes that they did not write
			err = fmt.Errorf("it is damaged: %v", damage)
		}
		if err != nil && x.store != nil {
			_ = x.store.Close() // the first error says more
			x.store = nil
		}
		if err != nil && !errors.Is(err, fs.ErrPermission) {
			err = fmt.Errorf("%w: %w", ErrUnusable, err)
		}
	}()
	var m manifest
	switch err := json.Unmarshal(saved, &m); {
	case err != nil:
		return "", fmt.Errorf("%s: %w", manifestFile, err)
	case m.Format != format:
		return "", fmt.Errorf("it has format %d, and this version reads only %d", m.Format, format)
	case tag != "" && tag != m.Lang:
		return "", fmt.Errorf("it was made for the language %q, not %q", m.Lang, tag)
	}
	if err := x.openStore(storePath); err != nil {
		return "", err
	}
	return m.Lang, x.view(func(s snapshot) error { _, err := s.totals(); return err })
}
