package xlsx

import (
	"bufio"
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/spanqa/spanqa/datasets/internal/archive"
	"github.com/spanqa/spanqa/datasets/internal/record"
	"github.com/spanqa/spanqa/internal/tempfile"
)

const (
	maxStrings  = 1 << 25
	heldBytes   = 8 << 20 // of XML, whose strings stay in memory
	recentBytes = 2 << 20 // of the others, remembered once they are fetched
)

// sharedStrings are the texts that cells refer to by number. Spreadsheet programs
// put all text there, so only the first are in memory. The rest are in a temporary
// file, at four bytes of memory each.
type sharedStrings struct {
	held []string

	file    *tempfile.File
	bounds  []uint32 // of each string in the file
	diskErr error    // which is not the workbook's fault

	recent          map[int]string
	recentSize      int
	fetched, packed int64 // bytes from the file, and those of the workbook
}

func (t *sharedStrings) read(s *scanner) {
	var out *bufio.Writer
	for name := range s.children {
		if name != "si" {
			continue
		}
		text := richText(s)
		if s.Offset() < heldBytes {
			t.held = append(t.held, text)
			continue
		}
		if out == nil {
			if t.file, t.diskErr = tempfile.New(""); t.diskErr != nil {
				return
			}
			out, t.bounds, t.recent = bufio.NewWriterSize(t.file, 64<<10), []uint32{0}, map[int]string{}
		}
		out.WriteString(text) //nolint:errcheck // out keeps its error for Flush
		if t.bounds = append(t.bounds, t.bounds[len(t.bounds)-1]+uint32(len(text))); len(t.bounds) > maxStrings {
			s.fail(fmt.Errorf("there are more than %d different texts", maxStrings))
		}
	}
	if out != nil {
		t.diskErr = out.Flush()
	}
}

// get returns the string with a number.
func (t *sharedStrings) get(number string) (string, error) {
	i, err := strconv.Atoi(strings.TrimSpace(number))
	switch {
	case err != nil || i < 0 || i >= len(t.held)+max(len(t.bounds)-1, 0):
		return "", archive.Damaged("xlsx", fmt.Sprintf("it lacks the shared text %.20q", number))
	case i < len(t.held):
		return t.held[i], nil
	}
	if text, known := t.recent[i]; known {
		return text, nil
	}
	start, end := t.bounds[i-len(t.held)], t.bounds[i-len(t.held)+1]
	if t.fetched += int64(end - start); archive.OverInflated(t.packed, t.fetched) {
		return "", archive.ErrInflation
	}
	text := make([]byte, end-start)
	if _, err := t.file.ReadAt(text, int64(start)); err != nil {
		return "", err
	}
	const entrySize = 64
	if t.recentSize += len(text) + entrySize; t.recentSize > recentBytes {
		clear(t.recent)
		t.recentSize = len(text)
	}
	t.recent[i] = string(text)
	return t.recent[i], nil
}

func (t *sharedStrings) close() {
	if t.file != nil {
		t.file.Close()
	}
}

// richText returns the text of a string, which may be in runs of several styles.
// A guide to its pronunciation is no part of it.
func richText(s *scanner) string {
	var plain string
	var runs strings.Builder
	for name := range s.children {
		switch name {
		case "t":
			plain = cmp.Or(plain, s.text())
		case "r":
			for name := range s.children {
				if name == "t" {
					runs.WriteString(s.text())
				}
				if runs.Len() > record.MaxBytes {
					s.fail(record.ErrTooLarge)
				}
			}
		}
	}
	return unescape(plain + runs.String())
}

// unescape replaces each _xHHHH_, which is how a workbook spells a UTF-16 unit that XML cannot hold.
func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	const size = len("_x0000_")
	var out strings.Builder
	for text != "" {
		r := escapedUnit(text)
		switch pair := utf16.DecodeRune(r, escapedUnit(text[min(size, len(text)):])); {
		case pair != unicode.ReplacementChar:
			out.WriteRune(pair)
			text = text[2*size:]
		case utf8.ValidRune(r):
			out.WriteRune(r)
			text = text[size:]
		default:
			out.WriteByte(text[0])
			text = text[1:]
		}
	}
	return out.String()
}

// escapedUnit returns the unit whose escape a text begins with, or -1.
func escapedUnit(text string) rune {
	if len(text) >= 7 && text[:2] == "_x" && text[6] == '_' {
		if unit, err := strconv.ParseUint(text[2:6], 16, 16); err == nil {
			return rune(unit)
		}
	}
	return -1
}
