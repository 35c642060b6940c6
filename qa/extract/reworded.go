package extract

import (
	"slices"
	"strconv"
	"unicode"

	"github.com/spanqa/spanqa/internal/runes"
	"github.com/spanqa/spanqa/qa/span"
)

// Reworded finds the part of context that an answer rewords, where [Align] finds
// none: "Britain, Canada and Peru" for "Britain, Canada, Peru", or "three" for "3".
//
// One sentence must hold, in order and close together, two thirds of the content
// words that the answer adds to the question. All its numbers, names and
// negations must be among them, and no other negation between them. That is good
// enough for a label that is checked again, but is no proof as an alignment is.
// Scripts without spaces are not searched.
func Reworded(answer, context, question, tag string) (span.Span, bool) {
	a := newAligner(context, question, languageOf(tag))
	words := a.weigh(answer)
	var best []span.Span
	bestScore := 0
	for _, c := range a.chains(words) {
		found := a.split().tokens[c.first : c.token+1]
		if c.score < bestScore || !c.covers(words) || a.negations(found) != a.negations(tokenize(answer, a.lang)) {
			continue
		}
		if c.score > bestScore {
			best, bestScore = nil, c.score
		}
		best = append(best, cover(found))
	}
	if len(best) == 0 {
		return span.Span{}, false
	}
	at := closeBrackets(context, a.nearest(best))
	return at, at.In(context) // a stray byte is no answer
}

// A soughtWord is a content word of an answer.
type soughtWord struct {
	token
	added bool // the question does not have it
	vital bool // without it, the answer is another
}

// weigh returns the words to look for, or none if the answer is too long to be a span reworded.
func (a *aligner) weigh(answer string) []soughtWord {
	const mostWords = 60
	asked, content := a.contentWords(a.question), a.contentWords(answer)
	if len(content) > mostWords || slices.ContainsFunc(content, func(t token) bool { return isUnspaced(runes.First(t.key)) }) {
		return nil
	}
	words := make([]soughtWord, len(content))
	for i, t := range content {
		added, isName := !a.among(asked, t), t.Start > 0 && unicode.IsUpper(runes.First(t.Of(answer)))
		words[i] = soughtWord{t, added, added && (isName || a.isNumber(t))}
	}
	return words
}

// A chain is words of an answer, found in their order in one sentence of the context.
type chain struct {
	first, token int // where it starts and ends among the context's tokens
	word         int // the last of the answer's words that it has
	added, vital int // how many such words it has
	score        int
}

func (c chain) covers(words []soughtWord) bool {
	var whole chain
	for _, w := range words {
		whole.take(w)
	}
	return c.added > 0 && 3*c.added >= 2*whole.added && c.vital == whole.vital
}

// take counts a word. One that the answer adds is worth two others skipped, and a little more.
func (c *chain) take(w soughtWord) {
	if c.score++; w.added {
		c.added, c.score = c.added+1, c.score+2
	}
	if w.vital {
		c.vital++
	}
}

// chains returns the best chain that ends at each place where the context has one of the words.
func (a *aligner) chains(words []soughtWord) []chain {
	const longestGap = 8 // tokens
	tokens, sentence := a.split().tokens, a.sentenceNumbers()
	var all []chain
	for i, t := range tokens {
		for j, w := range words {
			if !a.among(tokens[i:i+1], w.token) && !a.spells(t, w.token) && !a.spells(w.token, t) {
				continue
			}
			best := chain{first: i}
			for _, c := range slices.Backward(all) {
				if i-c.token > longestGap || sentence[c.token] != sentence[i] {
					break
				}
				if c.token == i || c.word >= j {
					continue
				}
				if c.score -= len(slices.DeleteFunc(slices.Clone(tokens[c.token+1:i]), a.isFunctionWord)); c.score > best.score {
					best = c
				}
			}
			best.token, best.word = i, j
			best.take(w)
			all = append(all, best)
		}
	}
	return all
}

func (a *aligner) isNumber(t token) bool {
	return t.number || a.inAny(func(l *language) bool { return l.numbers[t.key] })
}

// spells reports whether word is a numeral written out.
func (a *aligner) spells(word, numeral token) bool {
	if !numeral.number {
		return false
	}
	n, err := strconv.Atoi(numeral.key)
	return err == nil && n >= 0 && a.inAny(func(l *language) bool { return n < len(l.Replies.Numbers) && l.Replies.Numbers[n] == word.key })
}
