package encoder

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/spanqa/spanqa/internal/runes"
	"github.com/spanqa/spanqa/qa/lang"
)

// CheckScript returns an error if most words of a text are in scripts that the
// model was not made for. Such a model would answer all the same, and at random.
func (b *Base) CheckScript(text string) error {
	words, opening := countWords(text)
	known, unknown := 0, 0
	for script, n := range words {
		if b.knows(script) {
			known += n
			delete(words, script)
		} else {
			unknown += n
		}
	}
	// Many scripts have no capitals to tell a name by, and "Who is" has only two words.
	const longestForeignName = 6
	if unknown <= known || known >= 2 && unknown <= longestForeignName && b.knows(opening) {
		return nil
	}
	commonest := slices.MaxFunc(slices.Sorted(maps.Keys(words)), func(a, b string) int { return words[a] - words[b] })
	better := Multilingual
	if b.tokenizer.Size() > 100_000 { // it is multilingual itself
		better = "a language model that knows it"
	}
	return fmt.Errorf("it is mostly in the %s script, which %s was not made for: use %s", commonest, b.name, better)
}

// countWords returns how many words of a text each script has, and the script of the
// first. A name of a few capitalised words counts once, and so do three letters of an
// unspaced script. A lone Greek letter is a symbol, and does not count.
func countWords(text string) (words map[string]int, opening string) {
	const longestName, unspacedWord = 4, 3
	words = map[string]int{}
	script, table := "Latin", unicode.Latin
	letters, capitalised := 0, 0 // in the present word, and words in the present name
	for at, r := range text {
		if !unicode.IsLetter(r) {
			if r < utf8.RuneSelf || !unicode.IsMark(r) {
				letters = 0
			}
			continue
		}
		if !unicode.Is(table, r) {
			if isSymbol(text[at:]) {
				continue
			}
			script, table = runes.Script(r)
			letters, capitalised = 0, 0
		}
		if letters == 0 || letters%unspacedWord == 0 && lang.Unspaced(r) {
			if capitalised++; !unicode.IsUpper(r) {
				capitalised = 0
			}
			if capitalised == 0 || capitalised%longestName == 1 {
				words[script]++
				opening = cmp.Or(opening, script)
			}
		}
		letters++
	}
	return words, opening
}

// isSymbol reports whether text begins with a mathematical letter, or with a Greek one that no other follows.
func isSymbol(text string) bool {
	r, size := utf8.DecodeRuneInString(text)
	next, _ := utf8.DecodeRuneInString(text[size:])
	return unicode.Is(unicode.Common, r) || unicode.Is(unicode.Greek, r) && !unicode.Is(unicode.Greek, next)
}

// knows judges by the vocabulary. English models have the letters of other
// scripts too, but next to none of their words, and only a few hundred ideographs.
func (b *Base) knows(script string) bool {
	if known, ok := b.scripts.Load(script); ok {
		return known.(bool)
	}
	size := b.tokenizer.Size()
	enoughWords, enoughTokens := min(100, size/10+1), 1000
	words, tokens, table := 0, 0, unicode.Scripts[script]
	for id := 0; id < size && words < enoughWords && tokens < enoughTokens; id++ {
		letters := 0
		for _, r := range b.tokenizer.Decode([]int32{int32(id)}) {
			if unicode.Is(table, r) {
				letters++
			}
		}
		tokens += min(letters, 1)
		words += min(letters/2, 1)
	}
	known := words >= enoughWords || tokens >= enoughTokens
	b.scripts.Store(script, known)
	return known
}
