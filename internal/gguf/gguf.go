// Package gguf turns a Hugging Face language model, or a LoRA adapter that peft
// saved, into a file for llama.cpp. It knows the Llama, Mistral, SmolLM3, Qwen2
// and Qwen3 architectures.
package gguf

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spanqa/spanqa/internal/hub"
	"github.com/spanqa/spanqa/internal/tokenconfig"
)

// A Converter writes files for one model, and for whatever is trained from it.
type Converter struct {
	config config
	fields []field // the architecture and the vocabulary
}

// New reads the config and the tokenizer in a model's folder, but no weights.
// The error answers [errors.ErrUnsupported] for a model of a kind that it does not know.
func New(dir string) (*Converter, error) {
	config, err := readConfig(dir)
	if err != nil {
		return nil, err
	}
	vocabulary, err := readVocabulary(dir, config.Vocabulary)
	if err != nil {
		return nil, err
	}
	return &Converter{config, slices.Concat(config.fields(), vocabulary)}, nil
}

// Convert writes a whole model from a folder or from the Hub. It downloads the
// weights only once it knows that it can convert them.
func Convert(ctx context.Context, path string, model *hub.Files) error {
	fetch := func(name string) (string, error) { return model.Path(ctx, name) }
	if _, err := fetch("config.json"); err != nil {
		return err
	}
	if err := tokenconfig.Fetch(fetch); err != nil {
		return err
	}
	c, err := New(model.Dir())
	if err != nil {
		return err
	}
	names, err := weightFiles(fetch)
	if err != nil {
		return err
	}
	for _, name := range names {
		if _, err := fetch(name); err != nil {
			return err
		}
	}
	return c.WriteModel(ctx, path, model.Dir())
}

// unsupported is the error for what only llama.cpp's own converters can do.
func unsupported(format string, args ...any) error {
	return fmt.Errorf("%w: cannot write GGUF for %s; use llama.cpp's convert_hf_to_gguf.py or convert_lora_to_gguf.py",
		errors.ErrUnsupported, fmt.Sprintf(format, args...))
}

// WriteModel writes a whole model with the weights in dir, which is the model's
// own folder or a checkpoint of it. Matrices are stored as float16.
func (c *Converter) WriteModel(ctx context.Context, path, dir string) error {
	return c.writeModel(ctx, path, dir, func(t tensor) tensor { return t })
}

func (c *Converter) writeModel(ctx context.Context, path, dir string, change func(tensor) tensor) error {
	names, err := weightFiles(func(name string) (string, error) { return filepath.Join(dir, name), nil })
	if err != nil {
		return err
	}
	weights, err := openWeights(dir, names...)
	if err != nil {
		return err
	}
	defer weights.close()
	tensors, err := arrange(weights.tensors, c.config.places())
	if err != nil {
		return err
	}
	for i, t := range tensors {
		t.half = len(t.shape) == 2
		tensors[i] = change(t)
	}
	const mostlyFloat16 = 1
	fields := slices.Concat([]field{text("general.type", "model"), count("general.file_type", mostlyFloat16)}, c.fields)
	return writeFile(ctx, path, fields, append(tensors, c.config.Rope.tensors(c.config.HeadSize)...))
}
