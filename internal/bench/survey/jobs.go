//go:build linux

package main

import (
	"fmt"
	"os"

	"github.com/spanqa/spanqa/annotate"
	"github.com/spanqa/spanqa/annotate/distill"
	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/encoder"
	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/qa/eval"
	"github.com/spanqa/spanqa/qa/models"
	"github.com/spanqa/spanqa/qa/models/evalmodels"
	"github.com/spanqa/spanqa/qa/train"
)

var jobFeatures = []feature{
	{
		name: "eval-llm", unit: "questions", small: 10, large: 500,
		sdk: func(in input) func() {
			return evaluation("run", eval.Cell{Model: llm, Data: in.file("questions.jsonl"), Shots: 2})
		},
		command: "eval @questions.jsonl --shots 2 --out run --model " + llm,
	},
	{
		name: "eval-choice", unit: "questions", small: 10, large: 500,
		sdk:     func(in input) func() { return evaluation("run", eval.Cell{Model: llm, Data: in.file("quiz.csv")}) },
		command: "eval @quiz.csv --out run --model " + llm,
	},
	{
		name: "compare", unit: "questions", small: 10, large: 500,
		sdk: func(in input) func() {
			a, b := in.file("llm-run"), in.file("encoder-run")
			return func() { must(eval.Compare(a, b, eval.CompareOptions{})) }
		},
		command: "compare @llm-run @encoder-run",
	},
	{
		name: "translate", unit: "questions", small: 10, large: 1000,
		sdk: func(in input) func() {
			path := in.file("quiz.csv")
			return func() {
				result := must(annotate.Translate(ctx, openClient(), must(datasets.Open(path)).Examples, annotate.TranslateOptions{To: "nb", Dir: "replies"}))
				if len(result.Failures) > 0 {
					check(fmt.Errorf("%+v", result.Failures[0]))
				}
				check(datasets.Write(ctx, "out.jsonl", datasets.All(result.Examples)))
			}
		},
		command: "data translate @quiz.csv out.jsonl --to nb --model " + llm,
	},
	{
		name: "annotate", unit: "documents", small: 10, large: 100,
		sdk: func(in input) func() {
			documents := in.stream("documents")
			return func() {
				must(must(annotate.New(ctx, openClient(), annotate.Options{Lang: "en"})).Run(ctx, documents, "run"))
			}
		},
		command: "annotate @documents --lang en --out run --model " + llm,
	},
	{
		name: "train", unit: "questions", small: 10, large: 3000,
		sdk: func(in input) func() {
			data, options := train.Data{Train: in.stream("questions.jsonl")}, in.training()
			return func() { must(must(train.New(ctx, options)).Run(ctx, data, "reader")) }
		},
		command: "train @questions.jsonl --base @tiny --out reader",
	},
	{
		name: "distill", unit: "documents", small: 10, large: 50,
		sdk: func(in input) func() {
			documents, options := in.stream("documents"), distill.Options{Annotate: annotate.Options{Lang: "en"}, Train: in.training()}
			return func() { must(distill.Run(ctx, openClient(), documents, "reader", options)) }
		},
		command: "distill @documents --lang en --base @tiny --out reader --model " + llm,
	},
	{
		name: "export", unit: "layers", small: 1, large: 6,
		sdk: func(in input) func() {
			model := in.file("llama")
			return func() { check(train.Export(ctx, model, "out.gguf", nil)) }
		},
		command: "export @llama out.gguf",
	},
	{
		name: "pull", unit: "more MB", small: 1, large: 20,
		sdk: func(in input) func() {
			model := in.onHub("padded")
			return func() { must(encoder.Pull(ctx, model, nil)) }
		},
		command: "pull hub@padded",
	},
}

func evaluation(dir string, cell eval.Cell) func() {
	return func() { must(eval.Runner{Open: evalmodels.Opener(models.Options{}), Dir: dir}.Run(ctx, cell)) }
}

func openClient() *backends.Client { return must(models.OpenClient(llm, models.Options{})) }

func (in input) training() train.Options {
	return train.Options{Base: in.file("tiny"), Task: train.Span, Python: os.Getenv("SPANQA_PYTHON")}
}
