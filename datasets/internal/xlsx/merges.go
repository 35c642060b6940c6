package xlsx

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

const maxMerges = 1 << 22

// A merge is a cell that spans rows, as a context does for its questions.
type merge struct{ column, firstLine, lastLine int32 }

// Rows yields the rows of a sheet. A cell that is merged over several rows is in
// each of them that has other cells. An error ends the rows.
//
// A sheet lists its merged cells last, so it is unpacked twice. Thus damage to it
// is found before the first row.
func (b *Book) Rows(sheet string) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		merges, err := b.merges(sheet)
		if err != nil {
			yield(Row{}, err)
			return
		}
		above := mergedCells{merges, map[int32]mergedCell{}}
		for row, err := range b.StoredRows(sheet) {
			if above.fill(&row); !yield(row, err) {
				return
			}
		}
	}
}

// merges returns those of a sheet, from the top down.
func (b *Book) merges(sheet string) (merges []merge, _ error) {
	err := b.scanPart(b.paths[sheet], func(s *scanner) {
		for name := range s.children {
			if name != "mergeCells" {
				continue
			}
			for range s.children {
				from, to, _ := strings.Cut(s.attribute("ref"), ":")
				column, first, err := excelize.CellNameToCoordinates(from)
				if _, last, _ := excelize.CellNameToCoordinates(to); err == nil && last > first {
					merges = append(merges, merge{int32(column - 1), int32(first), int32(last)})
				}
				if len(merges) > maxMerges {
					s.fail(fmt.Errorf("more than %d cells are merged", maxMerges))
				}
			}
		}
	})
	slices.SortFunc(merges, func(a, b merge) int { return cmp.Compare(a.firstLine, b.firstLine) })
	return merges, err
}

// mergedCells follows the merges down a sheet.
type mergedCells struct {
	waiting []merge
	open    map[int32]mergedCell // by column
}

type mergedCell struct {
	text     string
	lastLine int
}

// fill gives a row the merged cells that reach it from above.
func (m *mergedCells) fill(row *Row) {
	for ; len(m.waiting) > 0 && int(m.waiting[0].firstLine) <= row.Line; m.waiting = m.waiting[1:] {
		if next := m.waiting[0]; int(next.firstLine) == row.Line && int(next.column) < len(row.Cells) {
			m.open[next.column] = mergedCell{row.Cells[next.column], int(next.lastLine)}
		}
	}
	if len(m.open) == 0 || !slices.ContainsFunc(row.Cells, func(cell string) bool { return strings.TrimSpace(cell) != "" }) {
		return
	}
	for column, cell := range m.open {
		if row.Line > cell.lastLine {
			delete(m.open, column)
		} else {
			row.set(int(column), cell.text)
		}
	}
}
