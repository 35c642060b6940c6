package grammar

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spanqa/spanqa/internal/runes"
)

// Spans returns rules that make name match the spans of text, to be added to a
// grammar with a root rule. It returns false if text has no word, and so no span.
// The name may hold only ASCII letters, digits and hyphens; the other rules'
// names start with it.
//
// A span holds whole words and numbers, at least one, and stays within a
// paragraph. It is spelled as in the text, but for two habits of models that
// would otherwise push them to another span: its first letter may be a capital,
// and any whitespace may be one space. A line break has to be, so no span holds one.
//
// The size of the rules is linear in that of the text: a trie finds the first
// word, and then all spans share one chain of rules, a link for each word.
func Spans(name, text string) (rules string, ok bool) {
	w := spanWriter{name: name, units: splitUnits(text)}
	starts := w.starts()
	if len(starts) == 0 {
		return "", false
	}
	w.writeRule(name, w.branches(slices.Sorted(maps.Keys(starts)), 0, starts))
	w.writeChain()
	return w.rules.String(), true
}

type spanWriter struct {
	name      string
	units     []unit
	rules     strings.Builder
	trieNodes int
}

// link names the rule for what may follow unit i.
func (w *spanWriter) link(i int) string { return fmt.Sprintf("%s-c%d", w.name, i) }

func (w *spanWriter) writeRule(name string, alternatives []string) {
	fmt.Fprintf(&w.rules, "%s ::= %s\n", name, strings.Join(alternatives, " | "))
}

func (w *spanWriter) writeChain() {
	for i := range w.units {
		var alternatives []string
		if !continuesNumber(w.units, i+1) {
			alternatives = append(alternatives, `""`)
		}
		if next := i + 1; next < len(w.units) && !w.units[next].opensParagraph() {
			alternatives = append(alternatives, spell(w.units[next])+" "+w.link(next))
		}
		w.writeRule(w.link(i), alternatives)
	}
}

// spell returns the expression for a unit with the gap before it.
func spell(u unit) string {
	switch {
	case u.gap == "" || u.gap == " ":
		return Literal(u.gap + u.text)
	case strings.ContainsFunc(u.gap, unicode.IsControl):
		return Literal(" " + u.text)
	case !strings.ContainsFunc(u.gap, unicode.IsSpace): // of zero width
		return OneOf("", u.gap) + " " + Literal(u.text)
	default:
		return OneOf(" ", u.gap) + " " + Literal(u.text)
	}
}

// starts maps each way to begin a span to the links that continue it. A
// beginning is a word, alone or with marks that open it, such as « or #.
func (w *spanWriter) starts() map[string][]string {
	const maxMarks = 3
	starts := map[string][]string{}
	for i, u := range w.units {
		if u.isPunctuation() || continuesNumber(w.units, i) {
			continue
		}
		add := func(beginning string) { starts[beginning] = append(starts[beginning], w.link(i)) }
		add(u.text)
		if capital := capitalize(u.text); capital != u.text {
			add(capital)
		}
		beginning := u.text
		for j := i - 1; j >= max(0, i-maxMarks) && w.opens(j); j-- {
			beginning = w.units[j].text + beginning
			add(beginning)
		}
	}
	return starts
}

// opens reports whether unit i is a mark that belongs to the unit after it.
func (w *spanWriter) opens(i int) bool {
	u := w.units[i]
	if !u.isPunctuation() || w.units[i+1].gap != "" {
		return false
	}
	return i == 0 || u.gap != "" || unicode.In(runes.First(u.text), unicode.Ps, unicode.Pi)
}

func capitalize(word string) string {
	r, size := utf8.DecodeRuneInString(word)
	return string(unicode.ToTitle(r)) + word[size:]
}

// branches returns the alternatives of the trie node for sorted beginnings that
// share their first depth bytes, and writes the rules of the nodes below it.
func (w *spanWriter) branches(beginnings []string, depth int, links map[string][]string) []string {
	var alternatives []string
	if len(beginnings[0]) == depth {
		alternatives = slices.Clone(links[beginnings[0]])
		beginnings = beginnings[1:]
	}
	for len(beginnings) > 0 {
		first, n := beginnings[0], 1
		for n < len(beginnings) && runes.First(beginnings[n][depth:]) == runes.First(first[depth:]) {
			n++
		}
		shared := sharedPrefix(first, beginnings[n-1])
		below := w.branches(beginnings[:n], shared, links)
		alternatives = append(alternatives, Literal(first[depth:shared])+" "+w.node(below))
		beginnings = beginnings[n:]
	}
	return alternatives
}

// node returns an expression for the alternatives, with a rule of its own if there are several.
func (w *spanWriter) node(alternatives []string) string {
	if len(alternatives) == 1 {
		return alternatives[0]
	}
	name := fmt.Sprintf("%s-t%d", w.name, w.trieNodes)
	w.trieNodes++
	w.writeRule(name, alternatives)
	return name
}

// sharedPrefix returns the length in bytes of the characters that both a and b start with.
func sharedPrefix(a, b string) int {
	for i, r := range a {
		if i >= len(b) || runes.First(b[i:]) != r {
			return i
		}
	}
	return len(a)
}
