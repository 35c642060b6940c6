package eval_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/spanqa/spanqa/backends/backendtest"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa/eval"
)

var animals = []example.Example{
	example.Choice{Info: example.Info{ID: "1"}, Question: "Was ist ein Vogel?", Options: []string{"Aal", "Amsel"}, Correct: []int{1}},
	example.Choice{Info: example.Info{ID: "2"}, Question: "Was ist ein Fisch?", Options: []string{"Aal", "Amsel"}, Correct: []int{0}},
}

func Example() {
	dir, err := os.MkdirTemp("", "run")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	model := backendtest.Func(func(string) string { return "Antwort: B" })

	runner := eval.Runner{Open: eval.Use(eval.Model{Client: model.Client()}), Dir: dir}
	report, err := runner.Run(context.Background(), eval.Cell{Examples: animals})
	if err != nil {
		fmt.Println(err)
		return
	}
	accuracy := report.Metrics["accuracy"]
	fmt.Printf("%.2f (%.2f to %.2f), chance %.2f\n", accuracy.Value, accuracy.Low, accuracy.High, report.Chance)
	// Output: 0.50 (0.09 to 0.91), chance 0.50
}

// A run is cut into shards, which other machines can work on.
func ExampleRunner_Split() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "run")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	model := backendtest.Func(func(string) string { return "B" })
	runner, cell := eval.Runner{Open: eval.Use(eval.Model{Client: model.Client()}), Dir: dir}, eval.Cell{Examples: animals}

	var shards []eval.Shard
	for shard, err := range runner.Split(ctx, 1, cell) {
		if err != nil {
			panic(err)
		}
		shards = append(shards, shard)
	}

	worker, err := runner.NewWorker(ctx, cell) // on any machine
	if err != nil {
		panic(err)
	}
	defer worker.Close()
	done := func(yield func(eval.Shard, error) bool) {
		for _, shard := range shards {
			if !yield(worker.RunShard(ctx, shard, nil)) {
				return
			}
		}
	}

	report, err := runner.Collect(ctx, done, cell)
	if err != nil {
		panic(err)
	}
	fmt.Println(len(shards), "shards, accuracy", report.Metrics["accuracy"].Value)
	// Output: 2 shards, accuracy 0.5
}

func ExampleCompare() {
	dir, err := os.MkdirTemp("", "runs")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	for name, model := range map[string]*backendtest.Driver{"new": backendtest.Replies("B", "A"), "old": backendtest.Replies("B", "B")} {
		runner := eval.Runner{Open: eval.Use(eval.Model{Client: model.Client()}), Dir: filepath.Join(dir, name), Concurrency: 1}
		if _, err := runner.Run(context.Background(), eval.Cell{Examples: animals}); err != nil {
			panic(err)
		}
	}

	comparison, err := eval.Compare(filepath.Join(dir, "new"), filepath.Join(dir, "old"), eval.CompareOptions{})
	if err != nil {
		panic(err)
	}
	accuracy := comparison.Metrics["accuracy"]
	fmt.Printf("%+.1f with p = %v, so better in %v\n", accuracy.Difference, accuracy.P, comparison.Better)
	// Output: +0.5 with p = 1, so better in []
}

func ExampleGrid() {
	var grid eval.Grid
	for _, err := range []error{grid.Set("data", "dev.json"), grid.Set("shots", 0, 2), grid.Set("instruction_lang", "en", "native")} {
		if err != nil {
			log.Fatal(err)
		}
	}
	cells, err := grid.Cells()
	if err != nil {
		log.Fatal(err)
	}
	for _, cell := range cells {
		fmt.Println(cell.Data, cell.Shots, cell.InstructionLang)
	}
	// Output:
	// dev.json 0 en
	// dev.json 0 native
	// dev.json 2 en
	// dev.json 2 native
}
