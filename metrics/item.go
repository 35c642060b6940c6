package metrics

import (
	"slices"
	"strings"

	"github.com/spanqa/spanqa/qa/span"
)

// An Item is one thing to score. Most metrics read only its first four fields.
type Item struct {
	// Prediction is the text to judge. Empty, it says that there is no answer.
	Prediction string
	// References are the right answers. A question without an answer has none,
	// or only empty ones.
	References []string
	// Lang is the item's language, if that is not [Options.Lang].
	Lang string
	// Failed says that there is no prediction: it is missing, or the model
	// failed, refused or was cut off. The item scores 0, earns nothing for
	// abstaining, and stays in the denominator.
	Failed bool

	// Context is the text that was to be answered from, for any_f1 and
	// partial_f1, which leave out an item without one.
	Context string
	// Span is where Prediction is in Context. If it is empty, the first occurrence is taken.
	Span span.Span
	// ReferenceSpans are where References are in Context. Without them, first occurrences are taken.
	ReferenceSpans []span.Span

	// Correct says whether a choice was the right one, for accuracy.
	Correct bool
	// Given holds the item's values of the metrics named in [Options.Given].
	// A failed item counts as 0 in those that it lacks.
	Given map[string]float64

	// Logprobs are the natural logarithms of the probabilities of Prediction's
	// tokens, for the perplexities and min_k.
	Logprobs []float64
	// Tokens is the number of Prediction's tokens, for tokens_per_word. The default is len(Logprobs).
	Tokens int

	// Phrases are the key phrases that a reply lists, and PhrasesWanted is how many were asked for.
	Phrases       []string
	PhrasesWanted int
}

// size returns the number of bytes in the prediction and the references.
func (item *Item) size() int {
	size := len(item.Prediction)
	for _, reference := range item.References {
		size += len(reference)
	}
	return size
}

// answerable reports whether the item has a reference that is not blank.
func (item *Item) answerable() bool {
	return slices.ContainsFunc(item.References, func(reference string) bool { return !blank(reference) })
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }
