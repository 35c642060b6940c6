package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/internal/atomicfile"
	"github.com/spanqa/spanqa/internal/batch"
	"github.com/spanqa/spanqa/internal/progress"
	"github.com/spanqa/spanqa/internal/rounds"
)

// A run is one cell, ready to be asked and scored.
type run struct {
	*plan
	dir         string
	concurrency int
	progress    io.Writer

	model, judgeModel *openModel
	task              *task
	judge             *judge // nil if there is none
	scoring           *scoring
	prompt            string
	identity          identity
	journal           *batch.Journal

	bar         *progress.Bar
	done, fresh atomic.Int64 // the items that have an answer, and the calls that this run has added
}

// An outcome is an item that has been asked, and judged.
type outcome struct {
	*item
	prediction
	verdict verdict
	err     error
}

// finish asks what the journal lacks, and writes the results and the reports.
func (r *run) finish(ctx context.Context) (*Report, error) {
	start := time.Now()
	atomicfile.Sweep(r.dir)
	r.bar = progress.Items(r.progress, cmp.Or(nameOf(r.Place), "evaluating"), int64(r.count()))
	tally := r.newTally()
	err := writeResults(r.dir, r.scoring.Names(), r.columns, func(w *resultWriter) error {
		var shown time.Time
		for o, err := range r.outcomes(ctx) {
			if err != nil {
				return err
			}
			counts := r.score(o)
			if err := cmp.Or(tally.add(o, counts), w.write(r.lines(o, counts))); err != nil {
				return err
			}
			if r.bar != nil && (tally.Count == r.count() || time.Since(shown) > time.Second/4) {
				shown = time.Now()
				r.bar.Note(tally.running())
			}
		}
		return rounds.Flush(ctx)
	})
	r.bar.Close()
	r.fresh.Add(int64(oneIf[int](errors.Is(err, batch.ErrLater)))) // a round that only submits takes time too
	seconds, clockErr := r.clock(time.Since(start))
	if errors.Is(err, batch.ErrNotDone) {
		r.countAnswered(ctx)
	}
	if err = cmp.Or(err, clockErr); err != nil {
		return nil, fmt.Errorf("stopped with %d of %d items answered, and the same run goes on from there: %w", r.done.Load(), r.count(), err)
	}
	report, err := tally.report()
	if err != nil {
		return nil, err
	}
	report.Seconds = seconds
	return report, writeReports(r.dir, report)
}

// clock returns the time of all the runs that have added to the journal.
func (r *run) clock(elapsed time.Duration) (seconds float64, err error) {
	const key = batch.SecondsKey
	if _, err := r.journal.Get(key, &seconds); err != nil || r.fresh.Load() == 0 {
		return cmp.Or(seconds, elapsed.Seconds()), err
	}
	seconds += elapsed.Seconds()
	return seconds, r.journal.Put(key, seconds)
}

// outcomes yields every item in order, from the journal or else from the model. It
// leaves out those that wait for a batch job.
func (r *run) outcomes(ctx context.Context) iter.Seq2[*outcome, error] {
	var health health
	var seen int64
	job := batch.Job[*item, prediction]{
		Do: func(ctx context.Context, it *item) (prediction, error) {
			answer, err := r.ask(ctx, r.task, it)
			answer.Usage = answer.Usage.Add(discarded(ctx))
			return answer, health.watch(ctx, err)
		},
		Fatal:   isFatal,
		Workers: cmp.Or(r.concurrency, r.model.concurrency()),
		Group:   (*item).cluster,
		Ahead:   ahead,
		Journal: r.journal,
		Key:     (*item).key,
		Progress: func(result batch.Result[*item, prediction]) {
			seen++
			r.bar.Set(seen)
			r.done.Add(int64(oneIf[int](result.Err == nil)))
			r.fresh.Add(int64(oneIf[int](result.Err == nil && !result.Replayed)))
		},
	}
	answered := func(yield func(*outcome, error) bool) {
		for result, err := range job.Run(ctx, r.items(ctx)) {
			if errors.Is(result.Err, batch.ErrLater) {
				continue
			}
			o := &outcome{item: result.In, prediction: result.Out, err: result.Err}
			if o.err != nil {
				o.prediction = failure(o.Usage)
			}
			if !yield(o, err) {
				return
			}
		}
	}
	if r.judge == nil {
		return answered
	}
	return r.judged(ctx, answered)
}

