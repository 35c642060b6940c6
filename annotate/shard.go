package annotate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/spanqa/spanqa/annotate/passage"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/batch"
	"github.com/spanqa/spanqa/internal/rounds"
)

// A Shard is a part of a run, as plain data that can be sent to another machine. [Annotator.Split]
// cuts it, [Annotator.RunShard] adds its results, and [Annotator.Collect] takes them in.
//
// Send all of it, as JSON or gob. Two fields are for a scheduler to read: Size is
// its number of passages, and Failed how many calls failed on its worker.
type Shard = batch.Shard

// Split asks nothing, and yields in shards the passages for which the folder dir lacks a
// reply or a reading. A shard has size of them: by default, 16 times the concurrency.
// It refuses a folder that still waits for a batch job.
func (a *Annotator) Split(ctx context.Context, size int, documents iter.Seq2[example.Example, error], dir string) iter.Seq2[Shard, error] {
	return func(yield func(Shard, error) bool) {
		r := a.newRun(dir)
		if size <= 0 {
			size = batch.ShardSize(r.Concurrency, defaultConcurrency)
		}
		if err := r.split(ctx, size, documents, func(s Shard) bool { return yield(s, nil) }); err != nil {
			yield(Shard{}, err)
		}
	}
}

// A load is what a shard holds besides its journal.
type load struct {
	Reader   string            `json:"reader"`
	Passages []passage.Passage `json:"passages"`
}

func (r *run) split(ctx context.Context, size int, documents iter.Seq2[example.Example, error], yield func(Shard) bool) (err error) {
	if r.journal, err = batch.Open(r.dir, r.report.Recipe); err != nil {
		return err
	}
	defer r.journal.Close()
	if _, err := r.earlierFiles(); err != nil {
		return err
	}
	if err := rounds.CheckCollected(r.journal); err != nil {
		return err
	}
	r.journal.Freeze()
	var waiting []passage.Passage
	for p, err := range passage.From(documents, r.Passages, nil) {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if len(waiting) == size {
			if shard, err := r.shardOf(waiting); err != nil || !yield(shard) {
				return err
			}
			waiting = nil
		}
		o, err := r.work(ctx, Reply{Passage: p})
		if err != nil || o.Error != "" || slices.ContainsFunc(o.pairs, func(p Pair) bool { return p.Reason == Unread }) {
			waiting = append(waiting, p)
		}
	}
	if len(waiting) == 0 {
		return nil
	}
	shard, err := r.shardOf(waiting)
	if err == nil {
		yield(shard)
	}
	return err
}

func (r *run) shardOf(passages []passage.Passage) (shard Shard, err error) {
	var keys []string
	for _, p := range passages {
		keys = append(keys, replyKey(p), r.readingsKey(p))
	}
	shard.Size = len(passages)
	if shard.Items, err = json.Marshal(load{r.Filters.ReaderName, passages}); err == nil {
		shard.Journal, err = r.journal.Excerpt(keys...)
	}
	return shard, err
}

// RunShard asks what a shard lacks, and returns it with the results, even with an
// error. A passage that fails is recorded in it, and is no error. Every few seconds
// the shard so far goes to checkpoint, if that is not nil. It refuses a shard that
// was cut with another recipe or reader. A reader of your own needs a ReaderName.
func (a *Annotator) RunShard(ctx context.Context, shard Shard, checkpoint func(Shard)) (Shard, error) {
	r := a.newRun("")
	return batch.WorkOn(shard, r.report.Recipe, checkpoint, func(journal *batch.Journal) error {
		var l load
		switch err := json.Unmarshal(shard.Items, &l); {
		case err != nil:
			return fmt.Errorf("the shard's passages: %w", err)
		case r.Filters.ReaderName == "":
			return fmt.Errorf("%w: the readings of a reader without a name are not kept", ErrOptions)
		case l.Reader != r.Filters.ReaderName:
			return fmt.Errorf("%w: the reader was %q and is now %q", ErrChanged, l.Reader, r.Filters.ReaderName)
		}
		replies := make([]Reply, len(l.Passages))
		for i, p := range l.Passages {
			replies[i].Passage = p
		}
		r.journal = journal
		for _, err := range r.outcomes(ctx, batch.Each(replies)) {
			if err != nil {
				return err
			}
		}
		return r.stopped
	})
}

// Collect takes in the results of shards, and is then [Annotator.Run] with no call
// to a model. A passage that failed on a worker has failed here, and one that no
// shard has a result for is left out, with [ErrIncomplete].
func (a *Annotator) Collect(ctx context.Context, shards iter.Seq2[Shard, error], documents iter.Seq2[example.Example, error], dir string) (*Report, error) {
	if err := batch.Merge(dir, shards); err != nil {
		return nil, err
	}
	r := a.newRun(dir)
	r.frozen = true
	return r.do(ctx, r.unasked(documents))
}

// workIfDone has no outcome for a passage that the workers have not done. They take
// shards in any order, so stopping at the first gap would hide much that is paid for.
func (r *run) workIfDone(ctx context.Context, reply Reply) (*outcome, error) {
	o, err := r.work(ctx, reply)
	if errors.Is(err, batch.ErrNotDone) {
		return nil, nil
	}
	return o, err
}
