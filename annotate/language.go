package annotate

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/spanqa/spanqa/internal/runes"
	"github.com/spanqa/spanqa/metrics/langid"
	"github.com/spanqa/spanqa/qa/lang"
)

func betweenWords(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
}

// isForeign reports whether a pair is in another language than its passage.
//
// A question is short, and much of it is names, which misleads a detector. So
// only the words that neither the passage nor the language's lists have can
// count against it: by their script, or by being many and looking foreign.
func (s *screen) isForeign(p Pair) (string, bool) {
	if other := s.askedIn(p.Question); other != "" {
		return "in " + other, true
	}
	texts := []string{p.Question}
	if !p.Answer.HasSpan() {
		texts = append(texts, p.Answer.Text)
	}
	for _, text := range texts {
		words := strings.Fields(wordsOf(s.lang, text))
		total := len(words)
		strange := slices.DeleteFunc(words, func(word string) bool { return s.isFunctionWord(word) || s.has(word) })
		if 3*len(strange) <= total {
			continue
		}
		if script := mainScript(strings.Join(strange, "")); script != "" && script != mainScript(s.text) {
			return "in " + script + " letters", true
		}
		if found := s.otherLanguage(text, strange); found != "" {
			return "in " + found, true
		}
	}
	return "", false
}

// askedIn returns the language whose question word opens a question that has none of the passage's
// language. A teacher that slips into a kindred language does so first there, and copies the rest.
func (s *screen) askedIn(question string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(wordsOf(s.lang, question)), " ")
	if len(s.lang.Annotation.QuestionWords) == 0 || typeOf(question, s.lang) != otherType || s.isFunctionWord(first) || s.has(first) {
		return ""
	}
	for _, tag := range lang.Tags() {
		if other := lang.Get(tag); typeOf(first, other) != otherType {
			return other.Name
		}
	}
	return ""
}

// otherLanguage returns the language that the detector takes a text for, if its strange words bear that out.
func (s *screen) otherLanguage(text string, strange []string) string {
	const enoughForTrigrams = 8 // words
	found, err := langid.Detector{}.Detect(text, s.lang.Tag)
	if err != nil || found == "" || found == s.lang.Tag { // the error is for a language that it does not know
		return ""
	}
	other := lang.Get(found)
	telling := slices.ContainsFunc(strange, func(word string) bool {
		spelt := func(l *lang.Language) bool { return strings.Trim(word, l.Letters) == "" }
		return slices.Contains(other.Grammar.FunctionWords, word) || s.lang.Letters != "" && !spelt(s.lang) && spelt(other)
	})
	if !telling && (len(other.Grammar.FunctionWords) > 0 || len(strange) < enoughForTrigrams) {
		return ""
	}
	return cmp.Or(other.Name, found)
}

// mainScript returns the name of the script of most of a text's letters, or "" if it has none.
func mainScript(text string) string {
	counts := map[string]int{}
	most := ""
	for _, r := range text {
		if !unicode.IsLetter(r) {
			continue
		}
		name, _ := runes.Script(r)
		if name == "Hiragana" || name == "Katakana" {
			name = "Han" // Japanese mixes the three
		}
		if counts[name]++; counts[name] > counts[most] {
			most = name
		}
	}
	return most
}
