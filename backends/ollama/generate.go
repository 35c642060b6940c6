package ollama

import (
	"context"
	"strings"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/internal/httpapi"
	"github.com/spanqa/spanqa/backends/internal/spell"
	"github.com/spanqa/spanqa/prompt"
)

type request struct {
	Model    string           `json:"model"`
	Messages []prompt.Message `json:"messages,omitempty"`
	Prompt   string           `json:"prompt,omitempty"`
	Raw      bool             `json:"raw,omitempty"`
	Think    any              `json:"think"` // a switch, or a level
	Logprobs bool             `json:"logprobs,omitempty"`
	Options  sampling         `json:"options"`

	// Each of these is on unless it is sent.
	Stream   bool `json:"stream"`
	Truncate bool `json:"truncate"`
	Shift    bool `json:"shift"`
}

// sampling has no stop strings, since they would replace the Modelfile's, which end the turn.
type sampling struct {
	ContextSize int      `json:"num_ctx"`
	MaxTokens   int      `json:"num_predict,omitempty"`
	Temperature *float64 `json:"temperature,omitempty"`
	TopP        *float64 `json:"top_p,omitempty"`
	Seed        *int64   `json:"seed,omitempty"`

	RepeatPenalty   *float64 `json:"repeat_penalty,omitempty"`
	PresencePenalty *float64 `json:"presence_penalty,omitempty"`
}

// A response is a whole reply, or a line of a streamed one.
type response struct {
	Model      string
	Message    struct{ Content, Thinking string }
	Response   string // in place of Message, after raw text
	Done       bool
	DoneReason string `json:"done_reason"`
	Input      int    `json:"prompt_eval_count"`
	Cached     int    `json:"prompt_eval_cached_count"`
	Output     int    `json:"eval_count"`
	Error      string
	Logprobs   []struct {
		Token   string
		Logprob float64
	}
}

// Generate implements [backends.Driver].
func (d *Driver) Generate(ctx context.Context, req backends.Request) (backends.Reply, error) {
	return d.Stream(ctx, req, nil)
}

// Stream implements [backends.Streamer].
func (d *Driver) Stream(ctx context.Context, req backends.Request, emit func(string)) (backends.Reply, error) {
	model, err := d.Describe(ctx)
	if err != nil {
		return backends.Reply{}, err
	}
	path, body := newRequest(model, req)
	body.Stream = emit != nil
	var (
		text, thinking strings.Builder
		tokens         []backends.Token
		last           response
	)
	for line, err := range d.api.Lines(ctx, path, body) {
		if last = (response{}); err == nil {
			err = d.api.Decode(line, &last)
		}
		if err != nil {
			return backends.Reply{}, err
		}
		if last.Error != "" {
			return backends.Reply{}, d.api.Failure(0, line)
		}
		piece := last.Message.Content + last.Response
		text.WriteString(piece)
		thinking.WriteString(last.Message.Thinking)
		for _, t := range last.Logprobs {
			tokens = append(tokens, backends.Token{Text: t.Token, Logprob: t.Logprob})
		}
		if emit != nil {
			emit(piece)
		}
	}
	finish, err := d.finish(last, body.Stream)
	return backends.Reply{
		Text:      text.String(),
		Reasoning: thinking.String(),
		Finish:    finish,
		Tokens:    spell.Reply(tokens, text.String()),
		Usage:     backends.Usage{InputTokens: last.Input, CachedTokens: last.Cached, OutputTokens: last.Output},
	}, err
}

func newRequest(model backends.Model, req backends.Request) (path string, body request) {
	body = request{
		Model:    model.Name,
		Messages: req.Prompt.Messages,
		Think:    req.Thinking.On(),
		Logprobs: req.Logprobs,
		Options:  sampling{ContextSize: model.ContextSize, MaxTokens: req.MaxTokens, Temperature: req.Temperature, TopP: req.TopP, Seed: req.Seed},
	}
	if req.Temperature != nil { // the default penalties hold even at 0, and steer a model away from quoting its prompt
		body.Options.RepeatPenalty, body.Options.PresencePenalty = new(1.0), new(0.0)
	}
	if model.AlwaysThinks {
		if body.Think = backends.LowThinking; req.Thinking.On() {
			body.Think = req.Thinking
		}
	}
	if req.Raw != "" {
		body.Prompt, body.Raw = req.Raw, true
		return "/api/generate", body
	}
	return "/api/chat", body
}

func (d *Driver) finish(last response, streamed bool) (backends.Finish, error) {
	switch {
	case last.DoneReason == "stop":
		return backends.Finished, nil
	case last.DoneReason == "length":
		return backends.Truncated, nil
	case last.Done:
		return "", d.api.Errorf(backends.ErrBadReply, "it ended with the unknown reason %q", last.DoneReason)
	case !streamed && last.Model != "":
		return backends.Truncated, nil // Ollama stops a model that repeats itself, and names no reason
	}
	return "", httpapi.BrokeOff()
}
