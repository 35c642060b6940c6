// Package runes tells which character a text begins or ends with, and which script a character is in.
package runes

import (
	"unicode"
	"unicode/utf8"
)

// First returns the first character of text, or [utf8.RuneError] if it has none.
func First(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

// Last returns the last character of text, or [utf8.RuneError] if it has none.
func Last(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

// frequent are tried first, so that a text which keeps changing among them needs no search.
var frequent = []string{"Latin", "Cyrillic", "Han", "Hiragana", "Katakana", "Hangul", "Arabic", "Devanagari", "Greek"}

// Script returns the script of r, as a key of [unicode.Scripts] and its table.
// A character of no script is "Common".
func Script(r rune) (string, *unicode.RangeTable) {
	for _, name := range frequent {
		if table := unicode.Scripts[name]; unicode.Is(table, r) {
			return name, table
		}
	}
	for name, table := range unicode.Scripts {
		if unicode.Is(table, r) {
			return name, table
		}
	}
	return "Common", unicode.Common
}
