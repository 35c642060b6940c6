package extract

import (
	"slices"
	"strings"
	"unicode"

	"github.com/spanqa/spanqa/internal/runes"
	"github.com/spanqa/spanqa/qa/lang"
)

// hasMarker reports whether text holds [lang.NoAnswerMarker], in any case and
// in round, square or angle brackets, or is "NO_ANSWER" or "<no-answer" and no more.
func hasMarker(text string) bool {
	if !strings.ContainsAny(text, "<[(_-") {
		return false
	}
	plain := strings.Map(func(r rune) rune {
		switch r {
		case '_', ' ':
			return '-'
		case '[', '(':
			return '<'
		case ']', ')':
			return '>'
		case '/', '\\':
			return -1
		}
		return unicode.ToLower(r)
	}, text)
	return strings.Contains(plain, lang.NoAnswerMarker) || "<"+strings.Trim(plain, "<>.")+">" == lang.NoAnswerMarker
}

// abstention returns ErrRefused or ErrNoAnswer if the first sentence of answer says so.
// Phrases of one word, such as "unknown", count only if short is set.
func (p *parser) abstention(answer string, short bool) error {
	sentences := p.lang.Sentences(answer)
	if len(sentences) == 0 {
		return nil
	}
	words := tokenize(sentences[0].Of(answer), p.lang)
	var initials letterSet
	for _, word := range words {
		initials.add(word.key)
	}
	says := func(s saying) bool {
		return s.initials&^initials == 0 && (short || len(s.phrase) > 1) && s.matches(words)
	}
	switch {
	case slices.ContainsFunc(p.NoAnswer, func(text string) bool { return parsePhrase(text, p.lang).matches(words) }),
		slices.ContainsFunc(p.known, func(l *language) bool { return slices.ContainsFunc(l.noAnswer, says) }):
		return ErrNoAnswer
	case slices.ContainsFunc(p.known, func(l *language) bool { return slices.ContainsFunc(l.refusals, says) }):
		return ErrRefused
	}
	return nil
}

// A saying is a phrase with the first letters of its words. A text that lacks one needs no closer look.
type saying struct {
	phrase
	initials letterSet
}

// A letterSet has a bit for each letter in it, which some letters share.
type letterSet uint64

// add adds the first letter of a key.
func (s *letterSet) add(key string) { *s |= 1 << (runes.First(key) % 64) }

func parseSayings(texts []string, l *language) []saying {
	sayings := make([]saying, len(texts))
	for i, text := range texts {
		sayings[i].phrase = parsePhrase(text, l)
		for _, part := range sayings[i].phrase {
			if part != gap {
				sayings[i].initials.add(part)
			}
		}
	}
	return sayings
}

// A phrase is the keys of some tokens, each with its star if it had one, and gaps. See [lang.Replies].
type phrase []string

const gap = "..."

func parsePhrase(text string, l *language) phrase {
	var parts phrase
	for field := range strings.FieldsSeq(text) {
		if field == gap {
			parts = append(parts, gap)
		}
		for _, t := range tokenize(field, l) {
			if strings.HasPrefix(field[t.End:], "*") {
				t.key += "*"
			}
			parts = append(parts, t.key)
		}
	}
	return parts
}

// matches reports whether words are the phrase or, if that opens with a gap, hold it.
func (parts phrase) matches(words []token) bool {
	if len(parts) == 0 || parts[0] != gap {
		return len(parts) > 0 && len(words) == len(parts) && opensWith(words, parts)
	}
	for i := range words {
		if opensWith(words[i:], parts[1:]) {
			return true
		}
	}
	return false
}

func opensWith(words []token, parts phrase) bool {
	const longestGap = 3 // words
	switch {
	case len(parts) == 0:
		return true
	case parts[0] == gap:
		for skipped := range min(longestGap, len(words)) + 1 {
			if opensWith(words[skipped:], parts[1:]) {
				return true
			}
		}
		return false
	case len(words) == 0:
		return false
	}
	stem, open := strings.CutSuffix(parts[0], "*")
	return (words[0].key == stem || open && strings.HasPrefix(words[0].key, stem)) && opensWith(words[1:], parts[1:])
}
