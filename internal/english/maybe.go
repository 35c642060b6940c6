package english

import (
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/abadojack/whatlanggo"

	"github.com/spanqa/spanqa/qa/lang"
)

// MayBe is for refusing a question, where [Is] chooses a model. So it is false only on plain signs of
// another language: keywords, lists and code show none of English, and English may quote anything.
func MayBe(tag, question, passage string) bool {
	if is := Is(tag, question, passage); is || lang.Get(tag).Tag != "" {
		return is
	}
	asked, text := sampleOf(question), sampleOf(passage)
	if asked.count(among(questionWords)) > 0 && text.count(among(englishWords)) > 0 {
		return true
	}
	return !asked.plainlyForeign() && !text.plainlyForeign()
}

// plainlyForeign wants several words of another language, or else prose long enough for letter statistics.
func (s sample) plainlyForeign() bool {
	const several, long = 3, 20 // words
	words, english := len(s.words), s.count(among(englishWords))
	foreign := s.count(func(word string) bool { return accented(word) || foreignWords()[word] })
	guess := s.guess()
	switch {
	case guess.Lang == whatlanggo.Eng:
		return false
	case foreign >= several && foreign > 4*english && foreign > words/8:
		return true
	}
	return s.prose && words >= long && english == 0 && 5*s.count(among(sharedWords)) < words &&
		guess.Confidence > whatlanggo.ReliableConfidenceThreshold
}

// foreignWords are the function words that the other languages do not share with English.
var foreignWords = sync.OnceValue(func() map[string]bool {
	english := slices.Concat(englishWords, sharedWords, lang.Get("en").Grammar.FunctionWords)
	words := map[string]bool{}
	for _, tag := range lang.Tags() {
		for _, word := range lang.Get(tag).Grammar.FunctionWords {
			words[word] = utf8.RuneCountInString(word) > 1 && !slices.Contains(english, word)
		}
	}
	return words
})
