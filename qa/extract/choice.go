package extract

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spanqa/spanqa/internal/runes"
)

// Choice returns the index of the option that a reply chooses, by its label or
// by its text. The labels are those that the prompt showed; nil means A, B, C
// and so on. A label from another alphabet, or a digit, counts where it can mean
// only one option. A letter of a word is never a label.
//
// A reply that names several options, goes through them without a verdict, or
// gives a label with another option's text, is [ErrUnparsed]. The error may also
// be [ErrNoAnswer], [ErrRefused] or [ErrUnfinished].
func (p Parser) Choice(reply string, options, labels []string) (int, error) {
	return p.prepare().choice(reply, options, labels)
}

func (p *parser) choice(reply string, options, labels []string) (int, error) {
	r, err := p.read(reply)
	if err != nil {
		return -1, err
	}
	c := newChooser(p, options, labels)
	places := r.places()
	if lastBreak := strings.LastIndexByte(r.body, '\n'); lastBreak >= 0 && len(r.marked) == 0 && !c.endsInList(r.body) {
		places = append(places, r.body[lastBreak:])
	}
	for _, place := range places {
		chosen := c.named(place)
		if len(chosen) == 0 {
			continue
		}
		contradicts := func(comment string) bool {
			other := c.named(comment)
			return len(other) > 0 && !slices.Equal(other, chosen)
		}
		if len(chosen) > 1 || c.opensList(place, chosen[0]) || slices.ContainsFunc(r.comments, contradicts) {
			return -1, ErrUnparsed
		}
		return chosen[0], nil
	}
	if err := p.failure(r, true); err != nil {
		return -1, err
	}
	if chosen := c.mentioned(firstParagraph(places[0])); len(chosen) == 1 {
		return chosen[0], nil
	}
	return -1, ErrUnparsed
}

// A chooser reads replies to one multiple-choice question.
type chooser struct {
	*parser
	options []string
	labels  []string // folded
}

func newChooser(p *parser, options, labels []string) chooser {
	c := chooser{parser: p, options: options}
	for i := range options {
		label := string(rune('a' + i))
		if i < len(labels) {
			label = c.lang.Fold(labels[i])
		}
		c.labels = append(c.labels, label)
	}
	return c
}

// named returns the options that text opens by naming.
func (c chooser) named(text string) []int {
	line := c.undecorate(firstLine(text))
	if i := slices.Index(c.labels, c.lang.Fold(line)); i < 0 {
		if same := c.withText(line); len(same) > 0 {
			return same
		}
	}
	return c.labelled(line)
}

// opensList reports whether text, whose first line names an option, goes on to
// the later ones. A reply that goes through the options has chosen none of them.
func (c chooser) opensList(text string, option int) bool {
	_, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	for line := range strings.Lines(rest) {
		if next := c.named(line); len(next) > 0 {
			return next[0] > option
		}
		if strings.HasSuffix(withoutBold(strings.TrimSpace(line)), ":") { // "Why not the others:"
			break
		}
	}
	return false
}

// endsInList reports whether the last line of text names an option only as the last of a list.
func (c chooser) endsInList(text string) bool {
	lines := strings.Split(text, "\n")
	last := c.named(lines[len(lines)-1])
	if len(last) == 0 {
		return false
	}
	for _, line := range slices.Backward(lines[:len(lines)-1]) {
		if previous := c.named(line); len(previous) > 0 {
			return previous[0] < last[0]
		}
	}
	return false
}

