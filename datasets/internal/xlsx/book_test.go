package xlsx

import (
	"archive/zip"
	"bytes"
	"fmt"
	"log"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

// parts are the contents of the elements that make up a workbook of one sheet.
type parts struct{ settings, styles, shared, rows, afterRows string }

func (p parts) zipped(method uint16) []byte {
	const kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
	var content bytes.Buffer
	w := zip.NewWriter(&content)
	for name, text := range map[string]string{
		"xl/workbook.xml": `<workbook>` + p.settings + `<sheets><sheet name="Chart" r:id="c"/><sheet name="Quiz" sheetId="1" r:id="q"/></sheets></workbook>`,
		`xl\_rels\workbook.xml.rels`: `<Relationships><Relationship Id="q" Type="` + kinds + `worksheet" Target="/xl/Quiz.xml"/>` +
			`<Relationship Id="c" Type="` + kinds + `chartsheet" Target="c.xml"/><Relationship Id="s" Type="` + kinds + `styles" Target="s.xml"/></Relationships>`,
		"xl/s.xml":             `<styleSheet>` + p.styles + `</styleSheet>`,
		"xl/SharedStrings.xml": `<sst>` + p.shared + `</sst>`,
		"xl/quiz.xml":          `<worksheet><sheetData>` + p.rows + `</sheetData>` + p.afterRows + `</worksheet>`,
	} {
		part, _ := w.CreateHeader(&zip.FileHeader{Name: name, Method: method})
		fmt.Fprint(part, text)
	}
	w.Close()
	return content.Bytes()
}

// read returns each row as its line, and its cells or its error.
func read(content []byte) (rows []string, _ error) {
	book, err := Open(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, err
	}
	defer book.Close()
	for row, err := range book.Rows(book.Sheets()[0]) {
		if err != nil {
			return nil, err
		}
		if row.Err != nil {
			row.Cells = []string{fmt.Sprintf("%.33s", row.Err)}
		}
		rows = append(rows, fmt.Sprintf("%d:%s", row.Line, strings.Join(row.Cells, "|")))
	}
	return rows, nil
}

func Example() {
	content := parts{shared: `<si><t>Who?</t></si>`, rows: `<row r="2"><c t="s"><v>0</v></c><c r="C2"><v>7</v></c></row>`}.zipped(zip.Deflate)
	book, err := Open(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		log.Fatal(err)
	}
	defer book.Close()
	for row, err := range book.Rows("Quiz") {
		fmt.Printf("%d %q %v\n", row.Line, row.Cells, err)
	}
	// Output: 2 ["Who?" "" "7"] <nil>
}

const someStyles = `<numFmts><numFmt numFmtId="164" formatCode="yyyy\-mm\-dd"/><numFmt numFmtId="165" formatCode="0.0&quot; km&quot;;;;&quot;x&quot;@"/></numFmts>` +
	`<cellStyleXfs><xf numFmtId="10"/></cellStyleXfs><cellXfs><xf/><xf numFmtId="164"/><xf numFmtId="9"/><xf numFmtId="165"/><xf numFmtId="31"/></cellXfs>`

var sound = map[string]struct {
	parts
	want []string
}{
	"text": {parts{
		styles: someStyles,
		shared: `<si><r><rPr><b/></rPr><t>a </t></r><r><t>b</t></r></si><si/><si><t>東</t><rPh><t>ひがし</t></rPh></si>`,
		rows: `<row><c t="s" s="3"><v>0</v></c><c t="s"><v>1</v></c><c t="s"><v>2</v></c></row>` +
			`<row><c t="inlineStr"><is><t> _x000D_` + "\r\n" + `_x005F_x0041_ _xD83C__xDF3F_ _xD83C_ </t></is></c></row>`,
	}, []string{"1:a b||東", "2: \r\n_x0041_ 🌿 _xD83C_ "}},
	"numbers": {parts{styles: someStyles, rows: `<row><c><v>12</v></c><c><v>0.30000000000000004</v></c><c t="n"><v>1E3</v></c><c s="1"><v>36526</v></c>` +
		`<c s="2"><v>0.25</v></c><c s="3"><v>2</v></c><c s="4"><v>36526</v></c><c s="99"><v>1.50</v></c><c t="b"><v>0</v></c></row>`,
	}, []string{"1:12|0.3|1000|2000-01-01|25%|2.0 km|2000-01-01|1.5|FALSE"}},
	"errors": {parts{rows: `<row><c r="A1" t="e"><f>NA()</f><v>#N/A</v></c></row><row><c t="str"><v>#N/A</v></c></row>`},
		[]string{"1:the cell A1 holds the error #N/A:", "2:#N/A"}},
	"short dates and long IDs": {parts{
		styles: `<cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="22"/></cellXfs>`,
		rows:   `<row><c s="1"><v>6890</v></c><c s="2"><v>6890.75</v></c><c><v>1234567890123456789</v></c></row>`,
	}, []string{"1:1918-11-11|1918-11-11 18:00|1234567890123456789"}},
	"prefixes and alternatives": {parts{
		styles: `<x:cellXfs><mc:AlternateContent><mc:Choice><x:xf numFmtId="2"/></mc:Choice><mc:Fallback><x:xf numFmtId="9"/></mc:Fallback></mc:AlternateContent><x:xf/></x:cellXfs>`,
		rows:   `<s:row><s:c xmlns:s="main" s="1"><s:v>0.5</s:v></s:c><s:c xmlns:r="links" r="C1"><s:v>0.5</s:v></s:c></s:row>`,
	}, []string{"1:0.5||50%"}},
	"excelize's formulas": {parts{rows: `<row><c r="A1" t="str"><f>1+1</f></c></row>`}, []string{`1:the cell A1 has the formula "=1+1`}},
	"dates from 1904":     {parts{settings: `<workbookPr date1904="true"/>`, styles: someStyles, rows: `<row><c s="1"><v>366</v></c></row>`}, []string{"1:1905-01-01"}},
	"formulas": {parts{rows: `<row><c r="A1"><f>1-1</f><v>0</v></c><c t="str"><f>""</f><v/></c></row><row><c r="A2"><f>1+1</f><v/></c></row>`},
		[]string{"1:0", `2:the cell A2 has the formula "=1+1`}},
	"XlsxWriter's formulas": {parts{settings: `<calcPr fullCalcOnLoad="1"/>`, rows: `<row><c r="A1"><f>1+1</f><v>0</v></c><c><v>0</v></c></row>`},
		[]string{`1:the cell A1 has the formula "=1+1`}},
	"merged cells": {parts{
		rows:      `<row><c><v>1</v></c><c><v>2</v></c></row><row><c><v>3</v></c></row><row/><row r="5"><c><v>4</v></c></row><row><c r="B6"><v>5</v></c></row>`,
		afterRows: `<mergeCells><mergeCell ref="A5:A6"/><mergeCell ref="B1:C4"/></mergeCells>`,
	}, []string{"1:1|2", "2:3|2", "3:", "5:4", "6:4|5"}},
}

func TestRows(t *testing.T) {
	for name, c := range sound {
		got, err := read(c.zipped(zip.Deflate))
		if diff := cmp.Diff(c.want, got); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
		}
	}
}

