// This program imports only qa and the llama.cpp driver, to be measured. It answers a question from a text.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/llamacpp"
	"github.com/spanqa/spanqa/qa"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: llamacpp ADDRESS QUESTION TEXT")
	}
	client := backends.New(llamacpp.New(os.Args[1], llamacpp.Options{}), backends.Options{})
	reader, err := qa.NewLLMReader(context.Background(), client, qa.LLMOptions{})
	if err != nil {
		log.Fatal(err)
	}
	answer, err := reader.Answer(context.Background(), qa.About(os.Args[2], os.Args[3]))
	fmt.Println(answer.Text, err)
}
