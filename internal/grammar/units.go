package grammar

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"

	"github.com/spanqa/spanqa/internal/runes"
	"github.com/spanqa/spanqa/qa/lang"
)

// A unit is a piece of text that a span may not cut: a word, a number, a mark,
// or one character of a script that does not put spaces between its words.
type unit struct {
	gap   string // the whitespace before it
	text  string
	start int // where text is in the whole
}

// isPunctuation reports whether the unit is too little to be an answer by itself.
func (u unit) isPunctuation() bool {
	return unicode.IsPunct(runes.First(u.text)) && !unicode.IsDigit(runes.Last(u.text))
}

// opensParagraph reports whether an empty line comes before the unit.
func (u unit) opensParagraph() bool {
	return strings.Count(u.gap, "\n") > 1 || strings.ContainsRune(u.gap, '\u2029')
}

// continuesNumber reports whether unit i is a group of thousands, as in "10 000".
func continuesNumber(units []unit, i int) bool {
	if i == 0 || i >= len(units) || utf8.RuneCountInString(units[i].gap) != 1 || !unicode.Is(unicode.Zs, runes.First(units[i].gap)) {
		return false
	}
	return leadingGroup.MatchString(units[i-1].text) && laterGroup.MatchString(units[i].text)
}

var (
	leadingGroup = regexp.MustCompile(`^[-−–]?\d{1,3}$`)
	laterGroup   = regexp.MustCompile(`^\d{3}([.,]\d+)?$`)
)

func splitUnits(text string) []unit {
	var units []unit
	gapStart, unitStart := 0, 0
	inWord := false
	for characters := graphemes.FromString(text); characters.Next(); {
		start, end := characters.Start(), characters.End()
		r := runes.First(characters.Value())
		if isBlank(r) {
			inWord = false
			continue
		}
		letter := isWordCharacter(r) || belongsToWord(text[:start], r, text[end:])
		if inWord && letter {
			units[len(units)-1].text = text[unitStart:end]
		} else {
			unitStart = start
			units = append(units, unit{gap: text[gapStart:start], text: text[start:end], start: start})
		}
		gapStart, inWord = end, letter
	}
	return units
}

// isBlank reports whether r shows as nothing, like a space or a byte order mark.
// Soft hyphens and direction marks stand inside words, and so are not blank.
func isBlank(r rune) bool {
	return unicode.IsSpace(r) || unicode.IsControl(r) || r == '\u200b' || r == '\ufeff'
}

func isWordCharacter(r rune) bool {
	if r == '\u00ad' {
		return true
	}
	// Korean has spaces, but its answers leave out the particles that end a word.
	unspaced := lang.Unspaced(r) || unicode.Is(unicode.Hangul, r)
	return unicode.IsDigit(r) || unicode.IsLetter(r) && !unspaced
}

// belongsToWord reports whether a cut at a mark would leave another number or
// word: the separator in 3.5, the sign of -5, and the apostrophe in "can't" and "п'ять".
func belongsToWord(before string, mark rune, after string) bool {
	last, next := runes.Last(before), runes.First(after)
	switch mark {
	case '.', ',':
		return unicode.IsDigit(last) && unicode.IsDigit(next)
	case '-', '−', '–':
		apart := before == "" || unicode.IsSpace(last) || unicode.In(last, unicode.Ps, unicode.Pi)
		return apart && unicode.IsDigit(next) && !unicode.IsDigit(runes.Last(strings.TrimRight(before, " "))) // not "1914 -1918"
	case '\'', '’':
		return unicode.Is(unicode.Cyrillic, last) && unicode.Is(unicode.Cyrillic, next) || last == 'n' && next == 't'
	}
	return false
}
