// Prompts tests whether a model does better on a translated benchmark when it is
// instructed in that language, or in English. It needs llama-server on the PATH.
//
//	go run ./examples/prompts -model model.gguf
//	go run ./examples/prompts -model model.gguf -data arc-lt.jsonl -lang lt -limit 500 -out runs/arc
//
// "spanqa data translate" makes such a benchmark. After a stop, the same command goes on.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/llamacpp"
	"github.com/spanqa/spanqa/prompt"
	"github.com/spanqa/spanqa/qa/eval"
)

var (
	model = flag.String("model", "model.gguf", "a GGUF file")
	data  = flag.String("data", "examples/studies/data/de-quiz.csv", "the benchmark")
	lang  = flag.String("lang", "de", "its language")
	limit = flag.Int("limit", 0, "how many of its items to ask, or 0 for all")
	out   = flag.String("out", "runs/prompts", "the folder for the results")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	client := backends.New(llamacpp.Open(*model, llamacpp.Options{}), backends.Options{})
	if err := errors.Join(compare(context.Background(), client), client.Close()); err != nil {
		log.Fatal(err)
	}
}

func compare(ctx context.Context, client *backends.Client) error {
	instructedIn := func(tag string) eval.Cell {
		return eval.Cell{
			Place: []eval.Label{{Axis: "instruction", Value: tag}},
			Data:  *data, Limit: *limit,
			Style: prompt.Style{Lang: *lang, InstructionLang: tag},
		}
	}
	runner := eval.Runner{Open: eval.Use(eval.Model{Client: client}), Dir: *out, Progress: os.Stderr}
	report, err := runner.Run(ctx, instructedIn(*lang), instructedIn("en"))
	if err != nil {
		return err
	}
	if err := report.WriteTable(os.Stdout); err != nil {
		return err
	}

	native, english := filepath.Join(*out, report.Cells[0].Folder), filepath.Join(*out, report.Cells[1].Folder)
	comparison, err := eval.Compare(native, english, eval.CompareOptions{})
	if err != nil {
		return err
	}
	fmt.Printf("\nA is instructed in %s, and B in English.\n\n", *lang)
	return comparison.WriteTable(os.Stdout, 4)
}
