package lang

import (
	"errors"
	"fmt"
	"strings"
)

// Annotation is what it takes to have a model write questions about documents.
type Annotation struct {
	// Source says who wrote the wording. The built-in wording is "model-written".
	Source string `json:"source"`

	// The instructions, which only the language of the instruction needs.
	// Unanswerable follows Pairs, and asks for [NoAnswerMarker].
	Pairs        string `json:"pairs"`
	Unanswerable string `json:"unanswerable"`
	ClosedBook   string `json:"closed_book"`
	KeyPhrases   string `json:"key_phrases"`
	// These say how many questions to write, how many of those have no answer if
	// that is more than one, and how many key phrases. Each holds "{count}".
	Count             string `json:"count"`
	CountUnanswerable string `json:"count_unanswerable"`
	CountPhrases      string `json:"count_phrases"`

	// Context and Questions are the worked example for documents in this language.
	// Each question has its answer, which is a part of Context or is empty.
	Context   string      `json:"context"`
	Questions [][2]string `json:"questions"`

	// QuestionWords maps a type of question, such as "who", to the words that ask it.
	QuestionWords map[string][]string `json:"question_words"`
	// AsksName are words by which a question asks what something is called, and
	// GivesName the phrases that a name follows, such as "known as".
	AsksName  []string `json:"asks_name"`
	GivesName []string `json:"gives_name"`
	// TheText are words by which a question leans on a text that its reader may not have.
	TheText []string `json:"the_text"`
	// Boilerplate is how the lines of a web page that are not its text begin, such as "read more".
	Boilerplate []string `json:"boilerplate"`
}

func (a *Annotation) check() error {
	if a.Unanswerable != "" && !strings.Contains(a.Unanswerable, NoAnswerMarker) {
		return fmt.Errorf(`"unanswerable" must ask for %s`, NoAnswerMarker)
	}
	for _, count := range []string{a.Count, a.CountUnanswerable, a.CountPhrases} {
		if count != "" && !strings.Contains(count, "{count}") {
			return errors.New(`"count", "count_unanswerable" and "count_phrases" must hold {count}`)
		}
	}
	for _, pair := range a.Questions {
		if !strings.Contains(a.Context, pair[1]) {
			return fmt.Errorf("the answer %q is not in the context of the worked example", pair[1])
		}
	}
	return nil
}