// manyStrings has 12 texts of a megabyte, and a row for each number.
func manyStrings(numbers ...int) (p parts, want []string) {
	text := func(i int) string { return strings.Repeat(string(rune('a'+i)), 1<<20) }
	for i := range 12 {
		p.shared += "<si><t>" + text(i) + "</t></si>"
	}
	for line, i := range numbers {
		p.rows += fmt.Sprintf(`<row><c t="s"><v>%d</v></c></row>`, i)
		want = append(want, fmt.Sprintf("%d:%s", line+1, text(i)))
	}
	return p, want
}

func TestStringsThatAreNotHeld(t *testing.T) {
	p, want := manyStrings(11, 0, 6, 7, 7, 8, 11)
	content := p.zipped(zip.Store)
	if got, err := read(content); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %.8q, %v", got, err)
	}
	book, _ := Open(bytes.NewReader(content), int64(len(content)))
	defer book.Close()
	if len(book.shared.held) != 7 {
		t.Errorf("%d MB are in memory", len(book.shared.held))
	}
}

func TestDamage(t *testing.T) {
	one := parts{rows: `<row><c><v>12345</v></c></row>`}.zipped(zip.Store)
	referred, _ := manyStrings(slices.Repeat([]int{9, 10, 11}, 12)...)
	for _, c := range []struct {
		parts
		content []byte
		want    string
	}{
		{content: bytes.Replace(one, []byte("12345"), []byte("12346"), 1), want: "checksum"},
		{parts: parts{rows: `<row><c t="s"><v>0</v></c></row>`}, want: `line 1: the xlsx file is cut off or damaged: it lacks the shared text "0"`},
		{parts: parts{rows: `<row><c r="XFE1"><v>0</v></c></row>`}, want: `"XFE1" is out of place`},
		{parts: parts{rows: `<row><c><v>1</v></c><c r="A1"><v>2</v></c></row>`}, want: `"A1" is out of place`},
		{parts: parts{rows: `<row r="2"/><row r="1"/>`}, want: "the next row has the number 1"},
		{parts: parts{rows: `<row><c><v>1</c></row>`}, want: "unexpected </c>"},
		{parts: parts{shared: `<si><t>&nbsp;</t></si>`}, want: "unknown reference &nbsp"},
		{parts: parts{shared: "<si><t>K\xf6ln</t></si>"}, want: "undecodable"},
		{parts: parts{shared: `<!ENTITY a "b">`}, want: "DTD"},
		{parts: parts{rows: strings.Repeat("<row>", 99)}, want: "nested more than 64 deep"},
		{parts: referred, want: "inflates to more than"},
	} {
		if c.content == nil {
			c.content = c.zipped(zip.Deflate)
		}
		if _, err := read(c.content); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func FuzzRows(f *testing.F) {
	for _, c := range sound {
		f.Add(c.settings, c.styles, c.shared, c.rows, c.afterRows)
	}
	f.Fuzz(func(t *testing.T, settings, styles, shared, rows, afterRows string) {
		got, _ := read(parts{settings, styles, shared, rows, afterRows}.zipped(zip.Store))
		if i := slices.IndexFunc(got, func(row string) bool { return !utf8.ValidString(row) }); i >= 0 {
			t.Errorf("%q is not UTF-8", got[i])
		}
	})
}
