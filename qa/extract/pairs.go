package extract

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/spanqa/spanqa/internal/runes"
	"github.com/spanqa/spanqa/qa/lang"
)

// A Pair is a question that a model wrote, and its answer as the model wrote it.
type Pair struct {
	Question string
	Answer   string // empty if the reply gives none
}

// Pairs returns the questions and answers that a reply lists: on lines labelled
// "Question:" and "Answer:", or "Q1." and "A1.", in a known language; as questions
// with their answers after them; in a table; or as JSON. Pass each answer to [Parser.Span] or
// [Parser.Text]. The error is [ErrRefused], [ErrUnfinished] or [ErrUnparsed].
func (p Parser) Pairs(reply string) ([]Pair, error) {
	parser := p.prepare()
	body, err := WithoutReasoning(reply)
	if err != nil {
		return nil, err
	}
	pairs := pairsInJSON(body)
	if len(pairs) == 0 {
		pairs = parser.pairsInLines(body)
	}
	for i := range pairs {
		pairs[i].Question = parser.withoutNotes(pairs[i].Question)
	}
	switch {
	case slices.ContainsFunc(pairs, func(p Pair) bool { return p.Answer != "" }):
		return pairs, nil
	case parser.refuses(body):
		return nil, ErrRefused
	}
	return nil, ErrUnparsed
}

// Phrases returns the [List] in a reply, once its reasoning is removed. The error
// is [ErrRefused], [ErrUnfinished] or [ErrUnparsed].
func (p Parser) Phrases(reply string) ([]string, error) {
	body, err := WithoutReasoning(reply)
	switch phrases := List(body); {
	case err != nil:
		return nil, err
	case p.prepare().refuses(body):
		return nil, ErrRefused
	case len(phrases) == 0:
		return nil, ErrUnparsed
	default:
		return phrases, nil
	}
}

func (p *parser) refuses(reply string) bool { return errors.Is(p.abstention(reply, false), ErrRefused) }

// pairsInJSON reads a list of objects, an object that holds one, or an object a line.
func pairsInJSON(reply string) (pairs []Pair) {
	start := strings.IndexAny(reply, "[{")
	if start < 0 {
		return nil
	}
	// Reading token by token keeps what comes before the place where a reply is cut off.
	decoder := json.NewDecoder(strings.NewReader(reply[start:]))
	decoder.UseNumber()
	var pair Pair
	for {
		token, err := decoder.Token()
		if err != nil {
			return pairs
		}
		if token == json.Delim('}') && pair.Question != "" {
			pairs, pair = append(pairs, pair), Pair{}
		}
		key, _ := token.(string)
		role := jsonKeys[strings.ToLower(key)]
		if role == unlabelled || !strings.HasPrefix(strings.TrimSpace(reply[start:][decoder.InputOffset():]), ":") {
			continue
		}
		var value any
		if decoder.Decode(&value) != nil {
			return pairs
		}
		if role == asks {
			pair.Question = textIn(value)
		} else {
			pair.Answer = cmp.Or(textIn(value), lang.NoAnswerMarker)
		}
	}
}

var jsonKeys = map[string]role{"question": asks, "q": asks, "answer": answers, "answers": answers, "a": answers}

// textIn returns a JSON value as text: of a list its first entry, and of an object its "text".
func textIn(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case []any:
		if len(value) == 0 {
			return ""
		}
		return textIn(value[0])
	case map[string]any:
		if text, ok := value["text"]; ok {
			return textIn(text)
		}
	}
	return strings.TrimSpace(fmt.Sprint(value))
}

// listMark is a bullet, a heading's mark or an item's number.
var listMark = regexp.MustCompile(`^\s*(?:(?:[-*•–]|#+|\*{0,2}\d{1,2}[.)])\s+)+`)

// A role is what a line's label says that it holds.
type role int

const (
	unlabelled role = iota
	asks
	answers
)

// itemNumber finds the 2 in "2.", "**Question 2:**" or "A2)".
var itemNumber = regexp.MustCompile(`^[\s#*-]*(?:\pL+ ?)?(\d{1,2})\**[.):：](?:[\s*]|$)`)

func (p *parser) pairsInLines(reply string) (pairs []Pair) {
	lines := p.linesOf(reply)
	numbered := map[string]int{} // the index of the question with each number
	waiting := unlabelled        // what a label that stood alone has announced
	for i, line := range lines {
		role, text := p.label(line)
		if role == unlabelled {
			role = waiting
		}
		if waiting = unlabelled; text == "" {
			waiting = role
			continue
		}
		next, number := unlabelled, ""
		if i+1 < len(lines) {
			next, _ = p.label(lines[i+1])
		}
		if match := itemNumber.FindStringSubmatch(line); match != nil {
			number = match[1]
		}
		asked, known := numbered[number]
		open := len(pairs) > 0 && pairs[len(pairs)-1].Answer == ""
		switch {
		case role == unlabelled && text == line && i == len(lines)-1 && len(numbered) > 0 && !open:
			// "Would you like more?"
		case role == asks, role == unlabelled && strings.ContainsAny(text, questionMarks):
			pair := Pair{Question: text}
			if next != answers {
				pair = p.inOneLine(text)
			}
			pair.Question = unwrap(strings.TrimSpace(withoutBold(pair.Question)))
			if number != "" {
				numbered[number] = len(pairs)
			}
			pairs = append(pairs, pair)
		case known && pairs[asked].Answer == "": // the answers follow all the questions
			pairs[asked].Answer = text
		case open && (role == answers || next != answers && !strings.HasSuffix(text, ":")):
			pairs[len(pairs)-1].Answer = text
		}
	}
	return pairs
}

