package eval

import (
	"errors"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/internal/batch"
	"github.com/spanqa/spanqa/qa"
)

// Failed is the status of an item whose call failed. The next run tries it again.
const Failed qa.Status = "error"

// A prediction is what a model made of an item. It is what the journal keeps.
type prediction struct {
	qa.AnswerJSON
	DroppedShots int `json:"dropped_shots,omitempty"`

	Choice        *int           `json:"choice,omitempty"` // from 0
	Probabilities []float64      `json:"probabilities,omitempty"`
	Likelihoods   qa.Likelihoods `json:"likelihoods,omitempty"`

	Logprobs []float64 `json:"logprobs,omitempty"` // of a text's tokens
}

// predicted turns a reader's outcome into a prediction. An answer from only a
// part of the text is a failure, since the rest may hold a better one.
func predicted(a qa.Answer, err error) (prediction, error) {
	if err == nil && !a.Read.Complete() {
		err = errors.Join(append([]error{errors.New("some of the text was not read")}, a.Read.Errors...)...)
		if _, callFailed := errors.AsType[*backends.Error](err); !callFailed { // a reply was cut off
			err = batch.Anew(err)
		}
	}
	return prediction{AnswerJSON: a.JSON(), DroppedShots: a.Read.DroppedShots}, err
}

// failure is the prediction for a call that failed.
func failure(usage backends.Usage) prediction {
	return prediction{AnswerJSON: qa.AnswerJSON{Status: Failed, Usage: usage}}
}

// wellFormed reports whether the reply could be read as an answer, or as saying that there is none.
func (p *prediction) wellFormed() bool { return p.Status == qa.Answered || p.Status == qa.NoAnswer }
