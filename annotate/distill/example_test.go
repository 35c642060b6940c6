package distill_test

import (
	"context"
	"fmt"
	"log"

	"github.com/spanqa/spanqa/annotate/distill"
	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/llamacpp"
	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/train"
)

func ExampleRun() {
	ctx := context.Background()
	teacher := backends.New(llamacpp.New("http://127.0.0.1:8080", llamacpp.Options{}), backends.Options{})
	documents := datasets.Source{Path: "handbook/", Kind: example.KindDocument}.Stream(ctx, nil)
	report, err := distill.Run(ctx, teacher, documents, "reader", distill.Options{Train: train.Options{Base: "hf:FacebookAI/xlm-roberta-base"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report)
}

func ExampleOpen() {
	ctx := context.Background()
	reader, err := distill.Open(ctx, "reader")
	if err != nil {
		log.Fatal(err)
	}
	defer reader.Close()
	answer, err := reader.Answer(ctx, qa.About("When does the ferry leave?", "The ferry leaves at 9:15."))
	fmt.Println(answer.Status, answer.Text, err)
}
