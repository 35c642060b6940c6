package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/calibrate"
	"github.com/spanqa/spanqa/qa/models"
)

type calibrateCommand struct {
	Data   string  `arg:"" help:"Labelled questions like those that will be asked, unanswerable ones included."`
	Model  string  `placeholder:"M" help:"The model, as for ask. The default is an encoder for the data's language."`
	Target float64 `default:"0.9" placeholder:"P" help:"The share of shown answers that must be right, or 0 to show all. The default is 0.9."`
	MinF1  float64 `name:"min-f1" default:"0.8" placeholder:"F1" help:"The F1 against a reference from which an answer is right. The default is 0.8."`
	Limit  uint32  `placeholder:"N" help:"Ask only N questions, drawn at random."`
	Out    string  `placeholder:"F" help:"Where to save it. The default is beside the model, where ask and serve find it."`

	corpusFlags
	sourceFlags
	readerFlags
}

func (*calibrateCommand) Help() string {
	return "Examples:\n\n\tspanqa calibrate labelled.json --target 0.9\n\tspanqa calibrate labelled.json --docs handbook"
}

func (c *calibrateCommand) Run(ctx context.Context, term *console) error {
	switch {
	case !(0 <= c.Target && c.Target < 1):
		return usagef("--target is a share below 1, as 0.9 is, not %v", c.Target)
	case !(0 < c.MinF1 && c.MinF1 <= 1):
		return usagef("--min-f1 is above 0 and at most 1, not %v", c.MinF1)
	}
	examples, err := c.examples(ctx, term)
	if err != nil {
		return err
	}
	sample := qa.About(examples[0].Question, examples[0].Context)
	sample.Lang = c.Lang
	model, err := c.open(ctx, term, cmp.Or(c.Model, models.Default(sample)), nil, qa.EncoderOptions{})
	if err != nil {
		return err
	}
	defer model.Close()
	home, err := model.CalibrationHome(ctx, c.corpus())
	if err != nil {
		return err
	}
	path := cmp.Or(c.Out, home.Path)
	if path == "" {
		return usagef("a model on a server has no folder to save in: give --out")
	} else if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return err
	}

	trials, err := c.try(ctx, term, model, examples)
	if err != nil {
		return err
	}
	result, err := calibrate.Fit(trials, c.Target)
	if err != nil {
		return fmt.Errorf("nothing was saved: %w", err)
	}
	if err := calibrate.Save(path, home.Reader, result); err != nil {
		return err
	}
	if term.json {
		return term.printJSON(struct {
			calibrate.Result
			Path string `json:"path"`
		}{result, path})
	}
	_, err = fmt.Fprintf(term.out, "Answers are shown from a confidence of %.2f.\nThat is for %.1f%% of these %d questions, and %.1f%% of those are right.\nSaved in %s\n",
		result.Threshold, 100*result.Coverage, result.Questions, 100*result.Precision, path)
	return err
}

func (c *calibrateCommand) examples(ctx context.Context, term *console) ([]example.Extractive, error) {
	set, err := c.load(ctx, c.Data, term)
	if err != nil {
		return nil, err
	}
	if n := int(c.Limit); 0 < n && n < len(set.Examples) { // the first few may all be on one article
		if set.Examples, err = datasets.Sample(set.Examples, datasets.SampleOptions{Count: n}); err != nil {
			return nil, err
		}
	}
	var examples []example.Extractive
	for _, e := range set.Examples {
		if plain, ok := e.(example.FreeText); ok && c.hits() > 0 { // an index supplies the context
			e = withoutContext(plain)
		}
		extractive, ok := e.(example.Extractive)
		if !ok {
			return nil, fmt.Errorf("%s holds %s examples: calibration needs questions with answers, and their contexts or --docs", c.Data, set.Kind)
		}
		examples = append(examples, extractive)
	}
	if len(examples) == 0 {
		return nil, fmt.Errorf("%s holds no questions", c.Data)
	}
	return examples, nil
}

func withoutContext(e example.FreeText) example.Extractive {
	extractive := example.Extractive{Info: e.Info, Question: e.Question}
	for _, text := range e.Answers {
		extractive.Answers = append(extractive.Answers, example.Answer{Text: text})
	}
	return extractive
}

func (c *calibrateCommand) try(ctx context.Context, term *console, reader qa.Reader, examples []example.Extractive) ([]calibrate.Trial, error) {
	if c.hits() > 0 {
		index, err := c.openIndex(ctx, term, c.Lang, c.Encoding)
		if err != nil {
			return nil, err
		}
		defer index.Close()
		reader = qa.NewRetrievalReader(index, reader, qa.RetrievalOptions{Hits: c.hits()})
	}
	return calibrate.Try(ctx, reader, examples, calibrate.Options{MinF1: c.MinF1, Lang: c.Lang, NoContext: c.hits() > 0, Progress: term.notes})
}
