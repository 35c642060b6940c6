// Package record is the form that every data set file is read into before its
// layout is known: a tree of values, as in JSON. It parses that tree from JSON
// and from the Python literals that end up in table cells.
package record

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A Kind is the type of a [Value].
type Kind uint8

// The kinds of value. The zero value is Missing.
const (
	Missing Kind = iota
	Null
	Bool
	Number
	String
	List
	Object
)

func (k Kind) String() string {
	return [...]string{"missing", "null", "a boolean", "a number", "text", "a list", "an object"}[k]
}

// A Value is a node of a record.
type Value struct {
	Name  string  // if it is a field of an object
	Text  string  // of a string, or a number or boolean as it was spelled
	Items []Value // of a list, or the fields of an object
	Line  int32   // where it begins in its file, if that is known
	Kind  Kind
}

// Text returns a string field.
func Text(name, text string) Value { return Value{Kind: String, Name: name, Text: text} }

// Int returns a number field.
func Int(name string, n int) Value { return Value{Kind: Number, Name: name, Text: strconv.Itoa(n)} }

// Texts returns a field that lists strings.
func Texts(name string, texts []string) Value {
	list := Value{Kind: List, Name: name, Items: make([]Value, len(texts))}
	for i, text := range texts {
		list.Items[i] = Text("", text)
	}
	return list
}

// Nested reports whether v is a list or an object.
func (v *Value) Nested() bool { return v.Kind >= List }

// Blank reports whether v holds nothing but white space.
func (v *Value) Blank() bool { return len(v.Items) == 0 && IsBlank(v.Text) }

// IsBlank reports whether a text is nothing but white space.
func IsBlank(text string) bool {
	for _, r := range text {
		if !unicode.IsSpace(r) {
			return false
		}
	}
	return true
}

// None stands for a value that is not there. It must not be changed.
var None = &Value{}

// Field returns the field that has the first of the names, in any letter case, or else [None].
func (v *Value) Field(names ...string) *Value {
	for _, name := range names {
		for i := range v.Items {
			if have := v.Items[i].Name; have == name || len(have) == len(name) && strings.EqualFold(have, name) {
				return &v.Items[i]
			}
		}
	}
	return None
}

// At returns the item at index i, or [None].
func (v *Value) At(i int) *Value {
	if i < 0 || i >= len(v.Items) {
		return None
	}
	return &v.Items[i]
}

// Clone returns a copy of values that outlives the reader's next record.
func Clone(values []Value) []Value {
	values = slices.Clone(values)
	for i := range values {
		values[i].Items = Clone(values[i].Items)
	}
	return values
}

// String returns a plain value as it is, and a list or an object as JSON.
func (v *Value) String() string {
	if v.Nested() {
		return string(v.AppendJSON(nil))
	}
	return v.Text
}

// AppendJSON appends v to dst. Its strings must be valid UTF-8.
func (v *Value) AppendJSON(dst []byte) []byte {
	switch v.Kind {
	case Missing, Null:
		return append(dst, "null"...)
	case Bool, Number:
		return append(dst, v.Text...)
	case String:
		return appendQuoted(dst, v.Text)
	}
	brackets := "[]"
	if v.Kind == Object {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	for i := range v.Items {
		if i > 0 {
			dst = append(dst, ',')
		}
		if v.Kind == Object {
			dst = append(appendQuoted(dst, v.Items[i].Name), ':')
		}
		dst = v.Items[i].AppendJSON(dst)
	}
	return append(dst, brackets[1])
}

// Fold returns the form in which names are compared: "Best Answer", "bestAnswer"
// and "best_answer" are one name.
func Fold(name string) string {
	if len(name) > 200 { // a cell that is tried as a name
		return name
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// Size returns the length of all the text in v.
func (v *Value) Size() int {
	size := len(v.Text)
	for i := range v.Items {
		size += v.Items[i].Size()
	}
	return size
}
