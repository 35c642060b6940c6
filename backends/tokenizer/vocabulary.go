package tokenizer

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
)

// Limits on a vocabulary, far above those of any model that we know.
const (
	maxTokens     = 1 << 22
	maxTokenBytes = 1 << 12
)

// A vocabulary holds tokens in a few flat arrays, which are quick to fill, small,
// and no work for the garbage collector. Its hash grows a byte at a time, so that
// one walk over a text finds all the tokens that it starts with.
type vocabulary struct {
	spellings []byte
	places    []place // in spellings, by id

	seed     hash
	slots    []slot   // open addressing, by the top bits of a hash
	prefixes []uint64 // a bit for the hash of each start of a token; may be set by chance
	shift    uint8    // from a hash to a slot
	longest  int
}

type (
	place struct{ start, end uint32 }
	slot  struct {
		check uint32 // the low half of the hash
		entry int32  // the id plus one; 0 in a free slot
	}
)

type hash uint64

func (h hash) addByte(b byte) hash { return (h ^ hash(b)) * 0x9E3779B97F4A7C15 }

func (h hash) add(s string) hash {
	for i := range len(s) {
		h = h.addByte(s[i])
	}
	return h
}

// set gives a token an id. All calls must come before index.
func (v *vocabulary) set(id int, token []byte) error {
	switch {
	case id < 0 || id >= maxTokens:
		return fmt.Errorf("the id of token %.40q is not an integer between 0 and %d", token, maxTokens-1)
	case len(token) > maxTokenBytes:
		return fmt.Errorf("token %.40q is longer than %d bytes", token, maxTokenBytes)
	case len(v.spelling(int32(id))) > 0:
		return fmt.Errorf("tokens %.40q and %.40q both have id %d", v.spelling(int32(id)), token, id)
	}
	for id >= len(v.places) {
		v.places = append(roomy(v.places, 1), place{})
	}
	v.places[id] = place{uint32(len(v.spellings)), uint32(len(v.spellings) + len(token))}
	v.spellings = append(roomy(v.spellings, len(token)), token...)
	return nil
}

// roomy returns s with room for n more elements. It doubles s where append would
// add a quarter, and so leaves less garbage behind.
func roomy[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return append(make([]T, 0, 2*len(s)+n), s...)
}

// prefixBits is the log of the number of bits in prefixes for each slot.
const prefixBits = 4

// index prepares the lookups, once. Of equal tokens, the one with the highest id is found.
func (v *vocabulary) index() {
	if v.slots != nil {
		return
	}
	size := max(bits.Len(uint(len(v.places)*3/2)), 6)
	v.seed, v.shift = hash(rand.Uint64()), uint8(64-size)
	v.slots, v.prefixes = make([]slot, 1<<size), make([]uint64, 1<<(size+prefixBits)/64)
	for id := range int32(len(v.places)) {
		token := v.spelling(id)
		if len(token) == 0 {
			continue
		}
		h := v.seed
		for _, b := range token {
			h = h.addByte(b)
			bit := h >> (v.shift - prefixBits)
			v.prefixes[bit/64] |= 1 << (bit % 64)
		}
		*v.slot(h, "", string(token)) = slot{uint32(h), id + 1}
		v.longest = max(v.longest, len(token))
	}
}

// slot returns the slot of the token head+tail, whose hash is h, or else a free one.
func (v *vocabulary) slot(h hash, head, tail string) *slot {
	for i := int(h >> v.shift); ; i = (i + 1) & (len(v.slots) - 1) {
		s := &v.slots[i]
		if s.entry == 0 {
			return s
		}
		if s.check == uint32(h) {
			token := v.spelling(s.entry - 1)
			if len(token) == len(head)+len(tail) && string(token[len(head):]) == tail && string(token[:len(head)]) == head {
				return s
			}
		}
	}
}

// id returns the id of a token, or none.
func (v *vocabulary) id(token string) int32 { return v.joined("", token) }

// joined returns the id of the token head+tail, or none.
func (v *vocabulary) joined(head, tail string) int32 {
	h := v.seed.add(head).add(tail)
	if !v.mayStart(h) { // the bits are quicker to reach than the slots
		return none
	}
	return v.slot(h, head, tail).entry - 1
}

// mayStart reports whether a token may start with the text that has a hash.
func (v *vocabulary) mayStart(h hash) bool {
	bit := h >> (v.shift - prefixBits)
	return v.prefixes[bit/64]&(1<<(bit%64)) != 0
}

// hide makes lookups miss a token, so that no text can turn into it.
func (v *vocabulary) hide(token string) {
	if s := v.slot(v.seed.add(token), "", token); s.entry != 0 {
		s.check++
	}
}

// A walk finds the tokens that consist of head and a start of text, shortest first.
type walk struct {
	*vocabulary
	head, text string
	hash       hash
	length     int   // of the start of text that was found last
	found      int32 // its id
}

func (v *vocabulary) walk(head, text string) walk {
	return walk{vocabulary: v, head: head, text: text[:min(len(text), v.longest)], hash: v.seed.add(head)}
}

func (w *walk) next() bool {
	h, text := w.hash, w.text
	for n := w.length + 1; n <= len(text); n++ {
		h = h.addByte(text[n-1])
		if n < len(text) && text[n]&0xC0 == 0x80 {
			continue // inside a character
		}
		if !w.mayStart(h) {
			break
		}
		if entry := w.slot(h, w.head, text[:n]).entry; entry != 0 {
			w.hash, w.length, w.found = h, n, entry-1
			return true
		}
	}
	return false
}

// longestStart returns the last token of a walk and its length in text, which is 0 if there is none.
func (v *vocabulary) longestStart(head, text string) (id int32, length int) {
	w := v.walk(head, text)
	for found := true; found; {
		found = w.next()
	}
	return w.found, w.length
}

func (v *vocabulary) spelling(id int32) []byte {
	if id < 0 || int(id) >= len(v.places) {
		return nil
	}
	return v.spellings[v.places[id].start:v.places[id].end]
}

func (v *vocabulary) token(id int32) string { return string(v.spelling(id)) }

func (v *vocabulary) size() int { return len(v.places) }
