package extract

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spanqa/spanqa/internal/runes"
)

// sameWord reports whether two tokens are forms of one word.
func (l *language) sameWord(a, b token) bool {
	switch {
	case a.key == b.key:
		return true
	case a.number || b.number:
		return false
	case slices.Contains(l.forms[a.key], b.key):
		return true
	case runes.First(a.key) != runes.First(b.key), l.negations[a.key] != l.negations[b.key]:
		return false
	case l.numbers[a.key] || l.numbers[b.key]:
		return false // "neun" is no form of "neu"
	case len(l.endings) == 0:
		return differOnlyAtEnd(a.key, b.key)
	case l.functionWords[a.key] != l.functionWords[b.key] && min(letters(a.key), letters(b.key)) <= shortestStem:
		return false // "the" and "thing"
	}
	others := slices.AppendSeq(make([]string, 0, 8), l.stems(b.key))
	for x := range l.stems(a.key) {
		for _, y := range others {
			if l.sameStem(x, y, a.key[len(x):] != b.key[len(y):]) {
				return true
			}
		}
	}
	return false
}

const shortestStem = 3 // letters

// stems yields word, and what is left of it without each ending that it may have.
func (l *language) stems(word string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := max(1, len(word)-l.longestEnding); i <= len(word); i++ {
			if (i == len(word) || utf8.RuneStart(word[i]) && l.endings[word[i:]]) && !yield(word[:i]) {
				return
			}
		}
	}
}

// sameStem allows one alternation, after the first letter and near the end. A
// stem changes only when its ending does: "Bär" is no form of "Bar". An
// alternation that is itself an ending, as "y/ies" is, needs no other.
func (l *language) sameStem(a, b string, endingsDiffer bool) bool {
	const longestTail = 2 // letters after the alternation
	if max(letters(a), letters(b)) < shortestStem {
		return false
	}
	if a == b {
		return true
	}
	for _, change := range l.alternations[len(a)-len(b)] {
		for i := 1; i <= min(len(a), len(b)) && a[i-1] == b[i-1]; i++ {
			tail, fromA := strings.CutPrefix(a[i:], change[0])
			other, toB := strings.CutPrefix(b[i:], change[1])
			if !fromA || !toB || tail != other || letters(tail) > longestTail || !fits(change, a[:i], tail) {
				continue
			}
			if endingsDiffer || tail == "" && change[0] != "" && change[1] != "" && letters(change[0]) != letters(change[1]) {
				return true
			}
		}
	}
	return false
}

// fits says where a letter may drop out: before the stem's last letter, as in
// "ринок" and "ринку", or where it is doubled, as in "kat" and "katten".
func fits(change [2]string, head, tail string) bool {
	if change[0] != "" && change[1] != "" {
		return true
	}
	dropped := change[0] + change[1]
	return letters(tail) == 1 && strings.ContainsAny(dropped, "aeoеоё") || tail == "" && strings.HasSuffix(head, dropped)
}

// differOnlyAtEnd stands in for the endings of a language that lists none.
func differOnlyAtEnd(a, b string) bool {
	const shortestShared, longestEnding = 4, 2 // letters
	shared := 0
	for a != "" && b != "" && runes.First(a) == runes.First(b) {
		_, size := utf8.DecodeRuneInString(a)
		a, b, shared = a[size:], b[size:], shared+1
	}
	return shared >= shortestShared && max(letters(a), letters(b)) <= longestEnding
}

func letters(word string) int { return utf8.RuneCountInString(word) }
