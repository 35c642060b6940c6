package train_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/qa/train"
)

// Generated pairs come first, and human labels after them. The folder is then a
// model for encoder.Open.
func Example() {
	ctx := context.Background()
	trainer, err := train.New(ctx, train.Options{Base: "hf:FacebookAI/xlm-roberta-base", Progress: os.Stderr})
	if err != nil {
		log.Fatal(err)
	}
	report, err := trainer.Run(ctx, train.Data{
		Train: datasets.Source{Path: "pairs.json"}.Stream(ctx, nil),
		Then:  datasets.Source{Path: "labelled.json"}.Stream(ctx, nil),
	}, "reader")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report)
}

// A language model learns from documents. The report names the files that llama-server takes.
func Example_languageModel() {
	ctx := context.Background()
	trainer, err := train.New(ctx, train.Options{Base: "hf:HuggingFaceTB/SmolLM2-360M-Instruct", Preset: "swedish-text"})
	if err != nil {
		log.Fatal(err)
	}
	report, err := trainer.Run(ctx, train.Data{Train: datasets.Source{Path: "reports.jsonl"}.Stream(ctx, nil)}, "tuned")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.GGUF.Model, report.GGUF.Curve)
}

func ExampleExport() {
	if err := train.Export(context.Background(), "hf:HuggingFaceTB/SmolLM2-360M-Instruct", "smol.gguf", os.Stderr); err != nil {
		log.Fatal(err)
	}
}
