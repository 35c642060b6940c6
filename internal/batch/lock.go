package batch

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// ErrBusy is wrapped by the error for a folder that another run is using.
var ErrBusy = errors.New("another run is using the folder")

// LockFile is the name of the file that [Lock] leaves in a folder.
const LockFile = ".lock"

// Lock makes a folder if need be, and keeps other runs out of it, in this process
// or another. The lock lasts until it is closed or the process ends.
func Lock(dir string) (io.Closer, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, LockFile))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("cannot lock %s: %w", dir, err)
	case !locked:
		return nil, fmt.Errorf("%s: %w", dir, ErrBusy)
	}
	return lock, nil
}
