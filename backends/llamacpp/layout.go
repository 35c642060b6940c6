package llamacpp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/internal/chatparts"
	"github.com/spanqa/spanqa/prompt"
)

type part = chatparts.Part

// followedBy returns the parts with text added to the last.
func followedBy(parts []part, text string) []part {
	parts = slices.Clone(parts)
	parts[len(parts)-1].Text += text
	return parts
}

// layout returns a request's prompt as one or more parts. The last may be followed by more.
//
// Tokens can differ at the seam between two parts. So a conversation is cut
// into the template's parts and the caller's only if the latter are not plain.
func (d *Driver) layout(ctx context.Context, req backends.Request, more string) ([]part, error) {
	messages, opening := req.Prompt.Messages, req.Prompt.Opening
	if len(messages) == 0 {
		return []part{{Text: req.Raw + opening}}, nil
	}
	var given strings.Builder
	for _, m := range messages {
		given.WriteString(m.Content + "\n")
	}
	plain, err := d.isPlain(ctx, given.String()+opening+more)
	if err != nil {
		return nil, err
	}
	if plain {
		text, err := d.render(ctx, messages, req.Thinking)
		return []part{{Text: text + opening, Trusted: true}}, err
	}

	parts, err := chatparts.Split(messages, func(standIns []prompt.Message) (string, error) { return d.render(ctx, standIns, req.Thinking) })
	if err == nil && parts == nil {
		err = badReply("the chat template shows none of the messages")
	}
	return append(parts, part{Text: opening}), err
}

// render applies the chat template.
func (d *Driver) render(ctx context.Context, messages []prompt.Message, thinking backends.Thinking) (string, error) {
	var reply struct {
		Prompt string `json:"prompt"`
	}
	var err error
	if d.template != nil {
		if reply.Prompt, err = d.template.Render(prompt.Prompt{Messages: messages}); err != nil {
			return "", fmt.Errorf("%w: %w", backends.ErrBadRequest, err)
		}
	} else {
		body := map[string]any{"messages": messages, "chat_template_kwargs": map[string]bool{"enable_thinking": thinking.On()}}
		if err = d.post(ctx, "/apply-template", body, &reply); err != nil {
			return "", err
		}
	}
	switch text := reply.Prompt; {
	case text == "":
		return "", badReply("the chat template gave no text")
	case strings.HasSuffix(text, chatparts.HarmonyCue) && thinking.On():
		return "", fmt.Errorf("%w: thinking in this model's format; use the server as an OpenAI-compatible one", errors.ErrUnsupported)
	case !thinking.On():
		return chatparts.WithoutThought(text), nil
	}
	return reply.Prompt, nil
}

func (d *Driver) encode(ctx context.Context, parts []part) ([]token, error) {
	var all []token
	for _, p := range parts {
		var tokens []token
		var err error
		if p.Trusted {
			tokens, err = d.tokenize(ctx, tokenization{Text: p.Text, ControlTokens: true})
		} else {
			tokens, err = d.plainTokens(ctx, p.Text)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, tokens...)
	}
	return all, nil
}
