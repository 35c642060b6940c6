package eval

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/metrics"
	"github.com/spanqa/spanqa/metrics/langid"
	"github.com/spanqa/spanqa/prompt"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/extract"
)

// A Task is what the method [Open] asks a model to do with each example.
type Task string

// The tasks.
const (
	Follow     Task = "follow"      // the default: the example is the instruction, and is sent as it stands
	Explain    Task = "explain"     // answer it in full sentences
	Summarise  Task = "summarise"   // summarise it
	KeyPhrases Task = "key_phrases" // list key phrases with it as the theme
	Compose    Task = "compose"     // write on it as the theme, with the phrases in its column "key_phrases"
)

func (p *plan) openTask(m *openModel) (*task, error) {
	needs := p.adapterFeature()
	if p.Raw {
		needs |= backends.RawText
	}
	if err := m.about.Require(needs); err != nil {
		return nil, err
	}
	t := &task{keyless: true, grade: p.gradeOpen, scoring: metrics.Options{Metrics: []string{"diversity"}}}
	if p.Task == KeyPhrases {
		t.scoring.Metrics = []string{"phrase_uniqueness", "phrase_count_error", "phrase_overlap", "diversity"}
	}
	if err := p.checkLanguages(); err != nil {
		t.notes = append(t.notes, fmt.Sprint("language correctness is not measured: ", err))
	} else {
		t.scoring.Metrics = slices.Insert(t.scoring.Metrics, oneIf[int](p.Task == KeyPhrases), "language_correctness")
	}
	if p.data.keyed == p.data.count && p.Task != KeyPhrases {
		t.scoring.Metrics = append(t.scoring.Metrics, "rougeL", "chrf")
	}
	t.newAsker = func(sample int, _ []*item) (asker, error) {
		s := p.sampled(sample)
		req := backends.Request{
			MaxTokens: cmp.Or(s.MaxTokens, 512), Temperature: s.Temperature, TopP: s.TopP, Seed: s.Seed, Thinking: s.Thinking, Adapter: s.Adapter,
		}
		if req.Temperature == nil && m.about.Free {
			req.Temperature = new(0.0)
		}
		return func(ctx context.Context, it *item) (prediction, error) { return p.write(ctx, m.Client, req, it) }, nil
	}
	return t, nil
}

// checkLanguages says why the language of the replies cannot be checked.
func (p *plan) checkLanguages() error {
	tags := []string{p.Lang}
	if p.Lang == "" {
		if p.data.ownLanguage < p.data.count {
			return fmt.Errorf("neither the setting nor a column %q gives the language", "lang")
		}
		tags = nil
		for _, column := range []string{"lang", "language"} {
			for tag := range p.data.columns[column] {
				tags = append(tags, tag)
			}
		}
	}
	for _, tag := range slices.Sorted(slices.Values(tags)) {
		if _, err := (langid.Detector{}).Detect("This is a trial.", tag); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) write(ctx context.Context, client *backends.Client, req backends.Request, it *item) (_ prediction, err error) {
	if req.Prompt, err = p.openPrompt(it); err != nil {
		return prediction{}, err
	}
	if p.Raw {
		req.Prompt, req.Raw = prompt.Prompt{}, req.Prompt.Text()
	}
	reply, err := client.Generate(ctx, req.Reseeded())
	answer := qa.AnswerJSON{Status: qa.Answered, Reply: reply.Text, Usage: reply.Usage}
	switch {
	case reply.Finish == backends.Truncated:
		answer.Status = qa.Truncated
	case reply.Finish == backends.Refused:
		answer.Status = qa.Refused
	case strings.TrimSpace(reply.Text) == "":
		answer.Status = qa.Unparsed
	default:
		answer.Text = strings.TrimSpace(reply.Text)
	}
	return prediction{AnswerJSON: answer}, err
}

func (p *plan) openPrompt(it *item) (prompt.Prompt, error) {
	style, subject := p.Style, paragraphs(it.question, it.context)
	style.Lang = it.lang
	switch p.Task {
	case Explain:
		return style.Explain(subject)
	case Summarise:
		return style.Summarise(cmp.Or(it.context, it.question))
	case KeyPhrases:
		return style.KeyPhrases(subject, p.phrases())
	case Compose:
		return style.Compose(subject, extract.List(it.Column("key_phrases")))
	}
	return style.Follow(it.question, it.context), nil
}

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}

func (c *Cell) phrases() int { return cmp.Or(c.Phrases, 7) }

// gradeOpen measures a reply that was cut off as it stands, since a model that
// is stuck in a loop is what diversity is there to show.
func (p *plan) gradeOpen(_ *item, answer *prediction, graded *metrics.Item) {
	if answer.Status == qa.Truncated {
		graded.Prediction, graded.Failed = answer.Reply, false
	}
	if p.Task == KeyPhrases {
		graded.Phrases, graded.PhrasesWanted = extract.List(graded.Prediction), p.phrases()
	}
}
