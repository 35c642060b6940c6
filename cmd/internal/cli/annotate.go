package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"

	"github.com/spanqa/spanqa/annotate"
	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa/models"
)

type annotateCommand struct {
	Docs string `arg:"" help:"Texts, a folder or table of them, hf:OWNER/NAME/FILE, or - for standard input."`
	Out  string `placeholder:"DIR" help:"The run's folder. The same command goes on in it."`

	DryRun   bool   `xor:"mode" help:"Estimate the tokens and the cost."`
	Refilter bool   `xor:"mode" help:"DOCS is the folder of a run: filter its replies again, without its model."`
	Correct  string `xor:"mode" placeholder:"SHEET" help:"DOCS is the folder of a run: take back this edited table of its pairs, and write them to the file --out (default: DOCS/corrected.json)."`

	To          []datasets.Format `placeholder:"EXT" help:"Write the pairs as jsonl, parquet, csv, tsv or xlsx too."`
	Concurrency uint16            `placeholder:"N" help:"How many passages to work on at once. The default suits the model."`

	writingFlags
	filterFlags
	llmFlags
	paceFlags
	sourceFlags
}

func (*annotateCommand) Help() string {
	return "Examples:\n\n" +
		"\tspanqa annotate news/ --model gguf:teacher.gguf --lang uk --sample 2000 --out runs/news --to xlsx\n" +
		"\tspanqa annotate runs/news --refilter --uallm --out runs/baseline\n" +
		"\tspanqa annotate runs/news --correct runs/news/pairs.xlsx"
}

func (c *annotateCommand) Run(ctx context.Context, term *console) error {
	switch fromRun := c.Refilter || c.Correct != ""; {
	case fromRun && !reflect.ValueOf(c.writingFlags).IsZero():
		return usagef("the run has chosen its model, task, language and passages: leave those flags out")
	case c.Correct != "":
		return c.correct(ctx, term)
	case c.Out == "" && !c.DryRun:
		return usagef("name the run's folder with --out")
	case c.Refilter:
		return asUsage(c.refilter(ctx, term))
	case c.Model == "":
		return usagef("name the model that is to write the pairs with --model")
	}
	return asUsage(c.annotate(ctx, term))
}

func (c *annotateCommand) annotate(ctx context.Context, term *console) error {
	setup := c.paceFlags.options()
	setup.LLM.Style.Lang = c.Lang
	if err := c.llmFlags.apply(&setup, c.Model); err != nil {
		return err
	}
	client, err := models.OpenClient(c.Model, setup)
	if err != nil {
		return err
	}
	defer client.Close()
	source, err := c.source(c.Docs, term)
	if err != nil {
		return err
	}
	source.Kind = cmp.Or(source.Kind, example.KindDocument)
	var read datasets.Report
	documents := source.Stream(ctx, &read)
	defer term.noteProblems(&read)

	options := c.options(term)
	if err := c.writingFlags.apply(ctx, &options, setup.LLM, term); err != nil {
		return err
	}
	if c.DryRun {
		if c.hasOwnReader() {
			options.Filters.Off = append(options.Filters.Off, annotate.RoundTrip)
		}
		forecast, err := annotate.DryRun(ctx, client, documents, options)
		if err != nil {
			return err
		}
		return term.printResult(forecast, forecast.String())
	}
	closeReader, err := c.openReader(ctx, &options.Filters, client, term)
	if err != nil {
		return err
	}
	defer closeReader() //nolint:errcheck // the results are already on disk
	annotator, err := annotate.New(ctx, client, options)
	if err != nil {
		return err
	}
	report, err := annotator.Run(ctx, documents, c.Out)
	return errors.Join(err, c.print(report, term))
}

func (c *annotateCommand) refilter(ctx context.Context, term *console) error {
	options := c.options(term)
	closeReader, err := c.openReader(ctx, &options.Filters, nil, term)
	if err != nil {
		return err
	}
	defer closeReader() //nolint:errcheck // the results are already on disk
	report, err := annotate.Refilter(ctx, c.Docs, c.Out, options)
	return errors.Join(err, c.print(report, term))
}

func (c *annotateCommand) options(term *console) annotate.Options {
	return annotate.Options{
		Filters: annotate.Filters{Off: c.filtersOff(), UALLM: c.UALLM},
		Formats: c.To, Concurrency: int(c.Concurrency), Progress: term.notes,
	}
}

func (c *annotateCommand) hasOwnReader() bool { return c.Reader != "" && c.Reader != c.Model }

// openReader gives the filters the reader that --reader names. It shares the
// teacher's budget or, if there is no teacher, takes the flags for language models.
func (c *annotateCommand) openReader(ctx context.Context, filters *annotate.Filters, teacher *backends.Client, term *console) (func() error, error) {
	if !c.hasOwnReader() {
		return func() error { return nil }, nil
	}
	setup := c.paceFlags.options()
	setup.Encoder.Progress = term.notes
	if setup.Client.BudgetOf = teacher; teacher == nil {
		if err := c.llmFlags.apply(&setup, c.Reader); err != nil {
			return nil, err
		}
	}
	reader, err := models.OpenReader(ctx, c.Reader, setup)
	if err != nil {
		return nil, err
	}
	filters.Reader, filters.ReaderName = reader, reader.Name
	return reader.Close, nil
}

func (c *annotateCommand) print(report *annotate.Report, term *console) error {
	if report == nil {
		return nil
	}
	const mostShown = 5
	for _, f := range report.Failures[:min(len(report.Failures), mostShown)] {
		term.note("no pairs from %q (passage %s): %s", f.Source, f.Passage, f.Detail)
	}
	text := fmt.Sprintf("%v\nreview: %s", report, filepath.Join(c.Out, annotate.ReviewFile))
	if report.Kept > 0 {
		text += "\npairs:  " + filepath.Join(c.Out, annotate.PairsFile)
	}
	return term.printResult(report, text)
}

func (c *annotateCommand) correct(ctx context.Context, term *console) error {
	sheet, err := c.source(c.Correct, term)
	if err != nil {
		return err
	}
	done, err := annotate.Correct(ctx, c.Docs, sheet)
	if err != nil {
		return err
	}
	term.noteOnce(done.Notes)
	file, err := writeExamples(ctx, cmp.Or(c.Out, filepath.Join(c.Docs, "corrected.json")), done.Pairs)
	if err != nil {
		return err
	}
	return term.printResult(struct {
		written
		*annotate.Corrections
	}{file, done}, fmt.Sprintf("%v: %d unchanged, %d edited, %d added; %d removed", file, done.Unchanged, done.Edited, done.Added, done.Removed))
}
