package extract

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spanqa/spanqa/internal/runes"
)

// Number returns the number that a reply gives as its answer: the first one on
// the line after the lead-in or GSM8K's "####", the one that is the reply's
// first line, or else the last in the reply. Of a calculation, it is what follows
// the last "="; one without a result is no number, nor is a range or a time.
//
// It reads "1 234,5", "1.234,5", "1,234.5", "2 3/4", "5 million", the digits of any
// script, and a lone word for 0 to 20. Lang decides what "1,500" is; without one,
// it is English. The error is [ErrNoAnswer], [ErrRefused], [ErrUnfinished] or [ErrUnparsed].
func (p Parser) Number(reply string) (float64, error) {
	return p.prepare().number(reply)
}

func (p *parser) number(reply string) (float64, error) {
	r, err := p.read(reply)
	if err != nil {
		return 0, err
	}
	marked := r.marked
	if at := strings.LastIndex(r.body, "####"); at >= 0 {
		if result := r.body[at+len("####"):]; !strings.ContainsFunc(firstLine(result), isLetter) { // not a heading
			marked = slices.Insert(marked, 0, result)
		}
	}
	if len(marked) == 0 && p.opensWithNumber(r.body) {
		marked = []string{r.body}
	}
	for _, place := range marked {
		line := withoutAside(firstLine(place))
		if numbers := p.numbers(line[strings.LastIndexByte(line, '=')+1:]); len(numbers) > 0 {
			return numbers[0].value()
		}
	}
	if err := p.failure(r, true); err != nil {
		return 0, err
	}
	// What stands before a lead-in is only the way to the answer.
	if numbers := p.numbers(withoutAside(r.places()[0])); len(numbers) > 0 {
		return numbers[len(numbers)-1].value()
	}
	return 0, ErrUnparsed
}

// opensWithNumber reports whether text begins with a line such as "$18" or
// "18 eggs", and goes on in words.
func (p *parser) opensWithNumber(text string) bool {
	line, rest, _ := strings.Cut(text, "\n")
	line = p.undecorate(withoutAside(line))
	words := slices.DeleteFunc(tokenize(line, p.lang), func(t token) bool { return !t.number && isSymbol(runes.First(t.key)) })
	if len(words) == 0 || !words[0].number || !isLetter(runes.First(strings.TrimLeft(rest, "*# \r\n"))) {
		return false
	}
	return len(words) == 1 || len(words) == 2 && !words[1].number && !strings.ContainsAny(line[words[0].End:], ".):")
}

// withoutAside drops the closing remark in "18 (9 × 2)".
func withoutAside(text string) string {
	open := strings.LastIndex(text, " (")
	if open < 0 || !strings.HasSuffix(strings.TrimRight(text, ". \r"), ")") || strings.Contains(text[open:], "\n") {
		return text
	}
	line := text[strings.LastIndexByte(text[:open], '\n')+1 : open]
	if !strings.ContainsFunc(line, unicode.IsDigit) || strings.ContainsRune(operators+"-/=", runes.Last(line)) {
		return text
	}
	return text[:open]
}

const operators = "+*×÷^"

// binds reports whether what stands between two numbers makes them one
// expression, as in "3 + 4", "10^8", "1e6", "10:30" and "5-6".
func binds(between string) bool {
	operator := strings.Trim(between, " ")
	return letters(operator) == 1 && strings.Contains(operators, operator) ||
		slices.Contains([]string{"e", "E", "e-", "E-", "^-", "^{", ":", "-", "–"}, between)
}

// A fraction is two results of numeralKey. Most numbers are over "1".
type fraction struct {
	numerator, denominator string
	whole                  string // the 2 of "2 1/2"
	power                  int    // of ten: the 6 of "2 million"
	spaced                 bool   // it follows another number and a space
}

func (f fraction) value() (float64, error) {
	exponent := "e" + strconv.Itoa(f.power) // multiplying would round twice
	numerator, err := strconv.ParseFloat(f.numerator+exponent, 64)
	if err != nil {
		return 0, ErrUnparsed
	}
	denominator, err := strconv.ParseFloat(f.denominator, 64)
	if err != nil || denominator == 0 {
		return 0, ErrUnparsed
	}
	whole, err := strconv.ParseFloat(cmp.Or(f.whole, "0")+exponent, 64)
	if err != nil {
		return 0, ErrUnparsed
	}
	if f.whole != "" {
		numerator = math.Copysign(numerator, whole)
	}
	return whole + numerator/denominator, nil
}

// numbers returns the numbers in text, or the one that all of it spells out.
func (p *parser) numbers(text string) []fraction {
	l := p.lang
	if l.Replies.DecimalMark == "" {
		l = languageOf("en")
	}
	text = strings.NewReplacer(`{,}`, ",", `\,`, " ", `\!`, "", `\$`, "$", "-$", "-", `}{`, "/").Replace(text)
	var found []fraction
	end := 0
	for _, t := range tokenize(text, l) {
		switch {
		case !t.number:
			continue
		case len(found) > 0 && text[end:t.Start] == "/":
			last := &found[len(found)-1]
			if last.denominator != "1" {
				t.key = "" // a date
			}
			if last.denominator = t.key; last.spaced {
				last.whole, last.spaced = found[len(found)-2].numerator, false
				found = slices.Delete(found, len(found)-2, len(found)-1)
			}
		case len(found) > 0 && (binds(text[end:t.Start]) || found[len(found)-1].power > 0 && strings.Trim(text[end:t.Start], " ") == ""):
			found[len(found)-1].numerator = ""
		case len(t.key) == 1 && unicode.In(runes.Last(text[:t.Start]), unicode.Latin, unicode.Cyrillic):
			continue // of "m2" or "CO2"
		default:
			spaced := len(found) > 0 && found[len(found)-1].denominator == "1" && text[end:t.Start] == " "
			found = append(found, fraction{numerator: t.key, denominator: "1", spaced: spaced})
		}
		power, length, sure := p.scale(text[t.End:])
		if found[len(found)-1].power, end = power, t.End+length; !sure {
			found[len(found)-1].numerator = ""
		}
	}
	if len(found) > 0 {
		return found
	}
	word := l.Fold(p.undecorate(text))
	for _, l := range p.known {
		if n := slices.Index(l.Replies.Numbers, word); n >= 0 {
			return []fraction{{numerator: strconv.Itoa(n), denominator: "1"}}
		}
	}
	return nil
}
