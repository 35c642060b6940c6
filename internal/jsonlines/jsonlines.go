// Package jsonlines reads back the files of a run's folder that have a JSON value a line.
package jsonlines

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
)

// Read streams the values of a file, and ends at the first that is damaged or that check, unless it is nil, refuses.
func Read[T any](path string, check func(T) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		file, err := os.Open(path)
		if err != nil {
			yield(none, err)
			return
		}
		defer file.Close()
		decoder := json.NewDecoder(bufio.NewReaderSize(file, 64<<10))
		for line := 1; ; line++ {
			var value T
			err := decoder.Decode(&value)
			if err == nil && check != nil {
				err = check(value)
			}
			if err != nil && !errors.Is(err, io.EOF) {
				yield(none, fmt.Errorf("%s:%d: %w", path, line, err))
			}
			if err != nil || !yield(value, nil) {
				return
			}
		}
	}
}
