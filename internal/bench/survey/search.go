//go:build linux

package main

import (
	"os"

	"github.com/spanqa/spanqa/internal/bench/plainbleve"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/search"
)

var searchFeatures = []feature{
	{
		name: "index", unit: "documents", small: 10, large: 2000,
		sdk: func(in input) func() {
			documents := in.documents()
			return func() { indexOf(documents) }
		},
		peer: peer{"bleve", true, func(in input) float64 {
			documents := in.documents()
			return timed(func() { must(plainbleve.New(documents, "en")) })
		}},
	},
	{
		name: "retrieve", unit: "documents", small: 10, large: 2000,
		sdk: func(in input) func() {
			index := indexOf(in.documents())
			return in.forEachQuestion(func(text string) { must(index.Retrieve(ctx, qa.Query{Text: text, Hits: 5})) })
		},
		peer: peer{"bleve", true, func(in input) float64 {
			index := must(plainbleve.New(in.documents(), "en"))
			return timed(in.forEachQuestion(func(text string) { must(index.Best(text)) }))
		}},
	},
	{
		name: "ask-folder", unit: "documents", small: 10, large: 1000,
		sdk: func(in input) func() {
			folder, model := os.DirFS(in.file("documents")), in.file("tiny")
			return func() {
				index := must(search.Open(search.Options{Dir: "index", Lang: "en"}))
				must(index.Sync(ctx, folder, search.SyncOptions{}))
				must(qa.NewRetrievalReader(index, openReader(model), qa.RetrievalOptions{}).Answer(ctx, qa.About(question)))
				check(index.Close())
			}
		},
		command: "ask QUESTION --docs @documents --index index --lang en --model @tiny",
	},
	{
		name: "many-indexed", unit: "documents", small: 10, large: 1000,
		sdk: func(in input) func() {
			reader, requests := qa.NewRetrievalReader(indexOf(in.documents()), openReader(in.file("tiny")), qa.RetrievalOptions{}), in.searchRequests()
			return func() { answerAll(reader, requests) }
		},
		serve: "--docs @documents --index memory --lang en --model @tiny", requests: input.searchRequests,
	},
}

func indexOf(documents []qa.Passage) *search.Index {
	index := must(search.Open(search.Options{Lang: "en"}))
	check(index.Add(ctx, documents...))
	return index
}

func (s setup) forEachQuestion(find func(text string)) func() {
	questions := s.realQuestions()
	return func() { each(questions, find) }
}

func (in input) searchRequests() (all []request) {
	for _, text := range in.realQuestions() {
		all = append(all, request{Question: text})
	}
	return all
}

func each[T any](all []T, do func(T)) {
	for _, one := range all {
		do(one)
	}
}
