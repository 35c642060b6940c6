package annotate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/extract"
	"github.com/spanqa/spanqa/qa/lang"
	"github.com/spanqa/spanqa/qa/span"
)

// A Reading is a reader's answer to a question, given without sight of the intended one.
type Reading struct {
	Status    qa.Status      `json:"status"`
	ByteStart int            `json:"byte_start,omitempty"`
	ByteEnd   int            `json:"byte_end,omitempty"`
	Said      string         `json:"said,omitempty"` // the reader's own words, if they are no span
	Usage     backends.Usage `json:"usage,omitzero"`
}

func (r Reading) span() span.Span { return span.Span{Start: r.ByteStart, End: r.ByteEnd} }

// roundTrip has each question that is still kept answered anew, unless it has been
// before. With the filter off it only gathers the readings, so that they stay with the reply.
func (r *run) roundTrip(ctx context.Context, o *outcome) error {
	name := r.Filters.ReaderName
	key, readings := "readings "+name+" "+o.Passage.ID, map[string]Reading{}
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

func (r *run) readAll(ctx context.Context, o *outcome) error {
	for i := range o.pairs {
		p := &o.pairs[i]
		if p.Reason != "" {
			continue
		}
		reading, err := r.read(ctx, o, p.Question)
		switch {
		case err == nil:
			o.usage = o.usage.Add(reading.Usage)
			p.compare(reading, o.Passage.Text, o.lang)
		case backends.Fatal(err) || ctx.Err() != nil:
			return err
		default:
			p.drop(Unread, err.Error())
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
		answer, err := r.Filters.Reader.Answer(ctx, qa.Question{Text: question, Lang: o.lang, Passages: []qa.Passage{
			{ID: o.Passage.ID, Text: o.Passage.Text, Meta: o.Passage.Meta},
		}})
		if err != nil {
			return reading, err
		}
		reading = Reading{Status: answer.Status, ByteStart: answer.Span.Start, ByteEnd: answer.Span.End, Usage: answer.Usage}
		if answer.Status == qa.Ungrounded {
			reading.Said = answer.Reply
		}
		o.Readings[question] = reading
	}
	if reading.Status == qa.Answered && (reading.span().Len() <= 0 || !reading.span().In(o.Passage.Text)) {
		return reading, errors.New("the reader's answer is no span of the passage")
	}
	return reading, nil
}

// compare drops a pair unless a reading bears it out. If the two spans overlap, the pair gets the better.
func (p *Pair) compare(reading Reading, text, tag string) {
	switch {
	case reading.Status == qa.NoAnswer && p.Answer.Text == "":
		return
	case reading.Said != "":
		if !restates(reading.Said, *p, tag) {
			p.drop(RoundTrip, fmt.Sprintf("the reader said %q", reading.Said))
		}
		return
	case reading.Status != qa.Answered:
		p.drop(RoundTrip, "the reading is "+string(reading.Status))
		return
	}
	read := example.Answer{Text: reading.span().Of(text), Span: reading.span()}
	switch {
	case p.Answer.Text == "" || !agree(p.Answer, read, tag):
		p.drop(RoundTrip, fmt.Sprintf("the reader found %q", read.Text))
	case p.Answer.Span.Overlaps(read.Span) && better(read, p.Answer, p.Question, tag):
		p.Answer, p.Trimmed = read, true
	}
}

func agree(a, b example.Answer, tag string) bool {
	shared, total := extract.SharedWords(a.Text, b.Text, tag)
	_, other := extract.SharedWords(b.Text, a.Text, tag)
	return a.Text == b.Text || a.Span.Overlaps(b.Span) && 2*shared >= min(total, other) || shared == total && total == other && total > 0
}

// restates reports whether a reader gave a pair's answer in a sentence of its own: one with
// every content word of the answer, and no negation that the question and the answer lack.
func restates(said string, p Pair, tag string) bool {
	l := lang.Get(tag)
	sentence, pair := wordsOf(l, said), wordsOf(l, p.Question+" "+p.Answer.Text)
	denies := slices.ContainsFunc(l.Grammar.Negations, func(negation string) bool {
		word := wordsOf(l, negation)
		return strings.Contains(sentence, word) && !strings.Contains(pair, word)
	})
	shared, total := extract.SharedWords(p.Answer.Text, said, tag)
	return shared == total && total > 0 && !denies
}

// better reports whether a reading is to replace the answer that it overlaps. It is
// if it is shorter, and the answer repeats the question or runs on: "Holm" is no
// better than "Ingrid Holm", but "1874" is better than "was built in 1874".
func better(read, written example.Answer, question, tag string) bool {
	const mostWords = 8
	readRepeats, readWords := extract.SharedWords(read.Text, question, tag)
	repeats, words := extract.SharedWords(written.Text, question, tag)
	return readRepeats < readWords && readWords < words && (readRepeats < repeats || words > mostWords)
}
