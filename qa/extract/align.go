package extract

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/spanqa/spanqa/internal/runes"
	"github.com/spanqa/spanqa/qa/span"
)

// A Match says how closely a model's answer agrees with the span found for it.
type Match string

// The kinds of match, from the closest.
const (
	Exact     Match = "exact"     // byte for byte
	Folded    Match = "folded"    // but for case, quotes, punctuation, spacing or Unicode form
	Inflected Match = "inflected" // the same words in other forms, such as "Львів" for "Львова"
)

// An Alignment is where an answer lies in a context.
type Alignment struct {
	Text  string    // the context's own words, Span.Of(context)
	Span  span.Span // in bytes
	Match Match
}

// Align finds answer in context, by the closest kind of match that there is.
// Every word of the answer must be found, in order; numbers and negations must
// be the same; and a match never begins or ends inside a word or a number.
// Among repeats it takes the one nearest to the words of the question.
//
// The question may be empty. So may the language tag, in which case the endings
// are those of the built-in language that the context looks most like.
func Align(answer, context, question, tag string) (Alignment, bool) {
	return newAligner(context, question, languageOf(tag)).align(answer)
}

// An aligner finds answers to one question in one context.
type aligner struct {
	context, question string
	lang              *language

	// An answer that is exact and occurs once needs none of these.
	initial   rune // see scan
	stops     []int
	tokenized *tokenized  // see split
	likely    []*language // see inAny
}

func newAligner(context, question string, l *language) *aligner {
	return &aligner{context: context, question: question, lang: l}
}

func (a *aligner) split() *tokenized {
	if a.tokenized == nil {
		a.tokenized = new(split(a.context, a.lang))
	}
	return a.tokenized
}

// scan returns one that stops wherever a key of the context has an initial.
func (a *aligner) scan(initial rune) *scan {
	if a.stops == nil || a.initial != initial {
		a.initial, a.stops = initial, a.lang.stops(a.context, initial)
	}
	s := &scan{text: a.context, lang: a.lang, stops: a.stops}
	s.keys.Grow(16 * min(len(a.stops), 64))
	return s
}

// inAny reports whether something holds in the context's language, or in one that it may be.
func (a *aligner) inAny(holds func(*language) bool) bool {
	if a.lang.Tag != "" {
		return holds(a.lang)
	}
	if a.likely == nil {
		opening := scan{text: a.context, lang: a.lang}
		opening.token(languageSample - 1)
		a.likely = likelyLanguages(opening.run, tokenize(a.question, a.lang))
	}
	return slices.ContainsFunc(a.likely, holds)
}

func (a *aligner) align(answer string) (Alignment, bool) {
	answer = strings.TrimSpace(answer)
	if _, hasToken := nextToken(answer, 0); !hasToken {
		return Alignment{}, false
	}
	found, match := a.exact(answer), Exact
	if len(found) == 0 {
		words := split(answer, a.lang)
		if found, match = a.folded(words), Folded; len(found) == 0 {
			found, match = a.inflected(words), Inflected
		}
	}
	if len(found) == 0 {
		return Alignment{}, false
	}
	at := a.nearest(found)
	if match != Exact {
		at = closeBrackets(a.context, at)
	}
	return Alignment{Text: at.Of(a.context), Span: at, Match: match}, true
}

// exact finds answer as it stands. Where prepositions and particles are written
// as part of a word, it may leave one out, if it stands nowhere as whole words.
func (a *aligner) exact(answer string) []span.Span {
	const longestClitic = 6 // bytes: three Arabic letters, or two Korean syllables
	var whole, within []span.Span
	starts, ends := cursor{text: a.context}, cursor{text: a.context}
	for start := range occurrences(a.context, answer) {
		at := span.Span{Start: start, End: start + len(answer)}
		if !at.In(a.context) {
			continue
		}
		switch extra := max(at.Start-starts.around(at.Start).Start, ends.around(at.End).End-at.End); {
		case extra == 0:
			whole = append(whole, at)
		case extra <= min(longestClitic, len(answer)) && takesClitics(runes.First(answer)) && takesClitics(runes.Last(answer)):
			within = append(within, at)
		}
	}
	if len(whole) == 0 {
		return within
	}
	return whole
}

