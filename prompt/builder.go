package prompt

import (
	"errors"
	"fmt"

	"github.com/spanqa/spanqa/datasets/example"
)

// A Builder makes the prompts for one kind of question. The same item always
// gets the same prompt. It is safe for concurrent use.
type Builder[T Item] struct {
	layout layout
	shots  *picker
}

// New returns a builder for extractive, multiple-choice or free-text questions.
// The zero Shots give zero-shot prompts.
func New[T Item](style Style, shots Shots[T]) (*Builder[T], error) {
	var none T
	l, err := newLayout(style, none.Kind())
	if err != nil {
		return nil, err
	}
	p, err := newPicker(shots)
	if err != nil {
		return nil, err
	}
	return &Builder[T]{layout: l, shots: p}, nil
}

func newLayout(s Style, kind example.Kind) (layout, error) {
	l := layout{Style: s}
	if s.NoInstruction && s.Instruction != "" {
		return l, errors.New("the style has an instruction, and also asks for none")
	}
	if _, err := s.Labels.First(0); err != nil {
		return l, err
	}
	// The language of a native instruction may come later, from Builder.In.
	if _, err := s.wording(); err != nil && (s.InstructionLang != Native || s.Lang != "") {
		return l, err
	}
	var err error
	if l.instruction, err = parseTemplate(s.Instruction); err != nil {
		return l, fmt.Errorf("instruction: %w", err)
	}
	holes := []string{"context", "question"}
	if kind == example.KindChoice {
		holes = append(holes, "options")
	}
	if l.template, err = parseTemplate(s.Template, holes...); err != nil {
		return l, fmt.Errorf("template: %w", err)
	}
	if l.template != nil && !l.template.has("question") {
		return l, errors.New("the template has no {question}")
	}
	if l.template != nil && kind == example.KindExtractive && !l.template.has("context") {
		return l, errors.New("the template has no {context} to take the answer from")
	}
	return l, nil
}

// In returns a builder like b for questions in the given language. It costs
// next to nothing. An empty tag changes nothing.
func (b *Builder[T]) In(tag string) *Builder[T] {
	other := *b
	if tag != "" {
		other.layout.Lang = tag
	}
	return &other
}

// Build returns the prompt for an item, however long. [Builder.Fit] keeps to a budget.
func (b *Builder[T]) Build(item T) (Prompt, error) {
	d, err := b.draft(item)
	if err != nil {
		return Prompt{}, err
	}
	return d.prompt()
}

// ErrUnsolved is wrapped by the error for an item that has no answer to learn,
// or an extractive one whose answer is not in its context.
var ErrUnsolved = errors.New("it has no answer to learn")

// Solved returns an item's prompt and the whole of the right reply, as a shot
// shows it and as a model is trained on it. The prompt has no opening.
func (b *Builder[T]) Solved(item T) (p Prompt, reply string, err error) {
	d, err := b.draft(item)
	if err != nil {
		return Prompt{}, "", err
	}
	if !d.item.solved {
		return Prompt{}, "", fmt.Errorf("%s: %w", d.item.name(), ErrUnsolved)
	}
	if p, err = d.prompt(); err != nil {
		return Prompt{}, "", err
	}
	p.Opening = ""
	reply, err = d.reply(d.item)
	return p, reply, err
}

func (b *Builder[T]) draft(e T) (d draft, err error) {
	d = draft{layout: b.layout, item: itemOf(e)}
	if err := d.item.check(); err != nil {
		return d, err
	}
	if d.wording, err = b.layout.wording(); err != nil {
		return d, err
	}
	if d.shots, err = b.shots.pick(d.item); err != nil {
		return d, err
	}
	for usual := b.shots.usual; d.shared < len(usual) && d.shots[d.shared] == usual[d.shared]; {
		d.shared++
	}
	return d, nil
}
