package layout

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spanqa/spanqa/datasets/internal/record"
)

// A binding says which field has which role, in all records with the same names in the same order.
type binding struct {
	names   []string
	index   [roles]int // from 1; 0 if no field has the role
	columns [roles][]int
	other   []int    // fields with no role
	keys    []string // their names in Meta
	err     error

	optionNames []string // of columns[options], folded
}

// Options and wrong answers may each have a column, named by a prefix and a letter or a number.
const (
	optionPrefixes = "option choice mcanswer ending alternative opt op варіант вариант"
	answerPrefixes = "answer antwort відповідь ответ" // options only if there is a key, too
	wrongPrefixes  = "incorrectanswer wronganswer incorrect wrong distractor"
)

// metaPrefix sets off a column of the user's own that has the name of a role.
const metaPrefix = "meta."

func (l *layout) bind(fields []record.Value) *binding {
	b := &binding{}
	folded := make([]string, len(fields))
	for i, f := range fields {
		b.names, folded[i] = append(b.names, strings.Clone(f.Name)), record.Fold(f.Name)
		if strings.ContainsAny(f.Name, "#№") && listed(folded[i], questionNames, contextNames) {
			folded[i] += "number"
		}
	}
	taken := make([]bool, len(fields))
	for r := range roles {
		for name := range strings.FieldsSeq(l.names[r]) {
			i := slices.Index(folded, name)
			if i < 0 || taken[i] || b.names[i] == "option_s" || b.index[r] > 0 && r != unused {
				continue
			}
			if j := slices.Index(folded[i+1:], name); j >= 0 && r != id {
				b.err = fmt.Errorf("there are two fields for the %s: %q and %q", r, b.names[i], b.names[i+1+j])
			}
			b.index[r] = i + 1
			taken[i] = r != start || strings.HasPrefix(name, "answer") // a bare "start" may mean something else, so it is also kept
		}
	}
	if l.names[options] == optionNames && b.index[options] == 0 {
		prefixes := strings.Fields(optionPrefixes)
		if b.index[answer] > 0 {
			prefixes = append(prefixes, strings.Fields(answerPrefixes)...)
		}
		b.columns[options] = b.series(folded, taken, append(prefixes, ""), 2)
		for _, i := range b.columns[options] {
			b.optionNames = append(b.optionNames, folded[i])
		}
	}
	if l.names[wrong] != "" && b.index[wrong] == 0 {
		b.columns[wrong] = b.series(folded, taken, strings.Fields(wrongPrefixes), 1)
	}
	used := map[string]int{}
	for i, name := range b.names {
		if taken[i] {
			continue
		}
		key := strings.TrimPrefix(name, metaPrefix)
		if used[key]++; used[key] > 1 {
			key += "_" + strconv.Itoa(used[key])
		}
		b.other, b.keys = append(b.other, i), append(b.keys, key)
	}
	return b
}

const latinA, cyrillicA = "a", "\u0430"

// series takes the columns such as A, B, C or option1, option2, if there are at least so many.
func (b *binding) series(folded []string, taken []bool, prefixes []string, least int) (columns []int) {
	for _, prefix := range prefixes {
		if !slices.ContainsFunc(folded, func(name string) bool { return isInSeries(name, prefix) }) {
			continue
		}
		for _, label := range []func(int) string{latinLabel, cyrillicLabel, strconv.Itoa, numberLabel} {
			at := func(n int) int {
				if label(n) == "" {
					return -1
				}
				name := prefix + strings.ToLower(label(n))
				if name == prefix+latinA || name == prefix+cyrillicA { // people mix them up, as they look the same
					return max(slices.Index(folded, prefix+latinA), slices.Index(folded, prefix+cyrillicA))
				}
				return slices.Index(folded, name)
			}
			for columns = nil; at(len(columns)) >= 0; {
				columns = append(columns, at(len(columns)))
			}
			if len(columns) < least {
				continue
			}
			if after := at(len(columns) + 1); after >= 0 {
				b.err = fmt.Errorf("there is a column %q, but none for the option before it", b.names[after])
			}
			for _, i := range columns {
				taken[i] = true
			}
			return columns
		}
	}
	return nil
}

// isInSeries reports whether a name is the prefix and one more character.
func isInSeries(folded, prefix string) bool {
	label, ok := strings.CutPrefix(folded, prefix)
	return ok && utf8.RuneCountInString(label) == 1
}

func (b *binding) serves(fields []record.Value) bool {
	if len(fields) != len(b.names) {
		return false
	}
	for i := range fields {
		if fields[i].Name != b.names[i] {
			return false
		}
	}
	return true
}

