package annotate

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spanqa/spanqa/annotate/passage"
	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/internal/grammar"
	"github.com/spanqa/spanqa/metrics/langid"
	"github.com/spanqa/spanqa/prompt"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/lang"
	"github.com/spanqa/spanqa/qa/span"
)

// Request returns what the model is asked about a passage. It sends nothing.
// [Recipe.Parse] reads the reply, wherever that comes from.
func (a *Annotator) Request(p passage.Passage) (backends.Request, error) {
	shown, err := a.prompt(a.shown(p.Text), a.recipe.languageOf(p))
	if err != nil {
		return backends.Request{}, err
	}
	s := a.options.Settings
	req := backends.Request{
		Prompt: shown, MaxTokens: a.maxTokens(), ContextKey: p.ID,
		Temperature: s.Temperature, TopP: s.TopP, Seed: s.Seed, Thinking: s.Thinking, Adapter: s.Adapter,
	}
	if s.Temperature == nil && a.model.Free {
		req.Temperature = new(0.0)
	}
	if s.Raw {
		req.Prompt, req.Raw, req.Stop = prompt.Prompt{}, shown.Text()+"\n\n", []string{"\n" + a.labels.Context + ":"}
	}
	if a.recipe.Decoding == qa.Constrained {
		req.Grammar, err = a.grammar(p.Text)
	}
	return req, err
}

// languageOf returns the tag of a passage's language, which may be empty.
func (r Recipe) languageOf(p passage.Passage) string {
	if r.Lang != "" {
		return r.Lang
	}
	const enough = 1000 // bytes
	return langid.Guess(p.Text[:min(len(p.Text), enough)])
}

func (a *Annotator) prompt(text, tag string) (prompt.Prompt, error) {
	o, style := &a.options, a.options.Style
	style.Lang = tag
	switch o.Task {
	case ClosedBook:
		return style.ClosedBookPairs(text, o.Count)
	case KeyPhrases:
		return style.KeyPhrasesOf(text, o.Count)
	}
	return style.Pairs(text, o.Count, *o.Unanswerable, o.Shots)
}

// maxTokens leaves room for a language that the model spells out letter by letter.
func (a *Annotator) maxTokens() int {
	each := map[Task]int{Span: 160, ClosedBook: 160, KeyPhrases: 40}[a.options.Task]
	limit := each * (a.options.Count + *a.options.Unanswerable)
	if a.model.ContextSize > 0 {
		limit = min(limit, a.model.ContextSize/3)
	}
	return cmp.Or(a.options.Settings.MaxTokens, limit)
}

// shown returns a passage as it is. Of a whole document that is too long for a
// prompt, it leaves out the middle, and so keeps the opening and the conclusion.
func (a *Annotator) shown(text string) string {
	if a.options.Task != KeyPhrases {
		return text
	}
	room := cmp.Or(a.options.Settings.PromptTokens, min(4096, cmp.Or(a.model.ContextSize/4, 4096)))
	tokens := passage.EstimateTokens(text)
	if tokens <= room {
		return text
	}
	half := len(text) * room / tokens / 2
	opening := lang.WholeWords(text, span.Span{End: len(strings.ToValidUTF8(text[:half], ""))})
	ending := lang.WholeWords(text, span.Span{Start: len(text) - len(strings.ToValidUTF8(text[len(text)-half:], "")), End: len(text)})
	return opening.Of(text) + " … " + ending.Of(text)
}

// grammar holds a reply to the lines that were asked for and, for [Span], its
// answers to the words of the passage.
func (a *Annotator) grammar(text string) (string, error) {
	o := &a.options
	rules, answer := `line ::= [^\n ] [^\n]*`+"\n", "line"
	if o.Task == Span {
		spans, ok := grammar.Spans("span", text)
		if !ok {
			return "", fmt.Errorf("the passage %.40q has no word", text)
		}
		rules, answer = rules+spans, `span "."?`
	}
	items := make([]string, o.Count+*o.Unanswerable)
	for i := range items {
		if i == o.Count {
			answer = grammar.Literal(lang.NoAnswerMarker)
		}
		if o.Task == KeyPhrases {
			items[i] = grammar.Literal(fmt.Sprintf("%d. ", i+1)) + " line"
		} else {
			asks, answers := fmt.Sprintf("%s %d: ", a.labels.Question, i+1), "\n"+a.labels.Answer+": "
			items[i] = grammar.Literal(asks) + " line " + grammar.Literal(answers) + " " + answer
		}
	}
	return "root ::= " + strings.Join(items, ` "\n" `) + ` "\n"?` + "\n" + rules, nil
}
