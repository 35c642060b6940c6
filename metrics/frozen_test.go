package metrics_test

import (
	"encoding/json"
	"flag"
	"math"
	"os"
	"testing"

	"github.com/spanqa/spanqa/metrics"
	"github.com/spanqa/spanqa/metrics/langid"
	"github.com/spanqa/spanqa/qa/lang"
)

var freeze = flag.Bool("freeze", false, "record the signatures and languages that are new")

// frozen is what users' stored scores rely on. Other tests show that it is right.
// To change any of it, raise the version that ends every signature.
type frozen struct {
	Languages map[string]string  `json:"languages"` // the hash of each built-in language's rules
	Scores    map[string]float64 `json:"scores"`    // those of frozenItems, by signature
}

const frozenFile = "testdata/frozen.json"

var frozenItems = []metrics.Item{
	{Prediction: "The ferries were leaving at 9:15, weren't they?", References: []string{"A ferry leaves at 9:15.", "they were leaving at nine"}, Logprobs: []float64{-0.5, -2, -0.25}},
	{Prediction: "«П’ять» мостів через Дніпро.\nЇх збудували давно.", References: []string{"Їх збудували.\nп'ять мостів через Дніпро"}, Correct: true},
	{Prediction: "der STRASSE, z. B. am Rhein", References: []string{"Straße am Rhein"}, Context: "An der STRASSE, z. B. am Rhein, oder der Straße am Rhein."},
	{Prediction: "北京大学，１９９０年", References: []string{"北京、1990"}, Phrases: []string{"old bridges", "old boats", "old boats"}, PhrasesWanted: 5},
	{Prediction: "الكتاب ١٩٩١", References: []string{"كِتاب 1991"}},
	{Prediction: "Kyiv", References: []string{"kyiv"}, Context: "Kyiv, or kyiv"},
	{Context: "It has no answer."},
	{Failed: true, References: []string{"noon"}},
}

func TestASignaturesScoresNeverChange(t *testing.T) {
	var stored frozen
	content, err := os.ReadFile(frozenFile)
	if err == nil {
		err = json.Unmarshal(content, &stored)
	}
	if err != nil {
		t.Fatal(err)
	}
	holdFrozen(t, stored.Languages, languageHashes(t), func(a, b string) bool { return a == b })
	holdFrozen(t, stored.Scores, scoresBySignature(t), func(a, b float64) bool { return math.Abs(a-b) < 1e-9 })
	if *freeze {
		content, _ = json.MarshalIndent(stored, "", " ") // no score is NaN
		if err := os.WriteFile(frozenFile, append(content, '\n'), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func holdFrozen[T any](t *testing.T, stored, now map[string]T, same func(a, b T) bool) {
	t.Helper()
	for key, value := range now {
		switch old, known := stored[key]; {
		case known && !same(old, value):
			t.Errorf("%s is %v, and was %v", key, value, old)
		case !known && !*freeze:
			t.Errorf("%s is new: record it with -freeze", key)
		case !known:
			stored[key] = value
		}
	}
}

func languageHashes(t *testing.T) map[string]string {
	t.Helper()
	hashes := map[string]string{}
	for _, tag := range lang.Tags() {
		file, _ := json.Marshal(lang.Get(tag)) // a parsed copy has a hash in its signature
		l, err := lang.Parse(file)
		if err != nil {
			t.Fatal(err)
		}
		hashes[tag] = l.Signature()
	}
	return hashes
}

func scoresBySignature(t *testing.T) map[string]float64 {
	t.Helper()
	usual := []string{"em", "f1", "rouge1", "rougeLsum", "bleu", "chrf"}
	scores := map[string]float64{}
	for _, options := range []metrics.Options{
		{Metrics: metrics.Names(), Lang: "uk", Detector: langid.Detector{}},
		{Metrics: metrics.Names(), Lang: "uk", Detector: langid.Detector{}, Rules: metrics.ReferenceRules},
		{Metrics: usual},
		{Metrics: usual, Lang: "ga"},
		{Metrics: usual, Lang: "zh"},
		{Metrics: usual, Lang: "ar", Tokenizer: metrics.TokenizerIntl, Smoothing: metrics.SmoothFloor},
		{Metrics: usual, Lang: "de", Benchmark: metrics.MLQA, Tokenizer: metrics.TokenizerChar, Smoothing: metrics.SmoothAddK},
		{Metrics: usual, Lang: "en", Benchmark: metrics.HotpotQA, Stem: true, Lowercase: true},
	} {
		scorer, err := metrics.New(options)
		if err != nil {
			t.Fatal(err)
		}
		var sum metrics.Counts
		for _, item := range frozenItems {
			counts, err := scorer.Count(item)
			if err != nil {
				t.Fatal(err)
			}
			sum.Add(counts)
		}
		report, err := scorer.Report(sum)
		if err != nil {
			t.Fatal(err)
		}
		for _, score := range report.Metrics {
			if other, seen := scores[score.Signature]; seen && other != score.Value {
				t.Errorf("%s stands for both %v and %v", score.Signature, other, score.Value)
			}
			scores[score.Signature] = score.Value
		}
	}
	return scores
}
