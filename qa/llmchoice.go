package qa

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/softmax"
	"github.com/spanqa/spanqa/prompt"
)

// A ChoiceMethod is a way to find out which option a model prefers. The methods
// may rank the same models differently.
type ChoiceMethod string

// The methods.
const (
	// ByReply lists the options, and reads the choice from what the model writes.
	ByReply ChoiceMethod = "generate"
	// ByLetter lists them, and compares the probabilities of their labels. The
	// model must have [backends.Choosing].
	ByLetter ChoiceMethod = "letter"
	// ByCloze compares the likelihoods of their texts after the question, with no
	// chat template and no windows. The model must have [backends.Scoring].
	ByCloze ChoiceMethod = "cloze"
)

// LLMChoiceOptions are for [NewLLMChoiceReader].
type LLMChoiceOptions struct {
	Style prompt.Style
	Shots prompt.Shots[example.Choice]
	// Method is [ByLetter] by default where that is possible, and otherwise [ByReply].
	Method ChoiceMethod
	// Per is what [ByCloze] divides each option's log-likelihood by.
	Per      Length
	Settings Settings
}

// An LLMChoiceReader is a [ChoiceReader] over a language model.
type LLMChoiceReader struct {
	llm
	prompts *prompt.Builder[example.Choice]
	cloze   *prompt.Cloze
	method  ChoiceMethod
	per     Length
}

