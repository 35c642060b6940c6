package qa

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/internal/window"
	"github.com/spanqa/spanqa/qa/span"
)

// An Encoder is a model that reads two texts at once, as tokens. Package
// backends/encoder opens one. It is safe for concurrent use.
type Encoder interface {
	// Tokenize returns the tokens of a text, and where each lies in it.
	Tokenize(text string) ([]int32, []span.Span)
	// Room returns how many tokens the two texts may have together, in an input
	// of at most the given length that the model can read.
	Room(input int) int
	// CheckScript returns an error if the model was not made for the text's script.
	CheckScript(text string) error
}

// A SpanEncoder is an [Encoder] that was trained to find answers.
type SpanEncoder interface {
	Encoder
	// CheckLanguage returns an error if the model is known not to read the language
	// of a question and its passages. The tag may be empty.
	CheckLanguage(tag, question string, passages ...string) error
	// SpanLogits scores each token as the start and as the end of the answer.
	// Index 0 stands for "no answer", and index i+1 for token i of the passage.
	SpanLogits(ctx context.Context, question, passage []int32) (start, end []float32, err error)
}

// EncoderOptions are for [NewEncoderReader]. The zero value works.
type EncoderOptions struct {
	// TopK is how many answers to return, the best and its alternatives. No two
	// overlap or have the same text.
	TopK int
	// AlwaysAnswer gives the best span even if the model finds "no answer" more likely.
	AlwaysAnswer bool
	// MinConfidence turns an answer with less confidence into "no answer". A model
	// that was trained on SQuAD 1.1 needs it, as it hardly abstains by itself.
	MinConfidence float64
	// MaxAnswerTokens is the length of the longest answer. Zero means 64.
	MaxAnswerTokens int
	// AnyLanguage lets a model try a language that it is known not to read, as for measuring how badly it does.
	AnyLanguage bool
}

// An EncoderReader is a [Reader] over an encoder. It reads all of every passage,
// in overlapping windows, unless the question has a [Limit]. A confidence is a
// probability among all the spans that were read, and "no answer". An answer found
// in several windows has their sum.
type EncoderReader struct {
	model   SpanEncoder
	options EncoderOptions
}

// NewEncoderReader returns a reader over a model.
func NewEncoderReader(model SpanEncoder, options EncoderOptions) *EncoderReader {
	options.TopK = max(options.TopK, 1)
	options.MaxAnswerTokens = cmp.Or(max(options.MaxAnswerTokens, 0), 64)
	return &EncoderReader{model, options}
}

// Answer implements [Reader]. A window that fails, and a passage in a script that the
// model was not made for, are left unread. That is an error unless the rest has the answer.
// A question in a language that the model is known not to read is an [ErrBadQuestion].
func (r *EncoderReader) Answer(ctx context.Context, q Question) (Answer, error) {
	if err := q.check(); err != nil {
		return Answer{}, err
	}
	if err := r.model.CheckScript(q.Text); err != nil {
		return Answer{}, fmt.Errorf("%w: the question: %w", ErrBadQuestion, err)
	}
	question, _ := window.Tokenize(r.model, q.Text)
	windows, read, err := tokenWindows(r.model, q.Passages, len(question))
	if err == nil && len(windows) > 0 && !r.options.AnyLanguage {
		err = r.checkLanguage(q)
	}
	if err != nil {
		return Answer{}, err
	}

	verdicts := make([]verdict, len(windows))
	plan := q.schedule(len(windows), func(i int) string {
		return windows[i].Own(r.options.MaxAnswerTokens).Of(q.Passages[windows[i].passage].Text)
	})
	errs, err := plan.run(ctx, runtime.GOMAXPROCS(0), backends.Fatal, func(ctx context.Context, i int) error {
		w := windows[i]
		start, end, err := r.model.SpanLogits(ctx, question, w.IDs)
		if err == nil {
			verdicts[i] = w.judge(q.Passages[w.passage].Text, start, end, r.options)
		}
		return err
	})
	if err != nil {
		return Answer{}, err
	}
	var done []verdict
	for i, w := range windows {
		if errs[i] == nil {
			done = append(done, verdicts[i])
		} else if !errors.Is(errs[i], errSkipped) {
			read.Errors = append(read.Errors, windowError(q.Passages, w.passage, w.Own(r.options.MaxAnswerTokens), errs[i]))
		}
	}
	read.Done = len(done)

	answer := r.conclude(q.Passages, done, r.options.AlwaysAnswer || q.AlwaysAnswer)
	if answer.Status != Answered && len(read.Errors) > 0 {
		return Answer{Read: read}, read.Errors[0]
	}
	answer.Read = read
	return answer, nil
}

func (r *EncoderReader) checkLanguage(q Question) error {
	texts := make([]string, len(q.Passages))
	for i, p := range q.Passages {
		texts[i] = p.Text
	}
	if err := r.model.CheckLanguage(q.Lang, q.Text, texts...); err != nil {
		return fmt.Errorf("%w: %w", ErrBadQuestion, err)
	}
	return nil
}

// conclude makes one answer of what the windows found.
func (r *EncoderReader) conclude(passages []Passage, verdicts []verdict, always bool) Answer {
	candidates := rank(verdicts, r.options.TopK)
	if len(candidates) == 0 {
		return Answer{Status: NoAnswer, Confidence: Confidence{1, RawConfidence}}
	}
	best := candidates[0]
	total := best.nothing
	for _, v := range verdicts {
		total = either(total, v.all)
	}
	confidence := func(logit float64) Confidence { return Confidence{min(math.Exp(logit-total), 1), RawConfidence} }

	var answers []Answer
	if !always && (best.logit < best.nothing || confidence(best.support).Value < r.options.MinConfidence) {
		answers = append(answers, Answer{Status: NoAnswer, Confidence: confidence(best.nothing)})
	}
	for _, c := range candidates[:min(len(candidates), r.options.TopK-len(answers))] {
		answers = append(answers, Answer{
			Status: Answered, Text: c.text, Passage: passages[c.passage], Span: c.span,
			Confidence: confidence(c.support), Margin: c.logit - c.nothing,
		})
	}
	answers[0].Alternatives = append(answers[0].Alternatives, answers[1:]...)
	return answers[0]
}
