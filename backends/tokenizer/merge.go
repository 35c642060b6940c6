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
	ranks *vocabulary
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

// spelled returns the merge of two tokens by ranks.
func (t *mergeTable) spelled(left, right int32) merge {
	if id := t.ranks.joined(view(t.ranks.spelling(left)), view(t.ranks.spelling(right))); id != none {
		return merge{id, id}
	}
	return noMerge
}

// A merger applies merges to a word, in time n log n. It keeps the word as a linked
// list, and its possible merges in a heap.
type merger struct {
	links []link
	queue []uint64 // a rank above the index of a link: the least is the next merge

	recent *[1 << recentBits]mergeSlot // of a table of ranks, in which a lookup is slow
}

const recentBits = 15

func (m *merger) find(t *mergeTable, left, right int32) merge {
	pair := pairOf(left, right)
	if t.ranks == nil {
		return t.slot(pair).merge
	}
	if m.recent == nil {
		m.recent = new([1 << recentBits]mergeSlot)
	}
	s := &m.recent[pair*0x9E3779B97F4A7C15>>(64-recentBits)]
	if s.pair != pair {
		*s = mergeSlot{pair, t.spelled(left, right)}
	}
	return s.merge
}

type link struct {
	previous, next int32
	merge          // with the next
}

// merge joins pieces in place, and returns how many remain.
func (m *merger) merge(table *mergeTable, pieces []piece) int {
	n := int32(len(pieces))
	m.links, m.queue = slices.Grow(m.links[:0], len(pieces))[:n], slices.Grow(m.queue[:0], len(pieces))
	links := m.links
	offer := func(i int32) {
		links[i].merge = noMerge
		if next := links[i].next; next < n {
			if links[i].merge = m.find(table, pieces[i].id, pieces[next].id); links[i].id != none {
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
