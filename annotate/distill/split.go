package distill

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa/train"
)

// A Split says how many questions each part has.
type Split struct {
	// By is what the pairs were held out by: "document", or "passage" if there are
	// fewer than ten documents. It is empty if Validation and Test were both given.
	By         string `json:"by,omitempty"`
	Generated  int    `json:"generated"` // these two are trained on
	Labelled   int    `json:"labelled"`
	Validation int    `json:"validation"`
	Test       int    `json:"test"`
	// Withheld counts the labelled questions that are in no part, as their context is a held-out one.
	Withheld int `json:"withheld,omitempty"`
	// TestGiven says that the test is the caller's, and not the teacher's.
	TestGiven bool `json:"test_given"`
}

type parts struct {
	Split
	generated, labelled, validation, test []example.Extractive
}

// divide holds out of a file of pairs those parts that the options do not bring.
func (o Options) divide(ctx context.Context, path string) (*parts, error) {
	set, err := datasets.Source{Path: path, Kind: example.KindExtractive}.Load(ctx)
	if err != nil {
		return nil, err
	}
	p := &parts{labelled: o.Labelled, validation: o.Validation, test: o.Test}
	if p.generated, err = example.As[example.Extractive](set.Examples); err != nil {
		return nil, err
	}
	p.TestGiven = len(o.Test) > 0
	missing := slices.DeleteFunc([]*[]example.Extractive{&p.validation, &p.test}, func(part *[]example.Extractive) bool { return len(*part) > 0 })
	if len(missing) > 0 {
		if err := p.holdOut(missing, o.Annotate.Passages.Seed); err != nil {
			return nil, err
		}
	}
	p.generated = append(p.generated, withQuestionsOfOthers(p.generated, p.generated)...)
	held := contexts(slices.Concat(p.validation, p.test))
	p.Withheld = len(p.takeLabelled(func(e example.Extractive) bool { return held[contextOf(e)] }))
	p.Generated, p.Labelled, p.Validation, p.Test = len(p.generated), len(p.labelled), len(p.validation), len(p.test)
	return p, nil
}

// holdOut moves a tenth of the generated pairs to each of some parts.
func (p *parts) holdOut(into []*[]example.Extractive, seed int64) error {
	const fewestDocuments = 10
	options := datasets.SplitOptions{Shares: []float64{float64(10 - len(into)), 1, 1}[:1+len(into)], Seed: seed}
	if p.By = "passage"; len(titles(p.generated)) >= fewestDocuments {
		p.By, options.GroupBy = "document", "title"
	}
	split, err := datasets.Split(p.generated, options)
	if err != nil {
		return fmt.Errorf("the pairs are too few to hold some out, so give more documents: %w", err)
	}
	p.generated = split[0]
	for i, part := range into {
		*part = slices.Concat(split[1+i], withQuestionsOfOthers(split[1+i], p.generated))
		if p.By == "document" {
			documents := titles(*part)
			*part = append(*part, p.takeLabelled(func(e example.Extractive) bool { return documents[e.Column("title")] })...)
		}
	}
	return nil
}

// withQuestionsOfOthers asks, of each passage in a part, one of the questions about another document. A teacher
// writes few that truly have no answer, and without any a reader learns neither to abstain nor its threshold.
func withQuestionsOfOthers(part, questions []example.Extractive) (unanswerable []example.Extractive) {
	for i, e := range part {
		other := questions[(i*len(questions)/len(part)+len(questions)/2)%len(questions)]
		if (i == 0 || e.Context != part[i-1].Context) && e.Column("title") != other.Column("title") {
			e.ID, e.Question, e.Answers = e.ID+"-other", other.Question, nil
			unanswerable = append(unanswerable, e)
		}
	}
	return unanswerable
}

// takeLabelled removes some labelled questions from training, and returns them.
func (p *parts) takeLabelled(isHeld func(example.Extractive) bool) (taken []example.Extractive) {
	p.labelled = slices.DeleteFunc(slices.Clone(p.labelled), func(e example.Extractive) bool {
		held := isHeld(e)
		if held {
			taken = append(taken, e)
		}
		return held
	})
	return taken
}

func titles(examples []example.Extractive) map[string]bool {
	all := map[string]bool{}
	for _, e := range examples {
		all[e.Column("title")] = true
	}
	return all
}

func contexts(examples []example.Extractive) map[string]bool {
	all := map[string]bool{}
	for _, e := range examples {
		all[contextOf(e)] = true
	}
	return all
}

// contextOf returns a context as a reader sees it, which is the same however it is spaced.
func contextOf(e example.Extractive) string { return strings.Join(strings.Fields(e.Context), " ") }

func (p *parts) data(staged bool) train.Data {
	data := train.Data{Train: datasets.All(p.generated), Validation: datasets.All(p.validation)}
	if staged && len(p.labelled) > 0 {
		data.Then = datasets.All(p.labelled)
	} else {
		data.Train = train.Mix(data.Train, datasets.All(p.labelled))
	}
	return data
}
