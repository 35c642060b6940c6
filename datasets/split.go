package datasets

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/spanqa/spanqa/datasets/example"
)

// SplitOptions say how [Split] divides a set. The zero value is 80/10/10 by context.
type SplitOptions struct {
	// Shares are the relative sizes of the parts. The default is 80, 10, 10.
	Shares []float64

	// GroupBy is a column, such as "title", whose examples stay together. The default
	// keeps together those that share a context or, if they have none, a question and its options.
	GroupBy string

	// StratifyBy is a column, such as "level", each of whose values is divided
	// by the shares. A group counts under the value of its first example.
	StratifyBy string

	Seed int64
}

// Split divides examples into parts, each in the order of the set. A part misses
// its share by about one group at most. It is an error if a part would be empty.
func Split[T example.Example](examples []T, options SplitOptions) ([][]T, error) {
	shares, err := fractions(options.Shares)
	if err = cmp.Or(err, checkColumn(examples, options.GroupBy), checkColumn(examples, options.StratifyBy)); err != nil {
		return nil, err
	}
	taskOf := tasks(foldText)
	groups := groupIndexes(len(examples), func(i int) task {
		if value := category(examples[i], options.GroupBy); value != "" {
			return task{options: value}
		}
		t := taskOf(partsOf(examples[i]))
		if t.context != "" {
			return task{context: t.context}
		}
		return t
	})
	shuffle(rand.New(rand.NewPCG(uint64(options.Seed), 0)), groups)
	strata := groupIndexes(len(groups), func(i int) string { return category(examples[groups[i][0]], options.StratifyBy) })

	// Each group goes to the part that is furthest behind. Its own size has no say,
	// or the small parts would get only small groups.
	members := make([][]int, len(shares))
	dealt := 0
	behind := func(part int) float64 { return shares[part]*float64(dealt+1) - float64(len(members[part])) }
	for _, stratum := range strata {
		for _, group := range stratum {
			next := 0
			for part := range shares {
				if behind(part) > behind(next)+1e-9 { // the margin makes ties the same on every processor
					next = part
				}
			}
			members[next] = append(members[next], groups[group]...)
			dealt += len(groups[group])
		}
	}
	result := make([][]T, len(shares))
	for part, indexes := range members {
		if len(indexes) == 0 {
			return nil, fmt.Errorf("part %d would be empty: %d examples in %d groups are too few for these shares", part+1, len(examples), len(groups))
		}
		result[part] = pick(examples, indexes)
	}
	return result, nil
}

// fractions scales shares to a sum of 1.
func fractions(shares []float64) ([]float64, error) {
	if len(shares) == 0 {
		shares = []float64{80, 10, 10}
	}
	sum := 0.0
	for _, share := range shares {
		if sum += share; !(share > 0) || math.IsInf(sum, 0) || len(shares) < 2 {
			return nil, fmt.Errorf("the shares must be two or more numbers above 0, not %v", shares)
		}
	}
	scaled := make([]float64, len(shares))
	for i, share := range shares {
		scaled[i] = share / sum
	}
	return scaled, nil
}
