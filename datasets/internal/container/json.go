package container

import (
	"fmt"
	"strings"

	"github.com/spanqa/spanqa/datasets/internal/record"
)

// readJSON reads JSON or JSON Lines, whichever the text is.
func (r *Reader) readJSON(w record.Window) error {
	first, rest, _ := strings.Cut(strings.TrimLeft(w.Head(headSize), " \t\r\n"), "\n")
	first = strings.TrimSpace(first)
	complete := strings.HasSuffix(first, "}") || r.Format == JSONL && !strings.HasSuffix(first, "[")
	if complete && strings.HasPrefix(first, "{") && strings.HasPrefix(strings.TrimSpace(rest), "{") {
		return r.readLines(w)
	}
	s := &jsonStream{Reader: r, Parser: record.Parser{Window: w}}
	for {
		if _, more := s.Peek(); !more {
			return s.Located(s.Err())
		}
		if err := s.records(nil, 0); err != nil {
			return err
		}
	}
}

// readLines reads a value from each line, so a broken one spoils no other.
func (r *Reader) readLines(w record.Window) error {
	var p record.Parser
	for n := 1; ; n++ {
		line, ok := w.NextLine()
		if !ok {
			return record.AtLine(n, w.Err())
		}
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		p.Line = n - 1
		v, err := p.Parse(line)
		if err != nil {
			err = r.Emit(Record{Line: n, Err: err})
		} else {
			err = r.flatten(&v, nil, true)
		}
		if err != nil {
			return err
		}
	}
}

// holdBack is how much of a list is kept in memory so that its records inherit
// the fields after it: XQuAD has an article's title after its paragraphs.
const holdBack = 4 << 20

// A jsonStream reads JSON of any size, with one record in memory at a time.
type jsonStream struct {
	*Reader
	record.Parser
	fields [record.MaxDepth][]record.Value // reused by the objects at each depth
}

// records emits the records in the next value.
func (s *jsonStream) records(outer []record.Value, depth int) error {
	s.Release()
	switch c, _ := s.Peek(); {
	case c == '[' && depth == 0:
		return s.Each(']', func() error { return s.records(outer, depth+1) })
	case c == '{' && depth < record.MaxDepth:
		return s.object(outer, depth)
	}
	v, err := s.Value(depth)
	if err != nil {
		return s.Located(err)
	}
	return s.flatten(&v, outer, false)
}

// object is flatten for an object that may not fit in memory.
func (s *jsonStream) object(outer []record.Value, depth int) error {
	v := record.Value{Kind: record.Object, Line: int32(s.Line + 1), Items: s.fields[depth][:0]}
	streamed := "" // the name of a list whose records are out already
	asks := false  // it is a question, so its lists are its own
	err := s.Each('}', func() error {
		name, err := s.Name()
		if err != nil {
			return s.Located(err)
		}
		var field record.Value
		if c, _ := s.Peek(); c == '[' && !asks && len(v.Items) < maxAround {
			if field, err = s.list(name, &v, outer, depth); err != nil {
				return err
			}
		} else if field, err = s.Value(depth + 1); err != nil {
			return s.Located(err)
		}
		switch field.Name = name; {
		case field.Kind == record.Missing:
			streamed = name
		case streamed != "" && (streamed != "data" || name == "index") && !s.holdsRecords(&field, v.Items):
			s.Note(fmt.Sprintf("line %d: %q is not kept, because it comes after more than 4 MiB of %q", field.Line, name, streamed))
		default:
			v.Items = append(v.Items, field)
			asks = asks || s.isQuestion(v.Items[len(v.Items)-1:])
		}
		return nil
	})
	if err != nil {
		return err
	}
	if streamed != "" { // other lists of records may be left, but the object is no record itself
		v.Items = append(v.Items, record.Value{Kind: record.List, Name: "qas"})
	}
	s.fields[depth] = v.Items
	if depth == 0 {
		if data := v.Field("data"); isSplit(&v, data) {
			return s.emitSplit(newSplitFrame(&v), data.Items...)
		}
		if rows := s.frameRows(v.Items); rows != nil {
			return s.flattenAll(rows, nil)
		}
	}
	return s.flatten(&v, outer, depth == 0)
}

// list reads a field of parent. If that is a long list of records, it emits them and returns a missing value.
func (s *jsonStream) list(name string, parent *record.Value, outer []record.Value, depth int) (record.Value, error) {
	list := record.Value{Kind: record.List, Name: name}
	start, root := s.Offset(), depth == 0
	var around []record.Value
	var split *splitFrame
	err := s.Each(']', func() error {
		c, _ := s.Peek()
		if root && list.Kind == record.List && s.Offset()-start > holdBack && isSplit(parent, &list) {
			parent.Items = record.Clone(parent.Items)
			split = newSplitFrame(parent)
			if err := s.emitSplit(split, list.Items...); err != nil {
				return err
			}
			list = record.Value{}
		}
		if split != nil {
			s.Release()
			row, err := s.Value(depth + 2)
			if err != nil {
				return s.Located(err)
			}
			return s.emitSplit(split, row)
		}
		long := root && name == "data" && c == '{' || s.Offset()-start > holdBack && s.holdsRecords(&list, parent.Items)
		if list.Kind == record.List && long {
			parent.Items = record.Clone(parent.Items)
			around = s.inherit(outer, parent.Items, name, root)
			if err := s.flattenAll(list.Items, around); err != nil {
				return err
			}
			list = record.Value{}
		}
		if list.Kind == record.Missing {
			return s.records(around, depth+2)
		}
		item, err := s.Value(depth + 2)
		list.Items = append(list.Items, item)
		return s.Located(err)
	})
	return list, err
}
