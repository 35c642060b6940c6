package eval

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spanqa/spanqa/internal/batch"
)

// A Runner runs cells into a folder.
type Runner struct {
	Open Opener
	// Dir is the run's folder. It is made if need be.
	Dir string
	// Concurrency is how many items are asked at once. The default is the slots
	// of a llama-server, the cores for an encoder, and otherwise 4 or 8.
	Concurrency int
	// Progress is where to show a bar with the running score; nil for nowhere.
	Progress io.Writer
	// Batch sends the calls to OpenAI's and Anthropic's models as batch jobs, which
	// cost half as much and may take a day. Any other paid model is an error.
	Batch bool

	frozen bool // the journals are all there is: no model is asked
}

var (
	// ErrIncomplete is wrapped by the error that comes with a report in which some items have the status [Failed], or lack their judge's marks.
	ErrIncomplete = errors.New("some items failed")
	// ErrChanged is wrapped by the error for a folder that holds the results of other settings, data or weights.
	ErrChanged = batch.ErrChanged
	// ErrBusy is wrapped by the error for a folder that another run is using.
	ErrBusy = batch.ErrBusy
)

// Run runs the cells, and writes the results and the reports. Every cell is
// checked against its data, its model and the folder before the first call.
//
// However a run ends, the same call goes on from there, and asks only what has
// no answer yet. If all items were asked but some failed, Run returns the report,
// in which they score 0, and an [ErrIncomplete].
func (r Runner) Run(ctx context.Context, cells ...Cell) (*Report, error) {
	if r.Dir == "" || r.Concurrency < 0 {
		return nil, badOptions("a run needs a folder, and a concurrency that is not negative")
	}
	plans, err := newPlans(ctx, cells)
	if err != nil {
		return nil, err
	}
	s := r.newSession()
	defer s.close()
	if err := s.enter(ctx, plans); err != nil {
		return nil, err
	}
	reports, err := s.runAll(ctx, plans)
	if err != nil {
		return nil, err
	}
	report := reports[0]
	if isGrid(plans) {
		report = gridReport(reports)
		if err := writeReports(r.Dir, report); err != nil {
			return nil, err
		}
	}
	return report, report.failures()
}

// named says in an error which cell of a grid it is about.
func (c *Cell) named(err error) error {
	if len(c.Place) == 0 {
		return err
	}
	return fmt.Errorf("%s: %w", nameOf(c.Place), err)
}

// nameOf returns a cell's place in a few words that are safe to print.
func nameOf(place []Label) string {
	parts := make([]string, len(place))
	for i, label := range place {
		parts[i] = printable(label.Axis) + "=" + printable(label.Value)
	}
	return strings.Join(parts, ", ")
}
