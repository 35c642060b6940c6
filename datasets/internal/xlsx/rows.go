package xlsx

import (
	"cmp"
	"fmt"
	"iter"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/spanqa/spanqa/datasets/internal/archive"
	"github.com/spanqa/spanqa/datasets/internal/record"
)

// A Row is a row of a sheet. The slice of its cells is reused for the next.
type Row struct {
	Line  int      // from 1
	Cells []string // up to the last that is not empty
	Err   error    // why a cell is unknown; the next row may be sound
}

func (r *Row) set(column int, text string) {
	for len(r.Cells) <= column {
		r.Cells = append(r.Cells, "")
	}
	r.Cells[column] = text
}

// StoredRows yields the rows of a sheet, with a merged cell in its first row
// alone. Unlike [Book.Rows], it reads no further than the caller does.
func (b *Book) StoredRows(sheet string) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		var row Row
		var rowErr error
		stopped := false
		err := b.scanPart(b.paths[sheet], func(s *scanner) {
			for name := range s.children {
				if name != "sheetData" {
					continue
				}
				for range s.children {
					if rowErr = b.readRow(s, &row); rowErr != nil || s.err != nil {
						return
					}
					if stopped = !yield(row, nil); stopped {
						return
					}
				}
			}
		})
		if err = cmp.Or(err, record.AtLine(row.Line, rowErr)); err != nil && !stopped {
			yield(Row{}, err)
		}
	}
}

// readRow replaces a row by the one after it.
func (b *Book) readRow(s *scanner, row *Row) error {
	line := cmp.Or(s.number("r"), row.Line+1)
	if line <= row.Line {
		return archive.Damaged("xlsx", fmt.Sprintf("the next row has the number %d", line))
	}
	*row = Row{Line: line, Cells: row.Cells[:0]}
	column, size := -1, 0
	for name := range s.children {
		if name != "c" {
			continue
		}
		c := readCell(s)
		if column++; c.name != "" {
			column = columnOf(c.name)
		}
		text, err := b.show(c)
		switch size += len(text); {
		case err != nil:
			return err
		case size > record.MaxBytes:
			return record.ErrTooLarge
		case column < 0 || column >= excelize.MaxColumns || column < len(row.Cells) && row.Cells[column] != "":
			return archive.Damaged("xlsx", fmt.Sprintf("the cell %.20q is out of place", c.name))
		case b.uncalculated(c):
			row.Err = fmt.Errorf("the cell %s has the formula %.40q, but no result: write it as text, or save the file from a spreadsheet program", c.name, c.formula)
		case c.kind == "e" && text != "":
			row.Err = fmt.Errorf("the cell %s holds the error %.20s: mend its formula, or write it as text", c.name, text)
		case text != "":
			row.set(column, text)
		}
	}
	return nil
}

// columnOf returns the index of the column in a name such as "AB7", or -1.
func columnOf(name string) int {
	n := 0
	for i := 0; i < len(name) && n <= excelize.MaxColumns && (name[i]|0x20)-'a' < 26; i++ {
		n = 26*n + int(name[i]|0x20-'a') + 1
	}
	return n - 1
}

// A cell is as the file has it.
type cell struct {
	name, kind     string
	style          int
	value, formula string
	hasValue       bool // even an empty one
}

func readCell(s *scanner) cell {
	c := cell{name: s.attribute("r"), kind: s.attribute("t")}
	if c.kind == "" || c.kind == "n" {
		c.style = s.number("s")
	}
	for name := range s.children {
		switch name {
		case "v":
			c.value, c.hasValue = cmp.Or(c.value, unescape(s.text())), true
		case "is":
			c.kind, c.value = "inlineStr", richText(s)
		case "f":
			c.formula = "=" + s.text()
		}
	}
	return c
}

// show returns the text of a cell, or its number as the sheet shows it.
func (b *Book) show(c cell) (string, error) {
	switch {
	case c.value == "":
		return "", nil
	case c.kind == "s":
		return b.shared.get(c.value)
	case c.kind == "b" && (c.value == "0" || c.value == "false"):
		return "FALSE", nil
	case c.kind == "b":
		return "TRUE", nil
	case c.kind == "" || c.kind == "n":
		return b.numbers.show(strings.TrimSpace(c.value), c.style)
	}
	return c.value, nil
}

// uncalculated reports whether a cell is a formula that a library wrote. openpyxl and
// excelize give it no result, and XlsxWriter gives it 0. A result that is text may be empty.
func (b *Book) uncalculated(c cell) bool {
	isText := c.kind == "str" && c.hasValue
	return c.formula != "" && !isText && (c.value == "" || c.value == "0" && b.stale)
}
