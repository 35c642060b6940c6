package distill

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/internal/atomicfile"
	"github.com/spanqa/spanqa/internal/batch"
	"github.com/spanqa/spanqa/internal/calibfile"
)

// What a folder holds, besides the model's own files.
const (
	annotationFolder = "annotation"
	trainingFolder   = "training"
	testFolder       = "scores"

	validationFile = "validation.json"
	testFile       = "test.json"
	reportFile     = "report.json"
	// No program takes a folder for a model without this file, so it comes last.
	sealFile = "config.json"
)

// checkFolder refuses a folder that holds anything but an earlier run.
func checkFolder(dir string) error {
	if dir == "" {
		return fmt.Errorf("%w: the reader needs a folder", ErrOptions)
	}
	if _, err := os.Stat(filepath.Join(dir, annotationFolder, batch.JournalFile)); err == nil {
		return nil
	}
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasPrefix(name, ".") && name != annotationFolder {
			return fmt.Errorf("%s already holds %s: choose a new or an empty folder", dir, name)
		}
	}
	return err
}

// publish makes dir the model that its training folder holds. It can be killed at any point, and run again.
func publish(ctx context.Context, dir string, p *parts, report *Report) error {
	student := filepath.Join(dir, trainingFolder)
	entries, err := os.ReadDir(student)
	if err != nil {
		return err
	}
	if err := errors.Join(
		os.RemoveAll(filepath.Join(dir, sealFile)),
		removeCalibrations(dir, report),
		datasets.Write(ctx, filepath.Join(dir, validationFile), datasets.All(p.validation)),
		datasets.Write(ctx, filepath.Join(dir, testFile), datasets.All(p.test)),
		atomicfile.WriteJSON(filepath.Join(dir, reportFile), report),
	); err != nil {
		return err
	}
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || name[0] == '.' || filepath.Ext(name) == ".log" || slices.Contains([]string{batch.JournalFile, reportFile, sealFile}, name) {
			continue
		}
		if err := share(filepath.Join(student, name), filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return share(filepath.Join(student, sealFile), filepath.Join(dir, sealFile))
}

// removeCalibrations removes those of an earlier run, if the weights are others now or are to have no threshold.
func removeCalibrations(dir string, report *Report) error {
	const weights = "model.safetensors"
	published, _ := os.Stat(filepath.Join(dir, weights))
	trained, _ := os.Stat(filepath.Join(dir, trainingFolder, weights))
	if os.SameFile(published, trained) && report.Threshold != nil {
		return nil
	}
	var err error
	for _, path := range calibfile.Beside(filepath.Join(dir, calibfile.ForPassages)) {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}

// share gives a file a second name, or copies it where the file system has no links.
func share(from, to string) error {
	if err := os.RemoveAll(to); err != nil || os.Link(from, to) == nil {
		return err
	}
	return atomicfile.Copy(to, from)
}
