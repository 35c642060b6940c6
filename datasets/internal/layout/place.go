package layout

import (
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/datasets/internal/record"
	"github.com/spanqa/spanqa/qa/span"
)

// place finds an answer in its context: at its offset, or else as near to that
// as it occurs. One that occurs only without the white space around it loses that.
func place(context string, c claim) (a example.Answer, moved bool) {
	pos, within := byteOffset(context, max(c.start, 0))
	text, at := c.text, pos
	if !strings.HasPrefix(context[pos:], text) {
		if at = nearest(context, text, pos); at < 0 {
			text = strings.TrimSpace(text)
			at = nearest(context, text, pos)
		}
	}
	if at < 0 {
		return example.Answer{Text: c.text}, false
	}
	s := span.Span{Start: at, End: at + len(text)}
	return example.Answer{Text: s.Of(context), Span: s}, c.given && (at != pos || c.start < 0 || !within)
}

// nearest returns the start of the occurrence of text that is the fewest code
// points from pos, the earlier of two, or -1.
func nearest(context, text string, pos int) int {
	before := strings.LastIndex(context[:min(len(context), pos+len(text))], text)
	if before >= 0 { // nothing further on can be nearer
		context = context[:min(len(context), pos+utf8.UTFMax*(pos-before)+len(text))]
	}
	after := strings.Index(context[pos:], text)
	if after < 0 || before >= 0 && utf8.RuneCountInString(context[before:pos]) <= utf8.RuneCountInString(context[pos:pos+after]) {
		return before
	}
	return pos + after
}

// byteOffset returns where the nth code point of valid UTF-8 begins, or else the
// end of the text and false. It counts eight bytes at a time.
func byteOffset(text string, n int) (int, bool) {
	i := 0
	for ; n >= 32 && i+32 <= len(text); i += 32 {
		b := text[i : i+32]
		n -= 32 - bits.OnesCount64(continuing(b)|continuing(b[8:])>>1|continuing(b[16:])>>2|continuing(b[24:])>>3)
	}
	for ; n >= 8 && i+8 <= len(text); i += 8 {
		n -= runesIn(text[i : i+8])
	}
	for ; i < len(text); i++ {
		if utf8.RuneStart(text[i]) {
			if n == 0 {
				return i, true
			}
			n--
		}
	}
	return len(text), n == 0
}

// runesIn counts those of eight bytes that begin a code point.
func runesIn(b string) int { return 8 - bits.OnesCount64(continuing(b)) }

// continuing has the top bit of each of eight bytes that begins no code point.
func continuing(b string) uint64 {
	word := record.Word(b)
	return word &^ (word << 1) & 0x8080808080808080
}
