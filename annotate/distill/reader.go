package distill

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/calibrate"
	"github.com/spanqa/spanqa/qa/models"
)

// Open loads the reader that [Run] left in a folder, with its threshold in force.
func Open(ctx context.Context, dir string) (*models.Reader, error) {
	reader, home, err := openRaw(ctx, dir)
	if err != nil {
		return nil, err
	}
	switch result, err := calibrate.Load(home.Path, home.Reader); {
	case err == nil:
		reader.Reader = qa.NewCalibratedReader(reader.Reader, result.Calibration)
	case !errors.Is(err, fs.ErrNotExist):
		return nil, errors.Join(err, reader.Close())
	}
	return reader, nil
}

// openRaw returns a folder's reader without a threshold, and where one is kept.
func openRaw(ctx context.Context, dir string) (*models.Reader, models.Home, error) {
	dir, err := filepath.Abs(dir) // so that no name is taken for that of a service
	if err != nil {
		return nil, models.Home{}, err
	}
	reader, err := models.OpenReader(ctx, dir, models.Options{})
	if err != nil {
		return nil, models.Home{}, err
	}
	home, err := reader.CalibrationHome(ctx, models.Corpus{})
	if err != nil {
		return nil, home, errors.Join(err, reader.Close())
	}
	return reader, home, nil
}
