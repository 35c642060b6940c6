package metrics

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// The counts of the key-phrase measures.
const (
	phraseItems = iota
	phraseUnique
	phraseAsked // the items that say how many phrases were wanted
	phraseCountError
	phrasePaired // the items with at least two distinct phrases
	phraseOverlap
	phraseWidth
)

// maxPhraseText is the most bytes that an item's distinct phrases may have
// together, since each character is compared with every other.
const maxPhraseText = 64 << 10

func phraseMetrics() []metric {
	c := &counter{width: phraseWidth, count: countPhrases, settings: textSettings}
	return []metric{
		{name: "phrase_count_error", counter: c, items: phraseAsked, sum: phraseCountError, scale: Loss},
		{name: "phrase_uniqueness", counter: c, items: phraseItems, sum: phraseUnique},
		{name: "phrase_overlap", counter: c, items: phrasePaired, sum: phraseOverlap, scale: Loss},
	}
}

func countPhrases(w *workspace, item *Item, c Counts) error {
	if len(item.Phrases) == 0 && item.PhrasesWanted == 0 && !item.Failed {
		return nil
	}
	var phrases []string
	for _, phrase := range item.Phrases {
		if w.options.Rules == LanguageRules {
			phrase = w.language.Fold(phrase)
		}
		if phrase = strings.Join(strings.Fields(phrase), " "); phrase != "" {
			phrases = append(phrases, phrase)
		}
	}
	listed := float64(len(phrases))
	slices.Sort(phrases)
	phrases = slices.Compact(phrases)
	if size := len(strings.Join(phrases, "")); size > maxPhraseText {
		return fmt.Errorf("the key phrases have %d bytes; the limit is %d", size, maxPhraseText)
	}
	c[phraseItems], c[phraseUnique] = 1, ratio(float64(len(phrases)), listed)
	if item.PhrasesWanted > 0 {
		c[phraseAsked], c[phraseCountError] = 1, math.Abs(listed-float64(item.PhrasesWanted))
	}
	if len(phrases) > 1 {
		c[phrasePaired], c[phraseOverlap] = 1, meanCommonSubstring(phrases)
	}
	return nil
}

// meanCommonSubstring returns the mean, over all pairs of texts, of the number
// of characters in their longest common substring.
func meanCommonSubstring(texts []string) float64 {
	var total, pairs int
	for i, text := range texts {
		a := []rune(text)
		endingAt := make([]int, len(a)+1) // the common run that ends at each character of a
		for _, b := range texts[:i] {
			clear(endingAt)
			longest := 0
			for _, r := range b {
				for j := len(a); j > 0; j-- {
					endingAt[j] = 0
					if a[j-1] == r {
						endingAt[j] = endingAt[j-1] + 1
						longest = max(longest, endingAt[j])
					}
				}
			}
			total, pairs = total+longest, pairs+1
		}
	}
	return ratio(float64(total), float64(pairs))
}
