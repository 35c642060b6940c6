package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa/train"
)

type trainCommand struct {
	Data       []string `arg:"" help:"Labelled examples. Several sets are mixed."`
	Out        string   `required:"" placeholder:"DIR" help:"The job's folder, which becomes the model. The same command goes on in it."`
	Task       string   `enum:",span,choice,instruct,text" default:"" placeholder:"T" help:"span or choice for an encoder, instruct or text for a language model. The default suits the data."`
	Then       []string `sep:"none" placeholder:"DATA" help:"Train on this afterwards, as on human labels after generated ones."`
	Validation string   `placeholder:"DATA" help:"Score the model on this, before training and after each epoch."`
	Limit      uint32   `placeholder:"N" help:"Take only the first N examples of each set."`
	Seed       int64    `placeholder:"N" help:"The same seed gives the same model."`

	trainFlags
	tuneFlags
	sourceFlags
}

func (*trainCommand) Help() string {
	return "Examples:\n\n" +
		"\tspanqa train pairs.json --base hf:FacebookAI/xlm-roberta-base --out reader\n" +
		"\tspanqa train pairs.json --then labelled.json --base hf:FacebookAI/xlm-roberta-base --out reader --processes 4\n" +
		"\tspanqa train alpaca.json --base hf:HuggingFaceTB/SmolLM2-360M-Instruct --preset german-instruct --out tuned"
}

func (c *trainCommand) Run(ctx context.Context, term *console) error {
	options := c.options(term)
	c.apply(&options.Settings)
	options.Task, options.Settings.Seed = train.Task(c.Task), c.Seed
	if c.Task == "" && c.Preset == "" {
		kind, err := c.kind(ctx, term)
		if err != nil {
			return err
		}
		options.Task = train.TaskFor(kind)
	}
	trainer, err := train.New(ctx, options)
	if err != nil {
		return asUsage(err)
	}

	data := train.Data{Train: c.examples(ctx, term, c.Data...), Then: c.examples(ctx, term, c.Then...)}
	if c.Validation != "" {
		data.Validation = c.examples(ctx, term, c.Validation)
	}
	report, err := trainer.Run(ctx, data, c.Out)
	if err != nil {
		return err
	}
	if term.json {
		return term.printJSON(report)
	}
	_, err = fmt.Fprintf(term.out, "%v\nThe model is in %s\n%s", report, c.Out, servingHints(report, c.Out))
	return err
}

// kind returns the kind of the first example.
func (c *trainCommand) kind(ctx context.Context, term *console) (example.Kind, error) {
	if c.Data[0] == "-" {
		return "", usagef("standard input can be read only once: give --task")
	}
	source, err := c.source(c.Data[0], term)
	if err != nil {
		return "", err
	}
	for e, err := range source.Stream(ctx, nil) {
		if err != nil {
			return "", err
		}
		return e.Kind(), nil
	}
	return "", fmt.Errorf("%s holds no examples", c.Data[0])
}

// examples streams some data sets as one, or returns nil for none.
func (c *trainCommand) examples(ctx context.Context, term *console, paths ...string) train.Examples {
	var sets []train.Examples
	for _, path := range paths {
		sets = append(sets, func(yield func(example.Example, error) bool) {
			source, err := c.source(path, term)
			if err != nil {
				yield(nil, err)
				return
			}
			var report datasets.Report
			defer term.noteProblems(&report)
			left := cmp.Or(int(c.Limit), -1)
			for e, err := range source.Stream(ctx, &report) {
				if left--; !yield(e, err) || left == 0 {
					return
				}
			}
		})
	}
	if sets == nil {
		return nil
	}
	return train.Mix(sets...)
}
