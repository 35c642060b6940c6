package qa

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/prompt"
	"github.com/spanqa/spanqa/qa/extract"
)

// A Decoding is a way to get a span out of a language model.
type Decoding string

// The decodings.
const (
	// Aligned lets the model write freely, and looks for its answer in the
	// text. An answer that is not there is [Ungrounded].
	Aligned Decoding = "aligned"
	// Constrained lets it write only a span of the text, or that there is no
	// answer, which a chat model then hardly ever does. The model must have
	// [backends.Grammar], and cannot reason first.
	Constrained Decoding = "constrained"
	// Repaired is Aligned, and then Constrained if the free reply is neither in
	// the text nor an abstention. So the model can abstain, but cannot invent.
	Repaired Decoding = "repaired"
)

// LLMOptions are for [NewLLMReader]. The zero value asks in English, with no shots.
type LLMOptions struct {
	Style prompt.Style
	Shots prompt.Shots[example.Extractive]
	// Decoding is [Repaired] by default where that is possible, and otherwise [Aligned].
	Decoding Decoding
	// TopK is how many answers to return, the best and its alternatives. Each window gives one.
	TopK int
	// MinConfidence turns an answer with less confidence into "no answer", which
	// a small model hardly says by itself. The model must have [backends.Logprobs].
	MinConfidence float64
	Settings      Settings
}

// An LLMReader is a [Reader] over a language model. It reads each passage by
// itself, and a long one in windows. If the model gives probabilities, an
// answer's confidence is that of its reply.
type LLMReader struct {
	llm
	prompts       *prompt.Builder[example.Extractive]
	decoding      Decoding
	topK          int
	minConfidence float64
}

// NewLLMReader returns a reader over the client's model. It fails, at no cost, if
// the model cannot be reached or cannot do what the options ask.
func NewLLMReader(ctx context.Context, client *backends.Client, options LLMOptions) (*LLMReader, error) {
	prompts, err := prompt.New(options.Style, options.Shots)
	if err != nil {
		return nil, err
	}
	l, err := newLLM(ctx, client, options.Style, options.Shots.N, options.Settings)
	if err != nil {
		return nil, err
	}
	if options.MinConfidence > 0 && !l.hasConfidence() {
		return nil, fmt.Errorf("%w: a least confidence needs log-probabilities, and no reasoning step by step", errors.ErrUnsupported)
	}
	obstacle := l.model.Require(backends.Grammar)
	if l.reasons() {
		obstacle = fmt.Errorf("%w: constrained decoding leaves no room for reasoning", errors.ErrUnsupported)
	}
	decoding := options.Decoding
	switch {
	case decoding == "" && obstacle != nil:
		decoding = Aligned
	case decoding == "":
		decoding = Repaired
	case decoding != Aligned && decoding != Constrained && decoding != Repaired:
		return nil, fmt.Errorf("the decoding is %q, not %s, %s or %s", decoding, Repaired, Constrained, Aligned)
	case decoding != Aligned && obstacle != nil:
		return nil, obstacle
	}
	return &LLMReader{llm: l, prompts: prompts, decoding: decoding, topK: max(options.TopK, 1), minConfidence: options.MinConfidence}, nil
}

// Decoding says which decoding the reader uses.
func (r *LLMReader) Decoding() Decoding { return r.decoding }

// Answer implements [Reader]. If some windows fail and another has an answer,
// it returns that, with a coverage that is not complete.
func (r *LLMReader) Answer(ctx context.Context, q Question) (Answer, error) {
	if err := q.check(); err != nil {
		return Answer{}, err
	}
	best, err := r.inquire(ctx, inquiry{
		passages: q.Passages,
		asked:    q,
		fit: func(p Passage, budget prompt.Budget) ([]prompt.Window, error) {
			if strings.TrimSpace(p.Text) == "" {
				return nil, nil
			}
			return r.prompts.In(q.Lang).Fit(example.Extractive{Info: example.Info{Meta: p.Meta}, Context: p.Text, Question: q.Text}, budget)
		},
		read: func(ctx context.Context, w textWindow) (finding, error) { return r.read(ctx, q, w) },
	})
	if err == nil && best.Confidence.Kind != NoConfidence {
		best.Answer, err = best.withholdBelow(r.minConfidence)
	}
	best.Alternatives = append([]Answer(nil), best.Alternatives[:min(len(best.Alternatives), r.topK-1)]...)
	return best.Answer, err
}

func (r *LLMReader) read(ctx context.Context, q Question, w textWindow) (finding, error) {
	switch r.decoding {
	case Aligned:
		return r.findSpan(ctx, q, w, constraint{})
	case Constrained:
		return r.quote(ctx, q, w)
	}
	const brief = 64 // tokens: a longer free reply is seldom a span, and is not worth the wait
	hurried := r.llm
	hurried.settings.MaxTokens = min(r.settings.MaxTokens, brief)
	free, err := hurried.findSpan(ctx, q, w, constraint{})
	if free.Status == Truncated && !w.isEchoedBy(free.Reply, q.Text) { // a model may abstain or refuse, and then explain at length
		_, meant := r.parser(q.Lang).Span(free.Reply, w.text, q.Text)
		if errors.Is(meant, extract.ErrNoAnswer) || errors.Is(meant, extract.ErrRefused) {
			free.settle(meant)
		}
	}
	if err != nil || free.Status == Answered || free.Status == Refused || free.Status == NoAnswer && !r.style.AlwaysAnswer {
		return free, err
	}
	found, err := r.quote(ctx, q, w)
	found.Usage, found.repairs = found.Usage.Add(free.Usage), 1
	return found, err
}

func (l llm) quote(ctx context.Context, q Question, w textWindow) (finding, error) {
	c := l.constrain(q, w.text)
	if c.grammar == "" {
		return finding{Answer: Answer{Status: NoAnswer}}, nil
	}
	w.Prompt.Opening = c.opening
	return l.findSpan(ctx, q, w, c)
}

// findSpan asks once, and places the reply in its passage. The zero constraint leaves the reply free.
func (l llm) findSpan(ctx context.Context, q Question, w textWindow, c constraint) (finding, error) {
	found, err := l.generate(ctx, w, c.grammar)
	answer := c.unquote(found.Reply)
	if found.Reply = c.opening + found.Reply; err != nil || found.Status != "" {
		return found, err
	}

	at, err := l.parser(q.Lang).Span(answer, w.text, q.Text)
	if err != nil && c.grammar != "" && !errors.Is(err, extract.ErrNoAnswer) {
		at, err = locate(answer, w.text)
	}
	if errors.Is(err, extract.ErrUnparsed) || w.isEchoedBy(answer, q.Text) {
		err = extract.ErrUngrounded
	}
	if found.settle(err); err == nil {
		found.Text, found.Match = at.Text, at.Match
		found.Passage, found.Span = q.Passages[w.passage], at.Span.Shift(w.Span.Start)
	}
	return found, nil
}
