// Package container reads records from file formats and writes them to those
// formats. It knows no layout: a [Reader] is told which names matter.
package container

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/spanqa/spanqa/datasets/internal/archive"
	"github.com/spanqa/spanqa/datasets/internal/record"
	"github.com/spanqa/spanqa/internal/charset"
)

// The formats, named by their usual extensions.
const (
	JSON    = "json"
	JSONL   = "jsonl"
	CSV     = "csv"
	TSV     = "tsv"
	Parquet = "parquet"
	XLSX    = "xlsx"
	Text    = "txt"
)

// FormatOf returns the format that a file's name stands for, or "", and whether it ends in .gz.
func FormatOf(name string) (format string, gzipped bool) {
	name, gzipped = strings.CutSuffix(strings.ToLower(name), ".gz")
	switch ext := strings.TrimPrefix(path.Ext(name), "."); ext {
	case JSON, JSONL, CSV, TSV, Parquet, XLSX, Text:
		format = ext
	case "ndjson":
		format = JSONL
	case "md", "markdown":
		format = Text
	}
	return format, gzipped
}

// headSize is how much of a text is looked at to tell how it is laid out.
const headSize = 200 << 10

// A Record is one row of a file. Its fields last until the next one is read.
type Record struct {
	Fields []record.Value
	Line   int   // or the row of a workbook or a Parquet file
	Err    error // why this row cannot be read; the next may be sound
}

// A Vocabulary knows the names of fields. By them a header is told from a title
// above it, and a list of questions from a list within a question.
type Vocabulary interface {
	IsQuestion(name string) bool
	IsText(name string) bool // of a context or a document
	IsAnswer(name string) bool
}

// A Reader reads one file.
type Reader struct {
	Format     string // empty to tell it from the content
	Encoding   string
	Sheet      string
	Headerless bool // a table's columns go by their numbers, from "1"
	Names      Vocabulary

	Emit func(Record) error // takes each record; its error ends the reading
	Note func(string)       // is told what was passed over

	questions map[string]bool // what Names said of the names so far
	merged    []record.Value  // a nested record with what it inherits
}

// Read passes every record of file to Emit.
func (r *Reader) Read(ctx context.Context, file io.Reader) error {
	r.questions = map[string]bool{}
	buffered := bufio.NewReader(file)
	if magic(buffered, "\x1f\x8b") {
		inflated, err := archive.Gunzip(buffered)
		if err != nil {
			return err
		}
		defer inflated.Close()
		file, buffered = nil, bufio.NewReader(inflated)
	}
	switch {
	case magic(buffered, "PAR1") && r.Format != Text:
		return archive.WithRandomAccess(ctx, file, buffered, r.readParquet)
	case magic(buffered, "PK\x03\x04"):
		return archive.WithRandomAccess(ctx, file, buffered, r.readWorkbook)
	case magic(buffered, "\xd0\xcf\x11\xe0"):
		return errors.New("this is an old or a password-protected Office file: save it as plain xlsx or CSV")
	case r.Format == Parquet, r.Format == XLSX:
		return fmt.Errorf("the content is not that of a .%s file", r.Format)
	}
	text, err := charset.NewReader(buffered, r.Encoding)
	if err != nil {
		return err
	}
	window := record.NewWindow(text)
	head := strings.TrimSpace(window.Head(1))
	switch {
	case strings.HasPrefix(head, "version https://git-lfs"):
		return errors.New("this is a Git LFS pointer, not the data: run git lfs pull")
	case strings.Count(head, "\x00") > len(head)/4:
		return errors.New("the file is full of zero bytes: if it is UTF-16 without a byte-order mark, name its encoding")
	case r.Format == Text:
		return r.readDocument(&window)
	case r.Format == JSON, r.Format == JSONL, r.Format == "" && strings.IndexAny(head, "{[") == 0:
		return r.readJSON(window)
	}
	return r.readDelimited(window)
}

func magic(r *bufio.Reader, prefix string) bool {
	head, _ := r.Peek(len(prefix)) // an error comes again with the next read
	return bytes.Equal(head, []byte(prefix))
}

// readDocument makes one record of a whole text.
func (r *Reader) readDocument(w *record.Window) error {
	text := w.Head(2 * record.MaxBytes)
	if err := w.Err(); err != nil {
		return err
	}
	return r.Emit(Record{Fields: []record.Value{record.Text("text", strings.Clone(text))}})
}
