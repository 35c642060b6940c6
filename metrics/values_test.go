package metrics_test

import (
	"math"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/metrics"
	"github.com/spanqa/spanqa/qa/lang"
	"github.com/spanqa/spanqa/qa/span"
)

// The expected values are worked out by hand from each metric's definition.
func TestValuesOfOneItem(t *testing.T) {
	type options = metrics.Options
	python := options{Rules: metrics.ReferenceRules}
	half, quarter := math.Log(0.5), math.Log(0.25)
	text := metrics.Item{Prediction: "ab вг", Logprobs: []float64{half, quarter, half, quarter}}
	phrases := metrics.Item{Phrases: []string{"Russian defense", "Russian politics", "russian  Defense", " "}, PhrasesWanted: 5}
	for _, c := range []struct {
		name    string
		options options
		item    metrics.Item
		want    float64
	}{
		{"rouge1", options{}, pair("Чорне море", "чорне МОРЕ"), 1},
		{"rouge1", python, pair("Чорне море", "Чорне море"), 0},
		{"rouge1", options{}, pair("у 1991 році", "1991 тонна"), 0.4},
		{"rouge1", python, pair("у 1991 році", "1991 тонна"), 1},
		{"rouge1", options{}, pair("м’яч", "м'яз"), 0},
		{"rouge1", options{}, pair("किताब", "कितना"), 0},
		{"rouge1", options{Stem: true}, pair("ponies hopping", "pony hopped"), 1},
		{"rouge1_precision", options{}, pair("x x x y", "x y z"), 0.5},
		{"rouge1_recall", options{}, pair("x x x y", "x y z"), 2.0 / 3},
		{"rouge2", options{}, pair("北京大学", "北京"), 0.5},
		{"rougeL", options{}, pair("w x y z", "y z w x"), 0.5},
		{"rougeLsum", options{}, pair("w x\ny z", "y z\nw x"), 1},
		{"rougeL", options{}, pair(""), 0},
		{"bleu", options{}, pair("Lake Synevyr", "Lake Synevyr"), 1},
		{"bleu", options{}, pair("w x", "w y"), 0.5},
		{"bleu", options{Smoothing: metrics.SmoothNone}, pair("w x", "w y"), 0},
		{"bleu", options{}, pair("w x", "w x y z"), math.Exp(-1)},
		{"bleu", options{}, pair("3,5 km.", "3,5 km ."), 1},
		{"bleu", options{Lang: "zh-CN"}, pair("北京", "北海"), 0.5},
		{"bleu", options{}, metrics.Item{Prediction: "北京", References: []string{"北海"}, Lang: "zh"}, 0.5},
		{"bleu", options{Lowercase: true}, pair("SEA", "sea"), 1},
		{"chrf", options{}, pair("a b", "ac", "zz"), 0.25},
		{"chrf++", options{}, pair("ab", "ac"), 1.0 / 6},
		{"positive_bleu1", options{}, pair("Black Sea.", "black Sea"), 1.0 / 3},
		{"positive_rouge1", options{}, pair("Black Sea.", "black Sea"), 0.4},
		{"positive_rouge1_recall", options{}, pair("Black Sea.", "black Sea"), 0.5},
		{"positive_rouge1", options{}, pair("м’яч", "м'яч"), 1},
		{"perplexity", options{}, text, math.Sqrt(8)},
		{"word_perplexity", options{}, text, 8},
		{"byte_perplexity", options{}, text, math.Pow(2, 6.0/7)},
		{"bits_per_byte", options{}, text, 6.0 / 7},
		{"word_perplexity", options{}, metrics.Item{Prediction: " 北京", Logprobs: []float64{half, quarter}}, 2},
		{"word_perplexity", python, metrics.Item{Prediction: "北京", Logprobs: []float64{-900}}, math.MaxFloat64},
		{"min_k", options{}, text, quarter},
		{"min_k", options{MinK: 0.75}, text, (2*quarter + half) / 3},
		{"tokens_per_word", options{}, metrics.Item{Prediction: "två ord", Tokens: 5}, 2.5},
		{"diversity", options{}, pair("Go go stop go"), 0.5},
		{"diversity", options{}, pair("go"), 1},
		{"diversity", options{}, pair(""), 0},
		{"phrase_count_error", options{}, phrases, 2},
		{"phrase_uniqueness", options{}, phrases, 2.0 / 3},
		{"phrase_overlap", options{}, phrases, 8},
		{"accuracy", options{}, metrics.Item{Correct: true, Failed: true}, 0},
	} {
		c.options.Metrics = []string{c.name}
		if got, ok := values(t, c.options, c.item)[c.name]; !ok || !near(got, c.want) {
			t.Errorf("%s of %+v = %v, want %v", c.name, c.item, got, c.want)
		}
	}
}

