package lang

import (
	"strings"
	"unicode"

	"github.com/clipperhouse/uax29/v2/words"

	"github.com/spanqa/spanqa/qa/span"
)

// Words returns where the words of text are, by Unicode's rules (UAX #29).
// Spaces and punctuation are left out, except inside a word: "п’ять" and "3.14"
// are one word each. In Chinese, Thai and the like, each character is a word.
func (*Language) Words(text string) []span.Span {
	var found []span.Span
	for segments := words.FromString(text); segments.Next(); {
		if segments.Value() == " " {
			continue // half of all segments
		}
		if word := strings.TrimRightFunc(segments.Value(), invisible); strings.ContainsFunc(word, alphanumeric) {
			if found == nil {
				found = make([]span.Span, 0, len(text)/6+1)
			}
			found = append(found, span.Span{Start: segments.Start(), End: segments.Start() + len(word)})
		}
	}
	return found
}

// Unspaced reports whether r belongs to a script that puts no spaces between
// words, such as Chinese, Japanese or Thai.
func Unspaced(r rune) bool {
	const firstThai, longVowelMark = '\u0E00', 'ー'
	return r >= firstThai && (r == longVowelMark || unicode.In(r,
		unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai,
		unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan, unicode.Yi))
}

func alphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

func invisible(r rune) bool { return r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) }
