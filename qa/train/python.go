package train

import (
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

var (
	//go:embed trainer.py
	program []byte
	//go:embed requirements.txt
	requirements string
)

// lacks prints what an interpreter is short of. It imports nothing heavy.
const lacks = `import sys
if sys.version_info < (3, 12): sys.exit("it is older than 3.12")
from importlib.metadata import version
from importlib.util import find_spec
missing = [name for name in ("torch", "transformers", "accelerate", "peft") if not find_spec(name)]
if missing: sys.exit("it lacks " + ", ".join(missing))
if [int(n) for n in version("transformers").split(".")[:2]] < [5, 27]: sys.exit("its transformers is older than 5.27")`

// checkPython says at once, in one line, what must be installed before any training.
func checkPython(ctx context.Context, python string) error {
	if python == "" {
		if _, err := exec.LookPath("uv"); err != nil {
			return errors.New("training needs uv (pip install uv, or see https://docs.astral.sh/uv), or a Python with torch, transformers, accelerate and peft named by --python")
		}
		return nil
	}
	if output, err := exec.CommandContext(ctx, python, "-c", lacks).CombinedOutput(); err != nil {
		return fmt.Errorf("cannot train with %s (%s): it takes Python 3.12 or later, and pip install %s",
			python, failure(ctx, output, err), strings.Join(strings.Fields(requirements), " "))
	}
	return nil
}

// setUpPython returns the interpreter that was given, or else that of the pinned environment.
func setUpPython(ctx context.Context, python string, progress io.Writer) (string, error) {
	if python != "" {
		return python, nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	pins := sha256.Sum256([]byte(requirements))
	dir := filepath.Join(cache, "spanqa", fmt.Sprintf("python-%x", pins[:4]))
	if python = filepath.Join(dir, "bin", "python"); runtime.GOOS == "windows" {
		python = filepath.Join(dir, "Scripts", "python.exe")
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return "", err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, time.Second); err != nil {
		return "", err
	}
	defer lock.Close()

	ready := filepath.Join(dir, "ready")
	if _, err := os.Stat(ready); err == nil && checkPython(ctx, python) == nil {
		return python, nil
	}
	if progress == nil {
		progress = io.Discard
	}
	fmt.Fprintf(progress, "Setting up Python in %s. This is done once, and may download several GB.\n", dir)
	for _, args := range [][]string{
		{"venv", "--no-project", "--clear", "--python", ">=3.12,<3.15", dir},
		append([]string{"pip", "install", "--python", python}, strings.Fields(requirements)...),
	} {
		var output bytes.Buffer
		uv := exec.CommandContext(ctx, "uv", args...)
		uv.Dir, uv.Stderr = filepath.Dir(dir), io.MultiWriter(&output, progress) // away from any project's uv settings
		if err := uv.Run(); err != nil {
			return "", fmt.Errorf("uv could not set up Python: %s", failure(ctx, output.Bytes(), err))
		}
	}
	return python, os.WriteFile(ready, nil, 0o600)
}

// failure says why a program failed: by the last line that it wrote, if there is one.
func failure(ctx context.Context, output []byte, err error) string {
	if output = bytes.TrimSpace(output); len(output) == 0 || ctx.Err() != nil {
		return errors.Join(ctx.Err(), err).Error()
	}
	return string(bytes.TrimSpace(output[bytes.LastIndexByte(output, '\n')+1:]))
}
