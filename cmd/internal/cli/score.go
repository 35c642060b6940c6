package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/datasets/predictions"
	"github.com/spanqa/spanqa/internal/charset"
	"github.com/spanqa/spanqa/metrics"
	"github.com/spanqa/spanqa/metrics/langid"
)

type scoreCommand struct {
	Gold        string   `group:"Input" placeholder:"DATA" help:"A data set with the right answers."`
	References  []string `group:"Input" placeholder:"FILE" sep:"none" help:"One or more files of references, a line an item."`
	Further     []string `arg:"" optional:"" name:"file" help:"Further files of references, after --references."`
	Predictions string   `group:"Input" placeholder:"FILE" help:"The predictions for --gold or --references; - is standard input."`
	Pairs       string   `group:"Input" placeholder:"FILE" help:"Rows with a prediction and its references; - is standard input."`
	sourceFlags
	PredictionsEncoding string `group:"Reading" placeholder:"NAME" help:"The encoding of --predictions, if it is not UTF-8. --encoding is that of the other files."`

	Metrics        []string `group:"Scoring" placeholder:"NAME" help:"Such as em, f1, rouge1, rouge2, rougeL, rougeLsum, bleu, chrf, chrf++."`
	Lang           string   `group:"Scoring" placeholder:"TAG" help:"The language of the texts, such as uk."`
	Rules          string   `group:"Scoring" enum:"language,reference" default:"language" help:"language: right in every script. reference: as the Python tools, faults included."`
	Benchmark      string   `group:"Scoring" placeholder:"NAME" help:"The variant of em and f1: squad2, squad1, mlqa or hotpotqa."`
	Stem           bool     `group:"Scoring" help:"Stem English words for ROUGE."`
	Lowercase      bool     `group:"Scoring" help:"Ignore case in BLEU and chrF."`
	Tokenizer      string   `group:"Scoring" placeholder:"NAME" aliases:"tokenize" help:"For BLEU: 13a, intl, char, zh or none. The default follows --lang."`
	Smoothing      string   `group:"Scoring" placeholder:"NAME" help:"For BLEU: exp, floor, add-k or none."`
	MinK           float64  `group:"Scoring" placeholder:"SHARE" help:"The share of tokens that min_k averages; the default is 0.2."`
	NoAnswerScores string   `group:"Scoring" placeholder:"FILE" help:"Null odds by id: find the best threshold for abstaining."`

	PerItem   bool               `group:"Output" help:"Print each item's values, as JSON Lines."`
	Intervals bool               `group:"Output" help:"Add 95% intervals."`
	By        string             `group:"Output" placeholder:"COLUMN" help:"Add scores for each value of a column of --gold."`
	FailUnder map[string]float64 `group:"Output" placeholder:"NAME=VALUE" mapsep:"," help:"Exit 1 if a score is lower, as in f1=0.8."`
}

// Validate checks that the flags make one of the three forms.
func (c *scoreCommand) Validate() error {
	forms := slices.DeleteFunc([]bool{c.Gold != "", len(c.References) > 0, c.Pairs != ""}, func(given bool) bool { return !given })
	switch {
	case len(forms) != 1:
		return errors.New("give one of --gold, --references and --pairs")
	case (c.Pairs == "") == (c.Predictions == ""):
		return errors.New("--predictions goes with --gold or --references, and not with --pairs")
	case len(c.Further) > 0 && len(c.References) == 0:
		return fmt.Errorf("unexpected argument %s", c.Further[0])
	case c.Gold == "" && (c.By+c.NoAnswerScores+c.Labels+c.Kind != "" || len(c.Field) > 0 || c.SkipBad):
		return errors.New("--by, --no-answer-scores, --field, --labels, --kind and --skip-bad need --gold")
	case c.PerItem && (c.Intervals || c.By+c.NoAnswerScores != ""):
		return errors.New("--per-item does not go with --intervals, --by or --no-answer-scores")
	}
	for name, least := range c.FailUnder {
		if metrics.ScaleOf(name) == metrics.Share && !(least >= 0 && least <= 1) {
			return fmt.Errorf("--fail-under: %s runs from 0 to 1, so %v is out of range", name, least)
		}
	}
	_, err := metrics.New(c.options(nil))
	return err
}

func (*scoreCommand) Help() string {
	return "Examples:\n\n" +
		"\tspanqa score --gold dev.json --predictions answers.json\n" +
		"\tspanqa score --references a.txt b.txt --predictions out.txt --lang zh\n" +
		"\tspanqa score --pairs pairs.jsonl --metrics f1,rougeL --fail-under f1=0.8"
}

func (c *scoreCommand) Run(ctx context.Context, term *console) error {
	err := c.run(ctx, term)
	if errors.Is(err, charset.ErrUndecodable) && c.Predictions != "" {
		return fmt.Errorf("%w (--predictions-encoding is for the predictions, and --encoding for the other files)", err)
	}
	return err
}

