package annotate

import (
	"strings"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa/lang"
)

// A Spread says how varied some questions are. The zero value is empty. It is
// not safe for concurrent use.
type Spread struct {
	// Positions counts answers by the fifth of their passage that they start in.
	Positions [5]int `json:"positions"`
	// Types counts questions by their first question word, as in [lang.Annotation], or as "other".
	Types map[string]int `json:"types"`
}

// Add counts a question in the language with the given tag.
func (s *Spread) Add(e example.Extractive, tag string) {
	if s.Types == nil {
		s.Types = map[string]int{}
	}
	s.Types[typeOf(e.Question, lang.Get(tag))]++
	if e.Answerable() && e.Answers[0].HasSpan() {
		s.Positions[len(s.Positions)*e.Answers[0].Span.Start/len(e.Context)]++
	}
}

const otherType = "other"

// typeOf takes the longer of two question words that start together: "how many" is not "how".
func typeOf(question string, l *lang.Language) string {
	words := wordsOf(l, question)
	found, start, length := otherType, len(words), 0
	for kind, phrases := range l.Annotation.QuestionWords {
		for _, phrase := range phrases {
			if at := strings.Index(words, " "+phrase+" "); at >= 0 && (at < start || at == start && len(phrase) > length) {
				found, start, length = kind, at, len(phrase)
			}
		}
	}
	return found
}
