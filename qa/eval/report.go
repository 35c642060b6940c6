package eval

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/internal/atomicfile"
	"github.com/spanqa/spanqa/metrics"
	"github.com/spanqa/spanqa/qa"
)

// A Report is the result of a cell, or of a grid. A grid's has its Cells, their
// totals, and no Metrics of its own. Shares are from 0 to 1.
type Report struct {
	Format int     `json:"format"`
	Place  []Label `json:"place,omitempty"`
	Folder string  `json:"folder,omitempty"` // a cell's, within the grid's; join the two for [Compare]

	// Count is the number of items asked, whatever became of them. Unscored is how
	// many have no known answer. DroppedShots is how many lost shots for lack of room.
	Count        int `json:"count"`
	Unscored     int `json:"unscored,omitempty"`
	DroppedShots int `json:"dropped_shots,omitempty"`

	// Metrics have 95% intervals. Names lists them, the main one first.
	Metrics map[string]metrics.Estimate `json:"metrics,omitzero"`
	Names   []string                    `json:"names,omitempty"`
	// Chance is the accuracy of guessing, for multiple choice.
	Chance float64 `json:"chance,omitempty"`

	Statuses map[qa.Status]int `json:"statuses"`
	// Unjudged is how many answers the judge failed on. Their marks are 0, and the next run asks again.
	Unjudged   int    `json:"unjudged,omitempty"`
	FirstError string `json:"first_error,omitempty"`
	// Seconds and Usage include those of the earlier runs that this one went on from.
	Seconds float64        `json:"seconds"`
	Usage   backends.Usage `json:"usage"`
	Notes   []string       `json:"notes,omitempty"`

	Groups     map[string][]Group   `json:"groups,omitempty"`     // by column
	Histograms map[string]Histogram `json:"histograms,omitempty"` // by metric

	Model    string           `json:"model,omitempty"` // its name and revision
	Settings *Cell            `json:"settings,omitempty"`
	Scoring  *metrics.Options `json:"scoring,omitempty"`
	Prompt   string           `json:"prompt,omitempty"` // the first item's

	Cells []*Report `json:"cells,omitempty"`
}

// Scores returns a cell's scores without their intervals, as metricstest.Baseline takes them.
func (r *Report) Scores() metrics.Report {
	scores := metrics.Report{Count: r.Count - r.Unscored, Metrics: map[string]metrics.Score{}}
	for name, estimate := range r.Metrics {
		scores.Metrics[name] = estimate.Score
	}
	for status, n := range r.Statuses {
		if status != qa.Answered && status != qa.NoAnswer {
			scores.Failed += n
		}
	}
	return scores
}

// A Group is the items that have one value in a column.
type Group struct {
	Value   string                      `json:"value"`
	Count   int                         `json:"count"`
	Metrics map[string]metrics.Estimate `json:"metrics"`
	Chance  float64                     `json:"chance,omitempty"`
}

// A Histogram counts the items' own scores, in equal bins from Low to High.
type Histogram struct {
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
	Counts []int   `json:"counts"`
}

func gridReport(cells []*Report) *Report {
	grid := &Report{Format: format, Statuses: map[qa.Status]int{}, Cells: cells}
	for _, cell := range cells {
		grid.Count += cell.Count
		grid.Unjudged += cell.Unjudged
		grid.Seconds += cell.Seconds
		grid.Usage, grid.FirstError = grid.Usage.Add(cell.Usage), cmp.Or(grid.FirstError, cell.FirstError)
		for status, n := range cell.Statuses {
			grid.Statuses[status] += n
		}
	}
	return grid
}

// cells returns a grid's cells, or the one report of a single run.
func (r *Report) cells() []*Report {
	if r.Cells == nil {
		return []*Report{r}
	}
	return r.Cells
}

func (r *Report) failed() int { return r.Statuses[Failed] + r.Unjudged }

func (r *Report) failures() error {
	if r.failed() == 0 {
		return nil
	}
	return fmt.Errorf("%w: %d of %d, which the same run tries again; the first is %s", ErrIncomplete, r.failed(), r.Count, r.FirstError)
}

// ReadReport returns the report of the finished run in a folder.
func ReadReport(dir string) (*Report, error) {
	path := filepath.Join(dir, reportFile)
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s holds no finished run: %w", dir, err)
	}
	report := new(Report)
	switch err := json.Unmarshal(content, report); {
	case report.Format > format:
		return nil, fmt.Errorf("%s has format %d, and this version reads only %d", path, report.Format, format)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", path, err)
	case report.Format != format || report.Cells == nil && report.Scoring == nil:
		return nil, fmt.Errorf("%s is not the report of an evaluation", path)
	}
	return report, nil
}

// writeReports writes the JSON last, since it says that the run is finished.
// The cells of a grid share one page.
func writeReports(dir string, report *Report) error {
	if err := atomicfile.Write(filepath.Join(dir, reportTable), report.WriteCSV); err != nil {
		return err
	}
	if report.Folder == "" {
		if err := atomicfile.Write(filepath.Join(dir, reportPage), func(w io.Writer) error { return writePage(w, dir, report) }); err != nil {
			return err
		}
	}
	return atomicfile.Write(filepath.Join(dir, reportFile), func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(report)
	})
}
