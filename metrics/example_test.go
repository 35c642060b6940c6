package metrics_test

import (
	"context"
	"fmt"
	"log"

	"github.com/spanqa/spanqa/metrics"
)

func Example() {
	fmt.Println(metrics.ExactMatch("«Кобзар»", "кобзар"))
	fmt.Println(metrics.F1("on the sea", "the Black Sea", "Odesa"))
	fmt.Println(metrics.ROUGE1("Київ", "Київ"), metrics.ROUGE1("Bär", "Bör"))
	fmt.Println(metrics.ROUGE2("a red door", "a red gate"), metrics.ROUGEL("a b c d", "a c b d"))
	fmt.Printf("%.2f %.2f\n", metrics.BLEU("the ferry leaves", "the ferry leaves at noon"), metrics.ChrF("ferry", "ferry"))
	// Output:
	// 1
	// 0.5
	// 1 0
	// 0.5 0.75
	// 0.51 1.00
}

func ExampleCorpus() {
	predictions := []string{"the ferry leaves at noon", "bread is sold out"}
	references := [][]string{{"the ferry leaves at noon"}, {"we have no more bread today"}}
	report, err := metrics.Corpus(context.Background(), predictions, references, metrics.Options{Metrics: []string{"bleu"}})
	if err != nil {
		log.Fatal(err)
	}
	bleu := report.Metrics["bleu"]
	fmt.Printf("%.4f %s\n", bleu.Value, bleu.Signature)
	// Output: 0.5003 bleu|nrefs:1|case:mixed|eff:no|tok:13a|smooth:exp|spanqa:1
}

func ExampleCompare() {
	scorer, err := metrics.New(metrics.Options{Lang: "de"})
	if err != nil {
		log.Fatal(err)
	}
	tableOf := func(predictions ...string) *metrics.Table {
		table := scorer.NewTable()
		for _, prediction := range predictions {
			counts, err := scorer.Count(metrics.Item{Prediction: prediction, References: []string{"der Rhein"}})
			if err == nil {
				err = table.Add(counts, "") // questions on one context would give it here
			}
			if err != nil {
				log.Fatal(err)
			}
		}
		return table
	}
	tuned, base := tableOf("Rhein", "Rhein", "Rhein", "Main"), tableOf("Rhein", "Elbe", "Elbe", "Main")
	estimates, err := tuned.Estimates()
	if err != nil {
		log.Fatal(err)
	}
	comparisons, err := metrics.Compare(tuned, base)
	if err != nil {
		log.Fatal(err)
	}
	em, gain := estimates["em"], comparisons["em"]
	fmt.Printf("%.2f (%.2f to %.2f), %+.2f, p = %.2f by %s\n", em.Value, em.Low, em.High, gain.Difference, gain.P, gain.Test)
	// Output: 0.75 (0.30 to 0.95), +0.50, p = 0.50 by mcnemar
}
