package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/spanqa/spanqa/annotate"
	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/batch"
	"github.com/spanqa/spanqa/qa/eval"
)

// A Worker has the models open for the shards of one cell of a [Job]. It is not safe for concurrent use.
type Worker struct {
	// Run is [eval.Worker.RunShard] or [annotate.Annotator.RunShard].
	Run func(ctx context.Context, shard batch.Shard, checkpoint func(batch.Shard)) (batch.Shard, error)
	// Payer has the budget of all the models.
	Payer *backends.Client
	Close func()
}

// A Fetcher hands one of a [Job]'s Files to read.
type Fetcher func(name string, read func(io.Reader) error) error

// OpenWorker opens the models of a job as the command that submitted it would, but with this machine's keys.
func OpenWorker(ctx context.Context, term Console, fetch Fetcher, cell int) (*Worker, error) {
	var b brief
	if err := fetch(briefFile, func(r io.Reader) error { return json.NewDecoder(r).Decode(&b) }); err != nil {
		return nil, err
	}
	languages, err := digestsOf(term.langFiles)
	switch {
	case err != nil:
		return nil, err
	case b.Format != briefFormat:
		return nil, fmt.Errorf("%w: the job has format %d, and this version reads only %d", eval.ErrOptions, b.Format, briefFormat)
	case !slices.Equal(languages, b.Languages):
		return nil, fmt.Errorf("%w: the worker needs the same --lang-file as the job", eval.ErrOptions)
	case b.Annotation != nil:
		return b.openAnnotator(ctx, term, fetch)
	case cell < 0 || cell >= len(b.Cells):
		return nil, fmt.Errorf("%w: the job has no cell %d", eval.ErrOptions, cell)
	}
	return b.openCell(ctx, term, fetch, b.Cells[cell])
}

func (f Fetcher) examples(name string) (examples []example.Example, err error) {
	if name != "" {
		err = f(name, func(r io.Reader) error {
			examples, err = receiveExamples(r)
			return err
		})
	}
	return examples, err
}

func (b brief) openCell(ctx context.Context, term *console, fetch Fetcher, sent briefCell) (_ *Worker, err error) {
	cell := sent.Cell
	if cell.Examples, err = fetch.examples(sent.Examples); err != nil {
		return nil, err
	}
	if cell.ShotExamples, err = fetch.examples(sent.Shots); err != nil {
		return nil, err
	}
	payer := backends.New(nil, backends.Options{Budget: b.Calls.Budget}) // it makes no call of its own
	worker, err := eval.Runner{Open: b.Calls.opener(term, payer), Concurrency: b.Concurrency}.NewWorker(ctx, cell)
	if err != nil {
		return nil, err
	}
	return &Worker{worker.RunShard, payer, func() { worker.Close() }}, nil
}

func (b brief) openAnnotator(ctx context.Context, term *console, fetch Fetcher) (*Worker, error) {
	shots, err := fetch.examples(b.Shots)
	if err != nil {
		return nil, err
	}
	l, err := b.Annotation.openLesson(ctx, term, true)
	if err != nil {
		return nil, err
	}
	var annotator *annotate.Annotator
	l.options.Progress = nil
	if l.options.Shots, err = example.As[example.Extractive](shots); err == nil {
		annotator, err = annotate.New(ctx, l.teacher, l.options)
	}
	if err != nil {
		l.end()
		return nil, err
	}
	return &Worker{annotator.RunShard, l.teacher, l.end}, nil
}
