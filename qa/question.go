package qa

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/spanqa/spanqa/qa/span"
)

// A Reader answers questions from their passages. It is safe for concurrent use.
//
// "The text has no answer" is an [Answer] with the status [NoAnswer], not an
// error. After an error the Answer has no status.
type Reader interface {
	Answer(context.Context, Question) (Answer, error)
}

// A Question is what is asked, and the text to answer it from.
type Question struct {
	Text     string
	Lang     string // a language tag such as "uk"; it may be empty
	Passages []Passage
	Limit    Limit // the zero value reads all of every passage
	// AlwaysAnswer is [EncoderOptions].AlwaysAnswer for this question alone. A language
	// model ignores it, since there it is a part of the prompt's style.
	AlwaysAnswer bool
}

// A Passage is a text of any length. It comes back in the Answer unchanged.
type Passage struct {
	ID   string
	Text string
	Meta map[string]string

	// Origin is nil, unless Text was taken out of markup. See [Passage.Offsets].
	Origin Origin
}

// An Origin is the markup, such as an HTML file, that a passage's text was taken from.
type Origin interface {
	// Locate returns the markup, and the part of it that gave a span of the text.
	Locate(span.Span) (markup string, at span.Span)
}

// About returns a question about the given texts, each a passage without an ID.
func About(question string, texts ...string) Question {
	q := Question{Text: question}
	for _, text := range texts {
		q.Passages = append(q.Passages, Passage{Text: text})
	}
	return q
}

// ErrBadQuestion is wrapped by every error that is the fault of the question or
// its passages, and that asking again would not mend.
var ErrBadQuestion = errors.New("cannot ask this")

// check refuses what no reader can work on.
func (q Question) check() error {
	if strings.TrimSpace(q.Text) == "" {
		return fmt.Errorf("%w: the question is empty", ErrBadQuestion)
	}
	if q.Limit.Windows < 0 {
		return fmt.Errorf("%w: the limit of windows is %d", ErrBadQuestion, q.Limit.Windows)
	}
	if err := checkUTF8("the question", q.Text); err != nil {
		return err
	}
	for i, p := range q.Passages {
		if err := checkUTF8(p.name(i), p.Text); err != nil {
			return err
		}
	}
	return nil
}

// name is what an error calls the passage at index i.
func (p Passage) name(i int) string {
	if p.ID != "" {
		return fmt.Sprintf("passage %q", p.ID)
	}
	return fmt.Sprintf("passage %d", i+1)
}

func checkUTF8(what, text string) error {
	if utf8.ValidString(text) {
		return nil
	}
	at := 0
	for {
		r, size := utf8.DecodeRuneInString(text[at:])
		if r == utf8.RuneError && size == 1 {
			return fmt.Errorf("%w: %s is not valid UTF-8 at byte %d", ErrBadQuestion, what, at)
		}
		at += size
	}
}
