package cli

import (
	"cmp"
	"context"
	"errors"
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
	source    datasets.Source
	documents iter.Seq2[example.Example, error] // the source's, with its problems noted
	options   annotate.Options
	end       func() // closes the models, sooner than they would be
}

// teach sets a lesson up and hands it to give. A dry run prints what it would cost instead.
func (f *teachingFlags) teach(ctx context.Context, term *console, docs string, dryRun bool, give func(lesson) error) error {
	source, err := f.source(docs, term)
	if err != nil {
		return err
	}
	l, err := f.openLesson(ctx, term, !dryRun)
	if err != nil {
		return err
	}
	defer l.end()
	source.Kind = cmp.Or(source.Kind, example.KindDocument)
	var read datasets.Report
	l.source, l.documents = source, source.Stream(ctx, &read)
	defer term.noteProblems(&read)
	if dryRun {
		return f.forecast(ctx, l, term)
	}
	return give(l)
}

// openLesson returns a lesson that has no documents yet.
func (f *teachingFlags) openLesson(ctx context.Context, term *console, withReader bool) (l lesson, err error) {
	if f.Model == "" {
		return l, usagef("name the model that is to write the pairs with --model")
	}
	setup := f.paceFlags.options()
	setup.LLM.Style.Lang, setup.Pool.Notify, l.options = f.Lang, term.noteLine, f.options(term)
	if err := f.llmFlags.apply(&setup, f.Model); err != nil {
		return l, err
	}
	if err := f.writingFlags.apply(ctx, &l.options, setup.LLM, term); err != nil {
		return l, err
	}
	if l.teacher, err = models.OpenClient(f.Model, setup); err != nil {
		return l, err
	}
	closeReader := func() error { return nil }
	if withReader {
		if closeReader, err = f.openReader(ctx, &l.options.Filters, l.teacher, term); err != nil {
			return l, errors.Join(err, l.teacher.Close())
		}
	}
	l.end = sync.OnceFunc(func() { _, _ = closeReader(), l.teacher.Close() }) // the results are already on disk
	return l, nil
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
