// Package window turns texts into what an encoder reads at once. Readers and
// training share it, so that a model is asked exactly as it was taught.
package window

import (
	"fmt"

	"github.com/spanqa/spanqa/qa/span"
)

// Readers are trained on inputs of 384 tokens that overlap by 128. Only a long question gets more.
const (
	usualInput   = 384
	longestInput = 512
	usualOverlap = 128
)

// A Model has tokens, and room for so many of them. It is a part of qa.Encoder.
type Model interface {
	Tokenize(text string) ([]int32, []span.Span)
	Room(input int) int
}

// A Window is as much of a text as an encoder reads at once.
type Window struct {
	IDs   []int32
	Spans []span.Span // in the whole text

	before, after int // how many tokens it shares with the window on either side
}

// Starts returns the tokens at which this window looks for an answer to begin.
// Windows divide what they share, so that each span is judged once, with text around it.
func (w Window) Starts(longestAnswer int) (from, to int) {
	lead := func(shared int) int { return max(min(shared/2, shared-longestAnswer), 0) }
	return lead(w.before), len(w.IDs) - w.after + lead(w.after)
}

// Own returns the bytes of the text in which this window looks for an answer to begin.
func (w Window) Own(longestAnswer int) span.Span {
	from, to := w.Starts(longestAnswer)
	return span.Span{Start: w.Spans[from].Start, End: w.Spans[to-1].End}
}

// A Shape is the size of windows, and how far they overlap.
type Shape struct{ size, overlap int }

// Beside returns the shape of the windows that fit beside a question of so many tokens.
func Beside(model Model, question int) (Shape, error) {
	room := model.Room(longestInput)
	if longest := room * 3 / 4; question > longest {
		return Shape{}, fmt.Errorf("the question has %d tokens, and the model's window takes one of %d", question, longest)
	}
	size := min(max(model.Room(usualInput)-question, 2*usualOverlap), room-question)
	return Shape{size, min(usualOverlap, size/2)}, nil
}

// Cut returns the windows over the tokens of a text.
func (s Shape) Cut(ids []int32, spans []span.Span) (windows []Window) {
	for from, to := 0, 0; to < len(ids); from += s.size - s.overlap {
		to = min(from+s.size, len(ids))
		w := Window{IDs: ids[from:to], Spans: spans[from:to], before: min(from, s.overlap)}
		if to < len(ids) {
			w.after = s.overlap
		}
		windows = append(windows, w)
	}
	return windows
}
