package qa

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/softmax"
	"github.com/spanqa/spanqa/internal/window"
)

// A ChoiceEncoder is an [Encoder] that was trained to weigh options.
type ChoiceEncoder interface {
	Encoder
	// ChoiceLogit scores the option that the second text holds.
	ChoiceLogit(ctx context.Context, first, second []int32) (float32, error)
}

// An EncoderChoiceReader answers multiple-choice questions with an encoder. The
// model sees the question and then an option; with a context, it sees that and
// then both. A long context is read in windows, and each option keeps its best score.
type EncoderChoiceReader struct{ model ChoiceEncoder }

// NewEncoderChoiceReader returns a reader over a model.
func NewEncoderChoiceReader(model ChoiceEncoder) *EncoderChoiceReader {
	return &EncoderChoiceReader{model}
}

// Answer returns the likeliest option.
func (r *EncoderChoiceReader) Answer(ctx context.Context, q ChoiceQuestion) (ChoiceAnswer, error) {
	failed := ChoiceAnswer{Option: -1}
	if err := q.check(); err != nil {
		return failed, err
	}
	laid, err := window.NewChoice(r.model, example.Choice{Context: q.Context, Question: q.Text, Form: q.Form, Options: q.Options})
	if err = cmp.Or(r.model.CheckScript(laid.Text), err); err != nil {
		return failed, fmt.Errorf("%w: %w", ErrBadQuestion, err)
	}
	windows, options := laid.Windows, laid.Options

	logits := make([]float32, len(windows)*len(options))
	fatal := func(err error) bool { return err != nil && !errors.Is(err, errSkipped) } // every logit is needed
	_, err = inOrder(len(logits)).run(ctx, runtime.GOMAXPROCS(0), fatal, func(ctx context.Context, i int) (err error) {
		logits[i], err = r.model.ChoiceLogit(ctx, windows[i/len(options)].IDs, options[i%len(options)])
		return err
	})
	if err != nil {
		return failed, err
	}
	scores := make([]float64, len(options))
	for option := range scores {
		scores[option] = math.Inf(-1)
		for w := range windows {
			scores[option] = max(scores[option], float64(logits[w*len(options)+option]))
		}
	}
	probabilities := softmax.Of(scores)
	best, confidence := chosen(probabilities)
	return ChoiceAnswer{
		Status: Answered, Option: best, Text: q.Options[best], Read: Coverage{Windows: len(windows), Done: len(windows)},
		Probabilities: probabilities, Confidence: confidence,
	}, nil
}
