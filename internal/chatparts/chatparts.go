// Package chatparts keeps a chat template's text apart from the messages in it, so that
// only the template can write a control token. Inference and training share it.
package chatparts

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spanqa/spanqa/prompt"
)

// A Part is a stretch of a prompt that is tokenized by itself.
type Part struct {
	Text    string
	Trusted bool // what looks like a control token in it is one
}

// standIn is a message's number between two private-use characters.
var standIn = regexp.MustCompile("\uE000([0-9]+)\uE001")

// Split renders a conversation with stand-ins for its messages, and returns the
// template's parts and the messages by turns. The first and the last are the
// template's. There are none if it shows no message.
func Split(messages []prompt.Message, render func([]prompt.Message) (string, error)) (parts []Part, err error) {
	standIns := slices.Clone(messages)
	for i := range standIns {
		standIns[i].Content = fmt.Sprintf("\uE000%d\uE001", i)
	}
	text, err := render(standIns)
	if err != nil {
		return nil, err
	}
	end := 0
	for _, at := range standIn.FindAllStringSubmatchIndex(text, -1) {
		if i, err := strconv.Atoi(text[at[2]:at[3]]); err == nil && i < len(messages) {
			parts = append(parts, Part{Text: text[end:at[0]], Trusted: true}, Part{Text: messages[i].Content})
			end = at[1]
		}
	}
	if parts == nil {
		return nil, nil
	}
	return append(parts, Part{Text: text[end:], Trusted: true}), nil
}

var marker = regexp.MustCompile(`^(<.*\pL.*>|\[.*\pL.*\])$`)

// IsMarker reports whether a token looks like <think> or [TOOL_CALLS]. These steer a
// model as control tokens do, but tokenizers find them even in plain text.
func IsMarker(token string) bool { return marker.MatchString(token) }

// ThoughtMark is what a model's reasoning begins with.
const ThoughtMark = "<think>"

// OpensThought reports whether a rendered prompt ends as it does if the model
// reasons, and its template knows nothing of enable_thinking.
func OpensThought(text string) bool {
	return strings.HasSuffix(strings.TrimRight(text, "\n"), ThoughtMark)
}

// HarmonyCue is how a rendered prompt ends for gpt-oss, which then chooses whether to reason.
const HarmonyCue = "<|start|>assistant"

// WithoutThought returns a rendered prompt after which the model can only give its reply.
func WithoutThought(text string) string {
	switch {
	case strings.HasSuffix(text, HarmonyCue):
		return text + "<|channel|>final<|message|>"
	case OpensThought(text):
		return strings.TrimRight(text, "\n") + "\n\n</think>\n\n"
	}
	return text
}