func (c *scoreCommand) run(ctx context.Context, term *console) error {
	set, gold, err := c.open(ctx, term)
	if err != nil {
		return err
	}
	noteIDs(term, set.Missing, "without a prediction, scored 0")
	noteIDs(term, set.Unknown, "in "+c.Predictions+" that no item has")
	options := c.options(gold)
	scorer, err := metrics.New(options)
	if err != nil {
		return err
	}
	if slices.Contains(scorer.Names(), "accuracy") && (len(gold) == 0 || gold[0].Kind() != example.KindChoice) {
		return usagef("accuracy is for multiple-choice questions in --gold; for texts, use em")
	}
	pass := scoreRun{command: c, term: term, options: options, scorer: scorer, set: set, gold: gold}
	report, err := pass.score(ctx)
	if err != nil {
		return err
	}
	return c.gate(report)
}

// open returns the items to score, and the examples that they are from, if any.
func (c *scoreCommand) open(ctx context.Context, term *console) (*predictions.Set, []example.Example, error) {
	switch {
	case c.Pairs != "":
		return predictions.Pairs(c.file(term, c.Pairs)), nil, nil
	case c.Gold == "":
		var references []predictions.File
		for _, path := range slices.Concat(c.References, c.Further) {
			references = append(references, c.file(term, path))
		}
		set, err := predictions.WithReferences(c.file(term, c.Predictions), references...)
		return set, nil, err
	}
	gold, err := c.load(ctx, c.Gold, term)
	if err != nil {
		return nil, nil, err
	}
	set, err := predictions.WithGold(c.file(term, c.Predictions), gold.Examples)
	if err == nil && c.Lang != "" { // the flag overrules the data set's column, as in an evaluation
		for i := range set.Items {
			set.Items[i].Lang = ""
		}
	}
	return set, gold.Examples, err
}

func (c *scoreCommand) file(term *console, path string) predictions.File {
	file := predictions.File{Path: path, Encoding: c.Encoding}
	if path == c.Predictions { // a model's output is UTF-8, even where a spreadsheet of answers is not
		file.Encoding = c.PredictionsEncoding
	}
	if c.Gold == "" { // or else these describe the data set
		file.Format, file.Sheet = c.Format, c.Sheet
	}
	if path == "-" {
		file.Path, file.Reader = "standard input", term.in
	}
	return file
}

// options returns what the flags ask for, with defaults that suit the data set.
func (c *scoreCommand) options(gold []example.Example) metrics.Options {
	o := metrics.Options{
		Metrics: []string{"em", "f1", "rouge1", "rouge2", "rougeL", "bleu", "chrf"},
		Lang:    c.Lang, Rules: metrics.Rules(c.Rules), Benchmark: metrics.Benchmark(c.Benchmark),
		Stem: c.Stem, Lowercase: c.Lowercase, Tokenizer: metrics.Tokenizer(c.Tokenizer), Smoothing: metrics.Smoothing(c.Smoothing),
		MinK: c.MinK, Detector: langid.Detector{},
	}
	if len(gold) > 0 {
		o.Metrics = []string{"em", "f1"}
		switch first := gold[0].(type) {
		case example.Choice:
			o.Metrics = []string{"accuracy"}
		case example.FreeText:
			if len(first.Paragraphs) > 0 && o.Benchmark == "" {
				o.Benchmark = metrics.HotpotQA
			}
		case example.Extractive:
			if slices.ContainsFunc(gold, func(e example.Example) bool { return !e.(example.Extractive).Answerable() }) {
				o.Metrics = append(o.Metrics, "answerable_em", "answerable_f1", "unanswerable_em", "unanswerable_f1")
			}
		}
	}
	if len(c.Metrics) > 0 {
		o.Metrics = c.Metrics
	}
	o.Metrics = slices.Concat(o.Metrics, slices.Sorted(maps.Keys(c.FailUnder)))
	return o
}

// gate fails if a score is under its --fail-under.
func (c *scoreCommand) gate(report metrics.Report) error {
	const rounding = 1e-12
	byName := map[string]metrics.Score{}
	for name, score := range report.Metrics {
		byName[strings.ToLower(name)] = score
	}
	var failures []string
	for _, name := range slices.Sorted(maps.Keys(c.FailUnder)) {
		if score, ok := byName[strings.ToLower(strings.TrimSpace(name))]; !ok {
			failures = append(failures, name+" applies to no item")
		} else if score.Value < c.FailUnder[name]-rounding {
			failures = append(failures, fmt.Sprintf("%s is %.6g, under %v", name, score.Value, c.FailUnder[name]))
		}
	}
	if len(failures) > 0 {
		return errors.New(strings.Join(failures, "; "))
	}
	return nil
}

func noteIDs(term *console, ids []string, what string) {
	const shown = 3
	switch {
	case len(ids) == 1:
		term.note("1 id %s: %q", what, ids[0])
	case len(ids) > 1:
		term.note("%d ids %s, such as %q", len(ids), what, ids[:min(len(ids), shown)])
	}
}
