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
	"strings"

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

// A heldOutSet is the file of the rows that a model is judged on. Training sees none of their contexts.
type heldOutSet struct {
	*rowFile
	given map[lot]bool // the contexts of the caller's validation set
	share float64      // without one, how many contexts to take from training
}

// take holds out all of some examples, in place of a share.
func (h *heldOutSet) take(ctx context.Context, examples Examples, rowsOf rowMaker) error {
	h.given, h.share = map[lot]bool{}, 0
	for e, err := range examples {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		h.given[lotOf(e)] = true
		if err := h.add(e, rowsOf); err != nil {
			return err
		}
	}
	return nil
}

// fill writes the rows of those examples whose contexts are not held out.
func (f *rowFile) fill(ctx context.Context, examples Examples, rowsOf rowMaker, heldOut *heldOutSet) error {
	for e, err := range examples {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		switch lot := lotOf(e); {
		case heldOut.given[lot]:
			f.drop(InValidation, e.About().ID)
		case float64(lot) < heldOut.share*math.MaxUint64:
			err = heldOut.add(e, rowsOf)
		default:
			err = f.add(e, rowsOf)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A lot is a number drawn for a context, however that is spaced. An example without one draws for its question.
type lot uint64

func lotOf(e example.Example) lot {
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
	if blank(context) {
		context = question
	}
	sum := sha256.Sum256([]byte(strings.Join(strings.Fields(context), " ")))
	return lot(binary.BigEndian.Uint64(sum[:]))
}
