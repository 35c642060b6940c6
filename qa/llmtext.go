package qa

import (
	"context"
	"strconv"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/prompt"
	"github.com/spanqa/spanqa/qa/extract"
)

// A TextQuestion is a question whose answer need not be a span, for an [LLMTextReader].
type TextQuestion struct {
	Text    string
	Context string            // empty if the model is to answer from what it knows
	Lang    string            // a language tag such as "uk"; it may be empty
	Numeric bool              // the answer is a number, as in GSM8K
	Meta    map[string]string // what the prompt's style may refer to
}

// A TextAnswer is a model's answer in its own words, or the reason why there is
// none. Unlike an [Answer], it has not been checked against any text.
type TextAnswer struct {
	Status     Status
	Text       string  // without lead-in, reasoning or Markdown; a number is written as in "-1234.5"
	Number     float64 // if the question is numeric
	Confidence Confidence
	Read       Coverage
	Reply      string // what the model really said
	Usage      backends.Usage
}

// LLMTextOptions are for [NewLLMTextReader].
type LLMTextOptions struct {
	Style    prompt.Style
	Shots    prompt.Shots[example.FreeText]
	Settings Settings
}

// An LLMTextReader answers questions in a language model's own words. It is safe for concurrent use.
type LLMTextReader struct {
	llm
	prompts *prompt.Builder[example.FreeText]
}

// NewLLMTextReader returns a reader over the client's model. It fails, at no cost, if
// the model cannot be reached or cannot do what the options ask.
func NewLLMTextReader(ctx context.Context, client *backends.Client, options LLMTextOptions) (*LLMTextReader, error) {
	prompts, err := prompt.New(options.Style, options.Shots)
	if err != nil {
		return nil, err
	}
	l, err := newLLM(ctx, client, options.Style, options.Shots.N, options.Settings)
	if err != nil {
		return nil, err
	}
	return &LLMTextReader{llm: l, prompts: prompts}, nil
}

// Answer returns the model's answer. A long context is read in windows, each by
// itself, and the surest or the most frequent of their answers is returned.
func (r *LLMTextReader) Answer(ctx context.Context, q TextQuestion) (TextAnswer, error) {
	if err := About(q.Text, q.Context).check(); err != nil {
		return TextAnswer{}, err
	}
	item := example.FreeText{Info: example.Info{Meta: q.Meta}, Context: q.Context, Question: q.Text}
	best, err := r.inquire(ctx, inquiry{
		passages: []Passage{{Text: q.Context}},
		fit: func(_ Passage, budget prompt.Budget) ([]prompt.Window, error) {
			return r.prompts.In(q.Lang).Fit(item, budget)
		},
		read: func(ctx context.Context, w textWindow) (finding, error) { return r.read(ctx, q, w) },
	})
	return TextAnswer{
		Status: best.Status, Text: best.Text, Number: best.number, Confidence: best.Confidence,
		Read: best.Read, Reply: best.Reply, Usage: best.Usage,
	}, err
}

func (r *LLMTextReader) read(ctx context.Context, q TextQuestion, w textWindow) (finding, error) {
	found, err := r.generate(ctx, w, "")
	if err != nil || found.Status != "" {
		return found, err
	}
	if parser := r.parser(q.Lang); w.isEchoedBy(found.Reply, q.Text) {
		err = extract.ErrUnparsed
	} else if !q.Numeric {
		found.Text, err = parser.Text(found.Reply)
	} else if found.number, err = parser.Number(found.Reply); err == nil {
		found.Text = strconv.FormatFloat(found.number, 'f', -1, 64)
	}
	found.settle(err)
	return found, nil
}
