package eval

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/spanqa/spanqa/internal/atomicfile"
	"github.com/spanqa/spanqa/internal/batch"
)

// format is the version of a run folder.
const format = 1

// What a run folder holds, beside its journal.
const (
	reportFile   = "report.json"
	reportTable  = "report.csv"
	reportPage   = "report.html"
	resultsFile  = "results.jsonl"
	resultsTable = "results.csv"
	itemsFile    = "items.jsonl"
	modelsFile   = "models.json"
	cellsFolder  = "cells" // a grid's: a run folder for each cell
)

// folder returns where a cell's results are within the run's. It depends on the
// cell's place alone, so that a grid can grow and keep what it has.
func (c *Cell) folder() string {
	if len(c.Place) == 0 {
		return ""
	}
	var parts []string
	for _, label := range c.Place {
		parts = append(parts, label.Axis+"="+label.Value)
	}
	name := strings.Join(parts, ",")
	safe := strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) || strings.ContainsRune("=,._-", r) {
			return unicode.ToLower(r)
		}
		return '-'
	}, name)
	const longest = 100
	if safe != name || len(safe) > longest || strings.HasSuffix(safe, ".") {
		safe = safe[:min(len(safe), longest)] + "-" + digest(parts...)[:8]
	}
	return path.Join(cellsFolder, safe)
}

func isGrid(plans []*plan) bool { return len(plans[0].Place) > 0 }

// cellFiles are those of one cell. The journal is last, since it says what a folder is.
var cellFiles = []string{reportFile, reportTable, reportPage, resultsFile, resultsTable, itemsFile, batch.JournalFile}

func exists(path ...string) bool {
	_, err := os.Lstat(filepath.Join(path...))
	return err == nil
}

// checkFolder refuses a folder in which a run would replace files that are not its
// own. A grid may take over that of a single run on the same data.
func checkFolder(dir string, plans []*plan) error {
	own := exists(dir, batch.JournalFile)
	if isGrid(plans) && own {
		var single struct{ Data string }
		_ = json.Unmarshal(batch.SettingsIn(dir), &single) // any other journal has no data
		own = slices.ContainsFunc(plans, func(p *plan) bool { return p.data.content == single.Data })
	} else if isGrid(plans) {
		own = exists(dir, cellsFolder)
	}
	for _, name := range append([]string{batch.JournalFile, cellsFolder, modelsFile}, cellFiles...) {
		if !own && exists(dir, name) {
			return fmt.Errorf("%s: %w: its %s is not this run's; use another folder", dir, ErrChanged, name)
		}
	}
	return nil
}

// lockGrid takes a grid's folder. A single run that was there moves in among the cells.
func lockGrid(dir string) (io.Closer, error) {
	lock, err := batch.Lock(dir)
	if err != nil {
		return nil, err
	}
	atomicfile.Sweep(dir)
	if exists(dir, batch.JournalFile) {
		single := filepath.Join(dir, cellsFolder, "single")
		err = os.MkdirAll(single, 0o777)
		for _, name := range cellFiles {
			if err == nil && exists(dir, name) {
				err = os.Rename(filepath.Join(dir, name), filepath.Join(single, name))
			}
		}
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

// earlierCells returns the folders of cells that are not among the plans, as when
// the grid has got another axis, by their identity. Of equal ones it has the furthest.
func earlierCells(dir string, plans []*plan) map[string]string {
	current := map[string]bool{}
	for _, p := range plans {
		current[path.Base(p.folder())] = true
	}
	folders, sizes := map[string]string{}, map[string]int64{}
	entries, _ := os.ReadDir(filepath.Join(dir, cellsFolder)) // a new grid has none
	for _, entry := range entries {
		folder := filepath.Join(dir, cellsFolder, entry.Name())
		journal, err := os.Stat(filepath.Join(folder, batch.JournalFile))
		if err != nil || current[entry.Name()] {
			continue
		}
		if id := string(batch.SettingsIn(folder)); id != "" && journal.Size() > sizes[id] {
			folders[id], sizes[id] = folder, journal.Size()
		}
	}
	return folders
}
