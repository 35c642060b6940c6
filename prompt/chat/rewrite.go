package chat

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// rewrite returns a template that says the same as source, but leaves the engine
// no space to trim: its rules for that differ from those that transformers sets
// (trim_blocks and lstrip_blocks). All text becomes string literals.
func rewrite(source string) (string, error) {
	source = strings.TrimSuffix(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source), "\n")
	var out strings.Builder
	previous := tag{kind: expression}
	for at := 0; ; {
		start := at + previous.textLength(source[at:])
		next := tag{kind: expression}
		if start < len(source) {
			var closed bool
			if next, closed = readTag(source[start:]); !closed {
				return "", fmt.Errorf("the %q on line %d is never closed", source[start:start+2], 1+strings.Count(source[:start], "\n"))
			}
		}
		if text := trim(source[at:start], previous, next, at == 0); text != "" {
			out.WriteString("{{ '" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text) + "' }}")
		}
		if start == len(source) {
			if previous.keyword() == "raw" {
				return "", fmt.Errorf("the raw block on line %d is never closed", 1+strings.Count(source[:at], "\n"))
			}
			return out.String(), nil
		}
		out.WriteString(next.String())
		at, previous = start+next.length, next
	}
}

// The kinds of tag, by their second character.
const (
	expression = '{'
	statement  = '%'
	comment    = '#'
)

// A tag is a "{{ ... }}", "{% ... %}" or "{# ... #}".
type tag struct {
	kind        byte
	body        string
	left, right byte // the '-' or '+' at either end of it, or 0
	length      int
}

// textLength returns how much of rest, which follows t, comes before the next tag.
func (t tag) textLength(rest string) int {
	if t.keyword() == "raw" {
		if end := regexp.MustCompile(`\{%[-+]?\s*endraw\s*[-+]?%}`).FindStringIndex(rest); end != nil {
			return end[0]
		}
		return len(rest)
	}
	for i := range len(rest) - 1 {
		if rest[i] == '{' && (rest[i+1] == expression || rest[i+1] == statement || rest[i+1] == comment) {
			return i
		}
	}
	return len(rest)
}

// readTag reads the tag that text starts with.
func readTag(text string) (t tag, closed bool) {
	t.kind = text[1]
	closer := strings.Replace(text[1:2], "{", "}", 1) + "}"
	var quote byte
	for i, braces := 2, 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case (braces == 0 || t.kind == statement) && strings.HasPrefix(text[i:], closer):
			t.body, t.length = text[2:i], i+2
			if strings.IndexAny(t.body, "-+") == 0 {
				t.left, t.body = t.body[0], t.body[1:]
			}
			if last := len(t.body) - 1; last >= 0 && strings.LastIndexAny(t.body, "-+") == last {
				t.right, t.body = t.body[last], t.body[:last]
			}
			return t, true
		case t.kind == comment:
		case c == '\'' || c == '"':
			quote = c
		case c == '{':
			braces++
		case c == '}':
			braces--
		}
	}
	return t, false
}

// keyword returns the first word of a statement as the engine sees it, which skips stray characters.
func (t tag) keyword() string {
	notInName := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	if words := strings.FieldsFunc(t.body, notInName); t.kind == statement && len(words) > 0 {
		return words[0]
	}
	return ""
}

// String writes the tag for the engine.
func (t tag) String() string {
	switch keyword := t.keyword(); {
	case t.kind == expression:
		return "{{ (" + spaceBraces(t.body) + ") }}"
	case t.kind == comment, keyword == "raw", keyword == "endraw":
		return ""
	case keyword == "generation", keyword == "endgeneration": // they only mark the assistant's words
		return ""
	case keyword == "macro":
		return "{% " + t.body + " %}{{ " + depthGuard + "(1) }}"
	case keyword == "endmacro":
		return "{{ " + depthGuard + "(-1) }}{% endmacro %}"
	}
	return "{% " + t.body + " %}"
}

// spaceBraces parts the "}}" of nested dictionaries, which the engine takes for the end of the tag.
func spaceBraces(body string) string {
	if !strings.Contains(body, "}}") {
		return body
	}
	return regexp.MustCompile(`(?s)'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|}`).ReplaceAllStringFunc(body, func(match string) string {
		return match + " "
	})
}

// trim applies Jinja's rules for space to the text between two tags.
func trim(text string, before, after tag, startsLine bool) string {
	switch {
	case before.right == '-':
		rest := strings.TrimLeftFunc(text, isSpace)
		text, startsLine = rest, strings.HasSuffix(text[:len(text)-len(rest)], "\n")
	case before.kind != expression && before.right != '+' && before.keyword() != "raw":
		text, startsLine = strings.CutPrefix(text, "\n")
	}
	line := strings.LastIndexByte(text, '\n') + 1
	switch {
	case after.left == '-':
		return strings.TrimRightFunc(text, isSpace)
	case after.kind != expression && after.left != '+' && (line > 0 || startsLine) && strings.TrimFunc(text[line:], isSpace) == "":
		return text[:line]
	}
	return text
}
