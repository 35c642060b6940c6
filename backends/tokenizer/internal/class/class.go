// Package class sorts characters as Hugging Face's tokenizers do. That library
// takes its classes from several editions of Unicode, some older than Go's and
// some newer, so package unicode would cut rare characters differently.
package class

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

//go:generate python3 generate.py
//go:embed classes.txt
var listing string

// A Set holds classes.
type Set uint16

// The classes, in the order of classes.txt.
const (
	Space       Set = 1 << iota
	Letter          // \p{L} in a pattern
	Number          // \p{N} in a pattern
	Numeric         // what the Digits pre-tokenizer cuts off
	Word            // \w in the Whitespace pre-tokenizer
	Punctuation     // includes all of ASCII's symbols
	Control         // what BERT drops
	Han             // what BERT makes a word of its own
	Accent          // what BERT strips
	Mark            // what the StripAccents normalizer strips
	Upper           // has a lower case
	Unstable        // may be decomposed or reordered by a normal form
	NotSmall        // a letter or mark that is not lower case
	NotCapital      // a letter or mark that is not upper or title case
)

var (
	once       sync.Once
	sets       [unicode.MaxRune + 1]Set
	newerLower = map[rune]rune{}
)

// Load fills the tables. It must return before any other function is called.
func Load() {
	once.Do(func() {
		set := Space
		for _, line := range strings.Split(strings.TrimSpace(listing), "\n")[1:] {
			fields := strings.Fields(line)
			for _, field := range fields[1:] {
				first, last := parsePair(field)
				if fields[0] == "lowercase" {
					newerLower[first] = last
					continue
				}
				for r := first; r <= last; r++ {
					sets[r] |= set
				}
			}
			set <<= 1
		}
	})
}

// parsePair reads "41-5A", or "41" for "41-41".
func parsePair(field string) (rune, rune) {
	a, b, isPair := strings.Cut(field, "-")
	if !isPair {
		b = a
	}
	first, _ := strconv.ParseInt(a, 16, 32)
	last, _ := strconv.ParseInt(b, 16, 32)
	return rune(first), rune(last)
}

// Of returns the classes of a valid character.
func Of(r rune) Set { return sets[r] }

// At returns the classes of the character at text[i], and where it ends.
func At(text string, i int) (set Set, end int) {
	r, size := utf8.DecodeRuneInString(text[i:])
	return sets[r], i + size
}

// Find returns where the first character from text[i] on that has a class in set
// starts, or len(text).
func Find(text string, i int, set Set) int { return scan(text, i, set, true) }

// Skip returns where the first character from text[i] on that has no class in set
// starts, or len(text).
func Skip(text string, i int, set Set) int { return scan(text, i, set, false) }

func scan(text string, i int, set Set, member bool) int {
	for j, r := range text[i:] {
		if (sets[r]&set != 0) == member {
			return i + j
		}
	}
	return len(text)
}

// Lower returns the lower case of r.
func Lower(r rune) rune {
	if lower := unicode.ToLower(r); lower != r {
		return lower
	}
	if lower, ok := newerLower[r]; ok {
		return lower
	}
	return r
}
