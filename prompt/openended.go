package prompt

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Follow returns a prompt of an instruction as it stands, and its input if it has
// one. Of the style it uses System, and Instruction, which comes first.
func (s Style) Follow(instruction, input string) Prompt {
	w := newWriter(s.System)
	w.paragraph(join(paragraphBreak, s.Instruction, instruction, input))
	w.send()
	return w.Prompt
}

// Explain returns a prompt that asks for an answer in full sentences.
//
// This and the other open-ended tasks have no shots. Of the style they use the
// languages, System, Instruction and NoInstruction.
func (s Style) Explain(question string) (Prompt, error) {
	w, err := s.wording()
	if err != nil {
		return Prompt{}, err
	}
	return s.openEnded(sentence{"explain", w.Explain}, w.Labels.Question, question)
}

// Summarise returns a prompt that asks for a summary of text.
func (s Style) Summarise(text string) (Prompt, error) {
	w, err := s.wording()
	if err != nil {
		return Prompt{}, err
	}
	return s.openEnded(sentence{"summary", w.Summary}, w.Labels.Text, text)
}

// KeyPhrases returns a prompt that asks for count key phrases on a theme, one to a line.
func (s Style) KeyPhrases(theme string, count int) (Prompt, error) {
	w, err := s.wording()
	if err != nil {
		return Prompt{}, err
	}
	if count < 1 {
		return Prompt{}, fmt.Errorf("cannot ask for %d key phrases", count)
	}
	s.Instruction = strings.ReplaceAll(cmp.Or(s.Instruction, w.KeyPhrases), "{count}", strconv.Itoa(count))
	return s.openEnded(sentence{key: "key_phrases"}, w.Labels.Theme, theme)
}

// Compose returns a prompt that asks for a text on a theme that uses the key phrases.
func (s Style) Compose(theme string, phrases []string) (Prompt, error) {
	w, err := s.wording()
	if err != nil {
		return Prompt{}, err
	}
	if len(phrases) == 0 {
		return Prompt{}, errors.New("there are no key phrases to write from")
	}
	return s.openEnded(sentence{"compose", w.Compose}, w.Labels.Theme, theme, labelled(w.Labels.KeyPhrases, strings.Join(phrases, "; ")))
}

func (s Style) openEnded(instruction sentence, label, subject string, more ...string) (Prompt, error) {
	if strings.TrimSpace(subject) == "" {
		return Prompt{}, errors.New("the question, text or theme is empty")
	}
	w := newWriter(s.System)
	if !s.NoInstruction {
		text, err := say(sentence{instruction.key, cmp.Or(s.Instruction, instruction.text)})
		if err != nil {
			return Prompt{}, err
		}
		w.paragraph(text)
	}
	w.share()
	w.paragraph(join("\n", append([]string{labelled(label, subject)}, more...)...))
	w.send()
	return w.Prompt, nil
}
