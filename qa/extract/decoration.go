package extract

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spanqa/spanqa/internal/runes"
)

// A bracket is a pair of marks around some text.
type bracket struct{ open, close string }

var (
	brackets = []bracket{
		{"(", ")"}, {"[", "]"}, {"«", "»"}, {"“", "”"}, {"„", "“"}, {`"`, `"`},
		{"「", "」"}, {"《", "》"}, {"（", "）"},
	}
	// wrappers are what a model may put around a whole answer. Longer marks come first.
	wrappers = slices.Concat([]bracket{
		{"```", "```"}, {"**", "**"}, {"__", "__"}, {"$$", "$$"}, {`\(`, `\)`}, {`\[`, `\]`},
		{`\text{`, "}"}, {`\textbf{`, "}"}, {"*", "*"}, {"_", "_"}, {"`", "`"}, {"$", "$"},
		{"„", "”"}, {"”", "”"}, {"»", "«"}, {"‘", "’"}, {"‚", "‘"}, {"'", "'"}, {"<", ">"},
	}, brackets)
	// lineMarks begin a Markdown list item, quotation or heading.
	lineMarks = []string{"- ", "* ", "• ", "– ", "— ", "> ", "# ", "## ", "### "}
)

// finalMarks are the punctuation that ends a reply, and is no part of its answer.
const finalMarks = ".,;:!。，।"

// undecorate takes Markdown, quotes and final punctuation from around an answer.
func (p *parser) undecorate(answer string) string {
	const deepest = 16
	answer = withoutBold(answer)
	for range deepest {
		before := answer
		answer = unwrap(strings.TrimSpace(answer))
		for _, mark := range lineMarks {
			answer = strings.TrimPrefix(answer, mark)
		}
		if r, size := utf8.DecodeLastRuneInString(answer); strings.ContainsRune(finalMarks, r) && !p.endsInAbbreviation(answer) {
			answer = answer[:len(answer)-size]
		}
		if answer == before {
			break
		}
	}
	return answer
}

// unwrap removes one pair of marks that encloses all of text, unlike those of `"a" or "b"`.
func unwrap(text string) string {
	for _, w := range wrappers {
		rest, opens := strings.CutPrefix(text, w.open)
		inside, closes := strings.CutSuffix(rest, w.close)
		if !opens || !closes {
			continue
		}
		firstClose, firstOpen := strings.Index(inside, w.close), strings.Index(inside, w.open)
		nested := 0 <= firstOpen && firstOpen < firstClose
		apostrophe := firstClose > 0 && isApostrophe(runes.First(w.close)) && isLetter(runes.First(inside[firstClose+len(w.close):]))
		if firstClose < 0 || nested || apostrophe {
			return inside
		}
	}
	return text
}

// withoutBold removes Markdown's "**" where it comes in pairs.
func withoutBold(text string) string {
	if strings.Count(text, "**")%2 == 0 {
		return strings.ReplaceAll(text, "**", "")
	}
	return text
}

// endsInAbbreviation reports whether text's final full stop belongs to its last word, as in "1840 р." or "U.S.".
func (p *parser) endsInAbbreviation(text string) bool {
	rest, ok := strings.CutSuffix(text, ".")
	if !ok {
		return false
	}
	before := strings.TrimRightFunc(rest, isLetter)
	word := rest[len(before):]
	if word == "" || before == "" {
		return false
	}
	if letters(word) <= 2 && strings.HasSuffix(before, ".") && isLetter(runes.Last(before[:len(before)-1])) {
		return true
	}
	if letters(word) == 1 && unicode.IsUpper(runes.First(word)) {
		return false // "vitamin D."
	}
	for _, l := range p.known {
		if slices.Contains(l.Grammar.ShortForms, strings.ToLower(word)) && (letters(word) > 1 || p.Lang != "" || word[0] > unicode.MaxASCII) {
			return true
		}
	}
	return false
}

// firstParagraph returns text up to its first blank line, or the inside of the code block that it opens with.
func firstParagraph(text string) string {
	text = strings.TrimSpace(text)
	if fence, code, ok := strings.Cut(text, "\n"); ok && strings.HasPrefix(fence, "```") && strings.Count(fence, "```") == 1 {
		text, _, _ = strings.Cut(code, "```")
	}
	end := 0
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			break
		}
		end += len(line)
	}
	return strings.TrimSpace(text[:end])
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(firstParagraph(text), "\n")
	return strings.TrimSpace(line)
}

// lowerInPlace returns text in lower case, with every character at the offset that it had.
func lowerInPlace(text string) string {
	lower := []byte(text)
	for i, r := range text {
		if small := unicode.ToLower(r); small != r && utf8.RuneLen(small) == utf8.RuneLen(r) {
			utf8.EncodeRune(lower[i:], small)
		}
	}
	return string(lower)
}
