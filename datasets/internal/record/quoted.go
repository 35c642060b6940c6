package record

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// quoted reads a string. The parser is at its opening quote.
func (p *Parser) quoted(quote byte) (string, error) {
	if text, ok := p.shortQuoted(); ok && quote == '"' {
		p.Pos += len(text) + 2
		return text, nil
	}
	for end := 1; ; end++ {
		rest := p.Rest()
		at := strings.IndexByte(rest[end:], quote)
		if at < 0 {
			if !p.More() {
				return "", p.cutOff()
			}
			end = len(rest) - 1
			continue
		}
		end += at
		if body := rest[1:end]; !endsInEscape(body) {
			p.Pos += end + 1
			if strings.IndexByte(body, '\\') < 0 {
				return body, nil
			}
			return p.unescape(body)
		}
	}
}

// shortQuoted returns a string of a few bytes with no escape, as names and most
// answers are.
func (p *Parser) shortQuoted() (string, bool) {
	const longest = 32
	rest := p.Text[p.Pos+1:]
	for i := 0; i < longest && i+8 <= len(rest); i += 8 {
		if found := special(Word(rest[i:])); found != 0 {
			end := i + bits.TrailingZeros64(found)/8
			return rest[:end], rest[end] == '"'
		}
	}
	return "", false
}

// special looks at eight bytes at once. It sets the top bit of the first that is
// a quote, a backslash or a control character, and perhaps of later ones.
func special(word uint64) uint64 {
	const ones = 0x0101010101010101
	quotes, slashes := word^('"'*ones), word^('\\'*ones)
	return ((quotes-ones)&^quotes | (slashes-ones)&^slashes | (word-' '*ones)&^word) & (0x80 * ones)
}

// appendQuoted appends valid UTF-8 as a JSON string.
func appendQuoted(dst []byte, text string) []byte {
	dst = append(dst, '"')
	from := 0
	for i := 0; i < len(text); i++ {
		for i+8 < len(text) && special(Word(text[i:])) == 0 {
			i += 8
		}
		if c := text[i]; c < ' ' || c == '"' || c == '\\' {
			dst, from = append(dst, text[from:i]...), i+1
			if short := strings.IndexByte(escapedBytes, c); short >= 0 {
				dst = append(dst, '\\', escapeLetters[short])
			} else {
				dst = fmt.Appendf(dst, `\u%04x`, c)
			}
		}
	}
	return append(append(dst, text[from:]...), '"')
}

// The bytes that have a short escape, and the letters of those escapes.
const (
	escapedBytes  = "\"\\/\b\f\n\r\t'"
	escapeLetters = `"\/bfnrt'`
)

// Word returns the first eight bytes of text, the first as the lowest.
func Word(text string) uint64 {
	_ = text[7]
	return uint64(text[0]) | uint64(text[1])<<8 | uint64(text[2])<<16 | uint64(text[3])<<24 |
		uint64(text[4])<<32 | uint64(text[5])<<40 | uint64(text[6])<<48 | uint64(text[7])<<56
}

// endsInEscape reports whether text ends in an odd number of backslashes.
func endsInEscape(text string) (odd bool) {
	for i := len(text) - 1; i >= 0 && text[i] == '\\'; i-- {
		odd = !odd
	}
	return odd
}

// unescape returns the string that text spells.
func (p *Parser) unescape(text string) (string, error) {
	if text == p.escaped {
		return p.unescaped, nil
	}
	if need := len(text) + 8; len(p.free) < need { // no escape is shorter than what it stands for
		p.block = min(2*p.block+need, max(chunk, need))
		p.free = make([]byte, p.block)
	}
	buf, n := p.free, 0
	for rest := text; rest != ""; {
		if written, read := unescapeLetters(buf[n:], rest); read > 0 {
			n, rest = n+written, rest[read:]
		} else if rest[0] != '\\' {
			plain, _, _ := strings.Cut(rest, `\`)
			n, rest = n+copy(buf[n:], plain), rest[len(plain):]
		} else if r, size := p.escape(rest); r >= 0 {
			n, rest = n+utf8.EncodeRune(buf[n:], r), rest[size:]
		} else {
			return "", fmt.Errorf("invalid JSON: the escape in %.12q stands for no character", rest)
		}
	}
	result := unsafe.String(&buf[0], n)
	p.free = buf[n:]
	if len(text) > 200 { // flat files repeat a context for each of its questions
		p.escaped, p.unescaped = text, result
	}
	return result, nil
}

// unescapeLetters is the fast way through a text that Python wrote in a script
// other than Latin: a \u for each letter, and single spaces between words.
func unescapeLetters(dst []byte, text string) (written, read int) {
	for read+8 <= len(text) {
		word := Word(text[read : read+8])
		r := uint32(hexDigit[byte(word>>16)])<<12 | uint32(hexDigit[byte(word>>24)])<<8 | uint32(hexDigit[byte(word>>32)])<<4 | uint32(hexDigit[byte(word>>40)])
		var letter uint32 // in UTF-8, with a space after it
		size := 2
		switch {
		case uint16(word) != '\\'|'u'<<8:
			return written, read
		case r-0x80 < 0x800-0x80:
			letter = ' '<<16 | 0x80C0 | r>>6 | r&0x3F<<8
		case r-0x800 < 0xD800-0x800, r-0xE000 < 0x2000:
			letter, size = ' '<<24|0x8080E0|r>>12|r>>6&0x3F<<8|r&0x3F<<16, 3
		default:
			return written, read
		}
		binary.LittleEndian.PutUint32(dst[written:written+4], letter)
		space := 0
		if byte(word>>48) == ' ' {
			space = 1
		}
		written, read = written+size+space, read+6+space
	}
	return written, read
}

// escape reads any one escape. It returns -1 for a wrong one.
func (p *Parser) escape(text string) (r rune, size int) {
	if i := strings.IndexByte(escapeLetters, text[1]); i >= 0 {
		return rune(escapedBytes[i]), 2
	}
	switch {
	case text[1] == 'u' && !utf16.IsSurrogate(hexEscape(text, 'u', 4)):
		return hexEscape(text, 'u', 4), 6
	case text[1] == 'u' && len(text) >= 12:
		if r = utf16.DecodeRune(hexEscape(text, 'u', 4), hexEscape(text[6:], 'u', 4)); r != utf8.RuneError {
			return r, 12
		}
	case text[1] == 'x' && p.python:
		return hexEscape(text, 'x', 2), 4
	case text[1] == 'U' && p.python:
		if r = hexEscape(text, 'U', 8); utf8.ValidRune(r) {
			return r, 10
		}
	}
	return -1, 0
}

// hexEscape reads a backslash, the letter and so many hexadecimal digits, or returns a negative number.
func hexEscape(text string, letter byte, digits int) (r rune) {
	if len(text) < 2+digits || text[0] != '\\' || text[1] != letter {
		return -1
	}
	for _, c := range []byte(text[2 : 2+digits]) {
		if hexDigit[c] < 0 {
			return -1
		}
		r = r<<4 | rune(hexDigit[c])
	}
	return r
}

// hexDigit has the value of each hexadecimal digit, and -1 for other bytes.
var hexDigit = [256]int8{
	-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,
	-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, -1, -1, -1, -1, -1, -1,
	-1, 10, 11, 12, 13, 14, 15, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,
	-1, 10, 11, 12, 13, 14, 15, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,
	-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,
	-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,
	-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,
	-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,
}