// NewLLMChoiceReader returns a reader over the client's model. It fails, at no cost,
// if the model cannot be reached or cannot do what the options ask.
func NewLLMChoiceReader(ctx context.Context, client *backends.Client, options LLMChoiceOptions) (*LLMChoiceReader, error) {
	if !slices.Contains([]Length{Whole, PerCharacter, PerToken}, options.Per) {
		return nil, fmt.Errorf("a likelihood can be per %s or per %s, not per %q", PerCharacter, PerToken, options.Per)
	}
	l, err := newLLM(ctx, client, options.Style, options.Shots.N, options.Settings)
	if err != nil {
		return nil, err
	}
	r := &LLMChoiceReader{llm: l, method: options.Method, per: options.Per}
	if r.method == "" {
		if r.method = ByLetter; l.obstacleTo(ByLetter) != nil {
			r.method = ByReply
		}
	}
	if err := l.obstacleTo(r.method); err != nil {
		return nil, err
	}
	if r.method == ByCloze {
		r.cloze, err = prompt.NewCloze(options.Style, options.Shots)
	} else {
		r.prompts, err = prompt.New(options.Style, options.Shots)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (l llm) obstacleTo(method ChoiceMethod) error {
	switch {
	case method == ByReply:
		return nil
	case method != ByLetter && method != ByCloze:
		return fmt.Errorf("the method is %q, not %s, %s or %s", method, ByReply, ByLetter, ByCloze)
	case l.reasons():
		return fmt.Errorf("%w: the method %q leaves no room for reasoning", errors.ErrUnsupported, method)
	case method == ByLetter:
		return l.model.Require(backends.Choosing)
	}
	return l.model.Require(backends.Scoring | backends.RawText)
}

// Method says which method the reader uses.
func (r *LLMChoiceReader) Method() ChoiceMethod { return r.method }

// Answer returns the option that the model prefers. Of the windows of a long
// context, the surest decides.
func (r *LLMChoiceReader) Answer(ctx context.Context, q ChoiceQuestion) (ChoiceAnswer, error) {
	if err := q.check(); err != nil {
		return ChoiceAnswer{Option: -1}, err
	}
	item := example.Choice{Info: example.Info{Meta: q.Meta}, Context: q.Context, Question: q.Text, Form: q.Form, Options: q.Options}
	if r.method == ByCloze {
		return r.byCloze(ctx, item, q.Lang)
	}
	labels, err := r.style.Labels.First(len(q.Options))
	if err != nil {
		return ChoiceAnswer{Option: -1}, fmt.Errorf("%w: %w", ErrBadQuestion, err)
	}
	read := r.byReply
	if r.method == ByLetter {
		read = r.byLetter
	}
	best, err := r.inquire(ctx, inquiry{
		passages: []Passage{{Text: q.Context}},
		fit: func(_ Passage, budget prompt.Budget) ([]prompt.Window, error) {
			return r.prompts.In(q.Lang).Fit(item, budget)
		},
		read: func(ctx context.Context, w textWindow) (finding, error) { return read(ctx, q, labels, w) },
	})
	if best.Status != Answered {
		best.option = -1
	}
	return ChoiceAnswer{
		Status: best.Status, Option: best.option, Text: best.Text, Confidence: best.Confidence,
		Probabilities: best.probabilities, Read: best.Read, Reply: best.Reply, Usage: best.Usage,
	}, err
}

func (r *LLMChoiceReader) byReply(ctx context.Context, q ChoiceQuestion, labels []string, w textWindow) (finding, error) {
	found, err := r.generate(ctx, w, "")
	if err != nil || found.Status != "" {
		return found, err
	}
	found.option, err = r.parser(q.Lang).Choice(found.Reply, q.Options, labels)
	if found.settle(err); err == nil {
		found.Text = q.Options[found.option]
	}
	return found, nil
}

func (r *LLMChoiceReader) byLetter(ctx context.Context, q ChoiceQuestion, labels []string, w textWindow) (finding, error) {
	req := r.request(w.Prompt, w.text)
	if req.Raw != "" { // the reply goes on where a shot's answer would
		labels = slices.Clone(labels)
		for i, label := range labels {
			answered := w.Prompt
			answered.Opening = label
			labels[i] = strings.TrimPrefix(answered.Text(), req.Raw)
		}
	}
	reply, err := r.client.Choose(ctx, req, labels)
	if errors.Is(err, errors.ErrUnsupported) && r.model.Can(backends.Scoring) { // the labels take several tokens
		reply, err = r.scoreLabels(ctx, req, labels)
	}
	found := finding{Answer: Answer{Usage: reply.Usage}, probabilities: reply.Probabilities}
	if err == nil {
		found.option, found.Confidence = chosen(found.probabilities)
		found.Status, found.Text = Answered, q.Options[found.option]
	}
	return found, err
}

func (r *LLMChoiceReader) scoreLabels(ctx context.Context, req backends.Request, labels []string) (backends.Reply, error) {
	var all backends.Reply
	logprobs := make([]float64, len(labels))
	for i, label := range labels {
		reply, err := r.client.Score(ctx, req, label)
		if all.Usage = all.Usage.Add(reply.Usage); err != nil {
			return all, err
		}
		logprobs[i] = reply.Logprob()
	}
	all.Probabilities = softmax.Of(logprobs)
	return all, nil
}

// byCloze scores one option after another, so that a server reads the question once.
func (r *LLMChoiceReader) byCloze(ctx context.Context, item example.Choice, tag string) (ChoiceAnswer, error) {
	answer := ChoiceAnswer{Option: -1, Read: Coverage{Windows: 1}}
	continuations, err := r.cloze.In(tag).Build(item)
	if err != nil {
		return answer, fmt.Errorf("%w: %w", ErrBadQuestion, err)
	}
	likelihoods := make(Likelihoods, len(continuations))
	for i, c := range continuations {
		req := backends.Request{Raw: c.Context, Adapter: r.settings.Adapter, ContextKey: contextKey(cmp.Or(item.Context, item.Question))}
		reply, err := r.client.Score(ctx, req, c.Text)
		if answer.Usage = answer.Usage.Add(reply.Usage); err != nil {
			return answer, err
		}
		likelihoods[i] = Likelihood{Logprob: reply.Logprob(), Tokens: len(reply.Tokens), Characters: utf8.RuneCountInString(strings.TrimPrefix(c.Text, " "))}
	}
	answer.Likelihoods, answer.Probabilities = likelihoods, likelihoods.Probabilities(r.per)
	answer.Option, answer.Confidence = chosen(answer.Probabilities)
	answer.Status, answer.Text, answer.Read.Done = Answered, item.Options[answer.Option], 1
	return answer, nil
}

// chosen returns the likeliest option, and its probability as a confidence.
func chosen(probabilities []float64) (int, Confidence) {
	option := softmax.Likeliest(probabilities)
	return option, Confidence{Value: probabilities[option], Kind: RawConfidence}
}
