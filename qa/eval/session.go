package eval

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/internal/batch"
	"github.com/spanqa/spanqa/internal/rounds"
	"github.com/spanqa/spanqa/prompt"
)

// A session is a Runner at work, with the models that it has open.
type session struct {
	Runner
	model, judge holder
	name         string // which no other session has

	first   *run              // the cell that comes first, as enter has left it ready
	lock    io.Closer         // of a grid's folder
	earlier map[string]string // the folders of cells that are not this grid's, by identity
}

func (r Runner) newSession() *session {
	open := r.Open
	if open == nil {
		open = Use(Model{})
	}
	return &session{Runner: r, model: holder{open: open}, judge: holder{open: open}, name: rand.Text()}
}

// close returns an error that a run ignores: its results are safe whatever becomes of the models.
func (s *session) close() error {
	err := errors.Join(s.model.close(), s.judge.close())
	if s.lock != nil {
		err = errors.Join(err, s.lock.Close())
	}
	return err
}

// enter takes the folder, and checks every cell against it, its data and its model.
func (s *session) enter(ctx context.Context, plans []*plan) (err error) {
	if err := checkFolder(s.Dir, plans); err != nil {
		return err
	}
	if isGrid(plans) {
		if s.lock, err = lockGrid(s.Dir); err != nil {
			return err
		}
		s.earlier = earlierCells(s.Dir, plans)
	}
	s.model.known = readKnownModels(s.Dir)
	s.judge.known = s.model.known
	batches := false
	for _, i := range slices.Backward(byModel(plans)) { // which leaves the first model open
		run, err := s.ready(ctx, plans[i])
		if err == nil && len(plans) > 1 { // the only cell's journal is opened next in any case
			if err = s.openJournal(run); err == nil {
				err = run.journal.Close()
			}
		}
		if err != nil {
			return plans[i].named(err)
		}
		s.first = run
		batches = batches || run.model.hasBatches() || run.judgeModel.hasBatches()
	}
	if s.Batch && !batches {
		return badOptions("no model of the run has batch jobs, as OpenAI's and Anthropic's do")
	}
	return checkKeys(plans)
}

// runAll finishes the cells. One that waits for a batch job is passed over until
// the next round, so that the jobs of all cells are under way together.
func (s *session) runAll(ctx context.Context, plans []*plan) ([]*Report, error) {
	reports := make([]*Report, len(plans))
	return reports, rounds.Run(ctx, rounds.Options{Submit: s.Batch, Notes: s.Progress}, func(ctx context.Context) (later error) {
		for _, i := range byModel(plans) {
			if reports[i] != nil {
				continue
			}
			var err error
			if reports[i], err = s.runCell(ctx, plans[i]); errors.Is(err, batch.ErrLater) {
				later = err
			} else if err != nil {
				return plans[i].named(err)
			}
		}
		return later
	})
}

func (s *session) runCell(ctx context.Context, p *plan) (*Report, error) {
	run, err := s.prepare(ctx, p)
	if err != nil {
		return nil, err
	}
	report, err := run.finish(ctx)
	if err == nil {
		err = s.model.known.note(s.Dir, &s.model, &s.judge)
	}
	return report, cmp.Or(err, run.journal.Close())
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

func (r *run) identify() identity {
	id := identity{Cell: r.deciding(), Model: r.model.identity(), Data: r.data.content, Pool: r.pool.content, Wording: digest(r.prompt)}
	id.Method, id.Context = r.task.method, r.model.about.ContextSize
	// A new axis spells out the default that the earlier cells had.
	if id.Temperature != nil && *id.Temperature == 0 && r.model.about.Free {
		id.Temperature = nil
	}
	if id.InstructionLang == "en" {
		id.InstructionLang = ""
	}
	if id.Sampler == prompt.Random {
		id.Sampler = ""
	}
	return id
}

// prepare does all that can fail before the first call. The run has its journal open.
func (s *session) prepare(ctx context.Context, p *plan) (r *run, err error) {
	if r, s.first = s.first, nil; r == nil || r.plan != p {
		if r, err = s.ready(ctx, p); err != nil {
			return nil, err
		}
	}
	return r, s.openJournal(r)
}

// openJournal starts a new cell with the replies of an earlier one that was the same under another name.
func (s *session) openJournal(r *run) error {
	id, err := json.Marshal(r.identity)
	if from := s.earlier[string(id)]; from != "" {
		err = batch.Inherit(r.dir, from)
	}
	if err != nil {
		return err
	}
	if r.journal, err = batch.Open(r.dir, r.identity); err == nil && s.frozen {
		r.journal.Freeze()
	}
	return err
}

// ready is the part of prepare that needs no folder.
func (s *session) ready(ctx context.Context, p *plan) (*run, error) {
	m, err := s.model.get(ctx, p.spec())
	if err != nil {
		return nil, err
	}
	r := &run{plan: p, model: m, dir: filepath.Join(s.Dir, p.folder()), concurrency: s.Concurrency}
	if !s.Batch { // which has lines about its jobs in place of a bar
		r.progress = s.Progress
	}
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
	if r.identity = r.identify(); r.identity.Model == "" {
		r.identity.Model = "readers with no Model.Revision, in the run " + s.name
	}
	return r, cmp.Or(s.checkBatches(m), s.checkBatches(r.judgeModel))
}

// checkBatches refuses a model that would charge its full price in a run of batch jobs.
func (s *session) checkBatches(m *openModel) error {
	if !s.Batch || m == nil || m.Client == nil || m.about.Free {
		return nil
	}
	return m.about.Require(backends.Batches)
}
