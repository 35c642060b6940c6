package train

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/spanqa/spanqa/backends/encoder"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/window"
	"github.com/spanqa/spanqa/qa/span"
)

// spanRows makes a row of each window. Its labels are the first and last token of the
// answer, or twice 0 for "no answer". A window with only part of the answer gives no
// row, since neither label would be true of it.
func spanRows(model *encoder.Base, e example.Extractive) ([]row, Reason) {
	answers := placed(e)
	if e.Answerable() && len(answers) == 0 {
		return nil, NotSpan
	}
	if cmp.Or(model.CheckScript(e.Question), model.CheckScript(e.Context)) != nil {
		return nil, UnknownScript
	}
	question, _ := window.Tokenize(model, e.Question)
	shape, err := window.Beside(model, len(question))
	if err != nil {
		return nil, TooLong
	}
	ids, spans := window.Tokenize(model, e.Context)
	if len(question) == 0 || len(ids) == 0 {
		return nil, Empty
	}

	var rows []row
	found := !e.Answerable()
	for _, w := range shape.Cut(ids, spans) {
		first, last, whole := locate(answers, w.Spans, spans)
		if first >= 0 && !whole {
			continue
		}
		input := model.Pair(question, w.IDs)
		r := row{IDs: [][]int32{input.IDs}, Types: [][]int32{input.TypeIDs}, Labels: []int32{0, 0}}
		if whole {
			r.Labels, found = []int32{int32(input.Second + first), int32(input.Second + last)}, true
		}
		rows = append(rows, r)
	}
	if !found {
		return nil, FitsNoWindow
	}
	return rows, ""
}

// placed returns the spans of the answers that have one, less any white space at their ends.
func placed(e example.Extractive) (answers []span.Span) {
	for _, a := range e.Answers {
		if text := strings.TrimSpace(a.Text); text != "" && a.Span.In(e.Context) && a.Span.Of(e.Context) == a.Text {
			end := a.Span.Start + len(strings.TrimRightFunc(a.Text, unicode.IsSpace))
			answers = append(answers, span.Span{Start: end - len(text), End: end})
		}
	}
	return answers
}

// locate finds the first answer that lies whole in a window's tokens. Failing
// that, first is -1 unless the window has a part of one.
func locate(answers, inWindow, inText []span.Span) (first, last int, whole bool) {
	first = -1
	for _, answer := range answers {
		from, to := covering(answer, inWindow)
		if from == to {
			continue
		}
		first, last = from, to-1
		if from, to = covering(answer, inText); to-from == last-first+1 {
			return first, last, true
		}
	}
	return first, last, false
}

// covering returns the range of the tokens that overlap an answer.
func covering(answer span.Span, tokens []span.Span) (from, to int) {
	from, _ = slices.BinarySearchFunc(tokens, answer.Start+1, func(t span.Span, at int) int { return t.End - at })
	to, _ = slices.BinarySearchFunc(tokens, answer.End, func(t span.Span, at int) int { return t.Start - at })
	return from, max(from, to)
}

// choiceRows makes one row, with an input for each option in each window. Its label is 1 if the option is right.
func choiceRows(model *encoder.Base, e example.Choice) ([]row, Reason) {
	if len(e.Options) < 2 || strings.TrimSpace(e.Question+e.Context) == "" {
		return nil, Empty
	}
	laid, err := window.NewChoice(model, e)
	switch {
	case model.CheckScript(laid.Text) != nil:
		return nil, UnknownScript
	case err != nil:
		return nil, TooLong
	}
	var r row
	for _, w := range laid.Windows {
		for i, option := range laid.Options {
			input, label := model.Pair(w.IDs, option), int32(0)
			if e.IsCorrect(i) {
				label = 1
			}
			r.IDs, r.Types, r.Labels = append(r.IDs, input.IDs), append(r.Types, input.TypeIDs), append(r.Labels, label)
		}
	}
	if !slices.Contains(r.Labels, 1) {
		return nil, NoKey
	}
	return []row{r}, ""
}
