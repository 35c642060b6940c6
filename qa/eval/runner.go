package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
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
	grid := len(plans[0].Place) > 0
	if err := checkFolder(r.Dir, grid); err != nil {
		return nil, err
	}
	if grid {
		lock, err := lockGrid(r.Dir)
		if err != nil {
			return nil, err
		}
		defer lock.Close()
	}
	reports, err := s.runAll(ctx, plans)
	if err != nil {
		return nil, err
	}
	report := reports[0]
	if grid {
		report = gridReport(reports)
		if err := writeReports(r.Dir, report); err != nil {
			return nil, err
		}
	}
	return report, report.failures()
}

// A session is a Runner at work, with the models that it has open.
type session struct {
	Runner
	model, judge holder
}

func (r Runner) newSession() *session {
	open := r.Open
	if open == nil {
		open = Use(Model{})
	}
	return &session{Runner: r, model: holder{open: open}, judge: holder{open: open}}
}

func (s *session) close() {
	s.model.close()
	s.judge.close()
}

func (s *session) runAll(ctx context.Context, plans []*plan) ([]*Report, error) {
	order := byModel(plans)
	if len(plans) > 1 {
		for _, i := range slices.Backward(order) { // which leaves the first model open
			run, err := s.prepare(ctx, plans[i])
			if err == nil {
				err = run.journal.Close()
			}
			if err != nil {
				return nil, plans[i].named(err)
			}
		}
	}
	reports := make([]*Report, len(plans))
	for _, i := range order {
		run, err := s.prepare(ctx, plans[i])
		if err == nil {
			reports[i], err = run.finish(ctx)
			err = cmp.Or(err, run.journal.Close())
		}
		if err != nil {
			return nil, plans[i].named(err)
		}
	}
	return reports, nil
}

// byModel returns the indexes of the plans in an order that needs each model once.
func byModel(plans []*plan) []int {
	first, order := map[Spec]int{}, make([]int, len(plans))
	for i, p := range slices.Backward(plans) {
		first[p.spec()], order[i] = i, i
	}
	slices.SortStableFunc(order, func(a, b int) int { return first[plans[a].spec()] - first[plans[b].spec()] })
	return order
}

// identity is all that decides a cell's replies. Its journal holds those of one identity only.
type identity struct {
	Cell
	Model   string `json:"model"`
	Context int    `json:"context_size,omitempty"` // which sets the windows, and the room for shots
	Data    string `json:"data"`
	Pool    string `json:"shots_from,omitempty"`
	Wording string `json:"prompt,omitempty"` // which a new version, or a language file, may change
}

// prepare does all that can fail before the first call. The run has its journal open.
func (s *session) prepare(ctx context.Context, p *plan) (*run, error) {
	r, err := s.ready(ctx, p)
	if err != nil {
		return nil, err
	}
	if r.journal, err = batch.Open(r.dir, r.identity); err == nil && s.frozen {
		r.journal.Freeze()
	}
	return r, err
}

// ready is the part of prepare that needs no folder.
func (s *session) ready(ctx context.Context, p *plan) (*run, error) {
	m, err := s.model.get(ctx, p.spec())
	if err != nil {
		return nil, err
	}
	r := &run{plan: p, model: m, dir: filepath.Join(s.Dir, p.folder()), concurrency: s.Concurrency, progress: s.Progress}
	if r.task, err = p.newTask(ctx, m); err != nil {
		return nil, err
	}
	if r.prompt, err = p.firstPrompt(ctx, m); err != nil {
		return nil, err
	}
	if p.Judge != "" {
		if r.judgeModel = m; (Spec{Name: p.Judge}) != p.spec() {
			r.judgeModel, err = s.judge.get(ctx, Spec{Name: p.Judge})
		}
		if err == nil {
			r.judge, err = newJudge(ctx, r.judgeModel, p.Criteria)
		}
		if err != nil {
			return nil, fmt.Errorf("the judge: %w", err)
		}
	}
	if r.scoring, err = p.newScoring(r.task, r.judge); err != nil {
		return nil, err
	}
	id := identity{Cell: p.deciding(), Model: m.identity(), Data: p.data.content, Pool: p.pool.content, Wording: digest(r.prompt)}
	id.Method, id.Context = r.task.method, m.about.ContextSize
	r.identity = id
	return r, nil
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
