package qa_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/backends/backendtest"
	"github.com/spanqa/spanqa/qa"
)

func TestTextReader(t *testing.T) {
	for _, test := range []struct {
		reply   string
		numeric bool
		status  qa.Status
		text    string
	}{
		{"Antwort: **Wien**.", false, qa.Answered, "Wien"},
		{"2 mal 617,25.\nAntwort: 1.234,5 Euro", true, qa.Answered, "1234.5"},
		{"Sehr viel.", true, qa.Unparsed, ""},
		{"<no-answer>", false, qa.NoAnswer, ""},
	} {
		reader, err := qa.NewLLMTextReader(t.Context(), backendtest.Replies(test.reply).Client(), qa.LLMTextOptions{})
		if err != nil {
			t.Fatal(err)
		}
		a, err := reader.Answer(t.Context(), qa.TextQuestion{Text: "Was?", Lang: "de", Numeric: test.numeric})
		if err != nil || a.Status != test.status || a.Text != test.text || a.Reply != test.reply {
			t.Errorf("%q gave %+v, %v; want %s, %q", test.reply, a, err, test.status, test.text)
		}
	}
}

func TestAnEchoedPromptIsNoAnswer(t *testing.T) {
	const question, text = "How many arches has the bridge?", "The bridge has 9 arches."
	for name, echo := range map[string]func(prompt string) string{
		"all":          func(prompt string) string { return prompt },
		"instruction":  func(prompt string) string { return strings.Split(prompt, "\n\n")[0] },
		"the end":      func(prompt string) string { return text + strings.Split(prompt, text)[1] },
		"the question": func(string) string { return question },
	} {
		client := backendtest.Func(echo).Client()
		texts, textErr := qa.NewLLMTextReader(t.Context(), client, qa.LLMTextOptions{})
		spans, spanErr := qa.NewLLMReader(t.Context(), client, qa.LLMOptions{})
		if err := errors.Join(textErr, spanErr); err != nil {
			t.Fatal(err)
		}
		for _, numeric := range []bool{false, true} {
			if a, err := texts.Answer(t.Context(), qa.TextQuestion{Text: question, Context: text, Numeric: numeric}); err != nil || a.Status != qa.Unparsed {
				t.Errorf("%s: got %s, %q, %v", name, a.Status, a.Text, err)
			}
		}
		if a, err := spans.Answer(t.Context(), qa.About(question, text)); err != nil || a.Status != qa.Ungrounded {
			t.Errorf("%s, as a span: got %s, %q, %v", name, a.Status, a.Text, err)
		}
	}
}
