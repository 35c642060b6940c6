// Package archive is what the binary formats share: limits on how far a file
// may inflate, access to any place in a stream, and errors for damage.
package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync/atomic"

	"github.com/klauspost/pgzip"

	"github.com/spanqa/spanqa/internal/tempfile"
)

// Text deflates to a tenth or so, and very repetitive data to a hundredth.
const (
	maxInflation  = 400
	freeInflation = 32 << 20 // bytes that may come from any amount
	maxSpooled    = 16 << 30
)

// ErrInflation is the error for a file that is [OverInflated].
var ErrInflation = fmt.Errorf("the file inflates to more than %d times its size, which no real data set does: if it is one, unpack it first", maxInflation)

// OverInflated reports whether more came of some bytes than comes of any real data set.
func OverInflated(packed, unpacked int64) bool {
	return unpacked > freeInflation && unpacked/maxInflation > packed
}

// Gunzip returns the content of a gzip stream. It is unpacked a little ahead, on another core.
func Gunzip(r io.Reader) (io.ReadCloser, error) {
	f := &inflater{packed: counter{r: r}}
	var err error
	if f.ReadCloser, err = pgzip.NewReaderN(&f.packed, 256<<10, 4); err != nil {
		return nil, Damaged("gzip", err)
	}
	return f, nil
}

type counter struct {
	r io.Reader
	n atomic.Int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.n.Add(int64(n))
	return n, err
}

type inflater struct {
	io.ReadCloser
	packed   counter
	unpacked int64
}

func (f *inflater) Read(p []byte) (int, error) {
	if OverInflated(f.packed.n.Load(), f.unpacked) {
		return 0, ErrInflation
	}
	n, err := f.ReadCloser.Read(p)
	f.unpacked += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		err = Damaged("gzip", err)
	}
	return n, err
}

// WithRandomAccess calls read on file if that is a file on disk, and else on a temporary
// copy of content. Reading fails once ctx ends, as much may be read before the first record.
func WithRandomAccess(ctx context.Context, file, content io.Reader, read func(*io.SectionReader) error) error {
	if file, ok := file.(interface {
		fs.File
		io.ReaderAt
	}); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return read(io.NewSectionReader(cancellable{ctx, file}, 0, info.Size()))
		}
	}
	temp, err := tempfile.New("")
	if err != nil {
		return err
	}
	defer temp.Close()
	size, err := io.CopyN(temp, content, maxSpooled)
	if err == nil {
		return errors.New("a Parquet or xlsx stream is longer than the limit of 16 GiB: open it as a file")
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	return read(io.NewSectionReader(cancellable{ctx, temp}, 0, size))
}

type cancellable struct {
	ctx  context.Context
	file io.ReaderAt
}

func (c cancellable) ReadAt(p []byte, offset int64) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.file.ReadAt(p, offset)
}

// Damaged returns the error for a file that is not sound in its format.
func Damaged(format string, cause any) error {
	return fmt.Errorf("the %s file is cut off or damaged: %v", format, cause)
}

// Shielded runs a call into a library, which may panic on a damaged file. The
// caller's callbacks must stay outside it: a panic in those is not the file's fault.
func Shielded[T any](format string, call func() (T, error)) (result T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = Damaged(format, cause)
		}
	}()
	if result, err = call(); err != nil {
		err = Damaged(format, err)
	}
	return result, err
}
