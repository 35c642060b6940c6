package rounds_test

import (
	"context"
	"fmt"

	"github.com/spanqa/spanqa/internal/rounds"
)

func Example() {
	err := rounds.Run(context.Background(), rounds.Options{Submit: true}, func(ctx context.Context) error {
		fmt.Println("a round") // which goes over the items with this context, each as a batch.Work
		return rounds.Flush(ctx)
	})
	fmt.Println(err)
	// Output:
	// a round
	// <nil>
}
