package container_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/spanqa/spanqa/datasets/internal/container"
	"github.com/spanqa/spanqa/datasets/internal/layout"
	"github.com/spanqa/spanqa/datasets/internal/record"
)

func ExampleReader() {
	reader := container.Reader{Names: &layout.Map{}, Emit: func(r container.Record) error {
		fmt.Println(&record.Value{Kind: record.Object, Items: r.Fields})
		return r.Err
	}}
	fmt.Println(reader.Read(context.Background(), strings.NewReader(`{"context": "c", "qas": [{"question": "Who?"}, {"question": "Why?"}]}`)))
	// Output:
	// {"question":"Who?","context":"c"}
	// {"question":"Why?","context":"c"}
	// <nil>
}