func report(t *testing.T, options metrics.Options, items ...metrics.Item) metrics.Report {
	t.Helper()
	report, err := scorer(t, options).Score(t.Context(), stream(items))
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestUALLMMeasures(t *testing.T) {
	items := []metrics.Item{
		pair("north", "north"),
		pair("east", "north"), // touches it
		pair("west", "north"), // not in the context
		pair("", "north"),
		pair("east"),
		pair(""),
		{Failed: true},
		{Prediction: "north", Span: span.Span{10, 15}, References: []string{"north"}, ReferenceSpans: []span.Span{{0, 5}}},
	}
	for i := range items {
		items[i].Context = "northeast north"
	}
	f1 := func(right, wrong float64) float64 { return 2 * right / (2*right + wrong + 1) }
	for rules, want := range map[metrics.Rules]map[string]float64{
		metrics.LanguageRules:  {"any_f1": f1(4, 3), "partial_f1": f1(1, 5), "positives": 4, "positive_bleu1": 0.5, "unanswerable_em": 1.0 / 3},
		metrics.ReferenceRules: {"any_f1": f1(3, 3), "partial_f1": f1(2, 4), "positives": 4, "positive_bleu1": 0.5, "answerable_f1": 0.4},
	} {
		for name, value := range want {
			if got := report(t, metrics.Options{Metrics: []string{name}, Rules: rules}, items...).Metrics[name]; !near(got.Value, value) {
				t.Errorf("%s by %s rules = %v, want %v", name, rules, got.Value, value)
			}
		}
	}
}

func TestCorpusPerplexityIsNotTheMean(t *testing.T) {
	got := report(t, metrics.Options{Metrics: []string{"perplexity", "mean_perplexity", "bits_per_byte"}},
		metrics.Item{Logprobs: []float64{-1}}, metrics.Item{Logprobs: []float64{-3, -3, -3}}, metrics.Item{}).Metrics
	if !near(got["perplexity"].Value, math.Exp(2.5)) || !near(got["mean_perplexity"].Value, (math.E+math.Exp(3))/2) ||
		got["perplexity"].Count != 2 || len(got) != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestBadOptionsAndItemsAreNamed(t *testing.T) {
	names := func(names ...string) metrics.Options { return metrics.Options{Metrics: names} }
	for want, c := range map[string]struct {
		options metrics.Options
		item    metrics.Item
	}{
		`metric "f2"`:          {options: names("f2")},
		`rules "python"`:       {options: metrics.Options{Rules: "python"}},
		`language "Ukrainian"`: {options: metrics.Options{Lang: "Ukrainian"}},
		`language "German"`:    {item: metrics.Item{Lang: "German"}},
		`for English`:          {options: metrics.Options{Lang: "uk", Stem: true}},
		`two metrics`:          {options: metrics.Options{Metrics: []string{"em"}, Given: []string{"em"}}},
		`MLQA has rules`:       {options: metrics.Options{Lang: "uk", Benchmark: metrics.MLQA}},
		`Detector`:             {options: names("language_correctness")},
		`token 2 is -Inf`:      {names("perplexity"), metrics.Item{Logprobs: []float64{-1, math.Inf(-1)}}},
		`token 1 is NaN`:       {names("min_k"), metrics.Item{Logprobs: []float64{math.NaN()}}},
		`token 1 is 0.5`:       {names("perplexity"), metrics.Item{Logprobs: []float64{0.5}}},
		`judge is NaN`:         {metrics.Options{Given: []string{"judge"}}, metrics.Item{Given: map[string]float64{"judge": math.NaN()}}},
		`too long for ROUGE-L`: {names("rougeLsum"), pair(strings.Repeat("x ", 50_000)+"\ny", strings.Repeat("x ", 50_000))},
	} {
		s, err := metrics.New(c.options)
		if err == nil {
			_, err = s.Count(c.item)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %s", err, want)
		}
	}
}

// Metrics share working memory, which must not let one change another.
func FuzzEveryMetricIsInRangeAndOnItsOwn(f *testing.F) {
	f.Add("", "", "")
	f.Add("The 1.5-km ferry\nleaves", "a ferry, 北京\n\nleaves", "en")
	f.Add("\xff\xe0 l'eau", "\u0301 ال", "fr")
	var names []string
	for _, name := range metrics.Names() {
		if name != "language_correctness" {
			names = append(names, name)
		}
	}
	f.Fuzz(func(t *testing.T, prediction, reference, tag string) {
		item := metrics.Item{
			Prediction: prediction, References: []string{reference, prediction[len(prediction)/2:]}, Lang: lang.Get(tag).Tag,
			Context: reference, Phrases: strings.Fields(prediction), Logprobs: []float64{-1},
		}
		for name, value := range values(t, metrics.Options{Metrics: names, Stem: true}, item) {
			alone := values(t, metrics.Options{Metrics: []string{name}, Stem: true}, item)[name]
			if value != alone || metrics.ScaleOf(name) == metrics.Share && !(value >= 0 && value <= 1) {
				t.Errorf("%s = %v, and %v on its own", name, value, alone)
			}
		}
	})
}
