package qa

import (
	"slices"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/qa/extract"
	"github.com/spanqa/spanqa/qa/span"
)

// An Answer is a span of one of the question's passages, or the reason why there is none.
// When its status is [Answered], Span.Of(Passage.Text) == Text.
type Answer struct {
	Status       Status
	Text         string    // empty unless answered
	Passage      Passage   // the passage that holds the answer
	Span         span.Span // bytes of the whole of Passage.Text
	Confidence   Confidence
	Margin       float64  // from an encoder: the log-odds of this span against "no answer"
	Alternatives []Answer // the next best spans, best first, if the reader was asked for them
	Read         Coverage
	Escalated    bool // it comes from the second reader of a [CascadeReader]

	// The rest comes only from a language model.

	Match extract.Match  // how closely its words agree with Text
	Reply string         // what it really said
	Usage backends.Usage // what the answer took, even after an error
}

// each returns a copy in which the answer and each of its alternatives were changed.
func (a Answer) each(change func(*Answer)) Answer {
	change(&a)
	a.Alternatives = slices.Clone(a.Alternatives)
	for i := range a.Alternatives {
		change(&a.Alternatives[i])
	}
	return a
}

// withholdBelow turns an answer with too little confidence into "no answer", and
// keeps it as the first alternative. That is an error if some window failed.
func (a Answer) withholdBelow(confidence float64) (Answer, error) {
	switch {
	case a.Status != Answered || a.Confidence.Value >= confidence:
		return a, nil
	case len(a.Read.Errors) > 0:
		return Answer{Read: a.Read, Usage: a.Usage}, a.Read.Errors[0]
	}
	none := Answer{Status: NoAnswer, Confidence: Confidence{1 - a.Confidence.Value, RawConfidence}, Read: a.Read, Reply: a.Reply, Usage: a.Usage}
	others := a.Alternatives
	a.Alternatives, a.Read, a.Usage = nil, Coverage{}, backends.Usage{}
	none.Alternatives = slices.Concat([]Answer{a}, others)
	return none, nil
}

// A Status says what became of a question. The zero value is none of the outcomes.
type Status string

// Only NoAnswer says something about the text. The statuses after it say that
// the model failed.
const (
	Answered   Status = "answered"   // the answer is a span of a passage
	NoAnswer   Status = "no_answer"  // the passages do not answer the question
	Ungrounded Status = "ungrounded" // the model's answer is not in the passages
	Truncated  Status = "truncated"  // the model's reply was cut off
	Refused    Status = "refused"    // the model declined to reply
	Unparsed   Status = "unparsed"   // the reply holds no option, number or text; a span reader says Ungrounded
)

// Confidence is how sure a reader is of its outcome, from 0 to 1.
type Confidence struct {
	Value float64
	Kind  ConfidenceKind
}

// A ConfidenceKind says what a confidence can be used for.
type ConfidenceKind string

// The kinds of confidence.
const (
	NoConfidence  ConfidenceKind = ""    // the model gives none, and the value is 0
	RawConfidence ConfidenceKind = "raw" // the model's own probability: it ranks answers, but is not the chance of being right

	CalibratedConfidence ConfidenceKind = "calibrated" // the chance that the answer is right: see [Calibration]
)

// Coverage says how much of the passages was read. Long text is read in overlapping windows.
type Coverage struct {
	Windows int     // how many windows the passages make
	Done    int     // how many of them were read
	Errors  []error // one for each that failed; the rest were left out by a [Limit]

	DroppedShots int // worked examples that a language model's prompt had no room for
}

// Complete reports whether all of the text was read.
func (c Coverage) Complete() bool { return c.Done == c.Windows }

// fail counts one more window for each error.
func (c *Coverage) fail(errs ...error) {
	c.Windows, c.Errors = c.Windows+len(errs), append(c.Errors, errs...)
}
