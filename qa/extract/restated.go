package extract

import (
	"slices"
	"strings"
	"unicode"

	"github.com/spanqa/spanqa/qa/span"

	"github.com/spanqa/spanqa/internal/runes"
)

// added returns what a sentence adds to the question that it repeats:
// "1861" from "The bridge was built in 1861". It must repeat half the question's
// content words, and at least two: a word in common does not make "energy crisis"
// a way to say "energy". Otherwise the result is empty.
func (a *aligner) added(answer string) span.Span {
	words := tokenize(answer, a.lang)
	if len(words) < 2 || slices.ContainsFunc(words, func(word token) bool { return isUnspaced(runes.First(word.key)) }) {
		return span.Span{}
	}
	asked := a.contentWords(a.question)
	adds := func(word token) bool { return !a.isFunctionWord(word) && !a.among(asked, word) }
	first := slices.IndexFunc(words, adds)
	if first < 0 {
		return span.Span{}
	}
	last := len(words) - 1
	for !adds(words[last]) {
		last--
	}
	// "co-NP" is one word, though the question has "NP".
	joined := func(i int) bool {
		return !strings.ContainsFunc(answer[words[i].End:words[i+1].Start], func(r rune) bool { return unicode.IsSpace(r) || isApostrophe(r) })
	}
	for first > 0 && joined(first-1) {
		first--
	}
	for last+1 < len(words) && joined(last) {
		last++
	}

	around, repeated := slices.Concat(words[:first], words[last+1:]), 0
	for _, word := range asked {
		if a.among(around, word) {
			repeated++
		}
	}
	if repeated < max(1, min(2, len(asked)), len(asked)/2) {
		return span.Span{}
	}
	return closeBrackets(answer, cover(words[first:last+1]))
}

// withoutArticle returns what follows the article that answer opens with, or nothing if it has none.
func (a *aligner) withoutArticle(answer string) string {
	article, rest, _ := strings.Cut(answer, " ")
	if key := a.lang.Fold(article); !a.inAny(func(l *language) bool { return l.articles[key] }) {
		return ""
	}
	return rest
}

// isAsked reports whether text says nothing that the question does not.
func (a *aligner) isAsked(text string) bool {
	asked := a.contentWords(a.question)
	return !slices.ContainsFunc(a.contentWords(text), func(word token) bool { return !a.among(asked, word) })
}

func (a *aligner) contentWords(text string) []token {
	return slices.DeleteFunc(tokenize(text, a.lang), a.isFunctionWord)
}

func (a *aligner) isFunctionWord(word token) bool {
	return a.inAny(func(l *language) bool { return l.functionWords[word.key] })
}

// among reports whether words has some form of word.
func (a *aligner) among(words []token, word token) bool {
	return slices.ContainsFunc(words, func(other token) bool {
		return a.inAny(func(l *language) bool { return l.sameWord(word, other) })
	})
}