// A row is a record whose fields are known by their roles.
type row struct {
	*binding
	fields []record.Value
}

func (r *row) has(role role) bool { return r.index[role] > 0 || r.columns[role] != nil }

func (r *row) hasOther(name string) bool {
	return slices.ContainsFunc(r.keys, func(key string) bool { return strings.EqualFold(key, name) })
}

// get returns the field with a role, or [record.None].
func (r *row) get(role role) *record.Value {
	if r.index[role] == 0 {
		return record.None
	}
	return &r.fields[r.index[role]-1]
}

// text returns a field that may be empty.
func (r *row) text(role role) (string, error) { return plain(r.get(role), role) }

// required returns a field that may not.
func (r *row) required(role role) (string, error) {
	text, err := r.text(role)
	if err == nil && record.IsBlank(text) {
		err = fmt.Errorf("the %s is empty", role)
	}
	return text, err
}

func plain(v *record.Value, role role) (string, error) {
	if v.Nested() {
		return "", fmt.Errorf("the %s should be text, but is %s", role, v.Kind)
	}
	return v.Text, nil
}

// tree returns a field that is meant to hold a list or an object, which a table has as text.
func (r *row) tree(role role) (*record.Value, error) {
	v := r.get(role)
	if v.Kind != record.String || !looksNested(v.Text) {
		return v, nil
	}
	parsed, err := record.ParseCell(v.Text)
	if err != nil {
		return nil, fmt.Errorf("%q is neither JSON nor a Python literal: %w", v.Name, err)
	}
	return &parsed, nil
}

func looksNested(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && (text[0] == '[' || text[0] == '{')
}

// list returns the texts in a field or in a series of columns, less the empty columns at its end.
func (r *row) list(role role) ([]string, error) {
	if r.columns[role] == nil {
		v, err := r.tree(role)
		if err != nil {
			return nil, err
		}
		return texts(v, role)
	}
	cells := make([]string, len(r.columns[role]))
	n := 0
	for i, column := range r.columns[role] {
		var err error
		if cells[i], err = plain(&r.fields[column], role); err != nil {
			return nil, err
		}
		if !r.fields[column].Blank() {
			n = i + 1
		}
	}
	if n == 0 {
		return nil, nil
	}
	return cells[:n], nil
}

// texts reads one text, a list of texts, or objects that have them as "text".
func texts(v *record.Value, role role) ([]string, error) {
	if v.Kind == record.Object {
		inner := v.Field("text", "value")
		if inner == record.None {
			return nil, fmt.Errorf("the %s is an object without a \"text\"", role)
		}
		v = inner
	}
	switch {
	case v.Blank():
		return nil, nil
	case !v.Nested():
		return []string{v.Text}, nil
	}
	all := make([]string, len(v.Items))
	for i := range v.Items {
		item := &v.Items[i]
		if text := item.Field("text"); text != record.None {
			item = text
		}
		var err error
		if all[i], err = plain(item, role); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// integer reads a whole number, which pandas may have written as 12.0.
func integer(text string) (int, bool) {
	text = strings.TrimSpace(text)
	if text == "" || text[len(text)-1]-'0' > 9 {
		return 0, false
	}
	if point := strings.IndexAny(text, ".,"); point > 0 && (text[point+1:] == "0" || text[point+1:] == "00") {
		text = text[:point]
	}
	n, err := strconv.Atoi(text)
	return n, err == nil
}

// truth reads a boolean, however it is spelled. A blank one is false.
func truth(v *record.Value) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(v.Text)) {
	case "true", "1", "1.0", "yes":
		return true, nil
	case "false", "0", "0.0", "no", "":
		if !v.Nested() {
			return false, nil
		}
	}
	return false, fmt.Errorf("%q should be true or false, but is %.40q", v.Name, v)
}

// pairs returns the length and the items of [[a, b], ...], of [{first: a, second: b}, ...],
// or of the Hub's {first: [a, ...], second: [b, ...]}.
func pairs(v *record.Value, first, second string) (int, func(int) (a, b *record.Value)) {
	n := len(v.Items)
	if v.Kind == record.Object {
		n = len(v.Field(first).Items)
	}
	return n, func(i int) (a, b *record.Value) {
		switch {
		case v.Kind == record.Object:
			return v.Field(first).At(i), v.Field(second).At(i)
		case v.At(i).Kind == record.Object:
			return v.At(i).Field(first), v.At(i).Field(second)
		}
		return v.At(i).At(0), v.At(i).At(1)
	}
}
