package tokenizer

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
)

// A rankTable finds a token as its vocabulary does, but waits for memory at most once
// where that waits four times. Merging by ranks takes several lookups for each byte of a word.
type rankTable struct {
	vocabulary *vocabulary    // for the long tokens
	pairs      [1 << 16]int32 // the id plus one of each token of two bytes
	slots      []packedToken  // the others, by open addressing; zero in a free slot
	filter     []uint64       // has the filterBits of those and of the long ones, and fits in the processor's cache
	seeds      [2]uint64
	shift      uint8 // from a hash to a slot
}

// A packedToken has a token's bytes, then its length, and in the lowest bits its id.
type packedToken struct{ head, tail uint64 }

const (
	longestPacked  = 12 // bytes
	idBits         = 24
	slotsPerFilter = 8 // that share a word of the filter
)

// pack reads both ends of a token, which may overlap. With the length, they tell a short one from any other.
func pack(token string) packedToken {
	b, n := []byte(token), len(token)
	p := packedToken{tail: uint64(n) << idBits}
	switch {
	case n >= 8:
		p.head = binary.LittleEndian.Uint64(b)
		p.tail |= uint64(binary.LittleEndian.Uint32(b[n-4:])) << 32
	case n >= 4:
		p.head = uint64(binary.LittleEndian.Uint32(b)) | uint64(binary.LittleEndian.Uint32(b[n-4:]))<<32
	default:
		p.head = uint64(b[0]) | uint64(b[n/2])<<8 | uint64(b[n-1])<<16
	}
	return p
}

func newRankTable(v *vocabulary) *rankTable {
	size := max(bits.Len(uint(v.size()*5/4)), 6)
	t := &rankTable{vocabulary: v, slots: make([]packedToken, 1<<size), filter: make([]uint64, 1<<size/slotsPerFilter)}
	t.seeds, t.shift = [2]uint64{rand.Uint64(), rand.Uint64()}, uint8(64-size)
	for id := range int32(v.size()) {
		token := view(v.spelling(id))
		if len(token) == 2 {
			t.pairs[int(token[0])<<8|int(token[1])] = id + 1
		} else if token != "" {
			p := pack(token)
			h := t.hash(p)
			if t.filter[h>>t.shift/slotsPerFilter] |= filterBits(h); len(token) <= longestPacked {
				*t.slot(h, p) = packedToken{p.head, p.tail | uint64(id)}
			}
		}
	}
	return t
}

func (t *rankTable) hash(p packedToken) uint64 {
	high, low := bits.Mul64(p.head^t.seeds[0], p.tail^t.seeds[1])
	return (high ^ low) * 0x9E3779B97F4A7C15
}

func filterBits(h uint64) uint64 { return 1<<(h>>16%64) | 1<<(h>>22%64) | 1<<(h>>28%64) }

// slot returns that of a token, or else a free one.
func (t *rankTable) slot(h uint64, p packedToken) *packedToken {
	for i := int(h >> t.shift); ; i = (i + 1) & (len(t.slots) - 1) {
		if s := &t.slots[i]; s.head == p.head && s.tail>>idBits == p.tail>>idBits || s.tail == 0 {
			return s
		}
	}
}

// id returns the id of a token, which is not empty, or none.
func (t *rankTable) id(token string) int32 {
	if len(token) == 2 {
		return t.pairs[int(token[0])<<8|int(token[1])] - 1
	}
	p := pack(token)
	h := t.hash(p)
	if filterBits(h)&^t.filter[h>>t.shift/slotsPerFilter] != 0 {
		return none
	}
	if len(token) > longestPacked {
		return t.vocabulary.id(token)
	}
	if s := t.slot(h, p); s.tail != 0 {
		return int32(s.tail % (1 << idBits))
	}
	return none
}
