package train_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/llamacpp"
	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/prompt"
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

// A language model learns from documents, each after the key phrases that it has
// written for it. The report names the files that llama-server takes.
func ExampleAddKeyPhrases() {
	ctx := context.Background()
	const base = "hf:HuggingFaceTB/SmolLM2-360M-Instruct"
	if err := train.Export(ctx, base, "base.gguf", os.Stderr); err != nil {
		log.Fatal(err)
	}
	trainer, err := train.New(ctx, train.Options{Base: base, Preset: "swedish-text", Settings: train.Settings{KeyPhrases: true}})
	if err != nil {
		log.Fatal(err)
	}
	writer := backends.New(llamacpp.Open("base.gguf", llamacpp.Options{}), backends.Options{CacheDir: "replies"})
	documents := train.AddKeyPhrases(ctx, writer, prompt.Style{}, datasets.Source{Path: "reports.jsonl"}.Stream(ctx, nil))
	report, err := trainer.Run(ctx, train.Data{Train: documents}, "tuned")
	if err := errors.Join(err, writer.Close()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.GGUF.Model, report.GGUF.Curve)
}