// takesClitics reports whether r is a letter of a script that joins prepositions or particles to a word.
func takesClitics(r rune) bool {
	return !unicode.IsDigit(r) && unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Hangul)
}

// folded compares keys that are run together, so that "e-mail" finds "email".
func (a *aligner) folded(answer tokenized) []span.Span {
	if answer.keys == "" {
		return nil
	}
	var found []span.Span
	for context := a.scan(initialOf(answer.keys)); context.next(); {
		// "not able" is not "notable".
		words := context.spelling(answer.keys)
		if words != nil && a.negations(words) == a.negations(answer.tokens) && numberLinks(a.context, words) == numberLinks(answer.text, answer.tokens) {
			found = append(found, cover(words))
		}
	}
	return found
}

// numberLinks returns the marks that make one quantity of two numbers: "1/2" and "1:2" are not "1-2".
func numberLinks(text string, words []token) (links string) {
	for i := 1; i < len(words); i++ {
		between := strings.TrimSpace(text[words[i-1].End:words[i].Start])
		if words[i-1].number && words[i].number && (between == "/" || between == ":") {
			links += between
		}
	}
	return links
}

func (a *aligner) negations(words []token) (count int) {
	for _, word := range words {
		if a.inAny(func(l *language) bool { return l.negations[word.key] }) {
			count++
		}
	}
	return count
}

func (a *aligner) inflected(answer tokenized) []span.Span {
	words := slices.DeleteFunc(answer.tokens, func(t token) bool { return isPossessive(t, answer.text) })
	if len(words) == 0 {
		return nil
	}
	// A word's forms share its first letter, unless it is irregular.
	initial := initialOf(words[0].key)
	if a.inAny(func(l *language) bool { return l.forms[words[0].key] != nil }) {
		initial = anyInitial
	}
	context := a.scan(initial)
	context.noPossessives = true
	matches := func(l *language) bool {
		for i, w := range words {
			c, ok := context.token(i)
			if same := ok && (w.key == c.key || l.sameWord(w, c) && !isRomanNumeral(w.Of(answer.text)) && !isRomanNumeral(c.Of(a.context))); !same {
				return false
			}
		}
		return true
	}
	var found []span.Span
	for context.next() {
		if a.inAny(matches) && numberLinks(a.context, context.run[:len(words)]) == numberLinks(answer.text, words) {
			found = append(found, cover(context.run[:len(words)]))
		}
	}
	return found
}

// isRomanNumeral allows for the Cyrillic letters that are typed in place of I and X.
func isRomanNumeral(word string) bool { return strings.Trim(word, "IVXLCІХ") == "" }

// occurrences yields every offset at which part, which is not empty, starts in text.
func occurrences(text, part string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; from++ {
			i := strings.Index(text[from:], part)
			if i < 0 || !yield(from+i) {
				return
			}
			from += i
		}
	}
}

// closeBrackets takes in the quote or bracket next to a span whose partner is inside it.
func closeBrackets(text string, at span.Span) span.Span {
	for _, pair := range brackets {
		if !strings.HasPrefix(text[at.End:], pair.close) && !strings.HasSuffix(text[:at.Start], pair.open) {
			continue
		}
		inside := at.Of(text)
		unclosed := strings.Count(inside, pair.open) - strings.Count(inside, pair.close)
		odd := pair.open == pair.close && strings.Count(inside, pair.open)%2 == 1
		switch {
		case (unclosed > 0 || odd) && strings.HasPrefix(text[at.End:], pair.close):
			at.End += len(pair.close)
		case (unclosed < 0 || odd) && strings.HasSuffix(text[:at.Start], pair.open):
			at.Start -= len(pair.open)
		}
	}
	return at
}
