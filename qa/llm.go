package qa

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/prompt"
	"github.com/spanqa/spanqa/qa/extract"
)

// Settings say how a reader calls its language model and reads the replies.
// The zero value suits a chat model.
type Settings struct {
	// Raw sends prompts as text to continue, with no chat template, as a base model needs.
	Raw bool `json:"raw,omitempty" yaml:"raw"`
	// PromptTokens limits a prompt. A longer one loses its shots, and then its
	// context is read in windows. The default is what the model has room for.
	PromptTokens int `json:"prompt_tokens,omitempty" yaml:"prompt_tokens"`
	// MaxTokens limits a reply. The default is 256, or 1,024 for reasoning step
	// by step, but no more than a quarter of the model's context.
	MaxTokens int `json:"max_tokens,omitempty" yaml:"max_tokens"`

	// Temperature is 0 by default for a model on the user's own machines.
	// Others are sent none, since some providers refuse any.
	Temperature *float64          `json:"temperature,omitempty" yaml:"temperature"`
	TopP        *float64          `json:"top_p,omitempty" yaml:"top_p"`
	Seed        *int64            `json:"seed,omitempty" yaml:"seed"`
	Thinking    backends.Thinking `json:"thinking,omitempty" yaml:"thinking"`
	Adapter     string            `json:"adapter,omitempty" yaml:"adapter"` // as in [backends.Request]
	// Reseed gives each prompt its own seed, from Seed: see [backends.Request.Reseeded].
	Reseed bool `json:"-" yaml:"-"`

	// Prefixes and NoAnswer are more lead-ins, and more ways to say that there
	// is no answer, as in [extract.Parser].
	Prefixes []string `json:"prefixes,omitempty" yaml:"prefixes"`
	NoAnswer []string `json:"no_answer,omitempty" yaml:"no_answer"`
}

// An llm is what the readers over a language model have in common.
type llm struct {
	client   *backends.Client
	model    backends.Model
	style    prompt.Style
	shots    int
	settings Settings // with the defaults filled in
}

func newLLM(ctx context.Context, client *backends.Client, style prompt.Style, shots int, s Settings) (llm, error) {
	if s.PromptTokens < 0 || s.MaxTokens < 0 {
		return llm{}, errors.New("a reader's limit of tokens cannot be negative")
	}
	model, err := client.Model(ctx)
	if err != nil {
		return llm{}, err
	}
	var needs backends.Features
	if s.Raw {
		needs |= backends.RawText
	}
	if s.Adapter != "" && s.Adapter != backends.NoAdapter {
		needs |= backends.Adapters
	}
	if err := model.Require(needs); err != nil {
		return llm{}, err
	}

	// A model that does not tell its limit shows it by refusing a prompt.
	size := cmp.Or(model.ContextSize, math.MaxInt32)
	reply := 256
	if style.StepByStep {
		reply = 1024
	}
	s.MaxTokens = cmp.Or(s.MaxTokens, min(reply, size/4))
	room := size - min(s.MaxTokens, size/2)
	if s.Thinking.On() {
		room = size / 2
	}
	s.PromptTokens = min(cmp.Or(s.PromptTokens, room), size)
	if s.Temperature == nil && model.Free {
		s.Temperature = new(0.0)
	}
	return llm{client: client, model: model, style: style, shots: shots, settings: s}, nil
}

// reasons reports whether the model is asked to think before it answers.
func (l llm) reasons() bool { return l.style.StepByStep || l.settings.Thinking.On() }

// hasConfidence is false for a chain of reasoning, whose probability says little about its answer.
func (l llm) hasConfidence() bool { return l.model.Can(backends.Logprobs) && !l.style.StepByStep }

// request returns the request to score or count after a prompt about a text.
func (l llm) request(p prompt.Prompt, text string) backends.Request {
	req := backends.Request{Prompt: p, Thinking: l.settings.Thinking, Adapter: l.settings.Adapter, ContextKey: contextKey(text)}
	if l.settings.Raw {
		req.Prompt, req.Raw = prompt.Prompt{}, p.Text()
	}
	return req
}

func contextKey(text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text)))
}

// generate returns the model's reply to a window, as a finding that has a
// status only if the reply did not finish.
func (l llm) generate(ctx context.Context, w textWindow, grammar string) (finding, error) {
	s, req := l.settings, l.request(w.Prompt, w.text)
	req.MaxTokens, req.Temperature, req.TopP, req.Seed, req.Grammar = s.MaxTokens, s.Temperature, s.TopP, s.Seed, grammar
	req.Logprobs = l.hasConfidence()
	if s.Raw && grammar == "" {
		req.Stop = []string{"\n\n"} // where a base model goes on to make up the next question
	}
	if s.Reseed {
		req = req.Reseeded()
	}
	reply, err := l.client.Generate(ctx, req)
	found := finding{Answer: Answer{Reply: reply.Text, Usage: reply.Usage}}
	switch {
	case reply.Finish == backends.Truncated:
		found.Status = Truncated
	case reply.Finish == backends.Refused:
		found.Status = Refused
	case len(reply.Tokens) > 0:
		found.Confidence = Confidence{Value: min(math.Exp(reply.Logprob()), 1), Kind: RawConfidence}
	}
	return found, err
}

func (l llm) parser(tag string) extract.Parser {
	p := extract.Parser{Lang: cmp.Or(tag, l.style.Lang), Prefixes: l.settings.Prefixes, NoAnswer: l.settings.NoAnswer}
	if l.style.InstructionLang != prompt.Native {
		p.InstructionLang = l.style.InstructionLang
	}
	return p
}

// settle gives a finding the status for what a parser made of its reply. A
// failure of the model's has no confidence.
func (f *finding) settle(parseErr error) {
	switch {
	case parseErr == nil:
		f.Status = Answered
		return
	case errors.Is(parseErr, extract.ErrNoAnswer):
		f.Status = NoAnswer
		return
	case errors.Is(parseErr, extract.ErrUngrounded):
		f.Status = Ungrounded
	case errors.Is(parseErr, extract.ErrRefused):
		f.Status = Refused
	case errors.Is(parseErr, extract.ErrUnfinished):
		f.Status = Truncated
	default:
		f.Status = Unparsed
	}
	f.Confidence = Confidence{}
}
