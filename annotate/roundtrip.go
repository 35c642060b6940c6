package annotate

import (
	"context"
	"errors"
	"maps"

	"github.com/spanqa/spanqa/annotate/passage"
	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/span"
)

// A Reading is a reader's answer to a question, given without sight of the intended one.
type Reading struct {
	Status     qa.Status      `json:"status"`
	ByteStart  int            `json:"byte_start,omitempty"`
	ByteEnd    int            `json:"byte_end,omitempty"`
	Said       string         `json:"said,omitempty"` // a language model's reply, unless it is the span itself
	Confidence float64        `json:"confidence,omitempty"`
	Usage      backends.Usage `json:"usage,omitzero"`
}

func (r Reading) span() span.Span { return span.Span{Start: r.ByteStart, End: r.ByteEnd} }

// roundTrip has each question that may yet be kept answered anew, unless it has been
// before. With the filter off it only gathers the readings, so that they stay with the reply.
func (r *run) roundTrip(ctx context.Context, o *outcome) error {
	name := r.Filters.ReaderName
	key, readings := r.readingsKey(o.Passage), map[string]Reading{}
	if _, err := r.journal.Get(key, &readings); err != nil {
		return err
	}
	journalled := len(readings)
	if r.sameReader {
		maps.Copy(readings, o.Readings)
	}
	o.Readings = readings
	if r.Filters.runs(RoundTrip, r.report.Recipe.Task) {
		ctx, work := r.journal.Begin(ctx, key) // which keeps each call until all are done
		if err := work.End(r.readAll(ctx, o)); err != nil {
			return err
		}
	}
	if name != "" && len(readings) > journalled {
		return r.journal.Put(key, readings)
	}
	return nil
}

func (r *run) readingsKey(p passage.Passage) string {
	return "readings " + r.Filters.ReaderName + " " + p.ID
}

func (r *run) readingKey(p passage.Passage, question string) string {
	return r.readingsKey(p) + " " + question
}

func (r *run) readAll(ctx context.Context, o *outcome) error {
	for i := range o.pairs {
		p := &o.pairs[i]
		if p.Reason != "" && !p.unplaced {
			continue
		}
		reading, err := r.read(ctx, o, p.Question)
		switch {
		case err == nil:
			o.usage = o.usage.Add(reading.Usage)
			p.compare(reading, o.Passage.Text, o.lang)
		case isFatal(err) || ctx.Err() != nil:
			return err
		case p.unplaced && r.Filters.Reader == nil:
		default:
			p.drop(Unread, err.Error())
			if err := r.journal.Fail(r.readingKey(o.Passage, p.Question), nil, err); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) read(ctx context.Context, o *outcome, question string) (Reading, error) {
	reading, known := o.Readings[question]
	switch {
	case known:
	case r.Filters.Reader == nil:
		return reading, errors.New("the run kept no reading of this question: name a reader, or turn the round trip off")
	default:
		if err := r.journal.Withheld(r.readingKey(o.Passage, question), nil); err != nil {
			return reading, err
		}
		answer, err := r.Filters.Reader.Answer(ctx, qa.Question{Text: question, Lang: o.lang, Passages: []qa.Passage{
			{ID: o.Passage.ID, Text: o.Passage.Text, Meta: o.Passage.Meta},
		}})
		if err != nil {
			return reading, err
		}
		reading = Reading{Status: answer.Status, ByteStart: answer.Span.Start, ByteEnd: answer.Span.End, Confidence: answer.Confidence.Value, Usage: answer.Usage}
		if answer.Reply != answer.Text {
			reading.Said = answer.Reply
		}
		o.Readings[question] = reading
	}
	if reading.Status == qa.Answered && (reading.span().Len() <= 0 || !reading.span().In(o.Passage.Text)) {
		return reading, errors.New("the reader's answer is no span of the passage")
	}
	return reading, nil
}
