package gguf

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spanqa/spanqa/internal/safetensors"
)

// weightFiles returns the names of the files that hold a model's weights. Path
// returns where one of the model's files is, or an error that answers [fs.ErrNotExist].
func weightFiles(path func(name string) (string, error)) ([]string, error) {
	var names []string
	file, err := path("model.safetensors.index.json")
	if err == nil {
		names, err = safetensors.Shards(file)
	}
	if errors.Is(err, fs.ErrNotExist) {
		if file, err = path("model.safetensors"); err == nil {
			_, err = os.Stat(file)
		}
		if errors.Is(err, fs.ErrNotExist) {
			err = unsupported("a model that has no model.safetensors")
		}
		return []string{"model.safetensors"}, err
	}
	return names, err
}

// weights are the tensors of some open files, in the order of their names.
type weights struct {
	tensors []safetensors.Tensor
	files   []*os.File
}

func openWeights(dir string, names ...string) (*weights, error) {
	w := new(weights)
	for _, name := range names {
		if err := w.add(filepath.Join(dir, name)); err != nil {
			w.close()
			return nil, err
		}
	}
	if len(w.tensors) == 0 {
		w.close()
		return nil, fmt.Errorf("the weights in %s hold no tensor", dir)
	}
	slices.SortFunc(w.tensors, func(a, b safetensors.Tensor) int { return cmp.Compare(a.Name, b.Name) })
	return w, nil
}

func (w *weights) add(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	w.files = append(w.files, file)
	info, err := file.Stat()
	if err != nil {
		return err
	}
	tensors, err := safetensors.Read(file, info.Size())
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	w.tensors = slices.AppendSeq(w.tensors, maps.Values(tensors))
	return nil
}

func (w *weights) close() {
	for _, file := range w.files {
		_ = file.Close() // it was only read
	}
}
