package gguf

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/x448/float16"

	"github.com/spanqa/spanqa/internal/atomicfile"
)

// The layout is that of https://github.com/ggml-org/ggml/blob/master/docs/gguf.md.
const (
	magic     = "GGUF"
	version   = 3
	alignment = 32
)

// The types of a field's value.
const (
	typeUint32  uint32 = 4
	typeInt32   uint32 = 5
	typeFloat32 uint32 = 6
	typeBool    uint32 = 7
	typeString  uint32 = 8
	typeArray   uint32 = 9
)

var order = binary.LittleEndian

// A field is an entry of a file's metadata, encoded.
type field []byte

func appendString(b []byte, s string) []byte {
	return append(order.AppendUint64(b, uint64(len(s))), s...)
}

func appendFloat(b []byte, x float32) []byte { return order.AppendUint32(b, math.Float32bits(x)) }

func appendInt(b []byte, n int32) []byte { return order.AppendUint32(b, uint32(n)) }

func typed(key string, kind uint32) field { return order.AppendUint32(appendString(nil, key), kind) }

func text(key, value string) field { return appendString(typed(key, typeString), value) }

func count(key string, n int) field { return order.AppendUint32(typed(key, typeUint32), uint32(n)) }

func number(key string, x float64) field { return appendFloat(typed(key, typeFloat32), float32(x)) }

func flag(key string, on bool) field {
	if on {
		return append(typed(key, typeBool), 1)
	}
	return append(typed(key, typeBool), 0)
}

func list[T any](key string, kind uint32, values []T, add func([]byte, T) []byte) field {
	b := order.AppendUint64(order.AppendUint32(typed(key, typeArray), kind), uint64(len(values)))
	for _, value := range values {
		b = add(b, value)
	}
	return b
}

// BaseFile is the name of the model that the adapters in the same folder apply to.
const BaseFile = "base.gguf"

var adapterField = text("general.type", "adapter")

// IsAdapter reports whether the first kilobyte of a GGUF file is that of a LoRA
// adapter, as this package and llama.cpp's converter write them.
func IsAdapter(start []byte) bool { return bytes.Contains(start, adapterField) }

// A tensor is written a row at a time, so that no model is ever held in memory.
type tensor struct {
	name  string
	shape []int // the slowest dimension first, as in PyTorch
	half  bool  // it is stored as float16, not float32
	// rows calls yield with all the numbers, in order.
	rows func(yield func([]float32) error) error
}

// layout returns ggml's number for the tensor's type, and its size in bytes.
func (t tensor) layout() (kind uint32, size uint64) {
	kind, size = 0, 4
	if t.half {
		kind, size = 1, 2
	}
	for _, n := range t.shape {
		size *= uint64(n)
	}
	return kind, size
}

func padding(size uint64) []byte { return make([]byte, -size%alignment) }

func header(fields []field, tensors []tensor) []byte {
	b := order.AppendUint32([]byte(magic), version)
	b = order.AppendUint64(order.AppendUint64(b, uint64(len(tensors))), uint64(len(fields)))
	b = append(b, slices.Concat(fields...)...)
	var offset uint64
	for _, t := range tensors {
		b = order.AppendUint32(appendString(b, t.name), uint32(len(t.shape)))
		for _, n := range slices.Backward(t.shape) {
			b = order.AppendUint64(b, uint64(n))
		}
		kind, size := t.layout()
		b = order.AppendUint64(order.AppendUint32(b, kind), offset)
		offset += size + uint64(len(padding(size)))
	}
	return append(b, padding(uint64(len(b)))...)
}

// writeFile writes the file whole or not at all.
func writeFile(ctx context.Context, path string, fields []field, tensors []tensor) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		if _, err := w.Write(header(fields, tensors)); err != nil {
			return err
		}
		for _, t := range tensors {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := t.write(w); err != nil {
				return err
			}
		}
		return nil
	})
}

func (t tensor) write(w io.Writer) error {
	const largestHalf = 65504
	var b []byte
	err := t.rows(func(row []float32) error {
		b = b[:0]
		for _, x := range row {
			switch {
			case !(-largestHalf <= x && x <= largestHalf):
				return fmt.Errorf("the tensor %s holds the weight %g, which is out of range", t.name, x)
			case t.half:
				b = order.AppendUint16(b, float16.Fromfloat32(x).Bits())
			default:
				b = appendFloat(b, x)
			}
		}
		_, err := w.Write(b)
		return err
	})
	if err != nil {
		return err
	}
	_, size := t.layout()
	_, err = w.Write(padding(size))
	return err
}
