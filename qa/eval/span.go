package eval

import (
	"cmp"
	"context"
	"errors"

	"github.com/spanqa/spanqa/metrics"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/extract"
	"github.com/spanqa/spanqa/qa/span"
)

// spanTask gives every column of the UA-LLM paper's results.
func (p *plan) spanTask(ctx context.Context, m *openModel) *task {
	t := &task{grade: p.gradeSpan, scoring: metrics.Options{Metrics: []string{"f1", "em"}, Benchmark: p.benchmark()}}
	if p.data.unanswerable > 0 {
		t.scoring.Metrics = append(t.scoring.Metrics, "answerable_f1", "answerable_em", "unanswerable_f1", "unanswerable_em")
	}
	t.scoring.Metrics = append(t.scoring.Metrics, "any_f1", "partial_f1", "positives", "positive_bleu1", "positive_rouge1")
	decoding := p.Decoding
	if p.UALLM {
		decoding, t.scoring.Rules = qa.Aligned, metrics.ReferenceRules
	}
	t.newAsker = func(sample int, shots []*item) (asker, error) {
		if m.Client == nil {
			return p.spanAsker(m.Spans), nil
		}
		reader, err := qa.NewLLMReader(ctx, m.Client, qa.LLMOptions{
			Style: p.Style, Shots: shotsOf(&p.Cell, shots, (*item).extractive), Decoding: decoding, Settings: p.sampled(sample),
		})
		return p.spanAsker(reader), err
	}
	return t
}

func (p *plan) benchmark() metrics.Benchmark {
	if p.data.most(p.data.paragraphs) {
		return metrics.HotpotQA
	}
	return metrics.SQuAD2
}

func (p *plan) spanAsker(reader qa.Reader) asker {
	return func(ctx context.Context, it *item) (prediction, error) {
		passage := qa.Passage{ID: it.ID, Text: it.context, Meta: it.Meta}
		answer, err := reader.Answer(ctx, qa.Question{Text: it.question, Lang: it.lang, Passages: []qa.Passage{passage}})
		if err == nil && p.UALLM && answer.Status != qa.Truncated && answer.Status != qa.Refused {
			answer = asThePaperReads(answer, passage)
		}
		answer.Passage.Meta = nil // a result has the columns that it is reported by
		return predicted(answer, err)
	}
}

func asThePaperReads(a qa.Answer, passage qa.Passage) qa.Answer {
	raw := qa.Answer{Status: qa.Ungrounded, Read: a.Read, Reply: a.Reply, Usage: a.Usage}
	switch at, err := extract.UALLM(a.Reply, passage.Text); {
	case err == nil:
		raw.Status, raw.Text, raw.Passage, raw.Span, raw.Match = qa.Answered, at.Text, passage, at.Span, at.Match
	case errors.Is(err, extract.ErrNoAnswer):
		raw.Status = qa.NoAnswer
	}
	return raw
}

func (p *plan) gradeSpan(it *item, answer *prediction, graded *metrics.Item) {
	graded.Context, graded.ReferenceSpans = it.context, it.spans
	graded.Span = span.Span{Start: *cmp.Or(answer.ByteStart, new(0)), End: *cmp.Or(answer.ByteEnd, new(0))}
	if p.UALLM && answer.Status == qa.Ungrounded { // the paper scores it like any other
		at, _ := extract.UALLM(answer.Reply, it.context)
		graded.Prediction, graded.Failed = at.Text, false
	}
}
