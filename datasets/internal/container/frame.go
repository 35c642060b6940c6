package container

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spanqa/spanqa/datasets/internal/record"
)

// frameRows returns the rows of an object that is a whole table, as pandas and
// Python's dictionaries have them: by column, or by the key of each row. It
// returns nil for any other object.
func (r *Reader) frameRows(fields []record.Value) []record.Value {
	if len(fields) == 0 || slices.ContainsFunc(fields, func(f record.Value) bool { return len(f.Items) == 0 }) {
		return nil
	}
	rows := fields
	switch {
	case r.areColumns(fields):
		rows = make([]record.Value, len(fields[0].Items))
		for i, first := range fields[0].Items {
			rows[i] = record.Value{Kind: record.Object, Name: first.Name, Line: first.Line}
			for _, column := range fields {
				cell := column.Items[i]
				cell.Name = column.Name
				rows[i].Items = append(rows[i].Items, cell)
			}
		}
	case len(fields) == 1, slices.ContainsFunc(fields, func(f record.Value) bool { return f.Kind != record.Object || !r.isQuestion(f.Items) }):
		return nil
	}
	return withKeys(rows)
}

// areColumns reports whether the fields have a cell for each row, and one holds questions or texts.
func (r *Reader) areColumns(fields []record.Value) bool {
	known := false
	for i, f := range fields {
		if !slices.EqualFunc(f.Items, fields[0].Items, func(a, b record.Value) bool { return a.Name == b.Name }) {
			return false
		}
		known = known || (r.Names.IsQuestion(f.Name) || r.Names.IsText(f.Name)) && !r.holdsRecords(&fields[i], nil)
	}
	return known && (len(fields) > 1 || fields[0].Kind == record.List)
}

// withKeys makes the key of each row its id, unless the keys only count the rows.
func withKeys(rows []record.Value) []record.Value {
	counted := true
	for i, row := range rows {
		counted = counted && (row.Name == "" || row.Name == strconv.Itoa(i))
	}
	if counted {
		return rows
	}
	rows = slices.Clone(rows)
	for i, row := range rows {
		rows[i].Items = append(slices.Clip(row.Items), keyField(&row, row.Name))
	}
	return rows
}

func keyField(row *record.Value, key string) record.Value {
	if row.Field("id") != record.None {
		return record.Text("index", key)
	}
	return record.Text("id", key)
}

// A splitFrame is pandas' orient="split": the names, the keys, and then a list for each row.
type splitFrame struct {
	columns, keys []record.Value
	rows          int // so far
}

func isSplit(frame, list *record.Value) bool {
	return list.Name == "data" && list.At(0).Kind == record.List && len(frame.Field("columns").Items) > 0
}

func newSplitFrame(frame *record.Value) *splitFrame {
	f := &splitFrame{columns: frame.Field("columns").Items}
	index, seen, counted := frame.Field("index").Items, map[string]bool{}, true
	for i := range index {
		key := index[i].String()
		seen[key], counted = true, counted && strings.TrimSuffix(key, ".0") == strconv.Itoa(i)
	}
	if !counted && len(seen) == len(index) { // frames that were joined repeat their keys
		f.keys = index
	}
	return f
}

// emitSplit emits the next rows of a frame.
func (r *Reader) emitSplit(f *splitFrame, rows ...record.Value) error {
	for _, row := range rows {
		if err := r.Emit(f.next(row)); err != nil {
			return err
		}
	}
	return nil
}

func (f *splitFrame) next(row record.Value) Record {
	if f.rows++; row.Kind != record.List || len(row.Items) != len(f.columns) {
		return Record{Line: int(row.Line), Err: fmt.Errorf("the table has %d columns, but this row has %d", len(f.columns), len(row.Items))}
	}
	for i := range row.Items {
		row.Items[i].Name = f.columns[i].String()
	}
	if f.rows <= len(f.keys) {
		row.Items = append(row.Items, keyField(&row, f.keys[f.rows-1].String()))
	}
	return Record{Fields: row.Items, Line: int(row.Line)}
}
