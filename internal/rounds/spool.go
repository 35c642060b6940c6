package rounds

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"math"
	"os"

	"github.com/spanqa/spanqa/internal/tempfile"
)

// Spool reads a stream into a file in a folder, and returns a stream that can be
// read in every round, until it is closed.
func Spool[T any](dir string, items iter.Seq2[T, error]) (_ iter.Seq2[T, error], closer func(), err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, nil, err
	}
	file, err := tempfile.New(dir)
	if err != nil {
		return nil, nil, err
	}
	closer = func() { file.Close() }
	if err := writeAll(file, items); err != nil {
		closer()
		return nil, nil, err
	}
	return func(yield func(T, error) bool) {
		decoder := json.NewDecoder(bufio.NewReader(io.NewSectionReader(file, 0, math.MaxInt64)))
		for {
			var item T
			if err := decoder.Decode(&item); errors.Is(err, io.EOF) || !yield(item, err) || err != nil {
				return
			}
		}
	}, closer, nil
}

func writeAll[T any](w io.Writer, items iter.Seq2[T, error]) error {
	buffer := bufio.NewWriter(w)
	encoder := json.NewEncoder(buffer)
	for item, err := range items {
		if err == nil {
			err = encoder.Encode(item)
		}
		if err != nil {
			return err
		}
	}
	return buffer.Flush()
}
