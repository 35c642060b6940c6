//go:build linux

package main

import (
	"os"
	"slices"

	"github.com/spanqa/spanqa/backends/encoder"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/calibrate"
	"github.com/spanqa/spanqa/qa/models"
)

var readingFeatures = []feature{
	{
		name: "ask", unit: "paragraphs", small: 1, large: 3,
		sdk:     func(in input) func() { return in.askLongText(encoder.English) },
		command: "ask QUESTION --file @long.txt",
		serve:   "--lang en", requests: input.longRequest,
	},
	{
		name: "ask-tiny", unit: "paragraphs", small: 1, large: 300,
		sdk:     func(in input) func() { return in.askLongText(in.file("tiny")) },
		command: "ask QUESTION --file @long.txt --model @tiny",
		serve:   "--model @tiny", requests: input.longRequest,
	},
	{
		name: "ask-llm", unit: "paragraphs", small: 1, large: 300,
		sdk:     func(in input) func() { return in.askLongText(llm) },
		command: "ask QUESTION --file @long.txt --prompt-tokens 2000 --model " + llm,
		serve:   "--prompt-tokens 2000 --model " + llm, requests: input.longRequest,
	},
	{
		name: "many-tiny", unit: "questions", small: 10, large: 500,
		sdk:   func(in input) func() { return in.askMany(in.file("tiny")) },
		serve: "--model @tiny", requests: input.manyRequests,
	},
	{
		name: "many-llm", unit: "questions", small: 10, large: 500,
		sdk:   func(in input) func() { return in.askMany(llm) },
		serve: "--prompt-tokens 2000 --model " + llm, requests: input.manyRequests,
	},
	{
		name: "calibrate", unit: "questions", small: 50, large: 500,
		sdk: func(in input) func() {
			data, model := in.file("questions.jsonl"), in.file("tiny")
			return func() {
				must(calibrate.Fit(must(calibrate.Try(ctx, openReader(model), read[example.Extractive](data), calibrate.Options{})), 0))
			}
		},
		command: "calibrate @questions.jsonl --model @tiny --target 0 --out calibration.json",
	},
}

func openReader(model string) qa.Reader {
	return must(models.OpenReader(ctx, model, models.Options{LLM: qa.LLMOptions{Settings: qa.Settings{PromptTokens: 2000}}}))
}

// askLongText includes opening the model, as the command must.
func (in input) askLongText(model string) func() {
	text := string(must(os.ReadFile(in.file("long.txt"))))
	return func() { must(openReader(model).Answer(ctx, qa.About(question, text))) }
}

func (in input) longRequest() []request {
	return []request{{Question: question, Context: in.longText()}}
}

func (in input) askMany(model string) func() {
	reader, requests := openReader(model), in.manyRequests()
	return func() { answerAll(reader, requests) }
}

func (in input) manyRequests() (all []request) {
	for _, e := range in.questions() {
		all = append(all, request{e.Question, e.Context, e.Column("lang")})
	}
	return all
}

// answerAll does through the SDK what the service does with some requests.
func answerAll(reader qa.Reader, requests []request) {
	questions := make([]qa.Question, len(requests))
	for i, r := range requests {
		if questions[i] = (qa.Question{Text: r.Question, Lang: r.Lang}); r.Context != "" {
			questions[i].Passages = []qa.Passage{{Text: r.Context}}
		}
	}
	for _, err := range qa.AnswerAll(ctx, reader, slices.Values(questions), callers) {
		check(err)
	}
}
