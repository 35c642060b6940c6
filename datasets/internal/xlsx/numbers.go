package xlsx

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/spanqa/spanqa/datasets/internal/archive"
)

// The limits on styles. Excel's own are 65,490 styles and 250 formats of 255 characters.
const (
	maxStyles  = 1 << 20
	maxFormats = 4096
	maxCode    = 1024
)

// The built-in formats that show a number as it is.
const (
	general = 0
	asText  = 49
)

// numberFormats show numbers and dates as their cells' styles say. The language of
// formats is large, so excelize does that, in the one cell of a scratch workbook.
type numberFormats struct {
	byStyle  []int32        // the number of each style's format
	codes    map[int]string // of the formats that are not built in
	from1904 bool

	scratch *excelize.File
	styles  map[int]int // in scratch, by format
}

// read reads the part with the styles.
func (n *numberFormats) read(s *scanner) {
	n.codes = map[int]string{}
	for list := range s.children {
		for name := range s.children {
			switch {
			case list == "numFmts" && name == "numFmt":
				if code := s.attribute("formatCode"); len(code) <= maxCode {
					n.codes[s.number("numFmtId")] = strings.Clone(code)
				}
			case list == "cellXfs":
				n.byStyle = append(n.byStyle, int32(formatOf(s)))
			}
			if len(n.byStyle) > maxStyles || len(n.codes) > maxFormats {
				s.fail(fmt.Errorf("there are more than %d styles or %d number formats", maxStyles, maxFormats))
			}
		}
	}
}

// formatOf returns the number of a style's format. A style may come in
// alternatives for several programs, of which the last is for any.
func formatOf(s *scanner) (format int) {
	if s.name == "xf" {
		return s.number("numFmtId")
	}
	for range s.children {
		format = formatOf(s)
	}
	return format
}

// show returns a number as a cell of that style shows it.
func (n *numberFormats) show(number string, style int) (string, error) {
	const firstCustom, digitsShown = 164, 15
	format := general
	if style >= 0 && style < len(n.byStyle) {
		format = int(n.byStyle[style])
	}
	if code := n.codes[format]; format == asText || strings.EqualFold(code, "General") || code == "" && (format < 0 || format >= firstCustom) {
		format = general
	}
	if format == general && isWhole(number) { // a long one is an ID, and needs all its digits
		return number, nil
	}
	value, err := strconv.ParseFloat(number, 64)
	if err != nil || format == general && len(number) <= digitsShown && strconv.FormatFloat(value, 'f', -1, 64) == number {
		return number, nil //nolint:nilerr // what is no number is shown as it is
	}
	return archive.Shielded("xlsx", func() (string, error) { return n.apply(format, number) })
}

func isWhole(number string) bool {
	return !strings.ContainsFunc(strings.TrimPrefix(number, "-"), func(r rune) bool { return r < '0' || r > '9' })
}

func (n *numberFormats) apply(format int, number string) (_ string, err error) {
	const sheet, cell = "Sheet1", "A1"
	if n.scratch == nil {
		// Without a culture, the built-in dates of East Asian editions stay numbers.
		// The short date is the viewer's own, and excelize's default for it drops the century.
		options := excelize.Options{CultureInfo: excelize.CultureNameEnUS, ShortDatePattern: "yyyy-mm-dd"}
		n.scratch, n.styles = excelize.NewFile(options), map[int]int{general: 0}
		if err := n.scratch.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &n.from1904}); err != nil {
			return "", err
		}
	}
	style, known := n.styles[format]
	if !known {
		wanted := &excelize.Style{NumFmt: format}
		if code := n.codes[format]; code != "" {
			wanted = &excelize.Style{CustomNumFmt: &code}
		}
		if style, err = n.scratch.NewStyle(wanted); err != nil {
			return "", err
		}
		n.styles[format] = style
	}
	if err := errors.Join(n.scratch.SetCellDefault(sheet, cell, number), n.scratch.SetCellStyle(sheet, cell, cell, style)); err != nil {
		return "", err
	}
	return n.scratch.GetCellValue(sheet, cell)
}
