// Distill makes a small reader from a folder of documents, and asks it a question about a file.
// The teacher is the model that a llama-server runs. Training needs uv, or a Python named by $SPANQA_PYTHON.
//
//	llama-server -m teacher.gguf --port 8080 &
//	go run ./examples/distill handbook/ handbook/leave.txt "How many days of leave are there?"
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"

	"github.com/spanqa/spanqa/annotate/distill"
	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/llamacpp"
	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/train"
)

var (
	url  = flag.String("url", "http://127.0.0.1:8080", "the llama-server")
	base = flag.String("base", "hf:FacebookAI/xlm-roberta-base", "the encoder to start from")
	out  = flag.String("out", "reader", "the reader's folder")
)

func main() {
	log.SetFlags(0)
	if flag.Parse(); flag.NArg() != 3 {
		log.Fatal("usage: distill [flags] FOLDER FILE QUESTION")
	}
	if err := run(context.Background(), flag.Arg(0), flag.Arg(1), flag.Arg(2)); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, folder, file, question string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	teacher := backends.New(llamacpp.New(*url, llamacpp.Options{}), backends.Options{})
	documents := datasets.Source{Path: folder, Kind: example.KindDocument}.Stream(ctx, nil)
	options := distill.Options{Train: train.Options{Base: *base, Python: os.Getenv("SPANQA_PYTHON")}, Progress: os.Stderr}
	report, err := distill.Run(ctx, teacher, documents, *out, options)
	if err != nil {
		return err
	}
	fmt.Println(report)

	reader, err := distill.Open(ctx, *out)
	if err != nil {
		return err
	}
	defer reader.Close()
	answer, err := reader.Answer(ctx, qa.About(question, string(text)))
	if err == nil {
		fmt.Printf("%s: %q\n", answer.Status, answer.Text)
	}
	return err
}
