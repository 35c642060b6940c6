package container

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"
	"github.com/xuri/excelize/v2"
)

const (
	maxCell    = 32767 // UTF-16 units
	textFormat = 49    // the number format that shows a cell as it is
)

// writeWorkbook writes one sheet. Every cell is text, and is formatted as text
// so that it stays so when someone edits it.
func writeWorkbook(w io.Writer, table *spool) error {
	book := excelize.NewFile()
	defer book.Close()
	style, err := book.NewStyle(&excelize.Style{NumFmt: textFormat, Alignment: &excelize.Alignment{Vertical: "top", WrapText: true}})
	if err != nil {
		return err
	}
	sheet, err := book.NewStreamWriter(book.GetSheetName(0))
	if err != nil {
		return err
	}
	if err := arrange(sheet, table); err != nil {
		return err
	}
	line := 0
	values := make([]any, len(table.columns))
	err = table.eachRow(func(cells []string) error {
		if line++; line > excelize.TotalRows {
			return fmt.Errorf("a sheet holds only %d rows: write CSV or Parquet", excelize.TotalRows)
		}
		for i, cell := range cells {
			value, length := cellValue(cell)
			if length > maxCell {
				return fmt.Errorf("id %q: its %s is longer than the %d characters that a spreadsheet cell holds: write CSV, JSON or Parquet",
					cells[0], table.columns[i].Name, maxCell)
			}
			values[i] = excelize.Cell{StyleID: style, Value: value}
		}
		return sheet.SetRow(fmt.Sprint("A", line), values)
	})
	if err != nil {
		return err
	}
	if err := sheet.Flush(); err != nil {
		return err
	}
	// Left to itself, excelize gathers the whole archive in memory.
	book.SetZipWriter(func(io.Writer) excelize.ZipWriter { return zip.NewWriter(w) })
	_, err = book.WriteToBuffer()
	return err
}

// arrange makes a sheet fit for reading: wide columns for long texts, and a header that stays in view.
func arrange(sheet *excelize.StreamWriter, table *spool) error {
	for i, column := range table.columns {
		width := 24.0
		if slices.Contains([]string{"context", "question", "text", "solution"}, column.Name) {
			width = 70
		}
		if err := sheet.SetColWidth(i+1, i+1, width); err != nil {
			return err
		}
	}
	return sheet.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"})
}

// hasOverlappingEscapes finds the likes of _x0041_x0042_, of which excelize guards only the first.
func hasOverlappingEscapes(text string) bool {
	for found := true; found; {
		if _, text, found = strings.Cut(text, "_x"); len(text) > 4 && strings.HasPrefix(text[4:], "_x") {
			return true
		}
	}
	return false
}

// cellValue returns text in a form that excelize writes without loss. It turns
// control characters into U+FFFD and mangles their escape, _x0007_, unless that
// is split between two runs of text.
func cellValue(text string) (value any, length int) {
	unfit := func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF }
	units := func(text string) int { return len(utf16.Encode([]rune(text))) }
	if !strings.Contains(text, "_x005F_") && !hasOverlappingEscapes(text) && !strings.ContainsFunc(text, unfit) {
		if len(text) <= maxCell {
			return text, len(text)
		}
		return text, units(text)
	}
	var runs []excelize.RichTextRun
	from := 0
	for i, r := range text {
		if unfit(r) || strings.HasPrefix(text[i:], "_x") {
			runs = append(runs, excelize.RichTextRun{Text: text[from:i] + "_"}, excelize.RichTextRun{Text: fmt.Sprintf("x%04X_", r)})
			from = i + utf8.RuneLen(r)
		}
	}
	runs = append(runs, excelize.RichTextRun{Text: text[from:]})
	return runs, units(text) + len("_x0000")*(len(runs)/2)
}
