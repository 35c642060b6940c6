// Package english tells whether a question and its passages are for a model that knows only English.
package english

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/abadojack/whatlanggo"

	"github.com/spanqa/spanqa/qa/lang"
)

// Is goes by the language that the tag names, or else by the texts. Of those it wants a sign of English,
// and none of another language: an English model reads the rest badly, and in silence.
func Is(tag string, texts ...string) bool {
	if named := lang.Get(tag).Tag; named != "" {
		return named == "en"
	}
	samples := make([]sample, len(texts))
	for i, text := range texts {
		samples[i] = sampleOf(text)
	}
	if slices.ContainsFunc(samples, sample.foreign) {
		return false
	}
	return slices.ContainsFunc(samples, sample.english) || !slices.ContainsFunc(samples, sample.doubtful)
}

// Letter statistics often misjudge a sentence or two, so frequent words come first.
var (
	questionWords = strings.Fields("what where when who whom whose which why how")
	englishWords  = slices.Concat(questionWords, strings.Fields(`the and of that this these those with from about into
		it its they their there she his you your our did does were been could would should many much`))
	sharedWords = strings.Fields("a an i me my we he her is are was do has have can will not in on at to for by") // with other languages
)

// A sample is the start of a text.
type sample struct {
	words []string // in lower case, and without names
	size  int      // the number of words, with names
	prose bool     // as opposed to a table, a log or code
}

func sampleOf(text string) sample {
	const plenty = 1000 // bytes
	text = text[:min(len(text), plenty)]
	symbols := 0
	for _, r := range text {
		if unicode.IsDigit(r) || unicode.IsSymbol(r) || strings.ContainsRune(":_/{}[]", r) {
			symbols++
		}
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M) })
	return sample{words: withoutNames(words), size: len(words), prose: symbols <= len(text)/16}
}

// withoutNames drops the capitalised words after the first, and those that link them in "Lord of the Rings".
func withoutNames(words []string) (kept []string) {
	inName := false
	for i, word := range words {
		lower := strings.ToLower(word)
		if inName = i > 0 && word != lower || inName && (word == "of" || word == "the" || word == "and"); !inName {
			kept = append(kept, lower)
		}
	}
	return kept
}

func (s sample) english() bool {
	n := s.count(among(englishWords))
	return n > len(s.words)/12 && (n >= s.count(accented) || slices.Contains(questionWords, s.words[0]))
}

func (s sample) foreign() bool {
	if s.english() {
		return false
	}
	if n := s.count(accented); n > max(len(s.words)/12, 1) || 2*n > len(s.words) {
		return true
	}
	return s.prose && len(s.words) > 5 && s.doubtful() && s.guess().Confidence > whatlanggo.ReliableConfidenceThreshold
}

// doubtful reports whether a sample lacks even the weaker signs of English.
func (s sample) doubtful() bool {
	return s.count(accented) > 0 ||
		s.prose && s.size > 2 && 5*s.count(among(sharedWords)) < s.size && s.guess().Lang != whatlanggo.Eng
}

// guess names no language in a tie, which the detector would break at random.
func (s sample) guess() whatlanggo.Info {
	info := whatlanggo.Detect(strings.Join(s.words, " "))
	if info.Confidence == 0 {
		info.Lang = -1
	}
	return info
}

func (s sample) count(kind func(word string) bool) (n int) {
	for _, word := range s.words {
		if kind(word) {
			n++
		}
	}
	return n
}

func among(words []string) func(string) bool {
	return func(word string) bool { return slices.Contains(words, word) }
}

// accented reports whether a word is beyond ASCII, and more than a symbol such as α.
func accented(word string) bool {
	letters := utf8.RuneCountInString(word)
	return 1 < letters && letters < len(word)
}
