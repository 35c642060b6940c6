package record

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// ErrCutOff is the error for a text that ends in the middle of a value.
var ErrCutOff = errors.New("the text is cut off in the middle of a record")

// A Parser reads JSON from valid UTF-8. It also takes what Python and people
// add and what can mean one thing only: NaN (as null), Infinity, a comma after
// the last item, and control characters in strings.
//
// Strings are cut from the text and trees are built in reused memory, which
// makes it several times as fast as a general decoder.
type Parser struct {
	Window
	Line int // line ends passed

	python bool    // the text is a Python literal
	stack  []Value // items of the lists and objects that are open
	kept   []Value // items of those that are closed
	free   []byte  // what is left of a block for strings that had escapes; those are never written over
	block  int     // its size
	start  int64   // the offset of the record
	values int     // in the record

	escaped, unescaped string // the last long string with escapes
}

// Release lets the parser reuse the Items of all values so far, and begins a new record.
func (p *Parser) Release() {
	p.stack, p.kept, p.start, p.values = p.stack[:0], p.kept[:0], p.Offset(), 0
}

// Parse reads a text that is one value. The value lasts until the next call.
func (p *Parser) Parse(text string) (Value, error) {
	p.Window = Window{Text: text}
	p.Release()
	v, err := p.Value(0)
	if _, more := p.Peek(); err == nil && more {
		err = p.unexpected("nothing more")
	}
	return v, err
}

// Peek passes white space, and returns the next byte if there is one.
func (p *Parser) Peek() (byte, bool) {
	if p.Pos < len(p.Text) && p.Text[p.Pos] > ' ' {
		return p.Text[p.Pos], true
	}
	return p.peekPastSpace()
}

func (p *Parser) peekPastSpace() (byte, bool) {
	for {
		for i := p.Pos; i < len(p.Text); i++ {
			switch c := p.Text[i]; c {
			case ' ', '\t', '\r':
			case '\n':
				p.Line++
			default:
				p.Pos = i
				return c, true
			}
		}
		if p.Pos = len(p.Text); !p.More() {
			return 0, false
		}
	}
}

// Value reads a value that lies within depth lists and objects.
func (p *Parser) Value(depth int) (v Value, err error) {
	err = p.read(&v, depth)
	return v, err
}

func (p *Parser) read(v *Value, depth int) (err error) {
	if p.values++; p.values > MaxValues || p.Offset()-p.start > MaxBytes {
		return ErrTooLarge
	}
	c, _ := p.Peek()
	v.Line = int32(p.Line + 1)
	switch {
	case c == '"', c == '\'' && p.python:
		v.Kind = String
		v.Text, err = p.quoted(c)
	case c == '{':
		v.Kind = Object
		v.Items, err = p.items('}', depth)
	case c == '[':
		v.Kind = List
		v.Items, err = p.items(']', depth)
	case c == '(' && p.python:
		v.Kind = List
		v.Items, err = p.items(')', depth)
	case p.python && strings.HasPrefix(p.Rest(), "array(["):
		v.Kind = List
		v.Items, err = p.array(depth)
	default:
		v.Kind, v.Text, err = p.word()
	}
	return err
}

// items reads a list or an object, up to and with the byte that ends it.
func (p *Parser) items(end byte, depth int) ([]Value, error) {
	if depth >= MaxDepth {
		return nil, fmt.Errorf("lists and objects are nested more than %d deep", MaxDepth)
	}
	base := len(p.stack)
	for first := true; ; first = false {
		more, err := p.next(first, end)
		if err != nil {
			return nil, err
		}
		if !more {
			break
		}
		var item Value
		if end == '}' {
			if item.Name, err = p.Name(); err != nil {
				return nil, err
			}
		}
		if err := p.read(&item, depth+1); err != nil {
			return nil, err
		}
		p.stack = append(p.stack, item)
	}
	items := p.stack[base:]
	p.stack = p.stack[:base]
	if len(p.kept)+len(items) > cap(p.kept) {
		p.kept = make([]Value, 0, 2*cap(p.kept)+len(items))
	}
	p.kept = append(p.kept, items...)
	return p.kept[len(p.kept)-len(items) : len(p.kept) : len(p.kept)], nil
}

