//go:build linux

package main

import (
	"strings"

	"github.com/spanqa/spanqa/backends/tokenizer"
	"github.com/spanqa/spanqa/backends/tokenizer/fit"
	"github.com/spanqa/spanqa/backends/tokenizer/tiktoken"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/metrics/langid"
	"github.com/spanqa/spanqa/prompt"
	"github.com/spanqa/spanqa/prompt/chat"
	"github.com/spanqa/spanqa/qa/extract"
	"github.com/spanqa/spanqa/qa/lang"
)

const (
	xlmr  = "hf:FacebookAI/xlm-roberta-base"
	o200k = "o200k_base"
)

var textFeatures = []feature{
	{
		name: "align", unit: "replies", small: 10, large: 10_000,
		sdk: func(in input) func() {
			replies := in.replies()
			return func() {
				each(replies, func(r reply) { _, _ = extract.Parser{Lang: r.Lang}.Span(r.Reply, r.Context, r.Question) }) // some have no span
			}
		},
		peer: rapidFuzz,
	},
	{
		name: "prompt", unit: "questions", small: 10, large: 5000,
		sdk: func(in input) func() {
			questions, template := in.questions(), must(chat.Named("chatml"))
			return func() {
				builder := must(prompt.New(prompt.Style{Turns: true}, prompt.Shots[example.Extractive]{N: 4, Pool: questions, PerItem: true}))
				each(questions, func(e example.Extractive) { must(template.Render(must(builder.In(e.Column("lang")).Build(e)))) })
			}
		},
	},
	{
		name: "segment", unit: "paragraphs", small: 1, large: 3000,
		sdk: func(in input) func() {
			l := lang.Get("")
			return in.forEachParagraph(func(text string) { l.Sentences(text); l.Words(l.Fold(text)) })
		},
	},
	{
		name: "langid", unit: "paragraphs", small: 1, large: 300,
		sdk: func(in input) func() { return in.forEachParagraph(func(text string) { langid.Guess(text) }) },
	},
	{
		name: "tokenize-xlmr", unit: "paragraphs", small: 1, large: 3000,
		sdk: func(in input) func() {
			t := must(tokenizer.Open(ctx, xlmr))
			return in.forEachParagraph(func(text string) { t.Encode(text) })
		},
		peer: tokenizers,
	},
	{
		name: "count-o200k", unit: "paragraphs", small: 1, large: 3000,
		sdk: func(in input) func() {
			counter := must(tiktoken.New(o200k))
			counter.Count("") // loads its table
			return in.forEachParagraph(func(text string) { counter.Count(text) })
		},
		peer: pythonTiktoken,
	},
	{
		name: "tokens", unit: "questions", small: 10, large: 5000,
		sdk: func(in input) func() {
			examples := in.stream("questions.jsonl")
			return func() {
				must(fit.Measure(ctx, fit.Texts(examples), must(tokenizer.Open(ctx, xlmr)), must(tiktoken.New(o200k))))
			}
		},
		command: "tokens @questions.jsonl -m " + xlmr + " -m openai:gpt-4o",
	},
}

func (in input) forEachParagraph(do func(text string)) func() {
	paragraphs := in.paragraphs()
	return func() { each(paragraphs, do) }
}

// A reply is a case of the alignment benchmark.
type reply struct {
	Kind     string `json:"kind"`
	Lang     string `json:"lang"`
	Context  string `json:"context"`
	Question string `json:"question"`
	Gold     string `json:"gold"`
	Reply    string `json:"reply"`
}

// replies gives the answers in turn as they stand, in quotes and capitals, with one more letter, and from elsewhere.
func (in input) replies() (all []reply) {
	questions := in.questions()
	for i, e := range questions {
		gold := e.Answers[0].Text
		text := []string{gold, `"` + strings.ToUpper(gold) + `"`, gold + "s", questions[(i+7)%in.N].Answers[0].Text}[i%4]
		all = append(all, reply{"any", e.Column("lang"), e.Context, e.Question, gold, text})
	}
	return all
}
