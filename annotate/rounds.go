package annotate

import (
	"context"
	"iter"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/rounds"
)

// runInBatches keeps the passages in a file, since the documents can be read only once.
func (a *Annotator) runInBatches(ctx context.Context, documents iter.Seq2[example.Example, error], dir string) (*Report, error) {
	reading := a.newRun(dir)
	replies, remove, err := rounds.Spool(dir, reading.unasked(documents))
	if err != nil {
		return nil, err
	}
	defer remove()
	return a.options.inRounds(ctx, func(ctx context.Context) (*Report, error) {
		r := a.newRun(dir)
		r.counts = reading.counts
		return r.do(ctx, replies)
	})
}

// inRounds calls round until no call is missing. Without Batch that is once, and
// it still collects the jobs that an earlier run has left.
func (o Options) inRounds(ctx context.Context, round func(context.Context) (*Report, error)) (report *Report, err error) {
	err = rounds.Run(ctx, rounds.Options{Submit: o.Batch, Notes: o.Progress}, func(ctx context.Context) (err error) {
		report, err = round(ctx)
		return err
	})
	return report, err
}