// withText returns the options whose whole text this is.
func (c chooser) withText(text string) []int {
	var exact, folded []int
	key := split(text, c.lang).keys
	for i, option := range c.options {
		if strings.TrimSpace(option) == text {
			exact = append(exact, i)
		} else if key != "" && key == split(option, c.lang).keys {
			folded = append(folded, i)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return folded
}

// labelled returns the options that the label at the start of line may mean.
func (c chooser) labelled(line string) []int {
	words := slices.DeleteFunc(tokenize(line, c.lang), func(t token) bool { return t.key == "$" })
	announced := false
	for len(words) > 1 && c.listed(words[0], func(l *language) []string { return l.Replies.OptionWords }) {
		words, announced = words[1:], true
	}
	if len(words) == 0 {
		return nil
	}
	label, after := words[0], line[words[0].End:]
	meant := c.meanings(label)
	if len(meant) == 0 || len(words) == 1 {
		return meant
	}
	if same := c.withText(after); len(same) > 0 && !joins(label.Of(line), after) {
		if both := slices.DeleteFunc(slices.Clone(same), func(i int) bool { return !slices.Contains(meant, i) }); len(both) > 0 {
			return both
		}
		if c.standsApart(line, words) {
			return append(meant, same...)
		}
	}
	if other := c.secondLabel(line, words); len(other) > 0 {
		return append(meant, other...)
	}
	rest, repeats := c.afterOption(words[1:], meant[0])
	if other := c.secondOption(rest); repeats && len(other) > 0 {
		return append(meant, other...)
	}
	step := label.number && !slices.Contains(c.labels, label.key) && !announced && !repeats // "1. Find the river."
	if step || c.condemns(rest, meant[0]) {
		return nil
	}
	if c.standsApart(line, words) || announced && strings.HasPrefix(after, " ") && !slices.ContainsFunc(words, c.rejects) {
		return meant
	}
	return nil
}

// afterOption returns words without the option's text, and whether they open with it.
func (c chooser) afterOption(words []token, option int) ([]token, bool) {
	text := tokenize(c.options[option], c.lang)
	if len(text) == 0 || len(text) > len(words) || !slices.EqualFunc(text, words[:len(text)], sameKey) {
		return words, false
	}
	return words[len(text):], true
}

func sameKey(a, b token) bool { return a.key == b.key }

// secondOption returns the option in what follows "A) Bonn", if that is "B) York" or "or B) York".
func (c chooser) secondOption(words []token) []int {
	if len(words) > 0 && c.isWord(words[0]) && len(c.meanings(words[0])) == 0 {
		words = words[1:]
	}
	if len(words) == 0 {
		return nil
	}
	return slices.DeleteFunc(c.meanings(words[0]), func(option int) bool {
		_, repeats := c.afterOption(words[1:], option)
		return !repeats
	})
}

// condemns reports whether the words after an option are "wrong" or "is wrong".
// That does not hold if the option is itself "False".
func (c chooser) condemns(words []token, option int) bool {
	if len(words) > 1 && c.isWord(words[0]) {
		words = words[1:]
	}
	return len(words) > 0 && c.isWrong(words[0]) && !slices.ContainsFunc(tokenize(c.options[option], c.lang), c.isWrong)
}

// standsApart reports whether the first word of line is a label, and not the
// start of "A bridge", "B-52", "D.C." or "2 metres".
func (c chooser) standsApart(line string, words []token) bool {
	label, next := words[0], words[1]
	between := line[label.End:next.Start]
	switch {
	case strings.ContainsAny(between, ")]"):
		return true
	case !strings.ContainsFunc(between, unicode.IsSpace):
		return false
	case strings.TrimSpace(between) != "" && !strings.ContainsAny(between, `"«“„`):
		return !c.isWord(label) || unicode.IsUpper(runes.First(label.Of(line))) || strings.HasPrefix(between, ".")
	}
	return slices.ContainsFunc(c.known, func(l *language) bool {
		return slices.ContainsFunc(l.verdicts, func(verdict saying) bool { return opensWith(words[1:], verdict.phrase) })
	})
}

// secondLabel returns the meanings of the other label in "A, B" or "A or B".
func (c chooser) secondLabel(line string, words []token) []int {
	for i, word := range words[1:min(len(words), 3)] {
		ends := i+2 == len(words) || c.standsApart(line, words[i+1:]) || c.isWord(words[i+2]) && unicode.IsUpper(runes.First(word.Of(line)))
		if meant := c.meanings(word); len(meant) > 0 && ends && word.number == words[0].number && strings.ContainsAny(line[words[i].End:word.Start], " ,/") {
			return meant
		}
		if !c.isWord(word) {
			break
		}
	}
	return nil
}

// meanings returns the options that a token may be the label of.
func (c chooser) meanings(t token) []int {
	if i := slices.Index(c.labels, t.key); i >= 0 {
		return []int{i}
	}
	var meant []int
	add := func(i int) {
		if 0 <= i && i < len(c.options) && !slices.Contains(meant, i) {
			meant = append(meant, i)
		}
	}
	if t.number {
		numeric := slices.ContainsFunc(c.options, func(option string) bool { return strings.ContainsFunc(option, unicode.IsDigit) })
		if n, err := strconv.Atoi(t.key); err == nil && !numeric {
			add(n - 1)
		}
		return meant
	}
	if letters(t.key) != 1 {
		return nil
	}
	for _, alphabet := range []string{"abcdefgh", "абвгдежз"} {
		add(slices.Index([]rune(alphabet), runes.First(t.key)))
	}
	for _, twins := range []string{"aа", "bв", "cс", "eе"} { // Latin and Cyrillic capitals that look alike
		if strings.Contains(twins, t.key) {
			add(slices.Index(c.labels, strings.Trim(twins, t.key)))
		}
	}
	return meant
}

// mentioned returns the options that a sentence names in passing, as "(B)", as
// "option B" or by their text. With a negation it is none.
func (c chooser) mentioned(text string) []int {
	a := newAligner(text, "", c.lang)
	var found []Alignment
	var chosen []int
	for i, option := range c.options {
		at, ok := a.align(c.undecorate(option))
		if !ok || c.isNegation(token{key: c.lang.Fold(at.Text)}) && strings.HasPrefix(text[at.Span.End:], " ") {
			continue // "I have no idea" does not choose "no"
		}
		if letters(at.Text) > 1 || unicode.IsDigit(runes.First(at.Text)) {
			found, chosen = append(found, at), append(chosen, i)
		}
	}
	within := func(start, end int) (count int) {
		for _, at := range found {
			if at.Span.Start <= start && end <= at.Span.End {
				count++
			}
		}
		return count
	}
	var outermost []int // not "York" where "New York" is an option too
	for i, at := range found {
		if within(at.Span.Start, at.Span.End) == 1 {
			outermost = append(outermost, chosen[i])
		}
	}
	words := a.split().tokens
	for i, word := range words {
		if within(word.Start, word.End) > 0 {
			continue
		}
		if c.rejects(word) {
			return nil
		}
		set := strings.ContainsRune("(*", runes.Last(text[:word.Start])) && strings.ContainsRune(")*", runes.First(text[word.End:]))
		announced := i > 0 && !unicode.IsLower(runes.First(word.Of(text))) &&
			c.listed(words[i-1], func(l *language) []string { return l.Replies.OptionWords })
		if option := slices.Index(c.labels, word.key); option >= 0 && (set || announced) && !slices.Contains(outermost, option) {
			outermost = append(outermost, option)
		}
	}
	return outermost
}

// rejects reports whether a token is one such as "not" or "wrong".
func (c chooser) rejects(t token) bool { return c.isNegation(t) || c.isWrong(t) }

func (c chooser) isWrong(t token) bool {
	return c.listed(t, func(l *language) []string { return l.Replies.Wrong })
}

// isWord reports whether a token is a function word, as "a" and "в" are.
func (c chooser) isWord(t token) bool {
	return c.listed(t, func(l *language) []string { return l.Grammar.FunctionWords })
}
