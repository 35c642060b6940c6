package predictions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spanqa/spanqa/datasets/internal/archive"
	"github.com/spanqa/spanqa/datasets/internal/container"
	"github.com/spanqa/spanqa/datasets/internal/record"
	"github.com/spanqa/spanqa/internal/charset"
)

// A File is a file of predictions, of references or of both. Its format is that
// of its extension. With any other, it is JSON if it starts like JSON, and else text.
type File struct {
	Path     string
	Reader   io.Reader // if set, it is the file, and Path only names it; it can be read once
	Format   string    // an extension such as "csv", if that of Path misleads
	Sheet    string    // of a workbook; needed only if several hold data
	Encoding string    // such as "windows-1251"; empty for UTF-8 or what a byte-order mark says
}

// A row is a line of text, a row of a table, or an entry of JSON.
type row struct {
	key   string        // in a JSON map
	value *record.Value // lasts until the next row
	line  int
	// blankLine says that it is a line of text with nothing on it but spaces.
	blankLine bool
}

func (f File) errorAt(line int, err error) error {
	return fmt.Errorf("%s: line %d: %w", f.Path, line, err)
}

func (f File) format() (format string, gzipped bool) {
	format, gzipped = container.FormatOf(f.Path)
	return cmp.Or(f.Format, format), gzipped
}

// structured reports whether the file's name says that it is more than text.
func (f File) structured() bool {
	format, _ := f.format()
	return format != "" && format != container.Text
}

// eachRow visits the rows of the file. If doubtText is set, even a .txt file may be JSON.
func (f File) eachRow(doubtText bool, visit func(row) error) error {
	in := f.Reader
	if in == nil {
		file, err := os.Open(f.Path)
		if err != nil {
			return err
		}
		defer file.Close()
		in = file
	}
	err := f.read(in, doubtText, func(r row) error {
		return record.AtLine(r.line, visit(r))
	})
	if err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	return nil
}

func (f File) read(in io.Reader, doubtText bool, visit func(row) error) (err error) {
	format, gzipped := f.format()
	isJSON := format == container.JSON || format == container.JSONL
	if f.structured() && !isJSON {
		return f.readTable(in, format, visit)
	}
	if gzipped {
		inflated, err := archive.Gunzip(in)
		if err != nil {
			return err
		}
		defer inflated.Close()
		in = inflated
	}
	if in, err = charset.NewReader(in, f.Encoding); err != nil {
		return err
	}
	window := record.NewWindow(in)
	head := window.Head(1)
	switch {
	case strings.Contains(head, "\x00") && strings.Count(head, "\x00") > len(head)/16:
		return errors.New("the file is full of zero bytes: if it is UTF-16 without a byte-order mark, name its encoding")
	case isJSON, (format == "" || doubtText) && startsLikeJSON(head):
		return readJSON(window, format == container.JSONL, visit)
	}
	return readLines(window, visit)
}

func startsLikeJSON(head string) bool {
	start := strings.Join(strings.Fields(head[:min(len(head), 256)]), "")
	return strings.HasPrefix(start, `{"`) || strings.HasPrefix(start, `[{"`) || strings.HasPrefix(start, `["`) || start == "{}"
}

// readLines visits every line, be it empty. A carriage return on its own ends a
// line only in a file without line feeds, so that a stray one shifts nothing.
func readLines(window record.Window, visit func(row) error) error {
	if head := window.Head(1); !strings.Contains(head, "\n") && strings.Contains(head, "\r") {
		if all := window.Head(record.MaxBytes); !strings.Contains(all, "\n") {
			window.Text = strings.ReplaceAll(all, "\r", "\n")
		}
	}
	value := &record.Value{Kind: record.String}
	for n := 1; ; n++ {
		line, ok := window.NextLine()
		if !ok {
			return record.AtLine(n, window.Err())
		}
		value.Text = strings.TrimSuffix(line, "\r")
		if err := visit(row{value: value, line: n, blankLine: strings.TrimSpace(line) == ""}); err != nil {
			return err
		}
	}
}

func (f File) readTable(in io.Reader, format string, visit func(row) error) error {
	next := 2 // the line of the next row, if no empty one comes first
	reader := container.Reader{
		Format: format, Encoding: f.Encoding, Sheet: f.Sheet, Names: columns{}, Note: func(string) {},
		Emit: func(r container.Record) error {
			switch {
			case r.Err != nil:
				return record.AtLine(r.Line, r.Err)
			case len(r.Fields) == 1 && format != container.Parquet && r.Line > next:
				return record.AtLine(next, errors.New("in a table of one column, an empty text looks like an empty row: add an id column, or save it as .txt"))
			}
			if next = r.Line + 1; len(r.Fields) == 1 && format != container.XLSX {
				next += strings.Count(r.Fields[0].Text, "\n")
			}
			return visit(row{value: &record.Value{Kind: record.Object, Items: r.Fields}, line: r.Line})
		},
	}
	return reader.Read(context.Background(), in)
}
