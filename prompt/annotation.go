package prompt

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa/lang"
)

// Pairs returns a prompt that asks for questions about a context: so many with a
// span of it as their answer, and then so many that it does not answer.
//
// Each context of the shots is shown with its questions, as an exchange of its
// own. Without shots there is the worked example of [Style.Lang], or else the
// English one. Of the style, this and the other prompts for annotation use the
// languages, System, Instruction and NoInstruction.
func (s Style) Pairs(context string, answerable, unanswerable int, shots []example.Extractive) (Prompt, error) {
	a, err := s.annotating()
	if err != nil {
		return Prompt{}, err
	}
	instruction := []sentence{{"annotation.pairs", a.Pairs}}
	if unanswerable > 0 {
		instruction = append(instruction, sentence{"annotation.unanswerable", a.Unanswerable})
	}
	if err := a.instruct(instruction...); err != nil {
		return Prompt{}, err
	}
	if len(shots) == 0 {
		shots = WorkedExample(s.Lang)
	}
	for _, group := range byContext(shots) {
		if err := a.show(group, answerable, unanswerable); err != nil {
			return Prompt{}, err
		}
	}
	return a.ask(a.labels.Context, context, answerable, unanswerable)
}

// ClosedBookPairs returns a prompt that asks for questions that can be asked
// without the context, each with a full sentence as its answer.
func (s Style) ClosedBookPairs(context string, count int) (Prompt, error) {
	a, err := s.annotating()
	if err != nil {
		return Prompt{}, err
	}
	if err := a.instruct(sentence{"annotation.closed_book", a.ClosedBook}); err != nil {
		return Prompt{}, err
	}
	return a.ask(a.labels.Context, context, count, 0)
}

// KeyPhrasesOf returns a prompt that asks for the key phrases of a text, one to a line.
func (s Style) KeyPhrasesOf(text string, count int) (Prompt, error) {
	a, err := s.annotating()
	if err != nil {
		return Prompt{}, err
	}
	if err := a.instruct(sentence{"annotation.key_phrases", a.KeyPhrases}); err != nil {
		return Prompt{}, err
	}
	a.count = sentence{"annotation.count_phrases", a.CountPhrases}
	return a.ask(cmp.Or(a.labels.Text, a.labels.Context), text, count, 0)
}

// An annotating is a prompt for annotation in the making.
type annotating struct {
	*writer
	*lang.Annotation
	style  Style
	labels lang.Labels
	count  sentence // says how many to write
}

func (s Style) annotating() (annotating, error) {
	l, err := s.InstructionLanguage()
	if err != nil {
		return annotating{}, err
	}
	return annotating{newWriter(s.System), &l.Annotation, s, l.Prompts.Labels, sentence{"annotation.count", l.Annotation.Count}}, nil
}

func (a annotating) instruct(sentences ...sentence) error {
	if a.style.NoInstruction {
		return nil
	}
	if a.style.Instruction != "" {
		sentences = []sentence{{text: a.style.Instruction}}
	}
	text, err := say(sentences...)
	a.paragraph(text)
	return err
}

// show adds an exchange about one context, with no more questions of each kind than are wanted.
func (a annotating) show(shots []example.Extractive, answerable, unanswerable int) error {
	var with, without []item
	for _, e := range shots {
		switch it := itemOf(e); {
		case !it.solved:
			return fmt.Errorf("%s cannot be a shot: its answer is not in its context", it.name())
		case e.Answerable() && len(with) < answerable:
			with = append(with, it)
		case !e.Answerable() && len(without) < unanswerable:
			without = append(without, it)
		}
	}
	if len(with)+len(without) == 0 {
		return nil
	}
	var lines []string
	for i, it := range append(with, without...) {
		lines = append(lines, fmt.Sprintf("%s %d: %s", a.labels.Question, i+1, oneLine(it.question)), labelled(a.labels.Answer, oneLine(it.answer)))
	}
	_, err := a.ask(a.labels.Context, shots[0].Context, len(with), len(without))
	a.Messages = append(a.Messages, Message{Assistant, strings.Join(lines, "\n")})
	return err
}

// ask ends a message with a text and what is wanted of it. The text is put on
// one line, so that nothing in it can pass for another part of the prompt.
func (a annotating) ask(label, text string, answerable, unanswerable int) (Prompt, error) {
	if text = oneLine(text); text == "" {
		return Prompt{}, errors.New("the text to annotate is empty")
	}
	if min(answerable, unanswerable) < 0 || answerable+unanswerable == 0 {
		return Prompt{}, fmt.Errorf("cannot ask for %d with an answer and %d without", answerable, unanswerable)
	}
	counted := func(s sentence, n int) sentence {
		return sentence{s.key, strings.ReplaceAll(s.text, "{count}", strconv.Itoa(n))}
	}
	counts := []sentence{counted(a.count, answerable+unanswerable)}
	if unanswerable > 1 { // told of "1", a small model writes one question in all
		counts = append(counts, counted(sentence{"annotation.count_unanswerable", a.CountUnanswerable}, unanswerable))
	}
	wanted, err := say(counts...)
	a.share()
	a.paragraph(labelled(label, text))
	a.paragraph(wanted)
	a.send()
	return a.Prompt, err
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// WorkedExample returns the questions that [Style.Pairs] shows for a language, or else the English ones.
func WorkedExample(tag string) []example.Extractive {
	worked := &lang.Get(tag).Annotation
	if len(worked.Questions) == 0 {
		worked = &lang.Get("en").Annotation
	}
	shots := make([]example.Extractive, len(worked.Questions))
	for i, pair := range worked.Questions {
		shots[i] = example.Extractive{Context: worked.Context, Question: pair[0]}
		if pair[1] != "" {
			shots[i].Answers = []example.Answer{{Text: pair[1]}}
		}
	}
	return shots
}

// byContext groups shots by their context, in the order that the contexts come.
func byContext(shots []example.Extractive) [][]example.Extractive {
	var groups [][]example.Extractive
	index := map[string]int{}
	for _, e := range shots {
		i, known := index[e.Context]
		if !known {
			i, index[e.Context], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], e)
	}
	return groups
}
