package search

import (
	"context"
	"strings"
	"sync"

	index "github.com/blevesearch/bleve_index_api"

	"github.com/spanqa/spanqa/internal/bm25"
)

// A weight is what a term adds to the BM25 score of the entry with a number.
type weight struct {
	number uint32
	score  float32
}

// weights returns one for each entry that has a term.
//
// Bleve's own BM25 finds fewer answers: it takes the vocabulary's size for the
// corpus's length, squares each term's rarity, and takes the root of its count.
func (s snapshot) weights(ctx context.Context, term string, sum totals) (all []weight, err error) {
	rarity, mean := 0.0, float64(sum.Terms)/float64(sum.Parts)
	err = s.postings(ctx, wordsField, term, func(entry *index.TermFieldDoc, of int) {
		if all == nil {
			rarity, all = bm25.Rarity(of, sum.Parts), make([]weight, 0, of)
		}
		length := 1 / (entry.Norm * entry.Norm)
		all = append(all, weight{uint32(entry.ID.Value()), float32(rarity * bm25.Presence(float64(entry.Freq), length/mean))})
	})
	return all, err
}

// A weightCache holds the weights of recent terms until the index changes. The
// terms that questions share are the common ones, which take longest to read.
// When full, it starts afresh.
type weightCache struct {
	mu     sync.Mutex
	of     snapshot
	byTerm map[string][]weight
	bytes  int
}

const weightCacheBytes = 32 << 20

func (c *weightCache) weights(ctx context.Context, s snapshot, term string, sum totals) ([]weight, error) {
	c.mu.Lock()
	all, known := c.byTerm[term]
	known = known && c.of == s
	c.mu.Unlock()
	if known {
		return all, ctx.Err()
	}
	all, err := s.weights(ctx, term, sum)
	if err != nil || len(all) == 0 {
		return nil, err
	}

	const weightBytes, termBytes = 8, 80
	size := weightBytes*len(all) + termBytes + len(term)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.of != s || c.bytes+size > weightCacheBytes {
		c.of, c.byTerm, c.bytes = s, map[string][]weight{}, 0
	}
	c.byTerm[strings.Clone(term)], c.bytes = all, c.bytes+size // a term may be part of a long question
	return all, nil
}
