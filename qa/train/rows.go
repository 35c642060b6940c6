package train

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"math"
	"os"

	"github.com/spanqa/spanqa/datasets/example"
)

// A row is what the network learns from at once: one input, or for a choice several.
// A language model has a label for each token, which is that token or else noLoss.
type row struct {
	IDs    [][]int32 `json:"ids"`
	Types  [][]int32 `json:"types,omitempty"`
	Labels []int32   `json:"labels"`

	Shortened bool `json:"-"` // a part of its example is left out
}

// A rowMaker turns an example into rows, or says why it cannot be learnt from.
// The error is for what ends the job, such as an example of the wrong kind.
type rowMaker func(example.Example) ([]row, Reason, error)

// only returns a rowMaker for the one kind of example that a task takes.
func only[T example.Example](task Task, rows func(T) ([]row, Reason)) rowMaker {
	return func(e example.Example) ([]row, Reason, error) {
		typed, ok := e.(T)
		if !ok {
			return nil, "", fmt.Errorf("the task %s takes %s examples, and %s is %s", task, typed.Kind(), e.About().ID, e.Kind())
		}
		made, reason := rows(typed)
		return made, reason, nil
	}
}

// A rowFile is a file of rows that is being written, and the count of what went into it.
type rowFile struct {
	Count
	file   *os.File
	buffer *bufio.Writer
	hash   hash.Hash
}

func createRowFile(path string) (*rowFile, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	f := &rowFile{file: file, hash: sha256.New()}
	f.buffer = bufio.NewWriter(io.MultiWriter(file, f.hash))
	return f, nil
}

func (f *rowFile) add(e example.Example, rowsOf rowMaker) error {
	rows, reason, err := rowsOf(e)
	if err != nil {
		return err
	}
	if reason != "" {
		f.drop(reason, e.About().ID)
		return nil
	}
	f.Examples, f.Rows = f.Examples+1, f.Rows+len(rows)
	for _, r := range rows {
		if r.Shortened {
			f.Shortened = append(f.Shortened, e.About().ID)
		}
		for _, ids := range r.IDs {
			f.Tokens += len(ids)
		}
		if err := json.NewEncoder(f.buffer).Encode(r); err != nil {
			return err
		}
	}
	return nil
}

func (f *rowFile) close() error { return errors.Join(f.buffer.Flush(), f.file.Close()) }

func (f *rowFile) digest() string { return hex.EncodeToString(f.hash.Sum(nil)[:12]) }

// writeRows fills a file with the rows of some examples. The given share of their contexts goes to aside instead.
func (j *job) writeRows(ctx context.Context, examples Examples, to, aside *rowFile, share float64) error {
	for e, err := range examples {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		file := to
		if share > 0 && lot(e) < share {
			file = aside
		}
		if err := file.add(e, j.rowsOf); err != nil {
			return err
		}
	}
	return nil
}

// lot gives an example a number from 0 to 1, the same for all that share its context.
func lot(e example.Example) float64 {
	var context, question string
	switch e := e.(type) {
	case example.Extractive:
		context, question = e.Context, e.Question
	case example.Choice:
		context, question = e.Context, e.Question
	case example.FreeText:
		context, question = e.Context, e.Question
	case example.Document:
		context = e.Text
	}
	if context == "" {
		context = question
	}
	sum := sha256.Sum256([]byte(context))
	return float64(binary.BigEndian.Uint32(sum[:])) / (math.MaxUint32 + 1)
}
