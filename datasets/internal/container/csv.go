package container

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/datasets/internal/record"
	"github.com/spanqa/spanqa/internal/csvtext"
)

// readDelimited reads CSV or TSV, with whichever separator gives the best header.
func (r *Reader) readDelimited(w record.Window) error {
	head := w.Head(headSize)
	var best splitter
	t := table{score: -1}
	separators := ",;\t|"
	if r.Format == TSV {
		separators = "\t,;|"
	}
	for _, separator := range []byte(separators) {
		s := splitter{separator: separator, lineEnd: lineEndOf(head)}
		top := s.top(head)
		if found := r.findTable(top); found.beats(t) {
			t, best = found, s
			if len(top) > 0 {
				best.learnPadding(top[t.titles].cells)
			}
		}
	}
	ours := len(t.names) > 0 && t.names[0] == "id"
	for line := 1; ; {
		cells, size, err := best.split(w.Rest(), false)
		if size == 0 && w.More() {
			continue
		}
		if size == 0 {
			if w.Err() != nil || w.Rest() == "" {
				return record.AtLine(line, w.Err())
			}
			cells, size, err = best.split(w.Rest(), true)
		}
		if ours {
			for i, cell := range cells {
				cells[i] = csvtext.Unguard(cell)
			}
		}
		if err != nil {
			err = r.Emit(Record{Line: line, Err: err})
		} else {
			err = r.emitRow(&t, row{cells, line})
		}
		if err != nil {
			return err
		}
		line += best.lines(w.Rest()[:size])
		w.Pos += size
	}
}

// lineEndOf returns '\n', or '\r' if that alone ends the first line.
func lineEndOf(head string) byte {
	if end := strings.IndexAny(head, "\r\n"); end >= 0 && !strings.HasPrefix(strings.TrimLeft(head[end:], "\r"), "\n") {
		if strings.Count(head[:end], `"`)%2 == 0 || !strings.Contains(head, "\n") { // it is not within a cell
			return '\r'
		}
	}
	return '\n'
}

// maxColumns is that of a spreadsheet.
const maxColumns = 16384

var (
	errOpenQuote = errors.New("a quoted cell is never closed: the file is cut off, or a quote is missing")
	errTooWide   = errors.New("the row has more than 16384 cells")
)

// A splitter cuts rows into cells. Unlike encoding/csv it keeps a "\r\n" within
// a cell, which offsets count, and reads TSV that was written without quoting.
type splitter struct {
	separator, lineEnd  byte
	padStart, padFinish bool // spaces after a separator, or before a line's end, are not part of a cell
	cells               []string
}

func (s *splitter) lines(text string) int { return strings.Count(text, string(rune(s.lineEnd))) }

// top returns the first rows of a text that are not empty.
func (s *splitter) top(text string) (rows []row) {
	for line := 1; text != "" && len(rows) < topRows; {
		cells, size, err := s.split(text, true)
		if r := (row{slices.Clone(cells), line}); err == nil && r.width() > 0 {
			rows = append(rows, r)
		}
		line += s.lines(text[:size])
		text = text[size:]
	}
	return rows
}

// learnPadding takes the spaces in the first row as a sign of those in all.
func (s *splitter) learnPadding(first []string) {
	s.padStart = len(first) > 1 && !slices.ContainsFunc(first[1:], func(cell string) bool { return !strings.HasPrefix(cell, " ") })
	s.padFinish = strings.HasSuffix(first[len(first)-1], " ")
}

// split returns the cells and the size of the row that text begins with. The
// size is 0 if more text is needed, which cannot be if this is the last.
func (s *splitter) split(text string, last bool) (cells []string, size int, err error) {
	s.cells = s.cells[:0]
	firstEnd, end := -1, -1 // of the first line, and of the one that pos is in
	for pos := 0; ; {
		if pos > end {
			if end = indexFrom(text, pos, s.lineEnd); end == len(text) && !last {
				return nil, 0, nil
			}
			if firstEnd < 0 {
				firstEnd = end
			}
		}
		cell, next, state := s.quoted(text, pos)
		switch {
		case !last && (state == unclosed || state == closed && next == len(text)):
			return nil, 0, nil
		case state == unclosed, state == stray && next > end && s.separator != '\t':
			err = errOpenQuote
		case state != closed:
			next = indexFrom(text[:end], pos, s.separator)
			cell = s.unpad(text[pos:next], next == end)
		}
		if len(s.cells) == maxColumns {
			err = cmp.Or(err, errTooWide)
		}
		if err != nil {
			return nil, min(firstEnd+1, len(text)), err
		}
		s.cells = append(s.cells, cell)
		if next == len(text) || text[next] == s.lineEnd {
			return s.cells, min(next+1, len(text)), nil
		}
		pos = next + 1
	}
}

func (s *splitter) unpad(cell string, lastInRow bool) string {
	if s.padStart {
		cell = strings.TrimLeft(cell, " ")
	}
	if lastInRow { // on Windows, Python's csv module ends rows in "\r\r\n" unless told not to
		if cell = strings.TrimRight(cell, "\r"); s.padFinish {
			cell = strings.TrimRight(cell, " ")
		}
	}
	return cell
}

// What the quotes of a cell are like.
type quoting int

const (
	bare     quoting = iota
	closed           // they enclose the cell
	stray            // text follows the closing one, so they are part of the cell
	unclosed         // the text ends first
)

// quoted reads the cell at pos if it is in quotes, and returns where it ends.
func (s *splitter) quoted(text string, pos int) (cell string, next int, state quoting) {
	for pos < len(text) && text[pos] == ' ' && s.separator != '\t' {
		pos++
	}
	if pos == len(text) || text[pos] != '"' {
		return "", 0, bare
	}
	doubled := false
	for next = pos + 1; ; next += 2 {
		if next = indexFrom(text, next, '"'); next == len(text) {
			return "", 0, unclosed
		}
		if !strings.HasPrefix(text[next:], `""`) {
			break
		}
		doubled = true
	}
	cell = text[pos+1 : next]
	next++
	for next < len(text) && text[next] != s.lineEnd && (text[next] == ' ' || text[next] == '\r') {
		next++
	}
	if next < len(text) && text[next] != s.separator && text[next] != s.lineEnd {
		return "", next, stray
	}
	if doubled {
		cell = strings.ReplaceAll(cell, `""`, `"`)
	}
	return cell, next, closed
}

// indexFrom returns the index of the first c at or after pos, or else len(text).
func indexFrom(text string, pos int, c byte) int {
	if i := strings.IndexByte(text[pos:], c); i >= 0 {
		return pos + i
	}
	return len(text)
}
