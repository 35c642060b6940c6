package extract

import (
	"slices"
	"strings"
)

// Span returns the part of context that a reply gives as its answer; see
// [Align]. If the reply is a sentence that repeats the question around its
// answer, or sets its answer in bold, that part is aligned. The question may be
// empty. The error is [ErrNoAnswer], [ErrUngrounded], [ErrRefused],
// [ErrUnfinished] or [ErrUnparsed].
func (p Parser) Span(reply, context, question string) (Alignment, error) {
	return p.prepare().span(reply, context, question)
}

func (p *parser) span(reply, context, question string) (Alignment, error) {
	r, err := p.read(reply)
	if err != nil {
		return Alignment{}, err
	}
	r.body = withoutGreeting(r.body, context)
	answers := p.spanCandidates(r, context)
	if hasMarker(answers[0]) || hasMarker(firstParagraph(r.places()[0])) {
		return Alignment{}, ErrNoAnswer
	}
	a := newAligner(context, question, p.lang)
	for _, answer := range answers {
		// A text may itself say "unknown", so only an exact match outranks such a phrase.
		if found, ok := a.align(answer); ok && (found.Match == Exact || p.abstention(answer, true) == nil) {
			return found, nil
		}
	}
	if err := p.failure(r, true); err != nil {
		return Alignment{}, err
	}
	for _, part := range p.partsOfSentences(r, answers, a) {
		if found, ok := a.align(part); ok {
			return found, nil
		}
	}
	return Alignment{}, ErrUngrounded
}

// withoutGreeting drops a first line such as "Sure!" or "Of course!", unless it is all or a quotation.
func withoutGreeting(body, context string) string {
	const longest = 3 // words
	line, rest, more := strings.Cut(body, "\n")
	if line = strings.TrimSpace(line); more && strings.HasSuffix(line, "!") && len(strings.Fields(line)) <= longest && !strings.Contains(context, line) {
		return strings.TrimSpace(rest)
	}
	return body
}

// spanCandidates returns the texts to look for, the most likely first.
func (p *parser) spanCandidates(r reply, context string) []string {
	var answers []string
	add := func(text string) {
		if answer := p.undecorate(text); !slices.Contains(answers, answer) {
			answers = append(answers, answer)
		}
	}
	if (len(r.marked) > 0 || strings.Contains(r.body, "\n")) && strings.Contains(context, r.body) {
		add(r.body) // a quotation, even if it holds a blank line or what looks like a lead-in
	}
	for _, place := range r.places() {
		paragraph := firstParagraph(place)
		add(paragraph)
		if line, rest, more := strings.Cut(paragraph, "\n"); more && !isListItem(rest) {
			add(line)
		}
	}
	return answers
}

func isListItem(line string) bool {
	line = strings.TrimSpace(line)
	return slices.ContainsFunc([]string{"- ", "* ", "• ", "2. ", "2) "}, func(mark string) bool { return strings.HasPrefix(line, mark) })
}

// partsOfSentences returns the parts of a reply that may be its answer, when more is said around it.
func (p *parser) partsOfSentences(r reply, answers []string, a *aligner) []string {
	var parts []string
	line := firstLine(r.places()[0])
	if pieces := strings.Split(line, "**"); len(pieces) == 3 && !slices.ContainsFunc(tokenize(pieces[0]+" "+pieces[2], p.lang), p.isNegation) {
		if bold := p.undecorate(pieces[1]); !strings.HasSuffix(pieces[1], ":") && !strings.HasPrefix(pieces[2], ":") && !a.isAsked(bold) {
			parts = append(parts, bold)
		}
	}
	if len(r.marked) > 0 { // "Answer: 1861. The text says so."
		if sentences := p.lang.Sentences(line); len(sentences) > 1 {
			parts = append(parts, p.undecorate(sentences[0].Of(line)))
		}
	}
	for _, answer := range answers {
		parts = append(parts, a.added(answer).Of(answer), a.withoutArticle(answer))
	}
	return parts
}
