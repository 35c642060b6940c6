package window

import (
	"errors"
	"strings"

	"github.com/spanqa/spanqa/datasets/example"
)

// A Choice is a multiple-choice question as an encoder reads it: each window beside each option.
type Choice struct {
	Text    string // the context, or else the question
	Windows []Window
	Options [][]int32
}

// NewChoice lays a question out. The model sees the question and then an option;
// with a context, it sees that and then both.
func NewChoice(model Model, q example.Choice) (Choice, error) {
	first, lead, rest := q.Question, "", ""
	if q.Form == example.Blank {
		first, rest = q.AroundBlank()
	}
	if strings.TrimSpace(q.Context) != "" {
		first, lead = q.Context, strings.TrimSpace(first)+" "
	} else if strings.TrimSpace(first) == "" {
		first = q.Question
	}

	c, longest := Choice{Text: first}, 0
	for _, option := range q.Options {
		ids, _ := Tokenize(model, lead+option+rest)
		c.Options, longest = append(c.Options, ids), max(longest, len(ids))
	}
	shape, err := Beside(model, longest)
	if err != nil {
		return c, err
	}
	if c.Windows = shape.Cut(Tokenize(model, first)); len(c.Windows) == 0 {
		return c, errors.New("the question has nothing that the model can read")
	}
	return c, nil
}
