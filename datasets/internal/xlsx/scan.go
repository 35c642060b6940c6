package xlsx

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spanqa/spanqa/datasets/internal/record"
)

var errCutOff = errors.New("the XML ends within an element")

// A scanner walks the elements of an XML text. It cuts names and text from the
// input, which makes it ten times as fast as encoding/xml. It knows no namespace
// or DTD. After an error it finds nothing more.
type scanner struct {
	record.Window
	name string // of the last element that was opened, without its prefix
	err  error

	attributes string
	open       []string // the names of the elements that the scanner is in
	empty      bool     // the last of those is <like-this/>
}

func (s *scanner) fail(err error) { s.err = cmp.Or(s.err, err) }

// children yields the name of each element within the one that was opened last.
// What the caller does not read of one is passed over.
func (s *scanner) children(yield func(name string) bool) {
	for depth := len(s.open); len(s.open) >= depth && s.err == nil; {
		if _, opened := s.step(); opened && len(s.open) == depth+1 && !yield(s.name) {
			return
		}
	}
}

// text returns the text within the element that was opened last.
func (s *scanner) text() string {
	var first string
	var all strings.Builder
	for depth := len(s.open); len(s.open) >= depth && s.err == nil; {
		raw, _ := s.step()
		switch text := s.decode(raw); {
		case first == "":
			first = text
		case all.Len() == 0:
			all.WriteString(first)
			fallthrough
		default:
			if all.WriteString(text); all.Len() > record.MaxBytes {
				s.fail(record.ErrTooLarge)
			}
		}
	}
	return cmp.Or(all.String(), first)
}

// attribute returns an attribute, named without its prefix, of the element that was just opened.
func (s *scanner) attribute(name string) string {
	for rest := s.attributes; ; {
		key, value, _ := strings.Cut(rest, "=")
		if value = strings.TrimSpace(value); value == "" {
			return ""
		}
		value, rest, _ = strings.Cut(value[1:], value[:1])
		if key = strings.TrimSpace(key); local(key) == name && !strings.HasPrefix(key, "xmlns:") {
			return s.decode(value)
		}
	}
}

// number returns an attribute that is a whole number, or else 0.
func (s *scanner) number(name string) int {
	n, _ := strconv.Atoi(cmp.Or(s.attribute(name), "0"))
	return n
}

func (s *scanner) flag(name string) bool {
	return s.attribute(name) == "1" || s.attribute(name) == "true"
}

func local(name string) string { return name[strings.IndexByte(name, ':')+1:] }

// step passes the next piece of markup. It returns the text before that, still
// encoded, and whether an element was opened.
func (s *scanner) step() (text string, opened bool) {
	if s.empty {
		s.open, s.empty = s.open[:len(s.open)-1], false
		return "", false
	}
	if text = s.through("<"); text != "" && text[len(text)-1] == '\r' { // it is no pair with a "\n" after the markup
		text += "\n"
	}
	switch head := s.Head(len("![CDATA[")); {
	case s.err != nil || head == "":
		s.fail(cmp.Or(s.Err(), errCutOff))
	case head[0] == '/':
		name := strings.TrimSpace(s.through(">"))
		if len(s.open) == 0 || s.err != nil || name[1:] != s.open[len(s.open)-1] {
			s.fail(fmt.Errorf("the XML has an unexpected <%.40s>", name))
			break
		}
		s.open = s.open[:len(s.open)-1]
	case head[0] == '?':
		s.through("?>")
	case head[0] != '!':
		s.openElement()
		return text, s.err == nil
	case strings.HasPrefix(head, "!--"):
		s.Pos += len("!--")
		s.through("-->")
	case strings.HasPrefix(head, "![CDATA["):
		s.Pos += len("![CDATA[")
		text += strings.ReplaceAll(s.through("]]>"), "&", "&amp;")
	default:
		s.fail(errors.New("the XML has a DTD"))
	}
	return text, false
}

// through uses up the text up to and with a mark, and returns what is before that.
func (s *scanner) through(mark string) string {
	for {
		if rest := s.Rest(); strings.HasPrefix(rest, mark) {
			s.Pos += len(mark)
			return ""
		} else if at := strings.Index(rest, mark); at >= 0 {
			s.Pos += at + len(mark)
			return rest[:at]
		}
		if !s.More() {
			s.fail(cmp.Or(s.Err(), errCutOff))
			return ""
		}
	}
}

func (s *scanner) openElement() {
	end := tagEnd(s.Rest())
	for ; end < 0; end = tagEnd(s.Rest()) {
		if !s.More() {
			s.fail(cmp.Or(s.Err(), errCutOff))
			return
		}
	}
	if len(s.open) == record.MaxDepth {
		s.fail(fmt.Errorf("the XML is nested more than %d deep", record.MaxDepth))
		return
	}
	var tag string
	tag, s.empty = strings.CutSuffix(s.Rest()[:end], "/")
	s.Pos += end + 1
	n := 0
	for n < len(tag) && tag[n] > ' ' {
		n++
	}
	s.open, s.name, s.attributes = append(s.open, tag[:n]), local(tag[:n]), tag[n:]
}

// tagEnd returns the index of the first '>' outside quotes, or -1.
func tagEnd(text string) int {
	var quote byte
	for i := range len(text) {
		switch c := text[i]; {
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '>':
			return i
		case c == '"', c == '\'':
			quote = c
		}
	}
	return -1
}

// decode returns what XML means by a text: line ends are "\n", and references are characters.
func (s *scanner) decode(text string) string {
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	if !strings.Contains(text, "&") {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for {
		plain, rest, found := strings.Cut(text, "&")
		if out.WriteString(plain); !found {
			return out.String()
		}
		name, rest, ended := strings.Cut(rest, ";")
		r := referenced(name)
		if !ended || !utf8.ValidRune(r) {
			s.fail(fmt.Errorf("the XML has the unknown reference &%.12s", name))
			return ""
		}
		out.WriteRune(r)
		text = rest
	}
}

// referenced returns the character that &name; stands for, or -1.
func referenced(name string) rune {
	for i, known := range [...]string{"amp", "lt", "gt", "quot", "apos"} {
		if name == known {
			return rune(`&<>"'`[i])
		}
	}
	digits, isNumber := strings.CutPrefix(name, "#")
	base := 10
	if hex, isHex := strings.CutPrefix(digits, "x"); isHex {
		digits, base = hex, 16
	}
	if n, err := strconv.ParseUint(digits, base, 21); isNumber && err == nil {
		return rune(n)
	}
	return -1
}

// scan calls read at the root element of a text. If that reads the root to its
// end, so is the text, and its source can verify a checksum.
func scan(text io.Reader, read func(*scanner)) error {
	s := &scanner{Window: record.NewWindow(text)}
	for range s.children {
		read(s)
		break
	}
	for s.err == nil && len(s.open) == 0 && s.More() {
		s.Pos = len(s.Text)
	}
	if len(s.open) == 0 {
		s.fail(s.Err())
	}
	return s.err
}
