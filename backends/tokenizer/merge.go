package tokenizer

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// A merge joins two tokens into the token id. Lower ranks go first.
type merge struct{ rank, id int32 }

var noMerge = merge{math.MaxInt32, none}

// A mergeTable finds the merge of two tokens, by open addressing.
type mergeTable struct {
	slots      []mergeSlot
	multiplier uint64
	shift      uint8

	// ranks, if set, stands for the slots: any two tokens merge into the one that they spell, and its id is the rank.
	ranks *rankTable
}

type mergeSlot struct {
	pair uint64 // 0 in a free slot
	merge
}

func newMergeTable(merges int) mergeTable {
	size := bits.Len(uint(2*merges + 1))
	return mergeTable{slots: slices.Repeat([]mergeSlot{{0, noMerge}}, 1<<size), multiplier: rand.Uint64() | 1, shift: uint8(64 - size)}
}

func pairOf(left, right int32) uint64 { return uint64(left+1)<<32 | uint64(right) }

func (t *mergeTable) slot(pair uint64) *mergeSlot {
	h := pair * t.multiplier
	for i := int((h ^ h>>32) * 0x9E3779B97F4A7C15 >> t.shift); ; i = (i + 1) & (len(t.slots) - 1) {
		if s := &t.slots[i]; s.pair == pair || s.pair == 0 {
			return s
		}
	}
}

func (t *mergeTable) set(left, right int32, m merge) {
	pair := pairOf(left, right)
	*t.slot(pair) = mergeSlot{pair, m}
}

// find returns the merge of two neighbours in a word.
func (t *mergeTable) find(word string, left, right piece) merge {
	if t.ranks == nil {
		return t.slot(pairOf(left.id, right.id)).merge
	}
	if id := t.ranks.id(word[left.start:right.end]); id != none {
		return merge{id, id}
	}
	return noMerge
}

// A merger applies merges to a word, in time n log n. It keeps the word as a linked
// list, and its possible merges in a heap.
type merger struct {
	links []link
	queue []uint64 // a rank above the index of a link: the least is the next merge
}

type link struct {
	previous, next int32
	merge          // with the next
}

// merge joins the pieces of a word in place, and returns how many remain.
func (m *merger) merge(table *mergeTable, word string, pieces []piece) int {
	if len(pieces) <= shortWord {
		return mergeShort(table, word, pieces)
	}
	n := int32(len(pieces))
	m.links, m.queue = slices.Grow(m.links[:0], len(pieces))[:n], slices.Grow(m.queue[:0], len(pieces))
	links := m.links
	offer := func(i int32) {
		links[i].merge = noMerge
		if next := links[i].next; next < n {
			if links[i].merge = table.find(word, pieces[i], pieces[next]); links[i].id != none {
				m.push(uint64(links[i].rank)<<32 | uint64(i))
			}
		}
	}
	for i := range n {
		links[i].previous, links[i].next = i-1, i+1
		offer(i)
	}
	for len(m.queue) > 0 {
		least := m.pop()
		i := int32(uint32(least))
		if links[i].rank != int32(least>>32) {
			continue // one of the two has been merged since
		}
		gone := links[i].next
		pieces[i].id, pieces[i].end = links[i].id, pieces[gone].end
		links[i].next, links[gone].merge = links[gone].next, noMerge
		if next := links[i].next; next < n {
			links[next].previous = i
		}
		offer(i)
		if previous := links[i].previous; previous >= 0 {
			offer(previous)
		}
	}
	kept := 0
	for i := int32(0); i < n; i = links[i].next {
		pieces[kept] = pieces[i]
		kept++
	}
	return kept
}

// shortWord is the most pieces for which a search for the next merge is quicker than a heap.
const shortWord = 32

// mergeShort is [merger.merge] for such a word.
func mergeShort(table *mergeTable, word string, pieces []piece) int {
	var merges [shortWord]merge // of each piece with the next
	n := len(pieces)
	for i := range n - 1 {
		merges[i] = table.find(word, pieces[i], pieces[i+1])
	}
	for ; n > 1; n-- {
		least := uint64(math.MaxUint64)
		for i, m := range merges[:n-1] {
			least = min(least, uint64(m.rank)<<32|uint64(i))
		}
		i := int(uint32(least))
		if merges[i].id == none {
			break
		}
		pieces[i].id, pieces[i].end = merges[i].id, pieces[i+1].end
		copy(pieces[i+1:], pieces[i+2:n])
		copy(merges[i:], merges[i+1:n-1])
		if i+2 < n {
			merges[i] = table.find(word, pieces[i], pieces[i+1])
		}
		if i > 0 {
			merges[i-1] = table.find(word, pieces[i-1], pieces[i])
		}
	}
	return n
}

// push and pop are those of container/heap, without its allocation for each element.
func (m *merger) push(x uint64) {
	m.queue = append(m.queue, x)
	q, i := m.queue, len(m.queue)-1
	for ; i > 0 && q[(i-1)/2] > x; i = (i - 1) / 2 {
		q[i] = q[(i-1)/2]
	}
	q[i] = x
}

func (m *merger) pop() uint64 {
	q, n := m.queue, len(m.queue)-1
	least, x, i := q[0], q[n], 0
	for child := 1; child < n; child = 2*i + 1 {
		if q[child+1] < q[child] { // at worst this is x, still in its place
			child++
		}
		if x <= q[child] {
			break
		}
		q[i], i = q[child], child
	}
	q[i], m.queue = x, q[:n]
	return least
}
