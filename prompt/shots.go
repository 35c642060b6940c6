package prompt

import (
	"fmt"
	"hash/fnv"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa/lang"
)

// Shots say which worked examples a prompt shows. An item is never its own
// shot, even under another ID or with its options in another order, so the pool
// may be the test set itself.
type Shots[T Item] struct {
	N int
	// Pool is what they are taken from. An example is passed over if it has no
	// known answer, or an extractive one that is not in its context.
	Pool    []T
	Sampler Sampler
	Seed    int64
	// PerItem draws anew for each item. Otherwise all prompts have the same
	// shots, so that a cache can keep them.
	PerItem bool
}

// A Sampler is a way to choose shots. The zero value is [Random].
type Sampler string

// The samplers. With each, the shots for a smaller N are the first of those for a larger one.
const (
	Random   Sampler = "random"
	Balanced Sampler = "balanced" // answerable and unanswerable in turn; for extractive questions
	Similar  Sampler = "similar"  // the questions most like the item's, the closest first
	InOrder  Sampler = "in_order" // the first of the pool, as with MMLU's five
)

// A shot is an item of the pool.
type shot struct {
	item
	asks string // the essence of its question
}

func (s *shot) is(other *shot) bool {
	return s == other || s.asks == other.asks && s.sameSetting(other.item)
}

// A picker chooses the shots of each item.
type picker struct {
	n       int
	sampler Sampler
	seed    uint64
	perItem bool

	// groups take turns to give a shot. Only Balanced has more than one.
	groups []group
	index  *similarity
	// usual are the shots of every item that is not one of them, if there are such shots.
	usual []*shot
}

type group struct {
	name  string // as in "too few unanswerable examples"
	shots []*shot
}

func newPicker[T Item](s Shots[T]) (*picker, error) {
	p := &picker{n: s.N, sampler: s.Sampler, seed: uint64(s.Seed), perItem: s.PerItem, groups: []group{{name: "solved"}}}
	var none T
	switch {
	case !slices.Contains([]Sampler{"", Random, Balanced, Similar, InOrder}, s.Sampler):
		return nil, fmt.Errorf("the sampler is %q, not %s, %s, %s or %s", s.Sampler, Random, Balanced, Similar, InOrder)
	case s.Sampler == Balanced && none.Kind() != example.KindExtractive:
		return nil, fmt.Errorf("only extractive questions can be unanswerable, so only their shots can be %s", Balanced)
	case s.N < 0 || s.N > len(s.Pool):
		return nil, fmt.Errorf("cannot take %d shots from a pool of %d", s.N, len(s.Pool))
	case s.N == 0:
		return p, nil
	case s.Sampler == Balanced:
		p.groups = []group{{name: "answerable"}, {name: "unanswerable"}}
	}
	for _, e := range s.Pool {
		it, g := itemOf(e), &p.groups[0]
		if s.Sampler == Balanced && it.answer == lang.NoAnswerMarker {
			g = &p.groups[1]
		}
		if it.solved && it.check() == nil {
			g.shots = append(g.shots, &shot{it, essence(it.question)})
		}
	}
	if s.Sampler == Similar {
		p.index = newSimilarity(p.groups[0].shots)
	}
	usual, err := p.draw(new(shot), 0)
	if !s.PerItem && s.Sampler != Similar {
		p.usual = usual
	}
	return p, err
}

func (p *picker) pick(it item) ([]*shot, error) {
	if p.n == 0 {
		return nil, nil
	}
	asked := &shot{it, essence(it.question)}
	if p.usual != nil && !slices.ContainsFunc(p.usual, asked.is) {
		return p.usual, nil
	}
	var stream uint64
	if p.perItem {
		hash := fnv.New64a()
		fmt.Fprint(hash, it.context, it.question, it.options)
		stream = hash.Sum64()
	}
	shots, err := p.draw(asked, stream)
	if err != nil {
		return nil, fmt.Errorf("%w, once %s itself is left out", err, it.name())
	}
	return shots, nil
}

// draw returns n shots that differ from each other and from what is asked.
func (p *picker) draw(asked *shot, stream uint64) ([]*shot, error) {
	shots := make([]*shot, p.n)
	for first, g := range p.groups {
		slot := first
		for i := range p.order(len(g.shots), asked, stream+uint64(first)) {
			if slot >= p.n {
				break
			}
			s := g.shots[i]
			if !s.is(asked) && !slices.ContainsFunc(shots, func(taken *shot) bool { return taken != nil && s.is(taken) }) {
				shots[slot] = s
				slot += len(p.groups)
			}
		}
		if slot < p.n {
			return nil, fmt.Errorf("too few different %s examples for %d shots: the pool has %d", g.name, p.n, slot/len(p.groups))
		}
	}
	return shots, nil
}

// order yields the numbers below n, in the sampler's order of preference.
func (p *picker) order(n int, asked *shot, stream uint64) iter.Seq[int] {
	if p.sampler == Similar {
		return p.index.closest(asked.question)
	}
	// A Fisher-Yates shuffle that does no more work than is asked of it.
	return func(yield func(int) bool) {
		random := rand.New(rand.NewPCG(p.seed, stream))
		moved := map[int]int{} // how far the number in each place is from that place
		for i := range n {
			j := i
			if p.sampler != InOrder {
				j += random.IntN(n - i)
			}
			if !yield(j + moved[j]) {
				return
			}
			moved[j] = i + moved[i] - j
		}
	}
}
