package batchtest_test

import (
	"fmt"

	"github.com/spanqa/spanqa/internal/batchtest"
)

func Example() {
	server := batchtest.New(func(string) string { return "yes" })
	defer server.Close()
	// Point a driver at server.URL, and run something. Then:
	fmt.Println(server.Jobs())
	// Output: []
}
