package extract

import (
	"slices"
	"strings"
)

// A Parser reads replies. The zero value knows the lead-ins and phrases of every
// built-in language. It is safe for concurrent use.
//
// Every method first removes reasoning blocks. Those for one answer then look
// after a lead-in such as "The answer is", from the last lead-in to the first,
// and then at the start of the reply. What the answer would be if things were
// otherwise never replaces one that was given.
type Parser struct {
	// Lang is the tag of the language of the context and question. English
	// lead-ins are known as well. If it is empty, all built-in ones are.
	Lang string
	// InstructionLang is the tag of the instruction's language, if that is a third one.
	InstructionLang string
	// Prefixes are more lead-ins, and NoAnswer more ways to say that there is no
	// answer. They are written as in [lang.Replies].
	Prefixes, NoAnswer []string
	// Stop holds strings at which the reply ends. They apply once reasoning is
	// removed, so that one inside the reasoning does no harm.
	Stop []string
}

// A parser is a [Parser] with its languages looked up.
type parser struct {
	Parser
	lang  *language   // of the context and question
	known []*language // those whose lead-ins and phrases count
}

func (p Parser) prepare() *parser {
	content := languageOf(p.Lang)
	known := []*language{content, languageOf("en")}
	if content.Tag == "" {
		known = builtIn()
	}
	if p.InstructionLang != "" {
		known = append(known, languageOf(p.InstructionLang))
	}
	return &parser{Parser: p, lang: content, known: slices.Compact(known)}
}

// Text returns the short answer in a reply: what follows the lead-in, up to a
// blank line, without Markdown, quotes or a final full stop. The error is
// [ErrNoAnswer], [ErrRefused], [ErrUnfinished] or [ErrUnparsed].
func (p Parser) Text(reply string) (string, error) {
	return p.prepare().text(reply)
}

func (p *parser) text(reply string) (string, error) {
	r, err := p.read(reply)
	if err != nil {
		return "", err
	}
	answer := p.undecorate(firstParagraph(r.places()[0]))
	if err := p.failure(r, false); err != nil {
		return "", err
	}
	if !strings.ContainsFunc(answer, func(r rune) bool { return isAlphanumeric(r) || isSymbol(r) }) {
		return "", ErrUnparsed
	}
	return answer, nil
}

// failure returns ErrNoAnswer or ErrRefused if that is what the reply says.
func (p *parser) failure(r reply, short bool) error {
	answer := firstParagraph(r.places()[0])
	if hasMarker(answer) {
		return ErrNoAnswer
	}
	if err := p.abstention(answer, short); err != nil || len(r.marked) == 0 {
		return err
	}
	// In "The answer is not in the text", what looks like a lead-in is none.
	if words := tokenize(answer, p.lang); len(words) > 0 && p.isNegation(words[0]) {
		return p.abstention(r.body, short)
	}
	return nil
}

func (p *parser) isNegation(t token) bool {
	return slices.ContainsFunc(p.known, func(l *language) bool { return l.negations[t.key] })
}

// listed reports whether a token is on a list of any of the known languages.
func (p *parser) listed(t token, list func(*language) []string) bool {
	return slices.ContainsFunc(p.known, func(l *language) bool { return slices.Contains(list(l), t.key) })
}
