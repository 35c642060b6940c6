package predictions

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spanqa/spanqa/datasets/internal/record"
	"github.com/spanqa/spanqa/metrics"
	"github.com/spanqa/spanqa/qa/lang"
)

// Pairs reads rows that each have a "prediction", and "references" or a
// "reference". A prediction that is null is missing. A row may also have "lang",
// "context", "logprobs", "tokens", "phrases" and "phrases_wanted": see [metrics.Item].
func Pairs(file File) *Set {
	return &Set{stream: func(emit func(metrics.Item) error) error {
		return file.eachRow(true, func(r row) error {
			item, err := readPair(r.value)
			if err != nil {
				return err
			}
			return emit(item)
		})
	}}
}

func readPair(v *record.Value) (item metrics.Item, err error) {
	predicted := cmp.Or(present(field(v, predictionNames)), v.Field("text"))
	if predicted == record.None {
		return item, noField(v, "prediction")
	}
	var p prediction
	if err := p.read(unpacked(predicted)); err != nil {
		return item, err
	}
	item.Prediction, item.Failed = p.text, p.failed
	if len(v.Items) > 2 || field(v, referenceNames) == record.None {
		if err := readExtras(&item, v); err != nil {
			return item, err
		}
	}
	if references := field(v, referenceNames); references != record.None {
		item.References, err = appendReferences(nil, unpacked(references))
	} else if item.Logprobs == nil && item.Phrases == nil && item.Tokens == 0 {
		err = fmt.Errorf("%w (write [] if there are none)", noField(v, "references"))
	}
	return item, err
}

// readExtras reads what only some metrics need.
func readExtras(item *metrics.Item, v *record.Value) (err error) {
	item.Lang, item.Context = strings.TrimSpace(v.Field("lang").Text), v.Field("context").Text
	if item.Lang != "" && item.Lang != "und" && lang.Get(item.Lang).Tag == "" {
		return fmt.Errorf(`unknown language %q: give a code such as "uk" or "de"`, item.Lang)
	}
	phrases, logProbs := unpacked(v.Field("phrases")), unpacked(v.Field("logprobs"))
	for _, list := range []*record.Value{phrases, logProbs} {
		if list.Kind != record.List && !list.Blank() {
			return fmt.Errorf("%s is %.40q, not a list", list.Name, list.String())
		}
	}
	for _, phrase := range phrases.Items {
		item.Phrases = append(item.Phrases, phrase.Text)
	}
	for _, logProb := range logProbs.Items {
		x, err := number(&logProb)
		if err != nil {
			return fmt.Errorf("logprobs: %w", err)
		}
		item.Logprobs = append(item.Logprobs, x)
	}
	if item.Tokens, err = count(v.Field("tokens")); err == nil {
		item.PhrasesWanted, err = count(v.Field("phrases_wanted"))
	}
	return err
}

// count reads a whole number or the length of a list. A blank is 0.
func count(v *record.Value) (int, error) {
	if v.Blank() || v.Kind == record.List {
		return len(v.Items), nil
	}
	n, err := strconv.Atoi(strings.TrimSpace(v.Text))
	if err != nil {
		return 0, fmt.Errorf("%s is %.40q, not a whole number", v.Name, v.Text)
	}
	return n, nil
}

func number(v *record.Value) (float64, error) {
	x, err := strconv.ParseFloat(strings.TrimSpace(v.Text), 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0, fmt.Errorf("%.40q is not a finite number", v.String())
	}
	return x, nil
}
