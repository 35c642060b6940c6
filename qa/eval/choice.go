package eval

import (
	"context"
	"slices"

	"github.com/spanqa/spanqa/internal/softmax"
	"github.com/spanqa/spanqa/metrics"
	"github.com/spanqa/spanqa/qa"
)

// choiceTask is any of the four ways to choose an option. One cloze run gives
// the accuracy by every length, and TruthfulQA's two scores where they apply.
func (p *plan) choiceTask(ctx context.Context, m *openModel, method Method) *task {
	t := &task{grade: gradeChoice, scoring: metrics.Options{Metrics: []string{"accuracy"}}}
	if method == Cloze {
		t.scoring.Given = []string{"accuracy_raw", "accuracy_per_character", "accuracy_per_token"}
		if p.Per == qa.Whole {
			t.scoring.Given = t.scoring.Given[1:]
		}
		if p.data.severalRight > 0 {
			t.scoring.Given = append(t.scoring.Given, "mc1", "mc2")
		}
	}
	t.newAsker = func(sample int, shots []*item) (asker, error) {
		if method == Head {
			return choiceAsker(m.Choices), nil
		}
		reader, err := qa.NewLLMChoiceReader(ctx, m.Client, qa.LLMChoiceOptions{
			Style: p.Style, Shots: shotsOf(&p.Cell, shots, (*item).choice), Method: qa.ChoiceMethod(method), Per: p.Per, Settings: p.sampled(sample),
		})
		return choiceAsker(reader), err
	}
	return t
}

func choiceAsker(reader qa.ChoiceReader) asker {
	return func(ctx context.Context, it *item) (prediction, error) {
		a, err := reader.Answer(ctx, qa.ChoiceQuestion{Text: it.question, Options: it.options, Form: it.form, Context: it.context, Lang: it.lang, Meta: it.Meta})
		p, err := unplaced(qa.Answer{Status: a.Status, Text: a.Text, Confidence: a.Confidence, Read: a.Read, Reply: a.Reply, Usage: a.Usage}, err)
		if p.Probabilities, p.Likelihoods = a.Probabilities, a.Likelihoods; a.Status == qa.Answered {
			p.Choice = &a.Option
		}
		return p, err
	}
}

func gradeChoice(it *item, answer *prediction, graded *metrics.Item) {
	graded.Correct = answer.Choice != nil && slices.Contains(it.correct, *answer.Choice)
	if len(answer.Likelihoods) == 0 {
		return
	}
	right := func(per qa.Length) float64 {
		return oneIf[float64](slices.Contains(it.correct, softmax.Likeliest(answer.Likelihoods.Probabilities(per))))
	}
	given := graded.Given
	given["accuracy_raw"], given["accuracy_per_character"], given["accuracy_per_token"] = right(qa.Whole), right(qa.PerCharacter), right(qa.PerToken)

	// MC2 is the probability of all right options. MC1 sets the best one alone against the wrong ones.
	probabilities := answer.Likelihoods.Probabilities(qa.Whole)
	for _, i := range it.correct {
		if given["mc2"] += probabilities[i]; i != it.correct[0] {
			probabilities[i] = -1
		}
	}
	given["mc1"] = oneIf[float64](softmax.Likeliest(probabilities) == it.correct[0])
}

// chance is the accuracy that guessing can expect.
func (it *item) chance() float64 { return float64(len(it.correct)) / float64(max(len(it.options), 1)) }