// linesOf returns the lines that hold something, with a table's rows and headings such as "### Answer" as labelled lines.
func (p *parser) linesOf(reply string) (lines []string) {
	for line := range strings.Lines(reply) {
		switch line = strings.TrimSpace(line); {
		case strings.Trim(line, "-*_ ") == "":
		case line[0] == '|':
			cells := strings.Split(line, "|")
			if i := slices.IndexFunc(cells[:len(cells)-1], func(cell string) bool { return strings.ContainsAny(cell, questionMarks) }); i >= 0 {
				lines = append(lines, "Question: "+cells[i], "Answer: "+cells[i+1])
			}
		default:
			if role, text := p.label(line + ":"); role != unlabelled && text == "" && strings.ContainsAny(line[:1], "#*") {
				line += ":"
			}
			lines = append(lines, line)
		}
	}
	return lines
}

// These are notes on a question: in brackets or before a colon at its start, and in brackets after its end.
var (
	noteBefore = regexp.MustCompile(`^[*_]*(?:[(\[]([^)\]]*)[)\]]:?|([^:]*):)[*_]*\s+`)
	noteAfter  = regexp.MustCompile(`([` + questionMarks + `])\s*[*_]*[(\[][^)\]]*[)\]][*_]*$`)
)

// withoutNotes removes what would tell a reader in training that a question is "(unanswerable)".
func (p *parser) withoutNotes(question string) string {
	if note := noteBefore.FindStringSubmatch(question); note != nil {
		rest := question[len(note[0]):]
		if note[1] != "" && !unicode.IsLower(runes.First(rest)) || errors.Is(p.abstention(note[1]+note[2], true), ErrNoAnswer) {
			question = rest
		}
	}
	return noteAfter.ReplaceAllString(question, "$1")
}

const questionMarks = "?？؟"

// inOneLine parts a question from the answer that may follow it.
func (p *parser) inOneLine(line string) Pair {
	for i, r := range line {
		if r != ' ' {
			continue
		}
		const longestLabel = 40 // bytes
		if role, _ := p.label(line[i:min(i+longestLabel, len(line))]); role == answers {
			_, answer := p.label(line[i:])
			return Pair{strings.TrimRight(line[:i], " |-–—"), answer}
		}
	}
	if end := strings.LastIndexAny(line, questionMarks); end >= 0 {
		end += len(string(runes.First(line[end:])))
		end = len(line) - len(strings.TrimLeft(line[end:], `*"”»`))
		if rest := strings.TrimLeft(line[end:], " |-–—:"); strings.ContainsFunc(rest, isAlphanumeric) {
			return Pair{line[:end], rest}
		}
	}
	return Pair{Question: line}
}

// labelShape is up to two words, perhaps with a number or a note, and a colon; or a letter and a number.
var labelShape = regexp.MustCompile(`^\**(?:(?:\pL+ )??(\pL+) ?\d{0,2}(?: \([^)]*\))?\** ?[:：]|([QA])\d{1,2}[.)])(?:\*\*)?`)

// label returns what a line holds, and the line without its list mark and label.
func (p *parser) label(line string) (role, string) {
	line = strings.TrimSpace(line)
	if !unicode.IsLetter(runes.First(line)) {
		line = listMark.ReplaceAllString(line, "")
	}
	for _, usual := range []struct {
		role
		label string
	}{{asks, "Question: "}, {answers, "Answer: "}} {
		if text, ok := strings.CutPrefix(line, usual.label); ok {
			return usual.role, strings.TrimSpace(text)
		}
	}
	match := labelShape.FindStringSubmatch(line)
	if match == nil {
		return unlabelled, line
	}
	word, text := match[1]+match[2], strings.TrimSpace(line[len(match[0]):])
	if strings.HasPrefix(line, "**") && strings.Count(match[0], "**") == 1 {
		text = strings.Replace(text, "**", "", 1)
	}
	for _, l := range p.known {
		switch labels := l.Prompts.Labels; {
		case word == "Q" || strings.EqualFold(word, labels.Question):
			return asks, text
		case word == "A" || strings.EqualFold(word, labels.Answer):
			return answers, text
		}
	}
	return unlabelled, line
}
