package softmax_test

import (
	"fmt"
	"math"

	"github.com/spanqa/spanqa/internal/softmax"
)

func Example() {
	probabilities := softmax.Of([]float64{1000, 1000 + math.Ln2, 1000 + math.Ln2})
	fmt.Printf("%.2f %d\n", probabilities, softmax.Likeliest(probabilities))
	// Output: [0.20 0.40 0.40] 1
}
