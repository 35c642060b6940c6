package tokenizer

import (
	"fmt"
	"unicode/utf8"
)

// bpe is byte-pair encoding: it starts from single characters or bytes, and joins
// neighbours in the order of a list of merges.
type bpe struct {
	vocabulary *vocabulary
	merges     mergeTable

	// joins has a bit for each pair of bytes that some merge puts side by side.
	// A word can be cut between any others. It is nil if that is not known.
	joins *[1 << 16 / 64]uint64

	byteLevel      *byteTokens // nil if the model starts from characters
	fallback       *byteTokens // nil without byte fallback
	unknown        int32       // if none, unknown characters are dropped
	fuseUnknown    bool
	prefix, suffix string // of the tokens that continue a word, and that end one
}

// addMerges fills the tables from a list in which each two tokens are a merge.
// It leaves out the merges that would make a special token.
func (m *bpe) addMerges(list *vocabulary, special func(id int32) bool) error {
	m.merges = newMergeTable(list.size() / 2)
	if m.prefix == "" && m.suffix == "" {
		m.joins = new([1 << 16 / 64]uint64)
	}
	for rank := range int32(list.size() / 2) {
		left, right := view(list.spelling(2*rank)), view(list.spelling(2*rank+1))
		a, b := m.vocabulary.id(left), m.vocabulary.id(right)
		joined := m.vocabulary.joined(left, right[min(len(m.prefix), len(right)):])
		if a == none || b == none || joined == none {
			return fmt.Errorf("merge %d, of %.40q and %.40q, needs a token that the vocabulary lacks", rank+1, left, right)
		}
		if special(joined) {
			continue
		}
		m.merges.set(a, b, merge{rank, joined})
		if m.joins != nil {
			pair := m.bytesAtJoin(left, right)
			m.joins[pair/64] |= 1 << (pair % 64)
		}
	}
	return nil
}

func (m *bpe) bytesAtJoin(left, right string) uint16 {
	a, b := left[len(left)-1], right[0]
	if m.byteLevel != nil {
		last, _ := utf8.DecodeLastRuneInString(left)
		first, _ := utf8.DecodeRuneInString(right)
		a, _ = byteOf(last)
		b, _ = byteOf(first)
	}
	return uint16(a)<<8 | uint16(b)
}

// wholeWord returns the id of a word that is a token, or none.
func (m *bpe) wholeWord(word string) int32 {
	if m.byteLevel == nil || len(word) > m.vocabulary.longest {
		return m.vocabulary.id(word)
	}
	spelled := make([]byte, 0, 128)
	for i := range len(word) {
		spelled = utf8.AppendRune(spelled, visible(word[i]))
	}
	return m.vocabulary.id(view(spelled))
}

// cutLongWords is the step that cuts a long word where no merge could join it again.
// To Llama 2, a whole text is one word; its parts are quick to merge, and they recur.
func (m *bpe) cutLongWords(next stage) stage {
	const long = 32
	if m.joins == nil {
		return next
	}
	return func(p *pass, word string, at int) {
		start := 0
		for i := 1; i < len(word) && len(word) > long; i++ {
			if m.separable(word, i) {
				next(p, word[start:i], at+start)
				start = i
			}
		}
		next(p, word[start:], at+start)
	}
}

func (m *bpe) separable(word string, i int) bool {
	if pair := uint16(word[i-1])<<8 | uint16(word[i]); !utf8.RuneStart(word[i]) || m.joins[pair/64]&(1<<(pair%64)) != 0 {
		return false
	}
	// Around an unknown character, the tokens that meet are not those of the text.
	if m.byteLevel != nil {
		return m.byteLevel.spells(word[i-1 : i+1])
	}
	before := characterAt(word, i-1).Of(word)
	return m.vocabulary.id(before) != none && m.vocabulary.id(word[i:characterEnd(word, i)]) != none
}

func (m *bpe) split(p *pass, dst []piece, word string) []piece {
	first := len(dst)
	dst = roomy(dst, len(word))
	if m.byteLevel != nil {
		for i := range len(word) {
			dst = m.addSymbol(dst, first, m.byteLevel[word[i]], i, i+1)
		}
	} else {
		dst = m.addCharacters(dst, word)
	}
	return dst[:first+p.merger.merge(&m.merges, word, dst[first:])]
}

func (m *bpe) addCharacters(dst []piece, word string) []piece {
	first, prefix := len(dst), ""
	for start := 0; start < len(word); prefix = m.prefix {
		end := characterEnd(word, start)
		char := word[start:end]
		if end == len(word) && m.suffix != "" {
			char += m.suffix
		}
		if id := m.vocabulary.joined(prefix, char); id != none || !m.fallback.spells(word[start:end]) {
			dst = m.addSymbol(dst, first, id, start, end)
		} else {
			for i := start; i < end; i++ {
				dst = append(dst, piece{m.fallback[word[i]], int32(i), int32(i + 1)})
			}
		}
		start = end
	}
	return dst
}

// addSymbol appends a token, which may be none, to the word in dst[first:].
func (m *bpe) addSymbol(dst []piece, first int, id int32, start, end int) []piece {
	switch {
	case id != none:
		return append(dst, piece{id, int32(start), int32(end)})
	case m.unknown == none:
		return dst
	case m.fuseUnknown && len(dst) > first && dst[len(dst)-1].id == m.unknown:
		dst[len(dst)-1].end = int32(end)
		return dst
	default:
		return append(dst, piece{m.unknown, int32(start), int32(end)})
	}
}
