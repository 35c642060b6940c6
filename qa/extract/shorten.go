package extract

import (
	"slices"
	"strings"
	"unicode"

	"github.com/spanqa/spanqa/internal/runes"
	"github.com/spanqa/spanqa/qa/span"
)

// Shorten returns the part of an answer that people would mark, by leaving out
// what the question has said already:
//
//	When was the bridge built?           "The bridge was built in 1861"  "1861"
//	How many arches has it?              "nine arches"                   "nine"
//	What is the name of the north bank?  "later known as the Pale"       "the Pale"
//
// Any other answer is returned as it is. The span must lie in the context.
func Shorten(at span.Span, context, question, tag string) span.Span {
	a := newAligner(context, question, languageOf(tag))
	for _, part := range []func(string) span.Span{a.withoutEchoes, a.name, a.withoutUnit} {
		at = part(at.Of(context)).Shift(at.Start)
	}
	return at
}

// withoutEchoes returns answer without an opening or an ending that repeats the question.
func (a *aligner) withoutEchoes(answer string) span.Span {
	// A name or a term may well share a word with the question.
	const longestTerm, shortestEcho = 5, 2 // words
	whole, added := span.Span{End: len(answer)}, a.added(answer)
	if added.Len() == 0 || len(strings.Fields(answer)) <= longestTerm {
		return whole
	}
	if len(a.contentWords(answer[:added.Start])) < shortestEcho {
		added.Start = 0
	}
	// What an ending follows is its subject if it is short, and else a clause that would be left unfinished.
	if len(a.contentWords(answer[added.End:])) < shortestEcho || len(a.contentWords(added.Of(answer))) > longestTerm {
		added.End = whole.End
	}
	if rest := added.Of(answer); strings.Count(rest, "(") != strings.Count(rest, ")") || partsName(answer, added.End) {
		return whole
	}
	return added
}

// partsName reports whether an offset is at the space between two capitalised words.
func partsName(text string, offset int) bool {
	before := text[strings.LastIndexByte(text[:offset], ' ')+1 : offset]
	after, spaced := strings.CutPrefix(text[offset:], " ")
	return spaced && unicode.IsUpper(runes.First(before)) && unicode.IsUpper(runes.First(after))
}

// name returns what follows words such as "known as", if the question asks for a name, and else all of answer.
func (a *aligner) name(answer string) span.Span {
	words, asked := tokenize(answer, a.lang), tokenize(a.question, a.lang)
	if !slices.ContainsFunc(asked, func(t token) bool { return slices.Contains(a.lang.Annotation.AsksName, t.key) }) {
		return span.Span{End: len(answer)}
	}
	for _, text := range a.lang.Annotation.GivesName {
		naming := parsePhrase(text, a.lang)
		for i := range len(words) - len(naming) {
			if opensWith(words[i:], naming) {
				return closeBrackets(answer, cover(words[i+len(naming):]))
			}
		}
	}
	return span.Span{End: len(answer)}
}

// withoutUnit returns answer up to its last number, if the question asks how many of what follows that.
func (a *aligner) withoutUnit(answer string) span.Span {
	words, asked := tokenize(answer, a.lang), tokenize(a.question, a.lang)
	end := len(words)
	for end > 0 && !a.isNumber(words[end-1]) && a.among(asked, words[end-1]) {
		end--
	}
	if end == 0 || end == len(words) || !a.isNumber(words[end-1]) || answer[words[end-1].End:words[end].Start] != " " {
		return span.Span{End: len(answer)}
	}
	for _, howMany := range a.lang.Annotation.QuestionWords["how_many"] {
		if slices.Concat(phrase{gap}, parsePhrase(howMany, a.lang), phrase{gap, words[end].key}).matches(asked) {
			return span.Span{End: words[end-1].End}
		}
	}
	return span.Span{End: len(answer)}
}
