package extract

import (
	"strings"

	"github.com/spanqa/spanqa/internal/runes"
)

// scale reads words such as "million" or "hundred thousand" from the text after a
// number. It returns their power of ten and their length. It is not sure of the
// letter in "5K", which may as well be a unit, nor of a word that is worth more in
// the reply's language than in English.
func (p *parser) scale(after string) (power, length int, sure bool) {
	if letter := runes.First(after); strings.ContainsRune("kKMB", letter) && !isLetter(runes.First(after[1:])) {
		return 0, 0, false
	}
	const mostWords, longestWord = 3, 64
	for range mostWords {
		rest := strings.TrimLeft(after[length:], " \u00A0\u202F")
		if !isLetter(runes.First(rest)) {
			break
		}
		word, worth, sure := p.scaleWord(lowerInPlace(rest[:min(len(rest), longestWord)]))
		if !sure {
			return 0, 0, false
		} else if word == "" {
			break
		}
		power, length = power+worth, len(after)-len(rest)+len(word)
	}
	return power, length, true
}

// scaleWord returns the longest of the scales that text opens with. Without a
// language, English decides what "billion" is.
func (p *parser) scaleWord(text string) (word string, power int, sure bool) {
	sure = true
	for _, l := range append([]*language{languageOf("en")}, p.known...) {
		for form, worth := range l.scales {
			switch rest, ok := strings.CutPrefix(text, form); {
			case !ok || joins(form, rest):
			case len(form) > len(word):
				word, power, sure = form, worth, true
			case form == word && worth != power && p.lang.Tag != "":
				sure = false
			}
		}
	}
	return word, power, sure
}
