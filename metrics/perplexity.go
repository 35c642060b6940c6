package metrics

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/spanqa/spanqa/metrics/internal/tokenize"
)

// The counts of the perplexities.
const (
	lossItems = iota
	lossSum   // of negative log-probabilities
	lossTokens
	lossPerplexity // the sum of each item's own
	lossTexts      // the items that come with their text, to which the rest apply
	lossTextSum
	lossWords
	lossBytes
	lossWidth
)

// The counts of tokens_per_word.
const (
	fitItems = iota
	fitTokens
	fitWords
	fitWidth
)

func perplexityMetrics() []metric {
	loss := &counter{width: lossWidth, count: countLoss, settings: wordSettings}
	per := func(sum, unit int) func(*Options, Counts) float64 {
		return func(_ *Options, c Counts) float64 { return math.Exp(ratio(c[sum], c[unit])) }
	}
	bitsPerByte := func(_ *Options, c Counts) float64 { return ratio(c[lossTextSum], c[lossBytes]) / math.Ln2 }
	tokensPerWord := func(_ *Options, c Counts) float64 { return ratio(c[fitTokens], c[fitWords]) }
	minKSettings := func(o *Options, _ header) string { return fmt.Sprint("k:", o.MinK) }
	return []metric{
		{name: "perplexity", counter: loss, score: per(lossSum, lossTokens), scale: Loss},
		{name: "mean_perplexity", counter: loss, sum: lossPerplexity, scale: Loss},
		{name: "word_perplexity", counter: loss, items: lossTexts, score: per(lossTextSum, lossWords), scale: Loss},
		{name: "byte_perplexity", counter: loss, items: lossTexts, score: per(lossTextSum, lossBytes), scale: Loss},
		{name: "bits_per_byte", counter: loss, items: lossTexts, score: bitsPerByte, scale: Loss},
		{name: "min_k", counter: &counter{width: meanWidth, count: countMinK, settings: minKSettings}, sum: meanSum, scale: Amount},
		{name: "tokens_per_word", counter: &counter{width: fitWidth, count: countFit, settings: wordSettings}, score: tokensPerWord, scale: Loss},
	}
}

func wordSettings(o *Options, _ header) string { return "rules:" + string(o.Rules) }

// countLoss leaves out an item without log-probabilities, as there is nothing to average.
func countLoss(w *workspace, item *Item, c Counts) error {
	if len(item.Logprobs) == 0 || item.Failed {
		return nil
	}
	if err := checkLogProbs(item.Logprobs); err != nil {
		return err
	}
	for _, logProb := range item.Logprobs {
		c[lossSum] -= logProb
	}
	c[lossItems], c[lossTokens] = 1, float64(len(item.Logprobs))
	c[lossPerplexity] = finite(math.Exp(c[lossSum] / c[lossTokens]))
	if item.Prediction != "" {
		// To lm-evaluation-harness, space at either end of a text is one more word.
		first, _ := utf8.DecodeRuneInString(item.Prediction)
		last, _ := utf8.DecodeLastRuneInString(item.Prediction)
		c[lossWords] = w.countWords(item.Prediction) + oneIf(tokenize.IsSpace(first)) + oneIf(tokenize.IsSpace(last))
		c[lossTexts], c[lossTextSum], c[lossBytes] = 1, c[lossSum], float64(len(item.Prediction))
	}
	return nil
}

func checkLogProbs(logProbs []float64) error {
	const rounding, lowest = 1e-3, -1e100 // servers compute in low precision; sums must stay finite
	for i, logProb := range logProbs {
		if !(logProb >= lowest && logProb <= rounding) {
			return fmt.Errorf("the log-probability of token %d is %v, but must be finite and at most 0", i+1, logProb)
		}
	}
	return nil
}

// countMinK averages the log-probabilities of the least likely tokens, of which it takes at least one.
func countMinK(w *workspace, item *Item, c Counts) error {
	if len(item.Logprobs) == 0 || item.Failed {
		return nil
	}
	if err := checkLogProbs(item.Logprobs); err != nil {
		return err
	}
	sorted := slices.Clone(item.Logprobs)
	slices.Sort(sorted)
	k := max(1, int(w.options.MinK*float64(len(sorted))))
	for _, logProb := range sorted[:k] {
		c[meanSum] += logProb
	}
	c[meanItems], c[meanSum] = 1, c[meanSum]/float64(k)
	return nil
}

func countFit(w *workspace, item *Item, c Counts) error {
	if item.Tokens < 0 {
		return fmt.Errorf("the number of tokens is %d", item.Tokens)
	}
	tokens, words := float64(cmp.Or(item.Tokens, len(item.Logprobs))), w.countWords(item.Prediction)
	if tokens > 0 && words > 0 {
		c[fitItems], c[fitTokens], c[fitWords] = 1, tokens, words
	}
	return nil
}

// countWords counts what stands between spaces. Under LanguageRules, each
// character of an unspaced script is a word too.
func (w *workspace) countWords(text string) float64 {
	w.tokens.Reset()
	if w.options.Rules == ReferenceRules {
		w.tokens.Fields(text)
	} else {
		w.tokens.SpacedWords(text)
	}
	return float64(w.tokens.Len())
}
