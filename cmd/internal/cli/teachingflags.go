package cli

import (
	"cmp"
	"context"
	"iter"
	"sync"

	"github.com/spanqa/spanqa/annotate"
	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa/models"
)

// teachingFlags are all that a command needs to have a teacher annotate documents.
type teachingFlags struct {
	To          []datasets.Format `placeholder:"EXT" help:"Write the pairs as jsonl, parquet, csv, tsv or xlsx too."`
	Batch       bool              `help:"Send the calls as OpenAI's or Anthropic's batch jobs: half the price, and up to a day for each stage."`
	Concurrency uint16            `placeholder:"N" help:"How many passages to work on at once. The default suits the model."`

	writingFlags
	filterFlags
	llmFlags
	paceFlags
	sourceFlags
}

// A lesson is a teacher, and what it is to annotate.
type lesson struct {
	teacher   *backends.Client
	documents iter.Seq2[example.Example, error]
	options   annotate.Options
	end       func() // closes the models, sooner than they would be
}

// teach sets a lesson up and hands it to give. A dry run prints what it would cost instead.
func (f *teachingFlags) teach(ctx context.Context, term *console, docs string, dryRun bool, give func(lesson) error) error {
	if f.Model == "" {
		return usagef("name the model that is to write the pairs with --model")
	}
	setup := f.paceFlags.options()
	setup.LLM.Style.Lang = f.Lang
	if err := f.llmFlags.apply(&setup, f.Model); err != nil {
		return err
	}
	client, err := models.OpenClient(f.Model, setup)
	if err != nil {
		return err
	}
	closeReader := func() error { return nil }
	l := lesson{teacher: client, options: f.options(term)}
	l.end = sync.OnceFunc(func() { _, _ = closeReader(), client.Close() }) // the results are already on disk
	defer l.end()

	source, err := f.source(docs, term)
	if err != nil {
		return err
	}
	source.Kind = cmp.Or(source.Kind, example.KindDocument)
	var read datasets.Report
	l.documents = source.Stream(ctx, &read)
	defer term.noteProblems(&read)
	if err := f.writingFlags.apply(ctx, &l.options, setup.LLM, term); err != nil {
		return err
	}
	if dryRun {
		return f.forecast(ctx, l, term)
	}
	opened, err := f.openReader(ctx, &l.options.Filters, client, term)
	if err != nil {
		return err
	}
	closeReader = opened
	return give(l)
}

func (f *teachingFlags) forecast(ctx context.Context, l lesson, term *console) error {
	if f.hasOwnReader() {
		l.options.Filters.Off = append(l.options.Filters.Off, annotate.RoundTrip)
	}
	forecast, err := annotate.DryRun(ctx, l.teacher, l.documents, l.options)
	if err != nil {
		return err
	}
	return term.printResult(forecast, forecast.String())
}

func (f *teachingFlags) options(term *console) annotate.Options {
	return annotate.Options{
		Filters: annotate.Filters{Off: f.filtersOff(), UALLM: f.UALLM},
		Formats: f.To, Concurrency: int(f.Concurrency), Progress: term.notes, Batch: f.Batch,
	}
}

func (f *teachingFlags) hasOwnReader() bool { return f.Reader != "" && f.Reader != f.Model }

// openReader gives the filters the reader that --reader names. It shares the
// teacher's budget or, if there is no teacher, takes the flags for language models.
func (f *teachingFlags) openReader(ctx context.Context, filters *annotate.Filters, teacher *backends.Client, term *console) (func() error, error) {
	if !f.hasOwnReader() {
		return func() error { return nil }, nil
	}
	setup := f.paceFlags.options()
	setup.Encoder.Progress = term.notes
	if setup.Client.BudgetOf = teacher; teacher == nil {
		if err := f.llmFlags.apply(&setup, f.Reader); err != nil {
			return nil, err
		}
	}
	reader, err := models.OpenReader(ctx, f.Reader, setup)
	if err != nil {
		return nil, err
	}
	filters.Reader, filters.ReaderName = reader, reader.Name
	return reader.Close, nil
}