// next moves to an item of a list or an object, or else past the byte that ends
// it, and reports which. For the first item, the parser is at the opening bracket.
func (p *Parser) next(first bool, end byte) (more bool, err error) {
	c, _ := p.Peek()
	switch {
	case first, c == ',':
		p.Pos++
		c, _ = p.Peek()
	case c != end && !p.python: // NumPy prints lists without commas
		return false, p.unexpected(fmt.Sprintf("',' or '%c'", end))
	}
	if c == end {
		p.Pos++
	}
	return c != end, nil
}

// Each calls read for each item of the list or object that comes next. Its own errors name the line.
func (p *Parser) Each(end byte, read func() error) error {
	for first := true; ; first = false {
		more, err := p.next(first, end)
		if !more {
			return p.Located(err)
		}
		if err := read(); err != nil {
			return err
		}
	}
}

// Located returns an error, if there is one, with the line that the parser is in.
func (p *Parser) Located(err error) error { return AtLine(p.Line+1, err) }

// Name reads the name of a field, and its colon.
func (p *Parser) Name() (string, error) {
	quote, _ := p.Peek()
	if quote != '"' && (quote != '\'' || !p.python) {
		return "", p.unexpected("a name in double quotes")
	}
	name, err := p.quoted(quote)
	if err != nil {
		return "", err
	}
	if c, _ := p.Peek(); c != ':' {
		return "", p.unexpected("':'")
	}
	p.Pos++
	return name, nil
}

// word reads a number, a boolean or null.
func (p *Parser) word() (Kind, string, error) {
	rest, n := p.Head(64), 0
	for ; n < len(rest) && inWord(rest[n]); n++ {
		if n+1 == len(rest) {
			rest = p.Head(n + 2)
		}
	}
	kind, text := Number, rest[:n]
	switch {
	case isNumber(text):
	case text == "true", text == "false":
		kind = Bool
	case text == "null", text == "NaN", p.python && (text == "None" || text == "nan"):
		kind, text = Null, ""
	case p.python && (text == "True" || text == "False"):
		kind, text = Bool, strings.ToLower(text)
	case text == "Infinity", text == "-Infinity":
		kind = String
	default:
		return Missing, "", p.unexpected("a value")
	}
	p.Pos += n
	return kind, text, nil
}

func inWord(c byte) bool {
	return c-'0' < 10 || (c|0x20)-'a' < 26 || c == '-' || c == '+' || c == '.'
}

// isNumber reports whether text is a number by JSON's grammar.
func isNumber(text string) bool {
	digits := func() (n int) {
		for n < len(text) && text[n]-'0' < 10 {
			n++
		}
		text = text[n:]
		return n
	}
	take := func(a, b byte) bool {
		found := text != "" && (text[0] == a || text[0] == b)
		if found {
			text = text[1:]
		}
		return found
	}
	take('-', '-')
	if !take('0', '0') && digits() == 0 || take('.', '.') && digits() == 0 {
		return false
	}
	if take('e', 'E') {
		take('+', '-')
		return digits() > 0 && text == ""
	}
	return text == ""
}

// unexpected returns the error for finding something other than what is wanted.
func (p *Parser) unexpected(wanted string) error {
	if _, more := p.Peek(); !more {
		return p.cutOff()
	}
	found, _, _ := strings.Cut(p.Head(20*utf8.UTFMax), "\n")
	return fmt.Errorf("invalid JSON: expected %s, but found %.20q", wanted, found)
}

func (p *Parser) cutOff() error { return cmp.Or(p.Err(), ErrCutOff) }
