package container

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/datasets/internal/xlsx"
)

// readWorkbook reads the sheet that is named, or else the one that holds a data set.
func (r *Reader) readWorkbook(file *io.SectionReader) error {
	book, err := xlsx.Open(file, file.Size())
	if err != nil {
		return err
	}
	defer book.Close()
	sheet, t, err := r.chooseSheet(book)
	if err != nil {
		return err
	}
	t.room = maxColumns
	for next, err := range book.Rows(sheet) {
		if err != nil {
			return err
		}
		for len(next.Cells) < len(t.names) { // a sheet leaves out empty cells
			next.Cells = append(next.Cells, "")
		}
		if next.Err != nil && next.Line >= t.start {
			err = r.Emit(Record{Line: next.Line, Err: next.Err})
		} else {
			err = r.emitRow(&t, row{next.Cells, next.Line})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) chooseSheet(book *xlsx.Book) (sheet string, t table, err error) {
	sheets := book.Sheets()
	if r.Sheet != "" {
		at := slices.IndexFunc(sheets, func(name string) bool { return strings.EqualFold(name, r.Sheet) })
		if at < 0 {
			return "", t, fmt.Errorf("there is no sheet %q, only %q", r.Sheet, sheets)
		}
		sheets = sheets[at : at+1]
	}
	var withData []string
	for i, name := range sheets {
		top, err := topOfSheet(book, name)
		if err != nil {
			return "", t, err
		}
		found := r.findTable(top)
		if found.score > 0 {
			withData = append(withData, name)
		}
		if i == 0 || found.beats(t) {
			sheet, t = name, found
		}
	}
	if len(withData) > 1 {
		return "", t, fmt.Errorf("the sheets %q all hold data: name the one to read (--sheet)", withData)
	}
	if len(sheets) > 1 {
		r.Note(fmt.Sprintf("of the sheets %q, only %q is read", sheets, sheet))
	}
	return sheet, t, nil
}

func topOfSheet(book *xlsx.Book, sheet string) (top []row, _ error) {
	for next, err := range book.StoredRows(sheet) {
		if err != nil {
			return nil, err
		}
		if r := (row{slices.Clone(next.Cells), next.Line}); r.width() > 0 {
			top = append(top, r)
		}
		if len(top) == topRows {
			break
		}
	}
	return top, nil
}
