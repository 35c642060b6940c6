package tokenizer

import (
	"strings"

	"github.com/spanqa/spanqa/backends/tokenizer/internal/class"
)

// The regular expressions that most models use. Written out by hand, they run ten times as fast.
const (
	gpt2Regex   = `'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`
	llama3Regex = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`
	qwenRegex   = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`
	gpt4oRegex  = `[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+(?i:'s|'t|'re|'ve|'m|'ll|'d)?|` +
		`[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*(?i:'s|'t|'re|'ve|'m|'ll|'d)?|` +
		`\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+`
	spacesRegex = ` {2,}`
)

func knownPattern(regex string) (pattern, bool) {
	switch regex {
	case gpt2Regex:
		return pattern{find: gpt2Word}, true
	case llama3Regex:
		return pattern{find: func(text string, from int) (int, int) { return from, llama3WordEnd(text, from, 3) }}, true
	case qwenRegex:
		return pattern{find: func(text string, from int) (int, int) { return from, llama3WordEnd(text, from, 1) }}, true
	case gpt4oRegex:
		return pattern{find: gpt4oWord}, true
	case spacesRegex:
		return pattern{find: severalSpaces}, true
	}
	return pattern{}, false
}

const notSymbol = class.Space | class.Letter | class.Number

func gpt2Word(text string, from int) (start, end int) {
	if end := contractionEnd(text, from, false); end > from {
		return from, end
	}
	i := from
	if text[i] == ' ' && i+1 < len(text) {
		i++
	}
	switch set, next := class.At(text, i); {
	case set&(class.Letter|class.Number) != 0:
		return from, class.Skip(text, next, set&notSymbol)
	case set&class.Space == 0:
		return from, class.Find(text, next, notSymbol)
	default:
		return from, leaveLastSpace(text, from, class.Skip(text, next, class.Space))
	}
}

func llama3WordEnd(text string, from, maxDigits int) int {
	if end := contractionEnd(text, from, true); end > from {
		return end
	}
	if set, next := class.At(text, from); set&class.Letter != 0 || mayLead(text[from], set) {
		if end := class.Skip(text, next, class.Letter); end > next || set&class.Letter != 0 {
			return end
		}
	}
	return nonWordEnd(text, from, maxDigits, "\r\n")
}

// mayLead reports whether a character goes with the letters after it, as a space does.
func mayLead(first byte, set class.Set) bool {
	return first != '\r' && first != '\n' && set&(class.Letter|class.Number) == 0
}

// gpt4oWord cuts letters before a capital that follows a small one, and leaves them their contraction.
func gpt4oWord(text string, from int) (start, end int) {
	set, next := class.At(text, from)
	first := from
	if mayLead(text[from], set) {
		first = next
	}
	capitals := class.Skip(text, first, class.NotSmall)
	if end = class.Skip(text, capitals, class.NotCapital); end == capitals {
		// With no small letter, it ends after the last that has no case, if there is one.
		if last := strings.LastIndexFunc(text[from:end], func(r rune) bool { return class.Of(r)&class.NotCapital != 0 }); last >= 0 {
			end = characterEnd(text, from+last)
		} else if end == first {
			return from, nonWordEnd(text, from, 3, "\r\n/")
		}
	}
	return from, contractionEnd(text, end, true)
}

// nonWordEnd returns the end of some digits, of symbols with the trailing bytes after them, or of white space.
func nonWordEnd(text string, from, maxDigits int, trailing string) int {
	set, next := class.At(text, from)
	if set&class.Number != 0 {
		ahead := text[:min(len(text), from+maxDigits*4)] // a bound on the scan, for linear time
		digits := class.Skip(ahead, next, class.Number)
		for n := 1; n < maxDigits && next < digits; n++ {
			next = characterEnd(text, next)
		}
		return next
	}
	if text[from] == ' ' || set&class.Space == 0 {
		if end := class.Find(text, next, notSymbol); end > next || set&class.Space == 0 {
			return len(text) - len(strings.TrimLeft(text[end:], trailing))
		}
	}
	end := class.Skip(text, next, class.Space)
	if i := strings.LastIndexAny(text[from:end], "\r\n"); i >= 0 {
		return from + i + 1
	}
	return leaveLastSpace(text, from, end)
}

// contractionEnd returns the end of an ending such as 'll at text[from], or else from.
func contractionEnd(text string, from int, anyCase bool) int {
	if !strings.HasPrefix(text[from:], "'") {
		return from
	}
	rest := text[from+1:]
	for _, ending := range [...]string{"s", "t", "re", "ve", "m", "ll", "d"} {
		if strings.HasPrefix(rest, ending) || anyCase && len(rest) >= len(ending) && strings.EqualFold(rest[:len(ending)], ending) {
			return from + 1 + len(ending)
		}
	}
	if anyCase && strings.HasPrefix(rest, "ſ") { // a long s
		return from + len("'ſ")
	}
	return from
}

// leaveLastSpace is \s+(?!\S)|\s+ on the white space text[start:end]: the last of
// several spaces goes with the word that follows.
func leaveLastSpace(text string, start, end int) int {
	if last := characterAt(text, end-1).Start; last > start && end < len(text) {
		return last
	}
	return end
}

func severalSpaces(text string, from int) (start, end int) {
	i := strings.Index(text[from:], "  ")
	if i < 0 {
		return len(text), len(text)
	}
	return from + i, len(text) - len(strings.TrimLeft(text[from+i:], " "))
}

// spacedWords matches what stands between white space, but each character that
// has a class in alone by itself.
func spacedWords(alone class.Set) pattern {
	return pattern{find: func(text string, from int) (int, int) {
		start := class.Skip(text, from, class.Space)
		if end := class.Find(text, start, class.Space|alone); end > start {
			return start, end
		}
		return start, characterEnd(text, start)
	}}
}

// wordOrSymbols is \w+|[^\w\s]+.
func wordOrSymbols(text string, from int) (start, end int) {
	start = class.Skip(text, from, class.Space)
	if end := class.Skip(text, start, class.Word); end > start {
		return start, end
	}
	return start, class.Find(text, start, class.Word|class.Space)
}
