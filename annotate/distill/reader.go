package distill

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/spanqa/spanqa/backends/encoder"
	"github.com/spanqa/spanqa/internal/calibfile"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/calibrate"
)

// A Reader is a [qa.Reader] that holds its model until it is closed.
type Reader struct {
	qa.Reader
	io.Closer
}

// Open loads the reader that [Run] left in a folder, with its threshold in force.
func Open(ctx context.Context, dir string) (*Reader, error) {
	s, err := openStudent(ctx, dir)
	if err != nil {
		return nil, err
	}
	reader, err := s.reader()
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return &Reader{reader, s}, nil
}

// A student is a trained encoder, and the place where the command looks for its threshold.
type student struct {
	*encoder.Model
	thresholdPath, thresholdFor string
}

func openStudent(ctx context.Context, dir string) (*student, error) {
	dir, err := filepath.Abs(dir) // so that it is not taken for a name on the Hub
	if err != nil {
		return nil, err
	}
	model, err := encoder.Open(ctx, dir, encoder.Options{})
	if err != nil {
		return nil, err
	}
	if model.Task() != encoder.Span {
		return nil, errors.Join(fmt.Errorf("%s chooses among options, and cannot find a span", dir), model.Close())
	}
	known, err := calibfile.InFolder(dir)
	if err != nil {
		return nil, errors.Join(err, model.Close())
	}
	path, name := known.Home(calibfile.EncoderManner(model.Precision(), false, qa.EncoderOptions{}), calibfile.Corpus{})
	return &student{model, path, name}, nil
}

// reader returns the student under its threshold, if it has one.
func (s *student) reader() (qa.Reader, error) {
	raw := qa.NewEncoderReader(s.Model, qa.EncoderOptions{})
	result, err := calibrate.Load(s.thresholdPath, s.thresholdFor)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return raw, nil
	case err != nil:
		return nil, err
	}
	return qa.NewCalibratedReader(raw, result.Calibration), nil
}
