package datasets

import (
	"fmt"
	"math/rand/v2"

	"github.com/spanqa/spanqa/datasets/example"
)

// SampleOptions say what [Sample] draws.
type SampleOptions struct {
	Count int    // in all
	By    string // a column whose values get equal shares; empty to draw from the whole set
	Seed  int64
}

// Sample draws examples without replacement, and returns them in their order.
// A category with less than its share gives all it has, and the others make up
// for it. With one seed, a larger sample contains a smaller one.
func Sample[T example.Example](examples []T, options SampleOptions) ([]T, error) {
	if options.Count < 1 || options.Count > len(examples) {
		return nil, fmt.Errorf("cannot draw %d examples from %d", options.Count, len(examples))
	}
	if err := checkColumn(examples, options.By); err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(uint64(options.Seed), 0))
	queue := groupIndexes(len(examples), func(i int) string { return category(examples[i], options.By) })
	for _, members := range queue {
		shuffle(random, members)
	}
	shuffle(random, queue) // decides who gets the remainder
	var drawn []int
	for len(drawn) < options.Count {
		members := queue[0]
		drawn, queue = append(drawn, members[0]), queue[1:]
		if len(members) > 1 {
			queue = append(queue, members[1:])
		}
	}
	return pick(examples, drawn), nil
}

func shuffle[T any](random *rand.Rand, items []T) {
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}
