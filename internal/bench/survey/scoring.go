//go:build linux

package main

import (
	"github.com/spanqa/spanqa/datasets/predictions"
	"github.com/spanqa/spanqa/metrics"
)

var scoringFeatures = []feature{
	metricFeature("f1", "transformers", "em", "f1"),
	metricFeature("bleu", "bleuscore", "bleu"),
	metricFeature("chrf", "fastchrf", "chrf"),
	metricFeature("rouge", "rouge-score-rs", "rouge1", "rouge2", "rougeL"),
	{
		name: "score", unit: "pairs", small: 10, large: 10_000,
		sdk: func(in input) func() {
			predicted, references := predictions.File{Path: in.file("translations.txt")}, predictions.File{Path: in.file("references.txt")}
			return func() {
				scorer := must(metrics.New(metrics.Options{Lang: "de", Metrics: []string{"f1", "bleu", "rougeL"}}))
				table := scorer.NewTable()
				for counts, err := range scorer.CountAll(ctx, must(predictions.WithReferences(predicted, references)).All()) {
					check(table.Add(must(counts, err), ""))
				}
				must(table.Estimates())
			}
		},
		command: "score --references @references.txt --predictions @translations.txt --lang de --metrics f1,bleu,rougeL --intervals",
	},
}

func metricFeature(name, peer string, names ...string) feature {
	return feature{
		name: name, unit: "pairs", small: 10, large: 10_000,
		sdk: func(in input) func() {
			predicted, references := in.translations()
			var lists [][]string
			each(references, func(text string) { lists = append(lists, []string{text}) })
			return func() { must(metrics.Corpus(ctx, predicted, lists, metrics.Options{Lang: "de", Metrics: names})) }
		},
		peer: scoringPeer(peer, name),
	}
}
