package eval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/batch"
	"github.com/spanqa/spanqa/internal/rounds"
)

// A Shard is a part of a run, as plain data that can be sent to another machine.
// [Runner.Split] cuts it, a [Worker] adds its results, and [Runner.Collect] takes them in.
//
// Send all of it, as JSON or gob. Three fields are for a scheduler to read: Cell is the
// index of its cell, Size its number of items, and Failed how many calls failed on its worker.
type Shard = batch.Shard

// Split makes the checks of [Runner.Run], asks nothing, and yields in shards the
// examples that still lack an answer or a verdict. Those on one context stay together
// if they fit. A shard has at most size of them: by default, 16 times the concurrency.
// It refuses a folder that still waits for a batch job.
func (r Runner) Split(ctx context.Context, size int, cells ...Cell) iter.Seq2[Shard, error] {
	return func(yield func(Shard, error) bool) {
		s := r.newSession()
		defer s.close()
		plans, err := newPlans(ctx, cells)
		if err == nil {
			err = s.enter(ctx, plans)
		}
		if err != nil {
			yield(Shard{}, err)
			return
		}
		for _, i := range byModel(plans) {
			var shards []Shard
			run, err := s.prepare(ctx, plans[i])
			if err == nil {
				shards, err = run.split(ctx, size)
				err = errors.Join(err, run.journal.Close())
			}
			if err != nil {
				yield(Shard{}, plans[i].named(err))
				return
			}
			for _, shard := range shards {
				if shard.Cell = i; !yield(shard, nil) {
					return
				}
			}
		}
	}
}

// A pending example has something left to ask.
type pending struct {
	index int
	known []string // the keys under which the journal may have some of it
}

func (r *run) split(ctx context.Context, size int) (shards []Shard, err error) {
	if err := rounds.CheckCollected(r.journal); err != nil {
		return nil, err
	}
	groups, err := r.pendingByContext(ctx)
	if err != nil {
		return nil, err
	}
	if size <= 0 {
		size = batch.ShardSize(r.concurrency, r.model.concurrency())
	}
	var packs [][]pending
	for _, group := range groups {
		for part := range slices.Chunk(group, size) {
			if last := len(packs) - 1; last >= 0 && len(packs[last])+len(part) <= size {
				packs[last] = append(packs[last], part...)
			} else {
				packs = append(packs, part)
			}
		}
	}
	for _, pack := range packs {
		var indexes []int
		var known []string
		for _, p := range pack {
			indexes, known = append(indexes, p.index), append(known, p.known...)
		}
		shard := Shard{Folder: r.folder(), Size: len(pack) * max(r.Samples, 1)}
		if shard.Items, err = json.Marshal(indexes); err == nil {
			shard.Journal, err = r.journal.Excerpt(known...)
		}
		if err != nil {
			return nil, err
		}
		shards = append(shards, shard)
	}
	return shards, nil
}

func (r *run) pendingByContext(ctx context.Context) (groups [][]pending, err error) {
	places := map[string]int{}
	current, complete := pending{}, true
	for it, err := range r.items(ctx) {
		if err != nil {
			return nil, err
		}
		known, done, err := r.journalled(it)
		if err != nil {
			return nil, err
		}
		current.known, complete = append(current.known, known...), complete && done
		if it.sample+1 < r.Samples {
			continue
		}
		if !complete {
			name := digest(it.cluster())
			if _, seen := places[name]; !seen {
				places[name], groups = len(groups), append(groups, nil)
			}
			groups[places[name]] = append(groups[places[name]], current)
		}
		current, complete = pending{index: current.index + 1}, true
	}
	return groups, nil
}

// countAnswered sets done from the journal, which workers fill in any order.
func (r *run) countAnswered(ctx context.Context) {
	r.done.Store(0)
	for it, err := range r.items(ctx) {
		if err == nil {
			_, done, _ := r.journalled(it)
			r.done.Add(int64(oneIf[int](done)))
		}
	}
}

// journalled returns the keys of what the journal may have of an item, and whether that is all.
func (r *run) journalled(it *item) (keys []string, done bool, err error) {
	var answer prediction
	if done, err = r.journal.Get(it.key(), &answer); !done || r.judge == nil {
		return []string{it.key()}, done, err
	}
	verdictKey := r.judge.key(it.key(), r.task.shown(answer))
	done, err = r.journal.Get(verdictKey, new(verdict))
	return []string{it.key(), verdictKey}, done, err
}

// A Worker asks the shards of one cell, and holds its models until it is closed.
// It is not safe for concurrent use.
type Worker struct {
	session  *session
	run      *run
	examples []example.Example
}

// NewWorker gets ready for the shards of a cell, which must have its Examples. It uses no folder.
func (r Runner) NewWorker(ctx context.Context, cell Cell) (*Worker, error) {
	if len(cell.Examples) == 0 {
		return nil, badOptions("a worker needs the cell's examples")
	}
	plans, err := newPlans(ctx, []Cell{cell})
	if err != nil {
		return nil, err
	}
	w := &Worker{session: r.newSession(), examples: cell.Examples}
	if w.run, err = w.session.ready(ctx, plans[0]); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// RunShard asks what a shard lacks, and returns it with the results, even with an error.
// An item that fails is recorded in it, and is no error. Every few seconds the shard
// so far goes to checkpoint, if that is not nil. A worker with another model, other
// settings or other data than the shard was cut with returns an [ErrChanged].
func (w *Worker) RunShard(ctx context.Context, shard Shard, checkpoint func(Shard)) (Shard, error) {
	return batch.WorkOn(shard, w.run.identity, checkpoint, func(journal *batch.Journal) error {
		var indexes []int
		if err := json.Unmarshal(shard.Items, &indexes); err != nil || len(indexes) == 0 || slices.Min(indexes) < 0 || slices.Max(indexes) >= len(w.examples) {
			return fmt.Errorf("%w: the shard's items are not the cell's", ErrChanged)
		}
		w.run.journal, w.run.Examples = journal, nil
		for _, i := range indexes {
			w.run.Examples = append(w.run.Examples, w.examples[i])
		}
		for _, err := range w.run.outcomes(ctx) {
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Close closes the models.
func (w *Worker) Close() error { return w.session.close() }

// Collect takes in the results of shards, and is then [Runner.Run] with no call to
// a model. An item that failed on a worker has failed here, and one that no shard
// has a result for stops the run.
func (r Runner) Collect(ctx context.Context, shards iter.Seq2[Shard, error], cells ...Cell) (*Report, error) {
	if err := batch.Merge(r.Dir, shards); err != nil {
		return nil, err
	}
	r.frozen = true
	return r.Run(ctx, cells...)
}
