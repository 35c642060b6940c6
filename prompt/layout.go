package prompt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa/lang"
)

// A layout is a [Style] with its templates parsed.
type layout struct {
	Style
	instruction, template template
}

// A draft is all that goes into one prompt. A budget may yet take from it.
type draft struct {
	layout
	wording *lang.Prompts
	item    item
	shots   []*shot
	shared  int // how many of the shots, from the first, are those of other prompts too
}

func (d draft) prompt() (Prompt, error) {
	instruction, err := d.instructionText()
	if err != nil {
		return Prompt{}, err
	}
	w := newWriter(d.System)
	w.paragraph(instruction)
	w.share()
	framed := instruction != "" && d.instruction == nil && len(d.shots) > 0 && !d.Turns
	if framed {
		w.paragraph(d.wording.Examples)
	}
	for i, s := range d.shots {
		if err := d.writeShot(w, s.item); err != nil {
			return Prompt{}, err
		}
		if i < d.shared {
			w.share()
		}
	}
	if framed {
		w.paragraph(d.wording.YourTurn)
	}
	question, err := d.ask(d.item, !d.NoCue)
	if err != nil {
		return Prompt{}, err
	}
	w.paragraph(question)
	w.send()
	if d.StepByStep {
		w.Opening, err = say(sentence{"step_by_step", d.wording.StepByStep})
	}
	return w.Prompt, err
}

func (d draft) instructionText() (string, error) {
	if d.NoInstruction || d.instruction != nil {
		return d.instruction.fill(d.item, "")
	}
	w := d.wording
	var sentences []sentence
	switch it := d.item; {
	case it.kind == example.KindExtractive && d.AlwaysAnswer:
		sentences = []sentence{{"extractive", w.Extractive}}
	case it.kind == example.KindExtractive:
		sentences = []sentence{{"extractive", w.Extractive}, {"unanswerable", w.Unanswerable}}
	case it.form == example.Continuation:
		sentences = []sentence{{"continuation", w.Continuation}}
	case it.form == example.Blank:
		sentences = []sentence{{"blank", w.Blank}}
	case it.kind == example.KindChoice:
		sentences = []sentence{{"choice", w.Choice}}
	case it.context != "":
		sentences = []sentence{{"open_book", w.OpenBook}}
	default:
		sentences = []sentence{{"closed_book", w.ClosedBook}}
	}
	if d.StepByStep {
		return say(append(sentences, sentence{"reason", w.Reason})...)
	}
	return say(append(sentences, sentence{"brief", w.Brief})...)
}

// A sentence is a piece of wording, and its key in a language file.
type sentence struct{ key, text string }

// say joins sentences. A user's language file may lack one.
func say(sentences ...sentence) (string, error) {
	texts := make([]string, len(sentences))
	for i, s := range sentences {
		if texts[i] = s.text; s.text == "" {
			return "", fmt.Errorf("the file of the instruction's language has no %q among its prompts", s.key)
		}
	}
	return strings.Join(texts, " "), nil
}

// reply returns what a model should say to a solved item.
func (d draft) reply(it item) (string, error) {
	answer := it.answer
	if it.kind == example.KindChoice {
		labels, err := d.Labels.First(len(it.options))
		if err != nil {
			return "", fmt.Errorf("%s: %w", it.name(), err)
		}
		answer = labels[it.correct]
	}
	if d.StepByStep && it.solution != "" {
		answer = d.wording.StepByStep + " " + it.solution + "\n" + labelled(d.wording.Labels.Answer, answer)
	}
	return answer, nil
}

func (d draft) writeShot(w *writer, shot item) error {
	answer, err := d.reply(shot)
	if err != nil {
		return err
	}
	question, err := d.ask(shot, !d.NoCue || !d.Turns)
	if err != nil {
		return err
	}
	if d.Turns {
		w.paragraph(question)
		w.send()
		w.Messages = append(w.Messages, Message{Assistant, answer})
	} else {
		w.paragraph(question + spaceAfter(question) + answer)
	}
	return nil
}

// ask lays out an item without its answer.
func (d draft) ask(it item, cue bool) (string, error) {
	options, err := d.options(it)
	if err != nil {
		return "", err
	}
	if d.template != nil {
		if it.context != "" && !d.template.has("context") {
			return "", fmt.Errorf("%s has a context, but the template has no {context}", it.name())
		}
		return d.template.fill(it, options)
	}
	labels := d.wording.Labels
	if it.form != example.Asked {
		labels.Question = cmp.Or(labels.Text, labels.Question)
	}
	if d.InlineOptions {
		options = labelled(labels.Options, options)
	}
	lines := []string{labelled(labels.Context, it.context), labelled(labels.Question, it.question), options}
	if cue {
		lines = append(lines, labels.Answer+":")
	}
	return join("\n", lines...), nil
}

func (d draft) options(it item) (string, error) {
	labels, err := d.Labels.First(len(it.options))
	if err != nil {
		return "", fmt.Errorf("%s: %w", it.name(), err)
	}
	mark, separator := ". ", "\n"
	if d.InlineOptions {
		mark, separator = ") ", " "
	}
	for i, option := range it.options {
		labels[i] += mark + option
	}
	return strings.Join(labels, separator), nil
}

// labelled returns "Label: text", if there are both.
func labelled(label, text string) string {
	if text == "" || label == "" {
		return text
	}
	return label + ": " + text
}

// join joins the parts that are not empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// spaceAfter returns what parts a cue from its answer.
func spaceAfter(cue string) string {
	if strings.HasSuffix(cue, "\n") || strings.HasSuffix(cue, " ") {
		return ""
	}
	return " "
}
