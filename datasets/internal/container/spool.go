package container

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/spanqa/spanqa/datasets/internal/record"
	"github.com/spanqa/spanqa/internal/tempfile"
)

// Records are what is written. The fields of one last until the next is asked for.
type Records = iter.Seq2[[]record.Value, error]

// Write writes records in a format other than [Text].
func Write(w io.Writer, format string, records Records) error {
	switch format {
	case JSONL:
		return writeJSON(w, records, "", "\n", "\n")
	case JSON:
		return writeJSON(w, records, "[\n", ",\n", "\n]\n")
	}
	temp, err := tempfile.New("")
	if err != nil {
		return err
	}
	defer temp.Close()
	table := &spool{file: temp, index: map[string]int{}}
	if err := table.fill(records); err != nil {
		return err
	}
	switch format {
	case Parquet:
		return writeParquet(w, table)
	case XLSX:
		return writeWorkbook(w, table)
	case TSV:
		return writeDelimited(w, '\t', table)
	}
	return writeDelimited(w, ',', table)
}

func writeJSON(w io.Writer, records Records, before, between, after string) error {
	var line []byte
	for fields, err := range records {
		if err != nil {
			return err
		}
		line = (&record.Value{Kind: record.Object, Items: fields}).AppendJSON(append(line[:0], before...))
		if _, err := w.Write(line); err != nil {
			return err
		}
		before = between
	}
	_, err := io.WriteString(w, after)
	return err
}

// A spool holds records on disk, because a table names its columns first and
// the last record may bring a new one.
type spool struct {
	file    *tempfile.File
	columns []record.Value // for each, a value with its name and of its type
	index   map[string]int
}

func (s *spool) fill(records Records) error {
	out := bufio.NewWriterSize(s.file, 64<<10)
	err := writeJSON(out, func(yield func([]record.Value, error) bool) {
		for fields, err := range records {
			s.addColumns(fields)
			if len(s.columns) > maxColumns {
				err = fmt.Errorf("the examples have more than %d different columns", maxColumns)
			}
			if !yield(fields, err) {
				return
			}
		}
	}, "", "\n", "\n")
	if err != nil {
		return err
	}
	return out.Flush()
}

// addColumns puts each new column after that of the field before it.
func (s *spool) addColumns(fields []record.Value) {
	at := -1
	for _, f := range fields {
		if i, known := s.index[f.Name]; known {
			at = i
			s.columns[i] = widen(s.columns[i], f)
			continue
		}
		at++
		s.columns = slices.Insert(s.columns, at, widen(record.Value{}, f))
		for i := at; i < len(s.columns); i++ {
			s.index[s.columns[i].Name] = i
		}
	}
}

// widen returns the type so far, with what v tells about it.
func widen(sofar, v record.Value) record.Value {
	if sofar.Kind == record.Missing {
		sofar = record.Value{Name: v.Name, Kind: v.Kind}
	}
	for i, item := range v.Items {
		if v.Kind == record.List {
			i = 0
		}
		if i == len(sofar.Items) {
			sofar.Items = append(sofar.Items, record.Value{})
		}
		sofar.Items[i] = widen(sofar.Items[i], item)
	}
	return sofar
}

// each calls use with the values of each record, by column.
func (s *spool) each(use func([]record.Value) error) error {
	w := record.NewWindow(io.NewSectionReader(s.file, 0, 1<<62))
	var p record.Parser
	values := make([]record.Value, len(s.columns))
	for line, ok := w.NextLine(); ok && line != ""; line, ok = w.NextLine() {
		v, err := p.Parse(line)
		if err != nil {
			return err
		}
		clear(values)
		for _, f := range v.Items {
			values[s.index[f.Name]] = f
		}
		if err := use(values); err != nil {
			return err
		}
	}
	return w.Err()
}

// eachRow calls use with the header, and then with the cells of each record.
func (s *spool) eachRow(use func([]string) error) error {
	cells := make([]string, len(s.columns))
	for i, column := range s.columns {
		cells[i] = column.Name
	}
	if err := use(cells); err != nil {
		return err
	}
	return s.each(func(values []record.Value) error {
		for i := range values {
			cells[i] = values[i].String()
		}
		return use(cells)
	})
}
