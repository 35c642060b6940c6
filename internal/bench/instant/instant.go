// Package instant is a language model that replies at once, so that a benchmark
// times everything but the model. It knows one question: "What follows WORDS?"
package instant

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/qa/lang"
)

const asking = "What follows "

// Question returns the question whose answer is the word after some others.
func Question(words []string) string { return asking + strings.Join(words, " ") + "?" }

// Model is a driver, and a server of OpenAI's chat completions.
type Model struct{}

// Name implements [backends.Driver].
func (Model) Name() string { return "bench:instant" }

// Describe implements [backends.Driver].
func (Model) Describe(context.Context) (backends.Model, error) {
	return backends.Model{Provider: "bench", Name: "instant", Free: true}, nil
}

// Generate implements [backends.Driver].
func (Model) Generate(_ context.Context, req backends.Request) (backends.Reply, error) {
	return backends.Reply{Text: reply(req.Prompt.Messages[len(req.Prompt.Messages)-1].Content), Finish: backends.Finished}, nil
}

func (Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var req struct{ Messages []struct{ Content string } }
	if json.NewDecoder(r.Body).Decode(&req) != nil || len(req.Messages) == 0 {
		http.Error(w, "this is no chat", http.StatusBadRequest)
		return
	}
	text, _ := json.Marshal(reply(req.Messages[len(req.Messages)-1].Content)) // any string can be encoded
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"choices":[{"message":{"content":%s},"finish_reason":"stop"}],"usage":{"prompt_tokens":200,"completion_tokens":9}}`, text)
}

func reply(prompt string) string {
	_, passage, _ := strings.Cut(prompt, "Context: ")
	passage, rest, _ := strings.Cut(passage, "\n")
	switch at := strings.LastIndex(prompt, asking); {
	case strings.HasPrefix(prompt, "Translate"):
		_, members, _ := strings.Cut(prompt, "{")
		return translate("{" + members)
	case at >= 0:
		cue, _, _ := strings.Cut(prompt[at+len(asking):], "?\n")
		return follow(prompt[:at], cue)
	case strings.Contains(prompt, "\nA. "):
		return "The answer is A."
	case strings.HasPrefix(rest, "Question"):
		return lang.NoAnswerMarker
	}
	return pairs(strings.Fields(passage))
}

func follow(text, cue string) string {
	_, after, found := strings.Cut(text, cue+" ")
	if !found {
		return lang.NoAnswerMarker
	}
	return after[:max(strings.IndexAny(after, " \n"), 0)]
}

// pairs writes four questions that have an answer, and one that has none.
func pairs(words []string) string {
	const cue = 5 // words
	if len(words) < 4*(cue+1) {
		return ""
	}
	var text strings.Builder
	for i := range 4 {
		from := words[i*len(words)/4:]
		fmt.Fprintf(&text, "Question: %s\nAnswer: %s\n", Question(from[:cue]), from[cue])
	}
	return fmt.Sprintf("%sQuestion: Who was %s?\nAnswer: %s", &text, strings.Join(words[15:19], " "), lang.NoAnswerMarker)
}

// translate changes a letter of each alphabet in the values of a JSON object.
func translate(object string) string {
	var texts map[string]string
	_ = json.Unmarshal([]byte(object), &texts) // a failure shows as an empty translation
	for key, text := range texts {
		texts[key] = otherLetters.Replace(text)
	}
	translated, _ := json.Marshal(texts) // any string can be encoded
	return string(translated)
}

var otherLetters = strings.NewReplacer("o", "ø", "о", "ө")
