package qa

import (
	"context"
	"fmt"
	"strings"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/softmax"
)

// A ChoiceReader answers multiple-choice questions. It is safe for concurrent use.
// After an error the answer has no status.
type ChoiceReader interface {
	Answer(context.Context, ChoiceQuestion) (ChoiceAnswer, error)
}

// A ChoiceQuestion is a multiple-choice question, for a [ChoiceReader].
type ChoiceQuestion struct {
	Text    string
	Options []string          // without labels
	Form    example.Form      // whether they answer the text, continue it or fill its blank
	Context string            // a passage to read first; it may be empty
	Lang    string            // a language tag such as "uk"; it may be empty
	Meta    map[string]string // what the prompt's style may refer to, such as a subject
}

func (q ChoiceQuestion) check() error {
	if len(q.Options) < 2 {
		return fmt.Errorf("%w: a choice needs at least 2 options, not %d", ErrBadQuestion, len(q.Options))
	}
	if err := checkUTF8("the list of options", strings.Join(q.Options, "\n")); err != nil {
		return err
	}
	return About(q.Text, q.Context).check()
}

// A ChoiceAnswer is one of a question's options, or the reason why there is none.
type ChoiceAnswer struct {
	Status     Status
	Option     int    // its index, from 0; -1 unless answered
	Text       string // its text
	Confidence Confidence

	// Probabilities has one entry for each option, after [ByLetter] or [ByCloze]. They add up to 1.
	Probabilities []float64
	Likelihoods   Likelihoods // only after [ByCloze]
	Reply         string      // only after [ByReply]

	Read  Coverage
	Usage backends.Usage
}

// A Likelihood is how likely a model finds an option's text, and how long that is.
type Likelihood struct {
	Logprob    float64 `json:"logprob"` // in nats
	Tokens     int     `json:"tokens"`
	Characters int     `json:"characters"`
}

// Likelihoods has one entry for each option.
type Likelihoods []Likelihood

// A Length is what a log-likelihood is divided by, so that long options are not at a disadvantage.
type Length string

// The lengths.
const (
	Whole        Length = ""          // not divided: lm-evaluation-harness's "acc"
	PerCharacter Length = "character" // its "acc_norm"
	PerToken     Length = "token"
)

// Probabilities returns the softmax of the log-likelihoods, each divided by its length.
func (l Likelihoods) Probabilities(per Length) []float64 {
	if len(l) == 0 {
		return nil
	}
	scores := make([]float64, len(l))
	for i, option := range l {
		scores[i] = option.Logprob
		switch per {
		case PerCharacter:
			scores[i] /= float64(max(option.Characters, 1))
		case PerToken:
			scores[i] /= float64(max(option.Tokens, 1))
		}
	}
	return softmax.Of(scores)
}
