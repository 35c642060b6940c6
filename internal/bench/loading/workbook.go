package main

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/klauspost/compress/zip"

	"github.com/spanqa/spanqa/datasets/example"
)

// writeAsExcel writes examples over and over until their text has size bytes. Like
// Excel, and unlike spanqa, it puts all text in the table of shared strings.
// Each cell has an entry of its own, which is the worst case.
func writeAsExcel(examples []example.Extractive, path string, size int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	archive := zip.NewWriter(file)
	part := func(name, root string, fill func(io.Writer)) {
		w, createErr := archive.Create(name)
		out := bufio.NewWriter(w)
		fmt.Fprintf(out, `<%s xmlns:r="urn:r">`, root)
		fill(out)
		fmt.Fprintf(out, "</%s>", root)
		err = errors.Join(err, createErr, out.Flush())
	}
	rows := 0
	part("xl/sharedStrings.xml", "sst", func(w io.Writer) {
		for cells := [...]string{"id", "context", "question", "answer"}; size > 0; rows++ {
			for _, cell := range cells {
				fmt.Fprint(w, `<si><t xml:space="preserve">`)
				_ = xml.EscapeText(w, []byte(cell)) // w keeps its error
				fmt.Fprint(w, "</t></si>")
				size -= len(cell)
			}
			e := examples[rows%len(examples)]
			cells = [...]string{strconv.Itoa(rows), e.Context, e.Question, append(e.References(), "")[0]}
		}
	})
	part("xl/worksheets/sheet1.xml", "worksheet", func(w io.Writer) {
		fmt.Fprint(w, "<sheetData>")
		for row := range rows {
			fmt.Fprintf(w, `<row r="%d">`, row+1)
			for i, column := range "ABCD" {
				fmt.Fprintf(w, `<c r="%c%d" t="s"><v>%d</v></c>`, column, row+1, 4*row+i)
			}
			fmt.Fprint(w, "</row>")
		}
		fmt.Fprint(w, "</sheetData>")
	})
	part("xl/workbook.xml", "workbook", func(w io.Writer) { fmt.Fprint(w, `<sheets><sheet name="Sheet1" r:id="1"/></sheets>`) })
	part("xl/_rels/workbook.xml.rels", "Relationships", func(w io.Writer) {
		fmt.Fprint(w, `<Relationship Id="1" Type="worksheet" Target="worksheets/sheet1.xml"/>`)
	})
	return errors.Join(err, archive.Close())
}
