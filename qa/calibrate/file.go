package calibrate

import (
	"encoding/json"
	"fmt"

	"github.com/spanqa/spanqa/internal/atomicfile"
	"github.com/spanqa/spanqa/internal/charset"
)

const format = 1

type file struct {
	Format int    `json:"format"`
	Reader string `json:"reader"`
	Result
}

// Save writes a result to a file. The reader is any text that identifies the
// model and the way it was asked: [Load] wants the same.
func Save(path, reader string, result Result) error {
	return atomicfile.WriteJSON(path, file{format, reader, result})
}

// Load reads what [Save] wrote, unless that was for another reader. If there is no
// file, the error answers [io/fs.ErrNotExist].
func Load(path, reader string) (Result, error) {
	text, err := charset.ReadFile(path, "")
	if err != nil {
		return Result{}, err
	}
	var f file
	switch err := json.Unmarshal([]byte(text), &f); {
	case err != nil:
		return Result{}, fmt.Errorf("%s is not a calibration: %w", path, err)
	case f.Format != format:
		return Result{}, fmt.Errorf("%s is not a calibration of format %d", path, format)
	case f.Threshold < 0 || f.Threshold > 1:
		return Result{}, fmt.Errorf("%s is not a calibration: its threshold must be from 0 to 1", path)
	case f.Reader != reader:
		return Result{}, fmt.Errorf("%s was fitted for %q, and this is %q: calibrate again", path, f.Reader, reader)
	}
	return f.Result, nil
}
