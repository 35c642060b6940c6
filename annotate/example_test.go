package annotate_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/spanqa/spanqa/annotate"
	"github.com/spanqa/spanqa/annotate/passage"
	"github.com/spanqa/spanqa/backends/backendtest"
	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
)

func Example() {
	ctx := context.Background()
	documents := []example.Document{{Text: "The mill at Ravna ground rye until a fire in 1902."}}
	// This stands in for a model. It writes two pairs, and then answers the one that is a span.
	client := backendtest.Replies("Q: What did the mill grind?\nA: Rye.\nQ: Who ran the mill?\nA: monks", "rye").Client()

	annotator, err := annotate.New(ctx, client, annotate.Options{Lang: "en", Passages: passage.Options{MinTokens: 10}})
	if err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "pairs")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	report, err := annotator.Run(ctx, datasets.All(documents), dir)
	fmt.Println(report.Generated, report.Kept, report.Repaired, report.Dropped[annotate.NotSpan], err)
	// Output: 2 1 1 1 <nil>
}

// A run is cut into shards, which other machines can work on.
func ExampleAnnotator_Split() {
	ctx := context.Background()
	documents := datasets.All([]example.Document{{Text: "The mill at Ravna ground rye until a fire in 1902."}})
	client := backendtest.Replies("Q: What did the mill grind?\nA: rye", "rye").Client()
	annotator, err := annotate.New(ctx, client, annotate.Options{Lang: "en", Passages: passage.Options{MinTokens: 10}})
	if err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "pairs")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	var shards []annotate.Shard
	for shard, err := range annotator.Split(ctx, 0, documents, dir) {
		if err != nil {
			panic(err)
		}
		shards = append(shards, shard)
	}
	done := func(yield func(annotate.Shard, error) bool) {
		for _, shard := range shards {
			if !yield(annotator.RunShard(ctx, shard, nil)) { // on any machine, with the same options
				return
			}
		}
	}
	report, err := annotator.Collect(ctx, done, documents, dir)
	fmt.Println(report.Kept, err)
	// Output: 1 <nil>
}
