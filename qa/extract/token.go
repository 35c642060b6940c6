package extract

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spanqa/spanqa/internal/runes"
	"github.com/spanqa/spanqa/qa/lang"
	"github.com/spanqa/spanqa/qa/span"
)

// A token is the smallest piece of text that an answer may begin or end with: a
// word, a whole number, a symbol, or a character of a script without spaces.
// Spaces, quotes and other punctuation lie between tokens.
//
// These are finer than [lang.Language.Words], since "Tesla" is a fair answer
// out of "Tesla's", and coarser, since "10" is none out of "10 000".
type token struct {
	span.Span
	key    string // the same for spellings that do not differ to a reader
	number bool
}

// A tokenized text has its tokens, and their keys run together.
type tokenized struct {
	text   string
	tokens []token
	keys   string
}

// afterNumber follows the key of a number among others: "3, 5" is not "35".
const afterNumber = " "

func tokenize(text string, l *language) []token { return split(text, l).tokens }

func split(text string, l *language) tokenized {
	expected := len(text)/5 + 2
	if isUnspaced(runes.First(text)) {
		expected = len(text)/3 + 2
	}
	var keys strings.Builder
	keys.Grow(len(text) + 8)
	tokens := make([]token, 0, expected)
	for t, ok := nextToken(text, 0); ok; t, ok = nextToken(text, t.End) {
		if t.key = l.keyOf(t, text, &keys); t.key != "" {
			tokens = append(tokens, t)
		}
	}
	return tokenized{text, tokens, keys.String()}
}

// keyOf adds the key of a token of text to keys, and returns it.
func (l *language) keyOf(t token, text string, keys *strings.Builder) string {
	if t.number {
		key := numeralKey(t.Of(text), l)
		keys.WriteString(key)
		keys.WriteString(afterNumber)
		return key
	}
	var short [64]byte
	start := keys.Len()
	keys.Write(l.appendKey(short[:0], t.Of(text)))
	return keys.String()[start:]
}

// after returns the index of the first token that ends after offset.
func (t *tokenized) after(offset int) int {
	i, _ := slices.BinarySearchFunc(t.tokens, offset+1, func(t token, end int) int { return cmp.Compare(t.End, end) })
	return i
}

// isPossessive reports whether a token of text is the "s" of "Tesla's".
func isPossessive(t token, text string) bool {
	return t.key == "s" && isApostrophe(runes.Last(text[:t.Start]))
}

// nextToken returns the first token at or after from, without its key.
func nextToken(text string, from int) (token, bool) {
	for i := from; i < len(text); {
		r, size := rune(text[i]), 1
		if r == ' ' {
			i++
			continue
		}
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(text[i:])
		}
		if isLetter(r) {
			return token{Span: span.Span{Start: i, End: wordEnd(text, i+size, isUnspaced(r))}}, true
		}
		if length := numeralLength(text, i); length > 0 {
			return token{Span: span.Span{Start: i, End: i + length}, number: true}, true
		}
		if isSymbol(r) {
			return token{Span: span.Span{Start: i, End: i + size}}, true
		}
		i += size
	}
	return token{}, false
}

// wordEnd returns the end of the word that goes on at text[from]. A letter that
// stands alone takes only its marks.
func wordEnd(text string, from int, alone bool) int {
	for i := from; i < len(text); {
		r, size := rune(text[i]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(text[i:])
		}
		switch {
		case r == ' ':
			return i
		case isLetter(r):
			if alone || isUnspaced(r) {
				return i
			}
		case r > unicode.MaxASCII && unicode.IsMark(r):
		case isApostrophe(r) && apostropheJoins(text[:i], text[i+size:]):
		case !alone && r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) && r != zeroWidthSpace && isLetter(runes.First(text[i+size:])):
		default:
			return i
		}
		i += size
	}
	return len(text)
}

// A cursor finds the tokens at rising offsets of a text, and skips what lies between.
type cursor struct {
	text string
	last span.Span // the first token that ends after the last offset
}

// around returns the token that offset would split, or else the empty span at offset.
func (c *cursor) around(offset int) span.Span {
	for c.last.End = skipTokens(c.text, c.last.End, offset); c.last.End <= offset; {
		t, ok := nextToken(c.text, c.last.End)
		if c.last = t.Span; !ok {
			c.last = span.Span{Start: math.MaxInt, End: math.MaxInt}
		}
	}
	if c.last.Start < offset {
		return c.last
	}
	return span.Span{Start: offset, End: offset}
}

// skipTokens takes an offset that splits no token, and returns another such, as near to a later one as is plain to see.
func skipTokens(text string, from, to int) int {
	if from >= to {
		return from
	}
	if r := runes.First(text[to:]); isUnspaced(r) && isLetter(r) {
		return to
	}
	// A space ends every token but a number.
	space := from + strings.LastIndexByte(text[from:to], ' ')
	if space < from || unicode.IsDigit(runes.First(text[space+1:])) && unicode.IsDigit(runes.Last(text[:space])) {
		return from
	}
	return space
}

const zeroWidthSpace = '\u200B'

// apostropheJoins is true inside "п'ять" and "can't", but not "l'Europe" or "Tesla's".
func apostropheJoins(before, after string) bool {
	if unicode.Is(unicode.Cyrillic, runes.Last(before)) {
		return unicode.Is(unicode.Cyrillic, runes.First(after))
	}
	return unicode.ToLower(runes.Last(before)) == 'n' &&
		unicode.ToLower(runes.First(after)) == 't' && !isLetter(runes.First(after[1:]))
}

func isLetter(r rune) bool {
	// The first cases are for speed: a to z, and Cyrillic.
	return 'a' <= r|0x20 && r|0x20 <= 'z' || 0x400 <= r && r <= 0x481 || r > unicode.MaxASCII && isRarerLetter(r)
}

func isSpacedLetter(r rune) bool { return isLetter(r) && !isUnspaced(r) }

func isRarerLetter(r rune) bool { return isThaiOrHan(r) || unicode.IsLetter(r) && !isApostrophe(r) }

func isThaiOrHan(r rune) bool { return 0xE01 <= r && r <= 0xE30 || 0x4E00 <= r && r <= 0x9FFF }

func isUnspaced(r rune) bool { return r >= 0xE00 && (isThaiOrHan(r) || lang.Unspaced(r)) }

func isApostrophe(r rune) bool {
	switch r {
	case '\'', '’', 'ʼ', '‘', '`', '´', 'ʹ', 'ʻ', '′', '＇':
		return true
	}
	return false
}

// isSymbol reports whether r, though no letter or digit, changes what a text says.
func isSymbol(r rune) bool {
	if r == ' ' || r == '|' || r == '−' || r == utf8.RuneError || isApostrophe(r) {
		return false
	}
	return unicode.IsSymbol(r) || unicode.IsNumber(r) || strings.ContainsRune("%‰#&％", r)
}

func isAlphanumeric(r rune) bool { return isLetter(r) || unicode.IsDigit(r) }

// cover returns the span from the first of the tokens to the last.
func cover(tokens []token) span.Span {
	return span.Span{Start: tokens[0].Start, End: tokens[len(tokens)-1].End}
}
