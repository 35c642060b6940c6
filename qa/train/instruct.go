package train

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/chatparts"
	"github.com/spanqa/spanqa/prompt"
	"github.com/spanqa/spanqa/prompt/chat"
)

// An instructor makes the rows of the task [Instruct]: a prompt as inference sends it, and the reply.
type instructor struct {
	*languageModel
	settings Settings
	chat     *chat.Template
	gap      string  // what the template puts before a reply
	closing  []int32 // and after it, up to the token at which a model stops
}

func newInstructor(m *languageModel, s Settings) (*instructor, error) {
	_, badStyle := prompt.New(s.Style, prompt.Shots[example.Choice]{})
	template, err := m.chatTemplate(s.ChatTemplate)
	if err := cmp.Or(badStyle, err); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrOptions, err)
	}
	in := &instructor{languageModel: m, settings: s, chat: template}
	return in, in.learnFrame()
}

// chatTemplate returns the named template, or else the one that llama-server will apply to the model.
func (m *languageModel) chatTemplate(name string) (*chat.Template, error) {
	if name == "" && m.template == "" {
		name = "chatml"
	}
	dir := cmp.Or(name, m.dir)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return chat.Named(name)
	}
	// Some templates state the date, and a job that goes on tomorrow must get the same rows.
	return chat.Load(dir, map[string]any{"enable_thinking": false, "strftime_now": time.Date(2025, time.July, 1, 0, 0, 0, 0, time.UTC)})
}

// learnFrame finds what the template puts around a reply.
func (in *instructor) learnFrame() error {
	exchange := []prompt.Message{{Role: prompt.User, Content: "question"}, {Role: prompt.Assistant, Content: "reply"}}
	cue, err := in.render(exchange[:1])
	if err != nil {
		return err
	}
	parts, err := chatparts.Split(exchange, in.chat.Transcript)
	if err != nil {
		return err
	}
	last := len(parts) - 1
	if last < 0 || parts[last-1].Text != "reply" {
		return errors.New("the chat template leaves out the assistant's reply")
	}
	if strings.HasSuffix(parts[last-2].Text, " ") && !strings.HasSuffix(cue, " ") {
		in.gap = " "
	}
	in.closing = []int32{in.end}
	if at, token := in.nextSteering(parts[last].Text); at >= 0 && token.control {
		in.closing = append(in.continuing(parts[last].Text[:at]), token.id)
	}
	return nil
}

func (in *instructor) render(messages []prompt.Message) (string, error) {
	text, err := in.chat.Render(prompt.Prompt{Messages: messages})
	return chatparts.WithoutThought(text), err
}

func (in *instructor) rows(e example.Example) ([]row, Reason, error) {
	messages, reply, reason, err := in.exchange(e)
	if reason != "" || err != nil {
		return nil, reason, err
	}
	asked, err := in.encode(messages)
	if err != nil {
		return nil, "", fmt.Errorf("example %s: %w", e.About().ID, err)
	}
	answer := append(in.continuing(in.gap+reply), in.closing...)
	if len(asked)+len(answer) > in.longest {
		return nil, TooLong, nil
	}
	return []row{lmRow(asked, answer, on(in.settings.PromptLoss))}, "", nil
}

// exchange returns what a model is asked about an example, and what it should reply.
func (in *instructor) exchange(e example.Example) ([]prompt.Message, string, Reason, error) {
	style := in.settings.Style
	style.Lang = cmp.Or(style.Lang, e.About().Column("lang"), e.About().Column("language"))
	switch e := e.(type) {
	case example.Extractive:
		switch {
		case blank(e.Question) || blank(e.Context):
			return nil, "", Empty, nil
		case !e.Answerable() && style.AlwaysAnswer:
			return nil, "", NoKey, nil
		}
		return asReader(style, e, NotSpan)
	case example.Choice:
		if blank(e.Question) || len(e.Options) < 2 {
			return nil, "", Empty, nil
		}
		return asReader(style, e, NoKey)
	case example.FreeText:
		switch {
		case blank(e.Question):
			return nil, "", Empty, nil
		case in.settings.ReaderPrompt:
			return asReader(style, e, NoKey)
		case len(e.Answers) == 0 || blank(e.Answers[0]):
			return nil, "", NoKey, nil
		}
		return style.Follow(e.Question, e.Context).Messages, strings.TrimSpace(e.Solution + "\n" + e.Answers[0]), "", nil
	}
	return nil, "", "", fmt.Errorf("the task %s takes questions or instructions, and %s is a %s: use the task %s", Instruct, e.About().ID, e.Kind(), Text)
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

func asReader[T prompt.Item](style prompt.Style, e T, unsolved Reason) ([]prompt.Message, string, Reason, error) {
	prompts, err := prompt.New(style, prompt.Shots[T]{})
	if err != nil {
		return nil, "", "", fmt.Errorf("%w: %w", ErrOptions, err)
	}
	p, reply, err := prompts.Solved(e)
	if errors.Is(err, prompt.ErrUnsolved) {
		return nil, "", unsolved, nil
	}
	return p.Messages, reply, "", err
}

// encode returns the tokens of a prompt. As in package llamacpp, it is cut into the
// template's parts and the messages only if these hold what looks like a control token.
func (in *instructor) encode(messages []prompt.Message) (ids []int32, err error) {
	text, err := in.render(messages)
	parts := []chatparts.Part{{Text: text, Trusted: true}}
	steers := func(m prompt.Message) bool { at, _ := in.nextSteering(m.Content); return at >= 0 }
	if errors.Is(err, chat.ErrControlToken) || slices.ContainsFunc(messages, steers) {
		parts, err = chatparts.Split(messages, in.render)
	}
	for _, part := range parts {
		if part.Trusted {
			ids = append(ids, in.trusted(part.Text)...)
		} else {
			ids = append(ids, in.plain(part.Text)...)
		}
	}
	if len(ids) == 0 || !slices.Equal(ids[:len(in.prefix)], in.prefix) {
		ids = slices.Concat(in.prefix, ids)
	}
	return ids, err
}
