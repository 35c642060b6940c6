package extract

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spanqa/spanqa/internal/runes"
)

const (
	minusSigns = "-−–"
	// groupMarks only ever separate thousands. A comma or a full stop may do so too.
	groupMarks = " \u00A0\u202F\u2009'’٬"
	eitherMark = ".,٫"
)

// numeralLength returns the length of the number that starts at text[start],
// with its sign and separators, or 0 if none does.
func numeralLength(text string, start int) int {
	i := start
	first, size := utf8.DecodeRuneInString(text[i:])
	if !unicode.IsDigit(first) {
		if !unicode.IsDigit(runes.First(text[i+size:])) || !opensNumeral(first, text[:start]) {
			return 0
		}
		i += size
	}
	count, size := digits(text[i:])
	i += size
	grouped := count <= 3 // "1990 200" is two numbers
	for i < len(text) {
		mark, markSize := utf8.DecodeRuneInString(text[i:])
		count, size := digits(text[i+markSize:])
		switch {
		case count > 0 && strings.ContainsRune(eitherMark, mark):
			grouped = false
		case count == 3 && grouped && strings.ContainsRune(groupMarks, mark):
		default:
			return i - start
		}
		i += markSize + size
	}
	return i - start
}

// opensNumeral reports whether r is the sign of "-5" or the point of ".5", and
// not the hyphen of "B-52" or the stop of a sentence.
func opensNumeral(r rune, before string) bool {
	last := runes.Last(before)
	apart := before == "" || unicode.IsSpace(last) || strings.ContainsRune("([{=:$*\"«“„", last)
	if !apart || (r != '.' && !strings.ContainsRune(minusSigns, r)) {
		return false
	}
	return !unicode.IsDigit(runes.Last(strings.TrimRight(before, " "))) // not the range "1914 -1918"
}

// digits measures the digits that text starts with.
func digits(text string) (count, size int) {
	for i, r := range text {
		if !unicode.IsDigit(r) {
			return count, i
		}
		count++
	}
	return count, len(text)
}

// numeralKey spells a number as Go does: "−1 234,5" is "-1234.5". A mark that
// could be for thousands or for decimals in this language, as in "1,500", stays
// as it is, and so do those of a date such as "24.08.1991".
func numeralKey(numeral string, l *language) string {
	plain := strings.Map(func(r rune) rune {
		switch {
		case unicode.IsDigit(r):
			return asciiDigit(r)
		case strings.ContainsRune(minusSigns, r):
			return '-'
		case strings.ContainsRune(groupMarks, r):
			return -1
		case r == '٫':
			return '.'
		}
		return r
	}, numeral)
	last := strings.LastIndexAny(plain, ".,")
	if last < 0 {
		return plain
	}
	whole, mark, rest := plain[:last], plain[last:last+1], plain[last+1:]
	if !strings.ContainsAny(whole, ".,") {
		lead := strings.TrimPrefix(whole, "-")
		switch {
		case lead == "":
			return whole + "0." + rest
		case len(rest) != 3 || len(lead) > 3 || lead[0] == '0' || mark == l.Replies.DecimalMark:
			return whole + "." + rest
		case l.Replies.DecimalMark == "":
			return plain
		}
		return whole + rest
	}
	if integer, ok := ungroup(plain, mark); ok {
		return integer
	}
	if integer, ok := ungroup(whole, strings.Trim(".,", mark)); ok {
		return integer + "." + rest
	}
	return plain
}

// ungroup removes mark from "1,234,567" or the Indian "12,34,567", and fails on anything else.
func ungroup(numeral, mark string) (string, bool) {
	groups := strings.Split(numeral, mark)
	for i, group := range groups {
		length := len(strings.TrimPrefix(group, "-"))
		if strings.ContainsAny(group, ".,") || length > 3 || (i > 0 && length < 2) || (i == len(groups)-1 && length != 3) {
			return "", false
		}
	}
	return strings.Join(groups, ""), true
}

// asciiDigit relies on Unicode laying out every script's digits in runs of ten from zero.
func asciiDigit(r rune) rune {
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + (r-zero)%10
}
