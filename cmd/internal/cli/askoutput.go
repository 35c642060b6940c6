package cli

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/search"
)

func (c *askCommand) print(answer qa.Answer, skipped []search.Skipped, term *console) error {
	if term.json {
		fields := answer.JSONWithSnippets(c.Lang)
		if c.TopK > 1 && fields.Alternatives == nil {
			fields.Alternatives = []qa.AnswerJSON{}
		}
		return term.printJSON(struct {
			qa.AnswerJSON
			Skipped []search.Skipped `json:"skipped,omitempty"`
		}{fields, skipped})
	}
	paragraphs := []string{describe(answer, c.Lang)}
	for i, alternative := range answer.Alternatives {
		paragraphs = append(paragraphs, fmt.Sprintf("%d. %s", i+2, describe(alternative, c.Lang)))
	}
	_, err := fmt.Fprintln(term.out, strings.Join(paragraphs, "\n\n"))
	return err
}

// describe returns an answer as people read it.
func describe(a qa.Answer, lang string) string {
	confidence := ""
	if a.Confidence.Kind != qa.NoConfidence {
		confidence = fmt.Sprintf(", confidence %.2f", a.Confidence.Value)
	}
	if a.Confidence.Kind == qa.CalibratedConfidence {
		confidence += " (calibrated)"
	}
	if a.Escalated {
		confidence += ", from the fallback"
	}
	switch a.Status {
	case qa.Answered:
		at := a.Passage.Offsets(a.Span)
		return fmt.Sprintf("%s\n  %s\n  %s, characters %d to %d, bytes %d to %d%s",
			oneLine(a.Text), oneLine(a.Snippet(lang).String()), oneLine(a.Passage.ID), at.CharStart, at.CharEnd, at.ByteStart, at.ByteEnd, confidence)
	case qa.NoAnswer:
		if a.Confidence.Kind == qa.NoConfidence && len(a.Alternatives) > 0 {
			return "No answer that is sure enough"
		} else if !a.Read.Complete() {
			return "No answer in the part that was read" + confidence
		}
		return "No answer in the text" + confidence
	}
	return fmt.Sprintf("No usable answer (%s). The model said: %s", a.Status, oneLine(a.Reply))
}

// oneLine makes text safe for a terminal: control characters would be commands to it.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
