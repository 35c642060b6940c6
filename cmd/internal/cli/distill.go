package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spanqa/spanqa/annotate/distill"
	"github.com/spanqa/spanqa/datasets/example"
)

type distillCommand struct {
	Docs   string `arg:"" help:"Texts, a folder or table of them, hf:OWNER/NAME/FILE, or - for standard input."`
	Out    string `placeholder:"DIR" help:"The folder that becomes the reader. The same command goes on in it."`
	DryRun bool   `help:"Estimate the teacher's tokens and cost."`

	Mix        []string `group:"Labelled data" xor:"labelled" sep:"none" placeholder:"DATA" help:"Train on this too, mixed with the generated pairs."`
	Then       []string `group:"Labelled data" xor:"labelled" sep:"none" placeholder:"DATA" help:"Train on this after the generated pairs."`
	Validation []string `group:"Labelled data" sep:"none" placeholder:"DATA" help:"Set the threshold on this. The default is a tenth of the pairs."`
	Test       []string `group:"Labelled data" sep:"none" placeholder:"DATA" help:"Score the reader on this. The default is another tenth."`
	Target     float64  `placeholder:"P" help:"The share of shown answers that must be right, such as 0.9. The default threshold is that of the best F1."`

	teachingFlags
	trainFlags
}

func (*distillCommand) Help() string {
	return "Examples:\n\n" +
		"\tspanqa distill news/ --model gguf:teacher.gguf --base hf:FacebookAI/xlm-roberta-base --lang uk --out reader\n" +
		"\tspanqa ask \"Хто переміг?\" --file match.txt --model reader"
}

func (c *distillCommand) Run(ctx context.Context, term *console) error {
	if c.Out == "" && !c.DryRun {
		return usagef("name the reader's folder with --out")
	}
	return asUsage(c.teach(ctx, term, c.Docs, c.DryRun, func(l lesson) error { return c.distill(ctx, l, term) }))
}

func (c *distillCommand) distill(ctx context.Context, l lesson, term *console) error {
	o := distill.Options{
		Annotate: l.options, Train: c.trainFlags.options(term), Staged: len(c.Then) > 0, Target: c.Target,
		Progress: term.notes, OnAnnotated: l.end,
	}
	o.Train.Settings.Seed = c.Seed
	if err := errors.Join(
		loadQuestions(ctx, term, &o.Labelled, slices.Concat(c.Mix, c.Then)),
		loadQuestions(ctx, term, &o.Validation, c.Validation),
		loadQuestions(ctx, term, &o.Test, c.Test),
	); err != nil {
		return err
	}
	report, err := distill.Run(ctx, l.teacher, l.documents, c.Out, o)
	if err != nil {
		return err
	}
	return term.printResult(report, fmt.Sprintf("%v\n\nThe reader is in %s: spanqa ask QUESTION --file F --model %[2]s", report, c.Out))
}

func loadQuestions(ctx context.Context, term *console, into *[]example.Extractive, paths []string) error {
	for _, path := range paths {
		set, err := sourceFlags{}.load(ctx, path, term)
		if err != nil {
			return err
		}
		questions, err := example.As[example.Extractive](set.Examples)
		if err != nil || len(questions) == 0 {
			return fmt.Errorf("%s holds no questions with their contexts and answers", path)
		}
		*into = append(*into, questions...)
	}
	return nil
}
