package encoder

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/qa/span"
)

// selfTest has the model answer an easy question in English and one in Ukrainian.
// It guards [Multilingual], which is chosen for users, and which no test here has
// run: a fault in reading its files would otherwise show only as bad answers.
func (m *Model) selfTest(ctx context.Context) error {
	for _, p := range []probe{probes[0], probes[len(probes)-1]} {
		question, _ := m.Tokenize(p.question)
		passage, places := m.Tokenize(p.passage)
		start, end, err := m.SpanLogits(ctx, question, passage)
		if err != nil {
			return err
		}
		right := span.Span{End: len(p.options[0])}.Shift(strings.Index(p.passage, p.options[0]))
		pointsRight := func(logits []float32) bool { return places[slices.Index(logits, slices.Max(logits))].Overlaps(right) }
		if !pointsRight(start[1:]) && !pointsRight(end[1:]) {
			return fmt.Errorf("it fails the test question %q, so its answers cannot be trusted: name another model, or %s@main to skip the test",
				p.question, Multilingual)
		}
	}
	return nil
}
