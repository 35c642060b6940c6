// Command search measures retrieval, limits, calibration and the service.
// docs/search.md and docs/serving.md have the commands and their results.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"path/filepath"
	"slices"
	"time"

	"github.com/spanqa/spanqa/backends/encoder"
	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/metrics"
	"github.com/spanqa/spanqa/qa"
)

var (
	data      = flag.String("data", "", "the folder of public data sets")
	questions = flag.Int("questions", 300, "how many to draw for the model to read")
	precision = flag.String("precision", "int8", "of the encoder")
	reuse     = flag.Bool("reuse", false, "for windows: read each window once for all limits, and time nothing")
)

var ctx = context.Background()

const squad1 = "squad/dev-v1.1.reassembled.json"

func main() {
	log.SetFlags(0)
	flag.Parse()
	measure := map[string]func(){
		"recall": recall, "corpus": corpus, "windows": windows, "threshold": threshold, "service": service,
	}[flag.Arg(0)]
	if measure == nil || *data == "" {
		log.Fatal("usage: search -data DIR [flags] recall|corpus|windows|threshold|service")
	}
	measure()
}

func load(name string) []example.Extractive {
	return must(example.As[example.Extractive](must(datasets.Open(filepath.Join(*data, name))).Examples))
}

func draw(all []example.Extractive) []example.Extractive {
	return must(datasets.Sample(all, datasets.SampleOptions{Count: min(*questions, len(all)), Seed: 1}))
}

// paragraphs returns each context once.
func paragraphs(examples []example.Extractive) (documents []qa.Passage) {
	seen := map[string]bool{}
	for _, e := range examples {
		if !seen[e.Context] {
			seen[e.Context], documents = true, append(documents, qa.Passage{ID: fmt.Sprint(len(documents)), Text: e.Context})
		}
	}
	return documents
}

func openModel() *encoder.Model {
	return must(encoder.Open(ctx, encoder.English, encoder.Options{Precision: encoder.Precision(*precision)}))
}

// A tally is the scores and times of one way of answering.
type tally struct {
	table *metrics.Table
	times []time.Duration
	read  int // windows
}

var scorer = must(metrics.New(metrics.Options{}))

func newTally() *tally { return &tally{table: scorer.NewTable()} }

func (t *tally) ask(reader qa.Reader, q qa.Question, e example.Extractive) {
	start := time.Now()
	answer, err := reader.Answer(ctx, q)
	t.times, t.read = append(t.times, time.Since(start)), t.read+answer.Read.Done
	check(t.table.Add(must(scorer.Count(metrics.Item{Prediction: answer.Text, References: e.References(), Failed: err != nil})), e.Context))
}

func (t *tally) f1() string {
	f1 := must(t.table.Estimates())["f1"]
	return fmt.Sprintf("%.1f (%.1f to %.1f)", 100*f1.Value, 100*f1.Low, 100*f1.High)
}

// percentile returns milliseconds.
func percentile(times []time.Duration, p int) float64 {
	return slices.Sorted(slices.Values(times))[(len(times)-1)*p/100].Seconds() * 1000
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
