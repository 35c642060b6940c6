package qa

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/softmax"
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
	first, seconds := q.texts()
	options, longest := make([][]int32, len(seconds)), 0
	for i, second := range seconds {
		options[i], _ = tokenize(r.model, second)
		longest = max(longest, len(options[i]))
	}
	windows, read, err := tokenWindows(r.model, []Passage{{Text: first}}, longest)
	switch {
	case err != nil:
		return failed, err
	case len(read.Errors) > 0:
		return failed, read.Errors[0]
	case len(windows) == 0:
		return failed, fmt.Errorf("%w: the question has nothing that the model can read", ErrBadQuestion)
	}

	logits := make([]float32, len(windows)*len(options))
	fatal := func(err error) bool { return err != nil && !errors.Is(err, errSkipped) } // every logit is needed
	_, err = inOrder(len(logits)).run(ctx, runtime.GOMAXPROCS(0), fatal, func(ctx context.Context, i int) (err error) {
		logits[i], err = r.model.ChoiceLogit(ctx, windows[i/len(options)].ids, options[i%len(options)])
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
	read.Done = len(windows)
	probabilities := softmax.Of(scores)
	best, confidence := chosen(probabilities)
	return ChoiceAnswer{
		Status: Answered, Option: best, Text: q.Options[best], Read: read,
		Probabilities: probabilities, Confidence: confidence,
	}, nil
}

// texts returns what an encoder reads: one first text, and a second for each option.
func (q ChoiceQuestion) texts() (first string, seconds []string) {
	first, lead, rest := q.Text, "", ""
	if q.Form == example.Blank {
		first, rest, _ = strings.Cut(q.Text, "_")
	}
	if strings.TrimSpace(q.Context) != "" {
		first, lead = q.Context, strings.TrimSpace(first)+" "
	} else if strings.TrimSpace(first) == "" {
		first = q.Text
	}
	for _, option := range q.Options {
		seconds = append(seconds, lead+option+rest)
	}
	return first, seconds
}
