package eval

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/spanqa/spanqa/backends"
)

// bytesPerToken is fewer than English takes, and about what other languages do.
const bytesPerToken = 3

// A standIn is a driver that takes a model's place, so that the real readers build
// the real prompts. It reports their tokens, and keeps the first.
type standIn struct {
	model   backends.Model
	counter *backends.Client // nil to estimate
	failure error            // if set, what every call returns

	mu    sync.Mutex
	first string
}

// in returns m with the stand-in in the place of its language model.
func (s *standIn) in(m *openModel) *openModel {
	if m.Client == nil {
		return m
	}
	s.model = m.about
	return &openModel{Model: Model{Client: backends.New(s, backends.Options{}), Choices: m.Choices}, about: m.about}
}

func (s *standIn) Name() string { return s.model.String() }

func (s *standIn) Describe(context.Context) (backends.Model, error) { return s.model, nil }

func (s *standIn) CountTokens(ctx context.Context, req backends.Request) (int, error) {
	if s.failure != nil {
		return 0, s.failure
	}
	if s.counter != nil {
		return s.counter.CountTokens(ctx, req)
	}
	return len(req.Raw+req.Prompt.Text())/bytesPerToken + 1, nil
}

func (s *standIn) Generate(ctx context.Context, req backends.Request) (backends.Reply, error) {
	text := req.Raw
	for _, m := range req.Prompt.Messages {
		text = paragraphs(text, fmt.Sprintf("[%s]\n%s", m.Role, m.Content))
	}
	if req.Prompt.Opening != "" {
		text = paragraphs(text, "[assistant]\n"+req.Prompt.Opening)
	}
	s.mu.Lock()
	s.first = cmp.Or(s.first, text)
	s.mu.Unlock()
	tokens, err := s.CountTokens(ctx, req)
	return backends.Reply{Finish: backends.Truncated, Usage: backends.Usage{InputTokens: tokens, OutputTokens: req.MaxTokens}}, err
}

func (s *standIn) Score(ctx context.Context, req backends.Request, text string) (backends.Reply, error) {
	if len(req.Prompt.Messages) == 0 {
		req.Raw += text
	}
	reply, err := s.Generate(ctx, req)
	reply.Tokens = []backends.Token{{Text: text}}
	return reply, err
}

func (s *standIn) Choose(ctx context.Context, req backends.Request, labels []string) (backends.Reply, error) {
	req.MaxTokens = 1
	reply, err := s.Generate(ctx, req)
	reply.Probabilities = append([]float64{1}, make([]float64, len(labels)-1)...)
	return reply, err
}