// ahead is how far apart two questions on one context may be, to be asked together.
const ahead = 4096

// judged adds verdicts. They have keys of their own, so other criteria repeat no answer.
func (r *run) judged(ctx context.Context, answered iter.Seq2[*outcome, error]) iter.Seq2[*outcome, error] {
	var health health
	job := batch.Job[*outcome, verdict]{
		Do: func(ctx context.Context, o *outcome) (verdict, error) {
			v, err := r.judge.mark(ctx, r.brief(r.task, o.item), r.task.shown(o.prediction))
			v.Usage = v.Usage.Add(discarded(ctx))
			r.fresh.Add(int64(oneIf[int](err == nil)))
			return v, health.watch(ctx, err)
		},
		Fatal:   isFatal,
		Workers: cmp.Or(r.concurrency, r.judgeModel.concurrency()),
		Journal: r.journal,
		Key:     func(o *outcome) string { return r.judge.key(o.key(), r.task.shown(o.prediction)) },
	}
	return func(yield func(*outcome, error) bool) {
		for result, err := range job.Run(ctx, answered) {
			if errors.Is(result.Err, batch.ErrLater) {
				continue
			}
			if o := result.In; err == nil {
				if o.verdict = result.Out; result.Err != nil {
					o.err, o.verdict.Marks = result.Err, r.judge.noMarks()
				}
			}
			if !yield(result.In, err) {
				return
			}
		}
	}
}

// discarded returns what earlier runs paid for replies to the context's item that were of no use.
func discarded(ctx context.Context) backends.Usage {
	var earlier struct{ Usage backends.Usage } // a prediction or a verdict
	batch.Discarded(ctx, &earlier)
	return earlier.Usage
}

// fail turns an answer that cannot be scored into a failure, and keeps its reply.
func (o *outcome) fail(err error) {
	reply := o.Reply
	o.prediction, o.verdict.Marks, o.err = failure(o.Usage), nil, err
	o.Reply = reply
}

var errGaveUp = errors.New("the server keeps failing")

func isFatal(err error) bool { return backends.Fatal(err) || errors.Is(err, errGaveUp) }

// health notices a server that has stopped working, so that a long run does not
// wait out the retries of every item.
type health struct{ failuresInARow atomic.Int64 }

func (h *health) watch(ctx context.Context, err error) error {
	const patience = 50
	waited := errors.Is(err, backends.ErrUnavailable) || errors.Is(err, backends.ErrRateLimit)
	if !waited || rounds.Submitting(ctx) { // the failures of a batch job come all at once
		h.failuresInARow.Store(0)
	} else if h.failuresInARow.Add(1) > patience {
		return fmt.Errorf("%w, %d items in a row: %w", errGaveUp, patience, err)
	}
	return err
}

// notes returns what a user should know of a cell before trusting its scores.
func (p *plan) notes(t *task, m *openModel) []string {
	notes := slices.Concat(p.data.notes, t.notes)
	if t.keyless {
		notes = slices.DeleteFunc(notes, func(note string) bool { return strings.Contains(note, "the questions have no answers") })
	}
	if m.absent != nil {
		notes = append(notes, "the model could not be reached, so these are its earlier replies, scored anew")
	}
	if p.Shots > 0 && p.ShotsFrom == "" {
		notes = append(notes, "the shots come from the data set itself, though none is its own item's; shots_from names another")
	}
	if p.Shots == 0 && p.ShotsFrom != "" && len(p.Place) == 0 {
		notes = append(notes, "shots_from is set and shots is not, so the prompts have none")
	}
	if cold := p.Temperature != nil && *p.Temperature == 0 || p.Temperature == nil && (m.about.Free || m.Client == nil); cold && p.Samples > 1 {
		notes = append(notes, "without a temperature above 0, the samples of an example are all alike")
	}
	return notes
}
