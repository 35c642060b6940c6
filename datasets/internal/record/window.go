package record

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unsafe"

	"github.com/spanqa/spanqa/internal/charset"
)

// The limits on one record.
const (
	MaxBytes  = 64 << 20
	MaxValues = 2_000_000
	MaxDepth  = 64
)

// ErrTooLarge is the error for a record beyond [MaxBytes] or [MaxValues].
var ErrTooLarge = errors.New("a record is larger than the limit of 64 MiB or two million values")

// AtLine says where an error is, if there is one. That of undecodable bytes knows better.
func AtLine(line int, err error) error {
	if err == nil || errors.Is(err, charset.ErrUndecodable) {
		return err
	}
	return fmt.Errorf("line %d: %w", cmp.Or(line, 1), err)
}

// A [Window] reads little at first, for the sake of small files, and then more at a time.
const (
	firstChunk = 16 << 10
	chunk      = 256 << 10
)

// A Window is the part of a stream that is being parsed. Text is never written
// over, so what is cut from it needs no copy.
type Window struct {
	Text string
	Pos  int // how much of Text is used up

	r       io.Reader
	dropped int64
	err     error // why r gave out
}

// NewWindow returns a window at the start of r.
func NewWindow(r io.Reader) Window { return Window{r: r} }

// Rest returns the text that is not used up.
func (w *Window) Rest() string { return w.Text[w.Pos:] }

// Offset returns how much of the stream is used up.
func (w *Window) Offset() int64 { return w.dropped + int64(w.Pos) }

// More makes [Window.Rest] longer, and reports whether it could.
func (w *Window) More() bool {
	rest := w.Rest()
	if w.r == nil || w.err != nil {
		return false
	}
	if len(rest) > MaxBytes {
		w.err = ErrTooLarge
		return false
	}
	buf := make([]byte, min(max(firstChunk, min(16*len(w.Text), chunk), 2*len(rest)), MaxBytes+chunk))
	filled := copy(buf, rest)
	for filled < len(buf) && w.err == nil {
		var n int
		n, w.err = w.r.Read(buf[filled:])
		filled += n
	}
	w.dropped += int64(w.Pos)
	w.Text, w.Pos = unsafe.String(unsafe.SliceData(buf), filled), 0
	return filled > len(rest)
}

// Head returns the next n bytes or more, or all that is left, without using it up.
func (w *Window) Head(n int) string {
	for len(w.Rest()) < n {
		if !w.More() {
			break
		}
	}
	return w.Rest()
}

// Err says why [Window.More] failed. It is nil at the end of the stream.
func (w *Window) Err() error {
	if w.err == io.EOF { //nolint:errorlint // readers return it bare
		return nil
	}
	return w.err
}

// NextLine uses up a line and returns it without its "\n". It returns false if there is none.
func (w *Window) NextLine() (string, bool) {
	for {
		line, _, whole := strings.Cut(w.Rest(), "\n")
		if whole {
			w.Pos += len(line) + 1
			return line, true
		}
		if !w.More() {
			w.Pos = len(w.Text)
			return line, line != "" && w.Err() == nil
		}
	}
}
