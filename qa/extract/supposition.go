package extract

import (
	"slices"
	"strings"

	"github.com/spanqa/spanqa/qa/span"
)

// withoutSuppositions cuts "If ..., the answer would be A" out of a reply that has
// already given its answer. "If ..., the answer is A" may be a remark or a further
// step, so unless it repeats that answer the error is [ErrUnparsed].
func (p *parser) withoutSuppositions(text string, leadIns []span.Span) (string, error) {
	var kept strings.Builder
	var given string // the first word of the answer so far
	done := 0
	for i, at := range leadIns {
		clause := clauseOf(text, leadIns, i)
		if i == 0 {
			given = p.bareAnswer(text[:clause.Start])
		}
		words, answer := tokenize(clause.Of(text), p.lang), p.firstWord(text[at.End:])
		has := func(list func(*language) []string) bool {
			return slices.ContainsFunc(words, func(t token) bool { return p.listed(t, list) })
		}
		switch {
		case !has(func(l *language) []string { return l.Replies.Conditions }):
			given = answer
		case given == "" || answer == given:
		case has(func(l *language) []string { return l.Replies.Unreal }):
			kept.WriteString(text[done:clause.Start])
			done = clause.End
		default:
			return "", ErrUnparsed
		}
	}
	return strings.TrimSpace(kept.String() + text[done:]), nil
}

// clauseOf returns the sentence around a lead-in. Where two share a sentence, the
// first comma between them parts it. A label such as "B." ends a sentence here,
// where [lang.Language.Sentences] would take it for an initial.
func clauseOf(text string, leadIns []span.Span, i int) span.Span {
	at, clause := leadIns[i], span.Span{End: len(text)}
	if i > 0 {
		clause.Start = leadIns[i-1].End
	}
	if i+1 < len(leadIns) {
		clause.End = leadIns[i+1].Start
	}
	if before := text[clause.Start:at.Start]; len(stops(before)) > 0 {
		clause.Start += slices.Max(stops(before))
	} else if i > 0 {
		clause.Start += untilComma(before)
	}
	if after := text[at.End:clause.End]; len(stops(after)) > 0 {
		clause.End = at.End + slices.Min(stops(after))
	} else if i+1 < len(leadIns) {
		clause.End = at.End + untilComma(after)
	}
	return clause
}

// stops returns the offsets at which the sentences of text end, but for the last.
func stops(text string) []int {
	var ends []int
	for i := range len(text) {
		if text[i] == '\n' || text[i] == ' ' && i > 0 && strings.IndexByte(".!?;", text[i-1]) >= 0 {
			ends = append(ends, i)
		}
	}
	return ends
}

func untilComma(text string) int {
	before, _, _ := strings.Cut(text, ", ")
	return len(before)
}

// bareAnswer returns the first word of an opening such as "18" or "B) York", which
// is a label or a number and little more. For any other it returns "".
func (p *parser) bareAnswer(opening string) string {
	const longest = 3 // words
	words := slices.DeleteFunc(tokenize(opening, p.lang), func(t token) bool { return t.key == "$" })
	if len(words) == 0 || len(words) > longest {
		return ""
	}
	first, alone := words[0], len(words) == 1
	pointed := !alone && strings.ContainsAny(opening[first.End:words[1].Start], ").:")
	number := first.number && (alone || len(words) == 2 && !pointed) // "1. Add them" is a step
	if label := !first.number && letters(first.key) == 1 && (alone || pointed); !label && !number {
		return ""
	}
	return first.key
}

// firstWord returns the key of the first word or number of text that is no article.
func (p *parser) firstWord(text string) string {
	const enough = 100 // bytes
	for _, t := range tokenize(text[:min(len(text), enough)], p.lang) {
		if t.key != "$" && (letters(t.key) == 1 || !p.listed(t, func(l *language) []string { return l.Articles })) {
			return t.key
		}
	}
	return ""
}
