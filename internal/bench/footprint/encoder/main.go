// This program imports only qa and the encoder, to be measured. It answers a question from a text.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/spanqa/spanqa/backends/encoder"
	"github.com/spanqa/spanqa/qa"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: encoder QUESTION TEXT")
	}
	model, err := encoder.Open(context.Background(), encoder.English, encoder.Options{})
	if err != nil {
		log.Fatal(err)
	}
	answer, err := qa.NewEncoderReader(model, qa.EncoderOptions{}).Answer(context.Background(), qa.About(os.Args[1], os.Args[2]))
	fmt.Println(answer.Text, err)
}
