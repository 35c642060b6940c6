package encoder

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spanqa/spanqa/internal/kernel"
)

// A Task is what a model was trained for.
type Task string

// The tasks.
const (
	Span   Task = "span"   // finding an answer in a text
	Choice Task = "choice" // weighing the options of a multiple-choice question
)

// A head turns the last layer's output into logits: for each token those of an
// answer starting and ending there, or for an option one from its first token.
type head struct {
	task       Task
	pool       *linear // for options only
	activation activation
	logits     *linear
}

func (h *head) forward(p *pass) kernel.Matrix {
	x := p.x
	if h.pool != nil {
		h.pool.forward(p, &p.wide, x, nil)
		x = p.wide
	}
	h.logits.forward(p, &p.change, x, h.activation)
	return p.change
}

var errNoHead = errors.New("it has no question-answering head: choose a model that was fine-tuned on SQuAD or the like, such as " + English)

func (l *loader) head() head {
	switch {
	case l.has("qa_outputs.weight"):
		return head{task: Span, logits: l.linear(l.exact, []int{2, l.Width}, "qa_outputs")}
	case !l.declares("MultipleChoice"):
		l.ok(errNoHead)
	case cmp.Or(l.SummaryType, "first") != "first":
		l.ok(fmt.Errorf("summary_type %q is not supported", l.SummaryType))
	}
	activation := l.poolerActivation
	switch l.ModelType {
	case "deberta-v2":
		activation = cmp.Or(l.PoolerActivation, activation)
	case "electra":
		activation = cmp.Or(l.SummaryActivation, activation)
	}
	return head{
		task:       Choice,
		pool:       l.linear(l.exact, []int{l.Width, l.Width}, l.pooler),
		activation: l.activation(activation),
		logits:     l.linear(l.exact, []int{1, l.Width}, "classifier"),
	}
}
