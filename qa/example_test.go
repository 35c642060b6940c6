package qa_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/spanqa/spanqa/backends/backendtest"
	"github.com/spanqa/spanqa/backends/encoder"
	"github.com/spanqa/spanqa/qa"
)

// This downloads a model of 330 MB, once.
func Example() {
	ctx := context.Background()
	model, err := encoder.Open(ctx, encoder.English, encoder.Options{Progress: os.Stderr})
	if err != nil {
		log.Fatal(err)
	}
	reader := qa.NewEncoderReader(model, qa.EncoderOptions{})
	answer, err := reader.Answer(ctx, qa.About("Where is the key?", "The key is under the flowerpot."))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer.Status, answer.Text, answer.Span, answer.Confidence.Value)
}

// saying stands in for a reader over a real model.
func saying(reply string) qa.Reader {
	client := backendtest.Func(func(string) string { return reply }).Client()
	reader, err := qa.NewLLMReader(context.Background(), client, qa.LLMOptions{})
	if err != nil {
		log.Fatal(err)
	}
	return reader
}

func ExampleRetrievalReader() {
	engine := qa.RetrieverFunc(func(context.Context, qa.Query) ([]qa.Hit, error) {
		return []qa.Hit{{Passage: qa.Passage{ID: "returns", Text: "We hope you like it. Return it within 30 days."}}}, nil
	})
	reader := qa.NewRetrievalReader(engine, saying("30 days"), qa.RetrievalOptions{})
	answer, err := reader.Answer(context.Background(), qa.About("How long do I have?"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: %s\n", answer.Passage.ID, answer.Snippet("en").HTML())
	// Output: returns: Return it within <mark>30 days</mark>.
}

func ExampleCalibration_Chance() {
	calibration := qa.Calibration{Slope: 0.5} // calibrate.Fit finds one, and NewCalibratedReader applies it
	fmt.Printf("%.2f\n", calibration.Chance(0.9, 0))
	// Output: 0.75
}

func ExampleCascadeReader() {
	cheap, costly := saying("at midnight"), saying("at noon")
	reader := qa.NewCascadeReader(cheap, costly, 0.8)
	answer, err := reader.Answer(context.Background(), qa.About("When does it leave?", "The ferry leaves at noon."))
	fmt.Println(answer.Text, answer.Escalated, err)
	// Output: at noon true <nil>
}

func ExampleLLMTextReader() {
	ctx := context.Background()
	client := backendtest.Replies("Twice 1.5 million. The answer is 3 million.").Client()
	reader, err := qa.NewLLMTextReader(ctx, client, qa.LLMTextOptions{})
	if err != nil {
		log.Fatal(err)
	}
	answer, err := reader.Answer(ctx, qa.TextQuestion{Text: "What is twice 1,500,000?", Numeric: true})
	fmt.Println(answer.Text, err)
	// Output: 3000000 <nil>
}
