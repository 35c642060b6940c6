package openai

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/internal/spell"
)

// A completion is a whole reply, or a chunk of one. It is not the SDK's type,
// which lacks what other servers add and takes a malformed reply for an empty one.
type completion struct {
	Choices []struct {
		Message, Delta message
		Text           string // in the reply to raw text
		FinishReason   string `json:"finish_reason"`
		Logprobs       logprobs
	}
	Usage *usage
	Error any // OpenRouter reports some failures with a 200
}

type message struct {
	Content          content
	Refusal          string
	Reasoning        string
	ReasoningContent string `json:"reasoning_content"`
}

// content is a string, or Mistral's list of parts.
type content struct{ text, thinking string }

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var parts []struct {
		Text     string
		Thinking content
	}
	err := json.Unmarshal(data, &parts)
	for _, part := range parts {
		c.text += part.Text
		c.thinking += part.Thinking.text
	}
	return err
}

type logprobs struct {
	Content []struct {
		Token   string
		Bytes   []byte // a list of numbers; a token may be a part of a character
		Logprob float64
	}
	// The reply to raw text has these in its place.
	Tokens        []string
	TokenLogprobs []float64 `json:"token_logprobs"`
}

func (l logprobs) tokens() (tokens []backends.Token) {
	for _, t := range l.Content {
		tokens = append(tokens, backends.Token{Text: cmp.Or(string(t.Bytes), t.Token), Logprob: t.Logprob})
	}
	for i := range min(len(l.Tokens), len(l.TokenLogprobs)) {
		tokens = append(tokens, backends.Token{Text: l.Tokens[i], Logprob: l.TokenLogprobs[i]})
	}
	return tokens
}

type usage struct {
	Prompt        int `json:"prompt_tokens"`
	Completion    int `json:"completion_tokens"`
	Total         int `json:"total_tokens"`
	PromptDetails struct {
		Cached  int `json:"cached_tokens"`
		Written int `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
	CompletionDetails struct {
		Reasoning int `json:"reasoning_tokens"`
	} `json:"completion_tokens_details"`
}

func (u usage) normalised() backends.Usage {
	hidden := max(u.Total-u.Prompt-u.Completion, 0) // Gemini's reasoning is only in the total
	return backends.Usage{
		InputTokens:      u.Prompt,
		CachedTokens:     u.PromptDetails.Cached,
		CacheWriteTokens: u.PromptDetails.Written,
		OutputTokens:     u.Completion + hidden,
		ReasoningTokens:  max(u.CompletionDetails.Reasoning, hidden),
	}
}

// A draft is a reply that is being put together.
type draft struct {
	text, reasoning strings.Builder
	tokens          []backends.Token
	finish          string
	refused         bool
	usage           usage
}

// add adds a completion to a draft, and returns its text.
func (d *Driver) add(draft *draft, data []byte) (string, error) {
	var part completion
	if err := d.api.Decode(data, &part); err != nil {
		return "", err
	}
	if part.Error != nil {
		return "", d.api.Failure(0, data)
	}
	if part.Usage != nil {
		draft.usage = *part.Usage
	}
	if len(part.Choices) == 0 {
		return "", nil
	}
	choice := part.Choices[0]
	m := cmp.Or(choice.Message, choice.Delta)
	text := m.Content.text + choice.Text
	draft.text.WriteString(text + m.Refusal)
	draft.reasoning.WriteString(cmp.Or(m.Reasoning, m.ReasoningContent, m.Content.thinking))
	draft.tokens = append(draft.tokens, choice.Logprobs.tokens()...)
	draft.finish = cmp.Or(choice.FinishReason, draft.finish)
	draft.refused = draft.refused || m.Refusal != ""
	return text + m.Refusal, nil
}

func (d *Driver) reply(draft *draft, req backends.Request) (backends.Reply, error) {
	reply := backends.Reply{Text: draft.text.String(), Reasoning: draft.reasoning.String(), Usage: draft.usage.normalised()}
	reason, _, _ := strings.Cut(draft.finish, ":") // Gemini adds the filter's name
	switch {
	case draft.refused || reason == "content_filter":
		reply.Finish = backends.Refused
	case reason == "stop" || reason == "eos" || reason == "eos_token" || reason == "stop_sequence":
		reply.Finish = backends.Finished
	case reason == "length" || reason == "model_length" || reason == "repetition":
		reply.Finish = backends.Truncated
	case reason == "error" || reason == "abort" || reason == "insufficient_system_resource":
		return reply, d.api.Errorf(backends.ErrUnavailable, "the reply ended with %q", draft.finish)
	default:
		return reply, d.api.Errorf(backends.ErrBadReply, "it ended with the unknown reason %q", draft.finish)
	}
	if req.Logprobs && reply.Text != "" && reply.Finish != backends.Refused {
		if len(draft.tokens) == 0 {
			return reply, d.api.Errorf(errors.ErrUnsupported, "the server sent no log-probabilities")
		}
		reply.Tokens = spell.Reply(draft.tokens, reply.Text)
	}
	return reply, nil
}
