// Package calibrate makes a reader's confidence mean something. From a few hundred
// labelled questions it learns the chance that an answer is right, and finds the
// threshold for a target such as "90% right when shown".
//
// The result holds for questions like the labelled ones, asked in the same way.
// [qa.NewCalibratedReader] applies it.
package calibrate

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/progress"
	"github.com/spanqa/spanqa/metrics"
	"github.com/spanqa/spanqa/qa"
)

// A Trial is what a reader made of one labelled question.
type Trial struct {
	Answered   bool    // it gave a span
	Confidence float64 // raw
	Margin     float64 // as in [qa.Answer]
	Right      bool
	// Gain is what showing the answer adds to the question's F1. It is -1 if there was none to find.
	Gain float64
	// Group is the same for questions that tend to go right or wrong together, such
	// as those on one article. They count for less than independent ones. It may be empty.
	Group string
}

// Options are for [Try]. The zero value works.
type Options struct {
	// MinF1 is the least F1 against a reference at which an answer is right. Zero
	// means 0.8, and 1 asks for the very words.
	MinF1 float64
	// Lang is the questions' language, such as "uk". It may be empty.
	Lang string
	// NoContext asks each question without its context, as a [qa.RetrievalReader] is asked.
	NoContext bool

	Concurrency int       // as in [qa.AnswerAll]
	Progress    io.Writer // where to show it; nil for nowhere
}

// Try asks a reader labelled questions, and marks its answers. It fails if any
// question does, since leaving out the hard ones would flatter the reader.
func Try(ctx context.Context, reader qa.Reader, examples []example.Extractive, options Options) ([]Trial, error) {
	minF1 := cmp.Or(options.MinF1, 0.8)
	if !(0 < minF1 && minF1 <= 1) {
		return nil, fmt.Errorf("the least F1 is from 0 to 1, not %v", minF1)
	}
	scorer, err := metrics.New(metrics.Options{Metrics: []string{"f1"}, Lang: options.Lang})
	if err != nil {
		return nil, err
	}
	questions := func(yield func(qa.Question) bool) {
		for _, e := range examples {
			q := qa.Question{Text: e.Question, Lang: options.Lang}
			if !options.NoContext {
				q.Passages = []qa.Passage{{Text: e.Context, Meta: e.Meta}}
			}
			if !yield(q) {
				return
			}
		}
	}
	bar := progress.Items(options.Progress, "Asking", int64(len(examples)))
	defer bar.Close()

	var trials []Trial
	groupOf := grouping(examples)
	for outcome, err := range qa.AnswerAll(ctx, reader, questions, options.Concurrency) {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		e := examples[min(len(trials), len(examples)-1)]
		trial := Trial{Answered: outcome.Status == qa.Answered, Confidence: outcome.Confidence.Value, Margin: outcome.Margin, Group: groupOf(e)}
		if err == nil && trial.Answered {
			const rounding = 1e-9
			trial.Gain, err = gain(scorer, outcome.Answer, e)
			trial.Right = trial.Gain >= max(minF1-rounding, rounding)
		}
		if err != nil {
			return nil, fmt.Errorf("question %q: %w", cmp.Or(e.ID, e.Question), err)
		}
		trials = append(trials, trial)
		bar.Set(int64(len(trials)))
	}
	return trials, nil
}

func gain(scorer *metrics.Scorer, a qa.Answer, e example.Extractive) (float64, error) {
	if a.Confidence.Kind != qa.RawConfidence {
		return 0, fmt.Errorf("calibration needs a raw confidence, which encoders and models with log-probabilities give, and this one is %q", cmp.Or(a.Confidence.Kind, "missing"))
	}
	counts, err := scorer.Count(metrics.Item{Prediction: a.Text, References: e.References()})
	if err != nil || !e.Answerable() {
		return -1, err
	}
	return scorer.Values(counts)["f1"], nil
}

// grouping goes by title if there are enough titles to see how they differ, and otherwise by context.
func grouping(examples []example.Extractive) func(example.Extractive) string {
	const enough = 10
	titles := map[string]bool{}
	for _, e := range examples {
		titles[e.Column("title")] = true
	}
	if len(titles) < enough {
		return func(e example.Extractive) string { return e.Context }
	}
	return func(e example.Extractive) string { return cmp.Or(e.Column("title"), e.Context) }
}
