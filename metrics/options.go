package metrics

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spanqa/spanqa/qa/lang"
)

// Options say what to measure, and how. The zero value gives exact match and F1.
type Options struct {
	// Metrics are the names of the metrics, out of [Names], in any letter case.
	// The default is "em" and "f1", unless there are Given ones.
	Metrics []string `json:"metrics,omitzero"`
	// Given names further metrics whose values are worked out elsewhere, such as
	// a judge's marks. Each is the mean over the items that have it in [Item.Given].
	Given []string `json:"given,omitzero"`

	// Lang is the language of the texts, such as "uk". Without it, the articles are English.
	Lang string `json:"lang,omitzero"`
	// Rules say when two texts are the same.
	Rules Rules `json:"rules,omitzero"`
	// Benchmark is the variant of exact match and F1.
	Benchmark Benchmark `json:"benchmark,omitzero"`

	// Stem makes ROUGE compare the stems of English words.
	Stem bool `json:"stem,omitzero"`
	// Lowercase makes BLEU and chrF ignore case.
	Lowercase bool `json:"lowercase,omitzero"`
	// Tokenizer splits text for BLEU. The default is zh for Chinese, char for Japanese, and otherwise 13a.
	Tokenizer Tokenizer `json:"tokenizer,omitzero"`
	// Smoothing is BLEU's, by default exp. SmoothingValue is that of floor, by
	// default 0.1, or of add-k, by default 1.
	Smoothing      Smoothing `json:"smoothing,omitzero"`
	SmoothingValue float64   `json:"smoothing_value,omitzero"`

	// MinK is the share of a text's tokens that min_k averages. The default is 0.2.
	MinK float64 `json:"min_k,omitzero"`
	// Detector tells languages apart for language_correctness. Package langid has one.
	Detector Detector `json:"-"`

	// Seed chooses the bootstrap's samples.
	Seed int64 `json:"seed,omitzero"`
}

// Rules say when two texts are the same, and where words end.
type Rules string

const (
	// LanguageRules are the default. They take Unicode's normalisation and case folding,
	// all punctuation, each language's articles and unspaced scripts from
	// package lang. On ASCII English they equal ReferenceRules.
	LanguageRules Rules = "language"
	// ReferenceRules reproduce the Python tools, faults included: to them, the
	// ROUGE of "Київ" against itself is 0.
	ReferenceRules Rules = "reference"
)

// A Benchmark is a data set whose script has its own variant of exact match and F1.
type Benchmark string

const (
	// SQuAD2 is the default. It gives full marks for leaving unanswered a question without an answer.
	SQuAD2 Benchmark = "squad2"
	// SQuAD1 gives an F1 of 0 when both sides are empty.
	SQuAD1 Benchmark = "squad1"
	// MLQA is SQuAD1 with MLQA's own punctuation and articles, under either set
	// of rules. It needs one of its seven languages.
	MLQA Benchmark = "mlqa"
	// HotpotQA is SQuAD1 with no partial credit for or against "yes", "no" and "noanswer".
	HotpotQA Benchmark = "hotpotqa"
)

// withDefaults fills in what is unset, and checks the rest.
func (o Options) withDefaults() (Options, error) {
	if len(o.Metrics)+len(o.Given) == 0 {
		o.Metrics = []string{"em", "f1"}
	}
	o.Rules = cmp.Or(o.Rules, LanguageRules)
	o.Benchmark = cmp.Or(o.Benchmark, SQuAD2)
	o.MinK = cmp.Or(o.MinK, 0.2)
	o.Smoothing = cmp.Or(o.Smoothing, SmoothExp)
	if o.Smoothing == SmoothFloor {
		o.SmoothingValue = cmp.Or(o.SmoothingValue, 0.1)
	}
	o.SmoothingValue = cmp.Or(o.SmoothingValue, 1)
	unknown := checkLanguage(o.Lang, lang.Get(o.Lang))
	o.Lang = lang.Get(o.Lang).Tag
	switch {
	case unknown != nil:
		return o, unknown
	case o.Stem && !o.stems(o.Lang):
		return o, fmt.Errorf("the stemmer is for English, not for %q", o.Lang)
	case !(o.MinK > 0 && o.MinK <= 1):
		return o, fmt.Errorf("min_k's share of tokens is %v, but must be above 0 and at most 1", o.MinK)
	case o.SmoothingValue < 0 || !isFinite(o.SmoothingValue) || o.Smoothing == SmoothFloor && o.SmoothingValue > 1:
		return o, fmt.Errorf("%v is out of range for %s smoothing", o.SmoothingValue, o.Smoothing)
	}
	return o, cmp.Or(
		oneOf("rules", o.Rules, LanguageRules, ReferenceRules),
		oneOf("benchmark", o.Benchmark, SQuAD2, SQuAD1, MLQA, HotpotQA),
		oneOf("tokenizer", o.tokenizerFor(""), Tokenizer13a, TokenizerIntl, TokenizerChar, TokenizerZh, TokenizerNone),
		oneOf("smoothing", o.Smoothing, SmoothExp, SmoothFloor, SmoothAddK, SmoothNone),
	)
}

// checkLanguage fails if nothing was found for a tag.
func checkLanguage(tag string, found *lang.Language) error {
	if found.Tag == "" && tag != "" && tag != "und" {
		return fmt.Errorf(`unknown language %q: give a code such as "uk" or "de"`, tag)
	}
	return nil
}

func oneOf[T ~string](what string, value T, known ...T) error {
	if slices.Contains(known, value) {
		return nil
	}
	return fmt.Errorf("unknown %s %q: the choices are %q", what, value, known)
}
