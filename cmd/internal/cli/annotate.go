package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"

	"github.com/spanqa/spanqa/annotate"
)

type annotateCommand struct {
	Docs string `arg:"" help:"Texts, a folder or table of them, hf:OWNER/NAME/FILE, or - for standard input."`
	Out  string `placeholder:"DIR" help:"The run's folder. The same command goes on in it."`

	DryRun   bool   `xor:"mode" help:"Estimate the tokens and the cost."`
	Refilter bool   `xor:"mode" help:"DOCS is the folder of a run: filter its replies again, without its model."`
	Correct  string `xor:"mode" placeholder:"SHEET" help:"DOCS is the folder of a run: take back this edited table of its pairs, and write them to the file --out (default: DOCS/corrected.json)."`

	teachingFlags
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
	}
	return asUsage(c.annotate(ctx, term))
}

func (c *annotateCommand) annotate(ctx context.Context, term *console) error {
	return c.teach(ctx, term, c.Docs, c.DryRun, func(l lesson) error {
		annotator, err := annotate.New(ctx, l.teacher, l.options)
		if err != nil {
			return err
		}
		if term.cluster != nil {
			return c.submit(ctx, term, annotator, l)
		}
		if err := checkCollected(c.Out); err != nil {
			return err
		}
		report, err := annotator.Run(ctx, l.documents, c.Out)
		return errors.Join(err, c.print(report, term))
	})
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
