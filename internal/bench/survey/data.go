//go:build linux

package main

import (
	"fmt"
	"iter"

	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
)

var dataFeatures = []feature{
	openFeature("json", "json", "squad", 10_000),
	openFeature("jsonl", "json", "flat", 10_000),
	openFeature("parquet", "pandas", "parquet", 10_000),
	openFeature("csv", "pandas", "csv", 10_000),
	openFeature("xlsx", "pandas", "xlsx", 5000),
	{
		name: "stats", unit: "questions", small: 10, large: 10_000,
		sdk: func(in input) func() {
			examples := in.stream("questions.json")
			return func() { must(datasets.Describe(examples, "")) }
		},
		command: "data stats @questions.json",
	},
	{
		name: "convert", unit: "questions", small: 10, large: 10_000,
		sdk: func(in input) func() {
			source := datasets.Source{Path: in.file("questions.json")}
			return func() { must(source.Convert(ctx, "out.parquet")) }
		},
		command: "data convert @questions.json out.parquet",
	},
	{
		name: "clean", unit: "questions", small: 10, large: 5000,
		sdk: rewriting("quiz.csv", func(all []example.Example) [][]example.Example {
			kept, _, err := datasets.Clean(all, datasets.CleanOptions{})
			return [][]example.Example{must(kept, err)}
		}),
		command: "data clean @quiz.csv out.jsonl",
	},
	{
		name: "sample", unit: "questions", small: 10, large: 10_000,
		sdk: rewriting("questions.jsonl", func(all []example.Example) [][]example.Example {
			return [][]example.Example{must(datasets.Sample(all, datasets.SampleOptions{Count: 6, By: "lang"}))}
		}),
		command: "data sample @questions.jsonl out.jsonl --count 6 --by lang",
	},
	{
		name: "split", unit: "questions", small: 50, large: 10_000,
		sdk: rewriting("questions.jsonl", func(all []example.Example) [][]example.Example {
			return must(datasets.Split(all, datasets.SplitOptions{Shares: []float64{80, 10, 10}}))
		}),
		command: "data split @questions.jsonl out",
	},
}

func openFeature(format, peer, loader string, large int) feature {
	return feature{
		name: "open-" + format, unit: "questions", small: 10, large: large,
		sdk: func(in input) func() {
			path := in.file("questions." + format)
			return func() { must(datasets.Open(path)) }
		},
		peer: loadingPeer(peer, loader, "questions."+format),
	}
}

// rewriting reads a file, and writes each of the sets that are made of it.
func rewriting(file string, change func([]example.Example) [][]example.Example) func(input) func() {
	return func(in input) func() {
		path := in.file(file)
		return func() {
			for i, set := range change(must(datasets.Open(path)).Examples) {
				check(datasets.Write(ctx, fmt.Sprint(i, ".jsonl"), datasets.All(set)))
			}
		}
	}
}

func (in input) stream(file string) iter.Seq2[example.Example, error] {
	return datasets.Source{Path: in.file(file)}.Stream(ctx, nil)
}
